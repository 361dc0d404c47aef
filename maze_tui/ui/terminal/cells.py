"""A row of styled text as the cells of a terminal, within what that terminal can show."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import east_asian_width

from rich.cells import cell_len, set_cell_size
from rich.color import Color, ColorSystem
from rich.style import Style

from maze_tui.text import ascii_shapes, spelled

EFFECTS = {"bold": "1", "dim": "2", "underline": "4", "reverse": "7"}


class Capabilities(NamedTuple):
    """What a terminal can show."""

    ascii: bool = False
    colours: int = 256  # or 16, or 0
    wide_shapes: bool = False  # box characters and Greek letters take two cells


class CellStyle(NamedTuple):
    """A cell's look, as SGR codes. An empty colour is the terminal's own."""

    background: str = ""
    foreground: str = ""
    effects: str = ""  # a digit for each

    @property
    def shows_on_a_space(self) -> bool:
        return "4" in self.effects or "7" in self.effects


StyledText = tuple[str, Style | None]
FrameRow = Sequence[StyledText]
Cell = tuple[str, CellStyle]  # a wide character's second half is ""
DEFAULT_STYLE = CellStyle()
BLANK: Cell = (" ", DEFAULT_STYLE)


@lru_cache(maxsize=2048)
def cells_of(span: StyledText, capabilities: Capabilities) -> list[Cell]:
    text, style = span
    cell_style = _cell_style(style or Style.null(), capabilities.colours)
    space = (
        " ",
        cell_style if cell_style.shows_on_a_space else CellStyle(background=cell_style.background),
    )
    letters = text if text.isascii() and text.isprintable() else _letters(text, capabilities)
    return [space if letter == " " else (letter, cell_style) for letter in letters]


@lru_cache(maxsize=512)
def _cell_style(style: Style, colours: int) -> CellStyle:
    def code(colour: Color | None, is_foreground: bool) -> str:
        if not colours or colour is None or colour.is_default:
            return ""
        system = ColorSystem.EIGHT_BIT if colours == 256 else ColorSystem.STANDARD
        return ";".join(colour.downgrade(system).get_ansi_codes(is_foreground))

    effects = "".join(number for name, number in EFFECTS.items() if getattr(style, name))
    return CellStyle(code(style.bgcolor, False), code(style.color, True), effects)


def _letters(text: str, capabilities: Capabilities) -> list[str]:
    """Return a letter for each cell that Textual has counted, whatever had to be left out."""
    shown = "".join(c if c.isprintable() else " " * cell_len(c) for c in text)
    letters: list[str] = []
    for letter in set_cell_size(spelled(shown, ascii=False), cell_len(text)):
        size = cell_len(letter)
        if capabilities.ascii or (capabilities.wide_shapes and east_asian_width(letter) == "A"):
            letters += ascii_shapes(letter).ljust(size)[:size]
        elif size:
            letters += [letter, ""][:size]
        elif letters and letters[-1]:
            letters[-1] += letter  # a combining mark
    return letters
