"""What a format finds in a file, before the legend says what it means."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from maze_tui.errors import InputError
from maze_tui.world.formats.legend import Legend
from maze_tui.world.maze import Wall
from maze_tui.world.rules import DEFAULT_RULES, Rules


class FileLine(NamedTuple):
    """A line of a maze file, which an error can name."""

    source: str
    number: int
    text: str
    trailing_spaces: int = 0  # that were taken off it

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.source}:{self.number}: {problem}")


@dataclass
class TokenGrid:
    """The tokens of a maze's cells, with its walls and rules."""

    rows: list[tuple[FileLine, Sequence[str]]]  # a token for each cell
    usual: Legend  # what tokens mean in this format, unless the user says otherwise
    rules: Rules = DEFAULT_RULES
    walls: set[Wall] = field(default_factory=set)
    gaps: list[int] | None = None  # cells at an opening in the border; None: any floor there
    size_lines: list[FileLine] = field(default_factory=list)  # they only count rows and columns
    may_be_ragged: bool = False  # short rows are then filled up with wall
