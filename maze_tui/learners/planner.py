"""What the planners share. They read the transition table, and never walk the maze."""

from collections.abc import Sequence
from math import inf
from typing import ClassVar

from maze_tui.language import N_, _
from maze_tui.learners.base import Learner
from maze_tui.learners.causes import Backup
from maze_tui.learners.options import GAMMA, Option
from maze_tui.learners.updates import Explanation, Row
from maze_tui.learners.why.backups import explain_backup
from maze_tui.world.exact import solver_for
from maze_tui.world.mdp import Move, World

TIE = 1e-13  # values that differ by less than this share differ only by rounding


class Planner(Learner):
    """The base of planners, whose episode is a sweep and move a backup. Define `back_up`."""

    options: ClassVar[tuple[Option, ...]] = (
        GAMMA,
        Option("synchronous", False, N_("each sweep reads only the values of the sweep before")),
    )
    plans = True
    first_table = "V"
    change_name = "Σ|ΔV|"
    table_attributes: ClassVar = {"V": "v"}
    saved: ClassVar[tuple[str, ...]] = ("v", "v_before", "change")
    gamma: float
    synchronous: bool = False

    def setup(self) -> None:
        self.v = [0.0] * self.maze.cells
        self.v_before = [0.0] * self.maze.cells  # as the last sweep left them
        self.change = 0.0
        self.q_row = [0.0] * self.maze.action_count

    def back_up(self, state: int) -> int:
        """Update `state`. Return the action that now looks best there."""
        raise NotImplementedError("a planner needs a method back_up(self, state)")

    def look_ahead(self, state: int, v: list[float]) -> int:
        """Fill `q_row` with Σ p·(r + γ·v(s′)) for each action. Returns the best action."""
        q_row, best = self.q_row, self.maze.actions[state][0]
        for action in range(self.maze.action_count):
            q_row[action] = -inf
        for action in self.maze.actions[state]:
            q = 0.0
            for move in self.maze.table[state][action]:
                ahead = 0.0 if move.ended else self.gamma * v[move.next_state]
                q += move.probability * (move.reward + ahead)
            q_row[action] = q
            if q > q_row[best]:
                best = action
        return best

    def known_values(self) -> list[float]:
        return self.v_before if self.synchronous else self.v

    def action_values(self, state: int) -> list[float]:
        self.look_ahead(state, self.known_values())
        return list(self.q_row)

    def store(self, state: int, value: float, action_values: Row, note: str) -> None:
        """Set V(state). The rest is for Why."""
        self.change += abs(value - self.v[state])
        self.v[state] = value
        if self.is_watched:
            self.note_cause("V", state, 0, Backup(action_values, note))

    def finish(self, episode: Sequence[Move]) -> float:
        return self.close_sweep()

    def close_sweep(self) -> float:
        """Returns Σ|ΔV|."""
        for state in self.maze.states:
            self.v_before[state] = self.v[state]
        change, self.change = self.change, 0.0
        return change

    def world_changed(self, old: World) -> None:
        for state, actions in enumerate(self.maze.actions):
            if not actions:
                self.v[state] = self.v_before[state] = 0.0

    def advice(self) -> str:
        if solver_for(self.maze).has_free_moves:
            return _("With free moves, V can settle on values that are not the best. Try γ 0.99.")
        return ""

    def explain(self, state: int) -> Explanation:
        return explain_backup(self.maze, state, self._recent_updates.of(state))
