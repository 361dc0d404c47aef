"""Which entry of a script's table stands for which state and action."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from maze_tui.scripts.tape import Array, Tape

Key = tuple[Any, ...]
LEAST_STATES = 6  # to believe in a numbering that is learnt from the writes alone


def atoms(key: Any) -> Key:
    """Flattened, so that q[(3, 4)][1] and q[3, 4, 1] have the same key."""
    if isinstance(key, list | tuple):
        return tuple(atom for part in key for atom in atoms(part))
    return (key,)


def numbered(keys: Sequence[Any], used: Array, least: int, most: int) -> tuple[Array, list[Key]]:
    """New numbers for the recorder's, and the key of each. Small whole numbers keep their own."""
    chosen = {number: atoms(keys[number]) for number in used.tolist()}
    if all(len(key) == 1 and type(key[0]) is int and 0 <= key[0] < most for key in chosen.values()):
        count = max(least, *(key[0] + 1 for key in chosen.values()))
        ordered: list[Key] = [(number,) for number in range(count)]
    else:
        ordered = sorted(set(chosen.values()), key=lambda key: [(type(a) is str, a) for a in key])
    places = {key: place for place, key in enumerate(ordered)}
    numbers = np.zeros(len(keys), dtype=np.int32)
    numbers[list(chosen)] = [places[key] for key in chosen.values()]
    return numbers, ordered


def entry_keys(tape: Tape, table: int) -> list[Key]:
    shape = tape.form_of(table)["shape"]
    if shape:
        return list(np.ndindex(*shape))
    return [atoms(event["key"]) for event in tape.all("entry") if event["table"] == table]


def addresses(
    keys: list[Key], states: list[Key], actions: list[Key], written: Array, moved: Array
) -> Array:
    """For each of `keys`, state * len(actions) + action, or -1.

    `written` holds entries that changed, and `moved` the address of the move before each.
    """

    def agreement(found: Array) -> tuple[int, int]:
        # A few agree by chance, as in Monte Carlo, whose writes do not follow their moves.
        agreed = int((found[written] == moved).sum())
        return agreed if agreed > len(written) / 2 else 0, int((found >= 0).sum())

    best = max(_usual(keys, states, actions), key=agreement)
    if len(written) and agreement(best)[0] < 0.9 * len(written):
        learnt = _learnt(keys, len(actions), written[:50_000], moved[:50_000])
        is_enough = len(np.unique(moved // len(actions))) >= LEAST_STATES or best.max() < 0
        if is_enough and agreement(learnt)[0] > 0.98 * len(written):
            return learnt
    return best


def _usual(keys: list[Key], states: list[Key], actions: list[Key]) -> Iterator[Array]:
    places = [(state, action) for state in states for action in actions]
    as_text = [str(state[0] if len(state) == 1 else state) for state in states for _ in actions]
    for spellings in (
        (state + action for state, action in places),
        (action + state for state, action in places),
        ((text, *action) for text, (_, action) in zip(as_text, places, strict=True)),
    ):
        found = {key: address for address, key in enumerate(spellings)}
        yield np.array([found.get(key, -1) for key in keys], dtype=np.int32)
    if len(keys) == len(places) and len(keys[0]) > 2 and len(states[0]) == 1:
        yield np.arange(len(keys), dtype=np.int32)  # q[row, column, action]


def _learnt(keys: list[Key], width: int, written: Array, moved: Array) -> Array:
    """For a script that works out its own row for a state, such as q[total - 12, card - 1]."""
    rows: Counter[tuple[Key, int]] = Counter()
    columns: Counter[tuple[Any, int]] = Counter()
    for entry, address in zip(written.tolist(), moved.tolist(), strict=True):
        rows[keys[entry][:-1], address // width] += 1
        columns[keys[entry][-1], address % width] += 1
    state_of = dict(pair for pair, _ in rows.most_common()[::-1])
    action_of = dict(pair for pair, _ in columns.most_common()[::-1])
    if len(set(state_of.values())) < len(state_of) or len(set(action_of.values())) < len(action_of):
        return np.full(len(keys), -1, dtype=np.int32)
    return np.array(
        [
            state_of[key[:-1]] * width + action_of[key[-1]]
            if key[:-1] in state_of and key[-1] in action_of
            else -1
            for key in keys
        ],
        dtype=np.int32,
    )
