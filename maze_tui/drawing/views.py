"""What `v` steps through: the learner's tables, then overlays. Each fills table and map."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maze_tui.drawing.scene import Scene
from maze_tui.language import N_, _
from maze_tui.learners.updates import Table
from maze_tui.training.timeline import Timeline
from maze_tui.world.exact import Floats, solver_for
from maze_tui.world.layout import NOWHERE, layout_of
from maze_tui.world.maze import DOWN, RIGHT
from maze_tui.world.mdp import World

_OVERLAYS = {
    "values": N_("The exact value of each cell under π, beside the optimal value."),
    "visits": N_("How often the agent has been in each cell."),
    "route": N_("The best moves, from the exact solution. The table still shows π."),
}
_TITLES = {
    "π": N_("chance of each move"),
    "θ": N_("preference for each move"),
    "Q": N_("value of each move"),
    "V": N_("value of each cell"),
}

States = tuple[int, ...]


class Heat(NamedTuple):
    """What the map is shaded by."""

    name: str
    of: Callable[[States], Floats]  # NaN where nothing is known
    may_be_log: bool = False
    is_learnt: bool = False  # so it means nothing where the agent has never been
    is_cost: bool = False  # shown with no minus sign


class View(NamedTuple):
    """What the table and the map show: one of the learner's tables, or an overlay."""

    symbol: str
    title: str
    table: Table
    headings: Sequence[str]  # empty for a table with a column for each action
    heat: Heat | None
    policy: Table
    decimals: int = 3


def view_names(timeline: Timeline) -> list[str]:
    """Return the views in order. A policy learner's heat map comes right after its policy."""
    own, *others = timeline.tables()
    first = [own, "values"] if own == "π" else [own]
    return list(dict.fromkeys([*first, *others, *_OVERLAYS]))


def view_caption(name: str) -> str:
    return _(_OVERLAYS.get(name, ""))


def beside(world: World, state: int, direction: int) -> int:
    """Where the cursor goes: across the map or, with no map, through the table."""
    if layout := layout_of(world):
        cell = layout.grid.beside(layout.cell_of(state), direction)
        states = layout.states_with(state)
        while cell is not None and states[cell] == NOWHERE:
            cell = layout.grid.beside(cell, direction)
        return state if cell is None else states[cell]
    later = direction in (DOWN, RIGHT)
    others = (s for s in world.states[:: 1 if later else -1] if s != state and (s > state) == later)
    return next(others, state)


@lru_cache(maxsize=8)
def existing(world: World, states: States) -> NDArray[np.bool_]:
    """Which actions each of `states` has."""
    actions, every = world.actions, range(world.action_count)
    rows = [[action in actions[state] for action in every] for state in states]
    return np.array(rows, dtype=bool).reshape(len(states), world.action_count)


def rows_of(table: Table, world: World, states: States) -> Floats:
    if table.whole and 8 * len(states) > world.cells:
        return np.asarray(table.whole(), dtype=float).reshape(world.cells, -1)[list(states)]
    return np.array([table.row(state) for state in states], dtype=float)


def current_view(scene: Scene) -> View:
    tables, verdict = scene.tables, scene.verdict
    name, policy = scene.view, tables["π"]
    if name == "visits":
        visits = scene.visits
        heat = Heat(_("visits"), lambda states: _counts(visits, states), may_be_log=True)
        table = Table(lambda state: [visits[state]])
        return View("", _("visits to each cell"), table, [_("visits")], heat, policy, decimals=0)
    if name == "values" and verdict:
        values, best = verdict.values, verdict.solver.optimal_values
        table = Table(lambda state: [float(values[state]), float(best[state])])
        is_cost = scene.world.counts_moves
        title = _("expected moves") if is_cost else _("value")
        heat = Heat(title, lambda states: values[list(states)], may_be_log=True, is_cost=is_cost)
        return View("", _("exact values"), table, [_("under π"), _("optimal")], heat, policy)
    if name == "route" and verdict:
        return View("π", _(_TITLES["π"]), policy, (), *_optimum(verdict.world))
    if name not in tables:
        name = "π" if name in _OVERLAYS else next(iter(tables))
    by_action = is_by_action(scene, name)
    title = _(_TITLES.get(name, N_("the learner's table")))
    if (own := scene.table_names.get(name, name)) != name:
        title = _("your {name}", name=own)
    return View(
        name, title, tables[name], () if by_action else [name], _learnt_heat(scene, name), policy
    )


def is_by_action(scene: Scene, name: str) -> bool:
    """Whether the table has a column for each action."""
    world = scene.world
    return name != "V" and len(scene.tables[name].row(world.start)) == world.action_count


def _counts(visits: Sequence[int], states: States) -> Floats:
    return np.array([visits[state] or np.nan for state in states], dtype=float)


def _learnt_heat(scene: Scene, on_show: str) -> Heat | None:
    """The learner's own V, or its best Q. A policy learner's policy is shown by arrows alone."""
    world, tables = scene.world, scene.tables
    if next(iter(tables)) == "π" and on_show != "V":
        return None

    def best_q(states: States) -> Floats:
        q = rows_of(tables["Q"], world, states)
        return np.asarray(np.where(existing(world, states), q, -np.inf).max(axis=1))

    if "V" in tables:
        return Heat("V", lambda states: rows_of(tables["V"], world, states)[:, 0], is_learnt=True)
    if "Q" in tables:
        return Heat(_("max Q"), best_q, is_learnt=True)
    return None


def _optimum(world: World) -> tuple[Heat, Table]:
    """Return the optimal values and route or, where moves slip, the best action everywhere."""
    solver = solver_for(world)
    best, values = solver.optimal_actions, solver.optimal_values
    if not world.slips and len(world.starts) == 1:
        route: dict[int, int] = {}
        state = world.start
        while state in best and state not in route:
            route[state] = best[state]
            state = world.table[state][best[state]][0].next_state
        best = route
    actions = range(world.action_count)
    heat = Heat(
        _("optimal value"),
        lambda states: np.array([values[s] if s in best else np.nan for s in states]),
    )
    return heat, Table(lambda state: [float(action == best.get(state)) for action in actions])
