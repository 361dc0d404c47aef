"""A run's result, as `train` prints it and as the screen leaves it in the scrollback."""

from dataclasses import replace

from maze_tui.drawing.maze import draw_arrows
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.table import draw_rows
from maze_tui.drawing.text_buffer import STRONG, TextBuffer
from maze_tui.language import _, ngettext
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.report import last_episode, outcome
from maze_tui.training.run import Run

MOST_STATES = 20  # of an episode; a longer list is no use to a reader


def draw_result(buffer: TextBuffer, run: Run, most_rows: int) -> None:
    """Draw the table, the map and the verdict. The map is left out if they would not fit."""
    verdict = run.verdict()
    status = "stopped" if run.stopped_by else "paused"
    scene = Scene.of(run, verdict=verdict, status=status, shows_agent=False)
    seed = _("seed {seed}", seed=run.seed)
    buffer.wrap(
        " · ".join([run.maze.name, run.title, *(label.text for label in run.setting_labels), seed])
    )
    buffer.add()
    _draw_table(buffer, scene, most_rows)
    draw_arrows(picture := buffer.part(), scene, most_rows)
    if not picture.lines and buffer.is_unbounded and next(iter(scene.tables)) != "π":
        _draw_table(buffer, replace(scene, view="π"), most_rows)  # no map shows the policy
    _draw_ending(ending := buffer.part(), run, verdict)
    if 0 < len(picture.lines) <= buffer.room - len(ending.lines) - 2:
        buffer.add((_("The likeliest move in each cell"), STRONG))
        buffer.lines += [*picture.lines, []]
    buffer.lines += ending.lines


def _draw_table(buffer: TextBuffer, scene: Scene, most_rows: int) -> None:
    states = scene.world.states
    draw_rows(buffer, scene, states[:most_rows])
    if (more := len(states) - most_rows) > 0:
        buffer.add(ngettext(" … and {count:,} more row", " … and {count:,} more rows", more))
    buffer.add()


def _draw_ending(buffer: TextBuffer, run: Run, verdict: Verdict) -> None:
    # A planner's likeliest moves may go round in a circle that chance soon leaves.
    is_misleading = run.plans and verdict.walk.loop and not verdict.walk.is_certain
    if not is_misleading and (walked := last_episode(run, verdict)):
        moves = len(walked) - 1
        length = ngettext("Last episode, {count:,} move", "Last episode, {count:,} moves", moves)
        if run.plans:
            length = ngettext("Route, {count:,} move", "Route, {count:,} moves", moves)
        is_short = len(walked) <= MOST_STATES
        buffer.wrap(f"{length}: {' '.join(map(str, walked))}" if is_short else length)
    buffer.wrap(outcome(run, verdict))
