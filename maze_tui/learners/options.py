"""A learner's settings. The command line, the dialog and saved runs all read these."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from maze_tui.errors import InputError
from maze_tui.world.maze import Maze

Setting = float | int | str
Settings = dict[str, Setting]


@dataclass(frozen=True)
class Option:
    """The default's type is the option's type. It may be a function of the maze."""

    name: str
    default: Setting | Callable[[Maze], Setting]
    help: str = ""
    low: float = 0.0
    high: float = 1e12
    choices: tuple[str, ...] = ()
    symbol: str = ""  # options that have one are shown in the status line
    only_at_start: bool = False  # changing it in mid-run would do nothing

    @property
    def attribute(self) -> str:
        return "lambda_" if self.name == "lambda" else self.name.replace("-", "_")

    def default_on(self, maze: Maze) -> Setting:
        return self.default(maze) if callable(self.default) else self.default

    def parse(self, given: Setting) -> Setting:
        if isinstance(self.default, str):
            if self.choices and given not in self.choices:
                choices = ", ".join(self.choices)
                raise InputError(f"{self.name} must be one of {choices}, not {given!r}")
            return str(given)
        try:
            number = float(given)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        whole = isinstance(self.default, int)
        if not self.low <= number <= self.high or (whole and not number.is_integer()):
            kind, style = ("a whole number", ",.0f") if whole else ("a number", "g")
            span = f"from {self.low:{style}} to {self.high:{style}}"
            raise InputError(f"{self.name} must be {kind} {span}, not {given}")
        return int(number) if whole else number


def option_name(keyword: str) -> str:
    """`planning_steps` and `lambda_`, as the command line writes them."""
    return keyword.rstrip("_").replace("_", "-")


def settle(
    owner: str, options: Sequence[Option], given: Mapping[str, Setting], maze: Maze
) -> Settings:
    """Check the `given` values, and fill in the rest with defaults."""
    given = {option_name(name): value for name, value in given.items()}
    by_name = {option_name(option.name): option for option in options}
    for name in given:
        if name not in by_name:
            raise InputError(f"{owner} has no option {name}. It has {', '.join(by_name)}.")
    return {
        option.name: option.parse(given[name]) if name in given else option.default_on(maze)
        for name, option in by_name.items()
    }


GAMMA = Option("gamma", lambda maze: maze.rules.gamma, "discount; the maze's by default", high=1)
STOP_EPSILON = Option("stop-epsilon", 1e-4, "an episode's change below this counts as none")
MAX_MOVES = Option("max-moves", 100_000, "cut an episode off after this many", low=1, high=10**7)
RUN_OPTIONS = (STOP_EPSILON, MAX_MOVES)  # every learner has these, on top of its own
