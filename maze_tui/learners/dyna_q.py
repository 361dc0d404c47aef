"""Dyna-Q (Sutton and Barto, 8.2): Q-learning on each real move, then on remembered ones."""

from maze_tui.learners.options import Option
from maze_tui.learners.q_learning import QLearning
from maze_tui.learners.rows import highest
from maze_tui.world.mdp import Move


class DynaQ(QLearning):
    summary = "Q-learning that also replays moves from memory"
    background = """
        The agent remembers how each action last turned out: that is its model of the maze.
        After every real move it makes the Q-learning update, then repeats the update for
        some remembered moves, picked at random. That is planning.

        News of the goal so spreads back through the maze without the agent walking there
        again. The model keeps one outcome for each action, so on ice it is often wrong.
    """
    options = (
        *QLearning.options,
        Option("planning-steps", 5, "remembered moves replayed after each real one", high=1000),
    )
    planning_steps: int

    def setup(self) -> None:
        super().setup()
        self.model: list[Move] = []
        self.places: dict[tuple[int, int], int] = {}  # where each (s, a) stands in the model

    def observe(self, move: Move) -> None:
        super().observe(move)
        place = self.places.setdefault((move.state, move.action), len(self.model))
        self.model[place : place + 1] = [move]
        for memory in self.rng.choices(self.model, k=self.planning_steps):
            self.update(memory, highest(self.q[memory.next_state]), "its best Q; from memory")
