"""Finds η in updates of the form change = η·error, whether it is constant or follows a clock."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from maze_tui.scripts.tape import Array

WINDOW = 7  # of the running median, which leaves a falling η as it is and drops a stray value
LEAST_TO_VARY = 12


@dataclass(frozen=True)
class Noise:
    precision: float
    size: Array  # how far rounding may have moved each update

    @property
    def clear(self) -> float:
        """A change of this many times `size` tells η well."""
        return min(1e4, 0.3 * self.precision**-0.5)

    def tells(self, change: Array) -> Array:
        return np.asarray(np.isfinite(change) & (abs(change) > self.clear * self.size))

    def allows(self, change: Array, error: Array, low: Array, high: Array) -> Array:
        """Whether some η from `low` to `high` gives each change."""
        one, other = low * error, high * error
        slack = self.size + 2 / self.clear * abs(change)
        return np.asarray(
            (change >= np.minimum(one, other) - slack) & (change <= np.maximum(one, other) + slack)
        )


@dataclass(frozen=True)
class StepSize:
    eta: float | None  # if it is constant
    clock: str = "time"

    def bounds(self, implied: Array, trusted: Array, clock: Array) -> tuple[Array, Array]:
        """The least and the most that η may be at each update, going by its neighbours."""
        if self.eta is not None:
            return (np.broadcast_to(self.eta, len(implied)),) * 2
        order = np.argsort(clock, kind="stable")
        places = np.flatnonzero(trusted[order])
        smooth = running_median(implied[order[places]]).clip(0, 1)
        smooth = np.concatenate([[1.0], smooth, [0.0]])
        each = np.arange(len(order))
        earlier = smooth[np.searchsorted(places, each, side="left")]
        later = smooth[np.searchsorted(places, each, side="right") + 1]
        low, high = np.empty((2, len(order)))
        low[order], high[order] = np.minimum(earlier, later), np.maximum(earlier, later)
        return low, high


def running_median(values: Array) -> Array:
    if not len(values):
        return values
    windows = sliding_window_view(np.pad(values, WINDOW // 2, mode="edge"), WINDOW)
    return np.sort(windows, axis=1)[:, WINDOW // 2]


def commonest(values: Array, most: int = 1) -> list[float]:
    """The values that come up most, each first as the round number that a person would type."""
    values = values[np.isfinite(values)]
    if not len(values):
        return []
    scale = 10.0 ** np.floor(np.log10(np.maximum(abs(values), 1e-9)) + 0.3)
    buckets = np.round(values / scale, 3) * scale
    kinds, counts = np.unique(buckets, return_counts=True)
    found = []
    for kind in kinds[np.argsort(-counts, kind="stable")[:most]]:
        middle = float(np.median(values[buckets == kind]))
        found += [float(f"{round(middle, 10):.{digits}g}") + 0.0 for digits in (2, 3, 4, 6, 11)]
    return list(dict.fromkeys(found))


def best_step_size(
    change: Array, error: Array, noise: Noise, clocks: Mapping[str, Array], eta: float | None = None
) -> tuple[StepSize, float]:
    """The one that gives the largest share of the changes, and that share."""
    implied = change / error
    trusted = noise.tells(change) & np.isfinite(implied)

    def share(size: StepSize) -> float:
        bounds = size.bounds(implied, trusted, clocks[size.clock])
        return float(noise.allows(change, error, *bounds).mean()) if len(change) else 0.0

    etas = [eta] if eta else [each for each in commonest(implied[trusted]) if 0 < each < 2]
    scored = [(StepSize(each), share(StepSize(each))) for each in etas]
    best = max(scored, key=lambda pair: pair[1], default=(StepSize(1.0), 0.0))
    if best[1] < 0.98 and not eta and trusted.sum() >= LEAST_TO_VARY:
        for clock in clocks:
            varying = share(StepSize(None, clock))
            # A varying η can explain much by chance, so it has to explain nearly everything else.
            if varying > 0.6 and 1 - varying < 0.4 * (1 - best[1]):
                best = StepSize(None, clock), varying
    return best
