"""A site is one statement or expression of the user's code, to which a hook is attached."""

import ast
import re
from typing import Any

PLAIN, TRACED, WATCHED = 0, 1, 2  # the form in which a statement runs next


class Site:
    """Its place in the source, its parts, and what it came to when it last ran under tracing."""

    value: Any = None  # only numbers, text and containers: a file must close when it would have
    is_scalar = False
    identity = 0  # the id of that value, whatever it was
    shadow: Any = None  # a `Term`, or something of the value's shape that holds them
    serial = 0  # when that was
    values: "dict[int, Any]" = {}  # noqa: RUF012 - of a statement: what its sites came to
    family: Any = None  # of the containers that it writes
    reads_from: Any = None  # the table that it has been seen to read
    call: "Site | None" = None  # the call of which it is an argument
    test: "Site | None" = None  # of the `if` around a statement
    across: Any = None  # the box and key of the attribute that is about to be read from it
    attribute = ""  # its name
    name = ""  # a variable, an attribute or an operator
    detail: Any = None
    last_root: Any = None
    outcome: Any = None  # a function that reads the next state and the reward from its frame

    def __init__(self, number: int, kind: str, file: str, node: Any, statement: Any) -> None:
        self.number, self.kind, self.file, self.node = number, kind, file, node
        self.statement: Site = statement or self
        self.parts: "list[Site]" = []
        self.places: "dict[tuple[int, int], int]" = {}  # by the instruction that called it
        self.scopes: "tuple[Any, ...]" = statement.scopes if statement else ()  # innermost first

    @property
    def line(self) -> int:
        return int(self.node.lineno)

    @property
    def dotted_name(self) -> str:
        """`agent.q`, as far as it is made of names."""
        names, node = [], self.node
        while isinstance(node, ast.Attribute):
            names.append(node.attr)
            node = node.value
        return ".".join([node.id, *names[::-1]] if isinstance(node, ast.Name) else names[::-1])

    @property
    def is_shown(self) -> bool:
        """Whether its value helps to read its line."""
        return self.kind in ("variable", "attribute", "item", "call", "operation", "either")

    @property
    def root_name(self) -> str:
        """Of a statement: `agent.q`, if it stores to `agent.q.loc[s, a]`."""
        node = self.detail
        while isinstance(node, ast.Subscript):
            node = node.value
        name = Site(0, "", "", node, None).dotted_name
        return re.sub(r"\.i?(loc|at)$", "", name)

    def forget(self) -> None:
        self.value = self.shadow = None
        self.values = {}
        if self.kind in ("element", "function", "store_item"):
            self.detail = None

    def describe(self) -> "dict[str, Any]":
        ends = [getattr(self.node, name, None) for name in ("end_lineno", "end_col_offset")]
        return {
            "number": self.number,
            "file": self.file,
            "span": [self.line, self.node.col_offset, *ends],
            "role": self.kind,
            "name": self.dotted_name,
            "statement": self.statement.number,
        }
