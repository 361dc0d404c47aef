"""Lines of styled text, and the few styles that they use."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from operator import itemgetter

from rich.cells import set_cell_size

from maze_tui.text import cells_in, joined, narrow_shapes, shortened, spelled, wrapped

Span = tuple[str, str]  # text, and a Rich style
Line = list[Span]

UNBOUNDED_HEIGHT = 1_000_000  # lines
_NUMBER = re.compile(r"[.,]?\d")

# Only colours that show on both dark and light themes.
PLAIN, FAINT, STRONG = "", "dim", "bold"
GOOD, BAD, ACCENT, AGENT = "green", "red", "color(33)", "bold green"
CAUTION = "color(166)"
FRAME, HEADING = "color(244)", f"bold {ACCENT}"


def terminal_colours() -> int:
    """Return how many colours the standard output has: 0, 16 or 256."""
    from rich.console import Console

    console = Console()
    if console.no_color or not console.color_system:
        return 0
    return 256 if console.color_system in ("256", "truecolor") else 16


def width_of(line: Line) -> int:
    return sum(cells_in(text) for text, _ in line)


def merged(spans: Iterable[Span]) -> Line:
    runs = groupby(filter(itemgetter(0), spans), itemgetter(1))
    return [("".join([text for text, _ in run]), style) for style, run in runs]


def cropped(line: Line, width: int) -> Line:
    """Cut `line` to `width`. A number goes whole, since its first digits would be untrue."""
    kept: Line = []
    for text, style in line:
        size = cells_in(text)
        if size > width:
            start = set_cell_size(text, width)
            if _NUMBER.match(text[len(start) :]):
                start = set_cell_size(start.rstrip("0123456789.,").removesuffix("-"), width)
            return [*kept, (start, style)]
        kept.append((text, style))
        width -= size
    return kept


@dataclass
class TextBuffer:
    """An area to write lines into. Whatever does not fit its width is cropped."""

    width: int
    height: int = UNBOUNDED_HEIGHT
    ascii: bool = False
    colours: int = 0  # that the terminal has: 0, 16 or 256
    wide_shapes: bool = False  # it draws shapes and Greek letters two cells wide
    lines: list[Line] = field(default_factory=list)

    def part(self, width: int | None = None, height: int | None = None) -> "TextBuffer":
        """Return an empty buffer for the same terminal."""
        return TextBuffer(
            self.width if width is None else width,
            self.height if height is None else height,
            self.ascii,
            self.colours,
            self.wide_shapes,
        )

    @property
    def terminal(self) -> tuple[bool, int, bool]:
        """What the terminal can show, as the arguments that follow a buffer's size."""
        return self.ascii, self.colours, self.wide_shapes

    @property
    def is_unbounded(self) -> bool:
        """Whether it takes any number of lines, as printed text does."""
        return self.height == UNBOUNDED_HEIGHT

    @property
    def has_shapes(self) -> bool:
        return not (self.ascii or self.wide_shapes)

    @property
    def room(self) -> int:
        return self.height - len(self.lines)

    def spell(self, text: str) -> str:
        """`text` as it will be shown. Measure and pad after this, not before."""
        if text.isascii() and text.isprintable():
            return text
        return spelled(text, self.ascii, self.wide_shapes)

    def line(self, *spans: Span | str) -> Line:
        pairs = ((span, PLAIN) if isinstance(span, str) else span for span in spans)
        return [(self.spell(text), style) for text, style in pairs if text]

    def add(self, *spans: Span | str) -> None:
        self.lines.append(cropped(self.line(*spans), self.width))

    def add_cells(self, cells: Iterable[Span]) -> None:
        """Add a row of a picture, in which every character keeps its place."""
        line = merged(cells)
        self.lines.append(line if self.has_shapes else [(narrow_shapes(t), s) for t, s in line])

    def add_apart(self, left: Line, right: Line) -> None:
        """Add `left`, and `right` against the other edge if there is room for it."""
        gap = self.width - width_of(left) - width_of(right)
        self.add(*left, *([(" " * gap, PLAIN), *right] if gap > 0 else []))

    def add_framed(
        self,
        title: str,
        lines: Sequence[Line],
        top: Sequence[str] = (),
        bottom: Sequence[str] = (),
        padding: int = 1,
    ) -> None:
        """Add `lines` in a titled frame that fills the buffer, or fits them if its height is 0.

        The first of the `top` notes that fits goes beside the title, and likewise at the `bottom`.
        """
        inner, corners = self.width - 2, self.spell("╭╮╰╯│─")
        side = (corners[4], FRAME)
        title = shortened(self.spell(title), max(1, inner - 4), self.spell("…"))
        heading = [(corners[5], FRAME), (f" {title} ", HEADING)]
        self.lines.append(self._edge(corners[:2], heading, top))
        count = self.room - 1 if self.height else len(lines)
        for line in [*lines[:count], *[[]] * (count - len(lines))]:
            line = cropped([(" " * padding, PLAIN), *line], inner)
            self.lines.append([side, *line, (" " * (inner - width_of(line)), PLAIN), side])
        self.lines.append(self._edge(corners[2:4], [], bottom))

    def _edge(self, corners: str, heading: Line, notes: Sequence[str]) -> Line:
        room, rule = self.width - 2 - width_of(heading), self.spell("─")
        spaced = (f" {self.spell(note)} " for note in notes if note)
        note = next((each for each in spaced if cells_in(each) < room), "")
        before = rule * (room - cells_in(note) - bool(note))
        ending = (rule + corners[1] if note else corners[1], FRAME)
        return [(corners[0], FRAME), *heading, (before, FRAME), (note, FAINT), ending]

    def inside_frame(self) -> "TextBuffer":
        """Return an empty buffer for what `add_framed` is to hold."""
        return self.part(self.width - 4, self.room - 2 if self.height else UNBOUNDED_HEIGHT)

    def wrap(self, text: str, style: str = PLAIN) -> None:
        self.lines += [[(line, style)] for line in wrapped(self.spell(text), max(2, self.width))]

    def paragraphs(self, text: str) -> None:
        """Add paragraphs. One that starts with "# " is a heading, and one indented a formula."""
        for paragraph in text.strip().split("\n\n"):
            if self.lines and self.lines[-1] and self.lines[-1][0][1] != HEADING:
                self.add()
            if paragraph.startswith("# "):
                self.wrap(paragraph[2:], HEADING)
            elif paragraph.startswith("    "):
                self.add((paragraph, STRONG))
            else:
                self.wrap(joined(paragraph))

    def fill_to(self, height: int) -> None:
        """Pad or cut to exactly `height` lines."""
        self.lines = self.lines[: max(0, height)] + [[] for _ in range(height - len(self.lines))]

    def paste(self, *parts: "TextBuffer", margin: int = 0, gap: int = 0) -> None:
        """Add `parts` side by side."""
        for row in zip_longest(*(part.lines[: part.height] for part in parts), fillvalue=None):
            line: Line = []
            owed = margin
            for part, piece in zip(parts, row, strict=True):
                if piece:
                    line += [(" " * owed, PLAIN), *piece]
                    owed = -width_of(piece) if part is not parts[-1] else 0
                owed += part.width + gap
            self.lines.append(line)

    @property
    def text(self) -> str:
        return "".join("".join(text for text, _ in line).rstrip() + "\n" for line in self.lines)
