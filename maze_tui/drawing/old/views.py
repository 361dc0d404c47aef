"""What `v` steps through: the learner's tables, then overlays. Each fills table and maze."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from maze_tui.drawing.old.maze import ARROWS
from maze_tui.drawing.old.scene import Scene
from maze_tui.drawing.sheet import FAINT, GOOD, PLAIN, STRONG, Span
from maze_tui.learners.updates import Table
from maze_tui.text import compact
from maze_tui.world.exact import solver_for
from maze_tui.world.maze import ACTION_NAMES

OVERLAYS = {
    "visits": "Visits to each cell so far. In small cells, 0 to 9 up to the most visited.",
    "values": "Each cell's exact value under π. In small cells, 0 (worst) to 9 (best).",
    "route": "The optimal route. The table still shows π.",
}


@dataclass(frozen=True)
class View:
    name: str
    table: Table
    headings: Sequence[str]
    mark: Callable[[int, int], Span | None]
    trail: Sequence[tuple[int, int]] | None = None  # in place of the agent's


def view_names(scene: Scene) -> list[str]:
    learner = scene.run.learner
    return [*sorted(learner.tables(), key=lambda name: name != learner.first_table), *OVERLAYS]


def current_view(scene: Scene) -> View:
    run, maze, name = scene.run, scene.run.maze, scene.view
    tables = run.learner.tables()
    policy = tables.get("π", Table(run.learner.policy))

    def arrow(cell: int, width: int) -> Span | None:
        if not maze.actions[cell]:
            return None
        row = list(policy.row(cell))
        best = max(row)
        if row.count(best) > 1:
            return ("·", FAINT) if width > 2 else None
        return ARROWS[row.index(best)], STRONG if best >= 0.8 and width > 2 else PLAIN

    if name in tables:
        if len(tables[name].row(maze.start)) == len(ACTION_NAMES):
            return View(name, tables[name], ACTION_NAMES, arrow)

        def arrow_and_number(cell: int, width: int) -> Span | None:
            mark = arrow(cell, width)
            if mark is None or width < 9:
                return mark
            return f"{mark[0]} {compact(tables[name].row(cell)[0])}"[:width], PLAIN

        return View("", tables[name], [name], arrow_and_number)
    if name == "visits":
        visits = run.now.visits
        most = math.log(max(2, max(visits)))
        mark = _numbers(visits, lambda count: math.log(count) / most if count else None)
        return View("", Table(lambda state: [visits[state]]), ["visits"], mark, trail=())
    if scene.verdict is None or name not in OVERLAYS:
        return View("π", policy, ACTION_NAMES, arrow)
    solver = solver_for(maze)
    if name == "values":
        values, optimal = scene.verdict.values, solver.optimal_values
        finite = [value for value in values[solver.states].tolist() if math.isfinite(value)]
        low, high = min(finite, default=0), max(finite, default=0)

        def rank(value: float) -> float:
            return max(0.0, (value - low) / (high - low or 1))

        reachable = _numbers(values.tolist(), rank)
        table = Table(lambda state: [float(values[state]), float(optimal[state])])
        return View(
            "",
            table,
            ["under π", "optimal"],
            lambda cell, width: reachable(cell, width) if cell in solver.optimal_actions else None,
            trail=(),
        )
    route: dict[int, int] = {}
    state = maze.start
    while state in solver.optimal_actions and state not in route:
        route[state] = solver.optimal_actions[state]
        state = maze.table[state][route[state]][0].next_state
    # On ice the agent can end up anywhere, so the best action is shown everywhere.
    best_actions = solver.optimal_actions if maze.rules.slip else route

    def best_arrow(cell: int, width: int) -> Span | None:
        return (ARROWS[best_actions[cell]], f"bold {GOOD}") if cell in best_actions else None

    return View("π", policy, ACTION_NAMES, best_arrow, () if maze.rules.slip else [*route.items()])


def _numbers(
    numbers: Sequence[float], rank: Callable[[float], float | None]
) -> Callable[[int, int], Span | None]:
    """Marks that give each cell's number or, where that does not fit, its `rank` as a digit."""

    def mark(cell: int, width: int) -> Span | None:
        share = rank(numbers[cell])
        if share is None:
            return None
        return compact(numbers[cell])[:width] if width >= 5 else str(round(9 * share)), PLAIN

    return mark
