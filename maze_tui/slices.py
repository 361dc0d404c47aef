"""Cutting work of unknown cost into slices of a known time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Slicer:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.effort = 8

    def run(self, work: Callable[[int], T], most: float = float("inf")) -> T:
        """Call `work(effort)`, with an effort that should take about `seconds`."""
        effort = int(min(self.effort, most))
        began = time.perf_counter()
        result = work(effort)
        ratio = self.seconds / max(time.perf_counter() - began, 1e-9)
        if effort == self.effort or ratio < 1:
            # Work that ends early looks cheap, so the effort needs a ceiling.
            ceiling = self.seconds * 1e8
            self.effort = int(min(max(1.0, effort * min(max(ratio, 0.25), 2.0)), ceiling))
        return result
