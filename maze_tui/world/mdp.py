"""A Markov decision process: all that learners, the solver and verdicts know of a world."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

HORIZON_WEIGHT = 1e-3  # an endless episode is truncated once γᵗ is this small
LONGEST_HORIZON = 1_000_000  # moves, as an episode is held in memory


@dataclass(frozen=True, slots=True)
class Move:
    """One way in which an action can turn out."""

    state: int
    action: int
    reward: float
    next_state: int
    ended: bool  # Gymnasium's `terminated`: a truncated episode has not ended
    at_goal: bool
    direction: int  # the way the agent really went: not `action`, if it slipped
    probability: float


def sample(outcomes: tuple[Move, ...], uniform: float) -> Move:
    """The outcome on which `uniform`, a random number from 0 to 1, falls."""
    for move in outcomes:
        uniform -= move.probability
        if uniform < 0:
            break
    return move


class World:
    """An immutable, hashable MDP. A subclass gives the table, and the rest follows from it."""

    name: str
    start: int  # the first of `starts`

    @property
    def action_names(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def own_names(self) -> tuple[str, ...]:
        """What a script calls each state, unless that is just its number."""
        return ()

    def state_name(self, state: int) -> str:
        return self.own_names[state] if self.own_names else f"S{state}"

    @cached_property
    def table(self) -> list[dict[int, tuple[Move, ...]]]:
        """The outcomes of `table[state][action]`, the intended one first.

        Only actions that exist are there, so a state in which nobody acts has none.
        """
        raise NotImplementedError

    @property
    def gamma(self) -> float:
        raise NotImplementedError

    def with_gamma(self, gamma: float) -> "World":
        raise NotImplementedError

    @property
    def starts(self) -> tuple[tuple[int, float], ...]:
        """Each state in which an episode may begin, and its probability."""
        return ((self.start, 1.0),)

    @property
    def cells(self) -> int:
        """How many rows a table has. States are numbered from 0."""
        return len(self.table)

    @property
    def action_count(self) -> int:
        return len(self.action_names)

    @cached_property
    def actions(self) -> list[tuple[int, ...]]:
        """The actions that exist in each state."""
        return [tuple(row) for row in self.table]

    def moves_from(self, state: int) -> Iterator[Move]:
        for outcomes in self.table[state].values():
            yield from outcomes

    def all_moves(self) -> Iterator[Move]:
        for state in self.states:
            yield from self.moves_from(state)

    @cached_property
    def states(self) -> list[int]:
        """The states from which the agent may ever have to move."""
        return sorted(self.reachable())

    def reachable(self, is_taken: Callable[[Move], object] | None = None) -> set[int]:
        """The states to which the start leads, by any move or only by those that are taken."""
        queue = [state for state, _ in self.starts]
        found = set(queue)
        for state in queue:
            for move in filter(is_taken, self.moves_from(state)):
                if not move.ended and move.next_state not in found:
                    found.add(move.next_state)
                    queue.append(move.next_state)
        return found

    @cached_property
    def slips(self) -> bool:
        """Whether any action can turn out in more than one way."""
        return any(len(outcomes) > 1 for row in self.table for outcomes in row.values())

    @cached_property
    def has_goal(self) -> bool:
        return any(move.at_goal for move in self.all_moves())

    @cached_property
    def has_hazards(self) -> bool:
        """Whether a short episode can be a bad one."""
        costs = {move.reward for move in self.all_moves() if not move.ended}
        prizes = {move.reward for move in self.all_moves() if move.at_goal}
        can_fail = any(move.ended and not move.at_goal for move in self.all_moves())
        return len(costs) > 1 or len(prizes) > 1 or can_fail

    @cached_property
    def counts_moves(self) -> bool:
        """Whether the best policy is just the one that takes a shortest route, at −1 a move."""
        is_plain = self.gamma == 1 and len(self.starts) == 1 and not self.slips
        return is_plain and not self.has_hazards and all(m.reward == -1 for m in self.all_moves())

    @cached_property
    def optimism(self) -> float:
        """A first Q that is high enough to make an agent try everything."""
        ending = max([0.0, *(move.reward for move in self.all_moves() if move.ended)])
        if self.gamma == 1:
            return float(f"{ending + self._best_income:.6g}")
        return float(f"{max(ending, self._best_income / (1 - self.gamma)):.6g}")

    @cached_property
    def _best_income(self) -> float:
        """The most that a move can earn without ending the episode, and at least 0."""
        return max([0.0, *(move.reward for move in self.all_moves() if not move.ended)])

    @cached_property
    def horizon(self) -> int | None:
        """The moves after which γ leaves little, if a good agent may never end its episode."""
        if self.gamma == 1 or (self.has_goal and not self._best_income):
            return None
        fading = math.ceil(math.log(HORIZON_WEIGHT) / math.log(max(self.gamma, 0.5)))
        return min(fading, LONGEST_HORIZON) + max(self.shortest_steps, 0)

    @cached_property
    def _goalward(self) -> dict[int, Move]:
        """For each state that has a route to a goal, the first move of a shortest one."""
        nearest: dict[int, Move] = {}
        leading_to: dict[int, list[Move]] = {}
        for state in self.states:
            for move in self.moves_from(state):
                if move.at_goal:
                    nearest.setdefault(state, move)
                elif not move.ended:
                    leading_to.setdefault(move.next_state, []).append(move)
        queue = list(nearest)
        for state in queue:
            for move in leading_to.get(state, ()):
                if move.state not in nearest:
                    nearest[move.state] = move
                    queue.append(move.state)
        return nearest

    def toward_goal(self, state: int) -> int:
        """The way that a shortest route from `state` goes first."""
        return self._goalward[state].direction

    @cached_property
    def shortest_route(self) -> list[int]:
        """The states on the way to the nearest goal, from the first start that has a route."""
        route = [state for state, _ in self.starts if state in self._goalward][:1]
        move = self._goalward[route[0]] if route else None
        while move:
            route.append(move.next_state)
            move = None if move.ended else self._goalward[move.next_state]
        return route

    @property
    def shortest_steps(self) -> int:
        """The moves of that route, or −1 if there is none."""
        return len(self.shortest_route) - 1
