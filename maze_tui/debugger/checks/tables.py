"""The table itself: it holds fractions, has a row of its own for each state, and lasts."""

import re
from collections.abc import Iterator

import numpy as np

from maze_tui.debugger.checks.subject import Subject
from maze_tui.debugger.findings import NOTE, Finding
from maze_tui.debugger.trace import Array
from maze_tui.language import N_

LEAST_RESETS = 8
_CHAINED = re.compile(r"[\w.]+ *= *[\w.]+ *=[^=]")  # a = b = …


def check(subject: Subject) -> Iterator[Finding]:
    trace, algorithm = subject.trace, subject.algorithm
    tables = {table: trace.all("table")[table] for run in algorithm.runs for table in run}
    made_at = next((each["site"] for each in tables.values() if each["site"]), None)
    yield from _check_fractions(subject)
    if event := next((each for each in trace.all("shared") if each["table"] in tables), None):
        said = N_(
            "the table's rows are one object, so a write to one changes them all. Make each row "
            "anew, as in [[0.0] * 4 for _ in range(n)]."
        )
        at = tables[event["table"]]["site"] or event["site"]
        yield subject.finding("shared-rows", at, algorithm.all_updates[0], said)
    if made_at and _CHAINED.match(subject.text_at(trace.sites[made_at].statement)):
        said = N_("these names stand for one and the same table. Make each its own.")
        yield subject.finding("shared-rows", made_at, None, said, NOTE)
    yield from _check_resets(subject, made_at)


def _check_fractions(subject: Subject) -> Iterator[Finding]:
    for update in subject.algorithm.all_updates:
        kept = subject.trace.writes["value"][update.write]
        is_cut = abs(update.value - kept) > 1e-4 and kept == np.trunc(update.value)
        if is_cut and abs(kept) < 100_000:  # a large float32 is a whole number too
            said = N_(
                "the table holds whole numbers, so {value:.4g} became {kept:g} in {entry}. Make it "
                "with dtype=float."
            )
            at = subject.algorithm.table_event(update.entry)["site"] or update.site
            yield subject.finding("integer-table", at, update, said, value=update.value, kept=kept)
            return


def _check_resets(subject: Subject, made_at: int | None) -> Iterator[Finding]:
    """The table is not wiped, nor made anew, after every episode."""
    trace, algorithm = subject.trace, subject.algorithm
    writes, last = trace.writes[algorithm.writes], algorithm.all_updates[-1]
    sites = trace.site_of_place[writes["place"]]
    is_learning = np.isin(sites, [update.site for update in algorithm.all_updates if update.reads])
    bounds = np.flatnonzero(np.diff(is_learning, prepend=True, append=True))
    begins, ends = bounds[::2], bounds[1::2]
    resets = begins[ends - begins >= max(8, 0.8 * len(np.unique(writes["entry"])))]
    if len(resets) >= LEAST_RESETS:
        at = int(sites[resets[0]])
    else:
        tables, firsts = np.unique(trace.table_of[writes["entry"]], return_index=True)
        resets = firsts[np.isin(tables, [run[0] for run in algorithm.runs])]
        at = made_at or last.site
    if len(resets) >= LEAST_RESETS and _follow_each_episode(subject, resets):
        said = N_("the table starts afresh in every episode, so nothing that it learns is kept.")
        yield subject.finding("table-reset", at, last, said)


def _follow_each_episode(subject: Subject, resets: Array) -> bool:
    """`resets` are places among the algorithm's writes."""
    trace, algorithm = subject.trace, subject.algorithm
    if subject.has_environment:
        moves = trace.writes["move"][algorithm.writes[[0, -1]]] - 1
        first, last = trace.moves["episode"][moves.clip(0)].tolist()
        return bool(0.9 * (last - first) <= len(resets) <= last - first + 2)
    pairs = algorithm.consecutive(algorithm.online)
    breaks = [(one.write, other.write) for one, other in pairs if not algorithm.joins(one, other)]
    cuts = np.searchsorted(algorithm.writes[resets], breaks, "right")
    return len(breaks) >= 3 and bool((cuts[:, 0] != cuts[:, 1]).all())
