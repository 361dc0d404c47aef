"""A learner's settings. The command line, the dialog and saved runs all read these."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.text import half_width
from maze_tui.world.mdp import World

Setting = float | int | str | bool
Settings = dict[str, Setting]
_SWITCH = {"no": False, "yes": True, "false": False, "true": True, "0": False, "1": True}


@dataclass(frozen=True)
class Option:
    """A setting that a learner takes. The default gives its type, and may follow the world."""

    name: str
    default: Setting | Callable[[World], Setting]
    help: str = ""
    low: float = 0.0
    high: float = 1e12
    choices: tuple[str, ...] = ()
    symbol: str = ""  # options that have one are shown in the status line
    only_at_start: bool = False  # changing it in mid-run would do nothing
    aliases: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # what it takes besides a number
    usual: Setting | None = None  # what a default that follows the maze is in a plain maze
    whole: bool = False  # for a default that follows the maze: whether it is a whole number

    def __post_init__(self) -> None:
        if self.is_flag:
            object.__setattr__(self, "choices", ("no", "yes"))

    @property
    def attribute(self) -> str:
        return "lambda_" if self.name == "lambda" else self.name.replace("-", "_")

    @property
    def is_flag(self) -> bool:
        return isinstance(self.default, bool)

    def default_on(self, world: World) -> Setting:
        return self.default(world) if callable(self.default) else self.default

    def is_usual(self, value: Setting) -> bool:
        return value == (self.usual if callable(self.default) else self.default)

    def show(self, value: Setting) -> str:
        """Text that `parse` reads back."""
        if self.is_flag:
            return "yes" if value else "no"
        return str(value).removesuffix(".0")

    def parse(self, given: Setting) -> Setting:
        word = half_width(str(given)).strip().lower()
        if self.is_flag and word in _SWITCH:
            return _SWITCH[word]
        if word in self.words:
            return word
        if not (self.is_flag or isinstance(self.default, str)):
            return self._number(given)
        if self.choices and given not in self.choices:
            raise InputError(
                _(
                    "{name} must be one of {choices}, not {given!r}",
                    name=self.name,
                    choices=", ".join(self.choices),
                    given=given,
                )
            )
        return str(given)

    def _number(self, given: Setting) -> float:
        try:
            number = float(half_width(given) if isinstance(given, str) else given)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        whole = self.whole or isinstance(self.default, int)
        if self.low <= number <= self.high and (number.is_integer() or not whole):
            return int(number) if whole else number
        problem = N_("{name} must be a number from {low:g} to {high:g}, not {given}")
        if whole:
            problem = N_(
                "{name} must be a whole number from {low:,.0f} to {high:,.0f}, not {given}"
            )
        elif self.words:
            problem = N_(
                "{name} must be {words}, or a number from {low:g} to {high:g}, not {given}"
            )
        words = ", ".join(self.words)
        raise InputError(
            _(problem, name=self.name, low=self.low, high=self.high, given=given, words=words)
        )


def option_name(keyword: str, options: Sequence[Option] = ()) -> str:
    """Return the true name of `planning_steps`, `lambda_`, or an alias of one of `options`."""
    name = keyword.rstrip("_").replace("_", "-")
    if any(option_name(option.name) == name for option in options):
        return name
    return next((option.name for option in options if name in option.aliases), name)


def resolve_settings(
    owner: str, options: Sequence[Option], given: Mapping[str, Setting], world: World
) -> Settings:
    """Check the `given` values, and fill in the rest with defaults."""
    given = {option_name(name, options): value for name, value in given.items()}
    by_name = {option_name(option.name): option for option in options}
    for name in given:
        if name not in by_name:
            raise InputError(
                _(
                    "{learner} has no option {name}. It has {options}.",
                    learner=owner,
                    name=name,
                    options=", ".join(by_name),
                )
            )
    gamma = by_name[GAMMA.name]
    discount = gamma.parse(given[gamma.name]) if gamma.name in given else gamma.default_on(world)
    world = world.with_gamma(float(discount))  # other defaults may depend on it
    return {
        option.name: option.parse(given[name]) if name in given else option.default_on(world)
        for name, option in by_name.items()
    }


GAMMA = Option(
    "gamma",
    lambda world: float(world.gamma),
    N_("the task's discount; the maze's by default"),
    high=1,
    usual=1.0,
)
TEXTBOOK = Option("textbook", False, N_("follow the textbook's box, with no safeguard of ours"))
STOP_EPSILON = Option("stop-epsilon", 1e-4, N_("an episode's change below this counts as none"))
MAX_MOVES = Option(
    "max-moves",
    lambda world: world.horizon or 100_000,
    N_("cut an episode off after this many"),
    low=1,
    high=10**7,
    usual=100_000,
    whole=True,
)
RUN_OPTIONS = (GAMMA, STOP_EPSILON, MAX_MOVES)  # every learner has these, on top of its own
