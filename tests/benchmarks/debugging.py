"""What `maze-tui debug` costs, beside the script run by itself."""

import subprocess
import sys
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
CASES = {
    "a NumPy table, the cliff": ("CliffWalking-v1", ARRAY, 1.5),
    "a NumPy table, Taxi": ("Taxi-v4", ARRAY, 1.5),
    "a dict of arrays, Taxi": ("Taxi-v4", ROWS | {"table": "defaultdict(lambda: np.zeros(6))"}, 3),
    "a dict of lists, Taxi": ("Taxi-v4", ROWS | {"table": "defaultdict(lambda: [0.0] * 6)"}, 3),
    "a dict by (state, action), Taxi": ("Taxi-v4", PAIRS, 3),
}
MILLION = """\
import resource, time
from pathlib import Path
from maze_tui.scripts.diagnosis import Diagnosis
from maze_tui.scripts.findings import Stated
from maze_tui.scripts.launch import record_script
from maze_tui.scripts.report import as_data

began = time.perf_counter()
tape = record_script(Path("agent.py"))
recorded = time.perf_counter()
checked = as_data(Diagnosis(tape, Stated()))["checked"]
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
print(checked, recorded - began, time.perf_counter() - recorded, peak)
"""


def recording_cost(moves=100_000, repeats=2):
    from maze_tui.scripts.launch import record_script

    script = Path("agent.py")
    for name, (env, style, most) in CASES.items():
        script.write_text(SCRIPT.format(env=env, moves=moves, **style))
        runs = [
            (
                timed(lambda: subprocess.run([sys.executable, script], check=True)),
                timed(lambda: record_script(script)),
            )
            for _ in range(repeats)
        ]
        alone, recorded = map(min, zip(*runs, strict=True))
        measured = f"{recorded / alone:.2f}x ({recorded:.1f} s, alone {alone:.1f} s)"
        yield row(f"recording: {name}", measured, f"≤ {most}x", recorded <= most * alone)


def million_moves():
    source = SCRIPT.format(env="Taxi-v4", moves=1_000_000, **ARRAY)
    for name, text in (
        ("right", source),
        ("wrong", source.replace("np.max(Q[after])", "max(Q[state])")),
    ):
        Path("agent.py").write_text(text)
        printed = subprocess.run([sys.executable, "-c", MILLION], capture_output=True, check=True)
        checked, recording, checking, peak = map(float, printed.stdout.split())
        assert checked == 1_000_000
        title = f"a million moves on Taxi, a {name} script"
        measured = f"{checking:.1f} s (recording {recording:.1f} s)"
        yield row(f"checking {title}", measured, "< recording", checking < recording)
        yield row(f"memory for {title}", f"{peak:.0f} MB", "< 300 MB", peak < 300)


TARGETS = [recording_cost, million_moves]
