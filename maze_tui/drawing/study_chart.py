"""What a study's chart shows: the median curves, or performance against a varied setting."""

from collections.abc import Sequence
from typing import NamedTuple

from maze_tui.drawing.chart import Series, draw_chart
from maze_tui.drawing.curve import best_level, curve_name
from maze_tui.drawing.sheet import Sheet
from maze_tui.language import _
from maze_tui.training.curve import telling_column
from maze_tui.training.studies.standing import Standing
from maze_tui.training.studies.study import Study

COLOURS = ("color(33)", "color(166)", "color(35)", "color(170)", "color(37)")
LABELS = "123456789abcdefghijklmnopqrstuvwxyz"


class Sweep(NamedTuple):
    """How each learner does at each value of the varied setting."""

    setting: str
    values: list[str]
    measure: str
    lines: list[
        tuple[str, dict[int, float]]
    ]  # a learner, and its result at each value that has one


def colour_of(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def label_of(index: int) -> str:
    return LABELS[index % len(LABELS)]


def plotted(study: Study) -> list[tuple[int, Standing]]:
    return [(index, each) for index, each in enumerate(study.standings) if each.walks]


def sweep_of(study: Study) -> Sweep | None:
    if not study.vary:
        return None
    if not study.episodes:  # a mean over runs of different lengths would mislead
        measure, name = _("moves needed (median of the solved seeds)"), "moves_needed"
    elif telling_column(study.maze) == "returns" or study.maze.counts_moves:
        measure, name = _("mean return per episode"), "mean_return"
    else:
        measure, name = _("mean moves per episode"), "mean_moves"
    average = Standing.mean if study.episodes else Standing.median
    count, lines = len(study.vary.values), []
    for first in range(0, len(study.standings), count):
        family = study.standings[first : first + count]
        results = [average(each, name) if each.has_results else None for each in family]
        points = {place: result for place, result in enumerate(results) if result is not None}
        lines.append((family[0].contender.family, points))
    return Sweep(study.vary.name, list(map(str, study.vary.values)), measure, lines)


def draw_study_chart(sheet: Sheet, study: Study) -> tuple[str, str]:
    """Fills the rest of `sheet`, if there is anything to draw. Returns its title and its legend."""
    if sweep := sweep_of(study):
        _draw_sweep(sheet, sweep)
        return sweep.measure, ""
    if not (standings := plotted(study)):
        return "", ""
    return curve_name(study.maze), _draw_medians(sheet, study, standings)


def _draw_medians(sheet: Sheet, study: Study, standings: Sequence[tuple[int, Standing]]) -> str:
    series = []
    for index, standing in standings:
        episodes, *quartiles = standing.band
        low, median, high = (each.tolist() for each in quartiles)
        series.append(Series(episodes, median, colour_of(index), label_of(index), band=(low, high)))
    level, caption = best_level(study.last_maze)
    legend = _("median, ░ interquartile range") + ("" if level is None else f"  ··· {caption}")
    last = study.episodes or max(each.episodes[-1] for each in series)
    draw_chart(sheet, series, last, level, not study.episodes, x_title=_("episode"))
    return legend


def _draw_sweep(sheet: Sheet, sweep: Sweep) -> None:
    series, legend = [], []
    for index, (name, points) in enumerate(sweep.lines):
        mark, colour = label_of(index + 9).upper(), colour_of(index)  # not the table's labels
        if points:
            series.append(Series(list(points), list(points.values()), colour, mark))
            legend.append((f"  {mark} {name}", colour))
    if series:
        sheet.add(*legend)
        last = max(1, len(sweep.values) - 1)
        draw_chart(
            sheet,
            series,
            last,
            None,
            x_labels=sweep.values,
            x_title=sweep.setting,
            may_be_log=False,
        )
