"""A study so far, as a table of its contenders, with what a reader needs to know about it."""

from collections import defaultdict
from itertools import product

from maze_tui.drawing.curve import best_level
from maze_tui.drawing.study_chart import colour_of, label_of, plotted
from maze_tui.drawing.text_buffer import AGENT, BAD, FAINT, TextBuffer
from maze_tui.language import N_, _, ngettext
from maze_tui.studies.contender_result import ContenderResult
from maze_tui.studies.study import Study
from maze_tui.text import brief, cells_in, compact, padded
from maze_tui.training.curve import metric_column

# A heading may have two lines.
STUDY_HEADINGS = {
    "seeds": N_("seeds"),
    "gamma": N_("judged\nat γ"),
    "solved": N_("solved"),
    "episodes_needed": N_("episodes\nneeded"),
    "moves_needed": N_("moves\nneeded"),
    "acting_value": N_("ε-greedy\nvalue"),
    "value": N_("policy\nvalue"),
    "never_finish": N_("never\nfinish"),
    "late_return": N_("late\nreturn"),
    "mean_return": N_("mean\nreturn"),
    "worst_seed": N_("worst\nseed"),
    "first_moves": N_("moves\nat first"),
    "last_moves": N_("moves\nat end"),
    "first_returns": N_("reward\nat first"),
    "last_returns": N_("reward\nat end"),
    "trend": N_("result"),
}
TREND_NOTES = N_(
    "The numbers are the two ends of each curve: the median of the seeds. Better or worse: the "
    "middle half of the seeds ended outside the range where it began."
)
NAME_MARGIN = 4  # for the pointer and the label
LEAST_ROOM = 30  # beside the names, for a sentence on a failure
NO_NUMBER = "-"

TableRow = dict[str, str]


def study_title(study: Study) -> str:
    parts = [study.maze.name]
    if study.maze.gamma != 1:
        parts.append(f"γ {study.maze.gamma:g}")
    parts += [
        _("{maze} from move {move:,}", maze=maze.name, move=move)
        for move, maze in sorted(study.config.changes.items())
    ]
    parts.append(ngettext("{count:,} seed", "{count:,} seeds", len(study.seeds)))
    if study.episodes:
        parts.append(ngettext("{count:,} episode", "{count:,} episodes", study.episodes))
    else:
        parts.append(_("each to its stop"))
    if study.was_interrupted:
        parts.append(
            _("interrupted at {done:,} of {size:,} runs", done=study.finished, size=study.size)
        )
    return " · ".join(parts)


def study_notes(study: Study) -> str:
    """What the table's columns mean."""
    rows = [_cells(study, result) for result in study.results]
    columns = {name for row in rows for name, text in row.items() if text != NO_NUMBER}
    if not columns:
        return ""
    notes = [_("Values are exact, for each seed's last policy; the table has their median.")]
    if "episodes_needed" in columns:
        notes.append(
            _("Needed: until it stayed solved; the median (quartiles) of the seeds that did.")
        )
    if any(each.profile and each.profile.plans for each in study.results):
        notes.append(_("For a planner, an episode is a sweep and a move is a backup."))
    if "acting_value" in columns:
        notes.append(
            _("ε-greedy value: with its random moves. Policy value: of π, or with no random moves.")
        )
    if judged := judged_note(study):
        notes.append(f"{judged}.")
    if "gamma" in columns:
        notes.append(_("A contender with its own γ is judged at that γ."))
    if "never_finish" in columns:
        notes.append(_("Never finish: seeds whose policy may go on for ever."))
    if "late_return" in columns:
        notes.append(_("Late return: the mean over the last fifth of the episodes."))
    if "mean_return" in columns:
        notes.append(_("Mean return: over all the episodes."))
    return " ".join(notes)


def judged_note(study: Study) -> str:
    """What the table's asterisks mean, if it has any."""
    is_marked = any(each.profile and each.profile.judged_as_acting for each in study.results)
    return _('* marks the value on which "solved" is judged') if is_marked else ""


def chosen_settings(study: Study) -> str:
    """Return the settings that the user or the maze chose, and whose they are."""
    holders: dict[str, list[str]] = defaultdict(list)
    shown = [(i, each) for i, each in enumerate(study.results) if each.has_results]
    for index, result in shown:
        for label in result.profile.setting_labels if result.profile else ():
            holders[str(label)].append(label_of(index))
    return " · ".join(
        label if len(labels) == len(shown) else f"{label} ({', '.join(labels)})"
        for label, labels in holders.items()
    )


def draw_study_table(
    buffer: TextBuffer, study: Study, selected: int | None = None, as_trends: bool = False
) -> None:
    """Draw a row for each contender. `as_trends` says only which way its curve went."""
    bests = _best_end(study) if as_trends else _bests(study)
    names = [buffer.spell(name) for name in (*(each.name for each in study.results), *bests)]
    beside_names = NAME_MARGIN + max(map(cells_in, names))
    # Where room is short the quartiles give way, then two columns of a race. Then names get a line.
    least = {"moves_needed", "worst_seed"} if selected is not None else set()
    economies = [(True, set()), (False, set()), (False, least)]
    for indent, (has_quartiles, left_out) in product((beside_names, 0), economies):
        rows = [
            _trend(study, each) if as_trends else _cells(study, each, has_quartiles)
            for each in study.results
        ]
        rows = [{name: row[name] for name in row.keys() - left_out} for row in rows]
        upper, lower, *lines = _aligned(buffer, [*rows, *bests.values()])
        if indent + max(cells_in(lower), LEAST_ROOM) <= buffer.width:
            break
    for heading in upper, lower:
        if heading.strip():
            buffer.add((" " * indent + heading, FAINT))
    for index, (name, numbers) in enumerate(zip(names, lines, strict=True)):
        title, rest = buffer.part(indent or buffer.width), buffer.part(buffer.width - indent)
        if index >= len(study.results):
            title.add((" " * NAME_MARGIN + name, FAINT))
            rest.add((numbers, FAINT))
        else:
            pointer = ("▶ " if index == selected else "  ", AGENT)
            title.add(pointer, (f"{label_of(index)} {name}", f"bold {colour_of(index)}"))
            if problem := study.results[index].problem:
                (sentence := rest.part(rest.width - 2)).wrap(problem, BAD)
                rest.paste(sentence, margin=2)
            else:
                rest.add(numbers)
        if indent:
            buffer.paste(title, rest)
        else:
            buffer.paste(title)
            buffer.paste(rest)
    if settings := chosen_settings(study):
        buffer.wrap(_("Settings: {settings}", settings=settings), FAINT)


def _aligned(buffer: TextBuffer, rows: list[TableRow]) -> list[str]:
    """Two lines of headings, and a line for each row. A column with no number is left out."""
    lines = [""] * (2 + len(rows))
    for name, heading in STUDY_HEADINGS.items():
        if any(row.get(name, NO_NUMBER) != NO_NUMBER for row in rows):
            upper, _break, lower = _(heading).rpartition("\n")
            column = [buffer.spell(t) for t in (upper, lower, *(row.get(name, "") for row in rows))]
            width = 2 + max(map(cells_in, column))
            lines = [a + padded(b, width, ">") for a, b in zip(lines, column, strict=True)]
    return lines


def _cells(study: Study, result: ContenderResult, has_quartiles: bool = False) -> TableRow:
    profile = result.profile
    if not (result.has_results and profile):
        return {}
    others = [each for each in study.results if each.has_results and each.profile]
    share = result.solved_share
    cells = {
        "solved": f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}",
        "episodes_needed": _count(result.spread("episodes_needed"), has_quartiles),
        "moves_needed": _count(result.spread("moves_needed"), has_quartiles),
        "worst_seed": str(result.worst.seed),
    }
    marks = ("", "")
    if any(each.profile and each.profile.judged_as_acting for each in others):
        marks = ("*", " ") if profile.judged_as_acting else (" ", "*")
    cells |= _values(result.median("acting_value"), result.median("value"), marks)
    if study.was_interrupted:
        cells["seeds"] = f"{len(result.trials):,}"
    if any(each.profile and each.profile.gamma != study.maze.gamma for each in others):
        cells["gamma"] = f"{profile.gamma:g}"
    if any(each.never_finish for each in others):
        cells["never_finish"] = f"{result.never_finish:,}"
    if study.episodes:
        name = "mean_return" if study.vary else "late_return"
        earned = result.mean("mean_return") if study.vary else result.late_return
        cells[name] = NO_NUMBER if earned is None else brief(earned)
    return cells


def _trend(study: Study, result: ContenderResult) -> TableRow:
    if not result.walks:
        return {}
    column, band = metric_column(study.maze), result.band
    rose, fell = band.low[-1] > band.high[0], band.high[-1] < band.low[0]
    is_better, is_worse = (fell, rose) if column == "moves" else (rose, fell)
    return {
        f"first_{column}": brief(band.median[0]),
        f"last_{column}": brief(band.median[-1]),
        "trend": _("gets better") if is_better else _("gets worse") if is_worse else _("not clear"),
    }


def _best_end(study: Study) -> dict[str, TableRow]:
    level = best_level(study.last_world)[0] if plotted(study) else None
    column = f"last_{metric_column(study.maze)}"
    return {} if level is None else {_("best possible"): {column: brief(level)}}


def _values(acting: float | None, value: float | None, marks: tuple[str, str]) -> TableRow:
    cells = {}
    if acting is not None:
        cells["acting_value"] = brief(acting) + marks[0]
    if value is not None:
        cells["value"] = brief(value) + marks[1]
    return cells


def _count(spread: list[float] | None, has_quartiles: bool) -> str:
    if not spread:
        return NO_NUMBER
    low, median, high = spread
    middle = f"{median:g}" if median < 10_000 else compact(median)
    return f"{middle} ({compact(low)}-{compact(high)})" if has_quartiles else middle


def _bests(study: Study) -> dict[str, TableRow]:
    """The best values that there are, in a row for each γ and ε among the contenders."""
    groups: list[tuple[TableRow, list[str]]] = []
    is_marked = any(each.profile and each.profile.judged_as_acting for each in study.results)
    marks = (" ", " ") if is_marked else ("", "")
    for index, each in enumerate(study.results):
        if each.has_results:
            own = _values(each.median("best_acting_value"), each.median("optimal_value"), marks)
            group = next((g for g in groups if g[0] | own == own | g[0]), None)
            if group is None:
                groups.append(group := ({}, []))
            group[0].update(own)
            group[1].append(label_of(index))
    if len(groups) == 1:
        return {_("best possible"): groups[0][0]}
    return {_("best for {labels}", labels=",".join(labels)): cells for cells, labels in groups}
