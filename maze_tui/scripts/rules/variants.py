"""Correct updates that take more than η and γ to describe: Expected Sarsa's ε, and own rewards."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from maze_tui.scripts.rules.fitting import FITS, Fit, Outcome, chunks, solve_neighbours
from maze_tui.scripts.rules.formulas import Formula, Updates, best, expected
from maze_tui.scripts.rules.step_size import StepSize, commonest, running_median
from maze_tui.scripts.tape import Array
from maze_tui.scripts.trainings.training import Training


def named_expected_sarsas(training: Training) -> Iterator[Formula]:
    """With each of the script's variables that is named like ε."""
    for _name, values in training.epsilons()[:3]:
        yield Formula("expected-sarsa", partial(expected, epsilons=values))


def expected_sarsas(updates: Updates, sample: Updates) -> Iterator[Formula]:
    """One for each ε that the script may use: a constant, a variable, or whatever fits smoothly."""
    top, mean = best(sample), expected(sample, 1.0)
    weights = solve_neighbours(sample.new - sample.old, sample.reward - sample.old, top, mean)
    etas, ahead = weights[:, 0], weights[:, 1] + weights[:, 2]
    epsilons = [each for each in commonest(weights[:, 2] / ahead) if 1e-6 < each <= 1.5]
    for epsilon in epsilons:
        yield Formula("expected-sarsa", partial(expected, epsilons=epsilon))
    yield from named_expected_sarsas(sample.training)
    if len(weights):
        eta, gamma = (float(f"{np.median(each):.2g}") for each in (etas, ahead / etas))
        if 0 < eta <= 1 and 0 < gamma <= 1:
            smooth = _implied_epsilons(updates, eta, gamma)
            yield Formula("expected-sarsa", partial(expected, epsilons=smooth))


def _implied_epsilons(updates: Updates, eta: float, gamma: float) -> Array:
    moves, values = [], []
    for part in chunks(updates):
        ahead = ((part.new - part.old) / eta + part.old - part.reward) / gamma
        gap = best(part) - np.nanmean(np.nan_to_num(part.next_row), axis=1)
        is_clear = part.noise.tells(gap) & ~part.training.is_last[part.moves]
        moves.append(part.moves[is_clear])
        values.append(((best(part) - ahead) / gap)[is_clear])
    smooth = running_median(np.concatenate(values)).clip(0, 1)
    every = np.arange(len(updates.training))
    return np.interp(every, np.concatenate(moves), smooth) if len(smooth) else 0.0 * every


def _transitions(updates: Updates) -> Array:
    training, moves = updates.training, updates.moves
    pair = updates.entry.astype(np.int64) % training.size * len(training.states)
    return np.asarray((pair + training.next[moves]) * 2 + updates.ended)


def _kinds_of_move(updates: Updates) -> Array:
    """Most scripts that change rewards do so for holes, for bumps, or for every move."""
    training, moves = updates.training, updates.moves
    rewards = np.searchsorted(np.unique(training.reward), updates.reward)
    stays = training.state[moves] == training.next[moves]
    return np.asarray(((rewards * 2 + stays) * 2 + updates.ended) * 2 + training.is_last[moves])


def fit_without_rewards(sample: Updates, formula: Formula) -> Fit | None:
    """Two updates for the same transition have the same reward, so their difference has none."""
    transitions = _transitions(sample)
    order = np.argsort(transitions, kind="stable")
    is_pair = np.diff(transitions[order]) == 0
    ahead = np.where(sample.ended, 0, formula.ahead(sample))
    terms = (
        np.diff(each[order])[is_pair] for each in (sample.new - sample.old, -sample.old, ahead)
    )
    weights = solve_neighbours(*terms)
    etas, gammas = commonest(weights[:, 0]), commonest(weights[:, 1] / weights[:, 0])
    if not (etas and gammas):
        return None
    slack = 1 / sample.noise.clear
    eta, gamma = (
        next(x for x in each if abs(x - each[-1]) < slack * abs(x) + 1e-9)
        for each in (etas, gammas)
    )
    share = float(np.mean(abs(weights[:, 0] - eta) < 5 * slack * eta))
    is_sound = 0 < eta <= 1 and 0 < gamma <= 1 and share > 0.5
    return Fit(formula, gamma, StepSize(eta), share) if is_sound else None


def with_own_rewards(updates: Updates, outcome: Outcome, changed: Array) -> Iterator[Updates]:
    """The same updates, with the rewards that the script seems to use in place of those paid."""
    fit, parts = outcome.fit, []
    for part in chunks(updates):
        ahead = (fit.gamma or 0) * np.where(part.ended, 0, fit.formula.ahead(part))
        implied = (part.new - part.old) / outcome.eta[part.moves] + part.old - ahead
        is_right = outcome.code[part.moves] == FITS
        parts.append(
            (np.where(is_right, part.reward, implied), _kinds_of_move(part), _transitions(part))
        )
    implied, *groupings = (np.concatenate(column) for column in zip(*parts, strict=True))
    is_used = changed & np.isfinite(implied)
    is_cut = updates.training.is_last & ~updates.training.ended  # Sarsa's next action is not seen
    ways = (is_used, updates.rewards), (is_used & ~is_cut, np.array(np.nan))
    for groups, (among, unseen) in zip(groupings, ways, strict=True):
        if not len(used := np.flatnonzero(among)):
            return
        order = used[np.lexsort((implied[used], groups[used]))]
        names, firsts, counts = np.unique(groups[order], return_index=True, return_counts=True)
        digits = 3 if fit.size.eta is None else 10
        medians = np.array([float(f"{r:.{digits}g}") for r in implied[order[firsts + counts // 2]]])
        places = np.searchsorted(names, groups).clip(max=len(names) - 1)
        rewards = np.where(names[places] == groups, medians[places].round(12), unseen)
        if np.mean(np.repeat(counts, counts) >= 3) > 0.7:  # or any update would fit
            yield replace(updates, rewards=rewards)
