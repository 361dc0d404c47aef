"""Double Q-learning (Sutton and Barto, 6.7): one table picks an action, the other rates it."""

from typing import ClassVar

from maze_tui.language import N_
from maze_tui.learners.advice import try_q_learning
from maze_tui.learners.causes import Target
from maze_tui.learners.rows import Rows
from maze_tui.learners.targets import one_step
from maze_tui.learners.value import TERMINAL, ValueLearner
from maze_tui.world.mdp import Move, World

OTHER = N_("the other table's Q of this table's best action")


class DoubleQ(ValueLearner):
    """A learner with two Q tables, which acts on their mean."""

    summary = N_("Q-learning with two tables, against too high estimates")
    background = N_(
        "The largest of several noisy estimates is too high on average, and Q-learning uses just "
        "that as its target.\n\n"
        "Double Q-learning keeps two tables, Q1 and Q2. After each move a coin picks one to "
        "update. That one chooses the best next action, and the other gives its value.\n\n"
        "The agent acts on their mean, which is shown as Q."
    )
    table_attributes: ClassVar = {"Q": "q", "Q1": "q1", "Q2": "q2"}
    saved = (*ValueLearner.saved, "q1", "q2")

    def setup(self) -> None:
        super().setup()
        self.q1, self.q2 = [row.copy() for row in self.q], [row.copy() for row in self.q]

    def observe(self, move: Move) -> None:
        if self.rng.random() < 0.5:
            self.learn(move, self.q1, self.q2, "Q1")
        else:
            self.learn(move, self.q2, self.q1, "Q2")

    def learn(self, move: Move, chooser: Rows, judge: Rows, name: str) -> None:
        state, action = move.state, move.action
        after = TERMINAL if move.ended else move.next_state
        ahead = 0.0
        if not move.ended:
            best = self.maze.actions[after][0]
            for other in self.maze.actions[after]:
                if chooser[after][other] > chooser[after][best]:
                    best = other
            ahead = judge[after][best]
        target = one_step(move.reward, self.gamma, ahead, move.ended)
        self.step_toward(chooser[state], action, target, self.eta)
        self.q[state][action] = (self.q1[state][action] + self.q2[state][action]) / 2
        if self.is_watched:
            cause = Target(move.reward, self.gamma, ahead, target, self.eta, after, OTHER)
            self.note_cause(name, state, action, cause)

    def world_changed(self, old: World) -> None:
        super().world_changed(old)
        for state, actions in enumerate(self.maze.actions):
            for action in set(actions).symmetric_difference(old.actions[state]):
                self.q1[state][action] = self.q2[state][action] = self.q[state][action]

    def advice(self) -> str:
        return super().advice() or try_q_learning(self.maze)
