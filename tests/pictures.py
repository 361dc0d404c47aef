"""The main screen's panes, put together with no terminal and no Textual."""

from dataclasses import replace

from rich.cells import cell_len

from maze_tui.drawing.layout import plan, scrolled
from maze_tui.drawing.panes import PANES
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import Sheet
from maze_tui.learners.updates import Table
from maze_tui.training.run import Run


def scene_of(run, **fields):
    fields = {"verdict": run.verdict(), "shows_changes": True} | fields
    scene = Scene.of(run, **fields)
    if scene.why and scene.explanation is None:
        return Scene.of(run, **fields, explanation=run.explain(scene.focus))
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
    return [
        (part, style)
        for text, style in line
        for letter in text
        for part in [letter, ""][: cell_len(letter)]
    ]


class Picture:
    def __init__(self, scene, width=80, height=24, **terminal):
        self.rects = plan(scene, width, height, not Sheet(0, **terminal).has_shapes)
        scene = scrolled(scene, self.rects)
        self.cells = [[(" ", "")] * width for _ in range(height)]
        self.sheets = {}
        for name, rect in self.rects.items():
            sheet = self.sheets[name] = Sheet(*rect[2:], **{"colours": 256} | terminal)
            PANES[name](sheet, scene)
            for y, line in enumerate(sheet.lines[: rect.height], rect.y):
                cells = cells_of(line)[: rect.width]
                self.cells[y][rect.x : rect.x + len(cells)] = cells
        self.lines = ["".join(letter for letter, _ in row) for row in self.cells]
        self.text = "\n".join(self.lines)

    def pane(self, name):
        x, y, width, height = self.rects[name]
        rows = (row[x : x + width] for row in self.cells[y : y + height])
        return "\n".join("".join(letter for letter, _ in row) for row in rows)

    def find(self, text, pane="maze"):
        """The line and column of the screen at which `text` first stands in `pane`."""
        x, y = self.rects[pane][:2]
        lines = enumerate(self.pane(pane).splitlines(), y)
        return next((y, x + line.index(text)) for y, line in lines if text in line)
