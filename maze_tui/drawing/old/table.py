"""A learner's table, a row for each state."""

from collections.abc import Sequence

from maze_tui.drawing.sheet import AGENT, BAD, FAINT, GOOD, PLAIN, STRONG, Sheet, Span
from maze_tui.learners.updates import Table
from maze_tui.text import fitted
from maze_tui.world.maze import ACTION_NAMES, Maze
from maze_tui.world.mdp import Move

COLUMNS_WIDTH = 32


def _label_width(maze: Maze) -> int:
    return max(3, len(f"S{maze.states[-1]}"))


def table_width(maze: Maze) -> int:
    return 2 + _label_width(maze) + COLUMNS_WIDTH


def draw_table(
    sheet: Sheet,
    maze: Maze,
    name: str,
    table: Table,
    states: Sequence[int],
    headings: Sequence[str] = ACTION_NAMES,
    agent: int | None = None,
    cursor: int | None = None,
    drawn: Move | None = None,
    spaced: bool = False,
) -> None:
    """Marks the agent's row with ▶, the action `drawn` with [ ], and changes with ▲ and ▼."""
    by_action = headings == ACTION_NAMES
    label_width, digits = _label_width(maze), 5 if by_action else 9
    titles = "".join(f" {sheet.spell(heading):>{digits}}  " for heading in headings)
    sheet.add((f"{sheet.spell(name):>4}".ljust(2 + label_width), STRONG), (titles, FAINT))
    for state in states:
        row, before = table.row(state), table.before(state)
        pointer = ("▶ ", AGENT) if state == agent else ("› " if state == cursor else "  ", PLAIN)
        label = (f"S{state}".ljust(label_width), AGENT if state == agent else PLAIN)
        spans: list[Span] = [pointer, label]
        for column, number in enumerate(row):
            if by_action and column not in maze.actions[state]:
                spans.append((f"{'-':^{digits + 2}} ", PLAIN))
                continue
            text = f"{number:,}" if type(number) is int else fitted(number, digits)
            was = number if before is None else before[column]
            trend = ("▲", GOOD) if number > was else ("▼", BAD) if number < was else (" ", PLAIN)
            if by_action and drawn and (drawn.state, drawn.action) == (state, column):
                spans += [(f"[{text:>{digits}}", AGENT), trend, ("]", AGENT)]
            else:
                spans += [(f" {text:>{digits}}", PLAIN), trend, (" ", PLAIN)]
        if spaced:
            sheet.add()
        sheet.add(*spans)
