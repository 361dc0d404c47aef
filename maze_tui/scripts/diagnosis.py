"""Everything that is known of one run of a script: its findings, its world and its verdict."""

from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from maze_tui.language import N_
from maze_tui.scripts.check import check
from maze_tui.scripts.findings import BUG, NOTE, Finding, Reading, Stated, later
from maze_tui.scripts.rules.behaviour import acting_epsilon
from maze_tui.scripts.tape import Array, Tape
from maze_tui.scripts.trainings.training import Training
from maze_tui.scripts.worlds import world_of
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.world.mdp import World

NO_BUG, BUG_FOUND, NOTHING_CHECKED = 0, 1, 2
ON_POLICY = ("sarsa", "expected-sarsa", "monte-carlo")


class Learnt:
    """What a training's table says to do, at any step."""

    def __init__(self, training: Training, reading: Reading) -> None:
        self.training, self.reading = training, reading
        self.world, self.is_exact = world_of(training, reading.gamma)
        self.exists = np.zeros((self.world.cells, training.width), dtype=bool)
        for state, actions in enumerate(self.world.actions):
            self.exists[state, list(actions)] = True
        self._allowed = self.exists
        if reading.is_masked:
            tried = training.is_tried & self.exists
            self._allowed = np.where(tried.any(axis=1, keepdims=True), tried, self.exists)

    def policy(self, states: Any, steps: Any) -> Array:
        """The book's π, or the greedy policy with its ties shared evenly."""
        training, allowed = self.training, self._allowed[states]
        with np.errstate(all="ignore"):
            if training.is_policy:
                weights = np.nan_to_num(training.rows(states, steps, 1)).clip(0) * allowed
            else:
                rows = np.where(allowed, training.worth(states, steps), np.nan)
                weights = rows == np.fmax.reduce(rows, axis=-1, keepdims=True)
            weights = np.where(weights.any(axis=-1, keepdims=True), weights, allowed)
            return np.asarray(np.nan_to_num(weights / weights.sum(axis=-1, keepdims=True)))

    @cached_property
    def _epsilons(self) -> Array | None:
        return None if self.training.is_policy else acting_epsilon(self.training)

    def verdict(self, step: int) -> Verdict | None:
        if not (self.is_exact and self.training.keys):
            return None
        epsilon = None if self._epsilons is None else float(self._epsilons[max(0, step - 1)])
        as_acting = epsilon is not None and self.reading.rule in ON_POLICY
        return Verdict(
            self.world, self.policy(np.arange(self.world.cells), step), epsilon, as_acting
        )


class Diagnosis:
    """Of a script that trains several tables, it shows one, and counts the others."""

    def __init__(self, tape: Tape, stated: Stated) -> None:
        self.tape, self.stated = tape, stated
        checked = check(tape, stated)
        self.training = checked[0].training if checked else None
        self.reading = checked[0].reading if checked else Reading()
        self.others = [each.reading.checked for each in checked[1:]]
        self.learnt = Learnt(self.training, self.reading) if self.training else None
        found = [*self.reading.findings, *self._failures()]
        self.findings = sorted(found, key=lambda each: (each.level != BUG, each.move or self.moves))

    @property
    def title(self) -> str:
        return PurePath(self.tape.script).name

    @property
    def world(self) -> World | None:
        return self.learnt.world if self.learnt else None

    @property
    def environment(self) -> str | None:
        met = self.tape.all("environment") + self.tape.all("continuous")
        name: str | None = (
            (self.training.environment if self.training else met[0])["name"] if met else None
        )
        return name

    @property
    def moves(self) -> int:
        return len(self.training or self.tape.moves)

    @property
    def episodes(self) -> int:
        return int(self.training.episode[-1]) + 1 if self.training else len(self.tape.episodes)

    @cached_property
    def verdict(self) -> Verdict | None:
        """At the end."""
        return self.learnt.verdict(self.moves) if self.learnt else None

    @property
    def status(self) -> int:
        if any(finding.level == BUG for finding in self.findings):
            return BUG_FOUND
        return NO_BUG if self.reading.checked else NOTHING_CHECKED

    def _failures(self) -> list[Finding]:
        ending, move = self.tape.ending, self.moves or None
        if ending["how"] == "error":
            place = (ending["file"], ending["line"]) if ending["line"] else None
            said = [later(N_("the script stopped with {error}"), error=ending["error"])]
            if ending["is_missing"]:
                hint = N_("(If it runs with another Python, name that one with --python PATH.)")
                said.append(later(hint))
            return [
                Finding("script-error", NOTE if ending["is_missing"] else BUG, said, move, place)
            ]
        if ending["how"] in ("exit", "died"):
            note = later(N_("The script ended with the status {status}."), status=ending["status"])
            return [Finding("script-error", NOTE, [note], move)]
        return []
