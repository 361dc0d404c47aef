"""An algorithm under check, beside the moves that its environment reported."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from maze_tui.debugger.algorithms import Algorithm
from maze_tui.debugger.findings import BUG, Finding, later
from maze_tui.debugger.recorder.log import CUT_OFF, ENDED, atoms
from maze_tui.debugger.trace import Array, Key, Site
from maze_tui.debugger.updates import Update
from maze_tui.language import N_

ENOUGH = 5  # updates, to show a pattern
SAMPLES = 300
OWN_STATE = N_("`{code}` is always of the state that is updated. It should be of the next state.")


class Reported(NamedTuple):
    """A move as the environment told it. States are None if they are not discrete."""

    number: int
    episode: int
    state: Key | None
    action: Any
    next_state: Key | None
    reward: float
    ended: bool
    is_cut_off: bool


Linked = list[tuple[Update, Reported, Reported]]  # each with its first and its last move


def first(updates: Iterable[Update], test: Callable[[Update], object]) -> Update | None:
    return next(filter(test, updates), None)


def sample(updates: list[Update]) -> list[Update]:
    return updates[:: 1 + len(updates) // SAMPLES]


class Subject:
    """An algorithm, with what ties its updates to moves."""

    def __init__(self, algorithm: Algorithm) -> None:
        self.algorithm, self.trace = algorithm, algorithm.trace
        self.has_bug = False  # once it has been checked

    def finding(
        self,
        kind: str,
        at: int | Site | None,
        update: Update | None,
        message: str,
        level: str = BUG,
        **fields: object,
    ) -> Finding:
        """`{code}` in `message` stands for the text at the site `at`."""
        site = self.trace.sites[at] if isinstance(at, int) else at
        code = " ".join(self.trace.text_of(site).split()) if site else ""
        entry = self.trace.label(update.entry) if update else ""
        said = later(message, code=code[:120], entry=entry, **fields)
        return Finding(kind, level, [said], site, update)

    def text_at(self, site: int) -> str:
        return self.trace.text_of(self.trace.sites[site])

    def reused_state(self, update: Update) -> Iterator[Finding]:
        """Yield the cause of states that are mixed up, if it lies in the script's world."""
        for event in self.trace.all("reused"):
            said = N_(
                "the world hands out a state that it goes on changing, so the old state turns "
                "into the new one. Return a copy."
            )
            yield self.finding("wrong-entry", event["site"], update, said)

    def caller_of(self, update: Update) -> Site | int:
        """Return the line that called the update's function, or else the update's own."""
        caller = self.trace.all("place")[update.place]["caller"]
        return Site(*caller) if caller else update.site

    @cached_property
    def has_environment(self) -> bool:
        told = (not each.get("is_listed") for each in self.trace.all("environment"))
        return any(told) and len(self.trace.moves) > 0

    def move(self, number: int) -> Reported:
        episode, state, action, after, reward, flags = self.trace.moves[number].tolist()
        left, reached = (atoms(self.trace.states[s]) if s >= 0 else None for s in (state, after))
        taken, ended, is_cut_off = self.trace.actions[action], flags & ENDED, flags & CUT_OFF
        return Reported(number, episode, left, taken, reached, reward, ended > 0, is_cut_off > 0)

    def is_last(self, move: int) -> bool:
        return bool(self.last_moves[move])

    @cached_property
    def last_moves(self) -> Array:
        """Whether each move is the last of its episode."""
        return np.asarray(np.diff(self.trace.moves["episode"], append=-1) != 0)

    @cached_property
    def delays(self) -> dict[int, int]:
        """For each place that learns from one move as it comes: how many moves ago that was."""
        found, algorithm, writes = {}, self.algorithm, self.trace.writes
        places = writes["place"][algorithm.writes]
        for place in np.unique(places).tolist() if self.has_environment else ():
            some = writes[algorithm.writes[places == place][:500]]
            written = [algorithm.address(entry) for entry in some["entry"].tolist()]
            scores = {delay: self._agreement(written, some["move"] - delay) for delay in (1, 0, 2)}
            delay = max(scores, key=scores.__getitem__)
            if scores[delay] > 0.97 and len(some) >= ENOUGH:
                found[place] = delay
        return found

    def _agreement(self, written: list[Any], numbers: Any) -> float:
        """Return how well the entries are those of the moves. Actions count most."""
        count, agreed = len(self.trace.moves), 0.0
        for address, number in zip(written, numbers.tolist(), strict=True):
            move = self.move(min(max(number, 0), count - 1))
            is_state = address.state == move.state
            is_action = is_state if address.action is None else address.action == move.action
            agreed += is_action + 0.01 * is_state
        is_one_each = len(np.unique(numbers)) > 0.9 * len(numbers)
        return agreed / len(written) * is_one_each

    def moves_of(self, update: Update) -> tuple[Reported, Reported] | None:
        """Return the first and the last move whose rewards an update learns from, if known."""
        numbers = [other.move - 1 for other in update.others if other.move]
        is_partial = update.is_partial or any(o.stored_at and not o.move for o in update.others)
        if not numbers and update.place in self.delays:
            numbers = [int(self.trace.writes["move"][update.write]) - self.delays[update.place]]
        elif is_partial:
            return None
        if not numbers or not 0 <= min(numbers) <= max(numbers) < len(self.trace.moves):
            return None
        return self.move(min(numbers)), self.move(max(numbers))

    def with_moves(self, updates: Iterable[Update]) -> Linked:
        return [(update, *moves) for update in updates if (moves := self.moves_of(update))]
