"""The world in which a script trained: the true one if it can be had, or else what was seen."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from maze_tui.errors import InputError
from maze_tui.scripts.trainings.training import Training
from maze_tui.world.gym_worlds import world_from_table
from maze_tui.world.maze import FLOOR, GOAL, Maze, wall_between
from maze_tui.world.mdp import World
from maze_tui.world.rules import DEFAULT_RULES
from maze_tui.world.table_world import Outcome, TableWorld

Transition = tuple[int, int, int]  # a state, an action and the next state


def world_of(training: Training, gamma: float | None) -> tuple[World, bool]:
    """And whether it is the true one. A wrapper may have made the environment's table untrue."""
    cells = len(training.states)
    codes = (training.entry % training.size).astype(np.int64)
    codes *= cells
    codes += training.next
    codes, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    seen = [(*divmod(code // cells, training.width), code % cells) for code in codes.tolist()]
    with suppress(InputError):
        world = _book_maze(training, seen) if "open" in training.environment else _gym(training)
        if world and _allows(world, training, seen):
            return world.with_gamma(gamma) if gamma else world, True
    return _as_seen(training, seen, firsts.tolist(), counts.tolist(), gamma), False


def _start_counts(training: Training) -> dict[int, float]:
    states, counts = np.unique(training.state[np.roll(training.is_last, 1)], return_counts=True)
    return dict(zip(states.tolist(), counts.tolist(), strict=True))


def _gym(training: Training) -> World | None:
    known = training.tape.world_of(training.environment)
    if not known or training.states[:1] != [(0,)]:
        return None
    return world_from_table(
        training.environment["name"],
        known["P"],
        known["starts"] or _start_counts(training),
        env_class=known["env_class"],
        desc=known["desc"] or None,
    )


def _book_maze(training: Training, seen: list[Transition]) -> World | None:
    """θ₀ is NaN at the walls. Its last cell is the goal, and may have no row."""
    ways, cells = training.environment["open"], len(training.states)
    columns = next((after - state for state, action, after in seen if action == 2), cells)
    if training.width != 4 or columns < 1 or not len(ways) <= cells <= len(ways) + 1:
        return None
    walls = {
        wall_between(cell, cell + offset)
        for cell, row in enumerate(ways[: cells - 1])
        for offset, is_open, is_inside in zip(
            (-columns, 1, columns, -1),
            row,
            (cell >= columns, (cell + 1) % columns, cell + columns < cells, cell % columns),
            strict=True,
        )
        if is_inside and not is_open
    }
    endings, others = (
        np.unique(training.reward[each]) for each in (training.ended, ~training.ended)
    )
    if len(endings) != 1 or len(others) > 1 or (training.next[training.ended] != cells - 1).any():
        return None  # its goal or its rewards are not of the book's kind
    rules = replace(DEFAULT_RULES, move_reward=float(others.sum()), goal_reward=float(endings[0]))
    start = int(training.state[0])
    return Maze(columns, FLOOR * (cells - 1) + GOAL, start, frozenset(walls), rules, "book")


def _allows(world: World, training: Training, seen: list[Transition]) -> bool:
    if (world.cells, world.action_count) != (len(training.states), training.width):
        return False
    # A script that goes on after an episode's end makes moves that no world has.
    return all(
        any(move.next_state == after for move in world.table[state].get(action, ()))
        for state, action, after in seen
        if world.table[state]
    )


def _as_seen(
    training: Training,
    seen: list[Transition],
    firsts: list[int],
    counts: list[int],
    gamma: float | None,
) -> World:
    """An action that was never tried is shown as one that stays in place."""
    width = training.width
    totals = np.bincount(training.entry % training.size, minlength=training.size).tolist()
    outcomes: list[list[Outcome]] = [[] for _ in range(training.size)]
    rewards = np.nan_to_num(training.reward[firsts]).clip(-1e9, 1e9)
    endings = training.ended[firsts]
    good = min(rewards[endings].max(initial=-np.inf), np.finfo(float).tiny)
    moves = zip(seen, counts, rewards.tolist(), endings.tolist(), strict=True)
    for (state, action, after), count, reward, ended in moves:
        entry, is_goal = state * width + action, bool(ended and reward >= good)
        outcomes[entry].append(
            Outcome(count / totals[entry], after, reward, ended, is_goal, action)
        )
    rows = tuple(
        tuple(
            tuple(outcomes[state * width + action])
            or (() if is_terminal else (Outcome(1.0, state, 0.0, False, False, action),))
            for action in range(width)
        )
        for state, is_terminal in enumerate(training.is_terminal.tolist())
    )
    starts = _start_counts(training)
    return TableWorld(
        rows,
        tuple((state, count / sum(starts.values())) for state, count in starts.items()),
        tuple(",".join(map(str, key)) for key in training.actions),
        gamma or 1.0,
        name=training.environment["name"] or "?",
    )
