"""A study as a figure for a report. Needs the `plot` extra."""

from pathlib import Path
from typing import TYPE_CHECKING

from maze_tui.drawing.curve import best_level, curve_name
from maze_tui.drawing.figure import can_draw, check_figure, png_of, write_figure
from maze_tui.drawing.lettering import lettering, literal
from maze_tui.drawing.study_chart import Sweep, plotted, sweep_of
from maze_tui.drawing.study_table import study_title
from maze_tui.language import _
from maze_tui.studies.contender_result import ContenderResult
from maze_tui.studies.study import Study
from maze_tui.text import brief

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

LegendEntries = list[tuple["Line2D", str]]
# So that it survives a black and white printer.
_DASHES, _MARKERS = ("-", "--", "-.", ":"), "osD^v"
LOG_SPAN = 100  # values that span this factor get a logarithmic axis


def save_study_figure(study: Study, path: Path, force: bool = False) -> None:
    check_figure(path, force)
    write_figure(study_figure(study), path, force)


def study_png(study: Study) -> bytes | None:
    """Return the picture for `_repr_png_`. With None, a notebook shows the text."""
    return png_of(study_figure(study)) if study.finished and can_draw() else None


def study_figure(study: Study) -> "Figure":
    from matplotlib.figure import Figure

    with lettering():
        figure = Figure(layout="constrained")
        axes = figure.subplots()
        sweep = sweep_of(study)
        entries = _draw_sweep(axes, study, sweep) if sweep else _draw_medians(axes, study)
        entries += [
            (_no_line(axes), _("{name}: it failed", name=each.name))
            for each in study.results
            if each.problem
        ]
        axes.set_title(literal(study_title(study)), wrap=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        lines = [line for line, _text in entries]
        legend = figure.legend(
            lines, ["?"] * len(lines), loc="outside lower center", frameon=False, fontsize="small"
        )
        for text, (_line, words) in zip(legend.get_texts(), entries, strict=True):
            # As a label, a name that starts with _ would be left out.
            text.set_text("\n".join(map(literal, words.split("\n"))))
        figure.set_size_inches(7.5, 4 + 0.18 * sum(1 + w.count("\n") for _line, w in entries))
    return figure


def _draw_medians(axes: "Axes", study: Study) -> LegendEntries:
    entries = []
    for index, result in plotted(study):
        band = result.band
        (line,) = axes.plot(band.episodes, band.median, _DASHES[index % len(_DASHES)])
        colour = line.get_color()
        axes.fill_between(band.episodes, band.low, band.high, color=colour, alpha=0.2, linewidth=0)
        entries.append((line, f"{_named(result.name, [result])}\n{_value_summary(study, result)}"))
    level, caption = best_level(study.last_world)
    if level is not None:
        entries.append((axes.axhline(level, color="grey", linewidth=0.8), caption))
    axes.set_ylabel(curve_name(study.maze))
    if entries:
        _spread_out(axes)
    for result in study.results:
        if result.has_results and not result.walks:
            name = _("{name}: a planner has no episodes to draw", name=result.name)
            entries.append((_no_line(axes), f"{name}\n{_value_summary(study, result)}"))
    across = _("episode")
    if not study.episodes and plotted(study):
        axes.set_xscale("log")
        across = _("{title} (log scale)", title=across)
    axes.set_xlabel(" · ".join([across, _("median, and interquartile range")]))
    return entries


def _draw_sweep(axes: "Axes", study: Study, sweep: Sweep) -> LegendEntries:
    try:
        places = [float(value) for value in sweep.values]
    except ValueError:
        places = list(range(len(sweep.values)))
    entries = []
    for index, (name, points) in enumerate(sweep.lines):
        if pairs := sorted((places[place], result) for place, result in points.items()):
            style = _MARKERS[index % len(_MARKERS)] + _DASHES[index % len(_DASHES)]
            (line,) = axes.plot([x for x, _y in pairs], [y for _x, y in pairs], style)
            family = [each for each in study.results if each.contender.family == name]
            entries.append((line, _named(name, family)))
    if min(places) > 0 and max(places) >= LOG_SPAN * min(places):
        axes.set_xscale("log")
    if len(places) <= 12:
        axes.set_xticks(places, list(map(literal, sweep.values)))
    axes.set(xlabel=literal(sweep.setting), ylabel=sweep.measure)
    return entries


def _no_line(axes: "Axes") -> "Line2D":
    return axes.plot([], [], " ")[0]


def _named(name: str, results: list[ContenderResult]) -> str:
    """Return `name`, with the chosen settings that all of `results` share."""
    held = [each.profile.setting_labels for each in results if each.profile]
    shared = [
        str(label) for label in held[0] if all(label in setting_labels for setting_labels in held)
    ]
    return " · ".join([name, *shared])


def _value_summary(study: Study, result: ContenderResult) -> str:
    value, acting = brief(result.median("value") or 0), result.median("acting_value")
    if acting is None:
        parts = [_("policy value {value}", value=value)]
    else:
        parts = [
            _(
                "ε-greedy value {acting}, greedy value {value}",
                acting=brief(acting),
                value=value,
            )
        ]
    if result.never_finish:
        parts.append(
            _(
                "{count:,} of {seeds:,} policies never finish",
                count=result.never_finish,
                seeds=len(result.trials),
            )
        )
    if result.profile and result.profile.gamma != study.maze.gamma:
        parts.append(_("judged at γ {gamma:g}", gamma=result.profile.gamma))
    return " · ".join(parts)


def _spread_out(axes: "Axes") -> None:
    """Use a logarithmic scale, unless the curves cross zero: early episodes dwarf the rest."""
    from matplotlib.ticker import FuncFormatter, NullFormatter, SymmetricalLogLocator

    drawn = axes.dataLim
    if drawn.y0 * drawn.y1 > 0 and max(drawn.y0 / drawn.y1, drawn.y1 / drawn.y0) > 5:
        nearest = min(abs(drawn.y0), abs(drawn.y1)) / 10
        axes.set_ylabel(_("{title} (log scale)", title=axes.get_ylabel()))
        axes.set_yscale("symlog", linthresh=nearest)
        axes.set_ylim(drawn.y0 - 0.15 * abs(drawn.y0), drawn.y1 + 0.15 * abs(drawn.y1))
        axes.yaxis.set_major_locator(
            SymmetricalLogLocator(base=10, linthresh=nearest, subs=(1, 2, 5))
        )
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _place: f"{value:,g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
