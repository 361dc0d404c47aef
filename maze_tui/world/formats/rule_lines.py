"""Lines such as `slip: 0.2`, which give a maze file of any format its own rules."""

import re
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any

from maze_tui.errors import InputError
from maze_tui.world.formats.sketch import Line
from maze_tui.world.rules import PLAIN, Rules

_NAMES = "|".join(each.name.replace("_", "[-_ ]") for each in fields(Rules))
RULE_LINE = re.compile(rf"\s*({_NAMES})\s*[:=]\s*(.{{0,80}}?)[\s,;]*", re.IGNORECASE | re.ASCII)
_SWITCH = {"yes": True, "true": True, "no": False, "false": False}


def check_not_a_rule(line: Line) -> None:
    """A misspelt rule must not pass for a title."""
    found = re.fullmatch(r"\s*([\w -]{1,20}?)\s*[:=]\s*\S+", line.text)
    names = [each.name.replace("_", "-") for each in fields(Rules)]
    if found and (near := get_close_matches(found[1].lower(), names, cutoff=0.74)):
        raise line.error(f"{found[1]!r} is not a rule. Did you mean {near[0]}?")


def read_rules(lines: list[Line], rules: Rules) -> Rules:
    changes: dict[str, Any] = {}
    for line in lines:
        found = RULE_LINE.fullmatch(line.text)
        assert found
        name, value = re.sub("[- ]", "_", found[1].lower()), found[2].lower()
        if name in changes:
            raise line.error(f"{found[1]} is set twice. Keep one.")
        try:
            changes[name] = _SWITCH[value] if name == "bump" else float(value)
        except (KeyError, ValueError):
            wanted = "yes or no" if name == "bump" else "a number, such as 0.5"
            raise line.error(f"{found[1]} must be {wanted}, not {value[:20]!r}") from None
    try:
        return replace(rules, **changes)
    except InputError as error:
        raise lines[0].error(str(error)) from None


def write_rules(rules: Rules) -> str:
    """A line for each rule that differs from a plain maze's."""
    return "".join(
        f"{name.replace('_', '-')}: {'yes' if value is True else value}\n"
        for name, value in vars(rules).items()
        if value != getattr(PLAIN, name)
    )
