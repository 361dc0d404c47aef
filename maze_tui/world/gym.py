"""Any maze as a Gymnasium environment. Importing this registers `maze_tui/Maze-v0`."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world.catalog import WorldSource, load_maze
from maze_tui.world.formats.writing import picture
from maze_tui.world.maze import ACTION_NAMES, ACTIONS, Maze
from maze_tui.world.mdp import Move, sample


class MazeEnv(gymnasium.Env[Any, Any]):
    """A maze as an environment.

    Observations are cell numbers; actions are up, right, down, left.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 5}  # noqa: RUF012

    def __init__(
        self, maze: WorldSource = "book", render_mode: str | None = None, **options: Any
    ) -> None:
        """`options` are those of `load_maze`."""
        world = maze if isinstance(maze, Maze) and not options else load_maze(maze, **options)
        if not isinstance(world, Maze):
            raise InputError(_("{name} is not a maze. Use gymnasium.make.", name=world.name))
        self.maze, self.render_mode = world, render_mode
        self.observation_space = Discrete(world.cells)
        self.action_space = Discrete(len(ACTIONS))
        self.initial_state_distrib = np.eye(1, world.cells, world.start)[0]
        self.state = world.start

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """As in Gymnasium's own: (probability, next state, reward, terminated) for each outcome."""
        return {
            state: {
                action: [
                    (move.probability, move.next_state, move.reward, move.ended)
                    for move in self._outcomes(state, action)
                ]
                for action in ACTIONS
            }
            for state in range(self.maze.cells)
        }

    def get_action_meanings(self) -> list[str]:
        return list(ACTION_NAMES)

    def _outcomes(self, state: int, action: int) -> tuple[Move, ...]:
        """Return an action's outcomes.

        One that does not exist stays in place, and wastes a move.
        """
        choices = self.maze.table[state]
        reward = self.maze.rules.move_reward if choices else 0.0
        stay = Move(state, action, reward, state, not choices, False, action, 1.0)
        return choices.get(action, (stay,))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self.maze.start
        return self.state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if action not in ACTIONS:
            raise ValueError(_("an action is 0, 1, 2 or 3, not {action!r}", action=action))
        outcomes = self._outcomes(self.state, int(action))
        exists = int(action) in self.maze.table[self.state]
        move = sample(outcomes, self.np_random.random()) if exists else outcomes[0]
        self.state = move.next_state
        return self.state, move.reward, move.ended, False, self._info()

    def render(self) -> Any:
        return picture(self.maze, {self.state: "@"}) if self.render_mode == "ansi" else None

    def _info(self) -> dict[str, Any]:
        exists = [action in self.maze.table[self.state] for action in ACTIONS]
        return {"action_mask": np.array(exists, dtype=np.int8)}


gymnasium.register("maze_tui/Maze-v0", entry_point=f"{__name__}:MazeEnv", max_episode_steps=100_000)
