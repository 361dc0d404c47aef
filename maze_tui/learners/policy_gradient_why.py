"""The book's update, put into words from the learner's own record of it."""

from typing import Any, NamedTuple

from maze_tui.learners.rows import NO_ACTIONS, Row, add_scaled
from maze_tui.learners.softmax import BareStep, Step, before_and_after, shift_in_pi
from maze_tui.learners.updates import Explanation
from maze_tui.text import counted
from maze_tui.world.maze import ACTION_NAMES, Maze

BACKGROUND = """
    Why add Δθ? Actions that were tried many times belong to long episodes, so it can seem
    that they ought to be pushed down.

    But N(s,a) − π(s,a)·N(s) is not "taken". It is "taken, minus expected". Every episode,
    good or bad, pulls π toward what it did. If all pulled equally hard, the pulls would
    cancel on average. Dividing by T, the episode's length, makes short episodes pull harder,
    and that tips the balance.

    This is REINFORCE with a return of 1/T. By the policy gradient theorem, Δθ is an unbiased
    estimate of the gradient of the expected 1/T (up to the factor β), so adding it climbs
    toward shorter episodes.

    The doubt is half right: a long episode does pull the wrong way. Press o and try the
    rules. "subtract" punishes short episodes most, and is a disaster. "unweighted" drifts.
    "baseline" subtracts only the episodes that were worse than usual, and that works.
"""
_WEIGHTS = {"add": "1/T", "subtract": "−1/T", "unweighted": "1/10", "baseline": "1/T − b"}


class Update(NamedTuple):
    episode: int
    length: int
    rule: str
    weight: float
    eta: float
    counts: dict[int, Row]
    steps: dict[int, BareStep]


def explain(maze: Maze, record: Any, state: int) -> Explanation:
    if record is None:
        return Explanation(
            f"S{state}", "No update yet: θ changes when an episode reaches the goal."
        )
    update = Update(*record)
    title = (
        f"S{state} · episode {update.episode:,} · T = {update.length:,} · "
        f"Δθ = diff × ({_WEIGHTS[update.rule]}) · θ ← θ + {update.eta:g}·Δθ"
    )
    if state not in update.steps:
        return Explanation(title, f"That episode made no move from S{state}: N(s) = 0, so Δθ = 0.")
    taken, step = update.counts[state], Step(*update.steps[state])
    expected = add_scaled(taken, -1.0, step.direction)
    columns = {
        "N(s,a)": [int(count) for count in taken],
        "π·N(s)": expected,
        "diff": step.direction,
        "Δθ": add_scaled(NO_ACTIONS, update.weight, step.direction),
        **before_and_after(step),
    }
    actions = maze.actions[state]
    top = max(actions, key=step.direction.__getitem__)
    if len(actions) == 1:
        sentence = f"S{state} has one way out, so taken equals expected and nothing can change."
    elif step.direction[top] == 0:
        sentence = "Each action was taken exactly as often as π expected, so nothing changed here."
    else:
        sentence = (
            f"{ACTION_NAMES[top].capitalize()} was taken {counted(taken[top], 'time')} where π "
            f"expected {expected[top]:.4g}, so {shift_in_pi(state, top, step)}. {_pull(update)}"
        )
    return Explanation(title, sentence, columns, actions)


def _pull(update: Update) -> str:
    weight = f"{update.weight:.2g}"
    match update.rule:
        case "add":
            return f"This episode pulled with weight 1/{update.length}; shorter ones pull harder."
        case "subtract":
            return f"The weight is {weight}: this rule pushes away from what was done."
        case "unweighted":
            return "Every episode has weight 0.1, so short ones gain nothing on long ones."
        case _:
            how = "shorter" if update.weight > 0 else "no shorter"
            return f"The episode was {how} than usual, so its weight is {weight}."
