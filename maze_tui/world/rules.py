"""What moves pay and how they can go wrong."""

from dataclasses import dataclass, fields, replace
from typing import Any

from maze_tui.errors import InputError
from maze_tui.language import _

MAX_REWARD, MAX_WIND = 1e9, 20


def check_reward(name: str, reward: float) -> None:
    if not abs(reward) <= MAX_REWARD:
        raise InputError(
            _(
                "{name} must be a number from {low:g} to {high:g}, not {value:g}",
                name=name,
                low=-MAX_REWARD,
                high=MAX_REWARD,
                value=reward,
            )
        )


def check_gamma(gamma: float) -> None:
    if not 0 <= gamma <= 1:
        raise InputError(_("gamma must be from 0 to 1, not {value:g}", value=gamma))


@dataclass(frozen=True)
class Rules:
    """A maze's rewards and dynamics. A move earns one reward: that of the cell it enters."""

    move_reward: float = -1.0
    goal_reward: float | None = None  # None: the same as any other move
    hole_reward: float | None = None  # None: minus the number of cells, so jumping in never pays
    cliff_reward: float = -100.0
    slip: float = 0.0  # the chance of going sideways, half of it to each side
    bump: bool = False  # a move into a wall stays in place, rather than not existing
    gamma: float = 1.0
    bump_reward: float | None = None  # None: the same as any other move
    wind: tuple[int, ...] = ()  # cells upward, by the column in which a move starts

    def __post_init__(self) -> None:
        for name, reward in vars(self).items():
            if name.endswith("_reward"):
                check_reward(name.replace("_", "-"), reward or 0)
        if not 0 <= self.slip < 1:
            raise InputError(
                _("slip must be at least 0 and below 1, not {value:g}", value=self.slip)
            )
        check_gamma(self.gamma)
        for name in "move_reward", "cliff_reward", "bump_reward":
            if self.gamma == 1 and (getattr(self, name) or 0) > 0:
                raise InputError(
                    _(
                        "with gamma 1, a positive {name} pays for ever. Use 0 or less.",
                        name=name.replace("_", "-"),
                    )
                )
        if any(cells not in range(-MAX_WIND, MAX_WIND + 1) for cells in self.wind):
            raise InputError(_("wind must be whole numbers from -{most} to {most}", most=MAX_WIND))
        object.__setattr__(self, "wind", tuple(map(int, self.wind)))

    def changed(self, **changes: Any) -> "Rules":
        """Return changed rules.

        A `bump_reward` makes that move exist, unless `bump` is given too.
        """
        if unknown := changes.keys() - RULE_NAMES:
            names = ", ".join(RULE_NAMES)
            raise InputError(
                _("{name} is not a rule. The rules are {names}.", name=min(unknown), names=names)
            )
        if changes.get("bump_reward") is not None:
            changes.setdefault("bump", True)
        return replace(self, **changes)


RULE_NAMES = tuple(each.name for each in fields(Rules))
DEFAULT_RULES = Rules()
LAKE_RULES = Rules(move_reward=0.0, goal_reward=1.0, hole_reward=0.0, bump=True, gamma=0.99)
