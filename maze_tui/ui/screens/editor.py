"""The maze editor."""

import shlex
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import ClassVar

from maze_tui.drawing.header import BAD_CHIP, BAR, GOOD_CHIP, draw_keys, draw_title
from maze_tui.drawing.maze import draw_world
from maze_tui.drawing.text_buffer import Span, TextBuffer
from maze_tui.errors import InputError
from maze_tui.language import N_, _, ngettext
from maze_tui.learners.options import Option
from maze_tui.training.autosave import DraftSaver, option_words
from maze_tui.ui.dialogs.files import ask_where
from maze_tui.ui.dialogs.form import Field, Form, Values
from maze_tui.ui.dialogs.menu import Menu, MenuItem
from maze_tui.ui.keys import (
    ARROW_KEYS,
    DIRECTIONS,
    SHIFTED_ARROW_KEYS,
    Asking,
    Key,
    always,
    footer,
    grouped,
)
from maze_tui.ui.screens.base import BufferScreen, bindings
from maze_tui.ui.screens.pages import ScreenWithHelp
from maze_tui.world import editing
from maze_tui.world.formats.writing import check_maze_output, write_maze
from maze_tui.world.maze import BLOCK, CLIFF, GOAL, HOLE, Maze
from maze_tui.world.playable import check_playable

UNDO_DEPTH = 500
AMOUNT = Option(N_("amount"), 1.0, low=-1e9, high=1e9)
KIND, EXIT_CHOICE, REWARD_CHOICE, NOTHING_CHOICE = (
    N_("kind"),
    N_("exit"),
    N_("reward"),
    N_("nothing"),
)
DRAWING_HINTS = ("point", "wall", "block", "start", "goal", "hole", "cliff")
OTHER_HINTS = ("pay", "undo", "train", "save", "close", "help")


class EditorAction(Enum):
    """What the user wants done with the maze on leaving the editor."""

    LEFT = auto()
    START_AGAIN = auto()
    GO_ON = auto()


Edited = tuple[Maze, EditorAction]


class Editor(BufferScreen[Edited], ScreenWithHelp[Edited]):
    """The screen on which a maze is drawn."""

    KEYS: ClassVar = [
        *grouped(
            N_("Draw"),
            Key(
                ARROW_KEYS,
                "point",
                "↑↓←→",
                N_("move the cursor (hjkl too)"),
                N_("cursor"),
                "",
                DIRECTIONS,
            ),
            Key(
                SHIFTED_ARROW_KEYS,
                "wall",
                "HJKL",
                N_("wall on that side (shift+↑ too)"),
                N_("wall"),
                "",
                DIRECTIONS,
            ),
            Key(
                "space,number_sign", "block", "space", N_("block the cell, or free it"), N_("block")
            ),
            Key("o", "hole", "o", N_("hole"), N_("hole")),
            Key("c", "cliff", "c", N_("cliff"), N_("cliff")),
            Key("e", "pay", "e", N_("exit or reward"), N_("exit or reward")),
            Key("s", "start", "s", N_("move the start here"), N_("start")),
            Key("g", "goal", "g", N_("move the goal here"), N_("goal")),
            Key("G", "another_goal", "G", N_("add a goal, or remove it")),
            Key("u", "undo", "u", N_("undo"), N_("undo")),
        ),
        *grouped(
            N_("Finish"),
            Key("enter", "train", "enter", N_("train on this maze"), N_("train")),
            Key("ctrl+s", "save", "ctrl+s", N_("save it to a file"), N_("save")),
        ),
        *always(Key("escape", "close", "esc", N_("leave, and keep the draft"), N_("leave"))),
    ]
    BINDINGS = bindings(KEYS)

    def __init__(self, maze: Maze, drafts: DraftSaver, may_go_on: bool) -> None:
        """`may_go_on` if the run could take this maze in place of its own."""
        super().__init__()
        self.maze, self.drafts, self.may_go_on = maze, drafts, may_go_on
        self.earlier: list[tuple[Maze, int]] = []
        self.cursor, self.camera = maze.start, (0, 0)
        self.payout = (EXIT_CHOICE, 1.0)  # the last one placed
        drafts.new_draft()

    @property
    def legend(self) -> str:
        return _(
            "The pale green line is the shortest route. Drafts are saved as you go. m lists them."
        )

    def draw(self, buffer: TextBuffer) -> None:
        maze, page = self.maze, buffer.part(buffer.width - 2)
        place = _("cursor {place}", place=maze.place(self.cursor))
        details = f"{maze.rows}x{maze.cols} · {place}"
        draw_title(buffer, _("Maze editor"), details, buffer.line(self._route()))
        (notice := page.part()).wrap(*self.notice)
        notice.fill_to(max(1, min(3, len(notice.lines))))
        picture = page.part(height=max(0, buffer.room - 2 - len(notice.lines)))
        self.camera = draw_world(picture, maze, self.camera, self.cursor, maze.shortest_route)
        picture.fill_to(picture.height)
        buffer.paste(picture, margin=1)
        buffer.paste(notice, margin=1)
        for hints in DRAWING_HINTS, OTHER_HINTS:
            draw_keys(buffer, footer(self.KEYS, hints))

    def _route(self) -> Span:
        if self.maze.shortest_route:
            moves = self.maze.shortest_steps
            text = ngettext(
                "shortest route {count:,} move", "shortest route {count:,} moves", moves
            )
            return f" {text} ", GOOD_CHIP
        needs_goal = self.maze.gamma == 1 or self.maze.goals
        return (
            (f" {_('no route to a goal')} ", BAD_CHIP) if needs_goal else (f"{_('no goal')} ", BAR)
        )

    def _change(self, maze: Maze) -> None:
        # The copy has no cached tables, which are most of a large maze's memory.
        self.earlier = [*self.earlier[-UNDO_DEPTH:], (replace(self.maze), self.cursor)]
        self.maze = self.drafts.draft = replace(maze, name="my maze")

    def _toggle(self, tile: str) -> None:
        self._change(editing.toggle_tile(self.maze, self.cursor, tile))

    def action_point(self, direction: int) -> None:
        if (cell := self.maze.beside(self.cursor, direction)) is not None:
            self.cursor = cell

    def action_wall(self, side: int) -> None:
        self._change(editing.toggle_wall(self.maze, self.cursor, side))

    def action_block(self) -> None:
        self._toggle(BLOCK)

    def action_hole(self) -> None:
        self._toggle(HOLE)

    def action_cliff(self) -> None:
        self._toggle(CLIFF)

    def action_another_goal(self) -> None:
        self._toggle(GOAL)

    def action_pay(self) -> Asking[None]:
        kind, amount = self.payout = yield _payout_form(*self.payout)
        if kind == NOTHING_CHOICE:
            self._change(editing.clear(self.maze, self.cursor))
        else:
            place = editing.place_exit if kind == EXIT_CHOICE else editing.place_reward
            self._change(place(self.maze, self.cursor, amount))

    def action_start(self) -> None:
        self._change(editing.move_start(self.maze, self.cursor))

    def action_goal(self) -> None:
        self._change(editing.move_goal(self.maze, self.cursor))

    def action_undo(self) -> None:
        if not self.earlier:
            raise InputError(_("There is nothing to undo."))
        self.maze, self.cursor = self.earlier.pop()
        self.drafts.draft = self.maze

    def action_train(self) -> Asking[None]:
        check_playable(self.maze)
        outcome = EditorAction.START_AGAIN
        if self.may_go_on:
            entries = [
                MenuItem(
                    _("Start again"), _("a new run, with nothing learnt"), EditorAction.START_AGAIN
                ),
                MenuItem(
                    _("Go on"), _("the same run keeps what it has learnt"), EditorAction.GO_ON
                ),
            ]
            outcome = yield Menu(_("Train on this maze"), entries)
        self.dismiss((self.maze, outcome))

    def action_save(self) -> Asking[None]:
        check = partial(check_maze_output, self.maze)
        check_playable(self.maze)
        path, _force = yield from ask_where(_("Save the maze"), "my-maze.txt", "", check)
        write_maze(self.maze, path)
        command = shlex.join(["maze-tui", *option_words("--maze", path)])
        self.show_notice(_("Saved. To open it: {command}", command=command))

    def action_close(self) -> None:
        self.dismiss((self.maze, EditorAction.LEFT) if self.earlier else None)


def _payout_form(kind: str, amount: float) -> Form[tuple[str, float]]:
    def parse(values: Values) -> tuple[str, float]:
        return values[KIND], float(AMOUNT.parse(values[AMOUNT.name]))

    hint = _("An exit ends the episode. A reward is paid on entering, and the episode goes on.")
    fields = [
        Field(AMOUNT.name, f"{amount:g}", hint),
        Field(KIND, kind, hint, (EXIT_CHOICE, REWARD_CHOICE, NOTHING_CHOICE)),
    ]
    return Form(_("Exit or reward"), fields, parse)
