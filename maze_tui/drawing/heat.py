"""From values to shades, on a scale with round ends, so that it seldom has to change."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.views import Heat, States
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World

ROUND_NUMBERS = (1, 1.5, 2, 3, 5, 7, 10)
LEAST_LOG_RANGE = 100


def round_up(number: float, steps: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    """The next of 1, 2, 5, 10, 20, …"""
    if number <= 1e-300:
        return 0.0
    power = 10.0 ** math.floor(math.log10(number))
    return next(step * power for step in steps if step * power >= number * (1 - 1e-9))


def round_down(number: float, steps: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    if number <= 1e-300:
        return 0.0
    power = 10.0 ** math.floor(math.log10(number))
    return max(step * power for step in steps if step * power <= number * (1 + 1e-9))


class HeatScale(NamedTuple):
    low: float
    high: float
    is_log: bool = False

    @classmethod
    def around(cls, values: Floats, prize: float = 0.0, may_be_log: bool = False) -> "HeatScale":
        """It holds 0 and `prize`. Counts of moves or visits span powers of ten, and may be log."""
        finite = values[np.abs(values) < 1e300]
        low, high = float(finite.min(initial=0.0)), float(finite.max(initial=prize))
        if may_be_log and (not low or not high) and np.abs(finite).min(initial=1.0) >= 1 - 1e-9:
            far = max(LEAST_LOG_RANGE, round_up(high - low, (1, 10)))
            return cls(1, far, True) if high else cls(-far, -1, True)
        low, high = -round_up(-low, ROUND_NUMBERS) + 0.0, round_up(high, ROUND_NUMBERS)
        return cls(low, high) if low < high else cls(-1.0, 0.0)

    def shares(self, values: Floats) -> Floats:
        """From 0 at the low end to 1 at the high end."""
        ends, kept = np.array(self[:2], dtype=float), np.clip(values, self.low, self.high)
        if self.is_log:
            ends, kept = np.log(np.abs(ends)), np.log(np.abs(kept))
        return np.asarray((kept - ends[0]) / (ends[1] - ends[0]))

    def shades(self, values: Floats, count: int) -> NDArray[np.intp]:
        """−1 for NaN. The low end has a shade to itself, so the least value that spreads shows."""
        shares = self.shares(values)
        steps = np.ceil(shares * (count - 1) - 1e-12) if not self.low else shares * count
        return np.where(np.isnan(shares), -1, np.minimum(steps, count - 1)).astype(int)


def heat_on(scene: Scene, heat: Heat | None, states: States) -> tuple[Floats, Floats, HeatScale]:
    """The values of `states`; the same, but NaN where they are not to be shaded; their scale."""
    values = shaded = heat.of(states) if heat else np.full(len(states), np.nan)
    if heat and heat.is_learnt and not scene.plans:
        visits = scene.visits
        shaded = np.where([visits[state] for state in states], values, np.nan)
    may_be_log = bool(heat and heat.may_be_log)
    prize = 1.0 if scene.view == "visits" else _prize(scene.world)
    scale = HeatScale.around(shaded, prize, may_be_log)
    least = float(shaded.min(initial=np.inf))
    if not (scene.world.has_goal or scale.is_log) and scale.high / 4 < least < scale.high:
        scale = scale._replace(low=round_down(least, ROUND_NUMBERS))  # endless rewards lift all
    return values, shaded, scale


def _prize(world: World) -> float:
    """Where only the end pays, values climb toward that, and the scale can be right at once."""
    return world.optimism if world.has_goal else min(1.0, world.optimism)
