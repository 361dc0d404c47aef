"""Lines of styled text, and the few styles that they use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from operator import itemgetter

from rich.cells import set_cell_size

from maze_tui.text import cells_in, joined, narrow_shapes, spelled, wrapped

Span = tuple[str, str]  # text, and a Rich style
Line = list[Span]

ENDLESS = 1_000_000  # lines

# Only the terminal's own colours, and only those that show on both dark and light.
PLAIN, FAINT, STRONG = "", "dim", "bold"
GOOD, BAD, ACCENT, AGENT = "green", "red", "cyan", "bold magenta"


def terminal_colours() -> int:
    """How many the standard output has: 0, 16 or 256."""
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
    kept: Line = []
    for text, style in line:
        size = cells_in(text)
        if size > width:
            return [*kept, (set_cell_size(text, width), style)]
        kept.append((text, style))
        width -= size
    return kept


@dataclass
class Sheet:
    """An area to write lines into. Whatever does not fit its width is cropped."""

    width: int
    height: int = ENDLESS
    ascii: bool = False
    colours: int = 0  # that the terminal has: 0, 16 or 256
    wide_shapes: bool = False  # it draws shapes and Greek letters two cells wide
    lines: list[Line] = field(default_factory=list)

    def part(self, width: int | None = None, height: int | None = None) -> "Sheet":
        """An empty sheet for the same terminal."""
        return Sheet(
            self.width if width is None else width,
            self.height if height is None else height,
            self.ascii,
            self.colours,
            self.wide_shapes,
        )

    @property
    def is_endless(self) -> bool:
        """As for printed text."""
        return self.height == ENDLESS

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
        """A row of a picture: every character keeps its place."""
        line = merged(cells)
        self.lines.append(line if self.has_shapes else [(narrow_shapes(t), s) for t, s in line])

    def add_apart(self, left: Line, right: Line) -> None:
        """`left`, and `right` against the other edge if there is room for it."""
        gap = self.width - width_of(left) - width_of(right)
        self.add(*left, *([(" " * gap, PLAIN), *right] if gap > 0 else []))

    def add_rule(self, *title: Span) -> None:
        """A line across the sheet, with `title` set into it."""
        self.add(("── ", FAINT), *title, (" " + "─" * self.width, FAINT))

    def add_first_that_fits(self, *choices: Line) -> None:
        self.add(*next((line for line in choices if width_of(line) <= self.width), choices[-1]))

    def wrap(self, text: str, style: str = PLAIN) -> None:
        self.lines += [[(line, style)] for line in wrapped(self.spell(text), max(2, self.width))]

    def paragraphs(self, text: str) -> None:
        for index, paragraph in enumerate(text.strip().split("\n\n")):
            if index:
                self.add()
            self.wrap(joined(paragraph))

    def fill_to(self, height: int) -> None:
        """Pad or cut to exactly `height` lines."""
        self.lines = self.lines[: max(0, height)] + [[] for _ in range(height - len(self.lines))]

    def paste(self, *parts: "Sheet", margin: int = 0, gap: int = 0) -> None:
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

    def add_keys(self, keys: Sequence[tuple[str, str]]) -> None:
        """A footer. Where it is too long, the keys before the last two give way."""
        keys = list(keys)
        while True:
            line = self.line(
                *(s for key, use in keys for s in [(key, STRONG), (f" {use}  ", FAINT)])
            )
            if width_of(line) - 2 <= self.width or len(keys) <= 2:
                return self.add(*line)
            del keys[-3]

    @property
    def text(self) -> str:
        return "".join("".join(text for text, _ in line).rstrip() + "\n" for line in self.lines)
