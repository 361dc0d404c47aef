"""The inside of one cell, as a small canvas."""

from collections.abc import Iterable, Sequence

from maze_tui.drawing.paints import Paint
from maze_tui.drawing.sheet import Line, Span, merged
from maze_tui.text import cells_in

Place = tuple[int, int]  # line and column


class Face:
    """`put` never covers anything, so what matters most is put first."""

    def __init__(self, width: int, height: int, paint: Paint) -> None:
        self.width, self.height, self.paint = width, height, paint
        self.middle = ((height - 1) // 2, (width - 1) // 2)
        self.letters: dict[Place, Span] = {}

    def is_free(self, y: int, columns: Iterable[int]) -> bool:
        return not any((y, x) in self.letters for x in columns)

    def put(self, text: str, style: str, *places: Place, gap: int = 0) -> bool:
        """At the first of `places` that has room, with `gap` to either side."""
        size = cells_in(text)
        for y, x in places:
            is_inside = 0 <= y < self.height and 0 <= x <= self.width - size
            if is_inside and self.is_free(y, range(x - gap, x + size + gap)):
                cells = (part for letter in text for part in [letter, ""][: cells_in(letter)])
                self.letters |= {(y, at): (cell, style) for at, cell in enumerate(cells, x)}
                return True
        return False

    def centre(self, text: str, style: str, y: int, nudge: int = 0) -> bool:
        return self.put(text, style, (y, (self.width - cells_in(text) + nudge) // 2))

    def put_block(self, lines: Sequence[str], style: str, *places: Place) -> bool:
        """Lines of one width, at the first of `places` that has room and a gap for them all."""
        for top, x in places if lines else ():
            rows, columns = range(top, top + len(lines)), range(x - 1, x + len(lines[0]) + 1)
            if x >= 0 and all(self.is_free(y, columns) for y in rows):
                return all(self.put(line, style, (y, x)) for y, line in enumerate(lines, top))
        return False

    def put_name(self, names: Sequence[str], style: str, lines: Sequence[int]) -> None:
        """The first that fits, at either end of one of `lines`. The last need keep no distance."""
        for name, gap in [*((name, 1) for name in names), *((name, 0) for name in names[-1:])]:
            ends = ((y, x) for y in lines for x in (0, self.width - cells_in(name)))
            if self.put(name, style, *ends, gap=gap):
                return

    def put_sign(self, sign: str, places: Sequence[Place], covers: Sequence[str]) -> Place:
        """It may cover a letter of the first of `covers` or, failing that, of the next."""
        for letters in covers:
            for place in places:
                if self.letters.get(place, (" ", ""))[0] in [" ", *letters]:
                    self.letters[place] = (sign, self.paint.style)
                    return place
        return places[0]

    def nearest_middle(self) -> list[Place]:
        row, col = self.middle
        places = [(y, x) for y in range(self.height) for x in range(self.width)]
        return sorted(places, key=lambda at: (2 * abs(at[0] - row) + abs(at[1] - col), -at[0]))

    def restyle(self, style: str, places: Iterable[Place]) -> None:
        for y, x in places:
            if 0 <= x < self.width:
                self.letters[y, x] = (self.letters.get((y, x), (" ", ""))[0], style)

    def lines(self, blank: str) -> tuple[Line, ...]:
        empty = (blank, self.paint.style)
        return tuple(
            merged(self.letters.get((y, x), empty) for x in range(self.width))
            for y in range(self.height)
        )
