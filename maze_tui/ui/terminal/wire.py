"""The fewest bytes that turn the frame on the terminal into the next one."""

from collections.abc import Sequence
from functools import lru_cache

from maze_tui.ui.terminal.cells import BLANK, PLAIN, Abilities, Cell, Pen, Row, cells_of

NOWHERE = (-9, -9)  # the cursor's place is not known
ERASE = "\x1b[K"  # the rest of the row
_EFFECT_OFF = {"1": "22", "2": "22", "4": "24", "7": "27"}

Stroke = tuple[int, int, list[str], Pen]  # row, column, and neighbouring cells that one pen draws


class Wire:
    """A new one knows nothing of the terminal, and draws its first frame whole."""

    def __init__(self, abilities: Abilities) -> None:
        self._abilities = abilities
        self._rows: list[Row] = []
        self._cells: list[list[Cell]] = []
        self._pen, self._at = PLAIN, NOWHERE

    def encode(self, frame: Sequence[Row], width: int) -> str:
        if not frame:
            return ""
        clear = ""
        if len(frame) != len(self._cells) or width != len(self._cells[0]):
            self._rows = [[] for _ in frame]
            self._cells = [[BLANK] * width for _ in frame]
            self._pen, self._at, clear = PLAIN, NOWHERE, "\x1b[m\x1b[2J"
        strokes: list[Stroke] = []
        for y, row in enumerate(frame):
            if row != self._rows[y]:
                cells: list[Cell] = []
                for span in row:
                    cells += cells_of(span, self._abilities)
                cells = (cells + [BLANK] * (width - len(cells)))[:width]
                strokes += _strokes(y, self._cells[y], cells)
                self._rows[y], self._cells[y] = row, cells
        # Among 256 colours, changing the pen costs more than moving the cursor. Among 16, less.
        # A whole frame goes from top to bottom, since a slow link shows it arriving.
        orders = [strokes] if clear else [strokes, sorted(strokes, key=lambda stroke: stroke[3])]
        drawings = [_Drawing(self._cells, self._pen, self._at, order) for order in orders]
        best = min(drawings, key=lambda drawing: len(drawing.text))
        self._pen, self._at = best.pen, best.at
        return clear + best.text


def _strokes(y: int, old: list[Cell], new: list[Cell]) -> list[Stroke]:
    changed = [x for x, cell in enumerate(new) if cell != old[x]]
    end = len(new)
    while changed and end and new[end - 1] == BLANK:
        end -= 1
    strokes: list[Stroke] = []
    letters: list[str] = []
    start, held = -1, PLAIN
    for x in changed:
        letter, pen = new[x]
        if x >= end and changed[-1] > x + 2:
            return [*strokes, (y, x, [ERASE], PLAIN)]
        if x == start + len(letters) and _draws(held, letter, pen):
            letters.append(letter)
        elif x == start + len(letters) and _draws(pen, " ", held) and set(letters) == {" "}:
            letters.append(letter)
            strokes[-1] = (y, start, letters, held := pen)
        elif letter:
            strokes.append((y, start := x, letters := [letter], held := pen))
    return strokes


def _draws(held: Pen, letter: str, pen: Pen) -> bool:
    """Whether `letter` looks the same drawn with the pen that is `held` as with its own."""
    if letter == " " and not (pen.shows_on_a_space or held.shows_on_a_space):
        return pen.paper == held.paper
    return pen == held


class _Drawing:
    """The text that makes `strokes` in the order given, and where it leaves pen and cursor."""

    def __init__(
        self, cells: list[list[Cell]], pen: Pen, at: tuple[int, int], strokes: list[Stroke]
    ) -> None:
        self.pen, self.at = pen, at
        out: list[str] = []
        for y, x, letters, wanted in strokes:
            row, text = cells[y], "".join(letters)
            out.append(self._move(y, x, row))
            if not _draws(self.pen, text.strip(" ") or " ", wanted):
                out.append(_change_of_pen(self.pen, wanted))
                self.pen = wanted
            out.append(text)
            after = x + len(letters)
            after += after < len(row) and not row[after][0]
            # Terminals differ on where a combining mark or the last column leaves the cursor.
            is_known = after < len(row) and max(map(len, letters)) == 1
            self.at = (y, after) if is_known else NOWHERE
        self.text = "".join(out)

    def _move(self, y: int, x: int, row: list[Cell]) -> str:
        at_y, at_x = self.at
        ways = [f"\x1b[{y + 1};{x + 1}H" if x else f"\x1b[{y + 1}H"]
        if at_y == y:
            ways.append(self._sideways(at_x, x, row))
        elif at_y == y - 1:
            ways.append("\r\n" + self._sideways(0, x, row))
            ways.append("\n" + self._sideways(at_x, x, row))
        return min(ways, key=len)

    def _sideways(self, start: int, end: int, row: list[Cell]) -> str:
        if end <= start:
            return "\b" * (start - end) if start - end < 4 else f"\x1b[{start - end}D"
        passed = row[start:end]
        if len(passed) < 4 and all(
            len(letter) == 1 and letter.isascii() and _draws(self.pen, letter, pen)
            for letter, pen in passed
        ):
            return "".join(letter for letter, _ in passed)
        return f"\x1b[{end - start}C" if end - start > 1 else "\x1b[C"


@lru_cache(maxsize=2048)
def _change_of_pen(old: Pen, new: Pen) -> str:
    """Start again from a plain pen, or change only what differs: whichever is shorter."""
    afresh = ["0", *new.effects, new.ink, new.paper] if new != PLAIN else []
    off = {_EFFECT_OFF[effect] for effect in old.effects if effect not in new.effects}
    still_on = {effect for effect in old.effects if _EFFECT_OFF[effect] not in off}
    changes = [*sorted(off), *sorted(set(new.effects) - still_on)]
    if new.ink != old.ink:
        changes.append(new.ink or "39")
    if new.paper != old.paper:
        changes.append(new.paper or "49")
    codes = min((";".join(filter(None, way)) for way in (afresh, changes)), key=len)
    return f"\x1b[{codes}m"
