"""What moves pay and how they can go wrong."""

from dataclasses import dataclass

from maze_tui.errors import InputError

MAX_REWARD = 1e9


@dataclass(frozen=True)
class Rules:
    """The defaults make a plain maze. A move earns one reward: that of the cell it enters."""

    move_reward: float = -1.0
    goal_reward: float | None = None  # None: the same as any other move
    hole_reward: float | None = None  # None: minus the number of cells, so jumping in never pays
    cliff_reward: float = -100.0
    slip: float = 0.0  # the chance of going sideways, half of it to each side
    bump: bool = False  # a move into a wall stays in place, rather than not existing
    gamma: float = 1.0

    def __post_init__(self) -> None:
        for name, reward in vars(self).items():
            if name.endswith("_reward") and not abs(reward or 0) <= MAX_REWARD:
                raise InputError(
                    f"{name.replace('_', '-')} must be a number from {-MAX_REWARD:g} "
                    f"to {MAX_REWARD:g}, not {reward:g}"
                )
        if not 0 <= self.slip < 1:
            raise InputError(f"slip must be at least 0 and below 1, not {self.slip:g}")
        if not 0 <= self.gamma <= 1:
            raise InputError(f"gamma must be from 0 to 1, not {self.gamma:g}")
        if self.gamma == 1 and max(self.move_reward, self.cliff_reward) > 0:
            raise InputError(
                "with gamma 1, a positive move-reward or cliff-reward pays for ever. Use 0 or less."
            )


PLAIN = Rules()
LAKE = Rules(move_reward=0.0, goal_reward=1.0, hole_reward=0.0, bump=True, gamma=0.99)
