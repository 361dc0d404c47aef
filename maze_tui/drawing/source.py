"""The pane with a script's own lines, and each one's values beneath it."""

from rich.cells import chop_cells

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import ACCENT, BAD, FAINT, PLAIN, STRONG, Line, TextBuffer
from maze_tui.text import cells_in, padded
from maze_tui.training.timeline import SourceLine

LONGEST_PIECE = 500  # characters that are looked at


def draw_source(buffer: TextBuffer, scene: Scene) -> None:
    """If not all lines fit, the one with a finding stays, and then those nearest the write."""
    if scene.source is None:
        return
    lines, inside = scene.source.lines, buffer.inside_frame()
    file = lines[-1].file
    margin = max(len(str(line.number)) for line in lines)
    drawn = [
        _rows(
            inside,
            line,
            f"{line.number:>{margin}}" if line.file == file else f"{line.file}:{line.number}",
        )
        for line in lines
    ]
    kept: list[int] = []
    for at in sorted(range(len(lines)), key=lambda at: (not lines[at].is_marked, -at)):
        if not kept or sum(len(drawn[each]) for each in [*kept, at]) <= inside.height:
            kept.append(at)
    rows = [row for at in sorted(kept) for row in drawn[at]]
    buffer.add_framed(file, rows, [scene.source.caption])


def _rows(buffer: TextBuffer, line: SourceLine, label: str) -> list[Line]:
    """Return a row of code and a row of values, for each stretch that fits the width."""
    sign, style = ("▶", f"bold {BAD}") if line.is_marked else (" ", FAINT)
    margin = buffer.spell(f"{sign}{label}  ")
    room, blank = max(2, buffer.width - cells_in(margin)), " " * cells_in(margin)
    stretches = [["", ""]]
    for code, value in line.pieces:
        code, value = buffer.spell(code[:LONGEST_PIECE]), buffer.spell(value)
        above, below = stretches[-1]
        column = max(cells_in(above), cells_in(below) + bool(below)) if value else cells_in(above)
        if above and column + max(cells_in(code.rstrip()), cells_in(value)) > room:
            stretches.append(["", ""])
            above, below, column, code = "", "", 0, code.lstrip()
        stretches[-1] = [
            padded(above, column) + code,
            padded(below, column) + value if value else below,
        ]
    rows: list[Line] = []
    for above, below in stretches:
        for piece in chop_cells(above.rstrip(), room):
            rows.append(
                [(blank if rows else margin, style), (piece, STRONG if line.is_marked else PLAIN)]
            )
        rows.append([(blank, PLAIN), (below, ACCENT)])
    if cells_in(aside := buffer.spell(f"   {line.aside}")) <= room - cells_in(below):
        rows[-1].append((aside, FAINT))
    return rows
