"""The one place that applies a legend, and turns tokens into tiles."""

from itertools import chain

from maze_tui.language import _
from maze_tui.world.formats.legend import DRAWN, Legend, Meaning, unknown_problem
from maze_tui.world.formats.parsed_maze import ParsedMaze, border
from maze_tui.world.formats.rule_lines import blamed_on
from maze_tui.world.formats.token_grid import TokenGrid
from maze_tui.world.maze import FLOOR, Payout, check_size


def decode(drawn: TokenGrid, stated: Legend, given: Legend) -> ParsedMaze:
    """Apply the legends. `stated` is the file's own, and `given` overrides it."""
    lines, cols = [line for line, _row in drawn.rows], _width(drawn)
    legend = drawn.usual | stated | given
    tokens = dict.fromkeys(chain.from_iterable(row for _line, row in drawn.rows))
    if unknown := [token for token in tokens if token not in legend]:
        line = next(line for line, row in drawn.rows if unknown[0] in row)
        assumed = {token: legend[token] for token in tokens.keys() - {*stated, *given, *unknown}}
        raise line.error(unknown_problem(unknown, given, assumed))
    meanings: list[Meaning] = []
    for _line, row in drawn.rows:
        meanings += [*map(legend.__getitem__, row), *[DRAWN["#"]] * (cols - len(row))]
    parsed = ParsedMaze(lines[0].source, cols, [meaning.tile for meaning in meanings], lines)
    parsed.walls, parsed.rules = frozenset(drawn.walls), drawn.rules
    parsed.used = {token: legend[token] for token in tokens}
    parsed.payouts = frozenset(
        Payout(cell, meaning.amount, _target(parsed, cell, meaning))
        for cell, meaning in enumerate(meanings)
        if meaning.amount is not None
    )
    parsed.gaps = drawn.gaps or []
    if drawn.gaps is None:
        parsed.gaps = [cell for cell in border(len(lines), cols) if parsed.tiles[cell] == FLOOR]
    parsed.zero_is_assumed = {"0", "1"} <= tokens.keys() - stated.keys() - given.keys()
    if short := [line for line, row in drawn.rows if len(row) < cols]:
        parsed.caveat = _(
            "The rows are uneven (line {line} is short), and trailing spaces are not cells: "
            "write . for floor at the end of a row.",
            line=short[0].number,
        )
    elif parsed.zero_is_assumed:
        parsed.caveat = _("1 was read as the wall. If it is 0, pass --legend '0=wall,1=floor'.")
    return parsed


def _width(drawn: TokenGrid) -> int:
    first, width = drawn.rows[0][0], len(drawn.rows[0][1])
    for count, (line, row) in enumerate(drawn.rows, 1):
        if len(row) != width and not drawn.may_be_ragged:
            problem = _(
                "this row has {count:,} cells, but line {line} has {width:,}. "
                "Make all rows the same length.",
                count=len(row),
                line=first.number,
                width=width,
            )
            raise line.error(problem)
        width = max(width, len(row))
        with blamed_on(line):
            check_size(count, width)
    return width


def _target(parsed: ParsedMaze, cell: int, meaning: Meaning) -> int | None:
    if meaning.target is None:
        return None
    (row, col), rows = meaning.target, len(parsed.lines)
    if not (0 <= row < rows and 0 <= col < parsed.cols):
        problem = _(
            "a jump leads to {place}, outside this {rows}x{cols} maze. Count from 0,0.",
            place=f"{row},{col}",
            rows=rows,
            cols=parsed.cols,
        )
        raise parsed.lines[cell // parsed.cols].error(problem)
    return row * parsed.cols + col
