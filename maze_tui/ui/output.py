"""The latest lines that a user's learner has printed."""

from collections import deque

KEPT_LINES, LONGEST_OUTPUT_LINE = 200, 500


class Output:
    """A buffer of printed lines, which keeps only the latest."""

    def __init__(self) -> None:
        self._lines: deque[str] = deque([""], maxlen=KEPT_LINES)  # the last is unfinished

    def write(self, text: str) -> None:
        pieces = (self._lines.pop() + text).split("\n")[-KEPT_LINES:]
        self._lines.extend(piece[:LONGEST_OUTPUT_LINE] for piece in pieces)

    @property
    def lines(self) -> list[str]:
        *finished, last = self._lines
        return [*finished, last] if last else finished
