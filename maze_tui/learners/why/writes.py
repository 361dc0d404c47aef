"""The explanation that any learner gets: the move, and each entry's old and new value."""

from collections.abc import Iterable, Sequence
from math import nan

from maze_tui.language import N_, _
from maze_tui.learners.updates import Explanation, Row, StepUpdates, Update
from maze_tui.text import significant
from maze_tui.world.mdp import World

_OF_ANY_TABLE = {"was": N_("{table} was"), "now": N_("{table} now")}
_SYMBOLS = {"ahead": "V(s′)", "worth": "Q(s,a)"}


def heading_of(column: str) -> str:
    """Translate a column's name, where it is drawn. The name itself is a key in JSON."""
    table, _space, when = column.rpartition(" ")
    if table and when in _OF_ANY_TABLE:
        return _(_OF_ANY_TABLE[when], table=table)
    return _SYMBOLS.get(column) or _(column)


def entry_name(world: World, table: str, state: int, action: int | None = None) -> str:
    way = "" if action is None else f", {_(world.action_names[action])}"
    return f"{table}(S{state}{way})"


def shift(entry: str, was: float, now: float) -> str:
    """A sentence on how an entry changed, with enough digits to show it."""
    if now == was:
        return _("{entry} stayed at {now}.", entry=entry, now=significant(now, 5))
    if now > was:
        sentence = N_("{entry} rose by {change}, to {now}.")
    else:
        sentence = N_("{entry} fell by {change}, to {now}.")
    return _(sentence, entry=entry, change=significant(abs(now - was), 2), now=significant(now, 5))


def was_and_now(
    world: World, table: str, updates: Iterable[Update], unwritten: Row | None = None
) -> dict[str, list[float]]:
    """Two columns: each entry before the first of `updates`, and after the last."""
    was = [nan] * world.action_count if unwritten is None else list(map(float, unwritten))
    now, written = was.copy(), [each for each in updates if each.table == table]
    for update in reversed(written):
        was[update.action] = update.before
    for update in written:
        now[update.action] = update.after
    return {f"{table} was": was, f"{table} now": now}


def unchanged(state: int, title: str = "") -> Explanation:
    sentence = _("The latest moves did not change the numbers of S{state}.", state=state)
    return Explanation(title or f"S{state}", sentence)


def explain_writes(world: World, state: int, recent: Sequence[StepUpdates]) -> Explanation:
    if not recent:
        return unchanged(state)
    episode, move, updates = recent[-1]
    sentences = [
        _(
            "The agent went {action} from S{state} to S{after}, and got {reward:.5g}.",
            action=_(world.action_names[move.action]),
            state=move.state,
            after=move.next_state,
            reward=move.reward + 0.0,
        )
    ]
    columns: dict[str, list[float]] = {}
    actions: set[int] = set()
    for table in dict.fromkeys(update.table for update in updates):
        written = [update for update in updates if update.table == table]
        largest = max(written, key=lambda update: abs(update.after - update.before))
        if largest.is_by_action:
            columns |= was_and_now(world, table, written)
            actions.update(update.action for update in written)
        if table != "π" or len(sentences) == 1:
            name = entry_name(world, table, state, largest.action if largest.is_by_action else None)
            sentences.append(shift(name, largest.before, largest.after))
    title = _(
        "S{state} · episode {episode:,} · what the learner wrote", state=state, episode=episode
    )
    return Explanation(title, " ".join(sentences), columns, sorted(actions))
