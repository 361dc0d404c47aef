"""Mazes as text. The format that explains most of a text gets to read it."""

import re
from pathlib import Path
from typing import Any, Protocol

from maze_tui.errors import InputError
from maze_tui.files import explained
from maze_tui.language import N_, _
from maze_tui.world.formats import block, lake, matrix, thin
from maze_tui.world.formats.decoding import decode
from maze_tui.world.formats.legend import DRAWN, NUMBERS, Legend
from maze_tui.world.formats.parsed_maze import ParsedMaze
from maze_tui.world.formats.rule_lines import Statements, check_not_a_meaning, check_not_a_rule
from maze_tui.world.formats.token_grid import FileLine, TokenGrid
from maze_tui.world.maze import Maze

MAX_FILE_BYTES, MAX_LINES, MAX_LINE_LENGTH = 4_000_000, 20_000, 400_000
SAMPLE_LINES = 40  # how much of a file decides its format


class Format(Protocol):
    """What a module needs in order to read a format."""

    def fit(self, text: str, legend: Legend) -> int:
        """How many characters of a line this format explains: 0 unless it looks like a row."""

    def read(self, lines: list[FileLine], legend: Legend) -> TokenGrid:
        """Cut the rows into cells. They come with no title, blank lines or trailing spaces."""


FORMATS: list[Format] = [thin, matrix, lake, block]


def read_text(path: Path) -> str:
    with explained("read", path), path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        problem = N_("{path} is over the limit of {limit:,} bytes for a maze")
        raise InputError(_(problem, path=path, limit=MAX_FILE_BYTES))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        problem = N_("{path} is not UTF-8 text. Save it as UTF-8 text or CSV.")
        raise InputError(_(problem, path=path)) from None


def read_draft(path: Path) -> Maze:
    """A maze from the editor, which may have no route yet."""
    return parse_maze(read_text(path), str(path)).settled()


def parse_maze(
    text: str, source: str = "maze", given: Legend | None = None, **rules: Any
) -> ParsedMaze:
    """Read a maze in any format. `given` and `rules` override what the text says."""
    statements, given = Statements(), given or {}
    lines = [line for line in _lines(text, source) if not statements.take(line)]
    if not lines:
        problem = _("there is no maze in this file. Draw one with # . S and G.")
        raise FileLine(source, 1, "").error(problem)
    legend = statements.legend | given
    news = _news(legend, lines)
    reader = _best_format(lines, news)
    picture = _without_captions(lines, reader, news)
    captions = sorted({*lines} - {*picture})

    def parsed_from(rows: list[FileLine]) -> ParsedMaze:
        drawn = reader.read(rows, legend)
        parsed = decode(drawn, statements.legend, given)
        for line in captions:
            check_not_a_meaning(line, parsed.used)
        unused = [line for line, each in statements.legend_lines.items() if each not in parsed.used]
        parsed.passed_over = sorted([*captions, *drawn.size_lines, *unused])
        try:
            parsed.rules = parsed.rules.changed(**statements.rules | rules)
        except InputError as error:
            raise (InputError(f"{source}: {error}") if statements.rules else error) from None
        return parsed

    parsed, *others = map(parsed_from, block.readings(picture) if reader is block else [picture])
    parsed.other_readings = others
    return parsed


def _lines(text: str, source: str) -> list[FileLine]:
    texts = text.replace("\N{NO-BREAK SPACE}", " ").splitlines()
    if len(texts) > MAX_LINES or max(map(len, texts), default=0) > MAX_LINE_LENGTH:
        problem = N_("{source} is over the limit of {lines:,} lines, of {length:,} characters")
        raise InputError(_(problem, source=source, lines=MAX_LINES, length=MAX_LINE_LENGTH))
    return [
        FileLine(source, number, text.rstrip(), len(text) - len(text.rstrip(" ")))
        for number, text in enumerate(texts, 1)
        if re.search(r"""[^\s,;"\[\]()]""", text) and not text.startswith("```")
    ]


def _news(legend: Legend, lines: list[FileLine]) -> Legend:
    """Return the entries that are a clue to the format: not usual, and found in the text."""
    text, usual = "\n".join(line.text for line in lines), DRAWN | NUMBERS
    found = {*text, *re.findall(r"[-+\w.]+|[^\s,;]+", text)} if legend else set()
    return {
        token: meaning
        for token, meaning in legend.items()
        if token in found and meaning != usual.get(token)
    }


def _best_format(lines: list[FileLine], legend: Legend) -> Format:
    sample = lines[:SAMPLE_LINES] + lines[SAMPLE_LINES:][-SAMPLE_LINES:]
    fits = [sum(each.fit(line.text[:2000], legend) for line in sample) for each in FORMATS]
    return FORMATS[fits.index(max(fits))] if any(fits) else block


def _without_captions(lines: list[FileLine], reader: Format, legend: Legend) -> list[FileLine]:
    """Drop a title above, and notes below a blank line. All else must be part of the maze."""

    def is_caption(line: FileLine) -> bool:
        check_not_a_rule(line)
        has_words = len({mark for mark in line.text if mark.isalnum()}) > 1
        is_sized = re.fullmatch(r"\s*\d+[\sx,]+\d+|\s*[-=]+", line.text)
        return bool(has_words or is_sized) and not reader.fit(line.text, legend)

    first = next((index for index, line in enumerate(lines) if not is_caption(line)), None)
    if first is None and len(lines) > 1 and len({len(line.text) for line in lines}) == 1:
        return lines  # a rectangle of letters that need a legend
    if first is None:
        raise lines[0].error(
            _(
                "this is not a maze. Draw one with + - and |, with # and ., with S F H and G, "
                "or with 0 and 1. Other characters need --legend."
            )
        )
    end = len(lines)
    for index in range(len(lines) - 1, first, -1):
        if not is_caption(lines[index]):
            break
        if lines[index].number > lines[index - 1].number + 1:
            end = index
    return lines[first:end]
