"""The numbers behind an update, as a learner notes them for Why."""

from collections.abc import Sequence
from typing import NamedTuple


class Target(NamedTuple):
    """The cause of Q ← Q + η·(target − Q), where target = reward + discount·ahead."""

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
    """The cause of Q ← Q + η·error·trace, for the TD error of a later move."""

    error: float
    trace: float
    eta: float


class PolicyGradientUpdate(NamedTuple):
    """The cause of θ ← θ + η·weight·(taken − expected), where expected = π(s,a)·N(s)."""

    taken: float
    expected: float
    length: int
    weight: float
    eta: float


class AdvantageUpdate(NamedTuple):
    """The cause of θ ← θ + η·discount·used·∇ln π.

    `used` is the error, target − V, perhaps clipped.
    """

    action: int
    target: float
    error: float
    used: float
    discount: float
    eta: float
    beta: float


class Backup(NamedTuple):
    """The cause of a planner's update: each action's value when it came to the state."""

    q_row: Sequence[float]  # the planner uses this list again, so whoever keeps it must copy it
    note: str
