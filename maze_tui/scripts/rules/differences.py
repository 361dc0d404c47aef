"""The sentences that set a script's update beside the textbook's, for every rule."""

import numpy as np

from maze_tui.language import N_
from maze_tui.scripts.findings import NOTE, Finding, Reading, Sentence, later, told_apart
from maze_tui.scripts.rules.step_size import StepSize
from maze_tui.scripts.tape import Array
from maze_tui.scripts.trainings.training import Training

LEAST_EVIDENCE = 5  # updates that must show a mistake before it is called one
CUT_TO_WHOLE = N_("The table holds whole numbers, so every result is cut. Use dtype=float.")


def settle_step_size(reading: Reading, size: StepSize, etas: Array) -> None:
    """`etas` are those of the updates that fit, in order."""
    reading.eta = size.eta
    if size.eta is None and len(etas):
        reading.eta = float(f"{etas[0]:.6g}")
        reading.last_eta = float(f"{np.median(etas[-5:]):.6g}")


def difference(training: Training, reading: Reading, update: int) -> Sentence:
    """Of one of `reading.textbook`'s updates or, if it has none, of a move."""
    book = reading.textbook
    step, entry, right = int(update) + 1, 0, np.nan
    if len(book.step):
        step, entry, right = int(book.step[update]), book.entry[update], book.value[update]
    else:
        entry = training.ledger.entry[training.ledger.during(step)[0]]
    before = float(training.ledger.at(entry, step - 1))
    after = float(training.ledger.at(entry, step, wiped=False))
    old, new, value = told_apart(before, after, right)
    said = N_("move {move:,} set {entry} from {old} to {new}. {rule} gives {value}.")
    if np.isnan(right):
        said = N_("move {move:,} set {entry} from {old} to {new}.")
    elif before == after:
        said = N_("move {move:,} left {entry} at {old}. {rule} gives {value}.")
    label = training.label(entry)
    return later(said, move=step, entry=label, old=old, new=new, rule=reading.title, value=value)


def at_update(
    training: Training, reading: Reading, update: int, kind: str, level: str, *more: Sentence
) -> Finding:
    book = reading.textbook
    step = int(book.step[update])
    state, action = divmod(int(book.entry[update]) % training.size, training.width)
    sentences = difference(training, reading, update), *more
    return Finding(kind, level, sentences, step, training.line_of(step - 1), state, action)


def unexplained(training: Training, reading: Reading, updates: Array) -> Finding:
    reading.unexplained += len(updates)
    said = N_(
        "Updates that differ from the rule and fit no known mistake: {count:,}. "
        "If you did not mean them to differ, look at this one."
    )
    return at_update(
        training, reading, updates[0], "unexplained", NOTE, later(said, count=len(updates))
    )
