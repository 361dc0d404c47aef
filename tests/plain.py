"""Second implementations, written from the textbooks with dicts, and sharing no code with ours."""

import itertools
import math
from collections import defaultdict

import numpy as np


def chain(world, policy):
    """P and r among the reachable states, and the mean |r|. `policy[s]` maps actions to chances."""
    at = {state: index for index, state in enumerate(world.states)}
    flow, (reward, size) = np.zeros((len(at), len(at))), np.zeros((2, len(at)))
    for state, index in at.items():
        for action, chance in policy[state].items():
            for move in world.table[state][action]:
                reward[index] += chance * move.probability * move.reward
                size[index] += chance * move.probability * abs(move.reward)
                if not move.ended:
                    flow[index, at[move.next_state]] += chance * move.probability
    return flow, reward, size


def totals(flow, reward, gamma):
    """The sum over the first 2²⁶ moves, by doubling. One that is still falling then is −∞."""
    flow, total = gamma * flow, reward
    for _ in range(26):
        half, total, flow = total, total + flow @ total, flow @ flow
    return np.where(total < half - 1, -np.inf, total)


def values(world, policy):
    flow, reward, _ = chain(world, policy)
    return dict(zip(world.states, totals(flow, reward, world.gamma), strict=True))


def mixed(world, policy, epsilon):
    return {
        s: {a: (1 - epsilon) * policy[s].get(a, 0) + epsilon / len(row) for a in row}
        for s in world.states
        for row in [world.actions[s]]
    }


def best_policy(world, epsilon=0.0):
    """By trying every deterministic one."""
    policies = (
        mixed(world, {s: {a: 1} for s, a in zip(world.states, choice, strict=True)}, epsilon)
        for choice in itertools.product(*(world.actions[s] for s in world.states))
    )
    return max(policies, key=lambda policy: sum(values(world, policy).values()))


class Plain:
    """It learns from the episodes that it is given. `draw` is the generator's next number."""

    def __init__(self, world, settings):
        self.world, self.gamma = world, settings["gamma"]
        self.__dict__.update({name.replace("-", "_"): v for name, v in settings.items()})
        self.q = defaultdict(lambda: settings.get("initial-value"))
        self.theta, self.v, self.count = (
            defaultdict(lambda: 1.0),
            defaultdict(float),
            defaultdict(int),
        )

    def row(self, state):
        return [self.q[state, action] for action in self.world.actions[state]]

    def pi(self, state):
        weights = {a: math.exp(self.beta * self.theta[state, a]) for a in self.world.actions[state]}
        return {action: weight / sum(weights.values()) for action, weight in weights.items()}

    def nudge(self, move, target):
        pair = move.state, move.action
        self.q[pair] += self.eta * (target - self.q[pair])

    def ascend(self, move, time, error):
        self.v[move.state] += self.critic_eta * error
        if not getattr(self, "textbook", True):
            error = max(-1, min(1, error))
        for action, chance in self.pi(move.state).items():
            score = self.beta * ((action == move.action) - chance)
            self.theta[move.state, action] += self.eta * self.gamma**time * error * score

    def returned(self, moves):
        return sum(self.gamma**time * move.reward for time, move in enumerate(moves))

    def policy_gradient(self, episode):
        if episode[-1].at_goal:
            pairs = [(move.state, move.action) for move in episode]
            for state in {state for state, _ in pairs}:
                visits = sum(here == state for here, _ in pairs)
                for action, chance in self.pi(state).items():
                    delta = (pairs.count((state, action)) - chance * visits) / len(episode)
                    self.theta[state, action] += self.eta * delta

    def reinforce(self, episode):
        for time, move in enumerate(episode):
            self.ascend(move, time, self.returned(episode[time:]) - self.v[move.state])

    def actor_critic(self, episode):
        for time, move in enumerate(episode):
            ahead = 0 if move.ended else self.v[move.next_state]
            self.ascend(move, time, move.reward + self.gamma * ahead - self.v[move.state])

    def q_learning(self, episode):
        for move in episode:
            ahead = 0 if move.ended else max(self.row(move.next_state))
            self.nudge(move, move.reward + self.gamma * ahead)

    def expected_sarsa(self, episode):
        for move in episode:
            row = [0] if move.ended else self.row(move.next_state)
            chances = [self.epsilon / len(row)] * len(row)
            chances[row.index(max(row))] += 1 - self.epsilon
            self.nudge(move, move.reward + self.gamma * np.dot(chances, row))

    def sarsa(self, episode):
        traces, n = defaultdict(float), self.n_step
        for time, move in enumerate(episode):
            target = self.returned(episode[time : time + n])
            for later in episode[time + n : time + n + 1]:
                target += self.gamma**n * self.q[later.state, later.action]
            error = target - self.q[move.state, move.action]
            traces[move.state, move.action] = 1.0
            for pair in traces:
                self.q[pair] += self.eta * error * traces[pair]
                traces[pair] *= self.gamma * getattr(self, "lambda")

    def monte_carlo(self, episode):
        pairs = [(move.state, move.action) for move in episode]
        for pair in set(pairs):
            self.count[pair] += 1
            step = max(1 / self.count[pair], 0 if self.textbook else self.eta)
            self.q[pair] += step * (self.returned(episode[pairs.index(pair) :]) - self.q[pair])


def act(rng, q, world, state, epsilon):
    """ε-greedy, drawing numbers in the order that a seed stands for."""
    actions = world.actions[state]
    if rng.random() < epsilon:
        return world.table[state][rng.choice(actions)][0]
    best = [a for a in actions if q(state, a) == max(q(state, b) for b in actions)]
    return world.table[state][rng.choice(best) if len(best) > 1 else best[0]][0]


def double_q(world, rng, moves, eta, gamma, epsilon):
    tables, state = (defaultdict(float), defaultdict(float)), world.start
    for _ in range(moves):
        move = act(rng, lambda s, a: (tables[0][s, a] + tables[1][s, a]) / 2, world, state, epsilon)
        own, other = tables if rng.random() < 0.5 else tables[::-1]
        after, ahead = move.next_state, 0
        if not move.ended:
            ahead = other[after, max(world.actions[after], key=lambda a: own[after, a])]
        own[state, move.action] += eta * (move.reward + gamma * ahead - own[state, move.action])
        state = world.start if move.ended else after
    return tables


def dyna_q(world, rng, moves, eta, gamma, epsilon, steps, kappa):
    q, model, state = defaultdict(float), {}, world.start

    def learn(pair, reward, after):
        ahead = 0 if after is None else max(q[after, a] for a in world.actions[after])
        q[pair] += eta * (reward + gamma * ahead - q[pair])

    for time in range(1, moves + 1):
        move = act(rng, lambda s, a: q[s, a], world, state, epsilon)
        after = None if move.ended else move.next_state
        learn((state, move.action), move.reward, after)
        for action in world.actions[state] if kappa else ():
            model.setdefault((state, action), (0, state, 0))
        model[state, move.action] = (move.reward, after, time)
        for pair in rng.choices(list(model), k=steps):
            reward, led_to, tried = model[pair]
            learn(pair, reward + kappa * math.sqrt(time - tried), led_to)
        state = world.start if move.ended else after
    return q


def sweeps(world, count, synchronous, evaluations=None):
    """Value iteration or, with a number of `evaluations`, policy iteration."""
    v, pi = defaultdict(float), mixed(world, defaultdict(dict), 1)
    for sweep in range(count):
        seen = v.copy() if synchronous else v
        for state in world.states:
            worth = {
                action: sum(
                    m.probability * (m.reward + world.gamma * seen[m.next_state] * (not m.ended))
                    for m in moves
                )
                for action, moves in world.table[state].items()
            }
            if not evaluations:
                v[state] = max(worth.values())
            elif sweep % (evaluations + 1) < evaluations:
                v[state] = sum(chance * worth[action] for action, chance in pi[state].items())
            else:
                best = [a for a in worth if math.isclose(worth[a], max(worth.values()))]
                pi[state] = dict.fromkeys(best, 1 / len(best))
    return v
