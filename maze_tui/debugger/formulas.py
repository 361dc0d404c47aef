"""The script's own statements, with the numbers of one update beside their names."""

import ast
import operator
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from maze_tui.debugger.trace import Key, Site, Trace
from maze_tui.debugger.updates import Update

Values = Mapping[int, Any]  # by site
_LEAVES = ("variable", "attribute", "item", "call")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda base, power: float(base) ** power,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}


def value_text(value: Any, digits: int = 6) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(value_text, value))})"
    if isinstance(value, float):
        return f"{value + 0.0:.{digits if abs(value) < 10**digits else 6}g}"
    return repr(value)


def key_text(key: Key) -> str:
    """Return a state as the script would write it."""
    return str(key[0]) if len(key) == 1 else value_text(key)


class Statement:
    """A statement, on one line. Its leaves are its outermost names, subscripts and calls."""

    def __init__(self, trace: Trace, sites: tuple[int, ...]) -> None:
        self.number = trace.sites[sites[0]].statement
        self.site = whole = trace.sites[self.number]
        self._code = trace.text_of(whole).replace("\\", " ").encode()
        self._tree: Any = None
        with suppress(SyntaxError, ValueError, IndexError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._tree = ast.parse(self._code).body[0]
        targets = getattr(self._tree, "targets", None) or [getattr(self._tree, "target", None)]
        self._target: Any = targets[-1]

        def offset(line: int, column: int) -> int:
            return len(trace.text_of(whole._replace(last_line=line, last_column=column)).encode())

        self._spans = {
            number: (offset(site.line, site.column), offset(site.last_line, site.last_column))
            for number in sites
            if (site := trace.sites[number]).last_line and site.last_column
        }
        self.leaves: list[int] = []
        end = self._target.end_col_offset if self._target else 0
        for number, span in sorted(self._spans.items(), key=lambda p: (p[1][0], -p[1][1])):
            if trace.sites[number].role in _LEAVES and span[0] >= end:
                self.leaves.append(number)
                end = span[1]

    @property
    def is_arithmetic(self) -> bool:
        """Whether it works out one number, unlike `s, r, done = env.step(a)`."""
        ends = self._target, getattr(self._tree, "value", None)
        has_result = self._target or isinstance(self._tree, ast.Return)
        return bool(has_result) and not any(isinstance(each, ast.Tuple | ast.List) for each in ends)

    def covers(self, site: Site) -> bool:
        last = self.site.last_line or self.site.line
        return site.file == self.site.file and self.site.line <= site.line <= last

    @property
    def target(self) -> str:
        return self._code[: self._target.end_col_offset].decode() if self._target else ""

    def code_of(self, leaf: int) -> str:
        return self._code[slice(*self._spans[leaf])].decode()

    def pieces(self, texts: Mapping[int, str], target: str = "") -> list[tuple[str, str]]:
        """Return its code in pieces, each with the text of its value, or with none."""
        marks = [(self._spans[leaf], texts.get(leaf, "")) for leaf in self.leaves]
        if self._target:
            marks.insert(0, ((0, self._target.end_col_offset), target))
        pieces, done = [], 0
        for (begin, end), text in marks:
            pieces += [(self._code[done:begin], ""), (self._code[begin:end], text)]
            done = end
        pieces.append((self._code[done:], ""))
        return [(_tidied(code.decode()), text) for code, text in pieces if code]

    def result(self, values: Values, old: float | None = None) -> Any:
        """Return what it comes to, or None. An augmented assignment needs the `old` value."""
        known = {self._spans[site]: value for site, value in values.items() if site in self._spans}
        with suppress(ArithmeticError, TypeError, KeyError, AttributeError):
            value = _evaluated(self._tree.value, known)
            is_augmented = isinstance(self._tree, ast.AugAssign)
            return _OPERATORS[type(self._tree.op)](old, value) if is_augmented else value
        return None


def _tidied(code: str) -> str:
    """Return `code` with single spaces."""
    return " ".join(f"x{code}x".split())[1:-1]


def _evaluated(node: Any, known: dict[tuple[int, int], Any]) -> Any:
    """Do the arithmetic between known values. Nothing of the script's is called."""
    if (span := (node.col_offset, node.end_col_offset)) in known:
        return known[span]
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](_evaluated(left, known), _evaluated(right, known))
        case ast.UnaryOp(op, operand):
            return _OPERATORS[type(op)](_evaluated(operand, known))
        case ast.IfExp(_, body, orelse):
            branches = body, orelse
            ran = [
                b
                for b in branches
                if any(b.col_offset <= at < (b.end_col_offset or 0) for at, _ in known)
            ]
            plain = [b for b in branches if isinstance(b, ast.Constant | ast.UnaryOp)]
            if len(ran or plain) == 1:
                return _evaluated((ran or plain)[0], known)
    raise KeyError(span)


def filled_in(trace: Trace, update: Update, site: Site) -> str:
    """Return the statement that has `site`, with its numbers. It is empty if they are not known."""
    for values in map(dict, filter(None, update.lines)):
        statement = Statement(trace, tuple(values))
        if statement.covers(site) and statement.leaves:
            target = trace.label(update.entry) if statement.number == update.site else ""
            pieces = statement.pieces({n: value_text(each) for n, each in values.items()}, target)
            return "".join(text or code for code, text in pieces)
    return ""
