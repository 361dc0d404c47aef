"""A cell's policy as arrows."""

from collections.abc import Sequence
from functools import lru_cache

from maze_tui.drawing.palette import Role
from maze_tui.world.maze import OFFSETS

ARROWS, HEADS, SMALL_HEADS = "↑→↓←", "▲▶▼◀", "▴▸▾◂"
CERTAIN = 24  # chances are counted in 24ths, so that no step parts a tie of two, three or four
RARE, NEAR_TIE = 4, 2

Headings = tuple[int | str, ...]  # each action's direction or, if it has none, its name
Mark = tuple[int, int, str, Role]  # lines and columns from the cell's middle, a text, and its role


def preferred(chances: Sequence[float], actions: Sequence[int]) -> list[int]:
    """The likeliest one or two of `actions`. None, if the policy has not narrowed them down."""
    best = max(chances)
    likeliest = [action for action in actions if chances[action] >= best - NEAR_TIE]
    is_choice = len(likeliest) <= 2 and (len(likeliest) < len(actions) or len(actions) == 1)
    return likeliest if is_choice else []


@lru_cache(maxsize=1024)
def compass(
    chances: bytes, headings: Headings, reach: tuple[int, int], is_on_route: bool
) -> tuple[Mark, ...]:
    """An arrow for each action, as long as its chance: at most `reach` lines, and columns."""
    marks: list[Mark] = []
    best = max(chances)
    for heading, chance in zip(headings, chances, strict=True):
        is_likely = chance >= best - NEAR_TIE and chance > CERTAIN // 4
        role = (Role.ON_ROUTE if is_on_route else Role.LIKELY) if is_likely else Role.UNLIKELY
        if isinstance(heading, str):
            if is_likely:
                marks.append((0, -(len(heading) // 2), heading, role))
        elif chance:
            down, right = OFFSETS[heading]
            length = max(1, int(reach[0 if down else 1] * chance / CERTAIN + 0.5))
            thin, thick = "│┃" if down else "─━"
            shaft = thick if is_likely else thin
            head = (SMALL_HEADS if chance <= RARE else HEADS)[heading]
            marks += [(down * n, right * n, shaft, role) for n in range(1, length)]
            marks.append((down * length, right * length, head, role))
    return (*marks, (0, 0, "·", Role.UNLIKELY))


@lru_cache(maxsize=1024)
def single_arrow(
    chances: bytes, headings: Headings, actions: tuple[int, ...], room: int, is_on_route: bool
) -> tuple[Mark, ...]:
    """The likeliest move, or both of a tie if there is `room`. Otherwise a dot."""
    ways = [headings[action] for action in preferred(chances, actions)]
    if not 0 < len(ways) <= room:
        return ((0, 0, "·", Role.UNLIKELY),)
    text = "".join(way[0] if isinstance(way, str) else ARROWS[way] for way in ways)
    text = text[::-1] if text[-1] == "←" else text
    return ((0, 1 - len(ways), text, Role.ON_ROUTE if is_on_route else Role.LIKELY),)
