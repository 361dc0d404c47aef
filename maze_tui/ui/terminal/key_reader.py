"""Text from the terminal as keys, however a poor link has cut it up."""

import re
from collections.abc import Iterator

from textual import events

from maze_tui.ui.terminal.internals import events_in

ESC, CTRL_C = "\x1b", "\x03"
PASTE_BEGINS, PASTE_ENDS = "\x1b[200~", "\x1b[201~"
LONGEST_PASTE = 10_000  # characters; the rest is dropped
_BEGUN = r"\x1b(?:\[\[|\[[0-?]{0,24}|O[0-9;]{0,8})"
_OLD_MOUSE = "\x1b[M"  # then the button, the column and the row, as a byte each
_UNFINISHED = re.compile(rf"(?:\x1b\[M[^\x01-\x1f]{{0,2}}|{_BEGUN}|\x1b)\Z")
_TOKEN = re.compile(rf"\x1b\[M[^\x01-\x1f]{{3}}|{_BEGUN}[$@-~]?|.", re.DOTALL)


class KeyReader:
    """A parser of terminal input. Only a lone Esc times out; a sequence may take any time."""

    def __init__(self) -> None:
        self._unfinished = ""
        self._pasted: list[str] | None = None
        self._took_escape = False

    @property
    def holds_escape(self) -> bool:
        """Whether a lone Esc is waiting. If no more comes soon, call `take_escape`."""
        return self._unfinished == ESC and self._pasted is None

    def take_escape(self) -> events.Event:
        self._unfinished, self._took_escape = "", True
        return events.Key("escape", ESC)

    def feed(self, text: str) -> list[events.Event]:
        if text == CTRL_C:  # typed by itself, it also gets out of a paste that never ends
            self._pasted = None
        if self._took_escape and text.startswith(("[", "O")):  # it was a sequence after all
            text = ESC + text
        text, self._took_escape = self._unfinished + text, False
        unfinished = _UNFINISHED.search(text)
        self._unfinished = unfinished[0] if unfinished else ""
        tokens = _TOKEN.findall(text.removesuffix(self._unfinished))
        return [event for token in tokens for event in self._events(token)]

    def _events(self, token: str) -> Iterator[events.Event]:
        if self._pasted is None:
            if token == PASTE_BEGINS:
                self._pasted = []
            else:
                yield from _typed(token)
        elif token == PASTE_ENDS:
            yield events.Paste("".join(self._pasted))
            self._pasted = None
        elif len(token) > 1:  # an answer may arrive in the middle of a paste
            yield from (each for each in _typed(token) if isinstance(each, events.CursorPosition))
        elif len(self._pasted) < LONGEST_PASTE and (token.isprintable() or token.isspace()):
            self._pasted.append(token)


def _typed(token: str) -> list[events.Event]:
    if token == ESC:
        return [events.Key("escape", ESC)]
    if token.startswith(_OLD_MOUSE) or "\udc80" <= token <= "\udcff":  # or a byte that is not UTF-8
        return []
    if len(token) == 3 and "e" <= token[2] <= "z":  # no key sends this: it is alt+[, then a letter
        return events_in(token[2])
    return events_in(token)
