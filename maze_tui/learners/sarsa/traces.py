"""Sarsa(λ) with replacing traces (Sutton and Barto, 12.7): Q ← Q + η·δ·z for earlier moves too."""

from maze_tui.language import _
from maze_tui.learners.causes import Trace
from maze_tui.learners.value import ValueLearner

FAINTEST_TRACE = 1e-3


class EligibilityTraces(ValueLearner):
    """The trace z of each recent state and action, by which it shares in later TD errors."""

    lambda_: float

    def setup(self) -> None:
        super().setup()
        entries = self.maze.cells * self.maze.action_count
        self.traced = 0  # the first so many of `pairs` have a trace
        self.pairs, self.traces = [0] * entries, [0.0] * entries

    def pass_back(self, error: float, s: int, a: int) -> None:
        """Q ← Q + η·δ·z and z ← γλ·z for each earlier pair. The trace of (s, a) is replaced."""
        fade, newest, kept = self.gamma * self.lambda_, s * self.maze.action_count + a, 0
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
        departures = super().departures()
        if self.lambda_ and not self.textbook:
            departures.append(_("Traces below {least:g} are dropped.", least=FAINTEST_TRACE))
        return departures

    def writes_per_move(self) -> int:
        return 20 if self.lambda_ else 1

    def are_traces_sound(self) -> bool:
        traced = self.pairs[: self.traced]
        return len(set(traced)) == self.traced and max(traced, default=0) < len(self.pairs)
