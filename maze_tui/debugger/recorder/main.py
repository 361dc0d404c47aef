"""Runs the script as `python` would, with the hooks in place."""

import atexit
import builtins
import importlib.machinery
import json
import os
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from .console import Console
from .expressions import HOOKS
from .gyms import Gyms
from .hooks import Hooks
from .log import Log
from .notebook import NeedsIPython, prepare_notebook
from .patches import Patches
from .places import is_own
from .recorder import Recorder
from .windows import Windows


def install(recorder: Recorder, patches: Patches, windows: "Windows | None" = None) -> None:
    """Put the hooks in Gymnasium, and in the user's modules as they are imported."""
    gyms = Gyms(recorder, patches)
    by_module: "dict[str, Callable[[Any], None]]" = {
        "gymnasium.core": gyms.patch,
        "gym.core": gyms.patch,
        "gymnasium.envs.registration": gyms.patch_registry,
        "gym.envs.registration": gyms.patch_registry,
        "maze_tui": lambda module: patches.set(module, "record", recorder.record),
    }
    if windows:
        by_module["matplotlib"] = windows.patch_matplotlib
        by_module["matplotlib.pyplot"] = windows.patch_pyplot
    patches.on_import(by_module)
    setattr(builtins, HOOKS, recorder.hooks)
    loader = importlib.machinery.SourceFileLoader
    get_code = loader.get_code

    def get_rewritten_code(self: Any, name: str) -> Any:
        """Past the cache of bytecode, which plain Python shares."""
        path = self.get_filename(name)
        return _compiled(path, recorder.hooks) if is_own(path) else get_code(self, name)

    patches.set(loader, "get_code", get_rewritten_code)


def _compiled(path: str, hooks: Hooks) -> Any:
    return hooks.code_of(Path(path).read_bytes(), path)


def _watch_for_the_end(recorder: Recorder) -> None:
    """Each way of ending does what it would in plain Python, once the log has been sent."""
    log, exit_at_once = recorder.log, os._exit

    def on_signal(number: int, frame: object) -> None:
        if log.sending.locked():
            log.after_sending.append(lambda: os.kill(os.getpid(), number))
            return
        recorder.stop("interrupted")
        log.flush()
        if number == signal.SIGINT:
            raise KeyboardInterrupt
        recorder.close("interrupted")
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    def close_and_exit(status: int) -> None:
        recorder.close(**_exit_ending(status))
        exit_at_once(status)

    def after_fork() -> None:
        log.disown()
        recorder.stop("forked", is_orderly=False)

    for name in "SIGINT", "SIGTERM", "SIGHUP":
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), on_signal)
    os._exit = close_and_exit  # type: ignore[assignment]
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=after_fork)


def _exit_ending(status: object) -> "dict[str, Any]":
    return (
        {"how": "finished"} if status in (0, None) else {"how": "exit", "status": str(status)[:500]}
    )


def _prepare_script(path: str, hooks: Hooks) -> "Callable[[], None]":
    names = vars(sys.modules["__main__"])
    names["__file__"] = path
    sys.path.insert(0, str(Path(path).resolve().parent))
    code = _compiled(path, hooks)
    return lambda: exec(code, names)


def _failure(error: BaseException, script: str) -> "dict[str, Any]":
    frames = traceback.extract_tb(error.__traceback__)
    shown = [frame for frame in frames if not frame.filename.startswith(str(Path(__file__).parent))]
    lines = traceback.format_list(shown) + traceback.format_exception_only(type(error), error)
    if not hasattr(builtins, "__IPYTHON__"):  # which has printed it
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
        "UsageError",  # a magic that IPython does not have
        "VersionNotFound",
    )
    problem = f"{kind.__name__}: {text}" if text else kind.__name__
    return {"file": file, "line": line, "error": problem[:500], "is_missing": is_missing}


def _cause(recorder: Recorder, file: str, line: int) -> Any:
    """Return a variable of the line that failed which holds None, or all that `reset` returned."""
    pair, assignment = recorder.hooks.tracer.reset_result
    for site in recorder.hooks.sites:
        if site.kind == "variable" and (site.file, site.line) == (file, line):
            if site.is_scalar and site.value is None and site.shadow:
                origin = list(site.shadow.chain())[-1].site
                return {"name": site.name, "site": recorder.log.site(origin), "is_none": True}
            if assignment and site.value is pair:
                return {"name": site.name, "site": recorder.log.site(assignment), "is_none": False}
    return None


def ending_of(error: BaseException, recorder: Recorder, script: str) -> "dict[str, Any]":
    if isinstance(error, KeyboardInterrupt) or type(error).__name__ == "BdbQuit":
        recorder.stop("interrupted")
        return {"how": "interrupted"}
    ending = _failure(error, script)
    return dict(ending, how="error", cause=_cause(recorder, ending["file"], ending["line"]))


def main(description: str, argv: "list[str]") -> None:
    job = json.loads(description)
    log = Log(os.dup(1))  # the standard output becomes the log's alone
    os.dup2(2, 1)
    recorder = Recorder(log, job)
    install(recorder, Patches(), Windows(job["is_notebook"]))
    _watch_for_the_end(recorder)
    sys.argv, sys.modules["__main__"] = argv, ModuleType("__main__")
    vars(sys.modules["__main__"])["__builtins__"] = builtins
    ending: "dict[str, Any]" = {"how": "finished"}
    atexit.register(lambda: recorder.close(**ending))  # once the script's threads have ended
    try:
        prepare = prepare_notebook if job["is_notebook"] else _prepare_script
        run = prepare(job["script"], recorder.hooks)
        recorder.side_effects.watch()
        Console(recorder.hooks, job["permits"]).watch()
        run()
    except NeedsIPython as error:
        ending.update(how="needs_ipython", line=error.args[0])
    except SystemExit as error:
        ending.update(_exit_ending(error.code))
    except BaseException as error:
        ending.update(ending_of(error, recorder, job["script"]))
