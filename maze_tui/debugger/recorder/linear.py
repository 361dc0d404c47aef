"""Writes a term as a weighted sum of table entries and other numbers.

Every value method comes out as new = (1 − η)·old + η·(r + γ·Σ w·table[key]).
"""

from typing import Any, Callable

from . import terms
from .terms import READ, SAME, Contest, Term

MOST_VISITS, MOST_FACTORS = 20_000, 6
_NONE: "frozenset[Any]" = frozenset()
_SUMS = (terms.ADD, terms.SUBTRACT)
_SIGNS = {terms.ADD: (1, 1), terms.SUBTRACT: (1, -1), terms.NEGATE: (-1,)}


class Facts:
    """What a term depends on."""

    def __init__(self) -> None:
        self.tables = self.policies = _NONE  # families: the second by way of an exponential
        self.unknown = _NONE  # variables that were set while nothing was traced
        self.has_index = False  # an argmax is used as a number
        self.newest = 0  # when its latest reward, or other stored number, came


class Part:
    """One term of the sum, and the way to it."""

    def __init__(self, term: Term, weight: float, outer: "Part | None" = None) -> None:
        self.term, self.weight = term, weight
        self.factors: "tuple[Term, ...]" = outer.factors if outer else ()
        self.operation: Any = None  # the site that last used it
        if outer:
            self.operation = outer.operation if outer.term.op in (SAME, READ) else outer.term.site
        self.contest: "Contest | None" = None  # among entries, which it has won
        # The weight of the largest part around it that has no entry in it.
        self.outer_weight: "float | None" = outer.outer_weight if outer else None
        self.family: Any = None
        self.is_in_sum: bool = outer.is_in_sum if outer else False


class Sum:
    """A term, taken apart."""

    def __init__(self) -> None:
        self.reads: "list[Part]" = []
        self.others: "list[Part]" = []
        self.policies: "list[Part]" = []  # chances that are worked out from the table itself
        self.contested: "Term | None" = None  # a maximum over more than plain entries
        self.mean_weight: "float | None" = None  # of the newest return, in a mean of them
        self.lines: "dict[int, Term]" = {}  # a term from each run of a statement on the way
        self.sum_sites: "list[Any]" = []  # additions on the way to its parts, from the outermost
        self.is_opaque = False


class Linear:
    """Takes terms apart, for some idea of which families of containers are tables."""

    def __init__(self, is_table: "Callable[[Any], bool]", passes_scratch: bool = True) -> None:
        self.is_table, self.passes_scratch = is_table, passes_scratch
        self.carriers: "set[str]" = set()  # variables that have held something of a table's
        self.visits = 0
        self._facts: "dict[Term, Facts]" = {}

    def family_of(self, term: Term) -> Any:
        """Return the table of which `term` is an entry, if it is one."""
        if term.op != READ:
            return None
        family = term.root.family
        if family:
            return family.chief if self.is_table(family.chief) else None
        # The table's first value, or a copy that was made unseen, is known by where it is read.
        return None if term.parts and term.parts[0].sources else term.site.reads_from

    def entry_in(self, term: Term) -> "Term | None":
        return next((each for each in term.chain() if self.family_of(each)), None)

    def _parts(self, term: Term) -> "tuple[Term, ...]":
        if term.op == READ and term.parts:
            is_stop = not self.passes_scratch and term.root.family and term.parts[0].core.op != READ
            return () if is_stop or self.family_of(term) else term.parts
        return term.parts

    def facts(self, top: Term) -> Facts:
        known, stack = self._facts, [top]
        while stack:  # a return is as deep as its episode is long
            term = stack[-1]
            parts = self._parts(term)
            missing = [part for part in parts if part not in known]
            if missing:
                stack += missing
            elif stack.pop() not in known:
                known[term] = self._facts_of(term, [known[part] for part in parts])
        return known[top]

    def _facts_of(self, term: Term, inner: "list[Facts]") -> Facts:
        family = self.family_of(term)
        if term.op in (SAME, READ) and inner and not term.stored_at:
            if inner[0].tables and term.site.kind in ("variable", "attribute"):
                self.carriers.add(term.site.name)
            entry = self.entry_in(term) if inner[0].tables and term.op == READ else None
            if entry and entry.path == term.path and self.passes_scratch:
                term.site.reads_from = self.family_of(entry)
            return inner[0]
        facts = Facts()
        for each in inner:
            facts.tables, facts.policies = (
                facts.tables | each.tables,
                facts.policies | each.policies,
            )
            facts.unknown, facts.newest = (
                facts.unknown | each.unknown,
                max(facts.newest, each.newest),
            )
        is_linear = term.op in (*_SIGNS, terms.MULTIPLY)
        facts.has_index = term.op == terms.INDEX or (is_linear and any(f.has_index for f in inner))
        if family:
            facts.tables = frozenset([family])
            if self.passes_scratch:
                term.site.reads_from = family
        elif term.op == terms.EXP:
            facts.tables, facts.policies = _NONE, facts.policies | facts.tables
        elif term.op == terms.UNKNOWN:
            facts.unknown = frozenset([term.site.name])
        if term.stored_at or term.op == terms.REWARD:
            facts.newest = facts.newest or term.stored_at or term.serial
        return facts

    def sum_of(self, top: Term, family: Any, now: int, **how: Any) -> Sum:
        """Take apart what was written to `family` at the time `now`.

        With `by_policy`, a product is followed into its policy. `instead` maps terms to others.
        """
        found, stack, instead = Sum(), [Part(top, 1.0)], how.get("instead", {})
        for _ in range(MOST_VISITS):
            if not stack:
                return found
            part, self.visits = stack.pop(), self.visits + 1
            part.term = term = instead.pop(part.term, part.term)
            found.lines.setdefault(id(term.values), term)
            part.family = self.family_of(term) or self._written_to(term, family, now)
            if term.contest and not how.get("instead_of_winner"):
                self._note_contest(part, found)
            if part.family:
                found.reads.append(part)
                continue
            facts = self.facts(term)
            if part.outer_weight is None and not facts.tables:
                part.outer_weight = part.weight
            inner = self._inner(part, facts, family, found, bool(how.get("by_policy")))
            if inner is None:
                is_policy = family in facts.policies and not facts.tables
                (found.policies if is_policy else found.others).append(part)
                found.is_opaque |= bool(facts.tables)
                found.reads += self._looked_at(part)
            stack += inner or ()
        found.is_opaque = True
        return found

    def _looked_at(self, part: Part) -> "list[Part]":
        """An argmax that is used as a number still tells the next state, with a weight of 0."""
        contest = part.term.op == terms.INDEX and part.term.choice and part.term.choice.contest
        if not (contest and contest.members and all(map(self.entry_in, contest.members))):
            return []
        winner = max(contest.members, key=lambda each: contest.sign * float(each.value))
        read = Part(self.entry_in(winner) or winner, 0.0, part)
        read.family, read.contest = self.family_of(read.term), contest
        return [read]

    def _written_to(self, term: Term, family: Any, now: int) -> Any:
        """A number that was written to the table earlier is as good as a read of it."""
        is_written = 0 < term.written_at < now and term.root.family.chief is family
        return family if is_written else None

    def _note_contest(self, part: Part, found: Sum) -> None:
        contest = part.term.contest
        assert contest
        rivals = [each for each in contest.members if self.facts(each).tables]
        if rivals and self.entry_in(part.term) and all(map(self.entry_in, rivals)):
            part.contest = contest
        elif rivals and not found.contested:
            found.contested = part.term

    def _inner(self, part: Part, facts: Facts, family: Any, found: Sum, by_policy: bool) -> Any:
        """Return the parts that `part` is made of, or None if it is not taken further."""
        term, parts = part.term, self._parts(part.term)
        if term.op == READ and term.root.family and term.root.family.chief is family.mean_of:
            if part.is_in_sum or term.is_older or not parts:
                return []
            part.is_in_sum, found.mean_weight, part.outer_weight = True, part.weight, None
        if not parts:
            return None
        if term.op in (SAME, READ):
            if term.stored_at and not facts.tables and not self.facts(parts[0]).newest:
                return None
            inner = Part(parts[0], part.weight, part)
            inner.contest = part.contest
            return [inner]
        is_of_interest = facts.tables or facts.newest or facts.policies or facts.has_index
        is_of_interest = is_of_interest or any(map(_is_bound, parts))
        if not is_of_interest and term.op not in _SUMS:
            part.factors += parts if term.op in (terms.MULTIPLY, terms.DIVIDE) else ()
            return None
        if term.op == terms.ADD and all(
            self.facts(p).newest or self.facts(p).tables for p in parts
        ):
            found.sum_sites.append(term.site)
        if term.op in _SIGNS:
            return [Part(p, part.weight * sign, part) for p, sign in zip(parts, _SIGNS[term.op])]
        if term.op == terms.ABS:
            return [Part(parts[0], -part.weight if parts[0].value < 0 else part.weight, part)]
        if term.op == terms.MULTIPLY:
            ranks = [self._rank(each, family, by_policy) for each in parts]
            if ranks[0][1] and ranks[1][1]:
                return None
            payload, factor = parts if ranks[0] > ranks[1] else parts[::-1]
            return [self._scaled(part, payload, factor, float(factor.value))]
        if term.op == terms.DIVIDE and parts[1].value:
            below = self.facts(parts[1])
            is_chance = family in below.policies or parts[0].core.op == terms.EXP
            if family not in below.tables and not (by_policy and is_chance):
                return [self._scaled(part, parts[0], parts[1], 1 / float(parts[1].value))]
        return None

    def _rank(self, term: Term, family: Any, by_policy: bool) -> "tuple[Any, ...]":
        """Of two factors, the one with the higher rank is followed, and the other weighs it."""
        facts = self.facts(term)
        is_policy = family in facts.policies
        is_stale = bool(facts.unknown & self.carriers)
        own = family in facts.tables
        return (
            by_policy and is_policy,
            own,
            bool(facts.tables),
            is_stale,
            facts.has_index,
            facts.newest,
            _is_bound(term),
            not is_policy,
        )

    def _scaled(self, part: Part, payload: Term, factor: Term, by: float) -> Part:
        inner = Part(payload, part.weight * by, part)
        inner.factors = (*part.factors[:MOST_FACTORS], factor)
        return inner


def _is_bound(term: Term) -> bool:
    """Whether it is a limit that has taken the place of something worked out from a container."""
    contest = term.inherited("contest")
    return bool(contest) and not term.sources and any(each.sources for each in contest.members)
