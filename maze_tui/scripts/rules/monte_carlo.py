"""Reads a training whose table changes only when an episode is over."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.targets import one_step, toward
from maze_tui.scripts.findings import BUG, NOTE, Reading, Stated, Textbook, later
from maze_tui.scripts.recorder.log import GAMMA_NAMES
from maze_tui.scripts.rules.differences import (
    CUT_TO_WHOLE,
    LEAST_EVIDENCE,
    at_update,
    settle_step_size,
    unexplained,
)
from maze_tui.scripts.rules.formulas import WRONG_STEPS
from maze_tui.scripts.rules.step_size import Noise, StepSize, best_step_size, commonest
from maze_tui.scripts.tape import Array
from maze_tui.scripts.trainings.training import Training, visit_numbers

SAMPLE = 300  # changes
_USUAL_GAMMAS = (1.0, 0.9, 0.99, 0.95, 0.8, 0.98, 0.999, 0.995, 0.97, 0.85, 0.75, 0.7, 0.6, 0.5)


def waits_for_the_end(training: Training) -> bool:
    changes = training.change_counts > 0
    return bool(training.strays.any() and not (changes & ~training.is_last).any())


class Visits:
    """An update for each entry of each episode, among the first `count` moves."""

    def __init__(self, training: Training, count: int) -> None:
        self.training, self.count = training, count
        episode = training.episode[:count]
        keys = episode.astype(np.int64) * training.size + training.entry[:count]
        _keys, self.first, self.group, self.visits = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.rank = visit_numbers(self.group)  # of each move, among the visits of its update
        self.entry = training.entry[self.first]
        self.step = (np.flatnonzero(training.is_last) + 1)[episode[self.first]].astype(np.int32)
        self.old = training.ledger.at(self.entry, self.step - 1)
        self.new = training.ledger.at(self.entry, self.step, wiped=False)
        self.changed = (self.new != self.old) & np.isfinite(self.new - self.old)
        self.is_guessed = training.assumed_until[self.entry] >= self.step
        last = np.flatnonzero(self.rank == self.visits[self.group])
        self.last = last[np.argsort(self.group[last])]
        self.clocks = {
            "time": self.step,
            "entry": visit_numbers(self.entry),
            "every": training.clocks["entry"][self.last],
        }
        sizes = abs(self.old) + abs(self.new) + abs(training.reward[:count]).max()
        self.noise = Noise(training.precision, 10 * training.precision * sizes)

    def returns(self, gamma: float, backward: bool = True) -> Array:
        training, order = self.training, slice(None, None, -1 if backward else 1)
        is_fresh = (training.is_last if backward else np.roll(training.is_last, 1))[: self.count]
        rewards, total, found = training.reward[: self.count], 0.0, []
        for reward, fresh in zip(rewards[order].tolist(), is_fresh[order].tolist(), strict=True):
            total = one_step(reward, gamma, total, fresh)
            found.append(total)
        return np.array(found)[order]

    def whole_returns(self, gamma: float) -> Array:
        starts = np.flatnonzero(np.roll(self.training.is_last, 1))
        return np.asarray(self.returns(gamma)[starts[self.training.episode[: self.count]]])

    def every_visit(self, returns: Array, size: StepSize) -> Iterator[Array]:
        """What each update gives if all the visits count: as a mean, or one after another."""
        total = np.bincount(self.group, returns)
        yield self.old + (total - self.visits * self.old) / self.clocks["every"]
        if eta := size.eta:
            for later_ones in self.visits[self.group] - self.rank, self.rank - 1:
                pulls = np.bincount(self.group, eta * (1 - eta) ** later_ones * returns)
                yield (1 - eta) ** self.visits * self.old + pulls


_Returns = Callable[[Visits, float], Array]
_MISTAKES: dict[str, _Returns] = {
    N_("All {count:,} updates add up the rewards before a move. They should add those after it."): (
        lambda visits, gamma: visits.returns(gamma, backward=False)
    ),
    N_(
        "All {count:,} updates use the whole episode's return. Only the rewards after a move count."
    ): (Visits.whole_returns),
}


def read_monte_carlo(training: Training, stated: Stated) -> Reading:
    ledger = training.ledger
    enough = int(ledger.step[min(len(ledger.step) - 1, SAMPLE)])
    ends = np.flatnonzero(training.is_last) + 1
    sample = Visits(
        training, int(ends[min(len(ends) - 1, int(np.searchsorted(ends, max(enough, 3_000))))])
    )
    given = [] if stated.gamma is None else [stated.gamma]
    gammas = list(dict.fromkeys([*given, *training.tape.numbers(GAMMA_NAMES), *_USUAL_GAMMAS]))
    nearest = None
    for diagnosis, returns in {"": Visits.returns, **_MISTAKES}.items():
        if found := _fit(sample, returns, gammas):
            reading = _hold(Visits(training, len(training)), returns, *found, diagnosis)
            if reading.explained > reading.unexplained:
                if not reading.unexplained:
                    return reading
                nearest = nearest or reading
    if not nearest and (early := _wrong_step(sample, gammas)) and early.gamma is not None:
        return _wrong_step(Visits(training, len(training)), [early.gamma]) or early
    return nearest or Reading()


def _wrong_step(sample: Visits, gammas: list[float]) -> Reading | None:
    """Judged by the entries that were visited once in their episode."""
    old, new, noise = sample.old, sample.new, sample.noise
    used = (sample.visits == 1) & ~sample.is_guessed
    for gamma, (diagnosis, apply) in product(gammas, WRONG_STEPS.items()):
        target = sample.returns(gamma)[sample.first]
        base, whole = (apply(old, target, 0 * old, eta, 0) for eta in (0, 1))
        for eta in commonest(((new - base) / (whole - base))[used & sample.changed]):
            right = toward(old, target, eta)
            fits = used & (abs(apply(old, target, 0 * old, eta, 0) - new) <= noise.size)
            differing = np.flatnonzero(fits & noise.tells(right - new))
            if 0 < eta < 1 and fits.sum() == used.sum() and len(differing) >= 4 * LEAST_EVIDENCE:
                count = int(fits.sum())
                reading = Reading("monte-carlo", eta, gamma=gamma, checked=count, explained=count)
                reading.textbook = Textbook(sample.step, sample.entry, right, target)
                said = later(diagnosis, count=count)
                found = at_update(sample.training, reading, differing[0], "wrong-step", BUG, said)
                reading.findings.append(found)
                return reading
    return None


def _fit(sample: Visits, returns: _Returns, gammas: list[float]) -> tuple[float, StepSize] | None:
    """From entries that were visited once in their episode, on which all methods agree."""
    change = sample.new - sample.old
    used = (sample.visits == 1) & sample.noise.tells(change)
    if np.count_nonzero(used & ~sample.is_guessed) >= 30:
        used &= ~sample.is_guessed
    if used.sum() < 5:
        return None
    noise = Noise(sample.noise.precision, sample.noise.size[used])
    clocks = {name: clock[used] for name, clock in sample.clocks.items()}
    best: tuple[float, float, StepSize] = 0.0, 1.0, StepSize(None)
    for gamma in gammas:
        error = returns(sample, gamma)[sample.first[used]] - sample.old[used]
        size, share = best_step_size(change[used], error, noise, clocks)
        for clock in "entry", "every":  # the plain mean, which a few updates are enough to show
            exact = float(noise.allows(change[used], error, *[1 / clocks[clock]] * 2).mean())
            if exact > share or (exact == share and size.eta is None):
                size, share = StepSize(None, clock), exact
        if share > best[0]:
            best = share, gamma, size
        if share == 1:
            break
    return best[1:] if best[0] > 0.9 else None


def _hold(
    visits: Visits, returns: _Returns, gamma: float, size: StepSize, diagnosis: str
) -> Reading:
    training, noise, old, new = visits.training, visits.noise, visits.old, visits.new
    used, change, is_once = returns(visits, gamma), new - old, visits.visits == 1
    implied = change / (used[visits.first] - old)
    trusted = is_once & noise.tells(change) & np.isfinite(implied)
    low, high = size.bounds(implied, trusted, visits.clocks[size.clock])
    by_first, by_last = (
        noise.allows(change, used[at] - old, low, high) for at in (visits.first, visits.last)
    )
    by_all = [abs(each - new) <= noise.size for each in visits.every_visit(used, size)]
    styles = [by_first, *(each | (by_first & is_once) for each in by_all), by_last]
    fits = max(styles, key=lambda each: int(np.count_nonzero(each & visits.changed)))
    is_open = visits.is_guessed | (~is_once & (size.eta is None) & (size.clock == "time"))
    misfits = np.flatnonzero(visits.changed & ~fits & ~is_open)
    reading = Reading("monte-carlo", gamma=gamma, checked=int(fits.sum()) + len(misfits))
    reading.explained = int(np.count_nonzero(fits & visits.changed))
    settle_step_size(reading, size, implied[trusted & fits])
    target = (visits.returns(gamma) if diagnosis else used)[visits.first]
    is_exact = trusted & fits & (size.eta is None)
    value = toward(old, target, np.where(is_exact, implied, (low + high) / 2))
    if not diagnosis and fits is not by_last:
        value, target = np.where(fits, new, value), np.where(is_once | by_first, target, np.nan)
    reading.textbook = Textbook(visits.step, visits.entry, value, target)
    differing = np.flatnonzero(fits & noise.tells(value - new))
    if diagnosis and len(differing) >= LEAST_EVIDENCE and len(misfits) <= 0.01 * reading.explained:
        said = later(diagnosis, count=int(fits.sum()))
        reading.findings.append(
            at_update(training, reading, differing[0], "wrong-target", BUG, said)
        )
        return reading
    if diagnosis:
        return Reading()
    if fits is by_last and len(differing):
        said = later(
            N_(
                "The script learns from the last visit in each episode. The textbook uses the "
                "first visit, or every visit."
            )
        )
        reading.findings.append(
            at_update(training, reading, differing[0], "wrong-target", NOTE, said)
        )
    is_cut = ((abs(new - value) < 1) & (abs(value - value.round()) > 1e-6))[misfits]
    if training.is_integer and is_cut.sum() >= max(LEAST_EVIDENCE, 0.5 * len(misfits)):
        first = misfits[is_cut][0]
        reading.findings.append(
            at_update(training, reading, first, "integer-table", BUG, later(CUT_TO_WHOLE))
        )
    elif len(misfits):
        reading.findings.append(unexplained(training, reading, misfits))
    return reading
