"""Square pixels, two to a character, with letters on top."""

import math
from functools import lru_cache
from itertools import repeat

import numpy as np

from maze_tui.drawing.palette import PALETTES, Pixel, Role
from maze_tui.drawing.text_buffer import Line, Span, merged
from maze_tui.text import BRAILLE_DOTS, by_cell, cells_in, narrow_shapes

Letter = tuple[str, Role]  # the second half of a wide one is ""
# For a pixel that fills its character, and for one that is only its upper or its lower half.
_ASCII: dict[int, str] = {Pixel.BLOCK: "###", Pixel.AGENT: "@@@"}
_ASCII |= dict.fromkeys([Pixel.WALL, Pixel.FRAME], "|-_")
_TEXTURES: dict[int, str] = {Pixel.BLOCK: "▒", Pixel.HAZARD: "░", Pixel.ROUTE: "•"}  # no colour


class Canvas:
    """A picture: a `Pixel` for each half of a character, and letters by line and column."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels = np.zeros((height + height % 2, width), dtype=np.uint8)
        self.letters: list[dict[int, Letter]] = [{} for _line in range(len(self.pixels) // 2)]

    def copy(self) -> "Canvas":
        twin = Canvas(0, 0)
        twin.pixels, twin.letters = self.pixels.copy(), [each.copy() for each in self.letters]
        return twin

    def write(self, line: int, column: int, text: str, role: Role) -> None:
        """Write `text`, unless that would cover other letters. Write what matters most first."""
        parts, letters = by_cell(text), self.letters[line]
        columns = range(column, column + len(parts))
        if letters.keys().isdisjoint(columns):
            letters.update(zip(columns, zip(parts, repeat(role)), strict=True))

    def paint_over(self, top: int, left: int, bottom: int, right: int, pixel: Pixel) -> None:
        """Fill a rectangle, behind any `Pixel` that comes later."""
        area = self.pixels[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
        np.maximum(area, int(pixel), out=area)

    def add_disc(self, y: float, x: float, radius: float) -> None:
        """Draw the agent, and rub out the letters under it."""
        height, width = self.pixels.shape
        for row in range(max(0, math.floor(y - radius)), min(height, math.ceil(y + radius))):
            if abs(row + 0.5 - y) > radius:
                continue
            reach = math.sqrt(radius**2 - (row + 0.5 - y) ** 2)
            left, right = max(0, math.ceil(x - reach - 0.5)), min(width, int(x + reach + 0.5))
            self.pixels[row, left:right] = Pixel.AGENT
            self.rub_out(row // 2, range(left, right))

    def rub_out(self, line: int, columns: range) -> None:
        """Remove letters. A number or a label goes whole, since a part of it would be untrue."""
        letters = self.letters[line]
        for column in columns:
            if column not in letters:
                continue
            letter, role = letters.pop(column)
            is_word = role in (Role.NUMBER, Role.LABEL) or (role == Role.NAME and letter.isalnum())
            if cells_in(letter) != 1:  # half of a wide letter cannot stay
                letters.pop(column + (1 if letter else -1), None)
            for beside in (column - 1, column + 1) if is_word else ():
                if beside in letters and letters[beside][1] == role:
                    self.rub_out(line, range(beside, beside + 1))

    def as_dots(self) -> "Canvas":
        """Return a canvas half as wide and half as tall, with the walls as Braille dots."""
        height, width = self.pixels.shape
        pixels = np.pad(
            self.pixels, ((0, -height % 4), (0, width % 2)), constant_values=Pixel.FRAME
        )
        blocks = pixels.reshape(-1, 4, pixels.shape[1] // 2, 2).transpose(0, 2, 1, 3)
        is_wall = blocks >= Pixel.BLOCK
        small = Canvas(blocks.shape[1], 2 * len(blocks))
        small.pixels[:] = np.where(is_wall, 0, blocks).max(axis=(2, 3)).repeat(2, axis=0)
        for line, masks in enumerate((is_wall * BRAILLE_DOTS).sum(axis=(2, 3)).tolist()):
            dots = ((chr(0x2800 + mask), Role.NAME) for mask in masks)
            small.letters[line] = dict(enumerate(dots))
        return small

    def lines(self, colours: int, has_shapes: bool) -> list[Line]:
        pairs = self.pixels.reshape(len(self.letters), -1)
        return [
            _line(pair.tobytes(), tuple(letters.items()), colours, has_shapes)
            for pair, letters in zip(pairs, self.letters, strict=True)
        ]


@lru_cache(maxsize=256)
def _line(
    pixels: bytes, letters: tuple[tuple[int, Letter], ...], colours: int, has_shapes: bool
) -> Line:
    """Return a line of the terminal. `pixels` is its upper row, and then its lower."""
    by_column, width = dict(letters), len(pixels) // 2
    return merged(
        character(pixels[x], pixels[width + x], by_column.get(x), colours, has_shapes)
        for x in range(width)
    )


@lru_cache(maxsize=4096)
def character(
    upper: int, lower: int, letter: Letter | None, colours: int, has_shapes: bool
) -> Span:
    (fills, styles), front, back = PALETTES[colours], max(upper, lower), min(upper, lower)
    if back >= Pixel.BLOCK and front == Pixel.FRAME and not (fills and has_shapes):
        front = lower = back = upper  # a wall that meets the frame fills its character
    part = 0 if upper == lower else 1 if upper == front else 2

    def on(pixel: int, style: str = "") -> str:
        return f"{style} on {fills[pixel]}".strip() if fills else style

    if letter:
        return letter[0] if has_shapes else narrow_shapes(letter[0]), on(front, styles[letter[1]])
    if not has_shapes and front in _ASCII:
        style = f"bold {fills[front]}" if fills else ""
        is_filled = front == Pixel.AGENT or (front == Pixel.BLOCK and not part)
        behind = back if back < Pixel.BLOCK else Pixel.FLOOR
        return _ASCII[front][part], on(front if is_filled else behind, style)
    if fills:
        return ("▀▄"[part - 1], on(back, fills[front])) if part and has_shapes else (" ", on(front))
    if front in _TEXTURES and not (part and front == Pixel.BLOCK):
        return _TEXTURES[front] if has_shapes else narrow_shapes(_TEXTURES[front]), ""
    if front >= Pixel.BLOCK:
        return "█▀▄"[part], "dim" if front == Pixel.FRAME else ""
    return " ", "reverse" if front == Pixel.CURSOR else ""
