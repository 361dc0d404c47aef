"""The world in which a script trained: the true one if it can be had, or else what was seen."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from maze_tui.debugger.algorithms import PLANNERS, commonest
from maze_tui.debugger.formulas import key_text, value_text
from maze_tui.debugger.maps import is_good_ending, map_of
from maze_tui.debugger.seen import Seen, listed_in
from maze_tui.debugger.training import Training
from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world.gym_worlds import world_from_table
from maze_tui.world.layout import NOWHERE, ScriptWorld
from maze_tui.world.maze import ACTION_NAMES
from maze_tui.world.mdp import World
from maze_tui.world.table_world import Outcome, TableWorld


def _start_counts(training: Training) -> dict[int, float]:
    if training.moves.are_backups:
        return dict.fromkeys(np.unique(training.state).tolist(), 1.0)
    states, counts = np.unique(training.state[training.episode_starts[:-1]], return_counts=True)
    return dict(zip(states.tolist(), counts.tolist(), strict=True))


def true_world(training: Training, seen: list[Seen], gamma: float | None) -> TableWorld | None:
    """Return the environment's own world, as its wrappers show it, unless the moves belie it."""
    known, environment = training.known_world, training.moves.environment
    if not (known and environment) or len(known["P"]) != len(training.states):
        return None
    table, paid = known["P"], defaultdict(set)
    for each in () if training.moves.are_backups else seen:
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


def script_world(training: Training, seen: list[Seen], true: TableWorld | None) -> World:
    """Return the world in the script's own names, and on its map if it has one."""
    if true and true.grid:
        return true
    world = true or _seen_world(training, seen)
    start = world.start if len(world.starts) == 1 else None
    start = int(training.state[0]) if training.is_only_walked else start
    layout = map_of(training, listed_in(true) if true else seen, start)
    is_numbered = training.states == [(state,) for state in range(len(training.states))]
    headings = layout.headings if layout else ()
    words = {a: _(ACTION_NAMES[way]) for a, way in enumerate(headings) if way is not None}
    words |= layout.words if layout else {}
    return ScriptWorld(
        world.outcomes,
        world.starts,
        tuple(_action_name(each, words.get(n, "")) for n, each in enumerate(training.actions)),
        world.gamma,
        name=world.name,
        state_names=() if is_numbered else tuple(map(key_text, training.states)),
        layout=layout,
    )


def _action_name(action: Any, word: str) -> str:
    if isinstance(action, str):
        return action
    return value_text(action) if isinstance(action, tuple) else f"{action} {word}".strip()


def _seen_world(training: Training, seen: list[Seen]) -> TableWorld:
    """An action that was never tried is shown as one that stays in place, and pays badly."""
    rewards = np.nan_to_num([each.reward for each in seen]).clip(-1e9, 1e9).tolist()
    pairs = sorted(zip(seen, rewards, strict=True), key=lambda pair: -pair[0].chance)
    best = max((reward for each, reward in pairs if each.ended), default=0)
    usual = commonest(reward for each, reward in pairs if not each.ended) or 0.0
    outcomes = defaultdict(list)
    for each, reward in pairs:
        is_goal = each.ended and is_good_ending(reward, best, usual)
        after = each.state if each.next_state == NOWHERE else each.next_state
        outcome = Outcome(each.chance, after, reward, each.ended, is_goal, each.action)
        outcomes[each.state, each.action].append(outcome)
    is_missing, worst = training.is_missing.copy(), min([0.0, *rewards])
    going_on = {each.next_state for each in seen if not each.ended} | {each.state for each in seen}
    if training.is_only_walked:
        going_on.update(training.state.tolist())
    is_missing[list({each.next_state for each in seen} - going_on - {NOWHERE})] = True
    if training.algorithm.rule in PLANNERS:  # a backup names all the actions that there are
        is_missing[list({each.state for each in seen})] = True
    rows = tuple(
        tuple(
            tuple(outcomes.get((state, action), ()))
            or (() if missing else (Outcome(1.0, state, worst, False, False, action),))
            for action, missing in enumerate(row)
        )
        for state, row in enumerate(is_missing.tolist())
    )
    starts, environment = _start_counts(training), training.moves.environment
    starts = {state: count for state, count in starts.items() if any(rows[state])} or starts
    total, gamma = sum(starts.values()), training.algorithm.gamma
    return TableWorld(
        rows,
        tuple((s, count / total) for s, count in sorted(starts.items(), key=lambda pair: -pair[1])),
        ("",) * training.width,
        gamma if gamma and 0 < gamma <= 1 else 1.0,
        name=(environment and environment["name"]) or "",
    )
