"""One state's update, with its real numbers."""

from maze_tui.drawing.sheet import FAINT, PLAIN, STRONG, Sheet
from maze_tui.learners.updates import Explanation
from maze_tui.text import fitted
from maze_tui.world.maze import ACTION_NAMES

WIDEST_COLUMN = 12
MOST_DECIMALS = 6


def draw_explanation(sheet: Sheet, explanation: Explanation) -> None:
    sheet.add((explanation.title, STRONG))
    columns = explanation.columns
    if columns:
        width = max(4, min(WIDEST_COLUMN, (sheet.width - 5) // len(columns)))
        headings = [sheet.spell(heading) for heading in columns]
        if max(map(len, headings)) >= width:
            headings = [heading.replace("theta ", "th. ") for heading in headings]
        sheet.add((" " * 5 + "".join(f"{heading:>{width}}" for heading in headings), FAINT))
        for action in explanation.actions:
            numbers = (_number(row[action], width - 1) for row in columns.values())
            line = "".join(f"{number:>{width}}" for number in numbers)
            sheet.add((f"{ACTION_NAMES[action]:<5}", FAINT), (line, PLAIN))
    sheet.wrap(explanation.sentence)


def _number(number: float, width: int) -> str:
    """One place is left for a minus, so that a column's decimals line up."""
    decimals = max(0, min(MOST_DECIMALS, width - 3))
    return str(number) if type(number) is int else fitted(number + 0.0, width, decimals)
