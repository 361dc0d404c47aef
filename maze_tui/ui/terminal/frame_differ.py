"""The fewest bytes that turn the frame on the terminal into the next one."""

from collections.abc import Sequence
from functools import lru_cache

from maze_tui.ui.terminal.cells import (
    BLANK,
    DEFAULT_STYLE,
    Capabilities,
    Cell,
    CellStyle,
    FrameRow,
    cells_of,
)

NOWHERE = (-9, -9)  # the cursor's place is not known
ERASE = "\x1b[K"  # the rest of the row
_EFFECT_OFF = {"1": "22", "2": "22", "4": "24", "7": "27"}

CellRun = tuple[int, int, list[str], CellStyle]  # row, column, and adjacent cells of one style


class FrameDiffer:
    """An encoder that remembers the frame on the terminal. It sends its first one whole."""

    def __init__(self, capabilities: Capabilities) -> None:
        self._capabilities = capabilities
        self._rows: list[FrameRow] = []
        self._cells: list[list[Cell]] = []
        self._style, self._at = DEFAULT_STYLE, NOWHERE

    def encode(self, frame: Sequence[FrameRow], width: int) -> str:
        if not frame:
            return ""
        clear = ""
        if len(frame) != len(self._cells) or width != len(self._cells[0]):
            self._rows = [[] for _ in frame]
            self._cells = [[BLANK] * width for _ in frame]
            self._style, self._at, clear = DEFAULT_STYLE, NOWHERE, "\x1b[m\x1b[2J"
        runs: list[CellRun] = []
        for y, row in enumerate(frame):
            if row != self._rows[y]:
                cells: list[Cell] = []
                for span in row:
                    cells += cells_of(span, self._capabilities)
                cells = (cells + [BLANK] * (width - len(cells)))[:width]
                runs += _changed_runs(y, self._cells[y], cells)
                self._rows[y], self._cells[y] = row, cells
        # Among 256 colours, changing the style costs more than moving the cursor. Among 16, less.
        # A whole frame goes from top to bottom, since a slow link shows it arriving.
        orders = [runs] if clear else [runs, sorted(runs, key=lambda run: run[3])]
        encodings = [_Encoding(self._cells, self._style, self._at, order) for order in orders]
        best = min(encodings, key=lambda encoding: len(encoding.text))
        self._style, self._at = best.style, best.at
        return clear + best.text


def _changed_runs(y: int, old: list[Cell], new: list[Cell]) -> list[CellRun]:
    changed = [x for x, cell in enumerate(new) if cell != old[x]]
    end = len(new)
    while changed and end and new[end - 1] == BLANK:
        end -= 1
    runs: list[CellRun] = []
    letters: list[str] = []
    start, current = -1, DEFAULT_STYLE
    for x in changed:
        letter, style = new[x]
        if x >= end and changed[-1] > x + 2:
            return [*runs, (y, x, [ERASE], DEFAULT_STYLE)]
        if x == start + len(letters) and _draws(current, letter, style):
            letters.append(letter)
        elif x == start + len(letters) and _draws(style, " ", current) and set(letters) == {" "}:
            letters.append(letter)
            runs[-1] = (y, start, letters, current := style)
        elif letter:
            runs.append((y, start := x, letters := [letter], current := style))
    return runs


def _draws(current: CellStyle, letter: str, style: CellStyle) -> bool:
    """Return whether `letter` looks the same in the `current` style as in its own."""
    if letter == " " and not (style.shows_on_a_space or current.shows_on_a_space):
        return style.background == current.background
    return style == current


class _Encoding:
    """The text that draws `runs` in the order given, and where it leaves style and cursor."""

    def __init__(
        self, cells: list[list[Cell]], style: CellStyle, at: tuple[int, int], runs: list[CellRun]
    ) -> None:
        self.style, self.at = style, at
        out: list[str] = []
        for y, x, letters, wanted in runs:
            row, text = cells[y], "".join(letters)
            out.append(self._move(y, x, row))
            if not _draws(self.style, text.strip(" ") or " ", wanted):
                out.append(_change_of_style(self.style, wanted))
                self.style = wanted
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
            len(letter) == 1 and letter.isascii() and _draws(self.style, letter, style)
            for letter, style in passed
        ):
            return "".join(letter for letter, _ in passed)
        return f"\x1b[{end - start}C" if end - start > 1 else "\x1b[C"


@lru_cache(maxsize=2048)
def _change_of_style(old: CellStyle, new: CellStyle) -> str:
    """Return the shorter SGR code: one that starts afresh, or changes only what differs."""
    afresh = ["0", *new.effects, new.foreground, new.background] if new != DEFAULT_STYLE else []
    off = {_EFFECT_OFF[effect] for effect in old.effects if effect not in new.effects}
    still_on = {effect for effect in old.effects if _EFFECT_OFF[effect] not in off}
    changes = [*sorted(off), *sorted(set(new.effects) - still_on)]
    if new.foreground != old.foreground:
        changes.append(new.foreground or "39")
    if new.background != old.background:
        changes.append(new.background or "49")
    codes = min((";".join(filter(None, way)) for way in (afresh, changes)), key=len)
    return f"\x1b[{codes}m"
