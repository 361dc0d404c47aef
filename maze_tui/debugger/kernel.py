"""Records a cell in a notebook's own kernel, with the functions that earlier cells have defined."""

import ast
import builtins
import copy
import dis
import gc
import linecache
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any, NamedTuple

from maze_tui.debugger.launch import MOST_MOVES
from maze_tui.debugger.log_reader import LogReader
from maze_tui.debugger.printed import Printed
from maze_tui.debugger.recorder.expressions import HOOKS
from maze_tui.debugger.recorder.hooks import Hooks
from maze_tui.debugger.recorder.log import GREETING, Log
from maze_tui.debugger.recorder.main import ending_of, install
from maze_tui.debugger.recorder.patches import Patches
from maze_tui.debugger.recorder.places import is_own
from maze_tui.debugger.recorder.recorder import Recorder
from maze_tui.debugger.trace import Sources, Trace, trace_of

_RETIRED = f"{HOOKS} retired"


class CellRun(NamedTuple):
    """A cell's trace, and the value of its last expression or else what it raised."""

    trace: Trace
    value: Any
    error: BaseException | None


def record_cell(shell: Any, cell: str) -> CellRun:
    """Run `cell` in IPython's `shell`, which is left with no hook in it."""
    __tracebackhide__ = True
    source = shell.transform_cell(f"#\n{cell}")  # the first line is the magic's
    file = shell.compile.cache(source, shell.execution_count - 1, raw_code=f"%%maze_debug\n{cell}")
    tree, reader = ast.parse(source, file), LogReader()
    receiving, sending = os.pipe()
    job = {"most_moves": MOST_MOVES, "is_limit_asked_for": False}
    recorder, patches = Recorder(Log(sending), job), Patches()
    recorder.side_effects.seen = True  # so that no limit ends the kernel
    value, error, ending = None, None, {"how": "finished"}
    with os.fdopen(receiving, "rb") as pipe:
        pipe.read(len(GREETING))
        (reading := threading.Thread(target=reader.read, args=(pipe,))).start()
        try:
            install(recorder, patches)
            _recompile(recorder.hooks)
            value = _run(tree, file, recorder.hooks, shell.user_ns)
        except BaseException as raised:
            error, ending = raised, ending_of(raised, recorder, file)
        finally:
            recorder.close(**ending)
            patches.undo()
            _recompile(None)
            recorder.log.disown()
            reading.join()
    return CellRun(_with_cell_names(shell, file, reader), value, error)


def _run(tree: ast.Module, file: str, hooks: Hooks, names: dict[str, Any]) -> Any:
    """Return the value of the last line, if that is an expression."""
    __tracebackhide__ = True
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        result = ast.Assign([ast.Name("_@result", ast.Store())], last.value)
        tree.body[-1] = ast.copy_location(result, last)
    exec(compile(hooks.rewritten(tree, file), file, "exec", dont_inherit=True), names)
    return names.pop("_@result", None)


def _recompile(hooks: Hooks | None) -> None:
    """Give each function of the user's its traced code or, with no `hooks`, its plain code."""
    by_file: dict[str, list[FunctionType]] = defaultdict(list)
    for function in (each for each in gc.get_objects() if type(each) is FunctionType):
        code = function.__code__
        if is_own(code.co_filename) and (hooks or HOOKS in code.co_names):
            by_file[code.co_filename].append(function)
    for file, functions in by_file.items():
        with suppress(SyntaxError, ValueError):
            _swap_code(file, functions, hooks)
        for function in functions if not hooks else ():
            function.__globals__.pop(HOOKS, None)
            if HOOKS in function.__code__.co_names:
                function.__code__ = _retired(function.__code__)


def _swap_code(file: str, functions: list[FunctionType], hooks: Hooks | None) -> None:
    """A function is left as it is if its file has changed since, or if two look alike."""
    source = "".join(linecache.getlines(file))
    plain = _functions_in(compile(source, file, "exec", dont_inherit=True))
    wanted = plain
    if hooks:
        tree = hooks.rewritten(ast.parse(source, file), file)
        wanted = _functions_in(compile(tree, file, "exec", dont_inherit=True))
    for function in functions:
        key = _key(function.__code__)
        is_same = not hooks or _words(function.__code__) in map(_words, plain[key])
        if len(plain[key]) == 1 and wanted[key] and is_same:
            function.__code__ = wanted[key][-1]


def _retired(code: CodeType) -> CodeType:
    """Return traced code that always takes its plain form, whatever hooks come later."""
    setattr(builtins, _RETIRED, SimpleNamespace(modes=defaultdict(int), compiled=copy.copy))
    return code.replace(
        co_names=tuple(_RETIRED if name == HOOKS else name for name in code.co_names),
        co_consts=tuple(_retired(c) if isinstance(c, CodeType) else c for c in code.co_consts),
    )


def _words(code: CodeType) -> object:
    """Its bytecode would differ, as IPython compiles each statement of a cell alone."""
    constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
    return code.co_names, code.co_varnames, constants, list(dis.findlinestarts(code))[-1][1]


def _key(code: CodeType) -> object:
    is_outer = any(isinstance(each, CodeType) for each in code.co_consts)  # of two lambdas
    return code.co_name, code.co_firstlineno, code.co_freevars, code.co_argcount, is_outer


def _functions_in(module: CodeType) -> dict[object, list[CodeType]]:
    def walk(code: CodeType) -> Iterator[CodeType]:
        for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
            yield inner
            yield from walk(inner)

    found = defaultdict(list)
    for code in walk(module):
        found[_key(code)].append(code)
    return found


def _with_cell_names(shell: Any, file: str, reader: LogReader) -> Trace:
    """Return the trace, with names such as In[3] in place of the kernel's temporary files."""
    lines: dict[str, list[str]] = {}

    def renamed(path: str) -> str:
        name = (shell.compile.format_code_name(path) or ("", path))[1]
        lines[name] = [line.rstrip("\n") for line in linecache.getlines(path)]
        return str(name)

    for event in (*reader.events["site"], *reader.events["end"]):
        if event.get("file"):
            event["file"] = renamed(event["file"])
    for place in (each for each in reader.events["place"] if each["caller"]):
        place["caller"][0] = renamed(place["caller"][0])
    sources = Sources(renamed(file))
    sources.lines |= lines
    return trace_of(sources, reader, reader.events["end"][0], Printed([], []))
