"""One cell of a map, at any size: its arrows, its numbers, its name, and the agent."""

from functools import lru_cache
from typing import NamedTuple

from maze_tui.drawing.arrows import (
    ARROWS,
    HEADS,
    RARE,
    SMALL_HEADS,
    TIES,
    UNLIKELY,
    Ways,
    draw_compass,
    draw_in_line,
)
from maze_tui.drawing.digits import enlarged
from maze_tui.drawing.face import Face
from maze_tui.drawing.paints import BARE, CURSOR, Paint, Palette
from maze_tui.drawing.sheet import Line
from maze_tui.drawing.spots import Spot
from maze_tui.world.maze import BLOCK, CLIFF, DOWN, EXIT, HOLE, LEFT, UP, WALKABLE

TRAIL, AGENT, POINTED, NAMED = 1, 2, 4, 8
ROOM_FOR_LABEL = 7  # columns
ROOM_FOR_LARGE_DIGITS = 11  # lines
_GIVE_WAY = ("·•", TIES + ARROWS)  # to the agent; never a name or a number


class Look(NamedTuple):
    """All that changes in a cell."""

    shade: int = -1  # none
    chances: bytes = b""  # for each action
    number: str = ""
    sides: tuple[str, ...] = ()  # a number for each action
    marks: int = 0


# Plain tuples, which are several times quicker to make, stand in for the Looks of a whole map.
PlainLook = tuple[int, bytes, str, tuple[str, ...], int]


class Kit(NamedTuple):
    """What all the cells of a map share."""

    width: int
    height: int
    palette: Palette
    headings: tuple[int | str, ...]  # each action's direction or, if it has none, its name
    is_greedy: bool  # its chances are all or nothing, so a number tells more than a long arrow
    has_shapes: bool
    language: str

    @property
    def has_large_digits(self) -> bool:
        return self.has_shapes and self.height >= ROOM_FOR_LARGE_DIGITS


def paint_of(palette: Palette, spot: Spot, shade: int) -> Paint:
    if spot.tile in WALKABLE:
        return BARE if shade < 0 else palette.shades[shade]
    return (
        palette.block if spot.tile == BLOCK else palette.goal if spot.is_prize else palette.hazard
    )


@lru_cache(maxsize=2048)
def cell_lines(kit: Kit, spot: Spot, label: str, look: Look) -> tuple[Line, ...]:
    face = Face(kit.width, kit.height, paint_of(kit.palette, spot, look.shade))
    if spot.tile in WALKABLE:
        _draw_floor(face, kit, spot, label, look)
    elif spot.tile != BLOCK:
        _draw_ending(face, spot, label, kit.has_large_digits)
    _draw_marks(face, kit.palette, look.marks)
    return face.lines(face.paint.texture if spot.tile == BLOCK or kit.height == 1 else " ")


def _draw_floor(face: Face, kit: Kit, spot: Spot, label: str, look: Look) -> None:
    width, height, paint = face.width, face.height, face.paint
    ways = dict(zip(kit.headings, look.chances, strict=False))
    name_style = kit.palette.goal.strong if spot.is_prize else paint.strong
    ink = paint.faint if look.shade < 0 else paint.style
    trail = paint.trail if look.marks & TRAIL else None
    if height == 1:
        face.put_name(spot.names[-1:], name_style, [0])
    margin = _draw_sides(face, dict(zip(kit.headings, look.sides, strict=False)), ways, ink)
    is_open = kit.is_greedy and sum(map(bool, ways.values())) > 1  # no move is preferred yet
    if height >= 5 or (height == 3 and not kit.is_greedy):
        if is_open and max(ways.values()) <= UNLIKELY:
            ways = {way: min(chance, RARE) for way, chance in ways.items()}
        down = face.middle[0] - bool(margin or kit.has_large_digits)
        reach = (down, min(2 * down + (down < 2), face.middle[1] - 1 - margin))
        draw_compass(face, ways, reach, kit.has_shapes)
        face.put("•" if trail else "·" * any(ways.values()), trail or paint.style, face.middle)
        if not margin:
            _draw_number(face, look.number, ink, kit.has_large_digits)
    else:
        line = int(height == 3 and bool(margin or label))
        if not margin:
            face.centre(look.number, ink, line + 1, nudge=width % 2)
        if not (is_open and look.shade < 0):
            draw_in_line(face, ways, line, 1 if margin else width, trail, kit.is_greedy)
        if trail and face.is_free(line, range(width)):
            face.centre("•", trail, line if look.number or height > 2 else height - 1)
    face.put(label, paint.faint, (0, 0), gap=1)
    if height > 1:
        face.put_name(spot.names, name_style, [0, 1, height - 1] if height > 3 else [0, 2, 1])
        swatch = paint.texture.strip() * (3 if height > 2 and width >= ROOM_FOR_LABEL else 1)
        face.put(swatch, paint.style, (height - 1 if height > 2 else 0, 0))


def _draw_number(face: Face, number: str, ink: str, is_large: bool) -> None:
    """In the bottom right corner or, if an arrow leaves a large one no room there, at the top."""
    large = enlarged(number) if is_large else []
    left = face.width - 1 - len("".join(large[:1]))
    if not face.put_block(large, ink, (face.height - 3, left), (1, left)):
        face.put(number, ink, (face.height - 1, face.width - len(number)))


def _draw_sides(face: Face, numbers: dict[int | str, str], ways: Ways, ink: str) -> int:
    """A number on each side, if all have room. Returns the width of the widest, or else 0."""
    numbers = {way: text for way, text in numbers.items() if text and isinstance(way, int)}
    widest = max(map(len, numbers.values()), default=0)
    if 2 * widest + 3 > face.width:
        return 0
    for way, text in numbers.items():
        style = ink if ways.get(way, 0) == max(ways.values(), default=0) else face.paint.faint
        if way in (UP, DOWN):
            face.centre(text, style, 0 if way == UP else face.height - 1, nudge=1)
        else:
            face.put(text, style, (face.middle[0], 0 if way == LEFT else face.width - len(text)))
    return widest


def _draw_ending(face: Face, spot: Spot, label: str, is_large: bool) -> None:
    """A goal, an exit, a hole or a cliff."""
    width, height, paint, row = face.width, face.height, face.paint, face.middle[0]
    has_rim = spot.tile == HOLE and height >= 3 and width >= 7
    if spot.tile == CLIFF and height > 1:
        face.put(("╲╱" * width)[:width], paint.faint, (0, 0))
        row = max(row, 1)
    below = min(row + 1, height - 1)
    large = enlarged(spot.pays) if is_large and not has_rim else []
    if face.put_block(large, paint.style, (row, (width - len("".join(large[:1]))) // 2)):
        row, spot = row - 2, spot._replace(pays="")
    is_amount_first = below == row and spot.tile == EXIT
    if not (is_amount_first and face.centre(spot.pays, paint.strong, row)):
        any(face.centre(name, paint.strong, row) for name in spot.names)
        face.centre(f" {spot.pays} " if has_rim else spot.pays, paint.style, below)
    if has_rim:
        top, bottom = max(0, row - 1 - (height > 5)), min(height - 1, row + 2)
        left = max(0, (width - 13) // 2)
        for y in range(top, bottom + 1):
            ends, rim = ("╭╮", "─") if y == top else ("╰╯", "─") if y == bottom else ("││", " ")
            for x, letter in enumerate(ends[0] + rim * (width - 2 * left - 2) + ends[1], left):
                face.put(letter, paint.faint, (y, x))
    face.put(label, paint.faint, (0, 0), gap=1)


def _draw_marks(face: Face, palette: Palette, marks: int) -> None:
    everywhere = face.nearest_middle() if marks > TRAIL else []
    top_line = [(0, x) for x in range(face.width)]
    if marks & NAMED:
        face.put_sign("!", top_line[::-1], _GIVE_WAY)
        face.restyle(palette.alarm, top_line)
    if marks & POINTED:
        face.restyle(CURSOR, top_line)
    if marks & AGENT:
        clear = [(y, x) for y, x in everywhere[:15] if face.is_free(y, (x - 1, x, x + 1))]
        is_hub = face.letters.get(face.middle, " ")[0] in [*_GIVE_WAY[0]]
        y, x = face.put_sign("●", everywhere if is_hub else clear + everywhere, _GIVE_WAY)
        if face.width < 5:
            chip = [(y, at) for at in range(face.width) if at == x or not marks & POINTED]
        else:
            beside = ((y, x - 1), (y, x), (y, x + 1))
            shapes = " ●─━" + HEADS + SMALL_HEADS + ARROWS
            chip = [at for at in beside if face.letters.get(at, " ")[0] in [*shapes]] or [(y, x)]
        face.restyle(palette.agent, chip)
