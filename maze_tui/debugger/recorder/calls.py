"""Follows a number through a call. A library's pure function is called again, on the terms."""

import itertools
import math
from types import FunctionType, MethodType
from typing import Any, Iterator

from . import terms
from .containers import (
    ARRAY,
    KINDS,
    MAPPING,
    OTHER,
    SCALAR,
    SEQUENCE,
    SERIES,
    is_number,
    numpy,
)
from .expressions import HOOKS
from .sites import Site
from .terms import CONSTANT, SAME, Choice, Contest, Term, as_term, is_equal
from .tracer import Tracer

_LIBRARIES = {"builtins", "collections", "copy", "math", "random", "statistics"}
_LIBRARIES |= {"_random", "gym", "gymnasium", "numpy", "pandas", "scipy"}
_GROUPS = {
    "_copied": "float int round around rint item astype nan_to_num copy deepcopy to_numpy tolist "
    "float16 float32 float64 int32 int64 list tuple dict array asarray Series",
    "_repeated": "sum fsum nansum mean fmean nanmean average dot matmul inner outer einsum "
    "tensordot where abs absolute fabs add subtract multiply divide negative reshape flatten "
    "ravel transpose squeeze stack vstack hstack concatenate cumsum flip take expand_dims pad roll",
    "_iterated": "enumerate zip reversed iter items values",
    "_mapped": "map",
    "_selected": "max amax nanmax min amin nanmin argmax nanargmax argmin nanargmin idxmax idxmin",
    "_bounded": "maximum minimum fmax fmin clip",
    "_exponential": "exp softmax expit logsumexp",
    "_drawn": "random rand uniform random_sample randn",
    "_picked": "choice choices randint randrange integers sample",
    "_looked_up": "get setdefault",
    "_position": "index",
    "_changed": "append appendleft pop popleft insert reverse clear extend",
    "_ignored": "len range print str isinstance zeros ones zeros_like ones_like format",
}
_METHODS = {name: method for method, names in _GROUPS.items() for name in names.split()}
_OF_SEVERAL = {"dot", "matmul", "inner", "outer", "einsum", "where"}  # functions of several arrays
_OF_SEVERAL |= {"add", "subtract", "multiply", "divide"}
_EQUIVALENTS = {"fsum": "sum", "nansum": "sum", "nanmean": "mean", "fmean": "mean", "fabs": "abs"}


def _terms_in(shadow: Any) -> "Iterator[Term]":
    if type(shadow) is Term:
        yield shadow
    elif isinstance(shadow, (list, tuple)) or getattr(shadow, "dtype", None) == "O":
        for each in shadow.ravel().tolist() if KINDS[type(shadow)] == ARRAY else shadow:
            yield from _terms_in(each)


def _is_flat_list(shadow: Any) -> bool:
    return isinstance(shadow, list) and not any(isinstance(each, (list, tuple)) for each in shadow)


class Call:
    """A library's call. A method's object counts as its first argument."""

    def __init__(self, site: Site, value: Any) -> None:
        function, count = site.parts[0], len(site.parts) - len(site.detail)
        self.site, self.value, self.name = site, value, function.name
        self.function, self.first_read = function.detail
        self.arguments = site.parts[1:count]
        self.options = dict(zip(site.detail, site.parts[count:]))
        owner = function.parts[0].parts[0] if function.parts[0].kind == "attribute" else None
        self.is_method = bool(owner and owner.value is not None)
        if owner and self.is_method:
            self.arguments = [owner, *self.arguments]

    def option(self, name: str, place: int) -> Any:
        site = self.options.get(name) or next(iter(self.arguments[place:]), None)
        return site.value if site else None


class Calls(Tracer):
    """The follower of calls."""

    def function(self, site: Site, function: Any) -> None:
        self.returned, kind, callee = (0, None), type(function), site.parts[0]
        code = getattr(function, "__code__", None) if kind in (FunctionType, MethodType) else None
        site.name, site.detail = "", (None, len(self.reads))
        if code and HOOKS in code.co_names:
            return
        owner = getattr(function, "__self__", None) if kind.__module__ == "builtins" else None
        is_bound = owner is not None and type(owner).__name__ != "module"
        is_named = kind in (FunctionType, type) or kind.__name__ == "builtin_function_or_method"
        module = (type(owner) if is_bound else function if is_named else kind).__module__
        if isinstance(owner, (set, frozenset, str)):
            site.name = "format"
        elif KINDS[type(owner)] in (SEQUENCE, MAPPING) or str(module).split(".")[0] in _LIBRARIES:
            site.name = getattr(function, "__name__", callee.name)
            site.detail = (None if is_bound else function), len(self.reads)
            if KINDS[type(owner)] == SEQUENCE:
                self.containers.box(owner).terms()  # before it changes

    def call(self, site: Site, value: Any) -> Any:
        if not site.parts[0].detail:  # the burst began within the call
            return self.result_of(site, value)
        call = Call(site, value)
        if call.name in _METHODS:
            return getattr(self, _METHODS[call.name])(call)
        if self.returned[0] == id(value):
            return self.result_of(site, value)
        if hasattr(type(value), "_fields"):
            given = [self.held(each) for each in site.parts[1:]]
            named = dict(zip(site.detail, given[len(call.arguments) :]))
            shadows = given[: len(call.arguments)] + [named[n] for n in value._fields if n in named]
            return self.containers.settle(value, shadows, site)
        return self._unknown(call)

    def _unknown(self, call: Call) -> Any:
        if KINDS[type(call.value)] == OTHER or call.value is None:
            return self.other(call.site, call.value)
        found = self.reads[call.first_read :]
        for site in call.arguments:
            box = self.containers.known(site.value)
            if site.shadow is not None or (box and (box.root.family or box.stored)):
                found += _terms_in(self._listed(site))
        parts = tuple(term for term in found if any(root.family for root in term.sources))
        return self.unfollowed(call.site, call.value, parts)

    def _listed(self, site: Site) -> Any:
        """Return an operand, with an iterator's items in a list."""
        if site.value is not None or site.shadow is None or type(site.shadow) is Term:
            return self.operand(site)
        site.shadow = items = list(itertools.islice(site.shadow, 100_000))
        return [
            each if type(each) is Term or each is None else self._deep(each, site) for each in items
        ]

    def _deep(self, item: Any, site: Site) -> Any:
        has_terms = isinstance(item, (tuple, list)) and any(type(each) is Term for each in item)
        return item if has_terms else self.containers.lift(item, site)

    def _is_known(self, site: Site) -> bool:
        return site.value is not None or site.shadow is not None

    def _finished(self, call: Call, shadow: Any) -> Any:
        if KINDS[type(call.value)] == ARRAY and getattr(shadow, "shape", None) == call.value.shape:
            return shadow
        return self.containers.settle(call.value, shadow, call.site) or self._unless_scalar(call)

    def _unless_scalar(self, call: Call) -> Any:
        return self._unknown(call) if KINDS[type(call.value)] == SCALAR else None

    # One method for each of `_GROUPS`

    def _ignored(self, call: Call) -> Any:
        return self.unfollowed(call.site, call.value)

    def _copied(self, call: Call) -> Any:
        source = next(iter(call.arguments), None)
        if not source or not self._is_known(source):
            return self._unknown(call)
        if isinstance(source.value, str):  # as in float("-inf")
            return self._ignored(call)
        if source.identity == id(call.value) and not source.is_scalar:
            return source.shadow
        if type(source.shadow) is Term and KINDS[type(call.value)] == SCALAR:
            return Term(SAME, call.value, call.site, (source.shadow,))
        is_of_keys = KINDS[type(source.value)] == MAPPING and KINDS[type(call.value)] != MAPPING
        if is_of_keys or getattr(source.value, "size", 0) > 4_096:
            return None
        is_shallow = call.name in ("list", "tuple", "dict", "copy") and source.value is not None
        shadow = self.operand(source, 1) if is_shallow else self._listed(source)
        if KINDS[type(call.value)] == ARRAY:
            shadow = numpy().array(shadow, dtype=object)
        return self._finished(call, shadow)

    def _repeated(self, call: Call) -> Any:
        if not all(map(self._is_known, call.arguments)):
            return self._unknown(call)
        is_shape = call.name in ("reshape", "transpose", "squeeze", "expand_dims", "take", "flip")
        if is_shape and call.arguments[0].shadow is None and call.value.base is not None:
            return None  # a view
        count = len(call.arguments) if call.name in _OF_SEVERAL else 1 + (call.name == "tensordot")
        arguments = [
            self._listed(site) if at < count and not isinstance(site.value, str) else site.value
            for at, site in enumerate(call.arguments)
        ]
        if call.name == "where":
            arguments[0] = call.arguments[0].value
        options = {
            name: self._listed(site) if name == "weights" else site.value
            for name, site in call.options.items()
            if name not in ("dtype", "out", "optimize")
        }
        Term.site_in_force, name = call.site, _EQUIVALENTS.get(call.name, call.name)
        if name in ("abs", "absolute") and type(arguments[0]) is Term:
            return self._finished(call, abs(arguments[0]))
        if name in ("sum", "mean") and _is_flat_list(arguments[0]) and not options:
            total = sum(*arguments) if call.function is sum else sum(arguments[0])
            return self._finished(call, total / len(arguments[0]) if name == "mean" else total)
        np = numpy()
        if call.name.startswith("nan"):
            array = np.asarray(arguments[0], dtype=object)
            arguments[0] = np.where(np.isnan(np.asarray(call.arguments[0].value)), 0.0, array)
        with np.errstate(all="ignore"):
            if call.is_method:
                shadow = getattr(np.asarray(arguments[0]), name)(*arguments[1:], **options)
            else:
                function = call.function if call.function in (sum, abs) else getattr(np, name)
                shadow = function(*arguments, **options)
        return self._finished(call, shadow)

    def _iterated(self, call: Call) -> Any:
        shadows: "list[Any]" = []
        for site in call.arguments[: None if call.name == "zip" else 1]:
            if site.kind == "starred":
                if site.value is None:
                    return None
                shadows += [self.containers.lift(each, site, 1) for each in site.value]
            elif call.is_method or call.name == "reversed":
                if not self._is_known(site):
                    return None
                shadows.append(self.operand(site, 1))
            else:
                shadows.append(itertools.chain(self.shadows_in(site), itertools.repeat(None)))
        if call.is_method:
            is_mapping = type(shadows[0]) is dict
            return iter(getattr(shadows[0], call.name)()) if is_mapping else None
        lengths = [len(site.value) for site in call.arguments if hasattr(site.value, "__len__")]
        lengths = [] if call.arguments[0].kind == "starred" else lengths
        return itertools.islice(call.function(*shadows), min(lengths, default=4_096))

    def _mapped(self, call: Call) -> Any:
        items = (each for site in call.arguments[1:] for each in _terms_in(self._listed(site)))
        op = terms.EXP if call.arguments[0].name == "exp" else terms.OPAQUE
        return iter([Term(op, math.nan, call.site, (each,)) for each in items] or ())

    def _selected(self, call: Call) -> Any:
        """max, argmax and the like."""
        is_index = "arg" in call.name or "idx" in call.name
        sign, first = -1 if "min" in call.name else 1, call.arguments[0]
        if "key" in call.options:
            return self._selected_by_key(call, sign)
        if not self._is_known(first):
            return self._unknown(call)
        if KINDS[type(first.value)] == MAPPING:  # it gives a key
            return Term(terms.INDEX, call.value, call.site)
        is_builtin = call.function in (max, min)
        operands = [self._listed(site) for site in call.arguments[: None if is_builtin else 1]]
        if KINDS[type(call.value)] == SCALAR:
            members = list(_terms_in(operands))
            if "default" in call.options and not members:
                return call.options["default"].shadow
            return self._winner(call.site, call.value, members, sign, is_index)
        if KINDS[type(call.value)] not in (ARRAY, SERIES) or is_builtin:
            return self._unknown(call) if call.value is None else None
        np, axis = numpy(), call.option("axis", 1) or 0
        array = np.moveaxis(np.asarray(operands[0], dtype=object), axis, -1)
        rows = array.reshape(-1, array.shape[-1]).tolist()
        return self._winners(call, rows, sign, is_index)

    def _winners(self, call: Call, rows: Any, sign: int, is_index: bool = False) -> Any:
        shadow = numpy().empty(call.value.size, dtype=object)
        shadow[:] = [
            self._winner(call.site, value, [as_term(t, call.site) for t in row], sign, is_index)
            for value, row in zip(numpy().ravel(call.value).tolist(), rows)
        ]
        return shadow.reshape(call.value.shape)

    def _winner(self, site: Site, value: Any, members: Any, sign: int, is_index: bool) -> Term:
        contest = Contest(site, members)
        contest.sign = sign
        if any(member.sources for member in members):
            self.contest = contest
            self.contests.append(contest)
        if is_index:
            return self._index(site, value, contest)
        winner = next((member for member in members if is_equal(member.value, value)), None)
        if winner is None:  # by rounding
            winner = max(members, key=lambda member: sign * float(member.value))
        term = Term(SAME, value, site, (winner,))
        term.contest = contest
        return term

    def _index(self, site: Site, value: Any, contest: Contest) -> Term:
        term = Term(terms.INDEX, value, site)
        term.choice = Choice(site, contest, self.draw)
        term.choice.takes_first, self.draw = True, None
        return term

    def _selected_by_key(self, call: Call, sign: int) -> Any:
        key, members = call.options["key"], self.reads[call.first_read :]
        if key.kind == "attribute" and key.parts[0].value is not None:  # as in Q[s].get
            row = self.operand(key.parts[0], 1)
            members = list(_terms_in(list(row.values()) if type(row) is dict else row))
        contest = Contest(call.site, members)
        contest.sign = sign
        self.contests.append(contest)
        if KINDS[type(call.value)] == SCALAR:
            return self._index(call.site, call.value, contest)
        if KINDS[type(call.value)] == SEQUENCE and call.arguments[0].shadow is not None:
            for item in self._listed(call.arguments[0]):  # as in Q[s].items()
                values = [each.value if type(each) is Term else each for each in item]
                if len(values) == len(call.value) and all(map(is_equal, values, call.value)):
                    return self.containers.settle(call.value, list(item), call.site)
        return None

    def _bounded(self, call: Call) -> Any:
        operands = [self.operand(site) for site in call.arguments if self._is_known(site)]
        sign = -1 if "min" in call.name else 1
        if is_number(call.value):
            return self._winner(call.site, call.value, list(_terms_in(operands)), sign, False)
        np = numpy()
        arrays = np.broadcast_arrays(*(np.asarray(each, dtype=object) for each in operands))
        return self._winners(call, zip(*(array.ravel().tolist() for array in arrays)), sign)

    def _exponential(self, call: Call) -> Any:
        operand = self._listed(call.arguments[0])
        if is_number(call.value):
            return Term(terms.EXP, call.value, call.site, tuple(_terms_in(operand)))
        return self.elementwise(terms.EXP, call.site, call.value, [operand])

    def _drawn(self, call: Call) -> Any:
        return Term(terms.UNIFORM, call.value, call.site) if is_number(call.value) else None

    def _picked(self, call: Call) -> Any:
        """A pick at random. Just after a maximum, it breaks that one's ties."""
        contest, site = self.contest, call.site
        is_near = contest and contest.site.scopes[-2:] == site.scopes[-2:]
        is_near = is_near and contest and 0 <= site.line - contest.site.line <= 8
        choice = Choice(site, contest if is_near else None, self.draw)
        choice.is_weighted = bool({"p", "weights"} & set(call.options)) or call.name == "choices"
        self.draw = self.contest = None
        if KINDS[type(call.value)] == SCALAR:
            term = Term(CONSTANT, call.value, site)
        elif KINDS[type(call.value)] in (ARRAY, SEQUENCE) and len(call.value) == 1:
            term = Term(CONSTANT, call.value[0], site)
        else:
            return None
        term.choice = choice
        if KINDS[type(call.value)] == ARRAY:
            return numpy().full(call.value.shape, term, dtype=object)
        return self.containers.settle(call.value, term if call.site.is_scalar else [term], site)

    def _looked_up(self, call: Call) -> Any:
        if KINDS[type(call.arguments[0].value)] != MAPPING:
            return self._unknown(call)
        owner, key = call.arguments[:2]
        box = self.containers.box(owner.value)
        if key.value is None:  # an object, which was not kept
            return self.lost(call.site.parts[0].parts[0], call.value)
        if KINDS[type(call.value)] == SCALAR:
            self.reads.append(self.containers.read(box, key.value, call.value, call.site))
            return self.reads[-1]
        if KINDS[type(call.value)] != OTHER:
            self.containers.link(box, key.value, call.value)
        return None

    def _position(self, call: Call) -> Any:
        """As in row.index(max(row))."""
        sought = call.arguments[-1].shadow
        contest = sought.inherited("contest") if type(sought) is Term else None
        return self._index(call.site, call.value, contest) if contest else self._ignored(call)

    def _changed(self, call: Call) -> Any:
        """Do to a list's terms what was done to the list."""
        owner, *arguments = call.arguments
        if KINDS[type(owner.value)] != SEQUENCE or not call.is_method:
            return self._unknown(call)
        box, given = self.containers.box(owner.value), [each.value for each in arguments]
        if call.name == "extend":
            given = [list(self.containers.box(given[0]).terms())]
        elif call.name in ("append", "appendleft", "insert"):
            given[-1] = self.stamped(arguments[-1])
        result = getattr(box.stored, call.name)(*given)
        if call.name == "append":
            self.note_append(call.site, box, given[0])
        return self._finished(call, result) if call.name.startswith("pop") else None

    def stamped(self, site: Site) -> "Term | None":
        """Note when a value, or each field of a record, is put by for later. Return its term."""
        held, now = self.held(site), next(terms.clock)
        if type(held) is Term:
            return self._stamp(held, site, now, 0)
        if KINDS[type(held)] == SEQUENCE and len(held) <= 16:
            box = self.containers.box(held)
            for field, (item, term) in enumerate(zip(held, list(box.terms()))):
                if KINDS[type(item)] == SCALAR:
                    box.put(field, self._stamp(term or as_term(item, site), site, now, field))
        return None

    def _stamp(self, term: Term, site: Site, now: int, field: int) -> Term:
        if term.inherited("stored_at"):
            return term
        stamped = Term(SAME, term.value, site, (term,))
        stamped.stored_at, stamped.field = now, field
        return stamped

    def note_append(self, site: Site, box: Any, term: Any) -> None:
        raise NotImplementedError
