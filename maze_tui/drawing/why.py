"""One state's update: the thing to read first, signed bars, its numbers, and a sentence."""

import math
import re
from collections.abc import Sequence

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import (
    ACCENT,
    BAD,
    FAINT,
    HEADING,
    PLAIN,
    STRONG,
    Line,
    TextBuffer,
)
from maze_tui.language import _
from maze_tui.learners.updates import Explanation, Row
from maze_tui.learners.why.writes import heading_of
from maze_tui.text import cells_in, fitted, padded
from maze_tui.world.layout import layout_of

LEAST_ARM, LONGEST_ARM = 5, 16  # of a bar, to either side of zero
NUMBER_WIDTH = 7
MOST_DECIMALS = 6
WIDEST_PROSE = 110  # of prose


def draw_why(buffer: TextBuffer, scene: Scene) -> None:
    explanation = scene.explanation or Explanation("…", "")  # it may come a frame late
    title, inside = (
        _("Why? {title}", title=_placed(explanation.title, scene)),
        buffer.inside_frame(),
    )
    if cells_in(buffer.spell(title)) > buffer.width - 6:  # a formula must not be cut short
        subject, _dot, formula = explanation.title.partition(" · ")
        title = _("Why? {title}", title=_placed(subject, scene))
        inside.wrap(formula, STRONG)
    _draw_body(inside, explanation, scene.world.action_names)
    is_cut = len(inside.lines) > inside.height
    note = _("… a taller terminal shows more") if is_cut else ""
    buffer.add_framed(title, inside.lines, bottom=[note])


def _placed(title: str, scene: Scene) -> str:
    """Add the row and column of the state that `title` starts with, if the map uses those."""
    layout, named = layout_of(scene.world), re.match(r"S(\d+)", title)
    if not (layout and named and scene.has_places):
        return title
    return f"{named[0]} ({layout.place_of(int(named[1]))}){title[named.end() :]}"


def draw_explanation(
    buffer: TextBuffer, explanation: Explanation, action_names: Sequence[str]
) -> None:
    """Draw an explanation as a command prints it."""
    buffer.wrap(_("Why? {title}", title=explanation.title), HEADING)
    _draw_body(buffer, explanation, action_names)


def _draw_body(buffer: TextBuffer, explanation: Explanation, action_names: Sequence[str]) -> None:
    buffer.wrap(explanation.lead, STRONG)
    if explanation.columns or explanation.bars:
        _draw_numbers(buffer, explanation, [buffer.spell(_(name)) for name in action_names])
    (prose := buffer.part(min(buffer.width, WIDEST_PROSE))).wrap(explanation.sentence)
    buffer.lines += prose.lines


def _draw_numbers(buffer: TextBuffer, explanation: Explanation, names: Sequence[str]) -> None:
    """Draw the bars and columns. Columns that do not fit go below, or else are left out."""
    actions = explanation.actions
    label = max((cells_in(names[action]) for action in actions), default=0)
    lines: list[Line] = [
        [(padded(name, label), PLAIN)] for name in ["", *(names[a] for a in actions)]
    ]
    bars = {buffer.spell(heading_of(heading)): row for heading, row in explanation.bars.items()}
    left_over = {
        heading: row
        for heading, row in explanation.columns.items()
        if not any(row is barred for barred in bars.values())
    }
    columns = {buffer.spell(heading_of(heading)): row for heading, row in left_over.items()}
    widths = {heading: _column_width(heading, row, actions) for heading, row in columns.items()}
    room = buffer.width - label
    if bars:
        share = (room - sum(widths.values())) // len(bars)
        arm = max(LEAST_ARM + 1, min(LONGEST_ARM, (share - NUMBER_WIDTH - 4) // 2))
        arm = max(1, min(arm, (room // len(bars) - NUMBER_WIDTH - 4) // 2))
        sizes = [abs(row[a]) for row in bars.values() for a in actions if math.isfinite(row[a])]
        for heading, row in bars.items():
            width = max(2 * arm + NUMBER_WIDTH + 4, cells_in(heading) + 2)
            lines[0].append((padded("  " + padded(heading, 2 * arm + 1, "^"), width), FAINT))
            for line, action in zip(lines[1:], actions, strict=True):
                line += [("  ", PLAIN), *_bar(row[action], max(sizes, default=0), arm, buffer)]
                line.append((padded(_signed(row[action]), width - 2 * arm - 3), PLAIN))
            room -= width
        if sum(widths.values()) > room:
            room = 0
    for original, (heading, row) in zip(list(left_over), columns.items(), strict=True):
        if (room := room - widths[heading]) < 0:
            break
        del left_over[original]
        lines[0].append((padded(heading, widths[heading], ">"), FAINT))
        for line, text in zip(lines[1:], _numbers(row, actions), strict=True):
            line.append((text.rjust(widths[heading]), PLAIN))
    for line in lines:
        buffer.add(*line)
    if left_over and (bars or len(left_over) < len(columns)):
        _draw_numbers(buffer, Explanation("", "", left_over, actions), names)


def _bar(number: float, longest: float, arm: int, buffer: TextBuffer) -> Line:
    """Return a bar in half cells, to the left of the axis for a negative number."""
    is_drawn = math.isfinite(number) and longest > 0 and abs(number) > 1e-9 * longest
    whole, half = divmod(max(1, round(abs(number) / longest * 2 * arm)) if is_drawn else 0, 2)
    ends = "▐▌" if buffer.has_shapes else "██"
    left = ends[0] * half + "█" * whole if number < 0 else ""
    right = "█" * whole + ends[1] * half if number > 0 else ""
    return [(left.rjust(arm), BAD), ("│", FAINT), (right.ljust(arm), ACCENT)]


def _signed(number: float) -> str:
    if math.isnan(number):
        return ""
    text = fitted(abs(number), NUMBER_WIDTH - 1, 4)
    return f" {' ' if not text.strip('0.') else '+' if number > 0 else '-'}{text}"


def _numbers(row: Row, actions: Sequence[int]) -> list[str]:
    """Return a column's texts, with decimals that line up and show four digits or so."""
    shown = [row[action] for action in actions if math.isfinite(row[action])]
    largest = max(map(abs, shown), default=0)
    decimals = min(MOST_DECIMALS, 3 - math.floor(math.log10(largest))) if largest > 1e-12 else 0
    decimals = max(decimals, 4 if largest < 100 else 2)
    while decimals and all(abs(round(n, decimals - 1) - n) < 1e-12 for n in shown):
        decimals -= 1
    return ["" if math.isnan(row[a]) else fitted(row[a], 11, decimals) for a in actions]


def _column_width(heading: str, row: Row, actions: Sequence[int]) -> int:
    return 2 + max(map(cells_in, [heading, *_numbers(row, actions)]))
