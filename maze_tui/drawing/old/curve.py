"""A run's learning curve, over the faint curves of its old branches."""

from maze_tui.drawing.chart import Series, columns_in, draw_chart, round_up
from maze_tui.drawing.sheet import ACCENT, FAINT, Sheet
from maze_tui.training.curve import even_edges, telling_column
from maze_tui.training.run import Run
from maze_tui.world.maze import Maze

FIRST_EXTENT = 20


def curve_name(maze: Maze) -> str:
    return "moves per episode" if telling_column(maze) == "moves" else "return per episode"


def best_level(maze: Maze) -> tuple[float, str]:
    """What the curve cannot beat, and its caption."""
    if telling_column(maze) == "moves":
        return maze.shortest_steps, f"shortest {maze.shortest_steps:,}"
    route = maze.shortest_route[:-1]
    earned = sum(maze.table[state][maze.toward_goal(state)][0].reward for state in route)
    return earned, f"shortest route {earned:g}"


def draw_curve(sheet: Sheet, run: Run) -> None:
    learner, branches = run.learner, run.history.branches
    if run.curve_column == "changes":
        title, level, caption = (
            f"{learner.change_name} per {learner.episode_name}",
            0.0,
            "no change",
        )
    else:
        title, (level, caption) = curve_name(run.maze), best_level(run.maze)
    reach = max(FIRST_EXTENT, run.episodes, *(branch.episodes[-1] for branch in branches))
    extent = int(round_up(reach))
    edges = even_edges(run.episodes, columns_in(sheet), extent)
    values = run.curve.means(run.curve_column, edges).tolist()
    series = [Series(*branch, FAINT, dotted=True) for branch in branches]
    series.append(Series(edges[1:], values, ACCENT))
    forks = [run.now.forked_in] if run.now.forked_at else []
    legend = "  ".join(["┴ fork"] * len(forks) + ["dots: old branch"] * bool(branches))
    sheet.add_apart(sheet.line(title), sheet.line((f"{legend}  ┄ {caption}".strip(), FAINT)))
    draw_chart(sheet, series, extent, level, ticks=forks)
