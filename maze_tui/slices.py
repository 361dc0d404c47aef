"""Cutting work of unknown cost into slices of a known time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
FIRST_STEPS = 8


class TimeSlicer:
    """A tuner of how many steps of some work fit in `seconds`."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.max_steps = FIRST_STEPS

    def run(self, work: Callable[[int], T], most: float = float("inf")) -> T:
        """Call `work(max_steps)`, with a number that should take about `seconds`."""
        max_steps = int(min(self.max_steps, most))
        began = time.perf_counter()
        result = work(max_steps)
        ratio = self.seconds / max(time.perf_counter() - began, 1e-9)
        if max_steps == self.max_steps or ratio < 1:
            # Work that ends early looks cheap, so the number needs a ceiling.
            ceiling = self.seconds * 1e8
            self.max_steps = int(min(max(1.0, max_steps * min(max(ratio, 0.25), 2.0)), ceiling))
        return result

    def run_for(self, seconds: float, work: Callable[[int], bool]) -> bool:
        """Run one slice, or as many as fit in `seconds`. Return whether the work is done."""
        deadline = time.monotonic() + seconds
        while not self.run(work):
            if time.monotonic() >= deadline:
                return False
        self.max_steps = FIRST_STEPS  # the next job may cost more for each step
        return True
