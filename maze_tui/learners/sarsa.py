"""Sarsa (Sutton and Barto, 6.4): Q(s,a) ← Q(s,a) + η·(r + γ·Q(s′,a′) − Q(s,a)).

With n above 1 it is n-step Sarsa (7.2). With λ above 0 it is Sarsa(λ), with replacing
traces (12.7).
"""

from collections.abc import Sequence

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.learners.causes import Target, Trace
from maze_tui.learners.options import Option, Settings
from maze_tui.learners.targets import one_step
from maze_tui.learners.value import ValueLearner
from maze_tui.world.mdp import Move

FAINTEST_TRACE = 1e-3
NEXT = N_("the Q of its next action")


class Sarsa(ValueLearner):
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
    on_policy = True
    saved = (
        *ValueLearner.saved,
        "time",
        "states",
        "actions",
        "rewards",
        "traced",
        "pairs",
        "traces",
    )
    lambda_: float
    n_step: int

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        if self.lambda_ and self.n_step > 1:
            raise InputError(_("sarsa takes lambda or n-step, but not both"))

    def setup(self) -> None:
        super().setup()
        self.time = 0  # moves in this episode; the last n are kept, at their time mod n
        self.states, self.actions = [0] * self.n_step, [0] * self.n_step
        self.rewards = [0.0] * self.n_step
        entries = self.maze.cells * self.maze.action_count
        self.traced = 0  # the first so many of `pairs` have a trace
        self.pairs, self.traces = [0] * entries, [0.0] * entries

    def observe(self, move: Move) -> None:
        if self.time >= self.n_step:
            self.learn(self.time - self.n_step, self.q[move.state][move.action], move.state)
        slot = self.time % self.n_step
        self.states[slot], self.actions[slot] = move.state, move.action
        self.rewards[slot] = move.reward
        self.time += 1

    def finish(self, episode: Sequence[Move]) -> float | None:
        after = -1 if episode[-1].ended else episode[-1].next_state
        ahead = 0.0 if after < 0 else self.q[after][self.choose(after)]
        for time in range(max(0, self.time - self.n_step), self.time):
            self.learn(time, ahead, after)
        self.time = self.traced = 0
        return self.close_episode(episode)

    def learn(self, time: int, ahead: float, after: int) -> None:
        """Update the move made at `time`. `ahead` is a Q of the state `after` the latest move."""
        earned, discount = 0.0, 1.0
        for later in range(time, self.time):
            earned += discount * self.rewards[later % self.n_step]
            discount *= self.gamma
        state, action = self.states[time % self.n_step], self.actions[time % self.n_step]
        target = one_step(earned, discount, ahead, after < 0)
        error = target - self.q[state][action]
        self.step_toward(self.q[state], action, target, self.eta)
        if self.is_watched:
            cause = Target(earned, discount, ahead, target, self.eta, after, NEXT, self.time - time)
            self.note_cause("Q", state, action, cause)
        if self.lambda_:
            self.pass_back(error, state * self.maze.action_count + action)

    def pass_back(self, error: float, newest: int) -> None:
        """Q ← Q + η·δ·z for each earlier pair; z ← γλ·z; and the `newest` pair's z is replaced."""
        fade, kept = self.gamma * self.lambda_, 0
        for place in range(self.traced):
            pair, trace = self.pairs[place], self.traces[place]
            if pair != newest:
                state, action = divmod(pair, self.maze.action_count)
                self.q[state][action] += self.eta * error * trace
                self.change += abs(self.eta * error * trace)
                if self.is_watched:
                    self.note_cause("Q", state, action, Trace(error, trace, self.eta))
                if trace > FAINTEST_TRACE or self.textbook:
                    self.pairs[kept], self.traces[kept] = pair, trace * fade
                    kept += 1
        self.pairs[kept], self.traces[kept] = newest, fade
        self.traced = kept + 1

    def departures(self) -> list[str]:
        cut = [_("Traces below {least:g} are dropped.", least=FAINTEST_TRACE)]
        return super().departures() + cut * (self.lambda_ > 0 and not self.textbook)

    def writes_per_move(self) -> int:
        return 20 if self.lambda_ else 1

    def is_sound(self) -> bool:
        traced = self.pairs[: self.traced]
        return (
            max(self.states) < self.maze.cells
            and max(self.actions) < self.maze.action_count
            and len(set(traced)) == self.traced
            and max(traced, default=0) < len(self.pairs)
        )
