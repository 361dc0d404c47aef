"""What the planners share. They read the transition table, and never walk the maze."""

from math import inf
from typing import ClassVar

from maze_tui.learners.base import Learner
from maze_tui.learners.options import GAMMA, Option
from maze_tui.learners.rows import Row
from maze_tui.learners.updates import Explanation, Table
from maze_tui.text import brief


class Planner(Learner):
    """Its episode is a sweep over the states, and its move a backup. Define `back_up`."""

    options: ClassVar[tuple[Option, ...]] = (GAMMA,)
    first_table = "V"
    change_name = "Σ|ΔV|"
    episode_name = "sweep"
    move_name = "backup"
    gamma: float

    def setup(self) -> None:
        self.v = [0.0] * self.maze.cells
        self.change = 0.0
        self.backups: dict[int, tuple[Row, float, str]] = {}

    def back_up(self, state: int) -> int:
        """Update `state`. Return the action that now looks best there."""
        raise NotImplementedError("a planner needs a method back_up(self, state)")

    def action_values(self, state: int) -> list[float]:
        """Σ p·(r + γ·V(s′)) for each action."""
        values = [-inf] * 4
        for action, outcomes in self.maze.table[state].items():
            total = 0.0
            for move in outcomes:
                ahead = 0.0 if move.ended else self.gamma * self.v[move.next_state]
                total += move.probability * (move.reward + ahead)
            values[action] = total
        return values

    def store(self, state: int, value: float, action_values: Row, note: str) -> None:
        """Set V(state), and keep for Why what it was made from."""
        self.backups[state] = (action_values, self.v[state], note)
        self.change += abs(value - self.v[state])
        self.v[state] = value

    def finish(self, episode: object) -> float:
        change, self.change = self.change, 0.0
        return change

    def tables(self) -> dict[str, Table]:
        backups = self.backups
        values = Table(lambda s: [self.v[s]], lambda s: [backups[s][1]] if s in backups else None)
        return super().tables() | {"V": values}

    def explain(self, state: int) -> Explanation:
        title = f"S{state} · worth of an action = Σ p·(r + γ·V(s′))"
        if state not in self.backups:
            return Explanation(title, f"S{state} has not been backed up yet.")
        action_values, was, note = self.backups[state]
        sentence = f"V(S{state}) went from {brief(was)} to {brief(self.v[state])}: {note}."
        columns = {"worth": action_values, "π now": self.policy(state)}
        return Explanation(title, sentence, columns, self.maze.actions[state])

    def advice(self) -> str:
        return "News of the goal spreads a few cells a sweep. Ask for more with --episodes."
