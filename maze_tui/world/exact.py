"""Exact values: of any policy, and of the best one."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world import chains
from maze_tui.world.arrays import outcome_array
from maze_tui.world.chains import DENSE_STATES as DENSE_STATES
from maze_tui.world.chains import Flags, Indices
from maze_tui.world.chains import Floats as Floats
from maze_tui.world.mdp import World

NEGLIGIBLE = 1e-12  # a rarer move counts as impossible, and a wait over 1/NEVER moves as endless
NOISE = 1e-10  # of the rewards that make up a value: closer values count as equal
LOOKAHEAD_SWEEPS = 60  # cheap sweeps between two costly solves, in the search for the optimum
_DOOMED = -1e200  # stands in for −∞, which a probability of 0 would turn into NaN


def tidy(number: float) -> float:
    """Drop the solver's rounding noise, so that 45.99999999999999 is 46."""
    return float(f"{number:.12g}") + 0.0


class Optimum(NamedTuple):
    """An optimal policy and its values, by cell."""

    values: Floats
    actions: Indices
    sizes: Floats  # the expected discounted sum of |reward|
    noise: Floats


class Solver:
    """The exact solver of one world.

    Its arrays are by outcome, action and reachable state; policies and results are by cell.
    """

    def __init__(self, world: World) -> None:
        self.world, self.gamma = world, world.gamma
        self.states = np.array(world.states)
        index = np.zeros(world.cells, dtype=np.intp)
        index[self.states] = np.arange(len(self.states))
        moves = np.ascontiguousarray(outcome_array(world)[self.states].T)
        chance, rewards = moves["probability"], moves["reward"]
        self.goes_on = chance * ~moves["ended"]
        self.target = index[moves["next_state"]]
        self.source = np.broadcast_to(index[self.states], moves.shape)
        self.exists = chance.any(axis=0)
        self.can_end = (chance > self.goes_on).any(axis=0)
        self.goal_chance = (chance * moves["at_goal"]).sum(axis=0)
        self.reward = (chance * rewards).sum(axis=0)
        self.reward_size = (chance * np.abs(rewards)).sum(axis=0)
        self.unit_cost = np.where(self.exists, -1.0, 0.0)
        self.uniform = np.zeros((world.cells, world.action_count))
        self.uniform[self.states] = (self.exists / self.exists.sum(axis=0)).T
        self._optima: dict[float, Optimum] = {}

    def at_start(self, by_cell: Floats) -> float:
        return math.fsum(chance * by_cell[state] for state, chance in self.world.starts)

    def values(self, policy: Floats) -> Floats:
        """Each cell's expected return under `policy`; −∞ where the costs never end."""
        return self._by_cell(self._totals(self._chosen(policy), self.reward, self.gamma))

    def returns(self, policy: Floats) -> Floats:
        """Return each cell's expected return under `policy`, with no discount."""
        return self._by_cell(self._totals(self._chosen(policy), self.reward, 1.0))

    def expected_steps(self, policy: Floats) -> Floats:
        """Each cell's expected number of moves until the episode ends; ∞ if it may never."""
        return self._by_cell(-self._totals(self._chosen(policy), self.unit_cost, 1.0))

    def goal_chances(self, policy: Floats) -> Floats:
        return self._by_cell(self._totals(self._chosen(policy), self.goal_chance, 1.0))

    def exploring(self, policy: Floats, epsilon: float) -> Floats:
        """`policy`, with the share `epsilon` of its moves made at random."""
        return policy + epsilon * (self.uniform - policy)

    def certain_of(self, actions: Indices) -> Floats:
        return np.eye(self.world.action_count)[actions]

    def optimum(self, epsilon: float = 0.0) -> Optimum:
        """The best of the policies that make the share `epsilon` of their moves at random."""
        if found := self._optima.get(epsilon):
            return found
        first = self.optimum().actions[self.states] if epsilon else None
        values, actions = self._improve(self.reward, self.gamma, first, epsilon)
        sizes = np.abs(values)
        if (
            np.abs(self.reward) != self.reward_size
        ).any() or self.reward.min() < 0 < self.reward.max():
            sizes = -self._totals(self._mixed(actions, epsilon), -self.reward_size, self.gamma)
        sizes[np.isinf(sizes)] = 0.0
        noise = NOISE * np.where(sizes > 0, sizes, 1e-3 * self.reward_size.max())
        values[np.abs(values) < 1e-3 * noise] = 0.0
        by_cell = [self._by_cell(each) for each in (values, actions, sizes, noise)]
        found = Optimum(by_cell[0], by_cell[1].astype(np.intp), *by_cell[2:])
        self._optima = {0.0: self._optima.get(0.0, found), epsilon: found}
        return found

    @property
    def optimal_values(self) -> Floats:
        return self.optimum().values

    @cached_property
    def optimal_value(self) -> float:
        return tidy(self.at_start(self.optimal_values))

    @cached_property
    def optimal_actions(self) -> dict[int, int]:
        return dict(
            zip(self.world.states, self.optimum().actions[self.states].tolist(), strict=True)
        )

    @cached_property
    def is_best(self) -> Flags:
        """By cell and action: whether no other action has a higher value."""
        best = self.optimum()
        q = self._q_values(best.values[self.states], self.reward, self.gamma)
        flags = np.zeros(self.uniform.shape, dtype=bool)
        flags[self.states] = (q >= q.max(axis=0) - best.noise[self.states]).T
        return flags

    @cached_property
    def is_goal_too_far(self) -> bool:
        """Whether arriving pays, but γ shrinks the gain until it is lost in rounding."""
        world = self.world
        if not (world.has_goal and 0 < world.gamma < 1 and len(world.starts) == 1):
            return False
        if world.gamma**world.shortest_steps > 1e4 * NOISE:
            return False
        moves = [move for state in world.states for move in world.moves_from(state)]
        cost = max((move.reward for move in moves if not move.ended), default=0.0)
        if cost >= 0 or any(move.at_goal and move.reward < cost for move in moves):
            return False
        gain = self.optimal_value - cost / (1 - world.gamma)  # over never ending
        return abs(gain) * (1 - world.gamma) <= self.at_start(self.optimum().noise)

    @cached_property
    def random_value(self) -> float:
        return self.at_start(self.values(self.uniform))

    @cached_property
    def has_free_moves(self) -> bool:
        """Whether going round in circles can cost nothing."""
        return self.gamma == 1 and bool(self._resting_actions(self.reward).any())

    @cached_property
    def best_return(self) -> float | None:
        """The best mean return of an episode, with no discount."""
        return self._best_total(self.reward)

    @cached_property
    def best_moves(self) -> float | None:
        """The lowest mean length of an episode."""
        total = self._best_total(self.unit_cost)
        return None if total is None else -total

    @cached_property
    def least_moves(self) -> int:
        """The fewest moves that an episode can take; 0 if none ever ends."""
        reached = np.isin(self.states, [state for state, chance in self.world.starts])
        edge, moves = reached.copy(), 1
        while edge.any() and not self.can_end[:, edge].any():
            beyond = self.target[:, :, edge][self.goes_on[:, :, edge] > 0]
            edge = (np.bincount(beyond, minlength=len(edge)) > 0) & ~reached
            reached, moves = reached | edge, moves + 1
        return moves if edge.any() else 0

    def _best_total(self, reward: Floats) -> float | None:
        try:
            values = self._improve(reward, 1.0)[0] if self.can_end.any() else None
        except InputError:
            return None
        total = -math.inf if values is None else self.at_start(self._by_cell(values))
        return tidy(total) if math.isfinite(total) else None

    def _improve(
        self, reward: Floats, gamma: float, actions: Indices | None = None, epsilon: float = 0.0
    ) -> tuple[Floats, Indices]:
        """Policy iteration. One further action stands for resting for ever, at no cost."""
        resting = self._resting_actions(reward) & (gamma == 1 and not epsilon)
        rest = np.where(resting.any(axis=0), 0.0, -np.inf)
        actions = self._first_actions(rest == 0, gamma) if actions is None else actions
        each, share = np.arange(len(actions)), self.uniform[self.states].T
        tried: set[int] = set()
        while True:
            tried.add(hash(actions.tobytes()))
            values = self._totals(self._mixed(actions, epsilon), reward, gamma)
            if len(tried) == 1:
                was_finite = np.isfinite(values)
            elif not epsilon and np.isinf(values[was_finite]).any():
                raise InputError(
                    _("with gamma 1, a loop in this world pays for ever. Use a gamma below 1.")
                )
            ahead, better = values, actions
            for _sweep in range(LOOKAHEAD_SWEEPS):
                q = self._q_values(ahead, reward, gamma)
                mean = (share * np.where(self.exists, q, 0.0)).sum(axis=0)
                q = np.vstack([q, rest])
                best = q.max(axis=0)
                gains = best - q[better, each] > NOISE / 100 * np.abs(best)
                better = np.where(gains & was_finite, q.argmax(axis=0), better)
                ahead = np.where(was_finite, best + epsilon * (mean - best), values)
                if np.array_equal(better, actions):
                    break
            if hash(better.tobytes()) in tried:  # no gain left, or only rounding noise
                return values, np.where(actions == len(reward), resting.argmax(axis=0), actions)
            actions = better

    def _resting_actions(self, reward: Floats) -> Flags:
        """Return the actions with which the agent can go on for ever, at no reward or cost."""
        resting: Flags = self.exists & ~self.can_end & (reward == 0)
        while True:
            kept = resting & self._stays_among(np.asarray(resting.any(axis=0)))
            if np.array_equal(kept, resting):
                return resting
            resting = kept

    def _stays_among(self, states: Flags) -> Flags:
        return np.asarray((states[self.target] | (self.goes_on == 0)).all(axis=0))

    def _first_actions(self, can_rest: Flags, gamma: float) -> Indices:
        """A policy that is sure to end or rest, if any is. In most mazes it is optimal already."""
        usable = self.exists
        while True:
            actions = np.full(len(can_rest), -1)
            ways = usable & (self.goes_on > 0)
            intended = ways & (np.arange(len(ways)) == 0)[:, None, None]
            any_end = np.vstack([usable & self.can_end, can_rest])
            for ends, edges in (usable * self.goal_chance, intended), (any_end, ways):
                actions = np.where((actions < 0) & ends.any(axis=0), ends.argmax(axis=0), actions)
                via = chains.search_back(actions >= 0, self.source[edges], self.target[edges])
                actions[via >= 0] = np.nonzero(edges)[1][via[via >= 0]]
            safe = usable & self._stays_among(actions >= 0)
            if gamma < 1 or np.array_equal(safe, usable):
                return np.where(actions < 0, self.exists.argmax(axis=0), actions)
            usable = safe

    def _q_values(self, values: Floats, reward: Floats, gamma: float) -> Floats:
        ahead = (self.goes_on * np.maximum(values, _DOOMED)[self.target]).sum(axis=0)
        return np.where(self.exists, reward + gamma * ahead, -np.inf)

    def _mixed(self, actions: Indices, epsilon: float) -> Floats:
        chosen = np.arange(self.world.action_count)[:, None] == actions
        return np.asarray((1 - epsilon) * chosen + epsilon * self.uniform[self.states].T)

    def _chosen(self, policy: Floats) -> Floats:
        chosen = policy[self.states].T
        chosen *= chosen > NEGLIGIBLE
        return np.asarray(chosen / chosen.sum(axis=0))

    @cached_property
    def _can_always_end(self) -> bool:
        ways = self.goes_on > 0
        ends = np.asarray(self.can_end.any(axis=0))
        return bool(chains.leading_to(ends, self.source[ways], self.target[ways]).all())

    def _totals(self, chosen: Floats, reward: Floats, gamma: float) -> Floats:
        flows, income = self.goes_on * chosen, (reward * chosen).sum(axis=0)
        used = flows > 0
        source, target, flow = self.source[used], self.target[used], gamma * flows[used]
        if gamma < 1:
            return chains.solve(source, target, flow, income)
        endless = np.zeros(len(income), dtype=bool)
        if not (chosen[self.exists].all() and self._can_always_end):
            resting = ~chains.leading_to(income != 0, source, target)
            ends = resting | (self.can_end * chosen).any(axis=0)
            endless = chains.leading_to(~chains.leading_to(ends, source, target), source, target)
            flow *= ~(resting | endless)[source]
        totals = chains.solve(source, target, flow, income)
        totals[endless | (totals < np.abs(income).max() / -NEGLIGIBLE)] = -np.inf
        return totals

    def _by_cell(self, by_state: Floats | Indices) -> Floats:
        by_cell = np.zeros(len(self.uniform))
        by_cell[self.states] = by_state
        return by_cell


@lru_cache(maxsize=4)
def solver_for(world: World) -> Solver:
    return Solver(world)
