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


class Abilities(NamedTuple):
    ascii: bool = False
    colours: int = 256  # or 16, or 0
    wide_shapes: bool = False  # box characters and Greek letters take two cells


class Pen(NamedTuple):
    """SGR codes. An empty colour is the terminal's own."""

    paper: str = ""
    ink: str = ""
    effects: str = ""  # a digit for each

    @property
    def shows_on_a_space(self) -> bool:
        return "4" in self.effects or "7" in self.effects


Span = tuple[str, Style | None]
Row = Sequence[Span]
Cell = tuple[str, Pen]  # a wide character's second half is ""
PLAIN = Pen()
BLANK: Cell = (" ", PLAIN)


@lru_cache(maxsize=2048)
def cells_of(span: Span, abilities: Abilities) -> list[Cell]:
    text, style = span
    pen = _pen(style or Style.null(), abilities.colours)
    space = (" ", pen if pen.shows_on_a_space else Pen(paper=pen.paper))
    letters = text if text.isascii() and text.isprintable() else _letters(text, abilities)
    return [space if letter == " " else (letter, pen) for letter in letters]


@lru_cache(maxsize=512)
def _pen(style: Style, colours: int) -> Pen:
    def code(colour: Color | None, is_ink: bool) -> str:
        if not colours or colour is None or colour.is_default:
            return ""
        system = ColorSystem.EIGHT_BIT if colours == 256 else ColorSystem.STANDARD
        return ";".join(colour.downgrade(system).get_ansi_codes(is_ink))

    effects = "".join(number for name, number in EFFECTS.items() if getattr(style, name))
    return Pen(code(style.bgcolor, False), code(style.color, True), effects)


def _letters(text: str, abilities: Abilities) -> list[str]:
    """One for each cell that Textual has counted, whatever had to be left out."""
    shown = "".join(c if c.isprintable() else " " * cell_len(c) for c in text)
    letters: list[str] = []
    for letter in set_cell_size(spelled(shown, ascii=False), cell_len(text)):
        size = cell_len(letter)
        if abilities.ascii or (abilities.wide_shapes and east_asian_width(letter) == "A"):
            letters += ascii_shapes(letter).ljust(size)[:size]
        elif size:
            letters += [letter, ""][:size]
        elif letters and letters[-1]:
            letters[-1] += letter  # a combining mark
    return letters
