"""From tokens to tiles: the one place that applies a legend."""

from itertools import chain

from maze_tui.language import _
from maze_tui.world.formats.drawn import Drawn
from maze_tui.world.formats.legend import DRAWN, Legend, Meaning, unknown_problem
from maze_tui.world.formats.rule_lines import blamed_on
from maze_tui.world.formats.sketch import Sketch, border
from maze_tui.world.maze import FLOOR, Payout, check_size


def decode(drawn: Drawn, stated: Legend, given: Legend) -> Sketch:
    """`stated` is the file's own legend, and `given` the caller's, which overrides it."""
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
    sketch = Sketch(lines[0].source, cols, [meaning.tile for meaning in meanings], lines)
    sketch.walls, sketch.rules = frozenset(drawn.walls), drawn.rules
    sketch.used = {token: legend[token] for token in tokens}
    sketch.payouts = frozenset(
        Payout(cell, meaning.amount, _target(sketch, cell, meaning))
        for cell, meaning in enumerate(meanings)
        if meaning.amount is not None
    )
    sketch.gaps = drawn.gaps or []
    if drawn.gaps is None:
        sketch.gaps = [cell for cell in border(len(lines), cols) if sketch.tiles[cell] == FLOOR]
    sketch.zero_is_assumed = {"0", "1"} <= tokens.keys() - stated.keys() - given.keys()
    if short := [line for line, row in drawn.rows if len(row) < cols]:
        sketch.caveat = _(
            "The rows are uneven (line {line} is short), and trailing spaces are not cells: "
            "write . for floor at the end of a row.",
            line=short[0].number,
        )
    elif sketch.zero_is_assumed:
        sketch.caveat = _("1 was read as the wall. If it is 0, pass --legend '0=wall,1=floor'.")
    return sketch


def _width(drawn: Drawn) -> int:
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


def _target(sketch: Sketch, cell: int, meaning: Meaning) -> int | None:
    if meaning.target is None:
        return None
    (row, col), rows = meaning.target, len(sketch.lines)
    if not (0 <= row < rows and 0 <= col < sketch.cols):
        problem = _(
            "a jump leads to {place}, outside this {rows}x{cols} maze. Count from 0,0.",
            place=f"{row},{col}",
            rows=rows,
            cols=sketch.cols,
        )
        raise sketch.lines[cell // sketch.cols].error(problem)
    return row * sketch.cols + col
