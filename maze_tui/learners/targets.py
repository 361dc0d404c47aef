"""The textbook's formulas. The learners follow them, and `debug` holds scripts to them."""

from collections.abc import Sequence
from typing import Any, TypeVar

from numpy.typing import NDArray

Number = TypeVar("Number", float, NDArray[Any])


def one_step(reward: Number, gamma: float, ahead: Number, ended: Any) -> Number:
    """Return r + γ·ahead, where `ahead`, the next state's value, is 0 at an episode's end."""
    target: Number = reward + gamma * ahead * (1 - ended)
    return target


def toward(value: Number, target: Number, eta: float | Number) -> Number:
    moved: Number = value + eta * (target - value)
    return moved


def surplus(taken: Number, pi: Number, visits: Number) -> Number:
    """N(s,a) − π(s,a)·N(s): how much more often an action was taken than π expected."""
    difference: Number = taken - pi * visits
    return difference


def epsilon_greedy_mean(row: Sequence[float], actions: Sequence[int], epsilon: float) -> float:
    """Σ π(a)·Q(a), where π is ε-greedy on `row`."""
    total, best = 0.0, row[actions[0]]
    for action in actions:
        total += row[action]
        best = max(best, row[action])
    return (1 - epsilon) * best + epsilon * total / len(actions)
