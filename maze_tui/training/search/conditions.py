"""Reads a condition such as `pi[0,down] > 0.9 and episode >= 10`. Nothing in it is run as code."""

import ast
import operator
import re
import unicodedata
import warnings
from collections.abc import Callable
from functools import reduce
from typing import Any

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.learners.updates import Entry
from maze_tui.training.probes import Condition, Probe, Test, differs
from maze_tui.training.timeline import Timeline

EXAMPLE_CONDITIONS = (
    "pi[0,down] > 0.9",
    "Q[3,up] changes",
    "state == 4 and action == down",
    "reward > 0",
)
MOST_CHARACTERS, MOST_BRACKETS = 300, 50

_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_NAMES = {name: name for name in ("state", "action", "reward", "next_state", "episode", "move")}
_NAMES |= {"episodes": "episode", "moves": "move", "step": "move", "steps": "move"}
_SPELLINGS = {"π": "pi", "θ": "theta"}
_CHANGES = " is ..."  # how `changes` is written for Python's parser


def parse_condition(text: str, timeline: Timeline) -> Condition:
    """Raise InputError if `text` is no condition, or names what `timeline` does not have."""
    if len(text) > MOST_CHARACTERS:
        problem = _("A condition may have at most {limit} characters.", limit=MOST_CHARACTERS)
        raise InputError(problem)
    source = " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").casefold().split())
    if source.count("(") > MOST_BRACKETS:
        raise InputError(_("A condition may have at most {limit} brackets.", limit=MOST_BRACKETS))
    source = re.sub(r"(?<![<>=!])=(?!=)", "==", re.sub(r" ?\bchange[sd]\b", _CHANGES, source))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError) as error:
        offset = getattr(error, "offset", 0)
        is_open = "never closed" in str(error)
        raise _unexpected(source[offset - 1 :] if offset and not is_open else "") from None
    compiler = _Compiler(source, tree, timeline)
    test = compiler.test(tree)
    return Condition(frozenset(compiler.probes), test)


def _unexpected(rest: str) -> InputError:
    """Return the error for a condition that goes wrong where `rest` of it begins."""
    examples = "; ".join(EXAMPLE_CONDITIONS)
    if word := re.search(r"[<>=!]=|\w+|[^\s)]|\)$", rest.replace(_CHANGES.strip(), "changes")):
        problem = _(
            "The condition cannot have {word!r} there. Examples: {examples}",
            word=word[0],
            examples=examples,
        )
        return InputError(problem)
    return InputError(_("The condition is not complete. Examples: {examples}", examples=examples))


def _words(name: str) -> str:
    """Return a name without its brackets, commas and quotes. 4.0 is 4."""
    return " ".join(
        word.removesuffix(".0") for word in re.findall(r"[^\s,()\[\]'\"]+", name.casefold())
    )


def _spellings(action: str) -> list[str]:
    """An action that is shown as "0 up" is both 0 and up."""
    return [_words(action)] if action.startswith("(") else [_words(action), *_words(action).split()]


class _Compiler:
    """Turns a syntax tree into a `Test`. Only the nodes that it names are allowed."""

    def __init__(self, source: str, tree: ast.expr, timeline: Timeline) -> None:
        self._source, self._world, self._tables = source.encode(), timeline.maze, timeline.tables()
        self.probes: set[Probe] = set()
        self._own_tables = timeline.table_names
        self._states = {_words(name): state for state, name in enumerate(self._world.own_names)}
        self._actions = {
            spelling: action
            for action, name in enumerate(self._world.action_names)
            for spelling in (*_spellings(name), _words(_(name)))
        }
        # Beside an action, "state" is where that was taken. Alone, it is where the agent arrives.
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        is_of_move = "action" in used or "next_state" in used
        self._names = _NAMES if is_of_move else _NAMES | {"state": "next_state"}

    def test(self, node: ast.expr) -> Test:
        match node:
            case ast.BoolOp(op, values):
                tests = list(map(self.test, values))
                join = operator.and_ if isinstance(op, ast.And) else operator.or_
                return lambda before, after: reduce(join, (test(before, after) for test in tests))
            case ast.UnaryOp(ast.Not(), operand):
                denied = self.test(operand)
                return lambda before, after: denied(before, after) ^ True
            case ast.Compare(left, [ast.Is()], [ast.Constant(value)]) if value is Ellipsis:
                probe = self._term(left)
                if not isinstance(probe, float):
                    return lambda before, after: differs(before[probe], after[probe])
            case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
                return self._comparison(left, _COMPARISONS[type(op)], right)
            case ast.Compare(_, [op, _, *_], [left, *_]) | ast.Compare(left, [op], _):
                pass
            case _:
                self._term(left := node)
        raise _unexpected(self._source[left.end_col_offset :].decode())

    def _comparison(self, first: ast.expr, compare: Any, second: ast.expr) -> Test:
        left = self._term(first)
        right = self._compared_with(left, second, must_exist=compare is operator.eq)
        return lambda before, after: compare(
            left if isinstance(left, float) else after[left],
            right if isinstance(right, float) else after[right],
        )

    def _compared_with(
        self, left: Probe | float, node: ast.expr, must_exist: bool
    ) -> Probe | float:
        """Beside a state or an action, the world's own names come first."""
        word = _words(ast.unparse(node))
        if word in self._names or isinstance(node, ast.Subscript):
            return self._term(node)
        is_named = must_exist or isinstance(node, ast.Name | ast.Tuple)
        if left == "action" and (is_named or word in self._actions):
            return float(self._action(word))
        if isinstance(node, ast.Name) and word in self._actions and word not in self._states:
            raise _unexpected(word)
        if left in ("state", "next_state") and (is_named or word in self._states):
            return float(self._state(word))
        return self._term(node)

    def _term(self, node: ast.expr) -> Probe | float:
        probe: Probe
        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.UnaryOp(
                ast.USub() | ast.UAdd() as sign, ast.Constant(int() | float() as size)
            ):
                return -float(size) if isinstance(sign, ast.USub) else float(size)
            case ast.Name(name) if name in self._names:
                probe = self._names[name]
            case ast.Name(name) if name in self._actions:
                return float(self._actions[name])
            case ast.Name(name) if re.fullmatch("s[0-9]+", name):
                return float(name[1:])
            case ast.Subscript():
                probe = self._entry(node)
            case ast.BinOp(left):
                raise _unexpected(self._source[left.end_col_offset :].decode())
            case _:
                raise _unexpected(ast.unparse(node))
        self.probes.add(probe)
        return probe

    def _entry(self, node: ast.Subscript) -> Entry:
        """`Q[(1, 4), up]`, `Q[1, 4, up]` and `Q[1][4][up]` are the same."""
        keys: list[ast.expr] = []
        inner: ast.expr = node
        while isinstance(inner, ast.Subscript):
            keys[:0] = inner.slice.elts if isinstance(inner.slice, ast.Tuple) else [inner.slice]
            inner = inner.value
        table, words = self._table(ast.unparse(inner)), [_words(ast.unparse(key)) for key in keys]
        is_by_action = len(self._tables[table].row(self._world.start)) > 1
        if len(keys) <= is_by_action or (len(keys) > 1 + is_by_action and not self._states):
            end = keys[min(len(keys) - 1, is_by_action)].end_col_offset if keys else 0
            raise _unexpected(self._source[end:].decode())
        state = self._state(" ".join(words[: len(words) - is_by_action]))
        action = self._action(words[-1]) if is_by_action else 0
        if is_by_action and action not in self._world.actions[state]:
            raise InputError(
                _(
                    "The action {action} does not exist in {state}.",
                    action=_(self._world.action_names[action]),
                    state=self._world.state_name(state),
                )
            )
        return Entry(table, state, action)

    def _table(self, word: str) -> str:
        for name in self._tables:
            own = self._own_tables.get(name, name).casefold()
            if word in (name.casefold(), _SPELLINGS.get(name), own, own.rpartition(".")[2]):
                return name
        names = ", ".join(_SPELLINGS.get(name, name) for name in self._tables)
        raise InputError(
            _("There is no table {name!r}. The tables are: {names}.", name=word, names=names)
        )

    def _state(self, word: str) -> int:
        digits, names = word.removeprefix("s"), self._world.own_names or range(self._world.cells)
        for spelling in (each for each in (word, digits) if each in self._states):
            return self._states[spelling]
        has_own_numbers = any(name.isdecimal() for name in self._world.own_names)
        if has_own_numbers or not (digits.isdecimal() and int(digits) < len(names)):
            problem = N_("There is no state {name!r}. The states are {first} to {last}.")
            raise InputError(_(problem, name=word, first=names[0], last=names[-1]))
        return int(digits)

    def _action(self, word: str) -> int:
        if word in self._actions:
            return self._actions[word]
        if not (word.isdecimal() and int(word) < self._world.action_count):
            names = ", ".join(map(_, self._world.action_names))
            raise InputError(
                _("There is no action {name!r}. The actions are: {names}.", name=word, names=names)
            )
        return int(word)
