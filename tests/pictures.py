"""Scenes, and what they look like: in one pane, or on the whole screen."""

import asyncio
from dataclasses import replace

from rich.cells import cell_len

from maze_tui.drawing.panes import PANES
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.learners.updates import Table
from maze_tui.training.run import Run
from tests.helpers import playing


def scene_of(run, replayed=None, **fields):
    scene = replace(Scene.of(run, replayed, verdict=run.verdict(), shows_changes=True), **fields)
    if scene.why and scene.explanation is None:
        return replace(scene, explanation=run.explain(scene.focus))
    return scene


def scene_with(world, tables, **fields):
    """A scene of tables written by hand: {name: {state: row}}, where "*" is every other state."""
    made = {
        name: Table(lambda state, rows=rows: rows.get(state, rows["*"]))
        for name, rows in tables.items()
    }
    scene = Scene.of(Run(world, "random-walk", seed=1))
    return replace(scene, **{"tables": made, "visits": [1] * scene.world.cells} | fields)


def cells_of(line):
    """A (letter, style) for each cell. The second half of a wide letter is empty."""
    return [(part, style) for text, style in line for c in text for part in [c, ""][: cell_len(c)]]


def text_of(cells):
    return "\n".join("".join(letter for letter, _ in row) for row in cells)


def pane(name, scene, width=80, height=12, **terminal):
    PANES[name](buffer := TextBuffer(width, height, **{"colours": 256} | terminal), scene)
    return buffer


class Picture:
    """The main screen as the app lays it out. `regions` and `panes` have those on show."""

    def __init__(self, scene, width=80, height=24, **terminal):
        asyncio.run(self._take(scene, (width, height), terminal))

    async def _take(self, scene, size, terminal):
        async with playing(size=size) as player:
            vars(player.app).update(terminal)
            screen = player.app.main
            screen.controller.next_scene = lambda *_: scene
            screen.redraw()
            self.text, self.cells = player.text, [cells_of(row) for row in player.app.frame()]
            self.regions = {name: each.region for name, each in screen.panes.items() if each.size}
        self.panes = {
            name: text_of(row[x : x + w] for row in self.cells[y : y + h])
            for name, (x, y, w, h) in self.regions.items()
        }
