"""What a study's chart shows: the median curves, or performance against a varied setting."""

from collections.abc import Sequence
from typing import NamedTuple

from maze_tui.drawing.chart import Series, draw_chart
from maze_tui.drawing.curve import best_level, curve_name
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.language import _
from maze_tui.studies.contender_result import ContenderResult
from maze_tui.studies.study import Study
from maze_tui.training.curve import metric_column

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


def plotted(study: Study) -> list[tuple[int, ContenderResult]]:
    return [(index, each) for index, each in enumerate(study.results) if each.walks]


def sweep_of(study: Study) -> Sweep | None:
    if not study.vary:
        return None
    if not study.episodes:  # a mean over runs of different lengths would mislead
        measure, name = _("moves needed (median of the solved seeds)"), "moves_needed"
    elif metric_column(study.maze) == "returns" or study.maze.counts_moves:
        measure, name = _("mean return per episode"), "mean_return"
    else:
        measure, name = _("mean moves per episode"), "mean_moves"
    average = ContenderResult.mean if study.episodes else ContenderResult.median
    count, lines = len(study.vary.values), []
    for first in range(0, len(study.results), count):
        family = study.results[first : first + count]
        results = [average(each, name) if each.has_results else None for each in family]
        points = {place: result for place, result in enumerate(results) if result is not None}
        lines.append((family[0].contender.family, points))
    return Sweep(study.vary.name, list(map(str, study.vary.values)), measure, lines)


def draw_study_chart(buffer: TextBuffer, study: Study) -> tuple[str, str]:
    """Fill the rest of `buffer`, if there is anything to draw. Return title and legend."""
    if sweep := sweep_of(study):
        _draw_sweep(buffer, sweep)
        return sweep.measure, ""
    if not (results := plotted(study)):
        return "", ""
    return curve_name(study.maze), _draw_medians(buffer, study, results)


def _draw_medians(
    buffer: TextBuffer, study: Study, results: Sequence[tuple[int, ContenderResult]]
) -> str:
    series = []
    for index, result in results:
        episodes, *quartiles = result.band
        low, median, high = (each.tolist() for each in quartiles)
        series.append(Series(episodes, median, colour_of(index), label_of(index), band=(low, high)))
    level, caption = best_level(study.last_world)
    legend = _("median, ░ interquartile range") + ("" if level is None else f"  ··· {caption}")
    last = study.episodes or max(each.episodes[-1] for each in series)
    draw_chart(buffer, series, last, level, not study.episodes, x_title=_("episode"))
    return legend


def _draw_sweep(buffer: TextBuffer, sweep: Sweep) -> None:
    series, legend = [], []
    for index, (name, points) in enumerate(sweep.lines):
        mark, colour = label_of(index + 9).upper(), colour_of(index)  # not the table's labels
        if points:
            series.append(Series(list(points), list(points.values()), colour, mark))
            legend.append((f"  {mark} {name}", colour))
    if series:
        buffer.add(*legend)
        last = max(1, len(sweep.values) - 1)
        draw_chart(
            buffer,
            series,
            last,
            None,
            x_labels=sweep.values,
            x_title=sweep.setting,
            may_be_log=False,
        )
