"""The entry point: picks the command, and turns every way of ending into an exit status."""

import argparse
import gc
import io
import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from maze_tui import __version__
from maze_tui.cli.output import Signalled, warn
from maze_tui.errors import InputError

COMMANDS = ("train", "compare", "maze")
BROKEN_PIPE = 141


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are small: more threads would only slow the start and spin on a shared machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # imports and transition tables make many objects and little garbage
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
        return 128 + signalled.number
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # no second try at exit
        if isinstance(error, BrokenPipeError):
            return BROKEN_PIPE
        warn(str(error))
        return 1


def _run(argv: list[str]) -> int:
    name = argv.pop(0) if argv and argv[0] in COMMANDS else ""
    command = import_module(f"maze_tui.cli.{name or 'watch'}")
    parser = Parser(
        prog=f"maze-tui {name}".strip(),
        usage=f"%(prog)s {command.USAGE}",
        description=command.__doc__,
        epilog=command.EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"maze-tui {__version__}")
    parser.add_argument("--ascii", action="store_true", help="draw with ASCII characters alone")
    parser.add_argument("--force", action="store_true", help="overwrite any file")
    command.add_arguments(parser)
    arguments, unknown = parser.parse_known_intermixed_args(_negatives_attached(argv))
    if unknown:
        is_misplaced = not name and unknown[0] in COMMANDS
        parser.error(
            f"{unknown[0]} must come first" if is_misplaced else f"unknown argument {unknown[0]}"
        )
    status: int = command.run(arguments)
    return status


def _negatives_attached(argv: list[str]) -> list[str]:
    """argparse takes -1e-3 and -inf for options, unless they follow an equals sign."""
    attached: list[str] = []
    for word in argv:
        if re.match(r"-([\d.]|inf)", word) and attached and re.fullmatch("--[a-z-]+", attached[-1]):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached
