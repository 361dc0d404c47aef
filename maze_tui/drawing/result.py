"""A run's result, as `train` prints it and as the screen leaves it in the scrollback."""

from maze_tui.drawing.old.status import run_facts
from maze_tui.drawing.old.table import draw_table
from maze_tui.drawing.sheet import Sheet
from maze_tui.learners.planner import Planner
from maze_tui.learners.updates import Table
from maze_tui.text import counted
from maze_tui.training.report import last_episode, outcome
from maze_tui.training.run import Run


def draw_result(sheet: Sheet, run: Run, most_rows: int, most_states: int) -> None:
    maze, verdict = run.maze, run.verdict()
    sheet.wrap(" · ".join(run_facts(run)))
    sheet.add()
    draw_table(sheet, maze, "π", Table(verdict.policy), maze.states[:most_rows])
    if len(maze.states) > most_rows:
        sheet.add(f"  … and {counted(len(maze.states) - most_rows, 'more row')}")
    sheet.add()
    if states := last_episode(run, verdict):
        name = "Route" if isinstance(run.learner, Planner) else "Last episode"
        listed = " ".join(map(str, states[:most_states])) + " …" * (len(states) > most_states)
        sheet.wrap(f"{name}, {counted(len(states) - 1, 'move')}: {listed}")
    sheet.wrap(outcome(run, verdict))
