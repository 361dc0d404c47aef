"""The fewest bytes that turn the frame on the terminal into the next one."""

from collections.abc import Sequence
from functools import lru_cache

from maze_tui.ui.terminal.cells import BLANK, PLAIN, Abilities, Cell, Pen, Row, cells_of

NOWHERE = (-9, -9)  # the cursor's place is not known
_EFFECT_OFF = {"1": "22", "2": "22", "4": "24", "7": "27"}


class Wire:
    """A new one knows nothing of the terminal, and draws its first frame whole."""

    def __init__(self, abilities: Abilities) -> None:
        self._abilities = abilities
        self._rows: list[Row] = []
        self._cells: list[list[Cell]] = []
        self._pen, self._at = PLAIN, NOWHERE
        self._out: list[str] = []

    def encode(self, frame: Sequence[Row], width: int) -> str:
        if not frame:
            return ""
        self._out = []
        if len(frame) != len(self._cells) or width != len(self._cells[0]):
            self._rows = [[] for _ in frame]
            self._cells = [[BLANK] * width for _ in frame]
            self._pen, self._at = PLAIN, NOWHERE
            self._out.append("\x1b[m\x1b[2J")
        for y, row in enumerate(frame):
            if row != self._rows[y]:
                cells: list[Cell] = []
                for span in row:
                    cells += cells_of(span, self._abilities)
                cells = (cells + [BLANK] * (width - len(cells)))[:width]
                self._draw_row(y, self._cells[y], cells)
                self._rows[y], self._cells[y] = row, cells
        return "".join(self._out)

    def _draw_row(self, y: int, old: list[Cell], new: list[Cell]) -> None:
        changed = [x for x, cell in enumerate(new) if cell != old[x] and cell[0]]
        end = len(new)
        while changed and end and new[end - 1] == BLANK:
            end -= 1
        for x in changed:
            self._move(y, x, new)
            letter, pen = new[x]
            if not self._draws_as_is(letter, pen):
                self._out.append(_change_of_pen(self._pen, pen))
                self._pen = pen
            if x >= end and changed[-1] > x + 2:
                self._out.append("\x1b[K")
                return
            self._out.append(letter)
            after = x + 1 + (x + 1 < len(new) and not new[x + 1][0])
            # Terminals differ on where a combining mark, or the last column, leaves the cursor.
            self._at = (y, after) if after < len(new) and len(letter) == 1 else NOWHERE

    def _move(self, y: int, x: int, row: list[Cell]) -> None:
        at_y, at_x = self._at
        if (at_y, at_x) == (y, x):
            return
        ways = [f"\x1b[{y + 1};{x + 1}H" if x else f"\x1b[{y + 1}H"]
        if at_y == y:
            ways.append(self._sideways(at_x, x, row))
        elif at_y == y - 1:
            ways.append("\r\n" + self._sideways(0, x, row))
            ways.append("\x1b[B" + self._sideways(at_x, x, row))
        self._out.append(min(ways, key=len))
        self._at = (y, x)

    def _sideways(self, start: int, end: int, row: list[Cell]) -> str:
        if end <= start:
            return "\b" * (start - end) if start - end < 4 else f"\x1b[{start - end}D"
        passed = row[start:end]
        if len(passed) < 4 and all(
            len(letter) == 1 and letter.isascii() and self._draws_as_is(letter, pen)
            for letter, pen in passed
        ):
            return "".join(letter for letter, _ in passed)
        return f"\x1b[{end - start}C" if end - start > 1 else "\x1b[C"

    def _draws_as_is(self, letter: str, pen: Pen) -> bool:
        held = self._pen
        if letter == " " and not (pen.shows_on_a_space or held.shows_on_a_space):
            return pen.paper == held.paper
        return pen == held


@lru_cache(maxsize=2048)
def _change_of_pen(old: Pen, new: Pen) -> str:
    """Start again from a plain pen, or change only what differs: whichever is shorter."""
    afresh = ["0", *sorted(new.effects), new.ink, new.paper] if new != PLAIN else []
    off = {_EFFECT_OFF[effect] for effect in old.effects - new.effects}
    still_on = {effect for effect in old.effects if _EFFECT_OFF[effect] not in off}
    changes = [*sorted(off), *sorted(new.effects - still_on)]
    if new.ink != old.ink:
        changes.append(new.ink or "39")
    if new.paper != old.paper:
        changes.append(new.paper or "49")
    codes = min((";".join(filter(None, way)) for way in (afresh, changes)), key=len)
    return f"\x1b[{codes}m"
