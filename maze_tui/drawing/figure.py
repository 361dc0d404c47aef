"""A study's median curves as a figure for a report. Needs the `plot` extra."""

import warnings
from importlib.util import find_spec
from pathlib import Path

from maze_tui.drawing.curve import best_level, curve_name
from maze_tui.drawing.standings import plotted, study_title
from maze_tui.errors import InputError
from maze_tui.files import check_writable, replacing
from maze_tui.text import printable
from maze_tui.training.study import Study

FORMATS = ("png", "pdf", "svg")
_DASHES = ("-", "--", "-.", ":")  # so that it survives a black and white printer


def check_figure(path: Path) -> None:
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"cannot draw {path}: end its name in .png, .pdf or .svg")
    if not find_spec("matplotlib"):
        raise InputError("a figure needs matplotlib. Install it: pip install matplotlib")
    check_writable(path)


def save_figure(study: Study, path: Path) -> None:
    check_figure(path)
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, NullFormatter, SymmetricalLogLocator

    def literal(text: str) -> str:
        return printable(text).replace("$", r"\$")

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    lines, names = [], []
    for index, standing in plotted(study):
        band = standing.band
        lines += axes.plot(band.episodes, band.median, _DASHES[index % len(_DASHES)])
        colour = lines[-1].get_color()
        axes.fill_between(band.episodes, band.low, band.high, color=colour, alpha=0.2, linewidth=0)
        names.append(f"{literal(standing.name)} ({standing.solved_share:.0%} solved)")
    level, caption = best_level(study.maze)
    lines.append(axes.axhline(level, color="grey", linewidth=0.8))
    drawn = axes.dataLim
    if drawn.y0 * drawn.y1 > 0:
        nearest = min(abs(drawn.y0), abs(drawn.y1)) / 10
        axes.set_yscale("symlog", linthresh=nearest)
        axes.set_ylim(drawn.y0 - 0.15 * abs(drawn.y0), drawn.y1 + 0.15 * abs(drawn.y1))
        axes.yaxis.set_major_locator(
            SymmetricalLogLocator(base=10, linthresh=nearest, subs=(1, 2, 5))
        )
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    if not study.episodes:
        axes.set_xscale("log")
    axes.set_title(literal(study_title(study)))
    axes.set(xlabel="episode", ylabel=curve_name(study.maze))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    legend = axes.legend(lines, ["?"] * len(lines), title="median, and middle half of the seeds")
    for text, name in zip(legend.get_texts(), [*names, caption], strict=True):
        text.set_text(name)  # as a label, a name that starts with _ would be left out
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=200)
