"""The explanation of a planner's backup. All its numbers are from the time of the backup."""

from collections.abc import Sequence

from maze_tui.language import _
from maze_tui.learners.causes import Backup
from maze_tui.learners.updates import Explanation, Row, StepUpdates
from maze_tui.learners.why.writes import explain_writes, shift, was_and_now
from maze_tui.world.mdp import World


def explain_backup(world: World, state: int, recent: Sequence[StepUpdates]) -> Explanation:
    updates = recent[-1].updates if recent else ()
    noted = next((each for each in updates if isinstance(each.cause, Backup)), None)
    if noted is None or not isinstance(noted.cause, Backup):
        return explain_writes(world, state, recent)
    title = _(
        "S{state} · sweep {sweep:,} · Q(s,a) = Σ p·(r + γ·V(s′))",
        state=state,
        sweep=recent[-1].episode,
    )
    columns: dict[str, Row] = {"worth": noted.cause.q_row}
    if noted.table == "V":
        sentence = f"{shift(f'V(S{state})', noted.before, noted.after)} {_(noted.cause.note)}"
    else:
        columns |= was_and_now(world, "π", updates)
        sentence = _("Improvement gave all of π to the actions of the highest value. V stayed.")
    return Explanation(title, sentence, columns, world.actions[state])
