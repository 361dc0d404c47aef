"""Why, for the planners. All its numbers are from the moment of the backup."""

from collections.abc import Sequence

from maze_tui.language import _
from maze_tui.learners.causes import Backup
from maze_tui.learners.updates import Explanation, Lesson, Row
from maze_tui.learners.why.writes import explain_writes, shift, was_and_now
from maze_tui.world.mdp import World


def explain_backup(maze: World, state: int, lessons: Sequence[Lesson]) -> Explanation:
    updates = lessons[-1].updates if lessons else ()
    noted = next((each for each in updates if isinstance(each.cause, Backup)), None)
    if noted is None or not isinstance(noted.cause, Backup):
        return explain_writes(maze, state, lessons)
    title = _(
        "S{state} · sweep {sweep:,} · Q(s,a) = Σ p·(r + γ·V(s′))",
        state=state,
        sweep=lessons[-1].episode,
    )
    columns: dict[str, Row] = {"worth": noted.cause.worth}
    if noted.table == "V":
        sentence = f"{shift(f'V(S{state})', noted.before, noted.after)} {_(noted.cause.note)}"
    else:
        columns |= was_and_now(maze, "π", updates)
        sentence = _("Improvement gave all of π to the actions of the highest value. V stayed.")
    return Explanation(title, sentence, columns, maze.actions[state])
