"""The explanation of an update that moves Q toward a target."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isnan, nan

from maze_tui.language import N_, _
from maze_tui.learners.causes import Planned, Target, Trace
from maze_tui.learners.updates import Explanation, StepUpdates, Update
from maze_tui.learners.why.writes import entry_name, explain_writes, shift
from maze_tui.world.mdp import World

UPDATE_HEADINGS = (
    "r",
    "γⁿ",
    "ahead",
    N_("target"),
    "Q was",
    N_("error"),
    "η",
    "Q now",
    N_("trace"),
)


def explain_values(
    world: World, state: int, recent: Sequence[StepUpdates], departures: Sequence[str]
) -> Explanation:
    """A line for each action's latest update, and a sentence on the latest of all."""
    updates = [
        each for step_updates in recent for each in step_updates.updates if each.table != "π"
    ]
    noted = [each for each in updates if isinstance(each.cause, Target | Planned | Trace)]
    if not noted or (noted[-1] is not updates[-1] and noted[-1].table == updates[-1].table):
        return _with(explain_writes(world, state, recent), departures)
    last = noted[-1]
    latest_updates = {each.action: each for each in updates if each.table == last.table}
    latest = {action: _numbers(each) for action, each in latest_updates.items()}
    # What all the lines share stands in the title, and what differs gets a column.
    factors = {name: _shared_factor(name, latest.values()) for name in ("γⁿ", "η")}
    columns = {
        heading.replace("Q", last.table): [
            latest[a].get(heading, nan) if a in latest else nan for a in range(world.action_count)
        ]
        for heading in UPDATE_HEADINGS
        if factors.get(heading, heading) == heading
        and any(not isnan(numbers.get(heading, nan)) for numbers in latest.values())
    }
    entry = entry_name(world, last.table, state, last.action)
    formulas = (_formula(each, factors) for each in (last, *latest_updates.values()))
    title = " · ".join(filter(None, dict.fromkeys(formulas)))
    reason = _reason(world, last)
    sentence = f"{reason} {shift(entry, last.before, last.after)}"
    return _with(Explanation(f"S{state} · {title}", sentence, columns, sorted(latest)), departures)


def _with(explanation: Explanation, departures: Sequence[str]) -> Explanation:
    if not departures:
        return explanation
    way_out = _("To follow the book, turn on the option textbook.")
    sentences = [explanation.sentence, *departures, way_out]
    return replace(explanation, sentence=" ".join(sentences))


def _target_of(update: Update) -> object:
    return update.cause.target if isinstance(update.cause, Planned) else update.cause


def _numbers(update: Update) -> dict[str, float]:
    numbers, cause = {"Q was": update.before, "Q now": update.after}, _target_of(update)
    if isinstance(cause, Trace):
        numbers |= {"error": cause.error, "trace": cause.trace, "η": cause.eta}
    elif isinstance(cause, Target):
        numbers |= {"target": cause.target, "error": cause.target - update.before, "η": cause.eta}
        if not isnan(cause.ahead):
            numbers |= {"r": cause.reward, "γⁿ": cause.discount, "ahead": cause.ahead}
    return numbers


def _shared_factor(name: str, lines: Iterable[dict[str, float]]) -> str:
    """Return the factor's value, if it is the same on all `lines`, or else its name."""
    values = {numbers[name] for numbers in lines if name in numbers}
    return f"{values.pop():.4g}" if len(values) == 1 else name


def _formula(update: Update, factors: dict[str, str]) -> str:
    cause, fields = _target_of(update), {"discount": factors["γⁿ"], "eta": factors["η"]}
    if isinstance(cause, Trace):
        return _("Q ← Q + {eta}·error·trace", **fields)
    if not isinstance(cause, Target):
        return ""
    if isnan(cause.ahead):
        return _("target = the return G · Q ← Q + {eta}·(target − Q)", **fields)
    return _("target = r + {discount}·V(s′) · Q ← Q + {eta}·(target − Q)", **fields)


def _reason(world: World, update: Update) -> str:
    """What went into the formula."""
    cause, action = update.cause, _(world.action_names[update.action])
    if isinstance(cause, Trace):
        return _(
            "A later move had the error {error:.5g}. Going {action} from here has a share of "
            "{trace:.3g} in it.",
            action=action,
            **cause._asdict(),
        )
    if isinstance(cause, Planned):
        return _planning(cause, action, update.state)
    assert isinstance(cause, Target)
    if isnan(cause.ahead):
        reason = N_("After the agent first went {action} from here, the return was {target:.5g}.")
    elif cause.moves > 1 and cause.next_state < 0:
        reason = N_(
            "Going {action} from S{state} was the first of {moves} moves. With the discount, they "
            "paid {reward:.5g}. Then the episode ended. The target was {target:.5g}."
        )
    elif cause.moves > 1:
        reason = N_(
            "Going {action} from S{state} was the first of {moves} moves. With the discount, they "
            "paid {reward:.5g}. They led to S{next_state}, where V(s′) = {ahead:.5g} "
            "({source}). The target was {target:.5g}."
        )
    elif cause.next_state < 0:
        reason = N_(
            "Going {action} from S{state} paid {reward:.5g}. The episode ended, so there is no "
            "next state. The target was {target:.5g}."
        )
    elif cause.source:
        reason = N_(
            "Going {action} from S{state} paid {reward:.5g} and led to S{next_state}, where "
            "V(s′) = {ahead:.5g} ({source}). The target was {target:.5g}."
        )
    else:
        reason = N_(
            "Going {action} from S{state} paid {reward:.5g} and led to S{next_state}, where "
            "V(s′) = {ahead:.5g}. The target was {target:.5g}."
        )
    fields = cause._asdict() | {"action": action, "state": update.state, "source": _(cause.source)}
    return _(reason, **fields)


def _planning(cause: Planned, action: str, state: int) -> str:
    target, bonus, was_tried = cause
    if not was_tried:
        recalled = N_(
            "The agent has never gone {action} from S{state}. Planning assumed that it stays "
            "there, where V(s′) = {ahead:.5g} ({source}), and pays nothing."
        )
    elif target.next_state < 0:
        recalled = N_(
            "Planning replayed a move from memory: going {action} from S{state} paid {paid:.5g}, "
            "and ended the episode."
        )
    else:
        recalled = N_(
            "Planning replayed a move from memory: going {action} from S{state} paid {paid:.5g} "
            "and led to S{next_state}, where V(s′) = {ahead:.5g} ({source})."
        )
    fields = target._asdict() | {"action": action, "state": state, "source": _(target.source)}
    sentences = [_(recalled, paid=round(target.reward - bonus, 12) + 0.0, **fields)]
    if bonus:
        sentences.append(_("r includes a bonus of κ·√τ = {bonus:.3g}.", bonus=bonus))
    return " ".join([*sentences, _("The target was {target:.5g}.", **fields)])
