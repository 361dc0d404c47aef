"""Finds a formula's η and γ from a sample of updates, then holds every update against it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maze_tui.scripts.findings import Stated
from maze_tui.scripts.recorder.log import GAMMA_NAMES
from maze_tui.scripts.rules.formulas import RESAMPLED, Formula, Updates
from maze_tui.scripts.rules.step_size import StepSize, best_step_size, commonest
from maze_tui.scripts.tape import Array

BLOCK, BLOCK_STARTS = 600, (0, 0.1, 0.35, 0.7)  # neighbours share their η, so the sample has runs
CHUNK = 50_000
# How an update came out. From ENDS_AT_CUT on, it is not the textbook's way with an episode's end.
MISFIT, UNKNOWN, FITS, SETS_REWARD, ENDS_AT_CUT, BOOTSTRAPS = range(6)


@dataclass(frozen=True)
class Fit:
    formula: Formula
    gamma: float | None  # None if nothing ever lay ahead
    size: StepSize
    share: float  # of the sample, that it explains


@dataclass
class Outcome:
    """For every move."""

    fit: Fit
    code: Array
    eta: Array  # as near as it is known

    def count(self, among: Array, *codes: int) -> int:
        return int(np.count_nonzero(among & np.isin(self.code, codes)))


def sample_of(updates: Updates, changed: Array) -> Updates:
    """Clear changes, from within episodes if there are enough: their ends are handled many ways."""
    training = updates.training
    inner = changed & ~training.is_last
    moves = np.flatnonzero(inner if inner.sum() >= 8 else inner | (changed & training.ended))
    if len(moves) > BLOCK * len(BLOCK_STARTS):
        firsts = (int(start * len(moves)) for start in BLOCK_STARTS)
        moves = np.unique(np.concatenate([moves[first : first + BLOCK] for first in firsts]))
    some = updates.of(moves)
    is_clear = some.noise.tells(some.new - some.old)
    is_sure = is_clear & ~some.is_guessed
    return updates.of(moves[is_sure if is_sure.sum() >= 100 else is_clear])


def _line(updates: Updates, formula: Formula, ahead: Array) -> tuple[Array, Array, Array]:
    """The change, x and y of change = η·(x + γ·y)."""
    old, reward = updates.old, updates.reward
    base, plain = formula.apply(old, reward, ahead, 0, 0), formula.apply(old, reward, ahead, 1, 0)
    return updates.new - base, plain - base, formula.apply(old, reward, ahead, 1, 1) - plain


def _ahead(updates: Updates, formula: Formula) -> Array:
    return np.where(updates.ended, 0.0, formula.ahead(updates))


def solve_neighbours(change: Array, *terms: Array) -> Array:
    """The weights of `terms` that give each run of as many changes. A row for each clear run."""
    runs = np.arange(max(0, len(change) - len(terms) + 1))[:, None] + np.arange(len(terms))
    systems = np.column_stack(terms)[runs]
    scale = np.linalg.norm(systems, axis=1).prod(axis=1)
    is_clear = abs(np.linalg.det(np.nan_to_num(systems))) > 10.0 ** (1 - 2 * len(terms)) * scale
    return np.linalg.solve(systems[is_clear], change[runs][is_clear][..., None])[..., 0]


def _gammas(sample: Updates, change: Array, x: Array, y: Array) -> Iterator[float]:
    for clock in sample.clocks.values():
        order = np.argsort(clock, kind="stable")
        weights = solve_neighbours(change[order], x[order], y[order])
        yield from commonest(weights[:, 1] / weights[:, 0], most=1)
    yield from sample.training.tape.numbers(GAMMA_NAMES)[:4]


def fit(sample: Updates, formula: Formula, stated: Stated) -> Fit:
    change, x, y = _line(sample, formula, _ahead(sample, formula))
    gammas: list[float | None] = [stated.gamma]
    if stated.gamma is None and np.nan_to_num(y).any():
        gammas = [each for each in dict.fromkeys(_gammas(sample, change, x, y)) if 0 <= each <= 1]
    elif stated.gamma is None and formula.kind == RESAMPLED.kind:  # only its choices look ahead
        gammas = [*sample.training.tape.numbers(GAMMA_NAMES)[:1]] or gammas
    best = Fit(formula, None, StepSize(1.0), 0.0)
    for gamma in gammas:
        error = x + (gamma or 0) * y
        size, share = best_step_size(change, error, sample.noise, sample.clocks, stated.eta)
        # With no lookahead, all entries take the same course, and a varying η can follow any.
        if share > best.share and (size.eta or gamma != 0):
            best = Fit(formula, gamma, size, share)
        if share == 1 and size.eta:
            break
    if formula.choices and best.share:
        share = float(np.mean(_judge(sample, best)[0] >= FITS))
        best = Fit(formula, best.gamma, best.size, share)
    return best


def hold(updates: Updates, fit: Fit) -> Outcome:
    count = len(updates.training)
    outcome = Outcome(fit, np.zeros(count, dtype=np.int8), np.zeros(count))
    for part in chunks(updates):
        outcome.code[part.moves], outcome.eta[part.moves] = _judge(part, fit)
    return outcome


def chunks(updates: Updates) -> Iterator[Updates]:
    for first in range(0, len(updates.moves), CHUNK):
        yield updates.of(updates.moves[first : first + CHUNK])


def _judge(updates: Updates, fit: Fit) -> tuple[Array, Array]:
    formula, noise, ended = fit.formula, updates.noise, updates.ended
    is_last = updates.training.is_last[updates.moves]
    raw = formula.ahead(updates)
    ahead = np.where(ended, 0.0, raw)
    # While nothing has lain ahead in the sample, γ is not known.
    gamma, is_open = fit.gamma or 0.0, (ahead != 0) & (fit.gamma is None)
    change, x, y = _line(updates, formula, ahead)
    implied = change / (x + gamma * y)
    trusted = noise.tells(change) & np.isfinite(implied) & (updates.new != updates.old)
    if (trusted & ~is_last).sum() >= 8:
        trusted &= ~is_last
    low, high = fit.size.bounds(implied, trusted, updates.clocks[fit.size.clock])

    def gives(*aheads: Array) -> Array:
        lines = (_line(updates, formula, each) for each in aheads)
        fits = [noise.allows(change, x + gamma * y, low, high) for change, x, y in lines]
        return np.asarray(np.any(fits, axis=0))

    others = list(formula.choices(updates).T) if formula.choices else []
    plainly = gives(ahead)
    looks_ahead = gives(raw, *others)
    is_unknown = updates.is_guessed | is_open | ~np.isfinite(change + x + y)
    code = np.select(
        [
            plainly | (looks_ahead & ~ended),
            ended & (abs(updates.new - updates.reward) <= noise.size),
            is_last & ~ended & gives(np.zeros(len(ahead))),
            ended & looks_ahead,
            is_unknown,
        ],
        [FITS, SETS_REWARD, ENDS_AT_CUT, BOOTSTRAPS, UNKNOWN],
        MISFIT,
    )
    is_exact = plainly & noise.tells(change) & (fit.size.eta is None)
    return code, np.where(is_exact, implied, (low + high) / 2)
