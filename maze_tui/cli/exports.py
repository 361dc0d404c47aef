"""The options that `train` and `compare` share for their results: --json, --csv and --plot."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from maze_tui.cli.csv_files import is_our_csv
from maze_tui.drawing.figure import check_figure
from maze_tui.errors import InputError
from maze_tui.files import check_output, user_path
from maze_tui.language import N_, _

Writer = Callable[[Path], None]


def add_export_options(parser: ArgumentParser, csv_help: str, may_move: bool = False) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help=_("print one JSON object"))
    add("--csv", type=user_path, metavar="FILE", help=csv_help)
    moving, still = (
        N_("draw a figure (also .svg, .pdf), or animate it (.gif, .html)"),
        N_("draw a figure (also .svg, .pdf)"),
    )
    add("--plot", type=user_path, metavar="FILE.png", help=_(moving if may_move else still))


def check_exports(arguments: Namespace, may_move: bool = False) -> None:
    if arguments.csv:
        check_output(arguments.csv, is_our_csv, arguments.force)
    if arguments.plot:
        check_figure(arguments.plot, arguments.force, may_move)


def write_exports(
    arguments: Namespace, write_csv: Writer, write_figure: Writer | None
) -> list[str]:
    """Write the files, and return any failures: a full disk must not cost the result too."""

    def write_checked_csv(path: Path) -> None:
        # The file may be newer than the first check.
        check_output(path, is_our_csv, arguments.force)
        write_csv(path)

    problems = []
    for path, write in (arguments.csv, write_checked_csv), (arguments.plot, write_figure):
        try:
            if path and write:
                write(path)
        except InputError as error:
            problems.append(str(error))
    return problems
