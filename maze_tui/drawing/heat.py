"""The shades of a heat map, on a scale with round ends, so that it seldom has to change."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.views import Heat, States
from maze_tui.world.exact import Floats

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
    """The range of values that a heat map covers."""

    low: float
    high: float
    is_log: bool = False

    @classmethod
    def around(cls, values: Floats, may_be_log: bool = False) -> "HeatScale":
        """Return a scale for `values`. Counts span powers of ten, and may be logarithmic."""
        finite = values[np.abs(values) < 1e300]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
        near, far = sorted([abs(low), abs(high)])
        if may_be_log and low * high > 0 and near >= 1 - 1e-9 and far >= LEAST_LOG_RANGE:
            far = round_up(far, (1, 10))
            return cls(1, far, True) if high > 0 else cls(-far, -1, True)
        step = round_up(max(high - low, 1e-3 * far) / 4) or 1.0
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if first == last:  # all are alike
            return cls(min(0.0, low), max(0.0, high)) if low else cls(0.0, 1.0)
        return cls(first * step, last * step)

    def shares(self, values: Floats) -> Floats:
        """Return where each value lies, from 0 at the low end to 1 at the high end."""
        ends, kept = np.array(self[:2], dtype=float), np.clip(values, self.low, self.high)
        if self.is_log:
            ends, kept = np.log(np.abs(ends)), np.log(np.abs(kept))
        return np.asarray((kept - ends[0]) / (ends[1] - ends[0]))

    def shades(self, values: Floats, count: int) -> NDArray[np.intp]:
        """Return each value's shade, or −1 for NaN. The low end has a shade to itself."""
        shares = self.shares(values)
        steps = np.ceil(shares * (count - 1) - 1e-12) if not self.low else shares * count
        return np.where(np.isnan(shares), -1, np.minimum(steps, count - 1)).astype(int)


def heat_on(scene: Scene, heat: Heat | None, states: States) -> tuple[Floats, Floats, HeatScale]:
    """The values of `states`; the same, but NaN where they are not to be shaded; their scale."""
    values = shaded = heat.of(states) if heat else np.full(len(states), np.nan)
    if heat and heat.is_learnt and not scene.plans:
        visits = scene.visits
        shaded = np.where([visits[state] for state in states], values, np.nan)
    return values, shaded, HeatScale.around(shaded, bool(heat and heat.may_be_log))
