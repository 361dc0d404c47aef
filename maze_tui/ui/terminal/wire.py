"""The fewest bytes that turn the frame on the terminal into the next one."""

from collections.abc import Sequence
from functools import lru_cache

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.style import Style

from maze_tui.text import ascii_shapes

Row = Sequence[tuple[str, str | Style | None]]  # text and style
Cell = tuple[str, str]  # a character ("" for a wide one's second half), and its SGR codes
BLANK: Cell = (" ", "")
_SHOWS_ON_A_SPACE = {"4", "7", *map(str, [*range(40, 48), *range(100, 108)])}


@lru_cache(maxsize=512)
def _codes(style: str | Style | None, colour: bool) -> tuple[str, str]:
    """The style's SGR codes in 16 colours: for a character, and for a space."""
    style = style if isinstance(style, Style) else Style.parse(style or "none")
    style = style if colour else style.without_color
    # Rich remembers a style's first rendering, whatever the colour system, so render a new one.
    effects = {name: getattr(style, name) for name in ("bold", "dim", "underline", "reverse")}
    fresh = Style(color=style.color, bgcolor=style.bgcolor, **effects)
    rendered = fresh.render("\0", color_system=ColorSystem.STANDARD)
    listed = rendered.partition("\0")[0][2:-1].split(";")
    codes = ";".join(code for code in listed if code not in ("", "39", "49"))
    return codes, codes if _SHOWS_ON_A_SPACE.intersection(listed) else ""


@lru_cache(maxsize=2048)
def _is_narrow(text: str) -> bool:
    return all(cell_len(letter) == 1 for letter in set(text))


class Wire:
    def __init__(self, ascii: bool, colour: bool) -> None:
        self._ascii, self._colour = ascii, colour
        self.forget()

    def forget(self) -> None:
        """Whatever is on the terminal now, it is not ours: the next frame is drawn whole."""
        self._rows: list[Row] = []
        self._cells: list[list[Cell]] = []
        self._pen = ""
        self._at = (-1, -1)

    def encode(self, frame: Sequence[Row], width: int) -> str:
        out: list[str] = []
        if not frame:
            return ""
        if len(frame) != len(self._cells) or width != len(self._cells[0]):
            self.forget()
            self._rows = [[] for _ in frame]
            self._cells = [[BLANK] * width for _ in frame]
            out.append("\x1b[m\x1b[2J")
        for y, row in enumerate(frame):
            if row != self._rows[y]:
                cells = (self._cells_of(row) + [BLANK] * width)[:width]
                self._draw_row(out, y, self._cells[y], cells)
                self._rows[y], self._cells[y] = row, cells
        return "".join(out)

    def _cells_of(self, row: Row) -> list[Cell]:
        cells: list[Cell] = []
        for text, style in row:
            codes, space_codes = _codes(style, self._colour)
            space = (" ", space_codes)
            if text.isprintable() and (text.isascii() or _is_narrow(text)):
                text = ascii_shapes(text) if self._ascii else text
                cells += [space if letter == " " else (letter, codes) for letter in text]
                continue
            for letter in text:
                size = cell_len(letter)
                if size and self._ascii:
                    cells += [(ascii_shapes(letter), codes)] + [space] * (size - 1)
                elif size:
                    cells += [space if letter == " " else (letter, codes)] + [("", codes)] * (
                        size - 1
                    )
                elif cells and letter.isprintable() and not self._ascii:  # a combining accent
                    cells[-1] = (cells[-1][0] + letter, cells[-1][1])
        return cells

    def _draw_row(self, out: list[str], y: int, old: list[Cell], new: list[Cell]) -> None:
        changed = [x for x, (was, now) in enumerate(zip(old, new, strict=True)) if was != now]
        end = len(new)
        while end and new[end - 1] == BLANK:
            end -= 1
        for x in changed:
            if (y, x) < self._at and self._at[0] == y and not new[x][0]:
                continue  # drawn with its first half
            self._move(out, y, x, new)
            if x >= end and changed[-1] > x + 2:
                self._set_pen(out, "", " ")
                out.append("\x1b[K")
                return
            letter, codes = new[x]
            self._set_pen(out, codes, letter)
            out.append(letter)
            after = x + 1 + (x + 1 < len(new) and not new[x + 1][0])
            self._at = (y, after) if after < len(new) else (-1, -1)

    def _move(self, out: list[str], y: int, x: int, row: list[Cell]) -> None:
        at_y, at_x = self._at
        if (at_y, at_x) == (y, x):
            return
        way = f"\x1b[{y + 1};{x + 1}H"
        if at_y == y and at_x < x:
            way = f"\x1b[{x - at_x}C"
            passed = row[at_x:x]
            if len(passed) <= 3 and all(self._draws_as_is(*cell) for cell in passed):
                way = "".join(letter for letter, _ in passed)
        out.append(way)
        self._at = (y, x)

    def _draws_as_is(self, letter: str, codes: str) -> bool:
        is_blank = (letter, codes) == BLANK and _SHOWS_ON_A_SPACE.isdisjoint(self._pen.split(";"))
        return is_blank or (codes == self._pen and len(letter) == 1 and letter.isascii())

    def _set_pen(self, out: list[str], codes: str, letter: str) -> None:
        if codes != self._pen and not self._draws_as_is(letter, codes):
            out.append(f"\x1b[{'0;' if self._pen and codes else ''}{codes}m")
            self._pen = codes
