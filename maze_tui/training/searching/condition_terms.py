"""What a condition is made of, and how each part is read from a timeline."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

from numpy.typing import NDArray

from maze_tui.training.timeline import Timeline


class Entry(NamedTuple):
    table: str
    state: int
    action: int


# An entry, or "state", "action", "reward" or "next_state" of the last move, or a counter.
Probe = Entry | str
Readings = dict[Probe, Any]  # numbers, or arrays that hold one for each of many steps
Test = Callable[[Readings, Readings], Any]  # given those before a move and those after it
COUNTERS = ("episode", "move")


@dataclass(frozen=True)
class Condition:
    text: str
    probes: frozenset[Probe]
    test: Test


@runtime_checkable
class Logged(Protocol):
    """A timeline that can be read at any steps, with no replay."""

    def readings(self, probe: Probe, steps: NDArray[Any]) -> NDArray[Any]: ...


def read(timeline: Timeline, probe: Probe) -> float:
    if isinstance(probe, Entry):
        return float(timeline.tables()[probe.table].row(probe.state)[probe.action])
    if probe in COUNTERS:
        return timeline.steps if probe == "move" else timeline.episodes
    moves = timeline.now.current or timeline.now.previous
    return float(getattr(moves[-1], probe)) if moves else float("nan")


def differs(before: Any, after: Any) -> Any:
    """NaN, which stands at a wall, does not differ from itself."""
    return (before != after) & ((before == before) | (after == after))
