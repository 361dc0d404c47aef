"""Maze files. The format that explains most of a file's text gets to read it."""

import re
from pathlib import Path
from typing import Protocol

from maze_tui.errors import InputError
from maze_tui.files import explained
from maze_tui.world.formats import block, lake, matrix, thin
from maze_tui.world.formats.rule_lines import RULE_LINE, check_not_a_rule, read_rules
from maze_tui.world.formats.sketch import Line, Sketch

MAX_FILE_BYTES, MAX_LINES, MAX_LINE_LENGTH = 4_000_000, 20_000, 400_000
SAMPLE_LINES = 40  # how much of a file decides its format


class Format(Protocol):
    def fit(self, text: str) -> int:
        """How many characters of a line this format explains: 0 unless it looks like a row."""

    def read(self, lines: list[Line]) -> Sketch:
        """Read the rows, which come with no title, blank lines or trailing spaces."""


FORMATS: list[Format] = [thin, matrix, lake, block]


def read_sketch(path: Path) -> Sketch:
    with explained("read", path), path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes for a maze")
    try:
        return parse_sketch(data.decode("utf-8-sig"), str(path))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 text or CSV.") from None


def parse_sketch(text: str, source: str = "maze") -> Sketch:
    texts = text.replace("\N{NO-BREAK SPACE}", " ").splitlines()
    if len(texts) > MAX_LINES or max(map(len, texts), default=0) > MAX_LINE_LENGTH:
        raise InputError(
            f"{source} is over the limit of {MAX_LINES:,} lines, of {MAX_LINE_LENGTH:,} characters"
        )
    lines = [
        Line(source, number, text.rstrip())
        for number, text in enumerate(texts, 1)
        if re.search(r"""[^\s,;"\[\]()]""", text) and not text.startswith("```")
    ]
    rule_lines = [line for line in lines if RULE_LINE.fullmatch(line.text)]
    lines = [line for line in lines if not RULE_LINE.fullmatch(line.text)]
    if not lines:
        raise InputError(f"{source}:1: there is no maze in this file. Draw one with # . S and G.")
    sample = lines[:SAMPLE_LINES] + lines[SAMPLE_LINES:][-SAMPLE_LINES:]
    reader = max(FORMATS, key=lambda each: sum(each.fit(line.text[:2000]) for line in sample))
    sketch = reader.read(_without_captions(lines, reader))
    sketch.rules = read_rules(rule_lines, sketch.rules)
    return sketch


def _without_captions(lines: list[Line], reader: Format) -> list[Line]:
    """Drop a title above, and notes below a blank line. All else must be part of the maze."""

    def is_caption(line: Line) -> bool:
        check_not_a_rule(line)
        has_words = len({mark for mark in line.text if mark.isalnum()}) > 1
        is_sized = re.fullmatch(r"\s*\d+[\sx,]+\d+|\s*[-=]+", line.text)
        return bool(has_words or is_sized) and not reader.fit(line.text)

    first = next((index for index, line in enumerate(lines) if not is_caption(line)), None)
    if first is None:
        raise lines[0].error(
            "this is not a maze. Draw one with + - and |, with # and ., with S F H and G, "
            "or with 0 and 1."
        )
    end = len(lines)
    for index in range(len(lines) - 1, first, -1):
        if not is_caption(lines[index]):
            break
        if lines[index].number > lines[index - 1].number + 1:
            end = index
    return lines[first:end]
