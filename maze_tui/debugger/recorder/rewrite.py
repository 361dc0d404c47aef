"""Rewrites the user's code, as pytest does for `assert`, so that each statement has two forms.

The plain form is the statement as it was written. In the traced form, each expression `x` stands
as `see(site, x)`, which returns `x`: the script still does every operation itself. A statement
that stores to a subscript has a third form, which only logs the write.
"""

import ast
import re
from typing import Any

from .expressions import HOOKS, Expressions, call_hook, changed, hook
from .sites import Site

_COMPILED = re.compile("jit|vectorize|stencil|cfunc|compile|kernel|^function$|^script$")
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def rewrite(tree: Any, file: str, sites: "list[Site]", attributes: "set[str]") -> Any:
    """Rewrite `tree` in place. It adds its sites, and the attributes that it sets from outside."""
    if isinstance(tree, ast.Module):
        tree.body = _Statements(file, sites, attributes, tree).block(tree.body)
        for at, node in enumerate(tree.body):
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                # As a global, the hooks go along when a function is pickled for another process.
                keep = ast.Assign([ast.Name(HOOKS, ast.Store())], ast.Name(HOOKS, ast.Load()))
                tree.body.insert(at, ast.copy_location(keep, node))
                break
    return ast.fix_missing_locations(tree)


def _last_name(node: Any) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    return str(getattr(node, "attr", getattr(node, "id", "")))


class _Statements(Expressions):
    """The rewriter of one file or cell."""

    def __init__(self, file: str, sites: "list[Site]", attributes: "set[str]", tree: Any) -> None:
        super().__init__(file, sites)
        self.attributes = attributes
        self.before: "list[Any]" = []  # hooks around the assignment that is being rewritten
        self.later: "list[Any]" = []
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args)
        self.compiled = {_last_name(c.args[0]) for c in calls if _COMPILED.search(_last_name(c))}

    def block(self, nodes: "list[Any]", is_class: bool = False) -> "list[Any]":
        return [new for node in nodes for new in self.rewritten(node, is_class)]

    def rewritten(self, node: Any, is_class: bool) -> "list[Any]":
        if isinstance(node, _FUNCTIONS):
            self.function(node)
            return [node]
        if not is_class:  # a hook there could become a member of an Enum
            if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.value:
                return [self.assignment(node)]
            self.header(node)
        outer, self.test = (
            self.test,
            self.tested if isinstance(node, ast.If) and not is_class else None,
        )
        for field in _BLOCKS:
            if isinstance(getattr(node, field, None), list):
                is_in_class = is_class or isinstance(node, ast.ClassDef)
                setattr(node, field, self.block(getattr(node, field), is_in_class))
        self.test = outer
        return [node]

    def function(self, node: Any) -> None:
        is_decorated = any(_COMPILED.search(_last_name(each)) for each in node.decorator_list)
        if is_decorated or node.name in self.compiled:  # a compiler could not read the hooks
            self.begin_statement(node).kind = "compiled"
            return
        outer, self.scopes = self.scopes, (node, *self.scopes)
        statement = self.begin_statement(node)
        enter = ast.BoolOp(ast.And(), [self.is_traced(statement), self.parameters(node)])
        first = 0 if ast.get_docstring(node) is None else 1
        rest = self.block(node.body[first:])
        node.body = [*node.body[:first], ast.copy_location(ast.Expr(enter), node), *rest]
        self.scopes = outer

    def header(self, node: Any) -> None:
        """Give two forms to the one expression that a statement has."""
        if isinstance(node, (ast.If, ast.While)):
            statement = self.tested = self.begin_statement(node.test)
            assigned = (each for each in node.body if isinstance(each, ast.Assign))
            names = (name for each in assigned for name in ast.walk(each))
            statement.detail = {
                _last_name(name) for name in names if isinstance(getattr(name, "ctx", 0), ast.Store)
            }
            node.test = self.either(statement, self.observed(node.test)[0], node.test)
        elif isinstance(node, ast.For):
            statement = self.begin_statement(node.iter)
            node.iter = self.either(statement, self.iterated(node.iter, node.target), node.iter)
        elif isinstance(node, ast.Return) and node.value:
            statement = self.begin_statement(node)
            node.value = self.either(statement, self.wrapped("result", node.value)[0], node.value)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield) and node.value.value:
            statement, given = self.begin_statement(node), node.value.value
            node.value.value = self.either(statement, self.observed(given)[0], given)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            statement, call = self.begin_statement(node), node.value
            traced = self.observed(call)[0]
            if isinstance(call.func, ast.Attribute) and call.func.attr == "append":
                owner = call_hook("appending", statement.number, call.func.value)
                noted = changed(call, func=changed(call.func, value=owner))
                watched = call_hook("appended", statement.number, noted)
                traced = ast.IfExp(self.is_traced(statement), traced, watched)
                node.value = ast.IfExp(self.mode_of(statement), traced, self.plain(call))
            else:
                node.value = self.either(statement, traced, call)

    def assignment(self, node: Any) -> Any:
        statement = self.begin_statement(node)
        targets = getattr(node, "targets", None) or [node.target]
        value, source = self.observed(node.value)
        self.before, self.later = [], []
        if any(isinstance(target, (ast.Tuple, ast.List)) for target in targets):
            source, whole = self.new_site("unpacking", node.value), source
            source.parts, value = [whole], call_hook("see", source.number, value)
        operator = type(node.op).__name__ if isinstance(node, ast.AugAssign) else ""
        new_targets = [self.target(target, source, operator) for target in targets]
        traced = [*self.before, self.with_targets(node, new_targets, value), *self.later]
        node.value = self.plain(node.value)
        watched = self.watched(node, targets, statement)
        slow = ast.If(self.is_traced(statement), traced, watched)
        return ast.copy_location(ast.If(self.mode_of(statement), [slow], [node]), node)

    def with_targets(self, node: Any, targets: "list[Any]", value: Any) -> Any:
        if isinstance(node, ast.AugAssign):
            return changed(node, target=targets[0], value=value)
        return ast.copy_location(ast.Assign(targets, value), node)

    def target(self, target: Any, source: Site, operator: str) -> Any:
        """Return the traced form of a target. Hooks around the statement see it change."""
        if isinstance(target, (ast.Tuple, ast.List)):
            source.detail = [self.new_site("unpacked", each) for each in target.elts]
            items = [self.target(*pair, "") for pair in zip(target.elts, source.detail)]
            return changed(target, elts=items)
        store, result = self.new_site("store", target), ast.Constant(None)
        store.name = operator
        if isinstance(target, ast.Subscript):
            container, container_site = self.observed(target.value)
            key, key_site = self.key(target)
            store.kind, key_site.kind, key_site.detail = "store_item", "target_key", store
            store.parts = [container_site, key_site]
            target = changed(target, value=container, slice=self.index(key))
        elif isinstance(target, ast.Attribute):
            owner, site = self.wrapped("owner", target.value)
            store.kind, site.detail, store.parts = "store_attribute", store, [site]
            if getattr(target.value, "id", "self") != "self":
                self.attributes.add(target.attr)
            target = changed(target, value=owner)
        elif isinstance(target, ast.Name):
            result = changed(target, ctx=ast.Load())
            if operator:
                old, site = self.wrapped("before", result)
                store.parts = [site]
                self.before.append(ast.Expr(old))
        store.parts.append(source)
        self.later.append(ast.Expr(call_hook("see", store.number, result)))
        return target

    def watched(self, node: Any, targets: "list[Any]", statement: Site) -> "list[Any]":
        """Return the form that logs a write to a table, and nothing else."""
        leaves = getattr(targets[0], "elts", targets[:1])
        place = next((at for at, each in enumerate(leaves) if not isinstance(each, ast.Name)), 0)
        new = target = leaves[place]
        held: "list[Any]" = []  # expressions for what the target is made of
        may_reread = len(targets) == len(leaves) == 1
        if isinstance(target, ast.Subscript):
            new = self.holding(target, held, may_reread)
            logged = call_hook("write", statement.number, held[0], ast.Tuple(held[1:], ast.Load()))
        elif isinstance(target, ast.Attribute):
            new = changed(target, value=self.holding(target.value, held, may_reread, is_part=True))
            logged = call_hook("write_attribute", statement.number, held[0])
        elif isinstance(target, ast.Name):
            logged = call_hook("write_whole", statement.number, changed(target, ctx=ast.Load()))
        else:
            return [node]
        statement.detail = target
        if target is not targets[0]:
            new = changed(targets[0], elts=[*leaves[:place], new, *leaves[place + 1 :]])
        return [self.with_targets(node, [new, *targets[1:]], node.value), ast.Expr(logged)]

    def holding(self, node: Any, held: "list[Any]", may_reread: bool, is_part: bool = False) -> Any:
        """Return a target that keeps its outermost container and its keys, to be logged."""
        if isinstance(node, ast.Subscript) and not is_part:
            inner = self.holding(node.value, held, may_reread)
            key = self.holding(self.key_as_value(node.slice), held, may_reread, is_part=True)
            return changed(node, value=inner, slice=self.index(key))
        if may_reread and all(isinstance(each, ast.Name) for each in getattr(node, "elts", [node])):
            held.append(node)
            return node
        slot = self.new_site("slot", node).number
        held.append(ast.Subscript(hook("slots"), self.index(ast.Constant(slot)), ast.Load()))
        return call_hook("hold", slot, node)
