"""Scripts that have a world of their own: a grid of 3 by 4, with a wall at (1, 1)."""

WORLD = """\
import random
from collections import defaultdict
import numpy as np

random.seed(0)
np.random.seed(0)
MOVES = {"U": (-1, 0), "R": (0, 1), "D": (1, 0), "L": (0, -1)}
CELLS = [(row, col) for row in range(3) for col in range(4) if (row, col) != (1, 1)]
START, GOAL = (2, 0), (0, 3)
alpha, gamma, epsilon = 0.5, 0.9, 0.3

def step(cell, action):
    after = cell[0] + MOVES[action][0], cell[1] + MOVES[action][1]
    after = after if after in CELLS else cell
    return after, 10 if after == GOAL else -1, after == GOAL

"""
BEST_VALUE = -1 - 0.9 - 0.81 - 0.729 + 10 * 0.6561  # of the start: the goal is five moves away

Q_LEARNING = (
    WORLD
    + """\
Q = {cell: dict.fromkeys(MOVES, 0.0) for cell in CELLS}
for episode in range(120):
    s, done = START, False
    for t in range(60):
        a = random.choice(list(MOVES)) if random.random() < epsilon else max(Q[s], key=Q[s].get)
        s2, r, done = step(s, a)
        target = r if done else r + gamma * max(Q[s2].values())
        Q[s][a] += alpha * (target - Q[s][a])
        s = s2
        if done:
            break
"""
)
PANDAS = (
    WORLD
    + """\
import pandas as pd
Q = pd.DataFrame(0.0, index=list(map(str, CELLS)), columns=list(MOVES))
for episode in range(40):
    s, done = START, False
    while not done:
        row = Q.loc[str(s), :]
        a = random.choice(list(MOVES)) if random.random() < epsilon else row.idxmax()
        s2, r, done = step(s, a)
        target = r if done else r + gamma * Q.loc[str(s2), :].max()
        Q.loc[str(s), a] += alpha * (target - Q.loc[str(s), a])
        s = s2
"""
)
TD0 = (
    WORLD
    + """\
V = np.zeros((3, 4))
for episode in range(40):
    s, done = START, False
    while not done:
        s2, r, done = step(s, random.choice(list(MOVES)))
        V[s] += alpha * (r + gamma * V[s2] - V[s])
        s = s2
"""
)
MONTE_CARLO = (
    WORLD
    + """\
Q, returns = defaultdict(float), defaultdict(list)
for episode in range(60):
    s, done, past = START, False, []
    while not done:
        greedy = max(MOVES, key=lambda b: Q[s, b])
        a = random.choice(list(MOVES)) if random.random() < 0.5 else greedy
        s2, r, done = step(s, a)
        past.append((s, a, r))
        s = s2
    G = 0
    for s, a, r in reversed(past):
        G = gamma * G + r
        returns[s, a].append(G)
        Q[s, a] = np.mean(returns[s, a])
"""
)
ACTOR_CRITIC = (
    WORLD
    + """\
V, theta = np.zeros((3, 4)), np.zeros((3, 4, 4))
for episode in range(80):
    s, done = START, False
    for t in range(60):
        pi = np.exp(theta[s]) / np.exp(theta[s]).sum()
        a = np.random.choice(4, p=pi)
        s2, r, done = step(s, "URDL"[a])
        delta = r + gamma * V[s2] - V[s]
        V[s] += alpha * delta
        theta[s] += 0.1 * delta * (np.eye(4)[a] - pi)
        s = s2
        if done:
            break
"""
)
VALUE_ITERATION = (
    WORLD
    + """\
def backup(V, s, a):
    total = 0
    for chance, taken in (0.8, a), (0.2, "U"):
        s2, r, done = step(s, taken)
        total += chance * (r + gamma * V[s2])
    return total

V = dict.fromkeys(CELLS, 0.0)
for sweep in range(40):
    new = dict(V)
    for s in CELLS:
        if s != GOAL:
            new[s] = max(backup(V, s, a) for a in MOVES)
    V = new
"""
)
POLICY_EVALUATION = VALUE_ITERATION.replace("max(backup", "sum(0.25 * backup")
OBJECTS = (
    WORLD
    + """\
class Square:
    def __init__(self, row, col):
        self.row, self.col, self.value = row, col, 0.0

squares = {cell: Square(*cell) for cell in CELLS}
for episode in range(40):
    here, done = squares[START], False
    while not done:
        after, r, done = step((here.row, here.col), random.choice(list(MOVES)))
        there = squares[after]
        here.value += alpha * (r + gamma * there.value - here.value)
        here = there
"""
)
REWARD_MATRIX = """\
import numpy as np
np.random.seed(0)
R = np.array([[-1, 0, -1, -1], [0, -1, 0, -1], [-1, 0, -1, 100], [-1, -1, 0, 100]])
Q, gamma = np.zeros((4, 4)), 0.9
for trial in range(300):
    s = np.random.randint(4)
    a = np.random.choice(np.flatnonzero(R[s] >= 0))
    Q[s, a] = R[s, a] + gamma * Q[a].max()
"""
