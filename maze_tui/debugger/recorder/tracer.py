"""Follows the script's numbers. Each method has the name of a kind of site, and gives its shadow.

A scalar's shadow is its `Term`. A container has none, as its `Box` holds its terms. An array that
is only an intermediate result has an object array, and an iterator has an iterator.
"""

import operator
from typing import Any, Callable, Iterator

from . import terms
from .containers import (
    ARRAY,
    FRAME,
    INDEXER,
    KINDS,
    MAPPING,
    OTHER,
    SCALAR,
    SEQUENCE,
    SERIES,
    Containers,
    has_finalizer,
    is_number,
    numpy,
)
from .log import atoms, plain
from .sites import Site
from .terms import CONSTANT, OPAQUE, SAME, UNKNOWN, Contest, Draw, Term, as_term

MOST_RIVALS = 200
_OPERATIONS: "dict[str, tuple[str, Callable[..., Any]]]" = {
    "Add": (terms.ADD, operator.add),
    "Sub": (terms.SUBTRACT, operator.sub),
    "Mult": (terms.MULTIPLY, operator.mul),
    "Div": (terms.DIVIDE, operator.truediv),
    "MatMult": (OPAQUE, operator.matmul),
    "USub": (terms.NEGATE, operator.neg),
    "UAdd": (SAME, lambda shadow: shadow),
}


class Tracer:
    """The follower of expressions. `Calls` adds calls to it, and `Stores` assignments."""

    def __init__(self, containers: Containers) -> None:
        self.containers = containers
        self.reused_at: "Site | None" = None  # a `return` of a state that is then changed in place
        self.forget()

    def forget(self) -> None:
        # By scope and name, or by object and attribute: the id of the value, and its shadow.
        self.variables: "dict[tuple[Any, str], tuple[int, Any]]" = {}
        self.returned: "tuple[int, Any]" = (0, None)
        self.must_forget = False  # it holds something that the script means to let go
        self.calling: "Site | None" = None
        self.reads: "list[Term]" = []
        self.contests: "list[Contest]" = []
        self.draw: "Draw | None" = None
        self.contest: "Contest | None" = None
        self.reset_result: "tuple[Any, Site | None]" = (None, None)  # and where it was assigned

    def operand(self, site: Site, depth: int = 3) -> Any:
        """Return what a site came to, with a term for each number."""
        if site.shadow is None:
            return self.containers.lift(site.value, site, depth)
        return site.shadow

    def held(self, site: Site) -> Any:
        """Return a scalar's term, or else the container, with its terms in its box."""
        if type(site.shadow) is Term:
            return site.shadow
        self.containers.settle(site.value, site.shadow, site)
        return site.value

    def unfollowed(self, site: Site, value: Any, parts: "tuple[Term, ...]" = ()) -> Any:
        """Return the shadow of a value that came from `parts` in some unknown way."""
        term = Term(OPAQUE if parts else CONSTANT, value, site, parts)
        if KINDS[type(value)] == SCALAR:
            return term
        if parts and KINDS[type(value)] in (ARRAY, SERIES):
            shadow = numpy().empty(value.size, dtype=object)
            shadow[:] = [
                Term(OPAQUE, each, site, (term,)) for each in numpy().ravel(value).tolist()
            ]
            return shadow.reshape(value.shape)
        if parts and KINDS[type(value)] == SEQUENCE:
            self.containers.settle(value, [Term(OPAQUE, 0, site, parts)] * len(value), site)
        return None

    def lost(self, site: Site, value: Any) -> Any:
        """Return the shadow for a site whose method has failed."""
        parts = [part.shadow for part in site.parts if type(part.shadow) is Term]
        for part in site.parts:
            box = self.containers.known(part.value)
            if box and box.root.family:
                parts.append(Term(terms.READ, float("nan"), part))
                parts[-1].root, parts[-1].sources = box.root, frozenset([box.root])
        return self.unfollowed(site, value, tuple(parts))

    # Leaves

    def constant(self, site: Site, value: Any) -> Any:
        return Term(CONSTANT, value, site)

    def other(self, site: Site, value: Any) -> Any:
        return Term(UNKNOWN, value, site) if KINDS[type(value)] == SCALAR else None

    def variable(self, site: Site, value: Any) -> Any:
        return self._named(site, value, site.scopes)

    def attribute(self, site: Site, value: Any) -> Any:
        owner, kind = site.parts[0], KINDS[type(site.parts[0].value)]
        if kind == SEQUENCE and site.name in getattr(owner.value, "_fields", ()):
            box, key = self.containers.box(owner.value), owner.value._fields.index(site.name)
            return self.containers.read(box, key, value, site) if site.is_scalar else None
        if owner.across and isinstance(value, float):
            box, key = owner.across
            box.thing[key] = value
            self.reads.append(self.containers.read(box, key, value, site))
            return self.reads[-1]
        if site.name == "values" and kind in (SERIES, FRAME):
            return self.operand(owner)
        if site.name == "T" and owner.shadow is not None:
            return owner.shadow.T
        if self.returned[0] == id(value) and type(value) is not int:  # by a property
            return self.returned[1]
        return self._named(site, value, (owner.identity,))

    def _named(self, site: Site, value: Any, scopes: Any) -> Any:
        kind = KINDS[type(value)]
        if kind not in (SCALAR, INDEXER, OTHER):
            box = self.containers.box(value)
            box.name = box.name or site.dotted_name
            return None
        for scope in scopes:
            identity, shadow = self.variables.get((scope, site.name), (0, None))
            if identity == id(value) and shadow is not None:
                return Term(SAME, value, site, (shadow,)) if kind == SCALAR else shadow
        return Term(UNKNOWN, value, site) if kind == SCALAR else None

    # Subscripts

    def key(self, site: Site, key: Any) -> Any:
        site.value = key
        found: "list[Any]" = []
        for part in site.parts:
            is_tuple = isinstance(part.value, tuple)
            found += self.containers.box(part.value).terms() if is_tuple else [part.shadow]
        return tuple(each for each in found if type(each) is Term)

    def item(self, site: Site, value: Any) -> Any:
        source, key_site = site.parts
        container, key, kind = source.value, key_site.value, KINDS[type(value)]
        if KINDS[type(container)] in (SCALAR, OTHER):
            return self.result_of(site, value)
        if source.shadow is not None and KINDS[type(container)] == ARRAY:
            shadow = source.shadow[key]
            return self.containers.settle(value, shadow, site) if kind == SCALAR else shadow
        self.held(source)
        box, key = self.containers.locate(container, key)
        if kind == SCALAR:
            term = self.containers.read(box, key, value, site, key_site.shadow)
            self.reads.append(term)
            if key_site.shadow and not (box.outer or box.family or isinstance(value, float)):
                term.choice = key_site.shadow[-1].inherited("choice")  # as in ACTIONS[best]
            return term
        if kind == SERIES and box.kind in (SERIES, FRAME):
            self._link_series(box, value, container, key)
        elif (
            kind == ARRAY == box.kind and self.containers.box(value) is not box
        ):  # a copy, by a mask or a list of indices
            pairs = zip(key.ravel().tolist(), numpy().ravel(value).tolist())
            reads = [self.containers.read(box, offset, each, site) for offset, each in pairs]
            return numpy().array(reads, dtype=object).reshape(value.shape)
        elif type(key) is slice and box.kind == SEQUENCE:
            is_row = box.outer or box.family
            shadows = self.operand(source, 1) if is_row else box.terms()
            self.containers.settle(value, shadows[key], site)
        elif box.kind in (SEQUENCE, MAPPING) and kind != OTHER:
            self.containers.link(box, key, value)
        return None

    def _link_series(self, box: Any, series: Any, container: Any, key: Any) -> None:
        inner = self.containers.box(series)
        inner.outer, inner.path, inner.column = box.root, box.path, box.column
        if box.kind == SERIES and series.index.nlevels < box.thing.index.nlevels:
            inner.path = (*box.path, *atoms(plain(key)))
        elif box.kind == FRAME:
            is_column = container is box.thing or not series.index.isin(box.thing.columns).all()
            setattr(inner, "column" if is_column else "path", (plain(series.name),))

    # Arithmetic

    def operation(self, site: Site, value: Any) -> Any:
        if KINDS[type(value)] == SEQUENCE and site.name == "Add":
            boxes = [self.containers.box(part.value) for part in site.parts]
            return self.containers.settle(value, [*boxes[0].terms(), *boxes[1].terms()], site)
        is_array = KINDS[type(value)] in (ARRAY, SERIES, FRAME)
        if not (is_array or is_number(value)) or site.name in ("Not", "Invert"):
            return self.unfollowed(site, value)
        return self.apply(site, value, [self.operand(part) for part in site.parts])

    def apply(self, site: Site, value: Any, operands: "list[Any]") -> Any:
        """Return the shadow of `value`, which the operator of `site` has made of `operands`."""
        operands = [each.item() if getattr(each, "ndim", 1) == 0 else each for each in operands]
        op, function = _OPERATIONS.get(site.name, (OPAQUE, None))
        if site.name == "Pow" and type(operands[0]) is Term and not operands[0].sources:
            op = terms.EXP
        if all(type(each) is Term for each in operands):
            return Term(op, value, site, tuple(operands))
        if function is None:
            return self.elementwise(op, site, value, operands)
        Term.site_in_force = site
        with numpy().errstate(all="ignore"):
            arrays = [each if type(each) is Term else numpy().asarray(each) for each in operands]
            shadow = function(*arrays)
        return self.containers.settle(value, shadow, site) if is_number(value) else shadow

    def elementwise(self, op: str, site: Site, value: Any, operands: "list[Any]") -> Any:
        np = numpy()
        arrays = [np.broadcast_to(np.asarray(each, dtype=object), value.shape) for each in operands]
        rows = zip(np.ravel(value).tolist(), *(array.ravel().tolist() for array in arrays))
        shadow = np.empty(value.size, dtype=object)
        shadow[:] = [Term(op, v, site, tuple(as_term(p, site) for p in rest)) for v, *rest in rows]
        return shadow.reshape(value.shape)

    def comparison(self, site: Site, outcome: Any) -> Any:
        if KINDS[type(outcome)] != SCALAR:
            return None
        left, right = (part.shadow for part in site.parts[:2])
        if site.name in ("Lt", "LtE", "Gt", "GtE") and type(left) is type(right) is Term:
            is_less = site.name.startswith("L") == bool(outcome)
            if left.core.op == terms.UNIFORM or (left.core.choice and 0 < right.value < 1):
                self.draw, self.contest = Draw(site, right, is_less), None
            elif right.core.op == terms.UNIFORM:
                self.draw, self.contest = Draw(site, left, not is_less), None
            elif (left.sources or right.sources) and is_number(left.value):
                self._search(site, left, right, bool(outcome))
        return Term(CONSTANT, outcome, site)

    def _search(self, site: Site, left: Term, right: Term, has_won: bool) -> None:
        """One step of a maximum that is written out: `if q > best`."""
        holder, challenger = sorted((left, right), key=lambda term: term.core.serial)
        contest = holder.core.contest
        if not contest or contest.site is not site or len(contest.members) > MOST_RIVALS:
            contest = holder.core.contest = Contest(site, [holder.core])
            self.contests.append(contest)
        contest.members.append(challenger.core)
        contest.outcomes.append((challenger, holder, has_won))
        challenger.core.contest = self.contest = contest

    # Passing values on

    def either(self, site: Site, value: Any) -> Any:
        return max(site.parts, key=lambda part: part.serial).shadow

    def starred(self, site: Site, value: Any) -> Any:
        return site.parts[0].shadow

    def result(self, site: Site, value: Any) -> None:
        self.returned = id(value), site.parts[0].shadow
        state: Any = value[0] if type(value) is tuple and len(value) > 2 else None
        if KINDS[type(state)] == ARRAY or type(state) is list:  # of a world's `step`
            last, site.detail = site.detail, (state, plain(state[:8]))
            if last and last[0] is state and last[1] != site.detail[1]:
                self.reused_at = site

    def result_of(self, site: Site, value: Any) -> Any:
        """Return the shadow of what the user's own function has just returned."""
        identity, shadow = self.returned
        self.returned = (0, None)
        if identity != id(value) or type(shadow) is not Term:
            return shadow if identity == id(value) else self.other(site, value)
        choice = shadow.inherited("choice")
        if choice and not choice.caller:
            choice.caller = site
        return Term(SAME, value, site, (shadow,))

    def display(self, site: Site, value: Any) -> None:
        self.must_forget |= any(map(has_finalizer, value))
        self.containers.settle(value, [self.held(part) for part in site.parts], site)

    def element(self, site: Site, value: Any) -> None:
        site.detail = site.detail if site.detail is not None else []
        site.detail.append(self.held(site.parts[0]))

    def comprehension(self, site: Site, value: Any) -> Any:
        element = site.parts[0]
        collected, element.detail = element.detail or [], []
        if KINDS[type(value)] == OTHER:  # a generator's elements are yet to come
            return iter(element.detail)
        return self.containers.settle(value, collected, site)

    def shadows_in(self, site: Site) -> "Iterator[Any]":
        """Return the shadow of each item that a loop will get."""
        is_known = KINDS[type(site.value)] in (SEQUENCE, ARRAY, SERIES) and len(site.value) < 4_000
        if (site.shadow is None and not is_known) or type(site.shadow) is Term:
            return iter(())
        is_by_row = site.shadow is None and getattr(site.value, "ndim", 1) > 1
        return iter(() if is_by_row else self.operand(site, 1))
