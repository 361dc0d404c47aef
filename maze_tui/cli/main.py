"""The entry point: picks the command, and turns every way of ending into an exit status."""

import errno
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from maze_tui.cli.output import Signalled, warn
from maze_tui.cli.parser import COMMANDS, Parser, language_in
from maze_tui.errors import InputError
from maze_tui.language import _, set_language

FAULT, HUNG_UP, BROKEN_PIPE = 70, 129, 141  # as sysexits.h and the shells have them


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are small: more threads would only slow the start and spin on a shared machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(500_000)  # imports and transition tables make many objects and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run(list(sys.argv[1:] if argv is None else argv))
        finally:
            sys.stdout.flush()
    except InputError as error:
        warn(str(error))
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Signalled as signalled:
        return signalled.status
    except OSError as error:
        is_link_lost = error.errno == errno.EIO and Path("/dev/stdout").is_char_device()
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # no second try at exit
        if isinstance(error, BrokenPipeError):
            return BROKEN_PIPE
        if is_link_lost:
            return HUNG_UP
        warn(str(error))
        return 1
    except MemoryError:
        warn(_("there is not enough memory. Try a smaller maze, or fewer episodes."))
        return 1
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        warn(_our_fault(error))
        return FAULT


def _run(argv: list[str]) -> int:
    set_language(language_in(argv))
    name = argv.pop(0) if argv and argv[0] in COMMANDS else ""
    command = import_module(f"maze_tui.cli.{name or 'watch'}")
    status: int = command.run(Parser(name, command).read(argv))
    return status


def _our_fault(error: Exception) -> str:
    package = Path(__file__).parent.parent
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if Path(frame.filename).is_relative_to(package)][-1]
    return _(
        "this is a fault in maze-tui, not in your input: {error}, at {place}. Please report it. "
        "Set PYTHONDEVMODE=1 to see more.",
        error=f"{type(error).__name__}: {error}",
        place=f"{Path(last.filename).relative_to(package.parent)}:{last.lineno}",
    )
