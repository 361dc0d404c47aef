"""A run's learning curve, under the faint curves of its old branches."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from maze_tui.drawing.chart import Series, columns_in, draw_chart
from maze_tui.drawing.heat import ROUND_NUMBERS, round_up
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import FAINT, Line, TextBuffer
from maze_tui.language import N_, _
from maze_tui.text import brief, padded
from maze_tui.training.curve import even_edges, metric_column
from maze_tui.world.exact import solver_for
from maze_tui.world.mdp import World

BARS = "color(67)"
FIRST_EXTENT = 10
BRANCH_COLUMNS = 3  # for each point of an old branch


def curve_name(world: World) -> str:
    if metric_column(world) == "moves":
        return _("Moves to the goal")
    return _("Total reward per episode")


def best_level(world: World) -> tuple[float | None, str]:
    """What the curve cannot beat on average, if anything, and its caption."""
    if metric_column(world) == "returns":
        best = solver_for(world).best_return
    elif world.slips or len(world.starts) > 1:
        best = solver_for(world).best_moves
    else:
        least = world.shortest_steps if world.counts_moves else solver_for(world).least_moves
        return (least, _("shortest {moves:,}", moves=least)) if least else (None, "")
    if best is None:
        return None, ""
    is_mean = world.slips or len(world.starts) > 1  # a lucky episode can beat it
    return best, _(N_("best mean {mean}") if is_mean else N_("best {mean}"), mean=brief(best))


def draw_curve(buffer: TextBuffer, scene: Scene) -> None:
    world, branches, inside = scene.world, scene.branches, buffer.inside_frame()
    title, best = _("Change of V in each sweep") if scene.plans else curve_name(world), ""
    unit = _("sweep") if scene.plans else _("episode")
    if scene.counts_updates:
        title, unit = _("Size of each update"), _("update")
    if not scene.plans and (scene.verdict or world.counts_moves):  # else the solver may be busy
        best = best_level(world)[1]
    reach = max(FIRST_EXTENT, scene.episodes, *(episodes[-1] for episodes, _values in branches))
    extent = int(round_up(reach, ROUND_NUMBERS))
    edges = even_edges(scene.episodes, columns_in(inside), extent)
    values = scene.curve.means(metric_column(world, scene.plans), edges).tolist()
    series = [Series(tuple(edges[1:]), tuple(values), BARS, filled=True)]
    series += [_smoothed(*branch, columns_in(inside) / extent) for branch in branches]
    events = tuple(episode for episode in scene.events if episode <= extent)
    notes = [_("... old branch")] if branches else []
    if events:
        notes.append(_("▲ a change"))
    if notes and inside.height > 3:
        inside.add_apart([], inside.line(("  ".join(notes), FAINT)))
    if scene.episodes or branches:
        size = inside.width, inside.room
        inside.lines += _chart(size, buffer.terminal, tuple(series), extent, events, unit)
    elif not scene.counts_updates:
        inside.fill_to((inside.height - 1) // 2)
        waiting = _("a bar for each sweep") if scene.plans else _("a bar for each episode")
        inside.add((padded(inside.spell(waiting), inside.width, "^"), FAINT))
    buffer.add_framed(title, inside.lines, [best], _standing(scene))


def _standing(scene: Scene) -> list[str]:
    """Return the exact value of the policy just now, in ever fewer words."""
    verdict = scene.verdict
    if verdict is None:
        return []
    if math.isinf(verdict.judged_value):
        return [_("the policy may never reach the goal"), _("may never arrive")]
    if scene.world.counts_moves and not verdict.judged_as_acting:
        return [_("expected moves: {moves}", moves=brief(verdict.expected_steps))]
    numbers = {"value": brief(verdict.judged_value), "best": brief(verdict.best_value)}
    if verdict.judged_as_acting:
        return [
            _("ε-greedy value of the start: {value} (best {best})", **numbers),
            _("ε-greedy value {value} (best {best})", **numbers),
            _("ε-greedy value {value}", **numbers),
        ]
    return [
        _("value of the start: {value} (optimal {best})", **numbers),
        _("value {value} (optimal {best})", **numbers),
    ]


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
    events: tuple[int, ...],
    unit: str,
) -> list[Line]:
    """Return the chart's lines. They are cached, since most moves end no episode."""
    buffer = TextBuffer(size[0], size[1], *terminal)
    draw_chart(buffer, series, extent, ticks=events, x_title=unit)
    return buffer.lines
