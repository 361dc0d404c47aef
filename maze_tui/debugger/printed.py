"""What a script has printed, as a terminal would have left it."""

import re
from typing import NamedTuple

MOST_LINES, MOST_LINE_LENGTH = 2_000, 1_000
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_MARK = re.compile(r"\x1b\[(\d{1,18});(\d{1,18});(\d{1,18})z")  # the recorder's


class Printed(NamedTuple):
    """The last lines, and the recorder's mark of the time at which each was finished."""

    lines: list[str]
    times: list[list[int]]


def plain_text(output: bytes | bytearray) -> str:
    return _ESCAPES.sub("", output.decode(errors="replace"))


def printed(output: bytes | bytearray) -> Printed:
    """A progress bar is one line."""
    text, found, time = output.decode(errors="replace"), Printed([], []), [0, 0, 0]
    for line in text.removesuffix("\n").split("\n")[-MOST_LINES:] if text else ():
        if marks := _MARK.findall(line):
            time = list(map(int, marks[-1]))
        shown = _ESCAPES.sub("", line).rstrip("\r").rpartition("\r")[2]
        found.lines.append(shown.expandtabs()[:MOST_LINE_LENGTH])
        found.times.append(time)
    return found
