"""Dyna-Q (Sutton and Barto, 8.2): Q-learning on each real move, then on remembered ones.

With κ above 0 it is Dyna-Q+ (8.3).
"""

from math import inf, sqrt

import numpy as np

from maze_tui.language import N_, _
from maze_tui.learners.advice import try_q_learning
from maze_tui.learners.causes import Planned, Target
from maze_tui.learners.options import Option
from maze_tui.learners.q_learning import BEST_Q, QLearning
from maze_tui.learners.rows import zeros
from maze_tui.learners.targets import one_step
from maze_tui.learners.value import TERMINAL
from maze_tui.world.mdp import Move, World

UNKNOWN = -2  # in place of the next state of an action that was never tried


class DynaQ(QLearning):
    """A Q-learner with a model of the world, from which it plans."""

    summary = N_("Q-learning that also replays moves from memory")
    background = N_(
        "The agent remembers how each action last turned out: that is its model of the maze. "
        "After every real move it makes the Q-learning update, then repeats the update for "
        "some remembered moves, picked at random. That is planning.\n\n"
        "So the goal's value spreads through the maze without the agent walking there again. "
        "The model keeps one outcome for each action, so on ice it is often wrong.\n\n"
        "With kappa above 0 (Dyna-Q+), planning adds κ·√τ to the reward of an action that was "
        "last tried τ moves ago. The agent then tries old actions again, and notices a change."
    )
    options = (
        *QLearning.options,
        Option("planning-steps", 5, N_("remembered moves replayed after each real one"), high=1000),
        Option("kappa", 0.0, N_("Dyna-Q+: the bonus for an action long untried"), high=1),
    )
    saved = (*QLearning.saved, "time", "rewards", "leads_to", "tried_at", "known", "pairs")
    planning_steps: int
    kappa: float

    def setup(self) -> None:
        super().setup()
        width = self.maze.action_count
        self.time = 0
        self.rewards, self.tried_at = zeros(self.maze), zeros(self.maze)  # the model
        self.leads_to = [[UNKNOWN] * width for _state in range(self.maze.cells)]
        self.known = 0  # the first so many of `pairs` are in the model
        self.pairs = [0] * (self.maze.cells * width)

    def observe(self, move: Move) -> None:
        self.update(move, max(self.q[move.next_state]), BEST_Q)
        self.time += 1
        if self.kappa:  # an untried action is taken to stay in place, and to pay nothing
            for action in self.maze.actions[move.state]:
                if self.leads_to[move.state][action] == UNKNOWN:
                    self.remember(move.state, action, 0.0, move.state)
        self.remember(
            move.state, move.action, move.reward, TERMINAL if move.ended else move.next_state
        )
        self.tried_at[move.state][move.action] = self.time
        for _step in range(self.planning_steps):
            state, action = self.recall()
            self.plan(state, action)

    def remember(self, state: int, action: int, reward: float, after: int) -> None:
        if self.leads_to[state][action] == UNKNOWN:
            self.pairs[self.known] = state * self.maze.action_count + action
            self.known += 1
        self.rewards[state][action], self.leads_to[state][action] = reward, after

    def recall(self) -> tuple[int, int]:
        """A remembered pair at random. The textbook makes each *state* equally likely."""
        while True:
            pair = self.pairs[int(self.rng.random() * self.known)]
            state, action = divmod(pair, self.maze.action_count)
            if not self.textbook or self.rng.random() * self.known_actions(state) < 1:
                return state, action

    def known_actions(self, state: int) -> int:
        count = 0
        for after in self.leads_to[state]:
            count += after != UNKNOWN
        return count

    def plan(self, state: int, action: int) -> None:
        reward, after = self.rewards[state][action], self.leads_to[state][action]
        bonus = self.kappa * sqrt(self.time - self.tried_at[state][action]) if self.kappa else 0.0
        reward += bonus
        ahead = 0.0 if after == TERMINAL else max(self.q[after])
        target = one_step(reward, self.gamma, ahead, after == TERMINAL)
        self.step_toward(self.q[state], action, target, self.eta)
        if self.is_watched:
            cause = Target(reward, self.gamma, ahead, target, self.eta, after, BEST_Q)
            was_tried = self.tried_at[state][action] > 0
            self.note_cause("Q", state, action, Planned(cause, bonus, was_tried))

    def world_changed(self, old: World) -> None:
        """Keep the model as it was, wrong or not, but for actions that no longer exist."""
        super().world_changed(old)
        pairs, self.known = self.pairs[: self.known], 0
        for pair in pairs:
            state, action = divmod(pair, self.maze.action_count)
            after, self.leads_to[state][action] = self.leads_to[state][action], UNKNOWN
            if self.q[state][action] > -inf:
                self.remember(state, action, self.rewards[state][action], after)

    def departures(self) -> list[str]:
        departures = super().departures()
        if self.planning_steps and not self.textbook:
            departures.append(_("Planning picks a pair at random, not a state and then an action."))
        return departures

    def writes_per_move(self) -> int:
        return 1 + self.planning_steps

    def is_sound(self) -> bool:
        leads_to = np.ravel(self.leads_to).tolist()
        known = {pair for pair, after in enumerate(leads_to) if after != UNKNOWN}
        is_listed = len(known) == self.known and known == set(self.pairs[: self.known])
        return is_listed and max(leads_to) < self.maze.cells

    def advice(self) -> str:
        if self.maze.slips and self.planning_steps:
            reason = _("Its model keeps one outcome for each action, and moves slip.")
            return try_q_learning(self.maze, reason)
        return super().advice()
