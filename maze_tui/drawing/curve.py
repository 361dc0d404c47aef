"""A run's learning curve, under the faint curves of its old branches."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from maze_tui.drawing.chart import Series, columns_in, draw_chart
from maze_tui.drawing.heat import round_up
from maze_tui.drawing.paints import PALETTES
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import FAINT, STRONG, Line, Sheet, width_of
from maze_tui.language import _
from maze_tui.text import brief
from maze_tui.training.curve import even_edges, telling_column
from maze_tui.world.exact import solver_for
from maze_tui.world.mdp import World

FIRST_EXTENT = 20
BRANCH_COLUMNS = 3  # for each point of an old branch


def curve_name(world: World) -> str:
    if telling_column(world) == "moves":
        return _("moves in each episode")
    return _("reward in each episode")


def best_level(world: World) -> tuple[float | None, str]:
    """What the curve cannot beat on average, if anything, and its caption."""
    if telling_column(world) == "returns":
        best = solver_for(world).best_return
    elif world.slips or len(world.starts) > 1:
        best = solver_for(world).best_moves
    else:
        least = world.shortest_steps if world.counts_moves else solver_for(world).least_moves
        return (least, _("shortest {moves:,}", moves=least)) if least else (None, "")
    return best, "" if best is None else _("best {mean}", mean=brief(best))


def draw_curve(sheet: Sheet, scene: Scene) -> None:
    world, branches = scene.world, scene.branches
    level, caption = None, ""
    if scene.plans:
        title, level = _("total change in each sweep"), 0.0
    else:
        title = curve_name(world)
        if scene.verdict or world.counts_moves:  # until then the solver may be busy
            level, caption = best_level(world)
    reach = max(FIRST_EXTENT, scene.episodes, *(episodes[-1] for episodes, _values in branches))
    extent = int(round_up(reach))
    edges = even_edges(scene.episodes, columns_in(sheet), extent)
    column = telling_column(world, scene.plans)
    values = scene.curve.means(column, edges).tolist()
    series = [Series(tuple(edges[1:]), tuple(values), PALETTES[sheet.colours].curve, filled=True)]
    series += [_smoothed(*branch, columns_in(sheet) / extent) for branch in branches]
    events = tuple(episode for episode in scene.events if episode <= extent)
    notes = [_("... old branch")] * bool(branches) + [f"┄ {caption}"] * bool(caption)
    notes += [_("┴ a change")] * bool(events)
    heading = sheet.line((title, STRONG))
    while notes and width_of(heading + sheet.line("  ".join(notes))) >= sheet.width:
        notes.pop()
    sheet.add_apart(heading, sheet.line(("  ".join(notes), FAINT)))
    size, unit = (sheet.width, sheet.room), _("sweep") if scene.plans else _("episode")
    terminal = (sheet.ascii, sheet.colours, sheet.wide_shapes)
    is_log = column == "moves" or (level or 0) < 0
    sheet.lines += _chart(size, terminal, tuple(series), extent, level, events, unit, is_log)


def _smoothed(episodes: Sequence[int], values: Sequence[float], scale: float) -> Series:
    """An old branch, at `scale` columns an episode. With all its points it would be a cloud."""
    count = min(len(values), max(2, round(episodes[-1] * scale / BRANCH_COLUMNS)))
    bins = list(pairwise(len(values) * index // count for index in range(count + 1)))
    middles = tuple(episodes[(first + end) // 2] for first, end in bins)
    means = tuple(sum(values[first:end]) / (end - first) for first, end in bins)
    return Series(middles, means, FAINT, dotted=True)


@lru_cache(maxsize=2)
def _chart(
    size: tuple[int, int],
    terminal: tuple[bool, int, bool],
    series: tuple[Series, ...],
    extent: int,
    level: float | None,
    events: tuple[int, ...],
    unit: str,
    is_log: bool,
) -> list[Line]:
    """Most moves end no episode, and leave the curve as it was."""
    sheet = Sheet(size[0], size[1], *terminal)
    draw_chart(sheet, series, extent, level, ticks=events, x_title=unit, log_values=is_log)
    return sheet.lines
