"""The policy on the screen's board, in Matplotlib, with letters that can be read on a slide."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba
from matplotlib.figure import Figure

from maze_tui.drawing.cell_labels import CellLabel, cell_labels_of
from maze_tui.drawing.heat import HeatScale, heat_on
from maze_tui.drawing.lettering import literal
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.views import current_view, existing, rows_of
from maze_tui.language import _, ngettext
from maze_tui.text import brief, short_number
from maze_tui.training.timeline import Timeline
from maze_tui.world.exact import Floats
from maze_tui.world.layout import Layout, layout_of
from maze_tui.world.maze import BLOCK, OFFSETS, WALKABLE, Maze
from maze_tui.world.mdp import World

SHADES = LinearSegmentedColormap.from_list("heat", ["#e4fbff", "#afd7ff", "#87afff"])
FLOORS, GOLD, HAZARD = ("#ffffff", "#eeeeee"), "#ffffaf", "#ffd7d7"  # as on the screen
WALL, BORDER, ARROW, NAME, LABEL = "#d75f5f", "#808080", "#005faf", "#870000", "#606060"
MAP_INCHES = (9.0, 5.6)
LEAST_FOR_WORDS, LEAST_FOR_ARROWS = 26, 4  # a cell's side, in points
MOST_TABLE_ROWS = 40  # that get a label each


def slide_of(subject: Timeline | World) -> Figure:
    scene = None
    if not isinstance(subject, World):
        scene = Scene.of(subject, verdict=subject.verdict())
    world = subject if isinstance(subject, World) else subject.maze
    layout = layout_of(world)
    rows, cols = (layout.grid.rows, layout.grid.cols) if layout else (1, 1)
    side = min(MAP_INCHES[0] / cols, MAP_INCHES[1] / rows)
    size = (max(7.0, side * cols + 1.8), max(3.0, side * rows + 1.3))
    figure = Figure(figsize=size, layout="compressed")
    figure.get_layout_engine().set(w_pad=0.15, h_pad=0.08)  # type: ignore[union-attr, call-arg]
    axes = figure.subplots()
    if layout:
        _Map(axes, world, layout, 72 * side).draw(scene)
    else:
        _draw_table(axes, world, scene)
    title, details = _titles(world, scene, layout)
    figure.suptitle(literal(title), fontsize=17, fontweight="bold")
    axes.set_title(literal(details), fontsize=12, pad=10, wrap=True)
    return figure


def _titles(world: World, scene: Scene | None, layout: Layout | None) -> tuple[str, str]:
    state = world.start
    taxi_task = [layout.describe(state)] if layout and layout.taxi_task(state) else []
    if scene is None:
        return world.name, "".join(taxi_task)
    done = ngettext("after {count:,} episode", "after {count:,} episodes", scene.episodes)
    if scene.plans:
        done = ngettext("after {count:,} sweep", "after {count:,} sweeps", scene.episodes)
    if scene.counts_updates:
        done = _("Update {count:,}", count=scene.episodes)
    seed = [] if scene.seed is None or scene.plans else [_("seed {seed}", seed=scene.seed)]
    changed = [_("changed in mid-run")] if scene.events else []  # only the last settings are named
    details = [done, *changed, *(label.text for label in scene.setting_labels), *seed, *taxi_task]
    return " · ".join(filter(None, [world.name, scene.title])), " · ".join(details)


class _Map:
    """A world's map on Matplotlib axes. `side` is that of a cell, in points."""

    def __init__(self, axes: Axes, world: World, layout: Layout, side: float) -> None:
        self.axes, self.world, self.layout, self.grid = axes, world, layout, layout.grid
        self.side = side
        self.colours = np.array(
            [to_rgba(FLOORS[sum(self.grid.position(c)) % 2]) for c in range(self.grid.cells)]
        )

    def draw(self, scene: Scene | None) -> None:
        grid, axes = self.grid, self.axes
        if scene:
            self._draw_learning(scene)
        self.colours[[tile == BLOCK for tile in grid.tiles]] = to_rgba(WALL)
        for cell, label in cell_labels_of(self.world, self.layout, self.world.start).items():
            self._draw_label(cell, label, corner=(1, -1) if scene else (0, 0))
        axes.imshow(self.colours.reshape(grid.rows, grid.cols, 4), interpolation="nearest")
        border, *walls = _walls(grid)
        for lines, colour in (walls, WALL), ([border], BORDER):
            width = min(6.0, self.side / 5)
            drawn = LineCollection(lines, colors=colour, linewidths=width, clip_on=False)
            drawn.set_capstyle("projecting")
            drawn.set_joinstyle("miter")
            axes.add_collection(drawn, autolim=False)
        axes.set(xticks=[], yticks=[], frame_on=False)
        if any(grid.rules.wind):
            axes.set_xticks(range(grid.cols), [str(wind) for wind in grid.rules.wind])
            axes.tick_params(length=0, pad=8, labelsize=13)
            axes.set_xlabel(_("wind, in cells upward"), fontsize=13)

    def _write(self, cell: int, text: str, corner: tuple[int, int], **style: Any) -> None:
        """Write in a cell. `corner` is −1, 0 or 1 across, and the same down."""
        (row, col), (across, down) = self.grid.position(cell), corner
        style = {"color": LABEL, "fontsize": min(16, self.side / 4.6), **style}
        ha, va = ("center", "right", "left")[across], ("center", "bottom", "top")[down]
        self.axes.text(
            col + 0.43 * across, row + 0.43 * down, text, ha=ha, va=va, zorder=4, **style
        )

    def _draw_label(self, cell: int, label: CellLabel, corner: tuple[int, int]) -> None:
        is_roomy = self.side >= LEAST_FOR_WORDS
        name = label.names[0 if self.side >= (2.5 if corner[0] else 1.5) * LEAST_FOR_WORDS else -1]
        if label.tile not in WALKABLE:
            self.colours[cell] = to_rgba(GOLD if label.is_prize else HAZARD)
            text = f"{label.names[0]}\n{label.pays}".strip() if is_roomy else name
            size = min(20, self.side / (4.4 if is_roomy else 1.5))
            if self.side >= 2 * LEAST_FOR_ARROWS:
                self._write(cell, text, (0, 0), color=NAME, fontweight="bold", fontsize=size)
            return
        if label.is_prize:
            self.colours[cell] = to_rgba(GOLD)
        size = min(14, max(6, self.side / 5.5))
        self._write(cell, name, corner, color=NAME, fontweight="bold", fontsize=size)

    def _draw_learning(self, scene: Scene) -> None:
        world, layout, view = self.world, self.layout, current_view(scene)
        on_map = set(layout.states_with(world.start))
        on_map -= {layout.states_with(0)[cell] for cell in layout.terminal_cells}
        states = tuple(state for state in world.states if state in on_map)
        cells = [layout.cell_of(state) for state in states]
        values, shaded, scale = heat_on(scene, view.heat, states)
        if view.heat:
            known = ~np.isnan(shaded)
            self.colours[np.array(cells)[known]] = SHADES(scale.shares(shaded[known]))
            sign = -1 if view.heat.is_cost else 1
            _add_colour_bar(self.axes, scale, view.heat.name, sign)
            if self.side >= LEAST_FOR_WORDS:
                for cell, value in zip(cells, values.tolist(), strict=True):
                    text = short_number(sign * value, 5, view.heat.is_learnt)
                    self._write(cell, text, (1, 1), fontsize=min(16, self.side / 5.6))
        if self.side >= 3 * LEAST_FOR_WORDS:
            for cell, state in zip(cells, states, strict=True):
                name = literal(world.state_name(state))
                self._write(cell, name, (-1, -1), alpha=0.8, fontsize=min(16, self.side / 7))
        if self.side >= LEAST_FOR_ARROWS:
            pi = np.where(existing(world, states), rows_of(view.policy, world, states), 0)
            self._draw_arrows(states, pi, is_greedy=next(iter(scene.tables)) != "π")

    def _draw_arrows(self, states: tuple[int, ...], pi: Floats, is_greedy: bool) -> None:
        """Draw arrows as long as their chances. A sure one is centred, so it can be large."""
        arrows, colours = [], []
        for index, action in zip(*np.nonzero(pi >= 0.01), strict=True):
            cell, chance = self.layout.cell_of(states[index]), pi[index, action]
            heading = self.layout.headings_from(states[index])[action]
            if heading is None:
                if chance >= 0.3:
                    self._write(
                        cell, literal(_(self.world.action_names[action])), (0, 0), fontsize=11
                    )
                continue
            (row, col), (down, right) = self.grid.position(cell), OFFSETS[heading]
            back, length = (0.24, 0.48) if is_greedy and chance == 1 else (-0.03, 0.41 * chance)
            arrows.append((col - right * back, row - down * back, right * length, down * length))
            colours.append(ARROW if chance >= 0.9 * pi[index].max() else "#9e9e9e")
        if arrows:
            shape: dict[str, Any] = {"headwidth": 3.6, "headlength": 3, "headaxislength": 2.8}
            where: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "xy"}
            width = 0.035 if self.side > 60 else 0.06
            self.axes.quiver(
                *np.array(arrows).T, color=colours, width=width, zorder=3, **where, **shape
            )


def _walls(grid: Maze) -> list[list[tuple[float, float]]]:
    right, bottom = grid.cols - 0.5, grid.rows - 0.5
    lines = [[(-0.5, -0.5), (right, -0.5), (right, bottom), (-0.5, bottom), (-0.5, -0.5)]]
    for cell, other in grid.walls:
        (row, col), is_below = grid.position(other), other - cell == grid.cols
        end = (col + 0.5, row - 0.5) if is_below else (col - 0.5, row + 0.5)
        lines.append([(col - 0.5, row - 0.5), end])
    return lines


def _add_colour_bar(axes: Axes, scale: HeatScale, name: str, sign: int = 1) -> None:
    bar = axes.figure.colorbar(ScalarMappable(Normalize(0, 1), SHADES), ax=axes, aspect=16)
    marks = (np.geomspace if scale.is_log else np.linspace)(scale.low, scale.high, 3)
    bar.set_ticks([0, 0.5, 1], labels=[brief(sign * mark) for mark in marks], fontsize=13)
    name = _("{title} (log scale)", title=name) if scale.is_log else name
    bar.set_label(name, fontsize=14, labelpad=8, rotation=90 if len(name) > 1 else 0)


def _draw_table(axes: Axes, world: World, scene: Scene | None) -> None:
    """Draw a world with no map: the learner's table, or else each action's mean reward."""
    states = tuple(world.states)
    names = [literal(_(name)) for name in world.action_names]
    if scene is None:
        name, numbers = _("mean reward"), np.full((len(states), len(names)), np.nan)
        for index, state in enumerate(states):
            for action, moves in world.table[state].items():
                numbers[index, action] = sum(move.reward * move.probability for move in moves)
    else:
        view = current_view(scene)
        name, numbers = literal(view.symbol), rows_of(view.table, world, states)
        if not view.headings:
            numbers = np.where(existing(world, states), numbers, np.nan)
        names = [literal(heading) for heading in view.headings] or names
    scale = HeatScale.around(numbers)
    axes.imshow(
        scale.shares(numbers), SHADES, vmin=0, vmax=1, aspect="auto", interpolation="nearest"
    )
    _add_colour_bar(axes, scale, name)
    axes.set_xticks(range(len(names)), names, fontsize=13)
    rows = range(0, len(states), 1 + len(states) // MOST_TABLE_ROWS)
    axes.set_yticks(rows, [literal(world.state_name(states[row])) for row in rows])
