"""Logs the writes that tracing has seen to tables, each with the sum that it comes to."""

from collections import Counter
from typing import Any

from .containers import is_number
from .families import Cell, Write, find_tables
from .linear import Linear, Part, Sum
from .log import Log, plain
from .own_moves import OwnMoves
from .tables import Tables
from .terms import READ, UNKNOWN, Choice, Contest, Term

MOST_LINES, MOST_SEARCHES = 8, 300
LOOSEST_TOLERANCE = 0.1  # of a test for convergence
VISITS_FOR_EACH_TERM = 1.0  # a return has as many parts as its episode has moves
VISITS_FOR_AN_UPDATE, LEAST_OF_A_SITE = 40, 20


class Updates:
    """The describer of updates. `checked` counts those of each statement that it followed."""

    def __init__(self, log: Log, tables: Tables, own_moves: OwnMoves) -> None:
        self.log, self.tables, self.own_moves = log, tables, own_moves
        self.checked: "Counter[Any]" = Counter()
        self.watched: "set[Any]" = set()  # statements that write to a table
        self.doubtful: "dict[Any, Any]" = {}  # statements that may yet turn out to
        self.carriers: "set[str]" = set()
        self.searches: "Counter[Any]" = Counter()
        self.votes: "dict[Any, Counter[Any]]" = {}

    def send(self, queue: "list[Write]", contests: "list[Contest]", cost: int) -> int:
        """Log a burst's writes. Return how many were followed back to their rewards."""
        self.doubtful = find_tables(queue)
        writes = [w for w in queue if w.records or (w.root.family and w.root.family.chief.is_table)]
        self.linear = Linear(lambda family: family.is_table)
        computed = [cell for write in writes for cell in write.cells if cell.is_computed]
        for cell in computed[:: 1 + len(computed) // 300]:  # it finds who reads the tables
            self.linear.facts(cell.term)
        self.carriers |= self.linear.carriers
        self.linear = Linear(lambda family: family.is_table)
        self.linear.carriers = self.carriers
        self.contests: "dict[Contest, Any]" = {}
        self.allowance = cost * VISITS_FOR_EACH_TERM
        described = [(write, self._describe_some(write)) for write in writes]
        for at, contest in enumerate(contests):
            if contest.outcomes:
                self._send_search(contest)
            elif at % (1 + len(contests) // 40) == 0:
                self._contest(contest)  # for its vote
        self._send_layouts()
        self.own_moves.learn(described)
        counts = []
        for write, updates in described:
            self._send_write(write, updates)
            counts.append([write.serial, self.log.writes])
        if self.log.has_printed:
            self.log.has_printed = False
            self.log.event("timing", counts=counts)
        self.tables.list_entries()
        del self.linear, self.contests
        return sum(_is_whole(cell) for _write, updates in described for cell in updates)

    def _table(self, write: Write) -> Any:
        if not write.cells:
            return None
        is_computed = any(cell.is_computed for cell in write.cells)
        return (
            self.tables.of(write.root, write.root.family.chief) if is_computed else write.root.table
        )

    def _describe_some(self, write: Write) -> "dict[Cell, Any]":
        table = self._table(write)
        if not table:
            write.cells = []
            return {}
        cells, statement = write.cells, write.site.statement
        updates = {}
        for cell in cells:
            is_needed = self.checked[statement] < LEAST_OF_A_SITE
            is_needed &= self.linear.visits < 3 * self.allowance
            is_copy = not cell.term or (cell.term.sources and not cell.is_computed)
            if (
                not is_copy
                and cell.new == cell.new
                and (is_needed or self.linear.visits < self.allowance)
            ):
                update = self._describe(write, cell, table.family)
                self.linear.visits += VISITS_FOR_AN_UPDATE
                if update:
                    updates[cell] = update
                    self.checked[statement] += 1
            self.tables.entry(table, cell.path, 0 if table.family.is_sum else cell.old)
        return updates

    def _send_write(self, write: Write, updates: "dict[Cell, Any]") -> None:
        if write.records:
            self.own_moves.note_records(write.site.statement, write.box.thing, *write.records)
        if not write.cells:
            return
        table, statement = write.root.table, write.site.statement
        if statement not in self.watched:
            self.watched.add(statement)
            is_computed = any(cell.is_computed for cell in write.cells)
            self.checked[statement] += 0 if is_computed else LEAST_OF_A_SITE
            self.log.event("writer", site=self.log.site(statement), learns=is_computed)
        statement.family = statement.family or write.site.family
        table.family.depth, table.values = len(write.cells[0].path), None
        self.tables.note_row(table, write.box, write.site)
        move = self.own_moves.before_write(table.family, write.move)
        place = self.tables.place(statement, write.caller)
        outcome = self.own_moves.outcome_in(statement, write.variables)
        for cell in write.cells:
            if cell in updates:
                self.log.event("update", write=self.log.writes, **updates[cell])
            self.tables.add(move, table.entries[cell.path], cell.new, place, outcome)

    # One update

    def _describe(self, write: Write, cell: Cell, family: Any) -> "dict[str, Any] | None":
        linear, term = self.linear, cell.term
        facts = linear.facts(term)
        if facts.unknown & self.carriers:
            return None
        found = linear.sum_of(term, family, write.serial)
        if found.is_opaque and family not in facts.policies:
            blamed = next((p.term for p in found.others if linear.facts(p.term).tables), term)
            self.log.event(
                "opaque", writer=self._site(write.site.statement), at=self._site(blamed.site)
            )
            return None
        if family.mean_of and found.mean_weight is None and cell.is_computed:
            return None
        is_store = write.site.kind == "store_item" and term.parts
        worked_out = term.parts[0].value if is_store else cell.new
        update = {
            "serial": write.serial,
            "value": float(worked_out if is_number(worked_out) else cell.new),
            "reads": self._reads(found, family),
            "others": [self._other(part, at < 4) for at, part in enumerate(found.others)],
            "sum_sites": list(map(self._site, found.sum_sites[:1] + found.sum_sites[-1:])),
            "test_site": self._site(write.site.statement.test),
            "lines": self._lines(found),
            "choice": self._choice_among(write.keys),
            "stored_at": max((key.inherited("stored_at") or 0 for key in write.keys), default=0),
        }
        if family.mean_of or family.is_sum:
            update["mean_weight"] = found.mean_weight or 1.0
        if family in facts.policies:
            by_policy = linear.sum_of(term, family, write.serial, by_policy=True)
            update["policy"] = [self._other(part, True) for part in by_policy.policies]
            update["policy_site"] = self._site(
                next((p.operation for p in by_policy.policies), None)
            )
        if found.contested:
            update["options"] = self._options(write, term, found.contested, family)
        cell.found = found
        return update

    def _site(self, site: Any) -> Any:
        return self.log.site(site) if site else None

    def _entry(self, read: Term, family: Any) -> int:
        table = read.root.table
        if not table:
            is_own = read.root.family and not family.is_rebound
            table = self.tables.of(read.root, family) if is_own or not family.latest else None
        return self.tables.entry(table or family.latest, read.path, read.value)

    def _reads(self, found: Sum, family: Any) -> "list[Any]":
        return [
            [
                self._entry(part.term, part.family),
                part.weight,
                float(part.term.value),
                self._site(part.term.site),
                self._site(part.operation),
                self._factors(part),
                self._contest(part.contest) if part.contest else None,
                self._choice_among(part.term.keys),
            ]
            for part in found.reads
            if part.weight or len(found.reads) < 8
        ]

    def _factors(self, part: Part) -> "list[Any]":
        return [
            [self._site(each.site), float(each.value), self._origin(each)] for each in part.factors
        ]

    def _origin(self, term: Term) -> Any:
        return self._site(list(term.chain())[-1].site)

    def _other(self, part: Part, is_in_full: bool) -> "list[Any]":
        term = part.term
        origin = list(term.chain())[-1]
        return [
            origin.op,
            part.weight,
            float(term.value),
            self._site(origin.site),
            part.outer_weight,
            self._factors(part) if is_in_full else [],
            origin.serial,
            term.inherited("stored_at") or 0,
            origin.move,
        ]

    def _options(self, write: Write, term: Term, winner: Term, family: Any) -> "list[Any]":
        """Return what the write would have been, had each rival won."""
        assert winner.contest
        options = []
        for rival in _rivals(winner.contest):
            how = {"instead": {winner: rival}, "instead_of_winner": True}
            found = self.linear.sum_of(term, family, write.serial, **how)
            rest = sum(part.weight * float(part.term.value) for part in found.others)
            reads = [[self._entry(p.term, p.family), p.weight] for p in found.reads if p.weight]
            if abs(rest) < 1e18 and not (self.linear.entry_in(rival) and not found.others):
                total = rest + sum(part.weight * float(part.term.value) for part in found.reads)
                options.append([rest, reads, total])
        return options

    def _lines(self, found: Sum) -> "list[Any]":
        """Return the last runs of the statements that did the arithmetic, with their values."""
        latest = {}
        for term in sorted(found.lines.values(), key=lambda each: each.serial):
            latest[term.site.statement] = term.values
        sites = self.own_moves.sites
        return [
            [
                [self._site(sites[n]), bool(value) if _is_truth(value) else plain(value)]
                for n, value in values.items()
                if sites[n].is_shown
            ]
            for values in list(latest.values())[-MOST_LINES:]
        ]

    # Choices

    def _contest(self, contest: Contest) -> Any:
        """Return a contest as the log has it: site, sign, is_plain, and members."""
        if contest not in self.contests:
            reads = [self.linear.entry_in(member) for member in contest.members]
            is_plain, rows = True, []
            for member, read in zip(contest.members, reads):
                if not read and self.linear.facts(member).tables:
                    is_plain, read = False, self._first_read(member)
                if read:
                    rows.append((read, self.linear.family_of(read), float(member.value)))
            entries = [[self._entry(read, family), value] for read, family, value in rows]
            self.contests[contest] = [self._site(contest.site), contest.sign, is_plain, entries]
            if is_plain or len(rows) > 2:  # unlike `delta = max(delta, abs(v - V[s]))`
                self._vote([read for read, _, _ in rows], rows[0][1] if rows else None)
        return self.contests[contest]

    def _first_read(self, term: Term) -> Term:
        while not self.linear.family_of(term):
            term = next(part for part in term.parts if self.linear.facts(part).tables)
        return term

    def _choice_among(self, keys: "tuple[Term, ...]") -> Any:
        for key in keys[::-1]:
            choice: "Choice | None" = key.inherited("choice")
            if choice:
                draw = choice.draw
                is_number_drawn = draw and is_number(draw.threshold.value)
                return [
                    plain(key.value),
                    self._site(choice.site),
                    self._site(choice.caller),
                    self._contest(choice.contest) if choice.contest else None,
                    [
                        self._site(draw.site),
                        float(draw.threshold.value),
                        draw.is_below,
                        self._origin(draw.threshold),
                    ]
                    if draw and is_number_drawn
                    else None,
                    choice.takes_first,
                    choice.is_weighted,
                ]
        return None

    def _vote(self, reads: "list[Term]", family: Any) -> None:
        """Entries that are compared with one another differ in their action."""
        if len({read.path for read in reads}) > 1 and len(reads[0].path) > 1:
            columns = zip(*(read.path for read in reads))
            varied = [at for at, column in enumerate(columns) if len(set(column)) > 1]
            self.votes.setdefault(family, Counter())[varied[0] if len(varied) == 1 else None] += 1

    def _send_layouts(self) -> None:
        for family, votes in self.votes.items():
            part, count = votes.most_common(2)[0]
            others = [each for each in votes if each is not None]
            if part is None and len(others) == 1 and 5 * votes[others[0]] > count:
                part = others[0]  # the script also takes a maximum of the whole table
            if part != family.action_part:
                family.action_part = part
                self.log.event("layout", family=family.number, action_part=part)

    def _send_search(self, contest: Contest) -> None:
        """Log a maximum that is written out, while what holds the lead is no entry."""
        if self.searches[contest.site] >= MOST_SEARCHES:
            return
        described = self._contest(contest)
        tries = [
            [float(challenger.value), has_won]
            for challenger, holder, has_won in contest.outcomes
            if self.linear.facts(challenger).tables and not self.linear.facts(holder).tables
        ]
        holder = next((m for m in contest.members if not self.linear.facts(m).tables), None)
        if described[3] and holder and not described[2] and 0 < holder.value <= LOOSEST_TOLERANCE:
            self.searches[contest.site] += MOST_SEARCHES // 3
            self.log.event("tolerance", site=described[0], value=float(holder.value))
        elif len(tries) == len(contest.outcomes) > 1:
            self.searches[contest.site] += 1
            holder, assigned = contest.outcomes[0][1], contest.site.statement.detail or ()
            self.log.event(
                "search",
                site=described[0],
                entry=described[3][0][0],
                start=float(holder.value),
                start_site=self._origin(holder),
                holder=self._site(holder.site),
                tries=tries,
                sets_holder=holder.site.name in assigned,
                sets_other=bool(assigned) and holder.site.kind in ("variable", "attribute"),
            )


def _is_whole(cell: Cell) -> bool:
    """Whether it is more than a return whose rewards were put by before the burst."""
    if any(part.term.path != cell.path for part in cell.found.reads):
        return True
    origins = (list(part.term.chain())[-1] for part in cell.found.others)
    return not any(origin.op in (READ, UNKNOWN) for origin in origins)


def _rivals(contest: Contest) -> "list[Term]":
    """Return its members. `best = max(best, q)` in a loop is one contest."""
    rivals = []
    for member in contest.members:
        inner = member.inherited("contest")
        is_nested = inner and inner is not contest and inner.site is contest.site
        is_nested = is_nested and not any(each.written_at for each in member.chain())
        rivals += _rivals(inner) if is_nested else [member]
    return rivals


def _is_truth(value: Any) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # NumPy's too
