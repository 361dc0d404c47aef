"""What the last episodes did, where that differs from what the judged policy would do."""

import math

import numpy as np
from numpy.typing import NDArray

from maze_tui.language import N_, _, ngettext
from maze_tui.learners.options import MAX_MOVES
from maze_tui.text import brief
from maze_tui.training.curve import metric_column
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.run import Run
from maze_tui.world.exact import Floats

RECENT, LEAST_FOR_A_MEAN = 100, 5  # episodes
MUCH = 0.5  # of the smaller of the two figures


def recent_episodes(run: Run, verdict: Verdict) -> str:
    """What they did, and then why the policy is judged otherwise. Empty if the two agree."""
    since_change = run.episodes - max(run.event_episodes, default=0)
    count = min(RECENT, since_change // 2 or since_change)
    if run.plans or not count or not run.maze.has_goal:
        return ""
    moves, returns = (
        np.array(column[run.episodes - count : run.episodes], dtype=float)
        for column in run.curve[:2]
    )
    limit = int(run.settings[MAX_MOVES.name])
    at_limit = moves >= limit
    at_limit[-1] = not run.position.previous[-1].ended
    if not at_limit[-1] and len(verdict.walk.moves) == limit:
        at_limit[:] = False  # the route takes the very last move allowed, so they may have ended
    if not _differ(moves, returns, int(at_limit.sum()), verdict):
        return ""
    if at_limit.any():
        seen = _some_at_limit(run, moves, returns, at_limit, limit)
    else:
        seen = _all_ended(run, moves, returns)
    return f"{seen} {_what_is_judged(run, verdict)}"


def _differ(moves: Floats, returns: Floats, at_limit: int, verdict: Verdict) -> bool:
    solver = verdict.solver
    expected_moves = solver.at_start(solver.expected_steps(verdict.judged))
    if math.isinf(expected_moves) and not verdict.goal_chance:
        return at_limit < len(moves)  # the policy never ends, but some episodes did
    if at_limit:  # the means say nothing of how long they would have gone on
        return 2 * at_limit >= len(moves) and not verdict.world.horizon
    seen, expected = moves, expected_moves
    if metric_column(verdict.world) == "returns":
        seen, expected = returns, solver.at_start(solver.returns(verdict.judged))
    noise = 2 * seen.std() / math.sqrt(len(seen)) if len(seen) >= LEAST_FOR_A_MEAN else math.inf
    return bool(
        abs(seen.mean() - expected) > max(MUCH * min(abs(expected), abs(seen.mean())), noise)
    )


def _some_at_limit(
    run: Run, moves: Floats, returns: Floats, at_limit: NDArray[np.bool_], limit: int
) -> str:
    if at_limit.all():
        return ngettext(
            "Its last episode was cut off, at {limit:,} moves.",
            "Its last {count} episodes were all cut off, at {limit:,} moves.",
            len(moves),
            limit=limit,
        )
    sentence = N_(
        "{some} of its last {count} episodes ran to the limit of {limit:,} moves. The rest earned "
        "{reward} on average, in {moves} moves."
    )
    means = _means(moves[~at_limit], returns[~at_limit])
    return _(sentence, some=int(at_limit.sum()), count=len(moves), limit=limit, **means)


def _means(moves: Floats, returns: Floats) -> dict[str, str]:
    return {"moves": brief(moves.mean()), "reward": brief(returns.mean())}


def _all_ended(run: Run, moves: Floats, returns: Floats) -> str:
    count, means = len(moves), _means(moves, returns)
    if metric_column(run.maze) == "moves":  # every episode that ends does so at a goal
        return ngettext(
            "Its last episode reached the goal in {moves} moves.",
            "Its last {count} episodes reached the goal, in {moves} moves on average.",
            count,
            **means,
        )
    return ngettext(
        "Its last episode earned {reward}, in {moves} moves.",
        "Its last {count} episodes earned {reward} on average, in {moves} moves.",
        count,
        **means,
    )


def _what_is_judged(run: Run, verdict: Verdict) -> str:
    if verdict.judged_as_acting:
        sentence = N_(
            "What is judged is its ε-greedy policy with Q frozen, which also counts the cells "
            "that it rarely enters."
        )
    elif run.spec.learner_class.first_table == "Q":
        sentence = N_(
            "What is judged is not the agent, which goes on exploring and learning, but its "
            "greedy policy with Q frozen."
        )
    else:
        sentence = N_("What is judged is π as it is now, with no more learning.")
    return _(sentence)
