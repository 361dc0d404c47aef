"""Worlds from Gymnasium's transition tables. Only `gym_world` imports Gymnasium."""

import copy
import math
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.world.layout import TAXI_MAP
from maze_tui.world.maze import ACTION_NAMES, CLIFF, FLOOR, GOAL, HOLE, Maze
from maze_tui.world.mdp import World
from maze_tui.world.rules import LAKE_RULES
from maze_tui.world.table_world import Outcome, TableWorld, check_table_size

RESETS = 2000  # to count the starts of an environment that does not list them
_HARMLESS_WRAPPERS = (
    *("OrderEnforcing", "PassiveEnvChecker", "TimeLimit"),
    *("HumanRendering", "RecordEpisodeStatistics", "RecordVideo", "RenderCollection"),
)


class _Family(NamedTuple):
    """What a table does not say about itself."""

    action_names: tuple[str, ...] = ()
    gamma: float = 0.99
    states: int | None = None
    grid: Maze | None = None
    slips: Sequence[tuple[int, int, int]] = ()  # the direction of each action's three outcomes


_SIDEWAYS = [((action - 1) % 4, action, (action + 1) % 4) for action in range(4)]
_LAKE = _Family(ACTION_NAMES[::-1], slips=_SIDEWAYS)
_FAMILIES = {
    "FrozenLake": _LAKE,
    "CliffWalking": _Family(
        ACTION_NAMES, 1.0, 48, Maze(12, FLOOR * 37 + CLIFF * 10 + GOAL, 36), _SIDEWAYS
    ),
    "Taxi": _Family(
        (N_("south"), N_("north"), N_("east"), N_("west"), N_("pickup"), N_("dropoff")),
        1.0,
        500,
        TAXI_MAP,
        [(0, 2, 3), (1, 3, 2), (2, 1, 0), (3, 0, 1)],
    ),
}


def gym_world(env_id: str) -> World:
    try:
        import gymnasium
    except ImportError:
        raise InputError(
            _("gym:{id} needs Gymnasium. Install it with: pip install gymnasium", id=env_id)
        ) from None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with closing(gymnasium.make(env_id, disable_env_checker=True)) as env:
                return world_of(env)
    except InputError:
        raise
    except Exception as error:  # an environment's own code may raise anything
        reason = " ".join(str(error).split()) or type(error).__name__
        raise InputError(_("cannot open gym:{id}: {reason}", id=env_id, reason=reason)) from error


def world_of(env: Any) -> World:
    """Return an environment's world. One that lists no starts is reset many times, to count."""
    inner = env.unwrapped
    name = f"gym:{env.spec.id if env.spec else type(inner).__name__}"
    while env is not inner:
        if type(env).__name__ not in _HARMLESS_WRAPPERS:
            problem = N_(
                "{name} is wrapped in {wrapper}, which its transition table does not show. To do "
                "without that, pass env.unwrapped."
            )
            raise InputError(_(problem, name=name, wrapper=type(env).__name__))
        env = env.env
    if isinstance(maze := getattr(inner, "maze", None), Maze):  # our own environment
        return maze
    if not hasattr(inner, "P"):
        raise InputError(
            _(
                "{name} has no transition table (env.unwrapped.P). Try gym:Taxi-v4.",
                name=name,
            )
        )
    starts = getattr(inner, "initial_state_distrib", getattr(inner, "isd", None))
    if starts is None:
        twin = copy.deepcopy(inner)  # the user's own stays as it is
        starts = Counter(int(twin.reset(seed=seed)[0]) for seed in range(RESETS))
    return world_from_table(
        name,
        inner.P,
        starts,
        env_class=" ".join(kind.__name__ for kind in type(inner).__mro__),
        desc=getattr(inner, "desc", None),
        action_names=getattr(inner, "get_action_meanings", tuple)(),
    )


def world_from_table(
    name: str,
    P: Any,
    starts: Mapping[int, float] | Sequence[float],
    *,
    env_class: str = "",
    desc: Any = None,
    action_names: Sequence[str] = (),
    gamma: float | None = None,
) -> TableWorld:
    """Return the world of `P[state][action]`, in lists or dicts.

    Each lists (probability, next state, reward, terminated).
    `starts` weighs the states. `env_class`, or else `name`, tells Gymnasium's own worlds from
    others. `desc` is a lake's map.
    """
    try:
        rows = [_numbered(row) for row in _numbered(P)]
        count = max(map(len, rows))
        check_table_size(len(rows), count)
        family = _family(env_class or name, len(rows), count)
        rows = [row + [()] * (count - len(row)) for row in rows]
        outcomes = [[_merged(each, a, family) for a, each in enumerate(row)] for row in rows]
        grid = _lake_map(desc, outcomes) if family is _LAKE else family.grid
        weights = {s: float(weight) for s, weight in enumerate(_numbered(starts)) if weight}
        total = math.fsum(weights.values())
        names = tuple(map(str, action_names or family.action_names or range(count)))
        world = TableWorld(
            _with_goals(outcomes, grid),
            tuple((state, weight / total) for state, weight in weights.items()),
            names,
            family.gamma if gamma is None else gamma,
            grid,
            name,
        )
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (TypeError, ValueError, ArithmeticError) as error:
        raise InputError(
            _(
                "{name}: P[state][action] must list (probability, next state, reward, terminated), "
                "with states and actions numbered from 0",
                name=name,
            )
        ) from error
    return _without_terminal_rows(world)


def _numbered(items: Any) -> list[Any]:
    """A list as it is, or a dict by its keys: a missing one gets nothing."""
    if not isinstance(items, Mapping):
        return list(items)
    by_number = {int(key): value for key, value in items.items()}
    if min(by_number, default=0) < 0:
        raise ValueError
    size = max(by_number, default=-1) + 1
    check_table_size(size, 0)
    return [by_number.get(number, ()) for number in range(size)]


def _family(name: str, states: int, actions: int) -> _Family:
    for word, family in _FAMILIES.items():
        fits = actions == len(family.action_names) and family.states in (None, states)
        if word in name and fits:
            return family
    return _Family()


def _merged(listed: Any, action: int, family: _Family) -> list[Outcome]:
    """Each possible outcome once, the intended one first, or else the likeliest."""
    is_slippery = len(listed) == 3 and action < len(family.slips)
    directions = family.slips[action] if is_slippery else [action] * len(listed)
    merged: dict[tuple[int, float, bool], Outcome] = {}
    for direction, (chance, state, reward, ended) in sorted(
        zip(directions, listed, strict=True), key=lambda each: (each[0] != action, -each[1][0])
    ):
        if chance:
            key = int(state), float(reward), bool(ended)
            known = merged.get(key, Outcome(0.0, *key, False, direction))
            merged[key] = known._replace(probability=known.probability + float(chance))
    return list(merged.values())


def _lake_map(desc: Any, outcomes: list[list[list[Outcome]]]) -> Maze | None:
    rows = [
        "".join(each.decode() if isinstance(each, bytes) else each for each in row)
        for row in (() if desc is None else desc)
    ]
    letters = "".join(rows)
    if len(letters) != len(outcomes) or "S" not in letters:
        return None
    paid = {
        letters[each.next_state]: each.reward
        for letter, row in zip(letters, outcomes, strict=True)
        for listed in row
        for each in listed
        if letter not in (GOAL, HOLE) and each.next_state < len(letters)
    }
    rules = replace(LAKE_RULES, goal_reward=paid.get(GOAL, 1.0), hole_reward=paid.get(HOLE, 0.0))
    tiles = "".join(letter if letter in (GOAL, HOLE) else FLOOR for letter in letters)
    return Maze(len(rows[0]), tiles, letters.index("S"), rules=rules)


def _with_goals(
    outcomes: list[list[list[Outcome]]], grid: Maze | None
) -> tuple[tuple[tuple[Outcome, ...], ...], ...]:
    """Mark the goals. With no map, an ending is one if it pays, or if no other pays more."""
    best = max(
        (
            each.reward
            for state, row in enumerate(outcomes)
            for listed in row
            for each in listed
            if each.ended and each.next_state != state
        ),
        default=-math.inf,
    )

    def marked(outcome: Outcome) -> Outcome:
        if grid and grid.cells == len(outcomes):
            is_good = outcome.next_state in grid.goals
        else:
            is_good = outcome.reward > 0 or outcome.reward >= best
        return outcome._replace(at_goal=True) if outcome.ended and is_good else outcome

    return tuple(tuple(tuple(map(marked, listed)) for listed in row) for row in outcomes)


def _without_terminal_rows(world: TableWorld) -> TableWorld:
    """Drop the moves that Gymnasium lists from goals, holes and cliffs."""
    if stuck := [state for state in world.states if not world.table[state]]:
        problem = N_("{name}: state {state} has no action, but the episode does not end there")
        raise InputError(_(problem, name=world.name, state=stuck[0]))
    idle = {m.next_state for s in range(world.cells) for m in world.moves_from(s) if m.ended}
    if world.grid and world.grid.cells == world.cells:
        idle.update(cell for cell, tile in enumerate(world.grid.tiles) if tile != FLOOR)
    idle.difference_update(world.states)
    nothing = ((),) * world.action_count
    rows = (nothing if state in idle else row for state, row in enumerate(world.outcomes))
    return replace(world, outcomes=tuple(rows))
