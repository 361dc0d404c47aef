"""Turns what `Inference` finds in one-step updates into a reading."""

from dataclasses import replace

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.targets import one_step, toward
from maze_tui.scripts.findings import BUG, NOTE, Finding, Reading, Sentence, Stated, Textbook, later
from maze_tui.scripts.recorder.log import GAMMA_NAMES
from maze_tui.scripts.rules import entries, formulas
from maze_tui.scripts.rules.departures import FEW, Departures, differing
from maze_tui.scripts.rules.differences import CUT_TO_WHOLE, difference, settle_step_size
from maze_tui.scripts.rules.fitting import (
    FITS,
    MISFIT,
    Outcome,
    chunks,
    hold,
)
from maze_tui.scripts.rules.formulas import Updates
from maze_tui.scripts.rules.one_step import Inference
from maze_tui.scripts.trainings.training import Training


def read_value_updates(training: Training, stated: Stated) -> Reading:
    lag = entries.lag_of(training)
    updates = Updates(
        training, np.arange(len(training), dtype=np.int32), training.reward, training.entry, lag
    )
    if not lag and (misplaced := entries.wrong_entry(training)):
        reader = _Reader(replace(updates, entries=misplaced[1]), stated)
        return reader.with_known_bug(misplaced[0])
    reader = _Reader(updates, stated)
    if found := entries.written_together(training) or entries.only_last_moves(training):
        return reader.with_known_bug(found)
    if lag or training.strays.sum() > FEW * np.count_nonzero(training.change_counts):
        return reader.with_other_writes()
    return reader.plain()


class _Reader:
    def __init__(self, updates: Updates, stated: Stated) -> None:
        self.updates, self.training = updates, updates.training
        self.inference = Inference(updates, stated)
        self.changed = self.inference.changed
        self.reading = Reading()

    def with_known_bug(self, finding: Finding) -> Reading:
        nearest = self.inference.nearest_rule()
        if nearest and nearest.fit.share > 0.9:
            self.updates = replace(self.updates, entries=self.training.entry)
            self._adopt(nearest)
        self.reading.checked = self.reading.explained = int((self.training.change_counts > 0).sum())
        self.reading.findings.append(finding)
        return self.reading

    def with_other_writes(self) -> Reading:
        """Planning, traces and n-step methods. What fits is counted, and nothing is accused."""
        nearest = self.inference.nearest_rule()
        reading, training = self.reading, self.training
        is_telling = nearest and (nearest.fit.size.eta or nearest.fit.share > 0.9)
        moves = np.count_nonzero(training.change_counts[~training.is_last])
        if nearest and is_telling and self.inference.explained(nearest) > 0.1 * moves > 0:
            self._adopt(nearest)
            reading.checked = reading.explained
            reading.textbook.value[nearest.code < FITS] = np.nan
            if self.updates.lag and nearest.fit.share > 0.99:
                return reading
        said = N_(
            "move {move:,} changed an entry other than its own. Planning, replay, traces and "
            "n-step methods do that. Such updates were not checked."
        )
        if training.strays.any():
            move = int(training.strays.argmax())
            note = Finding.at(training, move, "unexplained", NOTE, later(said, move=move + 1))
            reading.findings.append(note)
        return reading

    def plain(self) -> Reading:
        inference, reading = self.inference, self.reading
        outcome = inference.nearest_rule()
        is_exact = outcome is not None and not (outcome.code == MISFIT).any()
        if self.training.is_integer and not is_exact and self._is_truncated():
            return reading
        is_doubtful = outcome is None or inference.misfits(outcome) > 0
        meant = self.training.tape.numbers(GAMMA_NAMES)
        is_surprising = outcome and meant and outcome.fit.gamma not in meant
        if (is_doubtful or is_surprising) and (mistake := inference.mistake(outcome)):
            return self._with_mistake(mistake)
        if is_doubtful:
            outcome = self._nearest_unusual(outcome)
        if outcome is None or inference.misfits(outcome) > inference.explained(outcome):
            return self._without_rule()
        self._adopt(outcome)
        reading.findings += Departures(self.updates, reading, outcome, self.changed)
        return Reading() if reading.unexplained > reading.explained else reading

    def _nearest_unusual(self, outcome: Outcome | None) -> Outcome | None:
        inference = self.inference
        other = inference.resampled()
        if other and (not outcome or inference.misfits(other) < 0.5 * inference.misfits(outcome)):
            outcome = other
        misfits = inference.misfits(outcome) if outcome else len(self.training)
        own = inference.own_rewards(outcome) if misfits else None
        if own and inference.misfits(own[1]) < misfits:
            self.updates, outcome = own
        return outcome

    def _adopt(self, outcome: Outcome) -> None:
        fit, reading, training = outcome.fit, self.reading, self.training
        reading.rule, reading.gamma = fit.formula.rule, fit.gamma
        reading.is_masked = fit.formula is formulas.MASKED
        is_shown = self.changed & (outcome.code == FITS)
        settle_step_size(reading, fit.size, outcome.eta[is_shown])
        reading.explained = self.inference.explained(outcome)
        reading.checked = int((outcome.code >= FITS).sum()) + self.inference.misfits(outcome)
        right = fit.formula.meant or fit.formula
        value, target = np.empty(len(training)), np.empty(len(training), dtype=np.float32)
        for part in chunks(self.updates):
            ahead = np.where(part.ended, 0, right.ahead(part))
            gamma = np.nan if fit.gamma is None else fit.gamma
            aim = np.where(ahead == 0, part.reward, one_step(part.reward, gamma, ahead, part.ended))
            result = toward(part.old, aim, outcome.eta[part.moves])
            if fit.formula is right:  # where the rule leaves a choice, the script's is as good
                eta, differs = outcome.eta[part.moves], abs(result - part.new) > part.noise.size
                is_free = (outcome.code[part.moves] == FITS) & differs
                aim = np.where(is_free, part.old + (part.new - part.old) / eta, aim)
                result = np.where(is_free, part.new, result)
            value[part.moves], target[part.moves] = result, aim
        if training.is_double:  # a move that changed nothing may have been the other table's turn
            value[~self.changed & (outcome.code == MISFIT)] = np.nan
        steps = np.arange(1, len(training) + 1, dtype=np.int32) + self.updates.lag
        reading.textbook = Textbook(steps, training.entry, value, target)

    def _finding(self, move: int, kind: str, level: str, *more: Sentence) -> Finding:
        said = difference(self.training, self.reading, move)
        return Finding.at(self.training, move, kind, level, said, *more)

    def _is_truncated(self) -> bool:
        found = self.inference.truncated()
        if found:
            fit, moves = found
            self._adopt(hold(self.updates, fit))
            self.reading.checked = self.reading.explained = len(self.training)
            said = later(CUT_TO_WHOLE)
            self.reading.findings.append(self._finding(moves[0], "integer-table", BUG, said))
        return bool(found)

    def _with_mistake(self, mistake: Outcome) -> Reading:
        self._adopt(mistake)
        formula = mistake.fit.formula
        fits = mistake.code >= FITS
        is_cut = self.training.is_last & ~self.training.ended
        moves = differing(self.updates, self.reading, fits & ~is_cut)
        said = later(formula.diagnosis, count=int(fits.sum()))
        move = int(moves[0] if len(moves) else self.changed.argmax())
        self.reading.findings.append(self._finding(move, formula.kind, BUG, said))
        return self.reading

    def _without_rule(self) -> Reading:
        reading = self.reading
        weights = self.inference.impossible_weights()
        if weights is None:
            return reading
        keep, reward, look = weights.tolist()
        reading.checked = reading.explained = int(self.changed.sum())
        move = int(self.inference.sample.moves[0])
        said = N_(
            "The updates fit new = {keep:g}·Q + {reward:g}·r + {look:g}·ahead. The rule is "
            "(1 − η)·Q + η·r + η·γ·ahead, and no η and γ from 0 to 1 give those numbers."
        )
        is_step_sound = 0 <= keep < 1 and (abs(reward - (1 - keep)) < 1e-4 or reward == 0)
        kind = "wrong-target" if is_step_sound else "wrong-step"
        cause = later(said, keep=keep, reward=reward, look=look)
        reading.findings.append(self._finding(move, kind, BUG, cause))
        return reading
