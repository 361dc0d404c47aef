"""What a judged policy does, in sentences that a student can copy."""

import math

import numpy as np

from maze_tui.language import N_, _, ngettext
from maze_tui.text import brief
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.world.layout import NOWHERE, Layout, layout_of
from maze_tui.world.maze import CLIFF
from maze_tui.world.mdp import Move, World


def judgement(verdict: Verdict) -> str:
    """Return whether the policy solves the task, and what it does."""
    is_solved = N_("The policy solves the task.")
    said = is_solved if verdict.solved else N_("The policy does not solve the task.")
    return f"{_(said)} {describe(verdict)}"


def describe(verdict: Verdict) -> str:
    return " ".join(filter(None, [*_standing(verdict), free_moves(verdict), _far_goal(verdict)]))


def _far_goal(verdict: Verdict) -> str:
    if not verdict.misses_far_goal:
        return ""
    return _("At this γ the goal is so far away that reaching it hardly changes the value.")


def free_moves(verdict: Verdict) -> str:
    world = verdict.world
    if not (world.gamma == 1 and world.has_goal and verdict.solver.has_free_moves):
        return ""
    best = Verdict(world, verdict.solver.certain_of(verdict.solver.optimum().actions))
    if best.goal_chance == 0 and math.isinf(best.expected_steps):
        return _("Moves are free and γ is 1, and here never ending is best.")
    if world.has_hazards:
        return _(
            "Moves are free and γ is 1, so speed does not count: every policy that arrives as "
            "surely as any can is optimal."
        )
    return _("Moves are free and γ is 1, so every policy that arrives is optimal.")


def _standing(verdict: Verdict) -> list[str]:
    world = verdict.world
    if verdict.judged_as_acting and verdict.epsilon:
        return _as_it_acts(verdict, verdict.epsilon)
    values = _(
        "Its value is {value}, and the optimum is {best}.",
        **_told_apart(verdict.value, verdict.optimal_value),
    )
    if not world.has_goal:
        return [values]
    habit = _certain_habit(verdict) if verdict.is_certain else _average_habit(verdict)
    return [habit] if world.counts_moves else [values, habit]


def _told_apart(value: float, best: float) -> dict[str, str]:
    """Format two numbers with as many digits as it takes for them to look different."""
    texts = [(brief(value), brief(best))]
    texts += [(f"{value:,.{digits}g}", f"{best:,.{digits}g}") for digits in (5, 7, 12)]
    shown = next((pair for pair in texts if pair[0] != pair[1]), texts[0])
    return {"value": shown[0], "best": shown[1]}


def _as_it_acts(verdict: Verdict, epsilon: float) -> list[str]:
    solver = verdict.solver
    sentences = [
        _(
            "Its ε-greedy policy, with ε = {epsilon:.3g}, has the value {value}. The best possible "
            "with that ε is {best}.",
            epsilon=epsilon,
            **_told_apart(verdict.judged_value, verdict.best_value),
        )
    ]
    shared = solver.is_best / np.maximum(1, solver.is_best.sum(axis=1, keepdims=True))
    optimal = solver.exploring(shared, epsilon)
    earned = brief(solver.at_start(solver.values(optimal)))
    if verdict.world.has_hazards and earned != brief(verdict.best_value):
        sentences.append(
            _("The optimal route, walked with the same ε, earns {value}.", value=earned)
        )
    greedy = Verdict(verdict.world, verdict.pi)
    if greedy.is_certain and greedy.walk.moves[-1].at_goal and _is_shortest_best(verdict.world):
        sentences.append(
            _(
                "With no random moves, its route has length {moves:,}; the shortest is {least:,}.",
                moves=len(greedy.walk.moves),
                least=verdict.world.shortest_steps,
            )
        )
    return sentences


def _is_shortest_best(world: World) -> bool:
    """Whether the shortest route is a fair yardstick. It is not where a far goal pays more."""
    prizes = {move.reward for s in world.states for move in world.moves_from(s) if move.at_goal}
    return len(prizes) == len(world.starts) == 1 and not world.slips


def _average_habit(verdict: Verdict) -> str:
    world, moves, chance = verdict.world, verdict.expected_steps, verdict.goal_chance
    fields = {"moves": brief(moves), "shortest": world.shortest_steps, "chance": _percent(chance)}
    if chance == 0:
        return _("It never reaches a goal.")
    if chance < 1 - 1e-9:
        return _("It reaches a goal in {chance} of its episodes.", **fields)
    if math.isinf(moves):
        return _("It needs over a million million moves on average.")
    if not _is_shortest_best(world):
        return _("It needs {moves} moves on average.", **fields)
    return _("It needs {moves} moves on average; the shortest is {shortest:,}.", **fields)


def _percent(chance: float) -> str:
    """Format a chance, never as 0% or 100% by rounding."""
    texts = (f"{100 * chance:.{digits}g}" for digits in (2, 4, 6, 10))
    return next((text for text in texts if float(text) != 100), "99.9") + "%"


def _certain_habit(verdict: Verdict) -> str:
    world, walk = verdict.world, verdict.walk
    last, loop = walk.moves[-1], [move.state for move in walk.loop]
    if last.at_goal and not _is_shortest_best(world):
        return ngettext(
            "It reaches a goal in {count:,} move.",
            "It reaches a goal in {count:,} moves.",
            len(walk.moves),
        )
    if last.at_goal:
        return ngettext(
            "It reaches the goal in {count:,} move; the shortest is {shortest:,}.",
            "It reaches the goal in {count:,} moves; the shortest is {shortest:,}.",
            len(walk.moves),
            shortest=world.shortest_steps,
        )
    layout = layout_of(world)
    falls = [m for m in walk.loop if layout and layout.tile_entered(m) == CLIFF]
    name = world.state_name
    if last.ended:
        return _("It ends at {state}, which is not a goal.", state=name(last.next_state))
    if falls:
        return _("It walks off the cliff from {state}.", state=name(falls[0].state))
    if len(loop) > 2:
        sentence = N_("It loops through {count} cells, from {first}.")
    elif len(loop) == 2:
        sentence = N_("It loops between {first} and {last}.")
    elif layout and _is_blocked(layout, last):
        sentence = N_("It walks into a wall at {first}.")
    else:
        sentence = N_("It stays in {first} for ever.")
    return _(sentence, count=len(loop), first=name(loop[0]), last=name(loop[-1]))


def _is_blocked(layout: Layout, move: Move) -> bool:
    cell, heading = layout.cell_of(move.state), layout.headings[move.direction]
    return heading is not None and cell != NOWHERE and layout.grid.neighbours[cell][heading] == cell
