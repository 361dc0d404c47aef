"""What `maze-tui debug` costs, beside the script run by itself."""

import subprocess
import sys
import time
from functools import partial
from itertools import product
from pathlib import Path

from tests.benchmarks.measuring import row, timed

SCRIPT = """\
import random
from collections import defaultdict
import gymnasium as gym
import numpy as np

random.seed(0)
env = gym.make("{env}", max_episode_steps=200)
state, _ = env.reset(seed=0)
actions = range(env.action_space.n)
Q = {table}
for move in range({moves}):
    action = random.choice(actions) if random.random() < 0.1 else {greedy}
    after, reward, ended, cut_off, _ = env.step(action)
    {entry} += 0.01 * (reward + 0.95 * (0 if ended else {best}) - {entry})
    state = env.reset()[0] if ended or cut_off else after
"""
ROWS = {
    "entry": "Q[state][action]",
    "greedy": "int(np.argmax(Q[state]))",
    "best": "np.max(Q[after])",
}
ARRAY = ROWS | {"table": "np.zeros((env.observation_space.n, len(actions)))"}
PAIRS = {
    "table": "defaultdict(float)",
    "entry": "Q[state, action]",
    "greedy": "max(actions, key=lambda a: Q[state, a])",
    "best": "max(Q[after, a] for a in actions)",
}
OWN_GRID = """\
import random
random.seed(0)
Q = {{(row, col): [0.0] * 4 for row in range(20) for col in range(20)}}
def step(row, col, action):
    down, right = [(-1, 0), (0, 1), (1, 0), (0, -1)][action]
    after = min(19, max(0, row + down)), min(19, max(0, col + right))
    return after, -1, after == (19, 19)
state = 0, 0
for move in range({moves}):
    action = random.randrange(4) if random.random() < 0.1 else Q[state].index(max(Q[state]))
    after, reward, done = step(*state, action)
    Q[state][action] += 0.1 * (reward + 0.95 * max(Q[after]) - Q[state][action])
    state = (0, 0) if done else after
"""
CASES = {
    "a NumPy table, Taxi": partial(SCRIPT.format, env="Taxi-v4", **ARRAY),
    "a dict by (state, action), the cliff": partial(SCRIPT.format, env="CliffWalking-v1", **PAIRS),
    "lists, a grid of its own": OWN_GRID.format,
}
PEAK = """\
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""
DEBUG = [sys.executable, "-m", "maze_tui", "debug", "agent.py", "--json"]


def debugging_cost():
    """Recording and checking together. The memory is that of the larger of the two processes."""
    for (name, source), moves in product(CASES.items(), (20_000, 1_000_000)):
        Path("agent.py").write_text(source(moves=moves))
        alone = timed(lambda: subprocess.run([sys.executable, "agent.py"], check=True))
        began = time.perf_counter()
        peak = float(subprocess.check_output([sys.executable, "-c", PEAK, *DEBUG]))
        taken = time.perf_counter() - began
        title, measured = f"{moves:,} updates, {name}", f"{taken:.1f} s (alone {alone:.1f} s)"
        yield row(f"debug: {title}", measured, "≤ 2x + 2 s", taken <= 2 * alone + 2)
        if moves == 1_000_000:
            yield row(f"memory: {title}", f"{peak:.0f} MB", "≤ 300 MB", peak <= 300)


TARGETS = [debugging_cost]
