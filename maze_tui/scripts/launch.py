"""Runs a script under the recorder, in a process of its own."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from maze_tui.errors import InputError
from maze_tui.files import explained
from maze_tui.language import N_, _
from maze_tui.scripts.notebook import notebook_source
from maze_tui.scripts.tape import MOVES, Tape, read_tape

MOST_MOVES = 2_000_000
MOST_SCRIPT_BYTES = 100_000_000  # a notebook holds its pictures
MOST_OUTPUT_BYTES, MOST_OUTPUT_LINES, MOST_LINE_LENGTH = 500_000, 2_000, 1_000
TICK_SECONDS, GRACE_SECONDS = 0.02, 2
TOO_OLD = 36

# Any Python can read this, so that one that is too old can say so.
_BOOT = f"""import sys
if sys.version_info < (3, 6): sys.exit({TOO_OLD})
sys.path[:] = [each for each in sys.path if each]
import importlib, types
package = sys.modules["_maze_tui_recorder"] = types.ModuleType("_maze_tui_recorder")
package.__path__ = [sys.argv[1]]
importlib.import_module("_maze_tui_recorder.main").main(sys.argv[2])
"""
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


def record_script(
    script: Path,
    arguments: Sequence[str] = (),
    *,
    python: str | None = None,
    tables: Sequence[str] = (),
    most_moves: int = MOST_MOVES,
    goes_on: Callable[[int, str], bool] = lambda moves, printed: True,
) -> Tape:
    """`goes_on` hears of the moves so far and the last line printed. False stops the script."""
    source = _notebook_in(script)
    path = str(script.absolute())
    job = {
        "script": path,
        "argv": [str(script), *arguments],
        "notebook": source,
        "tables": list(tables),
        "most_moves": most_moves,
    }
    python = python or sys.executable
    with tempfile.TemporaryDirectory(prefix="maze-tui-") as name:
        folder = Path(name)
        (folder / "job").write_text(json.dumps(job), encoding="utf-8")
        status = _wait_for(_start(python, folder), folder, goes_on)
        output = _output_in(folder)
        if not (folder / "writes").exists():
            raise InputError(_why_not_started(python, status, output))
        return read_tape(folder, path, source, output, status)


def _notebook_in(script: Path) -> str | None:
    with explained("read", script):
        if script.exists() and not script.is_file():
            raise InputError(_("{path} is not a file. Name a script or a notebook.", path=script))
        if script.stat().st_size > MOST_SCRIPT_BYTES:
            raise InputError(
                _(
                    "{path} is over the limit of {limit:,} bytes.",
                    path=script,
                    limit=MOST_SCRIPT_BYTES,
                )
            )
        data = script.read_bytes()
    return notebook_source(script, data) if script.suffix.lower() == ".ipynb" else None


def _start(python: str, folder: Path) -> "subprocess.Popen[bytes]":
    if os.sep in python and Path(python).is_dir():
        said = N_("{python} is a folder. Name the Python in it, such as {example}.")
        raise InputError(_(said, python=python, example=Path(python, "bin", "python")))
    recorder = Path(__file__).with_name("recorder")
    settings = {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8:backslashreplace"}
    with (folder / "output").open("wb") as output:
        try:
            return subprocess.Popen(
                [python, "-u", "-c", _BOOT, str(recorder), str(folder)],
                stdout=output,
                stderr=output,
                env=os.environ | settings,
            )
        except OSError as error:
            raise InputError(
                _("cannot run {python}: {reason}", python=python, reason=_(error.strerror or ""))
            ) from error


def _wait_for(
    child: "subprocess.Popen[bytes]", folder: Path, goes_on: Callable[[int, str], bool]
) -> int:
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                return child.wait(TICK_SECONDS)
            log = folder / "moves"
            moves = log.stat().st_size // MOVES.itemsize if log.exists() else 0
            if not goes_on(moves, "".join(_output_in(folder, 300)[-1:])):
                break
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
    finally:
        child.kill()
        child.wait()
    return child.returncode


def _output_in(folder: Path, most_bytes: int = MOST_OUTPUT_BYTES) -> list[str]:
    """The last lines, as a terminal would have left them: a progress bar is one line."""
    with (folder / "output").open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - most_bytes))
        text = _ESCAPES.sub("", file.read(most_bytes).decode(errors="replace"))
    lines = text.removesuffix("\n").split("\n")[-MOST_OUTPUT_LINES:] if text else []
    return [line.rstrip("\r").rpartition("\r")[2].expandtabs()[:MOST_LINE_LENGTH] for line in lines]


def _why_not_started(python: str, status: int, output: list[str]) -> str:
    if status == TOO_OLD:
        return _("{python} is too old. The recorder needs Python 3.6 or later.", python=python)
    return _(
        "{python} did not start the script. It ended with status {status}. {output}",
        python=python,
        status=status,
        output="".join(output[-1:]),
    ).strip()
