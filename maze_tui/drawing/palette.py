"""The board's colours, for terminals with 256, 16 or none. They never follow the theme."""

from enum import IntEnum
from typing import NamedTuple


class Pixel(IntEnum):
    """What a pixel of the board shows. Where two meet in a character, the later one is in front."""

    FLOOR = 0
    OTHER_FLOOR = 1  # the floor is chequered, so that cells can be told apart with no lines
    HEAT = 2  # the first of `HEAT_SHADES`
    TRAIL = 7
    ROUTE = 8
    PRIZE = 9
    HAZARD = 10
    CURSOR = 11
    SMALL_PRIZE = 12  # a single character needs a stronger colour
    BLOCK = 13
    WALL = 14
    FRAME = 15
    AGENT = 16


class Role(IntEnum):
    """What a letter on the board is."""

    LABEL = 0
    NUMBER = 1
    UNLIKELY = 2  # an arrow
    LIKELY = 3
    ON_ROUTE = 4
    NAME = 5
    ON_SOLID = 6


HEAT_SHADES = Pixel.TRAIL - Pixel.HEAT


class Palette(NamedTuple):
    """Rich colours by `Pixel`, and styles by `Role`. With no colour, `fills` is empty."""

    fills: tuple[str, ...]
    styles: tuple[str, ...]


def _numbered(*numbers: int) -> tuple[str, ...]:
    return tuple(f"color({number})" for number in numbers)


# Each shade of heat is darker than the one before, so the order needs no colour vision.
PALETTES = {
    256: Palette(
        _numbered(
            231, 255, 195, 159, 153, 117, 111, 157, 75, 229, 224, 183, 220, 167, 167, 244, 35
        ),
        (*_numbered(243, 239, 247, 67, 25), "bold color(88)", "bold color(231)"),
    ),
    16: Palette(
        _numbered(15, 15, 15, 15, 14, 14, 6, 10, 12, 11, 9, 13, 11, 1, 1, 8, 2),
        _numbered(8, 0, 8, 4, 4, 0, 15),
    ),
    0: Palette((), ("dim", "", "dim", "", "bold", "bold", "bold reverse")),
}
