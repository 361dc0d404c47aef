"""Gives an expression its traced form. See `rewrite`."""

import ast
import copy
import sys
from typing import Any

from .sites import TRACED, Site

HOOKS = "_@maze_tui"  # no name of the user's can be this, and `import *` passes it over
_KINDS = {
    **dict.fromkeys(("Constant", "Num", "Str", "NameConstant"), "constant"),
    **dict.fromkeys(("BinOp", "UnaryOp"), "operation"),
    **dict.fromkeys(("IfExp", "BoolOp"), "either"),
    **dict.fromkeys(("Tuple", "List", "Dict"), "display"),
    **dict.fromkeys(("ListComp", "DictComp", "SetComp", "GeneratorExp"), "comprehension"),
    "Name": "variable",
    "Attribute": "attribute",
    "Subscript": "item",
    "Compare": "comparison",
    "Call": "call",
}
_OPERANDS = ("left", "right", "operand", "comparators", "body", "orelse", "values", "elts", "value")


def call_hook(name: str, number: int, *arguments: Any) -> Any:
    call = ast.Call(hook(name), [ast.Constant(number), *arguments], [])
    return ast.copy_location(call, arguments[0]) if arguments else call


def hook(name: str) -> Any:
    return ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())


def changed(node: Any, **fields: Any) -> Any:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


class Expressions(ast.NodeTransformer):
    """The maker of sites, and of the hooks that report to them."""

    def __init__(self, file: str, sites: "list[Site]") -> None:
        self.file, self.sites = file, sites
        self.scopes: "tuple[Any, ...]" = (file,)
        self.statement: Any = None
        self.test: Any = None  # of the `if` whose body is being rewritten
        self.branches: "dict[int, Site]" = {}  # of `x if c else y`, by the id of x or y

    def new_site(self, kind: str, node: Any) -> Site:
        site = Site(len(self.sites), kind, self.file, node, self.statement)
        site.scopes = self.scopes
        self.sites.append(site)
        return site

    def begin_statement(self, node: Any) -> Site:
        self.statement = None
        self.statement = site = self.new_site("statement", node)
        site.test = self.test
        return site

    # The choice of form

    def mode_of(self, site: Site) -> Any:
        return ast.Subscript(hook("modes"), self.index(ast.Constant(site.number)), ast.Load())

    def is_traced(self, site: Site) -> Any:
        is_due = ast.Compare(self.mode_of(site), [ast.Eq()], [ast.Constant(TRACED)])
        return ast.BoolOp(ast.And(), [is_due, call_hook("begin", site.number)])

    def either(self, statement: Site, traced: Any, node: Any) -> Any:
        choice = ast.IfExp(self.is_traced(statement), traced, self.plain(node))
        return ast.copy_location(choice, node)

    def plain(self, node: Any) -> Any:
        """Return the plain form. It changes `node`, so make the traced form first."""
        return self.visit(node)

    def visit_Lambda(self, node: Any) -> Any:
        """It may outlive the form in which it was made, so its body has both."""
        outer, self.scopes = (self.scopes, self.statement), (node, *self.scopes)
        statement = self.begin_statement(node)
        traced = self.after(self.parameters(node), self.wrapped("result", node.body)[0])
        node.body = self.either(statement, traced, node.body)
        self.scopes, self.statement = outer
        return node

    def visit_IfExp(self, node: Any) -> Any:
        """A branch that has never been traced asks for it, as a statement does."""
        self.generic_visit(node)
        for field in "body", "orelse":
            branch = getattr(node, field)
            if id(branch) in self.branches:
                setattr(node, field, self.after(self.is_traced(self.branches[id(branch)]), branch))
        return node

    def visit_Call(self, node: Any) -> Any:
        self.generic_visit(node)
        node.args = self.arguments_of(node, node.args)
        return node

    def arguments_of(self, call: Any, arguments: "list[Any]") -> "list[Any]":
        """The text that `exec` runs is the user's code too."""
        is_exec = getattr(call.func, "id", "") == "exec" and arguments
        if is_exec and not isinstance(arguments[0], ast.Starred):
            return [ast.Call(hook("compiled"), arguments[:1], []), *arguments[1:]]
        return arguments

    def after(self, first: Any, value: Any) -> Any:
        pair = ast.Tuple([first, value], ast.Load())
        return ast.Subscript(pair, self.index(ast.Constant(1)), ast.Load())

    # The traced form

    def observed(self, node: Any) -> "tuple[Any, Site]":
        """Return the traced form of an expression, and its site."""
        if isinstance(node, ast.Starred):
            value, site = self.wrapped("starred", node.value)
            return changed(node, value=value), site
        site = self.new_site(_KINDS.get(type(node).__name__, "other"), node)
        operator = getattr(node, "op", None) or getattr(node, "ops", [None])[0]
        site.name = getattr(node, "id", getattr(node, "attr", type(operator).__name__))
        if site.kind == "item":
            (container, container_site), (key, key_site) = self.observed(node.value), self.key(node)
            site.parts = [container_site, key_site]
            new = changed(node, value=container, slice=self.index(key))
        elif site.kind == "call":
            new = self.call(node, site)
        elif site.kind == "comprehension":
            new = self.comprehension(node, site)
        elif site.kind in ("other", "constant"):
            new = node
        else:
            new = changed(node, **self.operands(node, site))
        if isinstance(node, ast.Attribute):
            site.parts[0].attribute = node.attr
        if isinstance(node, ast.IfExp):
            new.test = self.observed(node.test)[0]
            self.branches.update(zip((id(node.body), id(node.orelse)), site.parts))
        return call_hook("see", site.number, new), site

    def operands(self, node: Any, site: Site) -> "dict[str, Any]":
        fields = {}
        for field in (field for field in _OPERANDS if field in node._fields):
            old = getattr(node, field)
            pairs = [self.observed(each) for each in (old if isinstance(old, list) else [old])]
            site.parts += [part for _, part in pairs]
            fields[field] = [new for new, _ in pairs] if isinstance(old, list) else pairs[0][0]
        return fields

    def wrapped(self, kind: str, node: Any) -> "tuple[Any, Site]":
        """Return the traced form of an expression that has a part to play: `kind`."""
        inner, part = self.observed(node)
        site = self.new_site(kind, node)
        site.parts = [part]
        return call_hook("see", site.number, inner), site

    def call(self, node: Any, site: Site) -> Any:
        function, function_site = self.wrapped("function", node.func)
        arguments = [self.observed(each) for each in node.args]
        keywords = [self.observed(each.value) for each in node.keywords]
        site.parts = [function_site, *(part for _, part in arguments + keywords)]
        site.detail = [each.arg for each in node.keywords]
        site.parts[-1].call = site
        return changed(
            node,
            func=function,
            args=self.arguments_of(node, [new for new, _ in arguments]),
            keywords=[changed(old, value=new) for old, (new, _) in zip(node.keywords, keywords)],
        )

    def comprehension(self, node: Any, site: Site) -> Any:
        outer, self.scopes = self.scopes, (node, *self.scopes)
        generators = [
            each
            if each.is_async
            else changed(
                each,
                iter=self.iterated(each.iter, each.target),
                ifs=[self.observed(test)[0] for test in each.ifs],
            )
            for each in node.generators
        ]
        field = "value" if isinstance(node, ast.DictComp) else "elt"
        element, element_site = self.wrapped("element", getattr(node, field))
        site.parts, self.scopes = [element_site], outer
        return changed(node, generators=generators, **{field: element})

    def iterated(self, node: Any, target: Any) -> Any:
        inner, part = self.observed(node)
        site = self.new_site("loop", node)
        site.parts, site.detail = [part], self.pattern(target)
        return call_hook("each", site.number, inner)

    def pattern(self, target: Any) -> Any:
        """Return the name that a target binds, a list of such patterns, or None."""
        if isinstance(target, (ast.Tuple, ast.List)):
            return [self.pattern(each) for each in target.elts]
        return target.id if isinstance(target, ast.Name) else None

    def parameters(self, function: Any) -> Any:
        arguments = function.args
        listed = [*getattr(arguments, "posonlyargs", ()), *arguments.args, *arguments.kwonlyargs]
        site = self.new_site("parameters", function)
        site.detail = [each.arg for each in listed]
        names: "list[Any]" = [ast.Name(name, ast.Load()) for name in site.detail]
        return call_hook("see", site.number, ast.Tuple(names, ast.Load()))

    # Subscripts

    def key(self, subscript: Any) -> "tuple[Any, Site]":
        """Return the traced form of a subscript's key, as an expression, and its site."""
        site, key = self.new_site("key", subscript), self.unindexed(subscript.slice)
        field = next((name for name in ("elts", "dims") if name in key._fields), None)
        is_tuple = field and not isinstance(key, (ast.List, ast.Set))
        parts = []
        for part in getattr(key, field or "") if is_tuple else [key]:
            if isinstance(part, ast.Slice):
                new, part_site = part, self.new_site("other", subscript)
            else:
                new, part_site = self.observed(self.unindexed(part))
            parts.append(self.index(new) if type(part).__name__ == "Index" else new)
            site.parts.append(part_site)
        new = changed(key, **{field or "": parts}) if is_tuple else parts[0]
        return call_hook("see", site.number, self.key_as_value(new)), site

    def key_as_value(self, key: Any) -> Any:
        """A slice can be written only between brackets."""
        key = self.unindexed(key)
        parts = [key, *getattr(key, "elts", ()), *getattr(key, "dims", ())]
        if any(isinstance(part, ast.Slice) for part in parts):
            return ast.Subscript(hook("keys"), key, ast.Load())
        return key

    def index(self, key: Any) -> Any:
        return ast.Index(key) if sys.version_info < (3, 9) else key

    def unindexed(self, key: Any) -> Any:
        return key.value if type(key).__name__ == "Index" else key
