"""Lines such as `slip: 0.2`, which give a maze file of any format its own rules."""

import re
from dataclasses import fields, replace
from typing import Any

from maze_tui.errors import InputError
from maze_tui.world.formats.sketch import Line
from maze_tui.world.rules import PLAIN, Rules

_NAMES = "|".join(each.name.replace("_", "[-_ ]") for each in fields(Rules))
RULE_LINE = re.compile(rf"\s*({_NAMES})\s*[:=]\s*(.*?)[\s,;]*", re.IGNORECASE | re.ASCII)
_SWITCH = {"yes": True, "true": True, "no": False, "false": False}


def read_rules(lines: list[Line], rules: Rules) -> Rules:
    changes: dict[str, Any] = {}
    for line in lines:
        found = RULE_LINE.fullmatch(line.text)
        assert found
        name, value = re.sub("[- ]", "_", found[1].lower()), found[2].lower()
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
