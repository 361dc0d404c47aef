"""The world in which a script trained: the true one if it can be had, or else what was seen."""

from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from maze_tui.debugger.formulas import value_text
from maze_tui.debugger.training import Training
from maze_tui.errors import InputError
from maze_tui.world.gym_worlds import world_from_table
from maze_tui.world.mdp import World
from maze_tui.world.table_world import Outcome, TableWorld


class Seen(NamedTuple):
    """One way in which an action was seen to turn out."""

    state: int
    action: int
    next_state: int
    ended: bool
    times: int
    reward: float  # the mean


def seen_in(training: Training) -> list[Seen]:
    if training.moves.are_backups:
        return []
    cells, moves = len(training.states), training.moves
    shape = cells, training.width, cells, 2
    codes = np.ravel_multi_index(
        (training.state, training.action, training.next, moves.ended), shape
    )
    codes, kinds, counts = np.unique(codes, return_inverse=True, return_counts=True)
    rewards = np.bincount(kinds, moves.reward.clip(-1e9, 1e9)) / counts
    columns = (each.tolist() for each in (*np.unravel_index(codes, shape), counts, rewards))
    return [
        Seen(state, action, after, ended > 0, times, float(f"{reward:.12g}"))
        for state, action, after, ended, times, reward in zip(*columns, strict=True)
    ]


def _start_counts(training: Training) -> dict[int, float]:
    if training.moves.are_backups:
        return dict.fromkeys(np.unique(training.state).tolist(), 1.0)
    states, counts = np.unique(training.state[training.episode_starts[:-1]], return_counts=True)
    return dict(zip(states.tolist(), counts.tolist(), strict=True))


def true_world(training: Training, seen: list[Seen], gamma: float | None) -> World | None:
    """Return the environment's own world, as its wrappers show it, unless the moves belie it."""
    known, environment = training.known_world, training.moves.environment
    if not (known and environment) or len(known["P"]) != len(training.states):
        return None
    table, paid = known["P"], defaultdict(set)
    for each in seen:
        outcomes = table[each.state][each.action] if each.action < len(table[each.state]) else ()
        alike = [o for o in outcomes if o[0] and (o[1], o[3]) == (each.next_state, each.ended)]
        is_over = all(o[3] and o[1] == each.state for row in table[each.state] for o in row)
        if not alike and not is_over:  # a script may go on after an episode's end
            return None
        if len({o[2] for o in alike}) == 1 and not is_over:
            paid[alike[0][2], alike[0][3]].add(each.reward)
    if any(rewards != {reward} for (reward, _ended), rewards in paid.items()):
        table = _with_rewards(table, {kind: min(r) for kind, r in paid.items() if len(r) == 1})
    with suppress(InputError, KeyError, TypeError):
        world = world_from_table(
            environment["name"],
            table,
            known["starts"] or _start_counts(training),
            env_class=known["env_class"],
            desc=known["desc"] or None,
        )
        return world.with_gamma(gamma) if gamma and 0 < gamma <= 1 else world
    return None


def _with_rewards(table: Any, rewards: dict[tuple[float, bool], float]) -> Any:
    """Return `table` as a wrapper has changed it, or None if some of its rewards were not seen."""
    with suppress(KeyError):
        return [
            [[(p, to, rewards[reward, ended], ended) for p, to, reward, ended in o] for o in row]
            for row in table
        ]
    return None


def seen_world(training: Training, seen: list[Seen], gamma: float | None) -> World:
    """An action that was never tried is shown as one that stays in place, and pays badly."""
    totals: dict[tuple[int, int], int] = defaultdict(int)
    for each in seen:
        totals[each.state, each.action] += each.times
    rewards = [0.0 if np.isnan(each.reward) else each.reward for each in seen]
    best_ending = max((r for each, r in zip(seen, rewards, strict=True) if each.ended), default=0)
    outcomes = defaultdict(list)
    for each, reward in sorted(zip(seen, rewards, strict=True), key=lambda pair: -pair[0].times):
        is_goal = each.ended and (reward > 0 or reward >= best_ending)
        chance = each.times / totals[each.state, each.action]
        outcome = Outcome(chance, each.next_state, reward, each.ended, is_goal, each.action)
        outcomes[each.state, each.action].append(outcome)
    ends = {each.next_state for each in seen if each.ended} - set(training.state.tolist())
    worst = min([0.0, *rewards])
    rows = tuple(
        tuple(
            tuple(outcomes.get((state, action), ()))
            or (() if state in ends else (Outcome(1.0, state, worst, False, False, action),))
            for action in range(training.width)
        )
        for state in range(len(training.states))
    )
    starts, environment = _start_counts(training), training.moves.environment
    total = sum(starts.values())
    return TableWorld(
        rows,
        tuple((s, count / total) for s, count in sorted(starts.items(), key=lambda pair: -pair[1])),
        tuple(each if isinstance(each, str) else value_text(each) for each in training.actions),
        gamma if gamma and 0 < gamma <= 1 else 1.0,
        name=(environment and environment["name"]) or "",
    )
