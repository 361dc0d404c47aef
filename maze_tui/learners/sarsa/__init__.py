"""Sarsa. `one_step` has its plain form, and `n_step` and `traces` have its two extensions."""

from collections.abc import Sequence

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.learners.options import Option, Settings
from maze_tui.learners.sarsa.n_step import NStepSarsa
from maze_tui.learners.sarsa.one_step import OneStepSarsa
from maze_tui.learners.sarsa.traces import EligibilityTraces
from maze_tui.learners.value import TERMINAL, ValueLearner
from maze_tui.world.mdp import Move


class Sarsa(OneStepSarsa, NStepSarsa, EligibilityTraces):
    """Sarsa in the form that its options pick. A move is learnt from once the next is chosen."""

    summary = N_("learns the value of what it really does next (Ogawa 2.5)")
    background = N_(
        "Q(s,a) estimates the return from taking a in s and then acting as the agent really "
        "does, random moves included. The target needs the next action, so each update comes "
        "one move late.\n\n"
        "Because Sarsa counts its own random moves, it keeps away from the cliff's edge. Its "
        "route is longer than Q-learning's, and it earns more while it explores.\n\n"
        "With n-step above 1, the target sums n rewards before it looks at Q. With λ above 0, "
        "earlier moves share in each update. A move's share, its trace, starts at 1 and shrinks "
        "by γ·λ with every later move."
    )
    options = (
        *ValueLearner.options,
        Option("lambda", 0.0, N_("how long traces last"), high=1),
        Option("n-step", 1, N_("rewards in each target"), low=1, high=1000, only_at_start=True),
    )
    saved = (
        *ValueLearner.saved,
        *("time", "states", "actions", "rewards"),
        *("traced", "pairs", "traces"),
    )

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        if self.lambda_ and self.n_step > 1:
            raise InputError(_("sarsa takes lambda or n-step, but not both"))

    def observe(self, move: Move) -> None:
        if self.time >= self.n_step:
            self.learn(self.time - self.n_step, move.state, move.action)
        self.store(move)

    def finish(self, episode: Sequence[Move]) -> float | None:
        next_s = TERMINAL if episode[-1].ended else episode[-1].next_state
        next_a = 0 if next_s == TERMINAL else self.choose(next_s)
        for time in range(max(0, self.time - self.n_step), self.time):
            self.learn(time, next_s, next_a)
        self.time = self.traced = 0
        return self.close_episode(episode)

    def learn(self, time: int, next_s: int, next_a: int) -> None:
        if self.n_step > 1:
            self.n_step_update(time, next_s, next_a)
            return
        s, a = self.states[0], self.actions[0]
        error = self.one_step_update(s, a, self.rewards[0], next_s, next_a)
        if self.lambda_:
            self.pass_back(error, s, a)

    def is_sound(self) -> bool:
        return self.are_moves_sound() and self.are_traces_sound()
