"""A screen's one table of keys. It feeds the bindings, the footer, the help and the palette."""

from collections.abc import Generator, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from maze_tui.language import N_, _

ScreenResult = TypeVar("ScreenResult")

# An action that asks something is a generator: it yields a dialog or a screen, and is sent the
# answer. If the user cancels, it is not resumed.
Asking = Generator[Any, Any, ScreenResult]

ARROW_KEYS = "up,k right,l down,j left,h"
SHIFTED_ARROW_KEYS = "shift+up,K shift+right,L shift+down,J shift+left,H"
UP_AND_DOWN = "up,k down,j"
DIRECTIONS = (0, 1, 2, 3)


class Key(NamedTuple):
    """One command of a screen, with its keys and its texts."""

    names: str  # as Textual has them: commas between synonyms, and a space for each argument
    action: str  # the screen's method is `action_` and this
    shown: str = ""
    help: str = ""  # without it, the help and the palette leave the key out
    label: str = ""  # in the footer
    group: str = ""
    arguments: Sequence[object] = ()
    keywords: str = ""  # by which the palette finds it too


def grouped(group: str, *keys: Key) -> list[Key]:
    return [key._replace(group=group) for key in keys]


HELP = Key("question_mark", "help", "?", N_("this help"), N_("help"))
PALETTE = Key("ctrl+p", "palette", "ctrl+p", N_("search the commands"))
QUIT = Key("q", "quit", "q", N_("quit (ctrl+c too)"), N_("quit"))


def always(close: Key) -> list[Key]:
    return grouped(N_("Always"), close, HELP, PALETTE, QUIT)


FooterHint = str | tuple[str, str]  # an action, perhaps with another label than its usual one


def footer(keys: Sequence[Key], hints: Iterable[FooterHint]) -> list[tuple[str, str]]:
    """The key and the label for each hint. Those that are not among `keys` are left out."""
    by_action = {key.action: key for key in keys}
    pairs = ((hint, "") if isinstance(hint, str) else hint for hint in hints)
    return [
        (key.shown, _(label or key.label))
        for action, label in pairs
        if (key := by_action.get(action))
    ]
