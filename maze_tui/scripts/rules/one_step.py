"""Reads a training whose table changes move by move."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, product

import numpy as np

from maze_tui.scripts.findings import Stated
from maze_tui.scripts.recorder.log import ETA_NAMES, GAMMA_NAMES
from maze_tui.scripts.rules import formulas
from maze_tui.scripts.rules.behaviour import picks_lowest
from maze_tui.scripts.rules.differences import LEAST_EVIDENCE
from maze_tui.scripts.rules.fitting import (
    FITS,
    MISFIT,
    UNKNOWN,
    Fit,
    Outcome,
    chunks,
    fit,
    hold,
    sample_of,
)
from maze_tui.scripts.rules.formulas import Formula, Updates
from maze_tui.scripts.rules.step_size import StepSize
from maze_tui.scripts.rules.variants import (
    expected_sarsas,
    fit_without_rewards,
    named_expected_sarsas,
    with_own_rewards,
)
from maze_tui.scripts.tape import Array

_USUAL = (0.1, 0.5, 0.9, 0.95, 0.99, 1.0, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2, 0.05, 0.01)


class Inference:
    """Tries the right formulas first, then the known mistakes, then the script's own rewards."""

    def __init__(self, updates: Updates, stated: Stated) -> None:
        self.updates, self.training, self.stated = updates, updates.training, stated
        self.changed = np.concatenate(
            [(part.new != part.old) & ~np.isnan(part.old) for part in chunks(updates)]
        )
        self.sample = sample_of(updates, self.changed)
        rights = [formulas.Q_LEARNING, formulas.SARSA]
        if self.training.is_double:
            rights = [formulas.DOUBLE_Q]
        self.rights = sorted(rights, key=lambda formula: formula.rule != stated.rule)

    def misfits(self, outcome: Outcome) -> int:
        return outcome.count(self.changed, MISFIT)

    def explained(self, outcome: Outcome) -> int:
        return int(np.count_nonzero(self.changed & (outcome.code >= FITS)))

    def _doubts(self, outcome: Outcome) -> int:
        return outcome.count(self.changed, MISFIT, UNKNOWN)

    def _fit(self, formula: Formula) -> Fit:
        """What the user stated is tried first. The script may still use other numbers."""
        found = fit(self.sample, formula, Stated())
        if self.stated.eta or self.stated.gamma is not None:
            return max(fit(self.sample, formula, self.stated), found, key=lambda each: each.share)
        return found

    def _right_formulas(self) -> Iterator[Formula]:
        yield from self.rights
        if not self.training.is_double:
            yield from expected_sarsas(self.updates, self.sample)
            if not self.training.is_tried[np.unique(self.training.state)].all():
                yield formulas.MASKED

    def nearest_rule(self) -> Outcome | None:
        """The textbook's formula that explains most. None if none explains much."""
        best: Outcome | None = None
        for formula in self._right_formulas():
            found = self._fit(formula)
            if found.share > max(0.25, best.fit.share - 0.02 if best else 0):
                outcome = hold(self.updates, found)
                if best is None or self._doubts(outcome) < self._doubts(best):
                    best = outcome
                if found.share == 1 and not self.misfits(best):
                    break
        return best

    def mistake(self, nearest: Outcome | None) -> Outcome | None:
        """A known mistake that explains all that the textbook's formula does not."""
        changed, ended = self.changed, self.training.ended
        rights = chain(self.rights, islice(named_expected_sarsas(self.training), 1))
        for formula in chain.from_iterable(map(formulas.mistakes_in, rights)):
            if formula.diagnosis == formulas.LOWEST and picks_lowest(self.training) is not None:
                continue  # its rewards are costs
            found = self._fit(formula)
            if found.share < 0.99 or not self._is_plausible(found):
                continue
            outcome = hold(self.updates, found)
            inner = changed & ~(self.training.is_last & ~ended)
            is_whole = outcome.count(inner, MISFIT) <= 0.002 * inner.sum()
            is_whole &= outcome.count(changed & ended, MISFIT) <= 0.1 * (changed & ended).sum()
            if is_whole and self._tells_apart(outcome, nearest, inner):
                return outcome
        return None

    def _tells_apart(self, mistake: Outcome, nearest: Outcome | None, among: Array) -> bool:
        """Whether the textbook cannot give the same: with the mistake's η and γ, or any others."""
        found, shown = mistake.fit, self.changed & (mistake.code == FITS)
        meant = hold(self.updates, replace(found, formula=found.formula.meant or found.formula))
        if meant.count(shown, MISFIT) < LEAST_EVIDENCE:
            return False
        if nearest is None:
            return True
        evidence = nearest.count(among & (mistake.code >= FITS), MISFIT)
        if evidence >= max(LEAST_EVIDENCE, 0.9 * nearest.count(among, MISFIT)):
            return True
        is_other = nearest.fit.gamma not in (None, found.gamma)
        return is_other and self._is_in_script(found, unlike=nearest.fit)

    def _is_plausible(self, fit: Fit) -> bool:
        """A small γ can stand in for a scaled reward, and an η that varies for nearly anything."""
        if fit.size.eta is None:
            return bool(fit.gamma) and fit.size.clock == "time"
        return fit.size.eta <= 1 and (fit.gamma is None or fit.gamma >= 0.3)

    def _is_in_script(self, fit: Fit, unlike: Fit) -> bool:
        """Where little is paid, a mistake can look like another η and γ. The variables tell."""
        tape = self.training.tape
        is_named = fit.gamma in tape.numbers(GAMMA_NAMES) and unlike.gamma not in tape.numbers()
        return is_named and fit.size.eta in tape.numbers(ETA_NAMES)

    def resampled(self) -> Outcome | None:
        if self.training.is_double:
            return None
        for first_guess in formulas.best, formulas.taken:
            found = self._fit(replace(formulas.RESAMPLED, ahead=first_guess))
            if found.share > 0.98:
                return hold(self.updates, found)
        return None

    def own_rewards(self, nearest: Outcome | None) -> tuple[Updates, Outcome] | None:
        fits = (fit_without_rewards(self.sample, formula) for formula in self.rights)
        starts = chain([nearest] if nearest else [], (hold(self.updates, f) for f in fits if f))
        for start in starts:
            for updates in with_own_rewards(self.updates, start, self.changed):
                outcome = hold(updates, start.fit)
                if self.misfits(outcome) <= 0.001 * self.changed.sum():
                    return updates, outcome
        return None

    def truncated(self) -> tuple[Fit, Array] | None:
        """For a table of whole numbers: the fit, and the moves whose result it had to cut."""
        first = self.updates.of(np.arange(min(len(self.training), 3_000)))
        moves = np.union1d(first.moves, np.flatnonzero(self.changed)[:1_000])
        part = self.updates.of(moves[~self.training.is_last[moves] | self.changed[moves]])
        tape = self.training.tape
        etas = [self.stated.eta or 0, *tape.numbers(ETA_NAMES), *_USUAL]
        gammas = [self.stated.gamma or 0, *tape.numbers(GAMMA_NAMES), *_USUAL[2:]]
        for formula in self.rights:
            ahead = np.where(part.ended, 0, formula.ahead(part))
            for eta, gamma in product(filter(None, etas), filter(None, gammas)):
                exact = formula.apply(part.old, part.reward, ahead, eta, gamma)
                fits = abs(np.trunc(exact) - part.new) < 0.5
                is_cut = fits & (abs(exact - part.new) > 1e-6)
                if fits.mean() > 0.995 and is_cut.any():
                    return Fit(formula, gamma, StepSize(eta), 1.0), part.moves[is_cut]
        return None

    def impossible_weights(self) -> Array | None:
        """k, b and c of new = k·old + b·r + c·ahead, if they fit and no η and γ could give them."""
        sample = self.sample
        for formula in self.rights:
            ahead = np.where(sample.ended, 0, formula.ahead(sample))
            terms = np.column_stack([sample.old, sample.reward, ahead])
            scale = sample.noise.size[:, None]
            if len(terms) < 30 or not np.isfinite(terms / scale).all():
                continue
            weights = np.linalg.lstsq(terms / scale, sample.new / scale[:, 0], rcond=None)[0]
            is_exact = np.mean(abs(terms @ weights - sample.new) <= 10 * sample.noise.size) > 0.99
            is_clear = np.linalg.matrix_rank(terms[:, ::2] / scale) == 2
            keep, _reward, look = weights.round(5)
            if is_exact and is_clear and not (-1 < keep < 1 and 0 <= look <= 1 - keep + 1e-4):
                return np.asarray(weights.round(5))
        return None
