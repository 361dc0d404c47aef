"""Runs a notebook's code cells in order: in IPython's shell, or as plain Python without it.

Every cell is compiled under the notebook's name, and lines are counted through all the cells.
"""

import ast
import builtins
import codeop
import json
import linecache
import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Callable

from .hooks import Hooks

INLINE_BACKEND = "module://matplotlib_inline.backend_inline"
_CONTINUED_MAGIC = re.compile(r"^[ \t]*(?:!|%[a-z])(?:.*\\\n)+.*", re.MULTILINE)
_OUR_MAGIC = re.compile(r"%%maze_debug|%(re)?load_ext +maze_tui\b")  # all is being checked anyway


class NeedsIPython(Exception):
    """A cell is not plain Python. The argument is the number of the line."""


def code_cells(data: bytes) -> "list[list[str]]":
    """Return the lines of each code cell."""
    cells = (cell for cell in json.loads(data)["cells"] if cell["cell_type"] == "code")
    texts = ("".join(cell["source"]) for cell in cells)
    return [re.split(r"\r?\n", re.sub(r"\r?\n\Z", "", text)) if text else [] for text in texts]


def prepare_notebook(path: str, hooks: Hooks) -> "Callable[[], None]":
    """Returns the function that runs it. The first cell that fails ends the run."""
    cells = code_cells(Path(path).read_bytes())
    lines = [line + "\n" for cell in cells for line in cell]
    linecache.cache[path] = len(lines), None, lines, path
    has_ipython = find_spec("IPython") is not None
    os.chdir(Path(path).parent)  # as Jupyter does
    sys.path.insert(0, "")
    return (_in_ipython if has_ipython else _in_plain_python)(path, cells, hooks)


def _numbered(cells: "list[list[str]]") -> "list[tuple[int, list[str]]]":
    """Each cell, after the number of lines that come before it."""
    cells = [["#" if _OUR_MAGIC.match(line) else line for line in cell] for cell in cells]
    return [(sum(map(len, cells[:place])), cell) for place, cell in enumerate(cells) if cell]


def _in_ipython(path: str, cells: "list[list[str]]", hooks: Hooks) -> "Callable[[], None]":
    import asyncio

    from IPython.core.compilerop import CachingCompiler
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Compiler(CachingCompiler):  # type: ignore[misc]
        lines_before, lines = 0, [""]  # of the cell that is running

        def cache(self, *arguments: Any, **options: Any) -> str:
            return path

        def ast_parse(self, source: str, filename: str = "", symbol: str = "exec") -> Any:
            """`source` is the cell less its leading blank lines, or what a magic such as
            %%time runs of it."""
            first = source.partition("\n")[0].strip()
            holding = [at for at, line in enumerate(self.lines) if first in line]
            start = holding or [at for at, line in enumerate(self.lines) if line.strip()] or [0]
            padded = "\n" * (self.lines_before + start[0]) + source
            return hooks.rewritten(super().ast_parse(padded, path, symbol), path)

        def __call__(self, source: Any, filename: str, *arguments: Any, **options: Any) -> Any:
            name = path if filename.startswith("<") else filename
            return super().__call__(source, name, *arguments, **options)

    class Shell(InteractiveShell):  # type: ignore[misc]
        def enable_gui(self, gui: Any = None) -> None:
            """There are no windows."""

        def enable_matplotlib(self, gui: Any = None) -> Any:
            return super().enable_matplotlib("inline")

        def safe_execfile(self, file: str, *namespaces: Any, **options: Any) -> None:
            """For %run."""
            file = str(Path(file).absolute())
            exec(hooks.code_of(Path(file).read_bytes(), file), *namespaces)

        def ask_exit(self) -> None:
            raise SystemExit

    os.environ["MPLBACKEND"] = INLINE_BACKEND
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(config=config, compiler_class=Compiler, xmode="Plain")
    shell.display_formatter.active_types = ["text/plain"]

    for magic, command in ("clear", "true"), ("more", "cat"), ("less", "cat"):  # a kernel's own
        shell.alias_manager.soft_define_alias(magic, command)

    async def run() -> None:
        """In a running event loop, as in a kernel."""
        for shell.compile.lines_before, shell.compile.lines in _numbered(cells):
            cell = _CONTINUED_MAGIC.sub(_on_one_line, "\n".join(shell.compile.lines))
            code = shell.transform_cell(cell)
            if shell.should_run_async(cell, transformed_cell=code):
                result = await shell.run_cell_async(cell, True, transformed_cell=code)
                shell.events.trigger("post_execute")
            else:
                result = shell.run_cell(cell, store_history=True)
            result.raise_error()
            await asyncio.sleep(0)

    return lambda: asyncio.new_event_loop().run_until_complete(run())


def _on_one_line(magic: Any) -> str:
    """IPython would join its lines too, but lose count of them."""
    return str(magic[0].replace("\\\n", " ") + "\n" * magic[0].count("\n"))


def _in_plain_python(path: str, cells: "list[list[str]]", hooks: Hooks) -> "Callable[[], None]":
    compiler, codes = codeop.Compile(), []  # it carries `from __future__` on to later cells
    words = re.findall(r"\w+", "".join(linecache.getlines(path)))
    for lines_before, lines in _numbered(cells):
        try:
            tree = ast.parse("\n" * lines_before + "\n".join(lines), path)
            is_magic = _is_bare_magic(tree, words)
            codes.append(compiler(hooks.rewritten(tree, path), path, "exec"))
        except SyntaxError as error:
            raise NeedsIPython(error.lineno) from None
        if "get_ipython" in codes[-1].co_names or is_magic:
            raise NeedsIPython(lines_before + 1)

    def run() -> None:
        vars(builtins)["display"] = print
        for code in codes:
            exec(code, vars(sys.modules["__main__"]))
            if "matplotlib.pyplot" in sys.modules:  # a figure ends with its cell
                sys.modules["matplotlib.pyplot"].close("all")

    return run


def _is_bare_magic(tree: ast.Module, words: "list[str]") -> bool:
    """A cell such as `ls -l` parses, but its first word is defined nowhere."""
    node: Any = tree.body[0] if len(tree.body) == 1 else None
    node = node.value if isinstance(node, ast.Expr) else None
    while isinstance(node, ast.BinOp):
        node = node.left
    return isinstance(node, ast.Name) and words.count(node.id) == 1
