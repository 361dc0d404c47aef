"""Why, for the learners that move Q toward a target."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan, nan

from maze_tui.language import N_, _
from maze_tui.learners.causes import Target, Trace
from maze_tui.learners.updates import Explanation, Lesson, Update
from maze_tui.learners.why.writes import entry_name, explain_writes, shift
from maze_tui.world.mdp import World

HEADINGS = ("r", N_("ahead"), N_("target"), "Q was", N_("error"), "Q now", N_("trace"))


def explain_values(
    maze: World, state: int, lessons: Sequence[Lesson], departures: Sequence[str]
) -> Explanation:
    """A line for each action's latest update, and a sentence on the latest of all."""
    updates = [each for lesson in lessons for each in lesson.updates if each.table != "π"]
    noted = [each for each in updates if isinstance(each.cause, Target | Trace)]
    if not noted or (noted[-1] is not updates[-1] and noted[-1].table == updates[-1].table):
        return _with(explain_writes(maze, state, lessons), departures)
    last = noted[-1]
    latest = {each.action: _numbers(each) for each in updates if each.table == last.table}
    columns = {
        heading.replace("Q", last.table): [
            latest[a].get(heading, nan) if a in latest else nan for a in range(maze.action_count)
        ]
        for heading in HEADINGS
        if any(not isnan(numbers.get(heading, nan)) for numbers in latest.values())
    }
    entry = entry_name(maze, last.table, state, last.action)
    title, reason = _reason(maze, last)
    sentence = f"{reason} {shift(entry, last.before, last.after)}"
    return _with(Explanation(f"S{state} · {title}", sentence, columns, sorted(latest)), departures)


def _with(explanation: Explanation, departures: Sequence[str]) -> Explanation:
    if not departures:
        return explanation
    way_out = _("To follow the book, turn on the option textbook.")
    sentences = [explanation.sentence, *departures, way_out]
    return replace(explanation, sentence=" ".join(sentences))


def _numbers(update: Update) -> dict[str, float]:
    numbers, cause = {"Q was": update.before, "Q now": update.after}, update.cause
    if isinstance(cause, Trace):
        numbers |= {"error": cause.error, "trace": cause.trace}
    elif isinstance(cause, Target):
        numbers |= {"target": cause.target, "error": cause.target - update.before}
        if not isnan(cause.ahead):
            numbers |= {"r": cause.reward, "ahead": cause.ahead}
    return numbers


def _reason(maze: World, update: Update) -> tuple[str, str]:
    """The formula, and what went into it."""
    cause, action = update.cause, _(maze.action_names[update.action])
    if isinstance(cause, Trace):
        return _("Q ← Q + {eta:g}·error·trace", eta=cause.eta), _(
            "A later move had the error {error:.5g}. Going {action} from here has a share of "
            "{trace:.3g} in it.",
            action=action,
            **cause._asdict(),
        )
    assert isinstance(cause, Target)
    formula = N_("target = r + {discount:.4g}·ahead · Q ← Q + {eta:g}·(target − Q)")
    if isnan(cause.ahead):
        formula = N_("target = the return G · Q ← Q + {eta:.3g}·(target − Q)")
        reason = N_("After the agent first went {action} from here, the return was {target:.5g}.")
    elif cause.moves > 1 and cause.next_state < 0:
        reason = N_(
            "Going {action} from S{state} was the first of {moves} moves. With the discount, they "
            "paid {reward:.5g}. Then the episode ended. The target was {target:.5g}."
        )
    elif cause.moves > 1:
        reason = N_(
            "Going {action} from S{state} was the first of {moves} moves. With the discount, they "
            "paid {reward:.5g}. They led to S{next_state}, worth {ahead:.5g} ({source}). The "
            "target was {target:.5g}."
        )
    elif cause.next_state < 0:
        reason = N_(
            "Going {action} from S{state} paid {reward:.5g}. The episode ended, so nothing lies "
            "ahead. The target was {target:.5g}."
        )
    elif cause.source:
        reason = N_(
            "Going {action} from S{state} paid {reward:.5g} and led to S{next_state}, worth "
            "{ahead:.5g} ({source}). The target was {target:.5g}."
        )
    else:
        reason = N_(
            "Going {action} from S{state} paid {reward:.5g} and led to S{next_state}, worth "
            "{ahead:.5g}. The target was {target:.5g}."
        )
    fields = cause._asdict() | {"action": action, "state": update.state, "source": _(cause.source)}
    return _(formula, **fields), _(reason, **fields)
