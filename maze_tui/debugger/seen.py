"""What is known of a script's transitions: from its moves, its backups, or its world's table."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from maze_tui.debugger.algorithms import PLANNERS
from maze_tui.debugger.training import Training
from maze_tui.world.layout import NOWHERE
from maze_tui.world.mdp import World

ROUNDING = 1e-3
MOST_WALKED = 100_000  # writes


class Seen(NamedTuple):
    """One way in which an action was seen to turn out."""

    state: int
    action: int
    next_state: int  # NOWHERE, if a backup only shows that the episode ends
    ended: bool
    chance: float
    reward: float  # the mean
    times: int = 0  # 0 if it is known exactly


def seen_in(training: Training) -> list[Seen]:
    if training.algorithm.rule in PLANNERS:
        return _backed_up(training)
    if training.moves.are_backups:
        return _walked(training)
    cells, moves = len(training.states), training.moves
    shape = cells, training.width, cells, 2
    codes = np.ravel_multi_index(
        (training.state, training.action, training.next, moves.ended), shape
    )
    codes, kinds, counts = np.unique(codes, return_inverse=True, return_counts=True)
    rewards = np.bincount(kinds, moves.reward.clip(-1e9, 1e9)) / counts
    pairs = codes // (2 * cells)
    chances = counts / np.bincount(pairs, counts)[pairs]
    columns = (
        each.tolist() for each in (*np.unravel_index(codes, shape), chances, rewards, counts)
    )
    return [
        Seen(state, action, after, ended > 0, chance, float(f"{reward:.12g}"), times)
        for state, action, after, ended, chance, reward, times in zip(*columns, strict=True)
    ]


def listed_in(world: World) -> list[Seen]:
    return [
        Seen(move.state, move.action, move.next_state, move.ended, move.probability, move.reward)
        for move in world.all_moves()
    ]


def _backed_up(training: Training) -> list[Seen]:
    """Return the model that the last backups spell out. A reward is its action's mean."""
    algorithm, gamma = training.algorithm, training.algorithm.gamma or 1.0
    outcomes: dict[tuple[int, int], tuple[float, Counter[int]]] = {}
    for update in algorithm.updates:
        state, action = training.pair_of(update.entry)
        options = update.backups if algorithm.has_actions else update.alternatives
        for number, option in enumerate(options[: training.width] if state >= 0 else ()):
            # Policy iteration shows other moves with each policy, and they all belong on the map.
            pair = state, action + number
            chances = outcomes[pair][1] if training.width == 1 and pair in outcomes else Counter()
            weights = [(training.pair_of(e)[0], w / gamma) for e, w in option.reads if w > 0]
            for after, chance in [*weights, (NOWHERE, 1 - sum(w for _after, w in weights))]:
                chances[after] += chance if chance > ROUNDING else 0  # type: ignore[assignment]
            outcomes[pair] = option.rest, +chances
    acting = {
        state
        for (state, _action), (reward, chances) in outcomes.items()
        if chances.keys() - {state, NOWHERE} or (reward and state in chances)
    }
    terminal = set(range(len(training.states))) - set(training.state.tolist())
    terminal = (terminal | {state for state, _action in outcomes} | {NOWHERE}) - acting
    history = training.history
    changed = history.entry[history.before != history.after] % training.size // training.width
    terminal -= set(np.flatnonzero(np.bincount(changed) > 2).tolist())  # an end's value holds still
    return [
        Seen(state, action, after, after in terminal, chance / chances.total(), reward)
        for (state, action), (reward, chances) in outcomes.items()
        if state not in terminal
        for after, chance in chances.items()
    ]


def _walked(training: Training) -> list[Seen]:
    """Return moves for a map alone: those that TD errors name, or from each write to the next."""
    algorithm = training.algorithm
    shared = {
        (
            *training.pair_of(u.subject[0].entry if u.subject else u.entry),
            training.pair_of(u.ahead[0].entry)[0],
        )
        for u in algorithm.updates
        if len(u.subject) <= 1 and u.ahead and algorithm.rule != "n-step"
    }
    columns = training.state[:-1], training.action[:-1], training.state[1:]
    moves = Counter(shared or zip(*(each[:MOST_WALKED].tolist() for each in columns), strict=True))
    totals: Counter[tuple[int, int]] = Counter()
    for (state, action, _after), times in moves.items():
        totals[state, action] += times
    return [
        Seen(state, action, after, False, times / totals[state, action], np.nan, times)
        for (state, action, after), times in moves.items()
        if min(state, after) >= 0
    ]
