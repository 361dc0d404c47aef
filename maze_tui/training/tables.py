"""A learner's tables, made safe to read at any time."""

from collections.abc import Callable, Sequence
from functools import cache

from maze_tui.errors import LearnerError
from maze_tui.language import _
from maze_tui.learners.base import Learner
from maze_tui.learners.found_tables import found_tables
from maze_tui.learners.ties import breaks_own_ties, preferences, with_ties_broken
from maze_tui.learners.updates import Row, Table, Update
from maze_tui.training.moment import Moment

BLOCK = 16  # rows of a user's table that are read at once, since each call into it has a cost


def tables_of(now: Moment) -> dict[str, Table]:
    """The learner's own table first. Call this, and read them, inside `now.looking()`."""
    learner = now.learner
    tables = {"π": Table(learner.policy), **learner.tables()}
    if now.own_code and type(learner).tables is Learner.tables:
        tables |= {name: table for name, table in found_tables(learner).items() if name != "π"}
    if now.own_code and breaks_own_ties(learner):
        tables["π"] = Table(lambda s: with_ties_broken(learner.policy(s), preferences(learner)))
    first = now.kind.first_table if now.kind.first_table in tables else "π"
    if now.own_code:
        tables = {name: _where_it_acts(now, table) for name, table in tables.items()}
    return {first: tables[first], **tables}


def _where_it_acts(now: Moment, table: Table) -> Table:
    """A user's learner is asked only about states in which it acts."""
    actions = now.maze.actions

    def row(state: int) -> Row:
        return table.row(state) if actions[state] else [0.0] * len(table.row(now.maze.start))

    return Table(row, whole=table.whole)


def shown_tables(now: Moment, last_update: Callable[[], Sequence[Update]]) -> dict[str, Table]:
    """For this moment only. Their ▲▼ come from the same records as Why."""
    with now.looking():
        tables = tables_of(now)

    @cache
    def written() -> dict[tuple[str, int], dict[int, float]]:
        entries: dict[tuple[str, int], dict[int, float]] = {}
        for update in last_update():
            entries.setdefault((update.table, update.state), {}).setdefault(
                update.action, update.before
            )
        return entries

    def marked(name: str, table: Table) -> Table:
        def before(state: int) -> Row | None:
            old = written().get((name, state))
            return [old.get(at, n) for at, n in enumerate(table.row(state))] if old else None

        return Table(table.row, before, table.whole)

    return {n: marked(n, _guarded(now, n, t) if now.own_code else t) for n, t in tables.items()}


def _guarded(now: Moment, name: str, table: Table) -> Table:
    def numbers(row: Row) -> Row:
        try:
            checked = [each if type(each) is int else float(each) for each in row]
        except (TypeError, ValueError):
            checked = []
        if len(checked) not in (1, now.maze.action_count):
            raise LearnerError(
                _("{table} needs a number for each action, not {row!r:.60}", table=name, row=row)
            )
        return checked

    @cache
    def block(first: int) -> list[Row]:
        with now.looking():
            return [numbers(table.row(s)) for s in range(first, min(first + BLOCK, now.maze.cells))]

    return Table(lambda state: block(state - state % BLOCK)[state % BLOCK])
