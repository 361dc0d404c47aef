"""The maze editor."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from maze_tui.drawing.old.maze import Camera, draw_maze
from maze_tui.drawing.sheet import ACCENT, BAD, GOOD, STRONG, Sheet
from maze_tui.errors import InputError
from maze_tui.text import counted
from maze_tui.ui.canvas import ALWAYS, CanvasScreen, Key, bindings, direction_keys
from maze_tui.ui.dialogs import file_form
from maze_tui.ui.run_screen import RunScreen
from maze_tui.world import editing
from maze_tui.world.formats.writing import write_maze
from maze_tui.world.maze import BLOCK, CLIFF, GOAL, HOLE, Maze

UNDO_DEPTH = 500


class Editor(CanvasScreen[None]):
    KEYS: ClassVar = [
        *direction_keys("point", "↑↓←→", "move the cursor (hjkl too)", "draw"),
        *direction_keys("wall", "HJKL", "wall on that side (shift+↑ too)", "draw", shifted=True),
        Key("space,number_sign", f"tile('{BLOCK}')", "space", "block the cell, or free it", "draw"),
        Key("o", f"tile('{HOLE}')", "o", "hole", "draw"),
        Key("c", f"tile('{CLIFF}')", "c", "cliff", "draw"),
        Key("s", "start", "s", "move the start here", "draw"),
        Key("g", "goal", "g", "move the goal here", "draw"),
        Key("G", f"tile('{GOAL}')", "G", "add a goal, or remove it", "draw"),
        Key("u", "undo", "u", "undo", "draw"),
        Key("enter", "train", "enter", "train on this maze", "finish"),
        Key("ctrl+s", "save", "ctrl+s", "save it to a file", "finish"),
        Key("escape", "close", "esc", "leave, and keep the draft", "finish"),
        *ALWAYS,
    ]
    BINDINGS = bindings(KEYS)
    LEGEND = "The dots are the shortest route. Drafts are kept by themselves, and listed under m."

    def __init__(self, main: RunScreen, maze: Maze) -> None:
        super().__init__()
        self.main, self.maze = main, maze
        self.earlier: list[tuple[Maze, int]] = []
        self.cursor, self.camera = maze.start, Camera()

    def on_mount(self) -> None:
        self.app.keeper.new_draft()

    def draw(self, sheet: Sheet) -> None:
        maze, route = self.maze, self.maze.shortest_route
        page = sheet.part(sheet.width - 2)
        row, col = maze.position(self.cursor)
        length = (f"shortest route {counted(len(route) - 1, 'move')}", GOOD)
        page.add_apart(
            page.line(("editor", STRONG), f" · {maze.rows}x{maze.cols} · cursor {row},{col}"),
            page.line(length if route else ("no route to a goal", f"bold {BAD}")),
        )
        on_route = set(route[1:-1])
        draw_maze(
            picture := page.part(height=page.room - 3),
            maze,
            self.camera,
            self.cursor,
            lambda cell, width: ("•", ACCENT) if cell in on_route else None,
            [(cell, maze.exits[cell].index(following)) for cell, following in pairwise(route)],
            cursor=self.cursor,
        )
        page.paste(picture, margin=(page.width - picture.used_width) // 2)
        page.fill_to(page.height - 3)
        page.add(self.notice)
        page.add_keys(
            [
                ("↑↓←→", "move"),
                ("shift+↑↓←→", "wall"),
                ("space", "block"),
                ("s", "start"),
                ("g", "goal"),
                ("o", "hole"),
                ("c", "cliff"),
            ]
        )
        page.add_keys(
            [("u", "undo"), ("enter", "train"), ("ctrl+s", "save"), ("esc", "leave"), ("?", "help")]
        )
        sheet.paste(page, margin=1)

    def _change(self, maze: Maze) -> None:
        # The copy has no cached tables, which are most of a large maze's memory.
        self.earlier = [*self.earlier[-UNDO_DEPTH:], (replace(self.maze), self.cursor)]
        self.maze = self.app.keeper.draft = replace(maze, name="my maze")

    def action_point(self, direction: int) -> None:
        if (cell := self.maze.beside(self.cursor, direction)) is not None:
            self.cursor = cell

    def action_wall(self, side: int) -> None:
        self._change(editing.toggle_wall(self.maze, self.cursor, side))

    def action_tile(self, tile: str) -> None:
        self._change(editing.toggle_tile(self.maze, self.cursor, tile))

    def action_start(self) -> None:
        self._change(editing.move_start(self.maze, self.cursor))

    def action_goal(self) -> None:
        self._change(editing.move_goal(self.maze, self.cursor))

    def action_undo(self) -> None:
        if not self.earlier:
            raise InputError("There is nothing to undo.")
        self.maze, self.cursor = self.earlier.pop()
        self.app.keeper.draft = self.maze

    def _check_route(self) -> None:
        if not self.maze.shortest_route:
            raise InputError("No route leads to a goal. Open one first; esc keeps this draft.")

    def action_train(self) -> None:
        self._check_route()
        self.main.train_on(self.maze)
        self.action_close()

    async def action_save(self) -> None:
        def write(path: Path) -> None:
            write_maze(self.maze, path)
            self.tell(f"Saved. To open it: maze-tui --maze {path}")

        self._check_route()
        await self.app.push_screen(file_form("Save the maze", "my-maze.txt", "", write))

    def action_close(self) -> None:
        self.dismiss()
        if self.app.save() and self.earlier and self.main.run.maze is not self.maze:
            self.main.tell("The draft is kept: it is listed under m.")
