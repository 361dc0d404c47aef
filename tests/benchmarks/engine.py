"""Long jobs beside release 0.1.0, which is checked out from git into a scratch folder."""

import json
import os
import subprocess
import sys
import tarfile
import time
from functools import cache, partial
from io import BytesIO
from pathlib import Path

import maze_tui
from maze_tui.learners.updates import Entry
from maze_tui.training.search.conditions import parse_condition
from maze_tui.training.search.entry_history import EntryHistory
from maze_tui.training.search.until import Search
from tests.benchmarks.measuring import row, timed

RELEASE = "82daea5"
ROOT = Path(__file__).parents[2]
COMPARED_SEEDS = int(os.environ.get("COMPARED_SEEDS", 100))
# The world for each learner, and the released learner that it is held against.
LEARNERS = {
    "q-learning": ("cliff", "q-learning"),
    "policy-gradient": ("book", "policy-gradient"),
    "random-walk": ("book", "random-walk"),
    "reinforce": ("book", "reinforce"),
    "actor-critic": ("book", "actor-critic"),
    "sarsa": ("cliff", "sarsa"),
    "dyna-q": ("dyna", "dyna-q"),
    "value-iteration": ("frozen-lake-8x8", "value-iteration"),
    "policy-iteration": ("frozen-lake-8x8", "policy-iteration"),
    "monte-carlo": ("cliff", "q-learning"),
    "expected-sarsa": ("cliff", "q-learning"),
    "double-q": ("cliff", "q-learning"),
}
RATE = """
import sys, time, json, maze_tui
maze, learner, moves, options = json.loads(sys.argv[1])
run, rates = maze_tui.Run(maze, learner, seed=4711, episodes=10**7, **options), []
run.advance(20_000)
for _ in range(3):
    began = time.perf_counter()
    run.advance(moves)
    rates.append(moves / (time.perf_counter() - began))
print(max(rates))
"""


@cache
def release():
    packed = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE, "maze_tui"])
    with tarfile.open(fileobj=BytesIO(packed)) as files:
        files.extractall("release", filter="data")
    return Path("release").resolve()


def python(tree, *arguments):
    command, environment = [sys.executable, *arguments], os.environ | {"PYTHONPATH": str(tree)}
    return subprocess.run(command, env=environment, check=True, capture_output=True).stdout


@cache
def rate(tree, maze, learner, moves, engine=None):
    options = {"engine": engine} if engine else {}
    return float(python(tree, "-c", RATE, json.dumps([maze, learner, moves, options])))


def moves_a_second():
    for learner, (maze, like) in LEARNERS.items():
        old = rate(release(), maze, like, 200_000)
        compiled = rate(ROOT, maze, learner, 5_000_000, "compiled")
        plain = rate(ROOT, maze, learner, 200_000, "python")
        target = 25 if learner in ("q-learning", "policy-gradient") else 15
        measured = f"{compiled / 1e6:.1f}M, {compiled / old:.0f}x; in Python {plain / old:.2f}x"
        is_met = compiled >= target * old and plain >= 0.6 * old
        yield row(f"`{learner}`, moves a second", measured, f"≥ {target}x; ≥ 0.6x", is_met)


def both(*arguments):
    """Seconds for the whole process, and what it printed: the release's, then ours."""
    for tree in release(), ROOT:
        began = time.perf_counter()
        printed = python(tree, "-m", "maze_tui", *arguments, "--json")
        yield time.perf_counter() - began, json.loads(printed)


def comparison():
    contenders = ("compare", "q-learning", "sarsa", "--maze", "cliff", "--seeds")
    python(ROOT, "-m", "maze_tui", *contenders, "1", "--engine", "compiled")  # fills the cache
    (old, _), (new, _) = both(*contenders, str(COMPARED_SEEDS))
    name = f"`compare q-learning sarsa --maze cliff`, {COMPARED_SEEDS} seeds"
    yield row(name, f"{new:.1f} s (release {old:.0f}: {old / new:.0f}x)", "≥ 20x", old >= 20 * new)


def largest_maze():
    (old, given_up), (new, result) = both(
        "train", "--maze", "random:128x128", "--learner", "q-learning", "--seed", "4711"
    )
    measured = (
        f"{result['stopped_by']} after {result['steps'] / 1e6:.0f}M moves, {new:.1f} s "
        f"(release: {given_up['stopped_by']}, {old:.1f} s)"
    )
    is_met = result["stopped_by"] == "rule" and new < old
    yield row("`q-learning` on `random:128x128`", measured, "solved sooner", is_met)


def searches():
    """Against Python's engine, which replays as `H` and `u` do without the `fast` extra."""
    rates = {}
    for engine, moves in ("compiled", 20_000_000), ("python", 500_000):
        run = maze_tui.Run("cliff", "q-learning", seed=4711, episodes=10**7, engine=engine)
        run.advance(1000)
        EntryHistory(run, Entry("Q", 36, 0)).go()  # compiles the sampler
        never = parse_condition("Q[36,up] > 1 or reward > 1", run)
        jobs = {"training": timed(partial(run.advance, moves))}
        jobs["`H`"] = timed(EntryHistory(run, Entry("Q", 36, 0)).go)
        jobs["`u`"] = timed(Search(run, never, backward=True).go)
        rates[engine] = {name: moves / seconds for name, seconds in jobs.items()}
    for name in "`H`", "`u`":
        ours = rates["compiled"][name]
        share, gain = ours / rates["compiled"]["training"], ours / rates["python"][name]
        measured = f"{ours / 1e6:.0f}M, {share:.2f} of training's; {gain:.0f}x Python's"
        yield row(f"{name} on 20 million moves, a second", measured, "≥ 0.5", share >= 0.5)


TARGETS = [moves_a_second, comparison, largest_maze, searches]
