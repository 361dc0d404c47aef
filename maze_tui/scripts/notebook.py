"""A notebook's code cells as one script, without IPython's magics."""

import ast
import json
import re
import warnings
from pathlib import Path

from maze_tui.errors import InputError
from maze_tui.language import _

_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?\??\s*$|(?:pip|conda) install )")
_TIMED = re.compile(r"(\s*)%time\s+(.*)")
_RUNS_ITS_BODY = ("%%time", "%%capture", "%%prun")


def notebook_source(path: Path, data: bytes) -> str:
    try:
        cells = [
            "".join(cell["source"])
            for cell in json.loads(data)["cells"]
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            _("{path} is not a Jupyter notebook, or it is damaged.", path=path)
        ) from None
    return "".join(line + "\n" for cell in cells for line in _without_magics(cell))


def _without_magics(cell: str) -> list[str]:
    """Each line keeps its place."""
    lines = re.split(r"\r?\n", cell.removesuffix("\n")) if cell else []
    if cell.lstrip().startswith("%%") and not cell.lstrip().startswith(_RUNS_ITS_BODY):
        return [f"# {line}" for line in lines]
    # Only a line that Python refuses is a magic: one inside brackets may begin with % too.
    while number := _refused_line(lines):
        line = lines[number - 1]
        if timed := _TIMED.match(line):
            lines[number - 1] = timed[1] + timed[2]
        elif magic := _MAGIC.match(line):
            lines[number - 1] = f"{magic[1]}pass  # {line.strip()}"
            while lines[number - 1].endswith("\\") and number < len(lines):
                number += 1
                lines[number - 1] = f"# {lines[number - 1]}"
        else:
            break
    return lines


def _refused_line(lines: list[str]) -> int | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        return min(error.lineno or 1, len(lines))
    except (ValueError, RecursionError, MemoryError):
        pass  # the script's own Python will say what is wrong
    return None
