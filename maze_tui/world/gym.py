"""Any maze as a Gymnasium environment. Importing this registers `maze_tui/Maze-v0`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from maze_tui.world.catalog import load_maze
from maze_tui.world.formats.writing import picture
from maze_tui.world.maze import ACTIONS, Maze
from maze_tui.world.mdp import sample


class MazeEnv(gymnasium.Env[Any, Any]):
    """Observations are cell numbers. Actions are up, right, down, left."""

    metadata = {"render_modes": ["ansi"], "render_fps": 5}  # noqa: RUF012

    def __init__(
        self, maze: Maze | str = "book", render_mode: str | None = None, **options: Any
    ) -> None:
        self.maze = maze if isinstance(maze, Maze) else load_maze(maze, **options)
        self.render_mode = render_mode
        self.observation_space = Discrete(self.maze.cells)
        self.action_space = Discrete(len(ACTIONS))
        self.state = self.maze.start

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self.maze.start
        return self.state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if action not in ACTIONS:
            raise ValueError(f"an action is 0, 1, 2 or 3, not {action!r}")
        choices = self.maze.table[self.state]
        if not choices:
            return self.state, 0.0, True, False, self._info()
        if int(action) not in choices:  # Gymnasium has no missing actions: this one wastes a move
            return self.state, self.maze.rules.move_reward, False, False, self._info()
        move = sample(choices[int(action)], self.np_random.random())
        self.state = move.next_state
        return self.state, move.reward, move.ended, False, self._info()

    def render(self) -> Any:
        return picture(self.maze, {self.state: "@"}) if self.render_mode == "ansi" else None

    def _info(self) -> dict[str, Any]:
        exists = [action in self.maze.table[self.state] for action in ACTIONS]
        return {"action_mask": np.array(exists, dtype=np.int8)}


gymnasium.register("maze_tui/Maze-v0", entry_point=f"{__name__}:MazeEnv", max_episode_steps=100_000)
