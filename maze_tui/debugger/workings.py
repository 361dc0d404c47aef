"""The lines that worked out any one write, with their values.

Only some updates are traced. The others ran the same lines, so their values are read from the log:
each name stands for what it stood for in the traced ones. Values are shown only if they give the
number that was really written, and no other reading does.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import islice, product
from pathlib import PurePath
from typing import Any

import numpy as np

from maze_tui.debugger.formulas import Statement, Values, value_text
from maze_tui.debugger.trace import Site, frozen
from maze_tui.debugger.training import Training
from maze_tui.debugger.updates import Update
from maze_tui.training.timeline import SourceLine

SAMPLES, MOST_PATHS, MOST_READINGS = 30, 4, 64
DIGITS, MOST_LISTED = 4, 6
Facts = dict[Any, Any]  # what the log has on one write, by name
Meaning = tuple[str, Any]  # a constant, a fact's name, or an earlier line's number
_UNKNOWN: Meaning = ("constant", None)


class Workings:
    """The workings of a run's writes. A write is a place in its table's history."""

    def __init__(self, training: Training) -> None:
        self._training, self._trace = training, training.trace
        self._statement = cache(partial(Statement, training.trace))
        self._paths_at = cache(self._find_paths)
        self._traced: dict[int, Update] = {}
        self._by_place: dict[int, list[int]] = defaultdict(list)
        updates = training.algorithm.all_updates
        places = np.searchsorted(training.logged, [update.write for update in updates]).tolist()
        for write, update in zip(places, updates, strict=True):
            if write < len(training.logged) and training.logged[write] == update.write:
                self._traced[write] = update
                self._by_place[update.place].append(write)

    def lines(self, write: int, marked: Site | None = None) -> list[SourceLine]:
        """Return the lines in the order in which they ran. `marked` is a finding's."""
        trace, history = self._trace, self._training.history
        logged, facts = int(self._training.logged[write]), self._facts(write)
        writer, lines = trace.writer_of(logged), []
        runs = (
            self._runs_of(self._traced[write])
            if write in self._traced
            else self._read(write, facts)
        )
        for at, (statement, values) in enumerate(runs):
            target = "" if (result := _result(runs, at)) is None else _text(result)
            if statement.site == writer:
                target = f"{_text(history.before[write])} → {_text(history.after[write])}"
            known = {
                leaf: values[leaf] for leaf in statement.leaves if values.get(leaf) is not None
            }
            pieces = statement.pieces({leaf: _text(each) for leaf, each in known.items()}, target)
            asides = (_row_text(statement.code_of(n), each, facts) for n, each in known.items())
            line = self._line(statement.site, pieces, bool(marked and statement.covers(marked)))
            lines.append(line._replace(aside=next(filter(None, asides), "")))
        if writer.line and not any(statement.site == writer for statement, _values in runs):
            change = f"{_text(history.before[write])} → {_text(history.after[write])}"
            lines.append(
                self._plain_line(writer, change, bool(marked and marked[:2] == writer[:2]))
            )
        if marked and not any(line.is_marked for line in lines):
            lines.insert(0, self._plain_line(marked, "", True))
        return lines

    def _plain_line(self, site: Site, value: str, is_marked: bool) -> SourceLine:
        code = "".join(self._trace.sources.get(site.file, [])[site.line - 1 : site.line])
        return self._line(site, [(code.strip(), value)], is_marked)

    def _line(self, site: Site, pieces: list[tuple[str, str]], is_marked: bool) -> SourceLine:
        return SourceLine(PurePath(site.file).name, site.line, pieces, is_marked)

    def _runs_of(self, update: Update) -> list[tuple[Statement, Values]]:
        runs = (
            (self._statement(tuple(values)), values) for values in map(dict, update.lines) if values
        )
        return [
            (each, values)
            for each, values in runs
            if each.is_arithmetic and each.leaves
            if each.number == update.site or isinstance(each.result(values, 1.0), int | float)
        ]

    def _facts(self, write: int) -> Facts:
        log, history = self._training, self._training.history
        step, state = int(history.step[write]), int(history.entry[write]) % log.size // log.width
        facts: Facts = {"old": float(history.before[write]), "new": float(history.after[write])}
        facts["count"] = history.count(write)
        moves = (at for at in (step - 1, step - 2) if at >= 0 and log.state[at] == state)
        if log.moves.are_backups or (move := next(moves, None)) is None:
            return facts
        facts |= {"reward": log.moves.reward[move], "ended": bool(log.moves.ended[move])}
        facts |= {"goes on": not facts["ended"], "last": bool(log.moves.is_last[move])}
        actions = log.action[move], log.action[min(move + 1, len(log) - 1)]
        rows = [log.rows([state, log.next[move]], step - 1, n) for n in range(len(log.layers))]
        for layer, (own, ahead) in enumerate(rows):
            facts["own", layer] = own[actions[0] % len(own)]
            facts["taken", layer] = ahead[actions[1] % len(ahead)]
            facts["row", layer], facts["min", layer] = ahead.tolist(), np.fmin.reduce(ahead)
            facts["argmax", layer] = best = int(np.nan_to_num(ahead, nan=-np.inf).argmax())
            for other, (_own, row) in enumerate(rows):  # Double Q values it by the other table
                facts["max", layer, other] = row[best % len(row)]
        return {name: v.item() if isinstance(v, np.generic) else v for name, v in facts.items()}

    # Writes that were not traced

    def _find_paths(self, place: int) -> list["_Path"]:
        """Return the ways through the code that lead to a place's write, the commonest first."""
        writes, groups = self._by_place[place], defaultdict(list)
        ended = self._training.moves.ended[self._training.history.step[writes] - 1].tolist()
        for write, has_ended in zip(writes, ended, strict=True):
            runs = self._runs_of(self._traced[write])
            groups[has_ended, tuple(statement for statement, _values in runs)].append((write, runs))
        own = {read.site for write in writes for read in self._traced[write].own}
        commonest = sorted(groups.items(), key=lambda group: -len(group[1]))[:MOST_PATHS]
        return [
            _Path(
                key[0],
                own,
                [(self._facts(w), runs) for w, runs in some[:: 1 + len(some) // SAMPLES]],
            )
            for key, some in commonest
        ]

    def _read(self, write: int, facts: Facts) -> list[tuple[Statement, Values]]:
        log = self._training
        paths = self._paths_at(int(self._trace.writes["place"][log.logged[write]]))
        has_ended = log.moves.ended[log.history.step[write] - 1]
        paths = [path for path in paths if path.has_ended == has_ended] or paths
        # If the first lines cannot be read, the last ones may yet be.
        for skipped in range(max((len(path.statements) for path in paths), default=0)):
            fitting = [(path, found) for path in paths if (found := path.readings(facts, skipped))]
            if fitting:
                # Where two ways give the same, only the lines that they share are certain.
                values = _agreed([each for _path, found in fitting for each in found])
                shared = [{each.number for each in path.statements} for path, _found in fitting]
                statements = fitting[0][0].statements
                return [(s, values) for s in statements if all(s.number in each for each in shared)]
        return [(statement, {}) for path in paths[:1] for statement in path.statements]


class _Path:
    """Statements that ran together, and all that each of their leaves may stand for."""

    def __init__(self, has_ended: bool, own: set[int], samples: list[tuple[Facts, Any]]) -> None:
        """`own` are the sites that read the old value."""
        self.has_ended = has_ended
        self.statements: list[Statement] = [statement for statement, _values in samples[0][1]]
        results = [[_result(runs, at) for at in range(len(runs))] for _facts, runs in samples]
        self._meanings: dict[int, list[Meaning]] = {}
        for line, statement in enumerate(self.statements):
            for leaf in statement.leaves:
                seen = [runs[line][1][leaf] for _facts, runs in samples]
                columns: dict[Meaning, Any] = {
                    ("line", n): [each[n] for each in results] for n in range(line)
                }
                columns |= {("fact", n): [f.get(n) for f, _runs in samples] for n in samples[0][0]}
                columns["constant", frozen(seen[0])] = seen[:1] * len(seen)
                fitting = [m for m, column in columns.items() if all(map(_is_same, seen, column))]
                self._meanings[leaf] = self._likeliest(leaf, line, fitting, leaf in own)

    def _likeliest(
        self, leaf: int, line: int, fitting: list[Meaning], is_own: bool
    ) -> list[Meaning]:
        """While a table is still blank, all meanings fit. The code itself narrows them down."""
        code = self.statements[line].code_of(leaf)
        setters = [("line", n) for n in range(line) if self.statements[n].target == code]
        is_name = code[-1] not in ")]"
        likely = [
            ([("fact", "old")] if is_own else setters[-1:]),
            [("fact", "reward")] if re.fullmatch(r"(.*\.)?_?(r|R|\w*[rR]eward\w*)", code) else [],
            [m for m in fitting if is_name != (m[0] == "fact" and isinstance(m[1], tuple))],
        ]
        return next((some for some in likely if some and set(some) <= set(fitting)), fitting)

    def readings(self, facts: Facts, skipped: int) -> list[Values]:
        """Return each set of values that gives what was written, from line `skipped` on."""
        statements = self.statements[skipped:]
        choices = {n: self._choices(n, facts, skipped) for s in statements for n in s.leaves}
        unknown = {s.code_of(n) for s in statements for n in s.leaves if choices[n] == [_UNKNOWN]}
        found = []
        for choice in islice(product(*choices.values()), MOST_READINGS) if len(unknown) < 2 else ():
            run = partial(_run, statements, dict(zip(choices, choice, strict=True)), facts["old"])
            with suppress(TypeError, ValueError, ArithmeticError):
                solution = _solved(run, facts["new"]) if unknown else None
                values, written = run(1.0 if solution is None else solution)
                if solution is None:  # only what is the same whatever the unknown may be
                    values = _agreed([values, run(2.0)[0]])
                if _is_same(written, facts["new"]) or math.trunc(written) == facts["new"] != 0:
                    found.append(values)
        return found

    def _choices(self, leaf: int, facts: Facts, skipped: int) -> list[Meaning]:
        """Return its meanings: lines, counted from `skipped`, and each distinct value."""
        found: dict[Meaning, None] = {}
        for kind, what in self._meanings[leaf]:
            value = frozen(facts.get(what)) if kind == "fact" else what
            if kind == "line" and what >= skipped:
                found["line", what - skipped] = None
            elif kind != "line" and value is not None and value == value:
                found["constant", value] = None
        return list(found) or [_UNKNOWN]


def _run(
    statements: list[Statement], chosen: dict[int, Meaning], old: float, unknown: float
) -> tuple[Values, Any]:
    """Return each leaf's value, and what the last statement comes to."""
    values: dict[int, Any] = {}
    results: list[Any] = []
    targets: dict[str, Any] = {}
    for statement in statements:
        for leaf in statement.leaves:
            kind, what = chosen[leaf]
            values[leaf] = results[what] if kind == "line" else unknown if what is None else what
        before = old if statement is statements[-1] else targets.get(statement.target)
        results.append(statement.result(values, before))
        targets[statement.target] = results[-1]
    return values, results[-1] if results else None


def _solved(run: Callable[[float], tuple[Values, Any]], written: float) -> float | None:
    """One unknown, such as a return or a step size that decays, follows from the rest."""
    slope = run(2.0)[1] - run(1.0)[1]
    if abs(slope) < 1e-6:
        return None
    return float(round(1 + (written - run(1.0)[1]) / slope, 9))


def _agreed(readings: list[Values]) -> Values:
    first, *others = readings
    return {n: v for n, v in first.items() if all(_is_same(v, each.get(n)) for each in others)}


def _result(runs: list[tuple[Statement, Values]], at: int) -> Any:
    """Return what a line came to. For `x += y`, that is what a later line found in x."""
    statement, values = runs[at]
    for later, found in runs[at + 1 :]:
        for leaf in later.leaves:
            if later.code_of(leaf) == statement.target and leaf in found:
                return found[leaf]
        if later.target == statement.target:
            break
    return statement.result(values)


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, bool) != isinstance(other, bool):
        return False
    with suppress(TypeError):
        return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-12)
    return one is not None and type(one) is type(other) and bool(one == other)


def _text(value: Any) -> str:
    return value_text(value.item() if isinstance(value, np.generic) else value, DIGITS)


def _row_text(code: str, value: Any, facts: Facts) -> str:
    """Return the next state's row, if `code` took its maximum, minimum or argmax."""
    row, kind = facts.get(("row", 0)), next((k for k in ("argmax", "max", "min") if k in code), "")
    fact = facts.get(("max", 0, 0) if kind == "max" else (kind, 0))
    is_of_row = row is not None and 1 < len(row) <= MOST_LISTED and ("row", 1) not in facts
    if not (is_of_row and "(" in code and _is_same(value, fact)):
        return ""
    return f"({kind} of [{', '.join(value_text(each, 3) for each in facts['row', 0])}])"
