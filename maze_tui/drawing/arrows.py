"""The chances of a cell's actions: arrows by length where there is room, or else by weight."""

from maze_tui.drawing.face import Face
from maze_tui.world.maze import DOWN, LEFT, OFFSETS, RIGHT, UP

ARROWS, HEADS, SMALL_HEADS, TIES = "↑→↓←", "▲▶▼◀", "▴▸▾◂", "+↔↕"
CERTAIN = 12  # chances are counted in twelfths, so that no step parts a tie of two, three or four
RARE, UNLIKELY, LIKELY, SURE = 2, 4, 8, 10
ROOM_FOR_BLOCKS = 4  # lines from the middle, in which an arrow is drawn in solid blocks
_BLOCK_HEADS = (
    (" ▄█▄ ", "▀▀█▀▀"),
    ("▄  ", "██▄", "█▀ "),
    ("▄▄█▄▄", " ▀█▀ "),
    ("  ▄", "▄██", " ▀█"),
)

Ways = dict[int | str, int]  # the chance of each direction, or of each other action by name


def draw_compass(face: Face, ways: Ways, reach: tuple[int, int], has_blocks: bool) -> None:
    """From the middle, at most `reach` lines and columns: the likelier, the longer and heavier."""
    (row, col), paint = face.middle, face.paint
    for way, chance in ways.items():
        style = paint.faint if chance <= RARE else paint.strong if chance >= SURE else paint.style
        if isinstance(way, str):
            if chance > RARE:
                face.put_name([way, way[0]], style, [face.height - 1, face.height - 2])
        elif chance > RARE and has_blocks and reach[0] >= ROOM_FOR_BLOCKS:
            _draw_block_arrow(face, way, chance, reach)
        elif chance:
            down, right = OFFSETS[way]
            length = 1 if chance <= RARE else _between(1, reach[0 if down else 1], chance / CERTAIN)
            shaft = ("│┃" if down else "─━")[chance >= LIKELY]
            head = (SMALL_HEADS if chance <= RARE else HEADS)[way]
            for step in range(1, length + 1):
                place = (row + down * step, col + right * step)
                face.put(head if step == length else shaft, style, place)


def _between(least: int, most: int, share: float) -> int:
    return least + int(max(0, most - least) * share + 0.5)


def _draw_block_arrow(face: Face, way: int, chance: int, reach: tuple[int, int]) -> None:
    (row, col), (down, right) = face.middle, OFFSETS[way]
    style = face.paint.style if chance >= LIKELY else face.paint.soft
    share = (chance - RARE - 1) / (CERTAIN - RARE - 1)
    if down:
        length = _between(3, reach[0], share)
        top, left = row + (length - 1 if down > 0 else -length), col - 2
        for step in range(1, length - 1):
            face.put("█", style, (row + down * step, col))
    else:
        length = _between(6, reach[1], share)
        top, left = row - 1, col + (length - 2 if right > 0 else -length)
        for step in range(2, length - 2):
            face.put("▄", style, (row, col + right * step))
    for y, line in enumerate(_BLOCK_HEADS[way], top):
        face.put(line.strip(), style, (y, left + len(line) - len(line.lstrip())))


def draw_in_line(
    face: Face, ways: Ways, y: int, room: int, style: str | None, only_best: bool
) -> None:
    """Side by side, by weight. With room for just one, the likeliest, or a sign for a tie."""
    paint, best = face.paint, max(ways.values(), default=0)
    room = min(room, sum((y, x) not in face.letters for x in range(face.width)))
    order: list[int | str] = [LEFT, UP, DOWN, RIGHT, *(way for way in ways if isinstance(way, str))]
    likely = [way for way in order if ways.get(way, 0) > RARE or ways.get(way) == best > 0]
    tied = [way for way in likely if ways[way] >= best - 1]
    shown = tied if only_best or len(likely) > room else likely
    letters = [(ARROWS[way] if isinstance(way, int) else way[0], ways[way]) for way in shown]
    if len(shown) > room or len(tied) > 3:
        letters = [("↔" if tied == [LEFT, RIGHT] else "↕" if tied == [UP, DOWN] else "+", best)]
    first = max(0, (face.width - len(letters)) // 2)
    for letter, chance in letters:
        is_bold = chance >= SURE and face.width > 2  # in the smallest cells the walls come first
        weight = paint.faint if chance <= UNLIKELY else paint.strong if is_bold else paint.style
        places = ((y, x % face.width) for x in range(first, first + face.width))
        face.put(letter, style or weight, *places)
