"""Runs a script under the recorder, in a process of its own."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from maze_tui.debugger.printed import printed
from maze_tui.debugger.process import ScriptProcess
from maze_tui.debugger.recorder.notebook import code_cells
from maze_tui.debugger.trace import Sources, Trace, trace_of
from maze_tui.errors import InputError
from maze_tui.files import explained
from maze_tui.language import N_, _

MOST_MOVES = 2_000_000
MOST_SCRIPT_BYTES = 100_000_000  # a notebook holds its pictures
TICK_SECONDS = 0.02
TOO_OLD = 36
OWN_ENDINGS = ("finished", "error", "exit")

# Any Python can read this, so that one that is too old can say so.
_BOOT = f"""import sys
if sys.version_info < (3, 6): sys.exit({TOO_OLD})
sys.path[:] = [each for each in sys.path if each]
import importlib, types
package = sys.modules["_maze_tui_recorder"] = types.ModuleType("_maze_tui_recorder")
package.__path__ = [sys.argv[1]]
importlib.import_module("_maze_tui_recorder.main").main(sys.argv[2], sys.argv[3:])
"""


def record_script(
    script: Path,
    arguments: Sequence[str] = (),
    *,
    python: str | None = None,
    most_moves: int | None = None,
    may_read_input: bool = True,
    shares_keyboard: bool = False,
    on_tick: Callable[[ScriptProcess, Callable[[], Trace]], None] = lambda process, so_far: None,
) -> Trace:
    """Run it to its end. `most_moves` is a limit that the user has asked for.

    `on_tick` gets a function that gives the trace so far. With `shares_keyboard`, it must also
    permit each read of the input.
    """
    cells, path, python = _notebook_cells(script), str(script.absolute()), python or sys.executable
    sources = Sources(path, cells)
    with ExitStack() as stack:
        permits = os.pipe() if shares_keyboard else ()
        for end in permits:
            stack.callback(os.close, end)
        job = {
            "script": path,
            "is_notebook": cells is not None,
            "most_moves": most_moves or MOST_MOVES,
            "is_limit_asked_for": most_moves is not None,
            "permits": permits[0] if permits else None,
        }
        recorder = str(Path(__file__).with_name("recorder"))
        command = [python, "-u", "-c", _BOOT, recorder, json.dumps(job), str(script), *arguments]
        process = stack.enter_context(_start(command, may_read_input, permits))

        def so_far() -> Trace:
            output = printed(process.output)
            return trace_of(sources, process.log.copy(), {"how": "interrupted"}, output)

        while (status := process.wait(TICK_SECONDS)) is None:
            if "interrupting" in process.log.events:
                process.kill_after_grace()
            on_tick(process, so_far)
        ending = _ending(process, status)
        if ending["how"] in OWN_ENDINGS:
            process.release()
    output = printed(process.output)
    if not (process.has_started or process.was_signalled):
        raise InputError(_why_not_started(python, status, output.lines))
    if ending["how"] == "needs_ipython":
        said = N_(
            "{path}: line {line} of the code cells is not plain Python, so the notebook needs "
            "IPython. Install it: {python} -m pip install ipython"
        )
        raise InputError(_(said, path=script, line=ending["line"], python=python))
    return trace_of(sources, process.log, ending, output)


def _notebook_cells(script: Path) -> list[list[str]] | None:
    """Return the lines of each code cell, or None if it is not a notebook."""
    with explained("read", script):
        if script.exists() and not script.is_file():
            raise InputError(_("{path} is not a file. Name a script or a notebook.", path=script))
        if script.stat().st_size > MOST_SCRIPT_BYTES:
            said = N_("{path} is over the limit of {limit:,} bytes.")
            raise InputError(_(said, path=script, limit=MOST_SCRIPT_BYTES))
        data = script.read_bytes()
    if script.suffix.lower() != ".ipynb":
        return None
    try:
        return code_cells(data)
    except (ValueError, LookupError, TypeError, RecursionError):
        said = N_("{path} is not a Jupyter notebook, or it is damaged.")
        raise InputError(_(said, path=script)) from None


def _start(command: list[str], may_read_input: bool, permits: Sequence[int]) -> ScriptProcess:
    python = command[0]
    if os.sep in python and Path(python).is_dir():
        said = N_("{python} is a folder. Name the Python in it, such as {example}.")
        raise InputError(_(said, python=python, example=Path(python, "bin", "python")))
    try:
        return ScriptProcess(command, may_read_input, permits)
    except OSError as error:
        raise InputError(
            _("cannot run {python}: {reason}", python=python, reason=_(error.strerror or ""))
        ) from error


def _ending(process: ScriptProcess, status: int) -> dict[str, Any]:
    """As the recorder told it or, if the script was killed first, as far as is known here."""
    if "end" in process.log.events:
        return process.log.events["end"][0]
    if "interrupting" in process.log.events:
        return {"how": "moves"}
    return {"how": "interrupted"} if process.was_signalled else {"how": "died", "status": status}


def _why_not_started(python: str, status: int, output: list[str]) -> str:
    if status == TOO_OLD:
        return _("{python} is too old. The recorder needs Python 3.6 or later.", python=python)
    return _(
        "{python} did not start the script. It ended with status {status}. {output}",
        python=python,
        status=status,
        output="".join(output[-1:]),
    ).strip()
