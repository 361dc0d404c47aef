"""Why, for a recording: the script's last update of a state, beside the textbook's."""

import math

import numpy as np

from maze_tui.language import N_, _
from maze_tui.learners.updates import Explanation
from maze_tui.scripts.diagnosis import Learnt
from maze_tui.scripts.findings import told_apart
from maze_tui.scripts.tape import Array

FIRST_WINDOW = 256


def explain(learnt: Learnt, step: int, state: int) -> Explanation:
    training, reading = learnt.training, learnt.reading
    ledger, book, width = training.ledger, reading.textbook, training.width
    key = training.states[state]
    title = f"S{state}" if key == (state,) else f"S{state} = ({', '.join(map(str, key))})"
    title += f" · {reading.title}" if reading.rule else ""
    logs = (book.step, book.entry), (ledger.step, ledger.entry)
    at, entry = max(_latest(learnt, *log, step, state) for log in logs)
    if not at:
        return Explanation(title, _("The script has not updated this state yet."))
    entries = entry // width * width + np.arange(width)
    before, yours = ledger.at(entries, at - 1), ledger.at(entries, at, wiped=False)
    columns = {N_("before"): before.tolist(), N_("yours"): yours.tolist()}
    actions, move = learnt.world.actions[state], _the_move(learnt, at)
    if not reading.rule:
        return Explanation(title, move, columns, actions, _("This update was not checked."))
    right, targets = before.copy(), np.full(width, np.nan)
    if len(book.step) and at > book.step[-1]:
        right[yours != before] = np.nan
    bounds = np.array([at, at + 1], dtype=book.step.dtype)
    for update in range(*np.searchsorted(book.step, bounds).tolist()):
        if book.entry[update] // width == entry // width:
            action = book.entry[update] % width
            right[action], targets[action] = book.value[update], book.target[update]
    if not reading.has_bug and training.strays[at - 1] and not training.is_last[at - 1]:
        right[(yours != before) & np.isnan(targets)] = np.nan  # by planning, or a trace
    columns[N_("the textbook's")] = right.tolist()
    if not np.isnan(targets).all():
        columns[N_("its target")] = targets.tolist()
    lead = _comparison(learnt, entries, before, yours, right)
    return Explanation(title, f"{move} {_formula(learnt)}", columns, actions, lead)


def _latest(learnt: Learnt, steps: Array, entries: Array, step: int, state: int) -> tuple[int, int]:
    """The last step up to `step` that has an entry of `state`, and that entry. (0, 0) if none."""
    training = learnt.training
    end = int(np.searchsorted(steps, steps.dtype.type(step), side="right"))
    window = FIRST_WINDOW
    while end:
        begin = max(0, end - window)
        is_own = entries[begin:end] % training.size // training.width == state
        if training.is_policy:
            is_own &= entries[begin:end] < training.size
        if is_own.any():
            found = begin + int(np.flatnonzero(is_own)[-1])
            return int(steps[found]), int(entries[found])
        end, window = begin, 8 * window
    return 0, 0


def _the_move(learnt: Learnt, step: int) -> str:
    training, move = learnt.training, step - 1
    if learnt.reading.rule in ("monte-carlo", "policy-gradient"):
        episode = int(training.episode[move]) + 1
        return _(
            "This was after episode {episode:,}, at move {move:,}.", episode=episode, move=step
        )
    said = N_("Move {move:,} went {action} from S{state} to S{next}, and paid {reward:g}.")
    if training.ended[move]:
        said = N_(
            "Move {move:,} went {action} from S{state} to S{next}, paid {reward:g}, "
            "and ended the episode."
        )
    return _(
        said,
        move=step,
        action=_(learnt.world.action_names[training.action[move]]),
        state=training.state[move],
        next=training.next[move],
        reward=training.reward[move],
    )


def _formula(learnt: Learnt) -> str:
    if learnt.training.is_policy:
        return "θ ← θ + η·(N(s,a) − π(s,a)·N(s)) / T"
    return _("The textbook: Q ← Q + η·(target − Q).")


def _comparison(learnt: Learnt, entries: Array, before: Array, yours: Array, right: Array) -> str:
    slack = 1e3 * learnt.training.precision
    for entry, old, new, value in np.column_stack([entries, before, yours, right]).tolist():
        if abs(new - value) > slack * (abs(new) + abs(old)):
            mine, theirs = told_apart(new, value)
            return _(
                "Yours: {entry} = {yours}. The textbook's: {value}.",
                entry=learnt.training.label(entry),
                yours=mine,
                value=theirs,
            )
    if any(
        math.isnan(value) and not math.isnan(new) for new, value in zip(yours, right, strict=True)
    ):
        return _("This update was not checked.")
    return _("Yours is the same as the textbook's.")
