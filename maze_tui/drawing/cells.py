"""One cell of a map, at any size: its arrows, its numbers, its name, and the agent."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from maze_tui.drawing.paints import BARE, CURSOR, Paint, Palette
from maze_tui.drawing.sheet import Line, Span, merged
from maze_tui.drawing.spots import Spot
from maze_tui.text import cells_in
from maze_tui.world.maze import BLOCK, CLIFF, DOWN, HOLE, LEFT, OFFSETS, RIGHT, UP, WALKABLE

ARROWS, HEADS, SMALL_HEADS = "↑→↓←", "▲▶▼◀", "▴▸▾◂"
CERTAIN = 12  # chances are counted in twelfths, so that no step parts a tie of two, three or four
RARE, LIKELY, SURE = 2, 8, 10
TRAIL, AGENT, POINTED, NAMED = 1, 2, 4, 8

Place = tuple[int, int]  # line and column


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


class Face:
    """Nothing that has been put on it is ever covered."""

    def __init__(self, width: int, height: int, paint: Paint) -> None:
        self.width, self.height, self.paint = width, height, paint
        self.middle = ((height - 1) // 2, (width - 1) // 2)
        self.letters: dict[Place, Span] = {}

    def put(self, text: str, style: str, *places: Place) -> bool:
        """At the first of `places` that has room."""
        size = cells_in(text)
        for y, x in places:
            is_inside = 0 <= y < self.height and 0 <= x <= self.width - size
            if is_inside and not any((y, at) in self.letters for at in range(x, x + size)):
                for letter in text:
                    self.letters[y, x] = (letter, style)
                    if cells_in(letter) == 2:
                        self.letters[y, (x := x + 1)] = ("", style)
                    x += 1
                return True
        return False

    def centre(self, text: str, style: str, y: int) -> bool:
        return self.put(text, style, (y, (self.width - cells_in(text)) // 2))

    def nearest_middle(self) -> list[Place]:
        row, col = self.middle
        places = [(y, x) for y in range(self.height) for x in range(self.width)]
        return sorted(places, key=lambda at: (2 * abs(at[0] - row) + abs(at[1] - col), -at[0]))

    def restyle(self, style: str, places: Iterable[Place]) -> None:
        for y, x in places:
            if 0 <= x < self.width:
                self.letters[y, x] = (self.letters.get((y, x), (" ", ""))[0], style)

    def lines(self, textured: int) -> tuple[Line, ...]:
        """The last `textured` lines show the paint's texture, wherever they are empty."""
        style = self.paint.style
        blanks = [" "] * (self.height - textured) + [self.paint.texture] * textured
        return tuple(
            merged(self.letters.get((y, x), (blank, style)) for x in range(self.width))
            for y, blank in enumerate(blanks)
        )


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
        _draw_ending(face, spot, label)
    _draw_marks(face, kit.palette, look.marks)
    return face.lines(kit.height if spot.tile == BLOCK else 1)


def _draw_floor(face: Face, kit: Kit, spot: Spot, label: str, look: Look) -> None:
    width, height, paint = face.width, face.height, face.paint
    ways = dict(zip(kit.headings, look.chances, strict=False))
    name_style = kit.palette.goal.strong if spot.is_prize else paint.strong
    ink = paint.faint if look.shade < 0 else paint.style
    if width < 3 or height == 1:
        _put_name(face, spot.names[-1:], name_style, [0])
    has_sides = _draw_sides(face, dict(zip(kit.headings, look.sides, strict=False)), ways, ink)
    number = "" if has_sides else look.number
    if height >= 5 or (height == 3 and not kit.is_greedy):
        _draw_compass(face, ways, has_sides, bool(look.marks & TRAIL))
        _put_name(face, [label], paint.faint, [0])
        face.put(number, ink, (height - 1, width - len(number)))
    else:
        line = face.middle[0] - (height == 3 and not has_sides)
        if height > 1:
            face.centre(number, ink, line + 1)
        elif width - len(face.letters) > len(number) + 1:
            face.put(number, ink, (0, width - len(number)))
        _draw_arrows(face, ways, line, look, 1 if has_sides else width)
        if height > 1:
            _put_name(face, [label], paint.faint, [0])
    if width >= 3 and height > 1:
        _put_name(face, spot.names, name_style, [1, 0, height - 1] if height > 3 else [0, 2, 1])


def _put_name(face: Face, names: Sequence[str], style: str, lines: Sequence[int]) -> None:
    """The longest that fits, at either end of one of `lines`."""
    for name in names:
        ends = ((y, x) for y in lines for x in (0, face.width - cells_in(name)))
        if face.put(name, style, *ends):
            return


def _draw_sides(
    face: Face, numbers: dict[int | str, str], ways: dict[int | str, int], ink: str
) -> bool:
    """A number on each side, if all have room."""
    numbers = {way: text for way, text in numbers.items() if text and isinstance(way, int)}
    if not numbers or face.height < 3 or 2 * max(map(len, numbers.values())) + 3 > face.width:
        return False
    for way, text in numbers.items():
        style = ink if ways.get(way, 0) == max(ways.values(), default=0) else face.paint.faint
        if way in (UP, DOWN):
            face.centre(text, style, 0 if way == UP else face.height - 1)
        else:
            face.put(text, style, (face.middle[0], 0 if way == LEFT else face.width - len(text)))
    return True


def _draw_compass(face: Face, ways: dict[int | str, int], has_sides: bool, walked: bool) -> None:
    """An arrow from the middle for each action: the likelier, the longer and the heavier."""
    (row, col), paint = face.middle, face.paint
    margin = sum((row, x) in face.letters for x in range(face.width))
    for way, chance in ways.items():
        style = paint.faint if chance <= RARE else paint.strong if chance >= SURE else paint.style
        if isinstance(way, str):
            if chance > RARE:
                _put_name(face, [way, way[0]], style, [face.height - 1, face.height - 2])
        elif chance:
            down, right = OFFSETS[way]
            reach = row - has_sides if down else col - max(1, min(5, margin))
            length = 1 + int(max(0, reach - 1) * chance / CERTAIN + 0.5) * (chance > RARE)
            shaft = ("│┃" if down else "─━")[chance >= LIKELY]
            for step in range(1, length + 1):
                head = (SMALL_HEADS if chance <= RARE else HEADS)[way]
                place = (row + down * step, col + right * step)
                face.put(head if step == length else shaft, style, place)
    face.put(*(("•", paint.trail) if walked else ("·", paint.style)), face.middle)


def _draw_arrows(face: Face, ways: dict[int | str, int], y: int, look: Look, room: int) -> None:
    """Side by side, by weight. With room for just one, the likeliest, or a sign for a tie."""
    paint, best = face.paint, max(ways.values(), default=0)
    room = min(room, sum((y, x) not in face.letters for x in range(face.width)))
    order = [LEFT, UP, DOWN, RIGHT, *(way for way in ways if isinstance(way, str))]
    likely = [way for way in order if ways.get(way, 0) > RARE or ways.get(way) == best > 0]
    tied = [way for way in likely if ways[way] >= best - 1]
    shown = likely if len(likely) <= room else tied
    letters = [(ARROWS[way] if isinstance(way, int) else way[0], ways[way]) for way in shown]
    if len(tied) > 1 and look.shade < 0:
        letters = []  # nothing is known here yet
    elif len(shown) > room or (len(tied) > 3 and face.width < 7):
        letters = [("↔" if tied == [LEFT, RIGHT] else "↕" if tied == [UP, DOWN] else "+", best)]
    if look.marks & TRAIL:
        letters = letters or [("•", best)]
    first = max(0, (face.width - len(letters)) // 2)
    for letter, chance in letters:
        style = paint.style if chance > CERTAIN // 3 else paint.faint
        style = paint.strong if chance >= SURE and face.width > 2 else style
        places = ((y, x % face.width) for x in range(first, first + face.width))
        face.put(letter, paint.trail if look.marks & TRAIL else style, *places)


def _draw_ending(face: Face, spot: Spot, label: str) -> None:
    """A goal, an exit, a hole or a cliff."""
    width, height, paint, row = face.width, face.height, face.paint, face.middle[0]
    if spot.tile == CLIFF and height > 1:
        face.put(("╲╱" * width)[:width], paint.faint, (0, 0))
        row = max(row, 1)
    below = row + 1 if row + 1 < height else row
    is_amount_first = below == row and spot.tile not in (HOLE, CLIFF)
    if not (is_amount_first and spot.pays and face.centre(spot.pays, paint.strong, row)):
        any(face.centre(name, paint.strong, row) for name in spot.names)
        face.centre(
            f" {spot.pays} " if spot.tile == HOLE and width > 6 else spot.pays, paint.style, below
        )
    if spot.tile == HOLE and height >= 3 and width >= 7:
        top, bottom = max(0, row - 1 - (height > 5)), min(height - 1, row + 2)
        left = max(0, (width - 13) // 2)
        for y in range(top, bottom + 1):
            ends, rim = ("╭╮", "─") if y == top else ("╰╯", "─") if y == bottom else ("││", " ")
            for x, letter in enumerate(ends[0] + rim * (width - 2 * left - 2) + ends[1], left):
                face.put(letter, paint.faint, (y, x))
    face.put(label, paint.faint, (0, 0))


def _draw_marks(face: Face, palette: Palette, marks: int) -> None:
    everywhere = face.nearest_middle() if marks > TRAIL else []
    top_line = [(0, x) for x in range(face.width)]
    if marks & NAMED:
        _put_sign(face, "!", everywhere[::-1])
        face.restyle(palette.hazard.strong, top_line)
    if marks & AGENT:
        y, x = _put_sign(face, "●", everywhere)
        is_small = face.width < 7 or face.height < 2
        near = [(y, at) for at in (x - 1, x + 1) if (y, at) not in face.letters]
        face.restyle(palette.agent, everywhere if is_small else [(y, x), *near])
    if marks & POINTED:
        face.restyle(CURSOR, top_line)


def _put_sign(face: Face, sign: str, places: list[Place]) -> Place:
    """In an empty place or else over an arrow, but never over a name or a number."""
    for covered in " ·•", "+↔↕" + ARROWS:
        for place in places:
            if place not in face.letters or face.letters[place][0] in [*covered]:
                face.letters[place] = (sign, face.paint.style)
                return place
    return places[0]
