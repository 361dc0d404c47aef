"""The options that describe a world, and the worlds that they describe."""

import argparse
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from maze_tui.errors import InputError
from maze_tui.files import user_path
from maze_tui.language import N_, _
from maze_tui.text import half_width
from maze_tui.world.catalog import load_maze
from maze_tui.world.mdp import World


def _position(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,9})\s*,\s*(\d{1,9})\s*", half_width(text))
    if not found:
        raise argparse.ArgumentTypeError(
            _("write ROW,COL, counted from 0, not {text!r}", text=text)
        )
    return int(found[1]), int(found[2])


def _change(text: str) -> tuple[int, str]:
    found = re.fullmatch(r"\s*(\d[\d,_]{0,15})\s*[:：]\s*(.+)", text)
    if not found or not (move := int(re.sub("[,_]", "", found[1]))):
        raise argparse.ArgumentTypeError(
            _("write MOVE:MAZE, from move 1 on, as in 3000:shortcut-open, not {text!r}", text=text)
        )
    return move, found[2]


def number(text: str) -> float:
    return float(half_width(text))


_NUMBER: dict[str, Any] = {"type": number, "metavar": "X"}
_PLACE: dict[str, Any] = {"type": _position, "metavar": "ROW,COL"}
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "start": (N_("counted from 0"), _PLACE),
    "goal": (N_("repeat it for several goals"), _PLACE | {"action": "append"}),
    "legend": (
        N_("what a file's characters mean, as in 'X=wall,a=exit 1'"),
        {"metavar": "TEXT", "action": "append"},
    ),
    "maze-seed": (N_("which random maze (default 0)"), {"type": int, "metavar": "N"}),
    "loops": (N_("share of a random maze's walls to remove"), _NUMBER),
    "slip": (N_("chance that a move goes sideways"), _NUMBER | {"metavar": "P"}),
    "move-reward": (N_("-1 in a plain maze"), _NUMBER),
    "goal-reward": (N_("for the move that reaches a goal"), _NUMBER),
    "hole-reward": (N_("for the move into a hole"), _NUMBER),
    "cliff-reward": (N_("for the move off a cliff"), _NUMBER),
    "bump-reward": (N_("for a move into a wall"), _NUMBER),
    "bump": (
        N_("a move into a wall stays in place, rather than not existing"),
        {"action": argparse.BooleanOptionalAction},
    ),
}


def maze_help() -> str:
    return _("a name (see: maze-tui maze), random:8x8, gym:ID, a file")


def add_maze_options(parser: ArgumentParser, by_option: bool = True) -> None:
    """Add the options that describe a maze. With `by_option`, --maze and --change too."""
    group = parser.add_argument_group(_("the maze"))
    if by_option:
        group.add_argument("--maze", metavar="NAME|FILE", help=maze_help())
        group.add_argument(
            "--change",
            type=_change,
            action="append",
            metavar="MOVE:MAZE",
            help=_("after MOVE moves, go on in MAZE with what was learnt"),
        )
    for name, (about, settings) in _OPTIONS.items():
        group.add_argument(f"--{name}", help=_(about), **settings)


def _given(arguments: Namespace) -> dict[str, Any]:
    names = [name.replace("-", "_") for name in _OPTIONS]
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def describes_maze(arguments: Namespace) -> bool:
    """Whether --maze or any of its options was given."""
    return arguments.maze is not None or bool(_given(arguments))


def maze_files(arguments: Namespace) -> list[str]:
    """What --maze and --change name. Any of them may be a file."""
    changed = [name for _move, name in getattr(arguments, "change", None) or ()]
    return [name for name in (arguments.maze, *changed) if name]


def maze_keywords(arguments: Namespace, gamma: float | str | None = None) -> dict[str, Any]:
    """The options, as `load_maze` takes them. `gamma` is by default that of --gamma."""
    given = _given(arguments)
    if "goal" in given:
        given["goals"] = given.pop("goal")
    if "legend" in given:
        given["legend"] = ",".join(given["legend"])
    gamma = getattr(arguments, "gamma", None) if gamma is None else gamma
    if gamma is not None:
        try:
            given["gamma"] = number(str(gamma))
        except ValueError:
            raise InputError(_("gamma must be a number, not {text!r}", text=gamma)) from None
    return given


def maze_source(name: str) -> str | Path:
    """Return a name or a path, never a maze's text. The shell leaves the ~ in MOVE:~/FILE."""
    return user_path(name) if "\n" in name or name.startswith("~") else name


def maze_from(arguments: Namespace, gamma: float | str | None = None) -> World:
    name = "book" if arguments.maze is None else arguments.maze
    return load_maze(maze_source(name), **maze_keywords(arguments, gamma))


def changes_from(arguments: Namespace, gamma: float | str | None = None) -> dict[int, World]:
    """The worlds of --change, by move. The maze's options apply to them as well."""
    changes: dict[int, World] = {}
    for move, name in sorted(arguments.change or ()):
        if move in changes:
            raise InputError(_("--change names move {move:,} twice. Keep one.", move=move))
        keywords = maze_keywords(arguments, gamma)
        if not name.lower().startswith("random:"):
            keywords |= {"maze_seed": None, "loops": None}
        changes[move] = load_maze(maze_source(name), **keywords)
    return changes
