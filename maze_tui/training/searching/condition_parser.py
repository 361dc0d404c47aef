"""Reads a condition such as `pi[0,down] > 0.9 and episode >= 10`. Nothing in it is run as code."""

import operator
import re
import unicodedata
from collections.abc import Callable
from functools import reduce

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.training.searching.condition_terms import Condition, Entry, Probe, Test, differs
from maze_tui.training.timeline import Timeline

EXAMPLES = ("pi[0,down] > 0.9", "Q[3,up] changes", "state == 4 and action == down", "reward > 0")
MOST_CHARACTERS, MOST_BRACKETS = 300, 50

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_TOKEN = re.compile(rf"{_NUMBER.pattern}|[<>=!]=|\w+|\S", re.IGNORECASE)
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "=": operator.eq,
    "!=": operator.ne,
}
_NAMES = {name: name for name in ("state", "action", "reward", "next_state", "episode", "move")}
_NAMES |= {"episodes": "episode", "moves": "move", "step": "move", "steps": "move"}
_SPELLINGS = {"π": "pi", "θ": "theta"}


def parse_condition(text: str, timeline: Timeline) -> Condition:
    """InputError if it is not one, or names what `timeline` does not have."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            _("A condition may have at most {limit} characters.", limit=MOST_CHARACTERS)
        )
    if unicodedata.normalize("NFKC", text).count("(") > MOST_BRACKETS:
        raise InputError(_("A condition may have at most {limit} brackets.", limit=MOST_BRACKETS))
    parser = _Parser(text, timeline)
    test = parser.either()
    if parser.next:
        raise parser.confusion()
    return Condition(text.strip(), frozenset(parser.probes), test)


class _Parser:
    def __init__(self, text: str, timeline: Timeline) -> None:
        plain = unicodedata.normalize("NFKC", text).replace("−", "-").casefold()
        self.words: list[str] = _TOKEN.findall(plain)
        self.world = timeline.maze
        self.tables = timeline.tables()
        self.probes: set[Probe] = set()
        self.actions = {
            spelling.casefold(): action
            for action, name in enumerate(self.world.action_names)
            for spelling in (name, _(name))
        }
        # Beside an action, "state" is where that was taken. Alone, it is where the agent arrives.
        is_of_move = "action" in self.words or "next_state" in self.words
        self.names = _NAMES if is_of_move else _NAMES | {"state": "next_state"}

    @property
    def next(self) -> str:
        return self.words[0] if self.words else ""

    def accept(self, word: str) -> bool:
        return self.next == word and bool(self.words.pop(0))

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.confusion()

    def confusion(self) -> InputError:
        examples = "; ".join(EXAMPLES)
        if not self.next:
            return InputError(
                _("The condition is not complete. Examples: {examples}", examples=examples)
            )
        return InputError(
            _(
                "The condition cannot have {word!r} there. Examples: {examples}",
                word=self.next,
                examples=examples,
            )
        )

    def either(self) -> Test:
        return self._joined("or", operator.or_, self.both)

    def both(self) -> Test:
        return self._joined("and", operator.and_, self.single)

    def _joined(self, word: str, join: Callable[..., object], part: Callable[[], Test]) -> Test:
        tests = [part()]
        while self.accept(word):
            tests.append(part())
        if len(tests) == 1:
            return tests[0]
        return lambda before, after: reduce(join, (test(before, after) for test in tests))

    def single(self) -> Test:
        if self.accept("not"):
            denied = self.single()
            return lambda before, after: denied(before, after) ^ True
        if self.accept("("):
            inner = self.either()
            self.expect(")")
            return inner
        left = self.operand()
        if not isinstance(left, float) and (self.accept("changes") or self.accept("changed")):
            return lambda before, after: differs(before[left], after[left])
        if self.next not in _COMPARISONS:
            raise self.confusion()
        compare = _COMPARISONS[self.words.pop(0)]
        is_name = self.next.isalpha() and self.next not in self.names and self.words[1:2] != ["["]
        if left == "action" and is_name:
            self._action(self.next)
        elif self.next in self.actions and is_name:
            raise self.confusion()  # only an action can be compared with an action's name
        right = self.operand()
        if left in ("state", "next_state") and isinstance(right, float):
            self._check_equality(compare, right, self._state)
        if left == "action" and isinstance(right, float):
            self._check_equality(compare, right, self._action)
        return lambda before, after: compare(
            left if isinstance(left, float) else after[left],
            right if isinstance(right, float) else after[right],
        )

    def _check_equality(self, compare: object, number: float, check: Callable[[str], int]) -> None:
        if compare is operator.eq:
            check(f"{number:.0f}" if number.is_integer() else str(number))

    def operand(self) -> Probe | float:
        word = self.next
        probe: Probe
        if self.words[1:2] == ["["]:
            probe = self.entry()
        elif word in self.names:
            probe = self.names[self.words.pop(0)]
        elif word in self.actions:
            return float(self.actions[self.words.pop(0)])
        elif _NUMBER.fullmatch(word.removeprefix("s")):
            return float(self.words.pop(0).removeprefix("s"))
        else:
            raise self.confusion()
        self.probes.add(probe)
        return probe

    def entry(self) -> Entry:
        table = self._table(self.words.pop(0))
        self.expect("[")
        state = self._state(self._index())
        if len(self.tables[table].row(self.world.start)) == 1:
            self.expect("]")
            return Entry(table, state, 0)
        if self.accept("]"):
            self.expect("[")
        else:
            self.expect(",")
        action = self._action(self._index())
        self.expect("]")
        if action not in self.world.actions[state]:
            raise InputError(
                _(
                    "The action {action} does not exist in S{state}.",
                    action=_(self.world.action_names[action]),
                    state=state,
                )
            )
        return Entry(table, state, action)

    def _index(self) -> str:
        if not self.next:
            raise self.confusion()
        return self.words.pop(0)

    def _table(self, word: str) -> str:
        for name in self.tables:
            if word in (name.casefold(), _SPELLINGS.get(name)):
                return name
        names = ", ".join(_SPELLINGS.get(name, name) for name in self.tables)
        raise InputError(
            _("There is no table {name!r}. The tables are: {names}.", name=word, names=names)
        )

    def _state(self, word: str) -> int:
        digits = word.removeprefix("s")
        if not (digits.isdecimal() and int(digits) < self.world.cells):
            raise InputError(
                _(
                    "There is no state {name!r}. The states are 0 to {last}.",
                    name=word,
                    last=self.world.cells - 1,
                )
            )
        return int(digits)

    def _action(self, word: str) -> int:
        if word in self.actions:
            return self.actions[word]
        if not (word.isdecimal() and int(word) < self.world.action_count):
            names = ", ".join(map(_, self.world.action_names))
            raise InputError(
                _("There is no action {name!r}. The actions are: {names}.", name=word, names=names)
            )
        return int(word)
