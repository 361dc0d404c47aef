"""What a run's table says to do at any step, and how good that is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from maze_tui.debugger.algorithms import PLANNERS, commonest, share
from maze_tui.debugger.checks.choices import picks_of, sign_of
from maze_tui.debugger.seen import seen_in
from maze_tui.debugger.trace import Array
from maze_tui.debugger.training import Training
from maze_tui.debugger.updates import is_near
from maze_tui.debugger.worlds import script_world, true_world
from maze_tui.errors import InputError
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.world.layout import ScriptWorld
from maze_tui.world.mdp import World
from maze_tui.world.playable import check_finite

ON_POLICY = ("sarsa", "expected-sarsa", "monte-carlo", "n-step", "td-lambda")
MOST_JUDGED_STATES = 3_000  # of a world that is known only from its moves
LONGEST_LIMIT = 2_000  # moves; a longer time limit is taken as none


@dataclass(eq=False)
class LimitedVerdict(Verdict):
    """A verdict for episodes that are cut off after `limit` moves."""

    limit: int | None = None

    @property
    def is_in_vain(self) -> bool:
        """Whether it is the best for a script's own rewards, and yet reaches no goal."""
        is_lost = isinstance(self.world, ScriptWorld) and self.world.has_goal
        return is_lost and not self._unlimited.goal_chance and self._unlimited.solved

    @property
    def is_held_back(self) -> bool:
        """Whether the time limit lowers its chance of reaching the goal."""
        return bool(self.limit) and self.goal_chance < self._unlimited.goal_chance

    @cached_property
    def solved(self) -> bool:
        return self._unlimited.solved and not self.is_in_vain

    @cached_property
    def _unlimited(self) -> Verdict:
        return Verdict(self.world, self.pi, self.epsilon, self.judged_as_acting)

    @cached_property
    def goal_chance(self) -> float:
        chance: float = self._unlimited.goal_chance
        if not self.limit or self.limit > LONGEST_LIMIT or not chance:
            return chance
        moves = list(self.world.all_moves())
        columns = [(m.state, m.action, m.next_state, m.ended, m.at_goal) for m in moves]
        state, action, after, ended, at_goal = np.array(columns).T
        weights = self.pi[state, action] * [move.probability for move in moves]
        chances: Array = np.zeros(self.world.cells)
        for _move in range(self.limit):
            gains = weights * np.where(ended, at_goal, chances[after])
            chances = np.bincount(state, gains, self.world.cells)
        within = self.solver.at_start(chances)
        return chance if chance - within < 5e-3 else within


class Learnt:
    """A run, with its world and its policy."""

    def __init__(self, training: Training) -> None:
        self.training, self.algorithm = training, training.algorithm
        self.seen = seen_in(training)
        self._true_world = true_world(training, self.seen, self.algorithm.gamma)
        self.is_exact = self._true_world is not None
        self.tried = np.zeros((len(training.states), training.width), dtype=bool)
        for each in self.seen:
            self.tried[each.state, each.action] = True
        self.picks = [choice for _update, choice in picks_of(training.subject)]

    @cached_property
    def world(self) -> World:
        return script_world(self.training, self.seen, self._true_world)

    @cached_property
    def exists(self) -> Array:
        exists = np.zeros_like(self.tried)
        for state, actions in enumerate(self.world.actions):
            exists[state, list(actions)] = True
        return exists

    @cached_property
    def value_layers(self) -> list[int]:
        training = self.training
        layers = [n for n in range(len(training.layers)) if n != training.policy_layer]
        is_double = self.algorithm.rule == "double-q" or training.trace.all("untraced")
        return layers[: 2 if is_double else 1]

    def values(self, states: Any, steps: Any) -> Array:
        """Return the rows that the script acts on. Double Q's are the mean of two."""
        rows = [self.training.rows(states, steps, layer) for layer in self.value_layers]
        return np.asarray(sum(rows) / len(rows))

    @cached_property
    def sign(self) -> int:
        """-1 if the table holds costs."""
        signs = [pick.contest.sign for pick in self.picks if pick.contest and pick.contest.is_plain]
        for update in self.algorithm.updates if self.algorithm.rule in PLANNERS else ():
            if len(set(values := [option.value for option in update.options])) > 1:
                signs += [1] if is_near(update.value, max(values)) else [-1]
        return commonest(signs) or sign_of(self.training.subject) or 1

    @cached_property
    def _allowed(self) -> Array:
        """A script that compares only some of a row masks the rest."""
        contests = [pick.contest for pick in self.picks if pick.contest]
        is_masked = any(not c.is_plain or len(c.members) < self.training.width for c in contests)
        tried = self.tried & self.exists
        if self.algorithm.rule in PLANNERS and not self.is_exact:
            return tried  # so no move is named in a state of which no backup was traced
        if self.training.is_only_walked:
            return self.exists
        if is_masked or (not contests and not self.is_exact):
            return np.where(tried.any(axis=1, keepdims=True), tried, self.exists)
        return self.exists

    @property
    def predicts(self) -> bool:
        """Whether it only estimates the values of a policy that it does not change."""
        training = self.training
        has_q = training.policy_layer is not None or training.by_action[self.value_layers[0]]
        return not has_q and not (self.algorithm.rule in PLANNERS and training.width > 1)

    def policy(self, states: Any, steps: Any) -> Array:
        """Return the softmax of θ; or the greedy policy, with ties broken as the script does."""
        training, allowed = self.training, self._allowed[states]
        with np.errstate(all="ignore"):
            if training.policy_layer is not None:
                theta = training.rows(states, steps, training.policy_layer)
                weights = np.nan_to_num(np.exp(theta - np.fmax.reduce(theta, -1, keepdims=True)))
            elif self.predicts:
                weights = np.broadcast_to(
                    self._action_counts[states],
                    np.broadcast_shapes(allowed.shape, (*np.shape(steps), 1)),
                )
            else:
                rows = np.where(allowed, self.sign * self._action_values(states, steps), np.nan)
                weights = rows == np.fmax.reduce(rows, axis=-1, keepdims=True)
                if self.takes_first:
                    weights &= weights.cumsum(axis=-1) == 1
            weights = np.where(weights.any(axis=-1, keepdims=True), weights, allowed)
            return np.asarray(np.nan_to_num(weights / weights.sum(axis=-1, keepdims=True)))

    @cached_property
    def _action_counts(self) -> Array:
        training = self.training
        counts = np.bincount(training.state * training.width + training.action, None, training.size)
        return counts.reshape(-1, training.width)

    @cached_property
    def takes_first(self) -> bool:
        greedy = [pick for pick in self.picks if pick.contest]
        return self.algorithm.rule in PLANNERS or share(greedy, lambda p: p.takes_first) > 0.5

    def _action_values(self, states: Any, steps: Any) -> Array:
        if self.training.by_action[self.value_layers[0]]:
            return self.values(states, steps)
        chances, afters, rewards, discounts = (each[states] for each in self._model)
        ahead = self.values(afters.astype(int), np.asarray(steps)[..., None, None])[..., 0]
        gains = rewards + discounts * np.nan_to_num(ahead)
        return np.asarray((chances * gains).sum(axis=-1).round(12))

    @cached_property
    def _model(self) -> Array:
        """Chance, next state, reward and discount, each by state, action and outcome."""
        world, is_exact = self.world, self.is_exact
        most = max((len(outcomes) for row in world.table for outcomes in row.values()), default=0)
        model = np.zeros((4, world.cells, world.action_count, most))
        for state, row in enumerate(world.table):
            for action, outcomes in row.items():
                for at, move in enumerate(outcomes):
                    # A planner's own model may keep a reward as a terminal state's value.
                    is_over = move.ended and (is_exact or move.next_state == state)
                    reward = move.reward * (self.sign if is_exact else 1)
                    discount = 0 if is_over else world.gamma
                    model[:, state, action, at] = (
                        move.probability,
                        move.next_state,
                        reward,
                        discount,
                    )
        return model

    @cached_property
    def epsilons(self) -> list[float]:
        """The share of random moves, over the course of the run."""
        blind = {p.draw.is_below for p in self.picks if p.draw and not (p.contest or p.is_weighted)}
        thresholds = [min(1.0, max(0.0, pick.draw.threshold)) for pick in self.picks if pick.draw]
        return [1 - each for each in thresholds] if blind == {False} else thresholds

    def verdict(self, step: int) -> LimitedVerdict | None:
        training = self.training
        if self.predicts or not self.can_be_solved:
            return None
        pi, late = (
            self.policy(np.arange(self.world.cells), step),
            self.epsilons[-len(self.epsilons) // 4 :],
        )
        epsilon = late[0] if late and min(late) == max(late) else None
        as_acting = epsilon is not None and self.algorithm.rule in ON_POLICY and self.is_exact
        verdict = LimitedVerdict(self.world, pi, epsilon, as_acting, training.moves.limit)
        return verdict if self.is_exact or self._stays_where_seen(pi) else None

    @cached_property
    def can_be_solved(self) -> bool:
        return (self.is_exact or self._is_seen_enough) and not self.pays_for_ever

    @cached_property
    def pays_for_ever(self) -> bool:
        """Whether γ is 1, and some loop of moves earns reward."""
        try:
            if self.is_exact or self._is_seen_enough:
                check_finite(self.world)
        except InputError:
            return True
        return False

    @cached_property
    def _is_seen_enough(self) -> bool:
        training, rule = self.training, self.algorithm.rule
        is_known = bool(self.seen) and not any(np.isnan(each.reward) for each in self.seen)
        usual = max(0, commonest(each.reward for each in self.seen) or 0)
        is_known &= self.world.has_goal or any(each.reward > usual for each in self.seen)
        has_gamma = self.algorithm.gamma is not None and 0 < self.algorithm.gamma <= 1
        is_small = len(training.states) <= MOST_JUDGED_STATES
        return (
            is_known
            and is_small
            and not (training.is_binned or training.moves.are_backups or training.moves.are_guessed)
            and self.sign > 0
            and (has_gamma or rule == "policy-gradient")
        )

    def _stays_where_seen(self, pi: Array) -> bool:
        """Whether the policy never takes an action whose outcome is not known."""
        states = self.world.reachable(lambda move: pi[move.state, move.action])
        return not any((pi[state] * ~self.tried[state]).sum() > 0.01 for state in states)
