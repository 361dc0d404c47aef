"""A study so far, as a table of its contenders, with what a reader needs to know about it."""

from collections import defaultdict
from itertools import product

from maze_tui.drawing.curve import best_level
from maze_tui.drawing.sheet import AGENT, BAD, FAINT, Sheet
from maze_tui.drawing.study_chart import colour_of, label_of, plotted
from maze_tui.language import N_, _, ngettext
from maze_tui.text import brief, cells_in, compact, padded
from maze_tui.training.curve import telling_column
from maze_tui.training.studies.standing import Standing
from maze_tui.training.studies.study import Study

# A heading may have two lines.
HEADINGS = {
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
NOTHING = "-"

Cells = dict[str, str]


def study_title(study: Study) -> str:
    parts = [study.maze.name]
    if study.maze.gamma != 1:
        parts.append(f"γ {study.maze.gamma:g}")
    parts += [
        _("{maze} from move {move:,}", maze=maze.name, move=move)
        for move, maze in sorted(study.conditions.changes.items())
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
    rows = [_cells(study, standing) for standing in study.standings]
    columns = {name for row in rows for name, text in row.items() if text != NOTHING}
    if not columns:
        return ""
    notes = [_("Values are exact, for each seed's last policy; the table has their median.")]
    if "episodes_needed" in columns:
        notes.append(
            _("Needed: until it stayed solved; the median (quartiles) of the seeds that did.")
        )
    if any(each.profile and each.profile.plans for each in study.standings):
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
    is_marked = any(each.profile and each.profile.judged_as_acting for each in study.standings)
    return _('* marks the value on which "solved" is judged') if is_marked else ""


def chosen_settings(study: Study) -> str:
    """Those that the user or the maze chose, and whose they are."""
    holders: dict[str, list[str]] = defaultdict(list)
    shown = [(i, each) for i, each in enumerate(study.standings) if each.has_results]
    for index, standing in shown:
        for fact in standing.profile.facts if standing.profile else ():
            holders[str(fact)].append(label_of(index))
    return " · ".join(
        fact if len(labels) == len(shown) else f"{fact} ({', '.join(labels)})"
        for fact, labels in holders.items()
    )


def draw_standings(
    sheet: Sheet, study: Study, selected: int | None = None, as_trends: bool = False
) -> None:
    """`as_trends` says only which way each curve went, for a race too short to solve anything."""
    bests = _best_end(study) if as_trends else _bests(study)
    names = [sheet.spell(name) for name in (*(each.name for each in study.standings), *bests)]
    beside_names = NAME_MARGIN + max(map(cells_in, names))
    # Where room is short the quartiles give way, then two columns of a race. Then names get a line.
    least = {"moves_needed", "worst_seed"} if selected is not None else set()
    economies = [(True, set()), (False, set()), (False, least)]
    for indent, (has_quartiles, left_out) in product((beside_names, 0), economies):
        rows = [
            _trend(study, each) if as_trends else _cells(study, each, has_quartiles)
            for each in study.standings
        ]
        rows = [{name: row[name] for name in row.keys() - left_out} for row in rows]
        upper, lower, *lines = _aligned(sheet, [*rows, *bests.values()])
        if indent + max(cells_in(lower), LEAST_ROOM) <= sheet.width:
            break
    for heading in upper, lower:
        if heading.strip():
            sheet.add((" " * indent + heading, FAINT))
    for index, (name, numbers) in enumerate(zip(names, lines, strict=True)):
        title, rest = sheet.part(indent or sheet.width), sheet.part(sheet.width - indent)
        if index >= len(study.standings):
            title.add((" " * NAME_MARGIN + name, FAINT))
            rest.add((numbers, FAINT))
        else:
            pointer = ("▶ " if index == selected else "  ", AGENT)
            title.add(pointer, (f"{label_of(index)} {name}", f"bold {colour_of(index)}"))
            if problem := study.standings[index].problem:
                (sentence := rest.part(rest.width - 2)).wrap(problem, BAD)
                rest.paste(sentence, margin=2)
            else:
                rest.add(numbers)
        if indent:
            sheet.paste(title, rest)
        else:
            sheet.paste(title)
            sheet.paste(rest)
    if settings := chosen_settings(study):
        sheet.wrap(_("Settings: {settings}", settings=settings), FAINT)


def _aligned(sheet: Sheet, rows: list[Cells]) -> list[str]:
    """Two lines of headings, and a line for each row. A column with no number is left out."""
    lines = [""] * (2 + len(rows))
    for name, heading in HEADINGS.items():
        if any(row.get(name, NOTHING) != NOTHING for row in rows):
            upper, _break, lower = _(heading).rpartition("\n")
            column = [sheet.spell(t) for t in (upper, lower, *(row.get(name, "") for row in rows))]
            width = 2 + max(map(cells_in, column))
            lines = [a + padded(b, width, ">") for a, b in zip(lines, column, strict=True)]
    return lines


def _cells(study: Study, standing: Standing, has_quartiles: bool = False) -> Cells:
    profile = standing.profile
    if not (standing.has_results and profile):
        return {}
    others = [each for each in study.standings if each.has_results and each.profile]
    share = standing.solved_share
    cells = {
        "solved": f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}",
        "episodes_needed": _count(standing.spread("episodes_needed"), has_quartiles),
        "moves_needed": _count(standing.spread("moves_needed"), has_quartiles),
        "worst_seed": str(standing.worst.seed),
    }
    marks = ("", "")
    if any(each.profile and each.profile.judged_as_acting for each in others):
        marks = ("*", " ") if profile.judged_as_acting else (" ", "*")
    cells |= _values(standing.median("acting_value"), standing.median("value"), marks)
    if study.was_interrupted:
        cells["seeds"] = f"{len(standing.trials):,}"
    if any(each.profile and each.profile.gamma != study.maze.gamma for each in others):
        cells["gamma"] = f"{profile.gamma:g}"
    if any(each.never_finish for each in others):
        cells["never_finish"] = f"{standing.never_finish:,}"
    if study.episodes:
        name = "mean_return" if study.vary else "late_return"
        earned = standing.mean("mean_return") if study.vary else standing.late_return
        cells[name] = NOTHING if earned is None else brief(earned)
    return cells


def _trend(study: Study, standing: Standing) -> Cells:
    if not standing.walks:
        return {}
    column, band = telling_column(study.maze), standing.band
    rose, fell = band.low[-1] > band.high[0], band.high[-1] < band.low[0]
    is_better, is_worse = (fell, rose) if column == "moves" else (rose, fell)
    return {
        f"first_{column}": brief(band.median[0]),
        f"last_{column}": brief(band.median[-1]),
        "trend": _("gets better") if is_better else _("gets worse") if is_worse else _("not clear"),
    }


def _best_end(study: Study) -> dict[str, Cells]:
    level = best_level(study.last_maze)[0] if plotted(study) else None
    column = f"last_{telling_column(study.maze)}"
    return {} if level is None else {_("best possible"): {column: brief(level)}}


def _values(acting: float | None, value: float | None, marks: tuple[str, str]) -> Cells:
    cells = {}
    if acting is not None:
        cells["acting_value"] = brief(acting) + marks[0]
    if value is not None:
        cells["value"] = brief(value) + marks[1]
    return cells


def _count(spread: list[float] | None, has_quartiles: bool) -> str:
    if not spread:
        return NOTHING
    low, median, high = spread
    middle = f"{median:g}" if median < 10_000 else compact(median)
    return f"{middle} ({compact(low)}-{compact(high)})" if has_quartiles else middle


def _bests(study: Study) -> dict[str, Cells]:
    """The best values that there are, in a row for each γ and ε among the contenders."""
    groups: list[tuple[Cells, list[str]]] = []
    is_marked = any(each.profile and each.profile.judged_as_acting for each in study.standings)
    marks = (" ", " ") if is_marked else ("", "")
    for index, each in enumerate(study.standings):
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
