"""Exact values, from the linear system (I − γP) v = r."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from maze_tui.world.maze import ACTIONS, Maze

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

DENSE_STATES = 200  # below this NumPy is quicker than SciPy, and spares its import
NEVER = 1e-12  # a rarer move counts as impossible, and a wait over 1/NEVER moves as endless
LEAK = 2e-15  # added to the diagonal, so that a near-endless loop cannot make it singular
LOOKAHEAD_SWEEPS = 60  # cheap sweeps between two costly solves, in the search for the optimum


def tidy(number: float) -> float:
    """Drop the solver's rounding noise, so that 45.99999999999999 is 46."""
    return float(f"{number:.12g}") + 0.0


class Solver:
    """A maze's transition table as arrays of (outcome, action, reachable state)."""

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        self.states = np.array(maze.states)
        index = np.zeros(maze.cells, dtype=int)
        index[self.states] = np.arange(len(self.states))
        listed = [
            (place, move)
            for state in maze.states
            for outcomes in maze.table[state].values()
            for place, move in enumerate(outcomes)
        ]
        moves = [move for _, move in listed]
        at = (
            np.array([place for place, _ in listed]),
            np.array([move.action for move in moves]),
            index[[move.state for move in moves]],
        )
        shape = (at[0].max() + 1, len(ACTIONS), len(self.states))
        chance, reward, self.goes_on = np.zeros((3, *shape))
        self.target = np.zeros(shape, dtype=int)
        chance[at] = [move.probability for move in moves]
        reward[at] = [move.reward for move in moves]
        self.goes_on[at] = [0.0 if move.ended else move.probability for move in moves]
        self.target[at] = index[[move.next_state for move in moves]]
        self.source = np.broadcast_to(index[self.states], shape)
        self.exists = chance.any(axis=0)
        self.can_end = (chance > self.goes_on).any(axis=0)
        self.reward = (chance * reward).sum(axis=0)

    def values(self, policy: Floats) -> Floats:
        """Each cell's expected return under `policy`; −∞ where the costs never end."""
        gamma = self.maze.rules.gamma
        return self._by_cell(self._totals(policy, self.reward, gamma))

    def expected_steps(self, policy: Floats) -> Floats:
        """Each cell's expected number of moves until the episode ends; ∞ if it may never."""
        return self._by_cell(-self._totals(policy, -1.0 * self.exists, 1.0))

    @property
    def optimal_values(self) -> Floats:
        return self._by_cell(self._optimum[0])

    @cached_property
    def optimal_value(self) -> float:
        return tidy(self.optimal_values[self.maze.start])

    @cached_property
    def optimal_actions(self) -> dict[int, int]:
        return dict(zip(self.maze.states, self._optimum[1].tolist(), strict=True))

    @cached_property
    def _optimum(self) -> tuple[Floats, NDArray[np.intp]]:
        """Policy iteration, from the shortest routes. In most mazes they are optimal already."""
        actions = np.array([self.maze.toward_goal(state) for state in self.maze.states])
        each = np.arange(len(actions))
        tried = set()
        while True:
            tried.add(hash(actions.tobytes()))
            flow = self.goes_on * (np.array(ACTIONS)[:, None] == actions)
            values = self._solve(self.maze.rules.gamma * flow, self.reward[actions, each])
            ahead, better = values, actions
            for _ in range(LOOKAHEAD_SWEEPS):
                q = self._action_values(ahead)
                ahead = q.max(axis=0)
                gains = ahead - q[better, each] > 1e-9 * np.abs(ahead)
                better = np.where(gains, q.argmax(axis=0), better)
                if np.array_equal(better, actions):
                    break
            if hash(better.tobytes()) in tried:  # no gain left, or only rounding noise
                return values, actions
            actions = better

    def _action_values(self, values: Floats) -> Floats:
        ahead = (self.goes_on * values[self.target]).sum(axis=0)
        return np.where(self.exists, self.reward + self.maze.rules.gamma * ahead, -np.inf)

    def _totals(self, policy: Floats, reward: Floats, gamma: float) -> Floats:
        chosen = np.where(policy > NEVER, policy, 0.0)[self.states].T
        chosen /= chosen.sum(axis=0)
        flow, income = self.goes_on * chosen, (reward * chosen).sum(axis=0)
        if gamma < 1:
            return self._solve(gamma * flow, income)
        trapped = endless = np.zeros(len(self.states), dtype=bool)
        if not chosen[self.exists].all():
            trapped = ~self._leading_to((self.can_end * chosen).any(axis=0), flow)
            endless = self._leading_to(trapped & (income != 0), flow)
        totals = self._solve(flow * ~(trapped | endless), income)
        return np.where(endless | (totals < np.abs(income).max() / -NEVER), -np.inf, totals)

    def _leading_to(self, marked: Flags, flow: Floats) -> Flags:
        """The marked states, and all from which `flow` can reach one."""
        if not marked.any():
            return marked
        used = flow > 0
        comes_from: list[list[int]] = [[] for _ in marked]
        for source, target in zip(
            self.source[used].tolist(), self.target[used].tolist(), strict=True
        ):
            comes_from[target].append(source)
        found, queue = marked.tolist(), np.flatnonzero(marked).tolist()
        for state in queue:
            for source in comes_from[state]:
                if not found[source]:
                    found[source] = True
                    queue.append(source)
        return np.array(found, dtype=bool)

    def _solve(self, flow: Floats, income: Floats) -> Floats:
        used = flow > 0
        size, places = len(income), (self.source[used], self.target[used])
        solve: Callable[[Floats], Floats]
        if size <= DENSE_STATES:
            dense = np.eye(size) * (1 + LEAK)
            np.subtract.at(dense, places, flow[used])
            solve = partial(np.linalg.solve, dense)
        else:
            from scipy.sparse import csc_matrix, identity
            from scipy.sparse.linalg import splu

            moves = csc_matrix((flow[used], places), shape=(size, size))
            solve = splu(identity(size, format="csc") * (1 + LEAK) - moves).solve
        rough = solve(income)
        return rough + solve(LEAK * rough)  # give back what leaked

    def _by_cell(self, by_state: Floats) -> Floats:
        by_cell = np.zeros(self.maze.cells)
        by_cell[self.states] = by_state
        return by_cell


@lru_cache(maxsize=2)
def solver_for(maze: Maze) -> Solver:
    return Solver(maze)
