"""How a run turned out, in words and as data."""

import math
from typing import Any

import numpy as np

from maze_tui.language import N_, _, ngettext
from maze_tui.text import brief
from maze_tui.training.curve import even_edges, metric_column
from maze_tui.training.evaluation.description import describe as describe
from maze_tui.training.evaluation.stop_rule import EPISODE_LIMIT, HELD_EPISODES, move_limit
from maze_tui.training.evaluation.verdict import Verdict, learnt_values
from maze_tui.training.recent_episodes import recent_episodes
from maze_tui.training.run import Run
from maze_tui.training.stepping import STALL_MOVES
from maze_tui.training.timeline import Timeline
from maze_tui.world.maze import BLOCK, Maze

LEAP = 0.5  # half of some cell's probability, moved by one episode
STRETCHES = 50
_JSON_NAMES = {"Q": "Q", "V": "V", "θ": "theta"}


def finite(number: float | None) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None


def last_episode(run: Run, verdict: Verdict) -> list[int]:
    """The states of the last finished episode. A planner has none, and gives its route."""
    if run.plans:
        return verdict.route
    moves = run.position.previous
    return [moves[0].state, *(move.next_state for move in moves)] if moves else []


def summary(run: Run) -> dict[str, Any]:
    """What `train --json` prints."""
    verdict, maze = run.verdict(), run.maze
    acting = {
        "acting_value": finite(verdict.acting_value),
        "best_acting_value": finite(verdict.best_acting_value),
    }
    return {
        "seed": run.seed,
        "episodes": run.episodes,
        "steps": run.steps,
        "solved": bool(is_solved(run, verdict)),
        "stopped_by": run.stopped_by,
        "pi": verdict.pi.tolist(),
        "route": verdict.route,
        "last_episode": last_episode(run, verdict),
        "expected_steps": finite(verdict.expected_steps),
        "shortest_steps": maze.shortest_steps if maze.has_goal else None,
        "value": finite(verdict.value),
        "optimal_value": finite(verdict.optimal_value),
        **(acting if run.spec.learner_class.first_table == "Q" else {}),
        "settings": run.settings,
        "tables": _tables(run),
    }


def _tables(run: Run) -> dict[str, Any]:
    """An entry for each cell: a row, or a number. None stands where there is no such action."""
    maze, tables = run.maze, {}
    tiles = maze.tiles if isinstance(maze, Maze) else ""

    def entry(state: int, row: list[float]) -> Any:
        if len(row) == 1:
            return None if tiles[state : state + 1] == BLOCK else finite(row[0])
        return [finite(each) if a in maze.actions[state] else None for a, each in enumerate(row)]

    for name, table in run.tables().items():
        if name in _JSON_NAMES:
            rows = table.array(maze.cells).tolist()
            tables[_JSON_NAMES[name]] = [entry(state, row) for state, row in enumerate(rows)]
    return tables


def is_solved(run: Timeline, verdict: Verdict) -> bool:
    """Return whether it is solved. A lucky moment at which the run gave up does not count."""
    return verdict.solved and run.stopped_by not in ("stall", "limit")


def outcome(run: Run, verdict: Verdict) -> str:
    """Whether the run solved its maze and, if not, what it learnt, why and what to try."""
    if not run.stopped_by:
        return _left_off(run)
    sentences = [_opening(run, verdict), _learnt_values(run, verdict)]
    if run.stopped_by in ("stall", "limit") and run.spec.learner_class.learns:
        sentences += [_why_it_gave_up(run, verdict), run.advice()]
    elif verdict.solved and run.stopped_by == "episodes" and verdict.epsilon is not None:
        sentences.append(_("It was checked only now, at the end."))
    return " ".join(filter(None, sentences))


def _left_off(run: Run) -> str:
    if run.plans:
        return ngettext(
            "Left off after {count:,} sweep, at backup {steps:,} of the run.",
            "Left off after {count:,} sweeps, at backup {steps:,} of the run.",
            run.episodes,
            steps=run.steps,
        )
    return ngettext(
        "Left off after {count:,} episode, at move {steps:,} of the run.",
        "Left off after {count:,} episodes, at move {steps:,} of the run.",
        run.episodes,
        steps=run.steps,
    )


def _opening(run: Run, verdict: Verdict) -> str:
    count, solved = run.episodes, is_solved(run, verdict)
    seen = recent_episodes(run, verdict)
    if (
        solved
        and verdict.world.counts_moves
        and not (run.plans or verdict.judged_as_acting or seen)
    ):
        return ngettext(
            "Solved after {count:,} episode: {moves} expected moves, and the "
            "shortest is {least:,}.",
            "Solved after {count:,} episodes: {moves} expected moves, and the "
            "shortest is {least:,}.",
            count,
            moves=brief(verdict.expected_steps),
            least=verdict.world.shortest_steps,
        )
    if solved and run.plans:
        word = ngettext("Solved after {count:,} sweep.", "Solved after {count:,} sweeps.", count)
    elif solved:
        word = ngettext(
            "Solved after {count:,} episode.", "Solved after {count:,} episodes.", count
        )
    elif run.plans:
        word = ngettext("Stopped after {count:,} sweep.", "Stopped after {count:,} sweeps.", count)
    else:
        word = ngettext(
            "Stopped after {count:,} episode.", "Stopped after {count:,} episodes.", count
        )
    return " ".join(filter(None, [word, seen, describe(verdict)]))


def _learnt_values(run: Run, verdict: Verdict) -> str:
    if not run.plans:
        return ""
    own = learnt_values(run.position)
    start = f"{round(verdict.solver.at_start(own), 3) + 0.0:.3f}"
    if verdict.has_true_values(own):
        return _("Its own V has converged: V(start) = {value}.", value=start)
    return _("Its own V has not reached the optimal values: V(start) = {value}.", value=start)


def _why_it_gave_up(run: Run, verdict: Verdict) -> str:
    if run.stopped_by == "limit":
        sentence = N_("The limit is {episodes:,} episodes or {moves:,} moves.")
        if run.plans:
            sentence = N_("The limit is {episodes:,} sweeps or {moves:,} backups.")
        elif verdict.solved and not run.spec.learner_class.settles:
            sentence = N_("It passes the check just now, but has never held for {held} episodes.")
        return _(sentence, episodes=EPISODE_LIMIT, moves=move_limit(run.maze), held=HELD_EPISODES)
    episode = run.position.previous
    if run.plans:
        sentence = N_("Nothing has changed in {moves:,} backups.")
    elif not episode[-1].ended:
        sentence = N_("Nothing has changed in {moves:,} moves. The last episode was cut off.")
    elif not episode[-1].at_goal:
        sentence = N_("Nothing has changed in {moves:,} moves. The last episode missed the goal.")
    else:
        sentence = N_("Nothing has changed in {moves:,} moves.")
    return _(sentence, moves=STALL_MOVES)


def turning_point(run: Run) -> int | None:
    """The episode in which an unsolved run went wrong. None if it was still improving."""
    changes = np.array(run.curve.changes[: run.episodes])
    leaps = np.flatnonzero(changes >= LEAP)
    if run.stopped_by == "stall" and len(leaps):
        return int(leaps[-1]) + 1
    edges, column = even_edges(run.episodes, STRETCHES), metric_column(run.maze, run.plans)
    means = run.curve.means(column, edges)
    best = int(means.argmax() if column == "returns" else means.argmin())
    return None if 0 < best >= 0.8 * len(means) else edges[best] + 1
