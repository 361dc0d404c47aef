"""Runs the script as `python` would, with the hooks in place."""

import ast
import builtins
import importlib.machinery
import json
import linecache
import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from .book import DECORATOR, Book, OwnEnvironment, mark_functions
from .gyms import Gyms
from .places import is_own
from .recorder import Recorder


class AfterImport:
    """A finder that finds nothing of its own, but patches some modules once they have loaded."""

    def __init__(self, patches: "dict[str, Callable[[Any], None]]") -> None:
        self.patches = patches

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.patches:
            return None
        others = [each for each in sys.meta_path if each is not self and hasattr(each, "find_spec")]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec is None and name == "maze_tui":  # `record` works where maze-tui is not installed
            return importlib.machinery.ModuleSpec(name, _Patching(None, self.patches[name]))  # type: ignore[arg-type]
        if spec and spec.loader:
            spec.loader = _Patching(spec.loader, self.patches[name])  # type: ignore[assignment]
        return spec


class _Patching:
    def __init__(self, loader: Any, patch: "Callable[[Any], None]") -> None:
        self.loader, self.patch = loader, patch

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        if self.loader:
            self.loader.exec_module(module)
        self.patch(module)


def _never_block(pyplot: Any) -> None:
    pyplot.show = pyplot.pause = pyplot.waitforbuttonpress = lambda *arguments, **options: None


def _never_open_windows(matplotlib: Any) -> None:
    matplotlib.use = lambda *arguments, **options: None


def _skip_own_sleeps() -> None:
    """A script pauses so that people can watch it."""
    sleep = time.sleep

    def sleep_unless_own(seconds: float) -> None:
        sleep(0 if is_own(sys._getframe(1).f_code.co_filename) else seconds)

    time.sleep = sleep_unless_own  # type: ignore[assignment]


class _Anything:
    """Stands in for IPython's shell."""

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **options: None


def _install(recorder: Recorder) -> None:
    gyms, record = Gyms(recorder), OwnEnvironment(recorder).record
    patches = {
        "gymnasium.core": gyms.patch,
        "gym.core": gyms.patch,
        "matplotlib": _never_open_windows,
        "matplotlib.pyplot": _never_block,
        "maze_tui": lambda module: setattr(module, "record", record),
    }
    sys.meta_path.insert(0, AfterImport(patches))
    setattr(builtins, DECORATOR, Book(recorder).decorate)
    _skip_own_sleeps()

    def on_signal(number: int, frame: object) -> None:
        if os.getpid() != recorder.log.owner:
            os._exit(128 + number)
        recorder.leave("interrupted")

    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, on_signal)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=recorder.log.disown)


def _execute(job: "dict[str, Any]") -> None:
    script = job["script"]
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__file__=script, __builtins__=builtins)
    sys.argv = job["argv"]
    sys.path.insert(0, str(Path(script).resolve().parent))
    source = job["notebook"]
    if source is None:
        source = Path(script).read_bytes()
    else:
        linecache.cache[script] = len(source), None, source.splitlines(True), script
        vars(builtins).update(display=print, get_ipython=_Anything)
    tree = ast.parse(source, script)
    mark_functions(tree)
    exec(compile(tree, script, "exec", dont_inherit=True), vars(module))


def _failure(error: BaseException, script: str) -> "dict[str, Any]":
    frames = traceback.extract_tb(error.__traceback__)
    shown = [frame for frame in frames if not frame.filename.startswith(str(Path(__file__).parent))]
    lines = traceback.format_list(shown) + traceback.format_exception_only(type(error), error)
    with suppress(ValueError):  # the script may have closed it
        sys.stderr.write("Traceback (most recent call last):\n" * bool(shown) + "".join(lines))
    own = [(frame.filename, frame.lineno) for frame in frames if is_own(frame.filename)]
    file, line = own[-1] if own else (script, None)
    text = str(error)
    if isinstance(error, SyntaxError):
        file, line, text = error.filename or script, error.lineno, error.msg
    kind = type(error)
    # What is missing from this Python is no mistake in the script.
    is_missing = isinstance(error, (ImportError, EOFError)) or kind.__name__ in (
        "DependencyNotInstalled",
        "DeprecatedEnv",
        "VersionNotFound",
    )
    problem = f"{kind.__name__}: {text}" if text else kind.__name__
    return {"file": file, "line": line, "error": problem[:500], "is_missing": is_missing}


def main(folder: str) -> None:
    job = json.loads(Path(folder, "job").read_text(encoding="utf-8"))
    recorder = Recorder(folder, job["most_moves"], job["tables"])
    recorder.log.event("began")
    recorder.log.flush()
    _install(recorder)
    how: str = "finished"
    fields: "dict[str, Any]" = {}
    try:
        try:
            _execute(job)
        finally:
            with suppress(RecursionError, MemoryError):
                recorder.look(None)
    except SystemExit as ending:
        if ending.code not in (0, None):
            how, fields = "exit", {"status": str(ending.code)[:500]}
    except KeyboardInterrupt:
        how = "interrupted"
    except BaseException as error:
        how, fields = "error", _failure(error, job["script"])
    recorder.close(how, **fields)
