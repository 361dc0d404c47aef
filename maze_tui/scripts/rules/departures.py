"""Where a script that follows a rule departs from it: at episodes' ends, and by doing nothing."""

from collections.abc import Iterator

import numpy as np

from maze_tui.language import N_
from maze_tui.scripts.findings import BUG, NOTE, Finding, Reading, later
from maze_tui.scripts.rules.differences import LEAST_EVIDENCE, at_update, unexplained
from maze_tui.scripts.rules.fitting import BOOTSTRAPS, ENDS_AT_CUT, FITS, MISFIT, Outcome, chunks
from maze_tui.scripts.rules.formulas import RESAMPLED, Updates
from maze_tui.scripts.tape import Array

FEW = 0.02  # of the moves


def differing(updates: Updates, reading: Reading, among: Array) -> Array:
    """Those of the moves `among` whose result is clearly not the textbook's."""
    moves = np.flatnonzero(among)
    found = [
        part.moves[part.noise.tells(part.new - reading.textbook.value[part.moves])]
        for part in chunks(updates.of(moves))
    ]
    return np.concatenate([moves[:0], *found])


class Departures:
    def __init__(
        self, updates: Updates, reading: Reading, outcome: Outcome, changed: Array
    ) -> None:
        self.updates, self.training, self.reading = updates, updates.training, reading
        self.outcome, self.code, self.changed = outcome, outcome.code, changed
        self.misfits = changed & (self.code == MISFIT)

    def __iter__(self) -> Iterator[Finding]:
        yield from self._at_ends()
        yield from self._in_targets()
        yield from self._skipped()
        if self.misfits.any():
            yield unexplained(self.training, self.reading, np.flatnonzero(self.misfits))

    def _differing(self, among: Array) -> Array:
        return differing(self.updates, self.reading, among)

    def _finding(self, moves: Array, kind: str, level: str, cause: str) -> Finding:
        said = later(cause, count=len(moves))
        return at_update(self.training, self.reading, moves[0], kind, level, said)

    def _at_ends(self) -> Iterator[Finding]:
        training = self.training
        past_end = self._differing(self.code == BOOTSTRAPS)
        is_exact = self.outcome.fit.size.eta is not None or len(past_end) >= LEAST_EVIDENCE
        if is_exact and len(past_end) > 9 * np.count_nonzero(self.misfits & training.ended):
            said = N_(
                "That move ended the episode, so its target is the reward alone. The script adds "
                "γ times the last state's value. Moves that this changed: {count:,}."
            )
            yield self._finding(past_end, "terminal-bootstrap", BUG, said)
        lengths = np.bincount(training.episode)
        is_longest = (lengths == lengths.max()) & (np.count_nonzero(lengths == lengths.max()) > 1)
        timed_out = training.timed_out | is_longest[training.episode]
        if len(cut := self._differing(timed_out & self.changed & (self.code == ENDS_AT_CUT))):
            said = N_(
                "A time limit cut that episode off, and the script treats it as an end. Look "
                "ahead unless `terminated` is true. Moves that this changed: {count:,}."
            )
            yield self._finding(cut, "timeout-as-end", NOTE, said)

    def _in_targets(self) -> Iterator[Finding]:
        training = self.training
        is_resampled = self.outcome.fit.formula.kind == RESAMPLED.kind
        if is_resampled and len(other := self._differing((self.code == FITS) & ~training.is_last)):
            said = N_(
                "The action in the target is not the action that is taken next. Sarsa chooses "
                "once, and uses that action for both. Moves that this changed: {count:,}."
            )
            yield self._finding(other, RESAMPLED.kind, NOTE, said)
        own, given = self.updates.rewards, training.reward
        if len(moves := np.flatnonzero(self.changed & (abs(own - given) > 1e-6))):
            said = N_(
                "move {move:,} paid {given:.4g}, but the update fits a reward of {own:.4g}. "
                "If the script changes rewards on purpose, that is fine."
            )
            move = int(moves[0])
            note = later(said, move=move + 1, given=given[move], own=own[move])
            yield Finding.at(training, move, "wrong-target", NOTE, note)

    def _skipped(self) -> Iterator[Finding]:
        """Moves that should have changed the table. Whole episodes of them are evaluation."""
        training, counts = self.training, self.training.change_counts
        is_due = np.zeros(len(training), dtype=bool)
        is_due[self._differing((self.code == MISFIT) & (counts == 0))] = True
        if not (self.changed & training.ended).any():
            # A script that pays 0 for the last move leaves a 0 as it is, and is right.
            at_end = np.flatnonzero(is_due & training.ended)
            shown = at_end[(training.reward[at_end] > 0) | (self.updates.of(at_end).old != 0)]
            if len(shown) >= LEAST_EVIDENCE and not training.strays.any():
                said = N_(
                    "The move that ends an episode is never learnt from. "
                    "Update the table before you leave the loop."
                )
                yield self._finding(shown, "wrong-step", BUG, said)
            elif len(at_end) >= LEAST_EVIDENCE:
                said = N_(
                    "The move that ends an episode never changes the table. If the script pays 0 "
                    "for it on purpose, that is fine. If not, update before you leave the loop."
                )
                yield self._finding(at_end, "wrong-step", NOTE, said)
            is_due &= ~training.is_last
        is_active = np.bincount(training.episode, counts) > 0
        self.reading.idle = np.flatnonzero((np.bincount(training.episode, is_due) > 0) & ~is_active)
        is_due &= ~training.is_last & is_active[training.episode]
        if is_due.sum() > FEW * len(training):
            self.misfits |= is_due
