"""Mistakes that show in where a script writes, whatever it writes there."""

from collections.abc import Iterator

import numpy as np

from maze_tui.language import N_
from maze_tui.scripts.findings import BUG, Finding, later, told_apart
from maze_tui.scripts.rules.differences import LEAST_EVIDENCE
from maze_tui.scripts.tape import Array
from maze_tui.scripts.trainings.training import Training

MOST_LAG = 32


def lone_writes(training: Training) -> tuple[Array, Array]:
    """The moves after which just one entry changed, and that entry's state and action."""
    ledger = training.ledger
    is_lone = (training.change_counts[ledger.step - 1] == 1) & ~ledger.is_wipe
    return ledger.step[is_lone] - 1, ledger.entry[is_lone] % training.size


def lag_of(training: Training) -> int:
    """How many moves pass before a move's entry is written: n − 1 in an n-step method."""
    moves, written = (column[:20_000] for column in lone_writes(training))
    own = training.entry % training.size
    for lag in range(MOST_LAG if len(moves) else 0):
        if np.mean(own[moves - lag if lag <= len(own) else moves] == written) > 0.9:
            return lag
    return 0


def _wrong_addresses(training: Training) -> Iterator[tuple[str, Array, Array]]:
    state, action, after = training.state, training.action, training.next
    starts = np.flatnonzero(np.roll(training.is_last, 1))
    earlier = np.where(np.roll(training.is_last, 1), -1, np.roll(state, 1))
    then = np.where(
        training.is_last, -training.size, training.next_action.astype(np.int32)
    )  # not known
    yield N_("All {count:,} updates write the row of the next state."), after, action
    yield (
        N_(
            "All {count:,} updates write the row of the episode's first state. The state variable "
            "is never set to the next state."
        ),
        state[starts][training.episode],
        action,
    )
    yield N_("All {count:,} updates write the entry of the next action."), state, then
    yield N_("All {count:,} updates write the entry of the next state and action."), after, then
    yield N_("All {count:,} updates write the row of the state before."), earlier, action
    greedy = np.nan_to_num(
        training.worth(state[:20_000], np.arange(len(state))[:20_000]), nan=-np.inf
    )
    yield (
        N_("All {count:,} updates write the entry of the best action, not of the action taken."),
        state,
        np.concatenate([greedy.argmax(axis=1), action[20_000:]]),
    )


def wrong_entry(training: Training) -> tuple[Finding, Array] | None:
    """The finding, and the entry that the script updates at each move."""
    moves, written = lone_writes(training)
    own = training.entry % training.size
    is_wrong = written != own[moves]
    if is_wrong.sum() < LEAST_EVIDENCE or len(moves) < 0.9 * np.count_nonzero(
        training.change_counts
    ):
        return None
    for diagnosis, states, actions in _wrong_addresses(training):
        entries = states * training.width + actions
        fits, is_known = entries[moves] == written, (entries[moves] >= 0) & (moves < 20_000)
        entries = np.where(entries < 0, own, entries)
        if (is_known & is_wrong).sum() >= LEAST_EVIDENCE and fits[is_known].mean() > 0.99:
            first = int(np.argmax(is_wrong & fits))
            return _misplaced(
                training, moves[first], written[first], diagnosis, len(moves)
            ), entries
    # The state of the last episode lingers, where the result of `reset` is not kept.
    stale = np.roll(training.next, 1) * training.width + training.action
    is_start = np.roll(training.is_last, 1)
    shows = is_start[moves] & (stale != own)[moves] & (moves > 0)
    if shows.sum() >= LEAST_EVIDENCE and np.mean(written[shows] == stale[moves][shows]) > 0.95:
        first = int(np.argmax(shows & is_wrong))
        diagnosis = N_(
            "The first move of {count:,} episodes writes the row of the last episode's end. "
            "Keep the state that reset returns."
        )
        finding = _misplaced(training, moves[first], written[first], diagnosis, shows.sum())
        return finding, np.where(is_start, stale, own)
    return None


def _misplaced(training: Training, move: int, written: int, diagnosis: str, count: int) -> Finding:
    what = later(
        N_("move {move:,} changed {written}. The entry of that move is {entry}."),
        move=int(move) + 1,
        written=training.label(written),
        entry=training.label(training.entry[move]),
    )
    return Finding.at(training, move, "wrong-entry", BUG, what, later(diagnosis, count=int(count)))


def written_together(training: Training) -> Finding | None:
    """Rows that are one object, or a whole row written in place of one entry."""
    ledger, width = training.ledger, training.width
    kept = np.flatnonzero(~ledger.is_wipe[:200_000])
    begins = np.flatnonzero(np.diff(ledger.step[kept], prepend=-1))
    if len(begins) < LEAST_EVIDENCE:
        return None
    sizes, moves = np.diff(begins, append=len(kept)), ledger.step[kept][begins] - 1
    entry, after = ledger.entry[kept], ledger.after[kept]

    def is_even(values: Array) -> Array:
        low, high = np.minimum.reduceat(values, begins), np.maximum.reduceat(values, begins)
        return np.asarray(high - low <= 1e-6 * abs(high))

    is_column = (sizes > 1) & is_even(entry % width) & is_even(after)
    final = training.rows(np.arange(len(training.states)), len(training))
    if len(final) > 2 and (final == final[0]).all():  # Monte Carlo writes several columns at once
        is_column |= sizes % len(final) == 0
    is_row = (sizes > 1) & is_even(entry // width)
    is_row &= is_even(after) | is_even(after - ledger.before[kept])
    is_row &= entry[begins] % training.size // width == training.state[moves]
    if is_column.mean() > 0.9:
        kind, shown = "shared-rows", is_column
        diagnosis = N_(
            "The rows are all the same object. `[[0] * 4] * n` repeats one row; "
            "write `[[0] * 4 for _ in range(n)]`."
        )
    elif is_row.mean() > 0.9:
        kind, shown = "wrong-entry", is_row
        diagnosis = N_("Every update writes the state's whole row. The action's index is missing.")
    else:
        return None
    first = int(shown.argmax())
    what = later(
        N_("move {move:,} should change only {entry}, but it changed {count:,} entries."),
        move=int(moves[first]) + 1,
        entry=training.label(training.entry[moves[first]]),
        count=int(sizes[first]),
    )
    if kind == "shared-rows" and training.is_last[moves].all():
        said = N_("move {move:,} made the same change in every row.")
        what = later(said, move=int(moves[first]) + 1)
    return Finding.at(training, moves[first], kind, BUG, what, later(diagnosis))


def only_last_moves(training: Training) -> Finding | None:
    """The update stands after the loop over an episode's moves."""
    changes = training.change_counts > 0
    if (
        changes.sum() < LEAST_EVIDENCE
        or training.strays.any()
        or (changes & ~training.is_last).any()
    ):
        return None
    is_active = np.bincount(training.episode, changes) > 0
    moves = np.flatnonzero(is_active[training.episode] & ~training.is_last)[:20_000]
    # With any γ, even 0, these would have changed their entry.
    due = moves[abs(training.ledger.at(training.entry[moves], moves) - training.reward[moves]) > 0]
    if len(due) < LEAST_EVIDENCE:
        return None
    what = later(
        N_("move {move:,} did not change {entry}."),
        move=int(due[0]) + 1,
        entry=training.label(training.entry[due[0]]),
    )
    cause = N_("Only the last move of each episode is learnt from. Move the update into the loop.")
    return Finding.at(training, due[0], "wrong-step", BUG, what, later(cause))


def table_reset(training: Training) -> Finding:
    ledger = training.ledger
    first = int(np.argmax(ledger.is_wipe))
    step, entry = int(ledger.step[first]), int(ledger.entry[first])
    old, new = told_apart(ledger.before[first], ledger.after[first])
    sentences = (
        later(
            N_("after move {move:,} the table starts again: {entry} goes from {old} to {new}."),
            move=step,
            entry=training.label(entry),
            old=old,
            new=new,
        ),
        later(
            N_(
                "This happens {count:,} times, so nothing is kept from one episode to the next. "
                "Make the table once, before the loop, and keep each new one."
            ),
            count=len(np.unique(ledger.step[ledger.is_wipe])),
        ),
    )
    state, action = divmod(entry % training.size, training.width)
    place = training.line_of(step - 1, wipe=True)
    return Finding("table-reset", BUG, sentences, step, place, state, action)
