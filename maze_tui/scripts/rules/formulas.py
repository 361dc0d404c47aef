"""One-step updates: the textbook's, and the mistakes that people make in writing them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.targets import epsilon_greedy_mean, one_step, toward
from maze_tui.scripts.rules.step_size import Noise
from maze_tui.scripts.tape import Array
from maze_tui.scripts.trainings.training import Training


@dataclass(eq=False)
class Updates:
    """Some of a training's moves, with the table's numbers around each."""

    training: Training
    moves: Array
    rewards: Array  # of all the moves, as the script uses them
    entries: Array  # for all the moves: the one that the script updates
    lag: int = 0  # how many moves later it does so

    def of(self, moves: Array) -> "Updates":
        return Updates(self.training, moves, self.rewards, self.entries, self.lag)

    @cached_property
    def entry(self) -> Array:
        return np.asarray(self.entries[self.moves])

    @cached_property
    def reward(self) -> Array:
        return np.asarray(self.rewards[self.moves])

    @cached_property
    def ended(self) -> Array:
        return np.asarray(self.training.ended[self.moves])

    @cached_property
    def old(self) -> Array:
        return self.training.ledger.at(self.entry, self.moves + self.lag)

    @cached_property
    def new(self) -> Array:
        return self.training.ledger.at(self.entry, self.moves + self.lag + 1, wiped=False)

    def row(self, states: Array, other: bool = False) -> Array:
        """NaN stands for an action that does not exist."""
        layer = (self.entry // self.training.size) ^ other
        rows = self.training.rows(states[self.moves], self.moves + self.lag, layer)
        return np.where(np.isneginf(rows), np.nan, rows)

    @cached_property
    def next_row(self) -> Array:
        return self.row(self.training.next)

    @cached_property
    def noise(self) -> Noise:
        largest = np.nan_to_num(np.fmax.reduce(abs(self.next_row), axis=1))
        sizes = abs(self.old) + abs(self.new) + abs(self.reward) + largest
        return Noise(self.training.precision, self.training.precision * (sizes + 1e-30))

    @cached_property
    def is_guessed(self) -> Array:
        """Whether it rests on a missing key's value, which is not known."""
        training, until = self.training, self.training.assumed_until
        by_state = until.reshape(-1, len(training.states), training.width).max(axis=(0, 2))
        is_ahead_guessed = (by_state[training.next[self.moves]] > self.moves) & ~self.ended
        return np.asarray((until[self.entry] > self.moves) | is_ahead_guessed)

    @property
    def clocks(self) -> dict[str, Array]:
        return {name: clock[self.moves] for name, clock in self.training.clocks.items()}


Ahead = Callable[[Updates], Array]


def by_the_book(old: Array, reward: Array, ahead: Array, eta: Any, gamma: float) -> Array:
    """`ahead` is 0 already where the episode has ended."""
    return toward(old, one_step(reward, gamma, ahead, False), eta)


@dataclass(frozen=True)
class Formula:
    rule: str
    ahead: Ahead
    choices: Ahead | None = None  # other values that `ahead` may have: a row for each update
    apply: Callable[[Array, Array, Array, Any, float], Array] = by_the_book
    kind: str = ""  # of the finding, if it calls for one
    diagnosis: str = ""
    meant: "Formula | None" = None  # the textbook's, if this is not


def _pick(rows: Array, columns: Array) -> Array:
    return np.asarray(rows[np.arange(len(rows)), columns])


def _best_action(rows: Array) -> Array:
    return np.asarray(np.where(np.isnan(rows), -np.inf, rows).argmax(axis=1))


def best(updates: Updates) -> Array:
    return np.asarray(np.fmax.reduce(updates.next_row, axis=1))


def _best_if_masked(updates: Updates) -> Array:
    """A script may leave out actions that do nothing. It then never tries them."""
    rows, tried = updates.next_row, updates.training.is_tried[updates.training.next[updates.moves]]
    least = np.fmax.reduce(np.where(tried, rows, -np.inf), axis=1)
    return np.where(rows >= least[:, None], rows, np.nan)


def taken(updates: Updates) -> Array:
    """After an episode's last move no action is taken, so the best stands in for it."""
    action = updates.training.next_action[updates.moves]
    return np.where(action < 0, best(updates), _pick(updates.next_row, action))


def _any_after_last(updates: Updates) -> Array:
    is_last = updates.training.is_last[updates.moves]
    return np.where(is_last[:, None], updates.next_row, np.nan)


def _others_value(updates: Updates) -> Array:
    return _pick(updates.row(updates.training.next, other=True), _best_action(updates.next_row))


def _others_tied(updates: Updates) -> Array:
    is_tied = updates.next_row == best(updates)[:, None]
    return np.where(is_tied, updates.row(updates.training.next, other=True), np.nan)


def expected(updates: Updates, epsilons: Array | float) -> Array:
    every = range(updates.training.width)
    pairs = zip(
        updates.next_row.tolist(),
        np.broadcast_to(epsilons, len(updates.training))[updates.moves].tolist(),
        strict=True,
    )
    return np.array(
        [
            epsilon_greedy_mean(row, [a for a in every if row[a] == row[a]] or every, epsilon)
            for row, epsilon in pairs
        ]
    )


Q_LEARNING = Formula("q-learning", best)
MASKED = Formula("q-learning", best, _best_if_masked)
SARSA = Formula("sarsa", taken, _any_after_last)
DOUBLE_Q = Formula("double-q", _others_value, _others_tied)
RESAMPLED = Formula(
    "sarsa", best, lambda updates: updates.next_row, kind="next-action-unused", meant=SARSA
)

WRONG_STEPS: dict[str, Callable[[Array, Array, Array, Any, float], Array]] = {
    N_("All {count:,} updates fit `=` where `+=` was meant."): (
        lambda old, r, ahead, eta, gamma: eta * (r + gamma * ahead - old)
    ),
    N_("All {count:,} updates fit `-=` where `+=` was meant."): (
        lambda old, r, ahead, eta, gamma: old - eta * (r + gamma * ahead - old)
    ),
    N_("All {count:,} updates add η·target. They should add η·(target − Q)."): (
        lambda old, r, ahead, eta, gamma: old + eta * (r + gamma * ahead)
    ),
    N_("All {count:,} updates add η·(target + Q). They should add η·(target − Q)."): (
        lambda old, r, ahead, eta, gamma: old + eta * (r + gamma * ahead + old)
    ),
    N_("All {count:,} updates set Q to η·target. The term (1 − η)·Q is missing."): (
        lambda old, r, ahead, eta, gamma: eta * (r + gamma * ahead)
    ),
    N_("All {count:,} updates take the old Q away twice. Use either (1 − η)·Q or − Q."): (
        lambda old, r, ahead, eta, gamma: (1 - eta) * old + eta * (r + gamma * ahead - old)
    ),
    N_("All {count:,} updates add the old Q twice: they fit `+=` where `=` was meant."): (
        lambda old, r, ahead, eta, gamma: old + by_the_book(old, r, ahead, eta, gamma)
    ),
}
_WRONG_SUMS: dict[str, Callable[[Array, Array, Array, Any, float], Array]] = {
    N_(
        "All {count:,} updates fit r + γ·(ahead − Q). The brackets are wrong: γ must not touch Q."
    ): (lambda old, r, ahead, eta, gamma: old + eta * (r + gamma * (ahead - old))),
    N_("All {count:,} updates fit γ·(r + ahead). The target should be r + γ·ahead."): (
        lambda old, r, ahead, eta, gamma: toward(old, gamma * (r + ahead), eta)
    ),
    N_("All {count:,} updates fit r − γ·ahead. The target should be r + γ·ahead."): (
        lambda old, r, ahead, eta, gamma: toward(old, r - gamma * ahead, eta)
    ),
    N_("All {count:,} updates leave the reward out of the target."): (
        lambda old, r, ahead, eta, gamma: toward(old, gamma * ahead, eta)
    ),
}
LOWEST = N_("All {count:,} updates look ahead to the lowest value. They should use the highest.")
_INDEX = N_("All {count:,} updates use the best action's index as a value: `argmax` for `max`.")
_OWN_ROW = N_("All {count:,} updates look ahead from the state just left, not from the next state.")
_WRONG_AHEADS: dict[str, Ahead] = {
    _INDEX: lambda u: _best_action(u.next_row).astype(float),
    _OWN_ROW: lambda u: np.fmax.reduce(u.row(u.training.state), axis=1),
    LOWEST: lambda u: np.fmin.reduce(u.next_row, axis=1),
    N_("All {count:,} updates look ahead to the sum of the next state's values."): (
        lambda u: np.nansum(u.next_row, axis=1)
    ),
    N_("All {count:,} updates look ahead with the action just taken, not with the next one."): (
        lambda u: _pick(u.next_row, u.training.action[u.moves])
    ),
    N_("All {count:,} updates look ahead with the best action of the state just left."): (
        lambda u: _pick(u.next_row, _best_action(u.row(u.training.state)))
    ),
    N_("All {count:,} updates look ahead to the entry that they update, not to the next state."): (
        lambda u: u.old
    ),
}
_SARSA_AHEADS: dict[str, Ahead] = {
    _OWN_ROW: lambda u: _pick(u.row(u.training.state), u.training.next_action[u.moves]),
    N_("All {count:,} updates use the next action's number in place of its value."): (
        lambda u: u.training.next_action[u.moves].astype(float)
    ),
}
_DOUBLE_AHEADS: dict[str, Ahead] = {
    _INDEX: _WRONG_AHEADS[_INDEX],
    _OWN_ROW: lambda u: _pick(
        u.row(u.training.state, other=True), _best_action(u.row(u.training.state))
    ),
}


def _standing_still(updates: Updates) -> Updates:
    """As if each move had led back to its own state."""
    still = updates.of(updates.moves)
    still.next_row = updates.row(updates.training.state)
    return still


def mistakes_in(right: Formula) -> list[Formula]:
    rule, ahead, choices = right.rule, right.ahead, right.choices
    found = [
        Formula(rule, ahead, choices, apply, kind, diagnosis, right)
        for kind, applies in (("wrong-step", WRONG_STEPS), ("wrong-target", _WRONG_SUMS))
        for diagnosis, apply in applies.items()
    ]
    known = {SARSA: _SARSA_AHEADS, Q_LEARNING: _WRONG_AHEADS, DOUBLE_Q: _DOUBLE_AHEADS}
    aheads = known.get(right, {_OWN_ROW: lambda u: ahead(_standing_still(u))})
    return found + [
        Formula(rule, wrong, kind="wrong-target", diagnosis=diagnosis, meant=right)
        for diagnosis, wrong in aheads.items()
    ]
