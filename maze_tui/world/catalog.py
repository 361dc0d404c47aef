"""The built-in worlds, and `load_maze`, which finds any world by its name."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.text import half_width
from maze_tui.world.formats import parse_maze, read_text
from maze_tui.world.formats.arrays import parse_array
from maze_tui.world.formats.legend import Legend, parse_legend
from maze_tui.world.formats.parsed_maze import ParsedMaze
from maze_tui.world.formats.token_grid import FileLine
from maze_tui.world.generator import random_maze
from maze_tui.world.maze import Maze, Position
from maze_tui.world.mdp import World
from maze_tui.world.playable import check_finite

BUILT_IN_FOLDER = Path(__file__).with_name("built_in")
BUILT_IN = {
    "book": N_("the book's 3x3 maze"),
    "book-value": N_("the same, with 1 at the goal (sections 2.5, 2.6)"),
    "cliff": N_("cliff walking, 4x12 (Sutton and Barto)"),
    "windy": N_("the windy gridworld, 7x10 (Sutton and Barto)"),
    "gridworld": N_("two jumps and no goal, 5x5 (Sutton and Barto)"),
    "small-gridworld": N_("two goals, 4x4 (Sutton and Barto)"),
    "dyna": N_("the Dyna maze, 6x9 (Sutton and Barto)"),
    "shortcut": N_("the long way round, 6x9 (Sutton and Barto)"),
    "shortcut-open": N_("the same, after the shortcut opens"),
    "frozen-lake": N_("slippery ice with holes, 4x4 (Gymnasium)"),
    "frozen-lake-8x8": N_("slippery ice with holes, 8x8 (Gymnasium)"),
    "russell-norvig": N_("exits +1 and -1, 3x4 (Russell and Norvig)"),
    "bridge": N_("a narrow bridge to +10, 3x7 (CS188)"),
    "discount": N_("+1 near or +10 far, 5x5 (CS188)"),
}


@runtime_checkable
class Environment(Protocol):
    """A Gymnasium environment."""

    @property
    def unwrapped(self) -> Any: ...


WorldSource = str | os.PathLike[str] | World | Environment | Iterable[Any]


def parse_size(text: str) -> tuple[int, int]:
    size = re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", half_width(text), re.IGNORECASE)
    if not size:
        raise InputError(_("{text!r} is not a size. Write ROWSxCOLS, as in 8x12.", text=text))
    return int(size[1]), int(size[2])


def load_maze(
    source: WorldSource = "book",
    *,
    start: Position | None = None,
    goals: Sequence[Position] = (),
    maze_seed: int | None = None,
    loops: float | None = None,
    legend: str | Mapping[str, str] | Mapping[float, str] | None = None,
    on_passed_over: Callable[[FileLine], object] = lambda line: None,
    **rules: Any,
) -> World:
    """Return a world from a built-in name, `random:ROWSxCOLS`, `gym:ID`, a file or data.

    The data is a text of lines, an array, a world or a Gymnasium environment.
    Further keywords change its `Rules`. `on_passed_over` gets each title or note of a text.
    """
    given = parse_legend(legend)
    rules = {name: value for name, value in rules.items() if (name, value) != ("gamma", None)}
    kind, colon, rest = source.partition(":") if isinstance(source, str) else ("", "", "")
    if kind.lower() + colon == "random:":
        source = random_maze(*parse_size(rest), maze_seed or 0, loops or 0.0)
    elif maze_seed is not None or loops is not None:
        raise InputError(_("--maze-seed and --loops only apply to a maze named random:ROWSxCOLS"))
    elif kind.lower() + colon == "gym:":
        from maze_tui.world.gym_worlds import gym_world

        source = gym_world(rest)
    elif isinstance(source, Environment):
        from maze_tui.world.gym_worlds import world_of

        source = world_of(source)
    if isinstance(source, World) and not isinstance(source, Maze):
        if start or goals or given or rules.keys() - {"gamma"}:
            raise InputError(
                _("{name} has its own table. Only gamma can be changed.", name=source.name)
            )
        world = source.with_gamma(rules.get("gamma", source.gamma))
        check_finite(world)
        return world
    parsed = _parsed(source, given, rules)
    maze = parsed.playable(start, goals)
    for line in parsed.passed_over:
        on_passed_over(line)
    return maze


def _parsed(
    source: Maze | str | os.PathLike[str] | Iterable[Any], legend: Legend, rules: dict[str, Any]
) -> ParsedMaze:
    if isinstance(source, Maze):
        if legend:
            raise InputError(_("--legend only applies to a maze that is read from text"))
        parsed = ParsedMaze.of(source)
        parsed.rules = parsed.rules.changed(**rules)
        return parsed
    if not isinstance(source, str | os.PathLike):
        return parse_array(source, legend, **rules)
    if isinstance(source, str) and "\n" in source and not os.path.lexists(source):
        return parse_maze(source, "maze", legend, **rules)
    if isinstance(source, str) and (name := source.lower()) in BUILT_IN:
        parsed = parse_maze(read_text(BUILT_IN_FOLDER / f"{name}.txt"), name, legend, **rules)
        parsed.lines, parsed.gaps = [], []  # its errors name no line: the user never saw the file
        return parsed
    return parse_maze(_file_text(Path(source)), str(source), legend, **rules)


def _file_text(path: Path) -> str:
    try:
        return read_text(path)
    except InputError as error:
        if not isinstance(error.__cause__, FileNotFoundError):
            raise
        problem = N_("no maze or file called {name}. Try {names}, random:8x8 or gym:Taxi-v4.")
        raise InputError(_(problem, name=path, names=", ".join(BUILT_IN))) from error
