"""A term is a number of the script's, with the operation and the terms that it came from."""

import itertools
import math
import operator
from typing import Any, Iterator

from .sites import Site

SAME, READ, CONSTANT, UNKNOWN = "same", "read", "constant", "unknown"
ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATE = "add", "subtract", "multiply", "divide", "negate"
ABS, EXP, OPAQUE = "abs", "exp", "opaque"  # an opaque term's parts are known, but not its formula
REWARD, INDEX, UNIFORM = "reward", "index", "uniform"  # Gymnasium's; an argmax; a random number
MOST_SOURCES = 24
_NO_SOURCES: "frozenset[Any]" = frozenset()
clock = itertools.count(1)  # it orders all that tracing sees, and measures its cost


class Term:
    """A number, or the name of an action. NumPy can do arithmetic on an object array of them."""

    site_in_force: Any = None  # of the library call or array operation that is being repeated
    root: Any = None  # where it was read from or stored to: a container, and the keys into it
    path: "tuple[Any, ...]" = ()
    keys: "tuple[Any, ...]" = ()  # the terms of those keys
    contest: "Contest | None" = None
    choice: "Choice | None" = None
    stored_at = 0  # when it was first put in a list
    field = 0  # its place in the record that was put there
    written_at = 0  # when it was written to `root`, if it is no read
    is_older = False  # than the last item of the list that it was read from
    move = 0  # of a reward, counted from 1

    def __init__(self, op: str, value: Any, site: Any, parts: "tuple[Term, ...]" = ()) -> None:
        self.op, self.value, self.site, self.parts = op, value, site, parts
        self.serial = next(clock)
        self.values = site.statement.values
        sources = _NO_SOURCES  # the containers that it was worked out from
        for part in parts:
            if not sources:
                sources = part.sources
            elif len(sources) < MOST_SOURCES and not part.sources <= sources:
                sources = sources | part.sources
        self.sources: "frozenset[Any]" = sources

    def chain(self) -> "Iterator[Term]":
        """Yield itself, and each term of which it is only a copy."""
        term = self
        yield term
        while term.parts and term.op in (SAME, READ):
            term = term.parts[0]
            yield term

    def inherited(self, name: str) -> Any:
        return next(filter(None, (getattr(term, name) for term in self.chain())), None)

    @property
    def core(self) -> "Term":
        """The operation that it stands for, or the read of something that is worked out."""
        term = self
        while term.op == SAME or (term.op == READ and term.parts and not term.root.family):
            term = term.parts[0]
        return term

    def __add__(self, other: Any) -> Any:
        return self if _is_zero(other) else _combined(ADD, operator.add, self, other)

    __radd__ = __add__

    def __mul__(self, other: Any) -> Any:
        return 0.0 if _is_zero(other) else _combined(MULTIPLY, operator.mul, self, other)

    __rmul__ = __mul__

    def __sub__(self, other: Any) -> Any:
        return _combined(SUBTRACT, operator.sub, self, other)

    def __rsub__(self, other: Any) -> Any:
        return _combined(SUBTRACT, operator.sub, other, self)

    def __truediv__(self, other: Any) -> Any:
        return _combined(DIVIDE, _quotient, self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return _combined(DIVIDE, _quotient, other, self)

    def __neg__(self) -> "Term":
        return Term(NEGATE, -float(self.value), Term.site_in_force, (self,))

    def __abs__(self) -> "Term":
        return Term(ABS, abs(float(self.value)), Term.site_in_force, (self,))


def _is_zero(thing: Any) -> bool:
    """A large constant array, such as P, stays plain numbers, and is mostly 0."""
    return type(thing) in (float, int) and thing == 0


def _quotient(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan


def _combined(op: str, function: Any, left: Any, right: Any) -> Any:
    if getattr(right, "ndim", 0) or getattr(left, "ndim", 0):
        return NotImplemented
    parts = as_term(left, Term.site_in_force), as_term(right, Term.site_in_force)
    value = function(float(parts[0].value), float(parts[1].value))
    return Term(op, value, Term.site_in_force, parts)


def as_term(thing: Any, site: Site) -> Term:
    return thing if type(thing) is Term else Term(CONSTANT, thing, site)


def is_equal(one: Any, other: Any) -> bool:
    return one is other or bool(one == other) or (one != one and other != other)


class Contest:
    """Terms that were compared with one another, to find the largest or the least."""

    def __init__(self, site: Site, members: "list[Term]") -> None:
        self.site, self.members = site, members
        self.outcomes: "list[tuple[Term, Term, bool]]" = []  # if by hand: challenger, holder, won
        self.sign = 1  # -1 for the least


class Draw:
    """A test of a random number against a threshold, such as ε."""

    def __init__(self, site: Site, threshold: Term, is_below: bool) -> None:
        self.site, self.threshold, self.is_below = site, threshold, is_below


class Choice:
    """How an action was picked: by a contest, or by chance. `draw` came just before."""

    def __init__(self, site: Site, contest: "Contest | None", draw: "Draw | None") -> None:
        self.site, self.contest, self.draw = site, contest, draw
        self.takes_first = False  # of several that tie
        self.is_weighted = False  # by chances that the script has worked out
        self.caller: "Site | None" = None  # the call that it was returned to
