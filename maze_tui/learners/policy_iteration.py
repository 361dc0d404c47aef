"""Policy iteration (Sutton and Barto, 4.3): evaluate π, make it greedy, and repeat."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from maze_tui.language import N_, _
from maze_tui.learners.causes import Backup
from maze_tui.learners.options import Option
from maze_tui.learners.planner import TIE, Planner
from maze_tui.learners.rows import greedy_into, uniform
from maze_tui.learners.updates import WHOLE_ROW, Explanation, Row
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import Move, World

SETTLED = 1e-9  # a sweep that changes V by less ends the evaluation
MEAN_UNDER_PI = N_("That is the mean value of its actions under π.")


class PolicyIteration(Planner):
    """A planner whose sweeps take turns to evaluate π and to improve it."""

    summary = N_("dynamic programming; for Ogawa 2.3, see policy-gradient")
    background = N_(
        "Two kinds of sweep take turns. Evaluation sweeps set each cell's value to the mean "
        "value of its actions under π. Then one improvement sweep makes π greedy on those values, "
        "and leaves the values alone.\n\n"
        "Evaluation ends when a sweep changes nothing, or after evaluation-sweeps of them. With "
        "evaluation-sweeps 0 there is no such limit, as in the textbook. π starts random, so "
        "then you can watch the random policy being evaluated.\n\n"
        'Ogawa\'s book uses the name "policy iteration" for its policy gradient method, which is '
        "called policy-gradient here."
    )
    options = (
        *Planner.options,
        Option("evaluation-sweeps", 10, N_("the most between two improvements; 0 is no limit")),
    )
    saved = (*Planner.saved, "pi", "evaluated", "improving")
    evaluation_sweeps: int

    def setup(self) -> None:
        super().setup()
        self.pi = [uniform(self.maze, state) for state in range(self.maze.cells)]
        self.evaluated = 0
        self.improving = False

    def back_up(self, state: int) -> int:
        best = self.look_ahead(state, self.known_values())
        if self.improving:
            self.improve(state)
        else:
            self.evaluate(state)
        return best

    def evaluate(self, state: int) -> None:
        """V(s) ← Σ π(s,a)·Q(s,a)"""
        value = 0.0
        for action in self.maze.actions[state]:
            value += self.pi[state][action] * self.q_row[action]
        self.store(state, value, self.q_row, MEAN_UNDER_PI)

    def improve(self, state: int) -> None:
        """π(s) ← the greedy policy, in which the best actions share all the probability."""
        greedy_into(self.pi[state], self.q_row, TIE)
        if self.is_watched:
            self.note_cause("π", state, WHOLE_ROW, Backup(self.q_row, ""))

    def finish(self, episode: Sequence[Move]) -> float:
        change = self.close_sweep()
        self.evaluated = 0 if self.improving else self.evaluated + 1
        is_evaluated = change < SETTLED or 0 < self.evaluation_sweeps <= self.evaluated
        self.improving = is_evaluated and not self.improving
        return change

    def policy(self, state: int) -> Row:
        return self.pi[state]

    def whole_policy(self) -> Floats:
        return np.array(self.pi)

    def world_changed(self, old: World) -> None:
        super().world_changed(old)
        for state, actions in enumerate(self.maze.actions):
            if actions != old.actions[state]:
                self.pi[state] = uniform(self.maze, state)

    def explain(self, state: int) -> Explanation:
        explanation = super().explain(state)
        if not self.evaluation_sweeps:
            return explanation
        departure = _(
            "Unlike the textbook, it evaluates for at most {count:,} sweeps. To turn that off, "
            "set evaluation-sweeps to 0.",
            count=self.evaluation_sweeps,
        )
        return replace(explanation, sentence=f"{explanation.sentence} {departure}")
