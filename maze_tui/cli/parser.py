"""Reads a command's arguments, and prints its help.

A command is a module with `add_arguments(parser)` and `run(arguments)`, and for its help
SUMMARY, USAGE, EXAMPLES and COMMON: the options that `--help` shows.
"""

import argparse
import re
import sys
from collections.abc import Iterable
from itertools import pairwise
from types import ModuleType
from typing import NoReturn

from maze_tui import __version__
from maze_tui.cli.output import needs_ascii, output_buffer, warn
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.errors import InputError
from maze_tui.language import LANGUAGES, N_, _, locale_language

COMMANDS = {
    "train": N_("train with no screen, and print the result"),
    "compare": N_("compare learners over many seeds"),
    "debug": N_("find the bug in your own script or notebook"),
    "maze": N_("show what was read from a maze file"),
}
NAME_WIDTH = 22

# argparse passes its own messages through gettext. These are the ones that users meet.
vars(argparse)["_"] = lambda message: _(message)
N_("argument %(argument_name)s: %(message)s")
N_("expected one argument")
N_("ignored explicit argument %r")
N_("invalid choice: %(value)r (choose from %(choices)s)")
N_("invalid %(type)s value: %(value)r")
N_("the following arguments are required: %s")


def language_in(argv: list[str]) -> str:
    """Return the language of `--lang` or the locale, which the parser's texts need first."""
    words = [part for word in _split(argv)[0] for part in word.split("=", 1)]
    asked = [value for name, value in pairwise(words) if name == "--lang" and value in LANGUAGES]
    if "--ascii" in words or needs_ascii(sys.stdout) or needs_ascii(sys.stderr):
        if asked[-1:] == ["ja"]:
            warn("Japanese needs UTF-8 (LC_ALL=ja_JP.UTF-8) and no --ascii, so this is in English")
        return "en"
    return asked[-1] if asked else locale_language()


class Parser(argparse.ArgumentParser):
    """The argument parser of one command, with a short help and a full one."""

    def __init__(self, name: str, command: ModuleType) -> None:
        super().__init__(f"maze-tui {name}".strip(), add_help=False, allow_abbrev=False)
        self._name, self._command = name, command
        command.add_arguments(self)
        add = self.add_argument_group(_("every command")).add_argument
        add("--lang", choices=LANGUAGES, help=_("Japanese or English (default: the locale's)"))
        add("--ascii", action="store_true", help=_("draw with ASCII characters alone"))
        add("--force", action="store_true", help=_("overwrite a file, whatever it holds"))
        add("--version", action="store_true", help=_("print the version"))
        add("-h", "--help", action="store_true", help=_("show the common options"))
        add("--help-all", action="store_true", help=_("show every option"))

    def error(self, message: str) -> NoReturn:
        raise InputError(_("{problem}. See {command} --help.", problem=message, command=self.prog))

    def read(self, argv: list[str]) -> argparse.Namespace:
        own, rest = _split(argv)
        if {"-h", "--help", "--help-all"} & set(own):
            print(self._help("--help-all" in own, "--ascii" in own), end="")
            self.exit()
        if "--version" in own:
            print(f"maze-tui {__version__}")
            self.exit()
        words = _negatives_attached(own) + ([] if self._name == "debug" else rest)
        arguments, unknown = self.parse_known_intermixed_args(words)
        if unknown and not self._name and unknown[0] in COMMANDS:
            self.error(_("{command} must come first", command=unknown[0]))
        if unknown:
            self.error(_("unknown argument {word}", word=unknown[0]))
        arguments.script_arguments = rest[1:]
        return arguments

    def _help(self, is_whole: bool, ascii: bool) -> str:
        command, buffer = self._command, output_buffer(argparse.Namespace(ascii=ascii))
        buffer.wrap(_("usage: {command}", command=f"{self.prog} {command.USAGE}"))
        buffer.wrap(_(command.SUMMARY))
        if not self._name:
            buffer.add()
            _add_rows(buffer, ((name, _(summary)) for name, summary in COMMANDS.items()))
        if is_whole:
            self._add_all(buffer)
        else:
            common = {*command.COMMON, "--lang", "--help-all"}
            buffer.add()
            shown = (a for a in self._actions if common.issuperset(a.option_strings[:1]))
            _add_rows(buffer, map(_row, shown))
        buffer.add()
        buffer.add(_("examples:"))
        examples = re.findall(r"^ *(maze-tui.*\n)", command.EXAMPLES, re.MULTILINE)
        return buffer.text + "".join(f"  {example}" for example in examples)

    def _add_all(self, buffer: TextBuffer) -> None:
        from maze_tui.learners import LEARNERS

        for group in self._action_groups:
            if group._group_actions:
                buffer.add()
                if group not in (self._positionals, self._optionals):
                    buffer.add(f"{group.title}:")
                _add_rows(buffer, map(_row, group._group_actions))
        if self._name in ("", "train", "compare"):
            buffer.add()
            buffer.add(_("learners:"))
            _add_rows(buffer, ((name, _(kind.summary)) for name, kind in LEARNERS.items()))


def _row(action: argparse.Action) -> tuple[str, str]:
    value = str(action.metavar or "|".join(action.choices or ()) or action.dest.upper())
    value = "" if action.nargs == 0 else f"[{value}]" if action.nargs == "?" else value
    name = f"{', '.join(action.option_strings)} {value}".strip()
    return name, (action.help or "").replace("%%", "%")


def _add_rows(buffer: TextBuffer, rows: Iterable[tuple[str, str]]) -> None:
    """Add two columns of help. argparse counts characters, so Japanese would overflow."""
    for name, text in rows:
        left, right = buffer.part(NAME_WIDTH), buffer.part(buffer.width - NAME_WIDTH - 1)
        (left if len(name) + 2 <= NAME_WIDTH else buffer).add(f"  {name}")
        right.wrap(text)
        buffer.paste(left, right, gap=1)


def _split(argv: list[str]) -> tuple[list[str], list[str]]:
    """The words before `--`, and those from it on."""
    cut = argv.index("--") if "--" in argv else len(argv)
    return argv[:cut], argv[cut:]


def _negatives_attached(argv: list[str]) -> list[str]:
    """Join values such as -1e-3 to their options, or argparse takes them for options."""
    attached: list[str] = []
    for word in argv:
        if re.match(r"-([\d.]|inf)", word) and attached and re.fullmatch("--[a-z-]+", attached[-1]):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached
