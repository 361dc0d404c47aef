"""Finds the tables: those containers that feed their own later writes.

Containers that the same statement works out are one family, such as the Q of each of many runs.
"""

from collections import defaultdict
from itertools import islice
from typing import Any, Iterable

from .containers import ARRAY, FRAME, Box
from .linear import MOST_VISITS, Linear, Sum
from .log import Log, atoms
from .own_moves import variables_of
from .places import caller_of
from .sites import Site
from .terms import ADD, EXP, READ, Term, clock, is_equal

SAMPLES, MOST_COORDINATES = 24, 4


class Cell:
    """One number that was written."""

    found: Any = None  # the sum that it comes to

    def __init__(self, box: Box, key: Any, old: Any, new: Any) -> None:
        self.box, self.path, self.old, self.new = box, box.address(key), old, new
        self.term: Any = box.term_at(key)
        if self.term and not is_equal(self.term.value, new):
            self.term = None
        is_copy = not self.term or (self.term.core.op == READ and not self._has_won())
        self.is_computed = not is_copy and bool(self.term.sources)

    def _has_won(self) -> bool:
        core = self.term.core
        return any(term.contest for term in self.term.chain() if term.serial >= core.serial)


class Write:
    """One store to a container, as tracing saw it."""

    is_whole = is_append = False
    keys: "tuple[Term, ...]" = ()
    records: Any = None  # of a list that the script keeps of its moves
    variables: Any = ()

    def __init__(self, site: Site, box: Box, cells: "list[Cell]", log: Log, frame: Any) -> None:
        self.site, self.box, self.root, self.cells = site, box, box.root, cells
        self.move = log.moves
        self.serial = next(clock)
        self.caller = caller_of(frame)
        if not log.has_states and cells and (not site.family or site.family.chief.may_be_table):
            self.variables = list(
                map(variables_of, [frame, frame.f_back] if self.caller else [frame])
            )


class Family:
    """The containers that some statements write. `chief` stands for it after a merger."""

    may_be_table = True
    is_table = is_rebound = is_sum = False
    mean_of: Any = None  # the family that holds the sums, if this one divides them
    action_part: "int | None" = None  # where in an entry's address the action is
    depth = 1  # the length of an address
    latest: Any = None  # table

    def __init__(self, site: Site) -> None:
        self.number, self._into = site.number, self
        self.first_write = next(clock)
        self.copies = self.tables = 0
        self.last_change: Any = None

    @property
    def chief(self) -> "Family":
        return self if self._into is self else self._into.chief


def join_family(write: Write) -> None:
    site, root = write.site, write.root
    known = [each.chief for each in (site.family, root.family) if each] or [Family(site)]
    family = max(known, key=lambda each: (each.is_table, -each.first_write))
    for each in known:
        each._into = family
    if not root.family and family.last_change and _holds(root, *family.last_change):
        family.copies += 1
    site.family = root.family = family
    cell = write.cells[0]
    if cell.old is not None and cell.old != cell.new and not write.is_whole:
        family.last_change = cell.path, cell.new


def _holds(root: Box, path: "tuple[Any, ...]", value: Any) -> bool:
    """Whether a new container carries on from the last, as its copy."""
    thing = root.thing
    try:
        if root.kind in (ARRAY, FRAME):
            return bool((thing.at if root.kind == FRAME else thing)[path] == value)
        for key in [path] if isinstance(thing, dict) and path in thing else path:
            thing = dict.get(thing, key) if isinstance(thing, dict) else thing[key]
        return bool(thing == value)
    except (LookupError, TypeError, ValueError):
        return False


def find_tables(queue: "list[Write]") -> "dict[Site, Family]":
    """Mark each family that these writes show to be a table. Return what is worth another look."""
    writes: "dict[Family, list[Write]]" = defaultdict(list)
    for write in queue:
        if write.site.family and any(cell.is_computed for cell in write.cells):
            writes[write.site.family.chief].append(write)
    studies = {family: _Study(family, each) for family, each in writes.items()}
    undecided = [s for f, s in studies.items() if not (f.is_table or s.is_part_of_the_world())]
    for study in undecided:
        study.family.is_table = study.feeds_itself()
    for study in sorted(undecided, key=lambda each: -each.family.first_write):
        # Of the families in a circle, the table needs a first value, so it is written last.
        study.family.is_table |= _is_in_circle(study.family, studies)
    for study in undecided:
        if not study.family.is_table:
            study.family.is_table = (
                study.is_actor(studies) or study.is_mean(studies) or study.is_dropped()
            )
    means = {family.mean_of for family in studies}
    for study in undecided:
        family = study.family
        if not family.is_table and family not in means and study.has_stored_keys:
            if any(source.is_table for source in study.sources):
                continue
            family.is_table = family.is_sum = study.adds_up()
        family.is_rebound = family.is_table and (family.copies > 1 or study.is_rebound())
        family.may_be_table = family.is_table
    has_table = any(family.is_table for family in studies)
    doubtful = (s for s in undecided if not s.family.is_table and s.family not in means)
    return {s.writes[-1].site.statement: s.family for s in doubtful if not has_table or s.adds_up()}


def _is_in_circle(family: Family, studies: "dict[Family, _Study]") -> bool:
    reached = [each for each in studies[family].sources if each is not family]
    for each in reached:
        if each in studies and not each.is_table and each is not family:
            reached += [source for source in studies[each].sources if source not in reached]
    return family in reached


class _Study:
    """The writes of one family, and what they show."""

    def __init__(self, family: Family, writes: "list[Write]") -> None:
        self.family, self.writes = family, writes
        self.cells = [(w, cell) for w in writes for cell in w.cells if cell.is_computed]
        roots = set().union(*(cell.term.sources for _, cell in self.cells))
        self.sources = {root.family.chief for root in roots if root.family}
        self.has_stored_keys = any(
            key.inherited("stored_at") for write in writes[-SAMPLES:] for key in write.keys
        )
        self.linear = Linear(lambda each: each is family, passes_scratch=False)
        self._own: "list[tuple[Write, Cell, Sum]] | None" = None

    def sums(self, linear: Linear) -> "Iterable[tuple[Write, Cell, Sum]]":
        cells = self.cells[:: 1 + len(self.cells) // SAMPLES] + self.cells[-2:]
        return [(w, c, linear.sum_of(c.term, self.family, 0)) for w, c in cells]

    @property
    def own(self) -> "list[tuple[Write, Cell, Sum]]":
        """Some of the writes, in terms of the family's own entries."""
        if self._own is None:
            self._own = list(self.sums(self.linear)) if self.family in self.sources else []
        return self._own

    def _reads(self) -> "list[tuple[Write, Term]]":
        return [(write, part.term) for write, _, found in self.own for part in found.reads]

    def _is_rewritten(self) -> bool:
        return len({(w.site, w.root, cell.path) for w, cell in self.cells}) < len(self.cells)

    def is_rebound(self) -> bool:
        """Whether each version of the table is a new container, made from the last."""
        if len({write.root for write in self.writes}) < 2:
            return False
        parts = [(w, c, part) for w, c, found in self.own for part in found.reads]
        is_read_in_place = any(
            part.term.root is write.root and (part.term.path, part.weight) != (cell.path, 1)
            for write, cell, part in parts
        )
        is_new_each_time = bool(parts) or not self._is_rewritten()
        is_whole = any(write.is_whole for write in self.writes)
        return is_whole or (is_new_each_time and not is_read_in_place and not self.family.mean_of)

    def is_part_of_the_world(self) -> bool:
        """Whether it only adds and takes away a few whole numbers, as a position does."""
        if not all(cell.new % 1 == 0 for _, cell in self.cells if cell.new == cell.new):
            return False
        parts = [part for _, _, found in self.own for part in found.reads]
        is_small = len({cell.path for _, cell in self.cells}) <= MOST_COORDINATES
        is_scaled = any(part.factors or abs(part.weight) != 1 for part in parts)
        is_keyed = any(key.core.site.kind != "constant" for w in self.writes for key in w.keys)
        return is_small and not is_scaled and not is_keyed

    def feeds_itself(self) -> bool:
        blends = looks_ahead = chooses = False
        for _, cell, found in self.own:
            own = [part.weight for part in found.reads if part.term.path == cell.path]
            others = len(found.reads) - len(own)
            is_blend = bool(own and abs(sum(own) - 1) > 1e-12 and (others or found.others))
            blends |= is_blend and not found.is_opaque
            looks_ahead |= bool(others or found.is_opaque or found.contested or len(own) > 2)
            looks_ahead |= bool(self.linear.facts(cell.term).policies)
            chooses |= bool(found.contested) or (is_blend and 0 < others <= 2) or others > 2
        is_again = self._is_rewritten() or any(r.root is not w.root for w, r in self._reads())
        # A burst may hold only one episode's first visits.
        is_again |= blends and not self.writes[0].root.is_new and len(self.writes) > SAMPLES / 2
        is_by_key = not any(write.is_whole for write in self.writes)
        return (blends or looks_ahead) and (is_again or (chooses and is_by_key and looks_ahead))

    def adds_up(self) -> bool:
        """Whether each write adds something to an entry that is more than a count."""
        if all(write.is_append for write in self.writes):
            return any(cell.term.core.site.kind != "constant" for _, cell in self.cells)
        return bool(self.own) and all(
            [(part.term.path, part.weight) for part in found.reads] == [(cell.path, 1)]
            and any(part.term.core.site.kind != "constant" for part in found.others)
            for _, cell, found in self.own
        )

    def is_actor(self, studies: "dict[Family, _Study]") -> bool:
        """Whether it adds up a table's error, and is more than a batch of changes to that table."""
        readers = (study for study in studies.values() if self.family in study.sources)
        is_batch = len({write.root for write in self.writes}) > 1 or any(
            not study.writes[0].keys for study in readers if study.family.is_table
        )
        if not (any(each.is_table for each in self.sources) and self.adds_up()):
            return False
        return (
            all(
                any(
                    part.weight
                    and atoms(part.term.path)
                    in (atoms(cell.path)[:-1], not is_batch and atoms(cell.path))
                    and part.family is not self.family
                    for part in found.reads
                )
                for _, cell, found in self.sums(Linear(lambda each: each.is_table))
            )
            and self._is_rewritten()
        )

    def is_dropped(self) -> bool:
        """Whether it is a policy's θ plus a step, which never takes the place of that θ."""
        write, cell = self.cells[-1]
        parts = cell.term.core.parts if cell.term.core.op == ADD and write.is_whole else ()
        for old, step in zip(parts, parts[::-1]):
            read = next((each for each in old.chain() if each.op == READ), None)
            if (
                read
                and read.path == cell.path
                and len(self.writes) > 1
                and _has_softmax(step, read.root)
            ):
                read.root.family, self.family.copies = self.family, len(self.writes)
                return True
        return False

    def is_mean(self, studies: "dict[Family, _Study]") -> bool:
        """Whether it is the mean of the returns that another family adds up."""
        for source in (studies[each] for each in self.sources if each in studies):
            if source is self or source.family.is_table or not source.adds_up():
                continue
            linear = Linear(lambda each, sums=source.family: each is sums, passes_scratch=False)  # type: ignore[misc]
            stored = Linear(lambda each: False)
            is_of_returns = source.has_stored_keys or (
                self._is_rewritten() and any(stored.facts(c.term).newest for _, c in source.cells)
            )
            if is_of_returns and all(
                any(
                    atoms(part.term.path)[: len(atoms(cell.path))] == atoms(cell.path)
                    for part in found.reads
                )
                for _, cell, found in self.sums(linear)
            ):
                self.family.mean_of = source.family
                return True
        return False


def _has_softmax(top: Term, root: Box) -> bool:
    """Whether a term has in it an exponential of an entry of `root`."""
    found = [top]
    for term in islice(found, MOST_VISITS):
        if term.op == EXP and any(each.root is root for each in term.parts[0].chain()):
            return True
        found += (part for part in term.parts if part.sources)
    return False
