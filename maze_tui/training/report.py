"""How a run turned out, in words and as data."""

import math
from typing import Any

import numpy as np

from maze_tui.learners.planner import Planner
from maze_tui.text import brief, counted
from maze_tui.training.curve import even_edges
from maze_tui.training.run import Run
from maze_tui.training.stopping import EPISODE_LIMIT, MOVE_LIMIT, STALL_MOVES
from maze_tui.training.verdict import Verdict

LEAP = 0.5  # half of some cell's probability, moved by one episode
STRETCHES = 50


def finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def last_episode(run: Run, verdict: Verdict) -> list[int]:
    """The states of the last finished episode. A planner has none, and gives its route."""
    if isinstance(run.learner, Planner):
        return verdict.route
    moves = run.now.previous
    return [run.maze.start, *(move.next_state for move in moves)] if moves else []


def summary(run: Run) -> dict[str, Any]:
    """What `train --json` prints."""
    verdict = run.verdict()
    return {
        "seed": run.seed,
        "episodes": run.episodes,
        "steps": run.steps,
        "solved": verdict.solved,
        "stopped_by": run.stopped_by,
        "pi": verdict.pi.tolist(),
        "route": verdict.route,
        "last_episode": last_episode(run, verdict),
        "expected_steps": finite(verdict.expected_steps),
        "shortest_steps": run.maze.shortest_steps,
        "value": finite(verdict.value),
        "optimal_value": finite(verdict.optimal_value),
    }


def outcome(run: Run, verdict: Verdict) -> str:
    """Whether the run solved its maze and, if not, what it learnt, why and what to try."""
    learner = run.learner
    done = counted(run.episodes, learner.episode_name)
    if not run.stopped_by:
        return f"Left off after {done}, at {learner.move_name} {run.steps:,} of the run."
    if verdict.solved:
        return f"Solved after {done}: {standing(verdict)}."
    if not learner.learns:
        return f"Stopped after {done}: {standing(verdict)}."
    stopped = f"Stopped after {done}. It {verdict.learnt}."
    if run.stopped_by == "episodes":
        return stopped
    episodes, moves = f"{learner.episode_name}s", f"{learner.move_name}s"
    reason = f"The limit is {EPISODE_LIMIT:,} {episodes} or {MOVE_LIMIT:,} {moves}."
    if run.stopped_by == "stall":
        reason = f"Nothing has changed in {STALL_MOVES:,} {moves}{_why_stalled(run)}."
    with run.blaming_learner():
        return f"{stopped} {reason} {learner.advice()}".strip()


def standing(verdict: Verdict) -> str:
    if verdict.maze.counts_moves:
        expected = brief(verdict.expected_steps)
        return f"{expected} expected moves, and the shortest is {verdict.maze.shortest_steps:,}"
    return f"its value is {brief(verdict.value)}, and the optimum {brief(verdict.optimal_value)}"


def _why_stalled(run: Run) -> str:
    last = run.now.previous[-1]
    if isinstance(run.learner, Planner):
        return ""
    if not last.ended:
        return ": episodes are cut off before the goal"
    if not last.at_goal:
        return ": episodes end in a hole"
    is_lost = len(run.now.previous) > 10 * run.maze.cells
    return ": episodes are too long to teach it anything" if is_lost else ": it repeats itself"


def turning_point(run: Run) -> int | None:
    """The episode in which an unsolved run went wrong. None if it was still improving."""
    changes = np.array(run.curve.changes[: run.episodes])
    leaps = np.flatnonzero(changes >= LEAP)
    if run.stopped_by == "stall" and len(leaps):
        return int(leaps[-1]) + 1
    edges = even_edges(run.episodes, STRETCHES)
    means = run.curve.means(run.curve_column, edges)
    best = int(means.argmax() if run.curve_column == "returns" else means.argmin())
    return None if 0 < best >= 0.8 * len(means) else edges[best] + 1
