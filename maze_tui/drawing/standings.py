"""A study so far: a table of the contenders, and their median curves."""

from maze_tui.drawing.chart import Series, draw_chart
from maze_tui.drawing.curve import best_level, curve_name
from maze_tui.drawing.sheet import AGENT, FAINT, Sheet
from maze_tui.learners.planner import Planner
from maze_tui.text import brief, compact, counted
from maze_tui.training.study import Standing, Study

COLOURS = ("cyan", "magenta", "green", "red", "blue")
LABELS = "123456789abcdefghijklmnopqrstuvwxyz"


def study_title(study: Study) -> str:
    length = counted(study.episodes, "episode") if study.episodes else "each to its stop"
    return f"{study.maze.name} · {counted(len(study.seeds), 'seed')} · {length}"


def plotted(study: Study) -> list[tuple[int, Standing]]:
    """A planner has no episodes to plot."""
    return [
        (index, standing)
        for index, standing in enumerate(study.standings)
        if standing.trials and not issubclass(standing.spec.kind, Planner)
    ]


def _cells(standing: Standing) -> dict[str, str]:
    def spread(name: str) -> str:
        found = standing.spread(name)
        return "{1} ({0}-{2})".format(*map(compact, found)) if found else "-"

    cells = {
        "solved": f"{standing.solved_share:.0%}",
        "episodes needed": spread("episodes_needed"),
        "moves needed": spread("moves_needed"),
        "gap": brief((standing.spread("gap") or [0, 0])[1]),
        "worst seed": str(standing.worst.seed),
    }
    if standing.episodes:
        walks = not issubclass(standing.spec.kind, Planner)
        cells["late return"] = brief(standing.late_return) if walks else "-"
    return cells


def draw_standings(sheet: Sheet, study: Study, selected: int | None = None) -> None:
    rows = [_cells(standing) if standing.trials else {} for standing in study.standings]
    headings = max(rows, key=len)
    widths = {h: max(len(h), *(len(row.get(h, "")) for row in rows)) + 2 for h in headings}
    names = [sheet.spell(standing.name) for standing in study.standings]
    name_width = max(map(len, names))
    one_line = 4 + name_width + sum(widths.values()) <= sheet.width
    indent = " " * (4 + name_width if one_line else 1)
    sheet.add((indent + "".join(heading.rjust(width) for heading, width in widths.items()), FAINT))
    for index, (name, row) in enumerate(zip(names, rows, strict=True)):
        pointer = ("▶ " if index == selected else "  ", AGENT)
        title = (f"{_label(index)} {name:<{name_width}}", f"bold {_colour(index)}")
        numbers = "".join(row.get(heading, "").rjust(width) for heading, width in widths.items())
        if one_line:
            sheet.add(pointer, title, numbers)
        else:
            sheet.add(pointer, title)
            sheet.add(indent, numbers)


def draw_medians(sheet: Sheet, study: Study) -> None:
    series = []
    for index, standing in plotted(study):
        episodes, *quartiles = standing.band
        low, median, high = (each.tolist() for each in quartiles)
        series.append(Series(episodes, median, _colour(index), _label(index), band=(low, high)))
    if not series:
        return
    level, caption = best_level(study.maze)
    legend = f"median, ░ middle half of the seeds  ┄ {caption}"
    sheet.add_apart(sheet.line(curve_name(study.maze)), sheet.line((legend, FAINT)))
    last = study.episodes or max(each.episodes[-1] for each in series)
    draw_chart(sheet, series, last, level, log_episodes=not study.episodes)


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _label(index: int) -> str:
    return LABELS[index % len(LABELS)]
