"""Why, for a recording: the script's last update of a state, term by term."""

from bisect import bisect_left

import numpy as np

from maze_tui.debugger.formulas import filled_in, value_text
from maze_tui.debugger.learnt import Learnt
from maze_tui.language import N_, _
from maze_tui.learners.updates import Explanation

FIRST_WINDOW = 256


def explain(learnt: Learnt, step: int, state: int) -> Explanation:
    training, trace = learnt.training, learnt.training.trace
    key, history = training.states[state], training.history
    title = f"S{state}" if key == (state,) else f"S{state} = {value_text(key)}"
    at = _latest(learnt, step, state)
    if at is None:
        return Explanation(title, _("The script has not updated this state yet."))
    write, when = int(training.logged[at]), int(history.step[at])
    layer = int(history.entry[at]) // training.size
    before, after = (training.rows(state, each, layer).tolist() for each in (when - 1, when))
    lead = _(
        "{entry} went from {before} to {after}.",
        entry=trace.label(int(trace.writes["entry"][write])),
        before=value_text(float(history.before[at])),
        after=value_text(float(history.after[at])),
    )
    updates = learnt.algorithm.all_updates
    found = updates[bisect_left(updates, write, key=lambda update: update.write) :][:1]
    lines = [_the_move(learnt, when)]
    for update in (each for each in found if each.write == write):
        sites = [trace.sites[values[0][0]] for values in update.lines if values]
        lines += [filled_in(trace, update, site) for site in sites]
    columns = {N_("before"): before, N_("after"): after} if training.by_action[layer] else {}
    return Explanation(title, " ".join(lines), columns, learnt.world.actions[state], lead)


def _latest(learnt: Learnt, step: int, state: int) -> int | None:
    """Return the last write to `state` up to `step`, as a place in the table's history."""
    training, history = learnt.training, learnt.training.history
    end = int(np.searchsorted(history.step, history.step.dtype.type(step), side="right"))
    window = FIRST_WINDOW
    while end:
        begin = max(0, end - window)
        is_own = history.entry[begin:end] % training.size // training.width == state
        if is_own.any():
            return begin + int(np.flatnonzero(is_own)[-1])
        end, window = begin, 8 * window
    return None


def _the_move(learnt: Learnt, step: int) -> str:
    training, move = learnt.training, step - 1
    if training.moves.are_backups:
        return ""
    return _("This was after move {move:,}.", move=move + 1)
