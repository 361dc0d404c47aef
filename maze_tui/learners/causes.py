"""The numbers behind an update, as a learner notes them for Why."""

from collections.abc import Sequence
from typing import NamedTuple


class Target(NamedTuple):
    """Q ← Q + η·(target − Q), where target = reward + discount·ahead."""

    reward: float
    discount: float
    ahead: float
    target: float
    eta: float
    next_state: int  # where `ahead` was read; −1 if nothing lay ahead
    source: str  # what `ahead` is, in words
    moves: int = 1  # whose discounted rewards `reward` sums


class Planned(NamedTuple):
    """A `Target` that came from Dyna's model, and not from a real move."""

    target: Target  # its reward includes the bonus
    bonus: float  # κ·√τ
    was_tried: bool  # otherwise the model only assumes that it stays in place, and pays nothing


class Trace(NamedTuple):
    """Q ← Q + η·error·trace, for the error of a later move."""

    error: float
    trace: float
    eta: float


class Pull(NamedTuple):
    """θ ← θ + η·weight·(taken − expected), where expected = π(s,a)·N(s)."""

    taken: float
    expected: float
    length: int
    weight: float
    eta: float


class Surprise(NamedTuple):
    """θ ← θ + η·discount·used·∇ln π, where `used` is the error, target − V, or that clipped."""

    action: int
    target: float
    error: float
    used: float
    discount: float
    eta: float
    beta: float


class Backup(NamedTuple):
    """What each action was worth when a planner came to a state."""

    worth: Sequence[float]  # the planner uses this list again, so whoever keeps it must copy it
    note: str
