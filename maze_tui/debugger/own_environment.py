"""The one call that a script with its own environment adds."""

from typing import Any


def record(
    state: Any,
    action: Any,
    reward: float,
    next_state: Any,
    terminated: bool,
    truncated: bool = False,
) -> None:
    """Tell `maze-tui debug` of a move, before the table learns from it. Elsewhere it does nothing.

    The recorder puts its own function in the place of this one.
    """
