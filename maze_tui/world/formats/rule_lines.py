"""Lines such as `slip: 0.2` and `a: exit 1`, which a maze file of any format may hold."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.world.formats.legend import Legend, add_entry, near_tile, number_text, parse_meaning
from maze_tui.world.formats.token_grid import FileLine
from maze_tui.world.maze import EXIT, GOAL
from maze_tui.world.rules import DEFAULT_RULES, RULE_NAMES, Rules

_CS188 = {"noise": "slip", "living_reward": "move_reward", "discount": "gamma"}
_RULES = {name: name for name in RULE_NAMES} | _CS188 | {"livingreward": "move_reward"}
_LIKE_OTHER_WORDS = {"wind", "noise", "discount"}  # such as kind and count
_SWITCH = {"yes": True, "true": True, "no": False, "false": False}
_STATEMENT = re.compile(r"(' '|\S{1,20}?|[\w -]{1,20}?)\s{0,40}[:=]\s*(.*)")


class Statements:
    """What a file says besides its picture."""

    def __init__(self) -> None:
        self.rules: dict[str, Any] = {}
        self.legend: Legend = {}
        self.legend_lines: dict[FileLine, str] = {}  # and the token of each

    def take(self, line: FileLine) -> bool:
        """Whether the line is a rule or a line of the legend."""
        key, value = _parts(line)
        if name := _RULES.get(re.sub("[- ]", "_", key.lower())):
            with blamed_on(line):
                if name in self.rules:
                    raise InputError(_("{name} is set twice. Keep one.", name=key))
                self.rules[name] = _rule_value(name, key, value.lower())
                replace(DEFAULT_RULES, gamma=0.0).changed(**{name: self.rules[name]})
            return True
        meaning = None
        with suppress(InputError):
            meaning = parse_meaning(value) if value else None
        if meaning:
            with blamed_on(line):
                token = re.sub(r"""^(["'`])(.+)\1$""", r"\2", key)
                self.legend_lines[line] = add_entry(self.legend, token, meaning)
        return meaning is not None


@contextmanager
def blamed_on(line: FileLine) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise line.error(str(error)) from None


def _parts(line: FileLine) -> tuple[str, str]:
    text = line.text.strip().rstrip(",; \t")
    if text.startswith('"') and text.count('"') == 2 and text.endswith('"'):  # a spreadsheet's cell
        text = text[1:-1]
    found = _STATEMENT.fullmatch(text)
    return (found[1], found[2].lstrip(",; \t")) if found else ("", "")


def _rule_value(name: str, key: str, value: str) -> Any:
    value = value.replace("−", "-")
    try:
        if name == "bump":
            problem = N_("{name} must be yes or no, not {text!r}")
            return _SWITCH[value]
        if name == "wind":
            problem = N_("{name} must be whole numbers, such as 0 0 1 2, not {text!r}")
            return tuple(map(int, re.split(r"[\s,;]+", value.strip("[]() "))))
        problem = N_("{name} must be a number, such as 0.5, not {text!r}")
        return float(value)
    except (KeyError, ValueError):
        raise InputError(_(problem, name=key, text=value[:20])) from None


def check_not_a_rule(line: FileLine) -> None:
    """Refuse a misspelt rule, which must not pass for a title."""
    key, value = _parts(line)
    if not (re.fullmatch(r"[\w -]+", key) and re.fullmatch(r"\S+|[-\d\s,]+", value)):
        return
    names = [name.replace("_", "-") for name in (*RULE_NAMES, *_CS188)]
    near = get_close_matches(key.lower(), set(names) - _LIKE_OTHER_WORDS, cutoff=0.74)
    if near := near or get_close_matches(key.lower(), _LIKE_OTHER_WORDS, cutoff=0.8):
        raise line.error(_("{key!r} is not a rule. Did you mean {name}?", key=key, name=near[0]))


def check_not_a_meaning(line: FileLine, used: Legend) -> None:
    """Refuse a broken line of the legend, unless it only repeats a usual meaning."""
    key, value = _parts(line)
    tile = near_tile(value.split()[0]) if key in used and value else None
    is_plain_exit = tile == EXIT and key in "EeGgB" and not re.search(r"\d", value)
    if tile and used[key].tile != (GOAL if is_plain_exit else tile):
        with blamed_on(line):
            parse_meaning(value)


def write_rules(rules: Rules) -> str:
    """A line for each rule that differs from what a file would have without it."""
    unstated = replace(DEFAULT_RULES, bump=rules.bump_reward is not None)
    return "".join(
        f"{name.replace('_', '-')}: {_rule_text(value)}\n"
        for name, value in vars(rules).items()
        if value != getattr(unstated, name)
    )


def _rule_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " ".join(map(str, value)) if isinstance(value, tuple) else number_text(float(value))
