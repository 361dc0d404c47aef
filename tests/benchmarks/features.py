"""Every feature through every interface, on three sizes of maze that nothing was tuned to."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import maze_tui
from maze_tui.learners import LEARNERS
from maze_tui.world.exact import Solver
from maze_tui.world.formats.writing import write_maze
from tests.benchmarks.targets import timed
from tests.terminal import PROGRAM, Terminal

SEED = int(os.environ.get("BENCHMARK_SEED", 4711))
# The maze, the learner that suits it, and a number of episodes that makes a long run.
CASES = [
    ("book", "policy-gradient", 42_000),
    ("random:32x32", "q-learning", 5_000),
    ("random:128x128", "q-learning", 200),
]
HEADINGS = ["", *(name.removeprefix("random:") for name, _, _ in CASES)]


def shown(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def prepared(name, learner, episodes):
    """Writes maze.txt, and long.mazerun: a long run with more still to come."""
    options = {"maze_seed": SEED, "loops": 0.1} if name != "book" else {}
    write_maze(maze_tui.load_maze(name, **options), Path("maze.txt"))
    run = maze_tui.Run("maze.txt", learner, seed=SEED, episodes=10**7)
    run.advance(until_episode=episodes)
    maze_tui.save_run(run, "long.mazerun")
    return run


def in_library(run, learner, episodes):
    yield "moves in the long run", f"{run.steps:,}"
    yield "library: read the maze", shown(timed(lambda: maze_tui.load_maze("maze.txt").table))
    Solver(run.maze).values(run.pi)  # leaves SciPy's import out of the next line
    yield "library: exact check", shown(timed(lambda: run.verdict().value))
    yield "library: save", shown(timed(lambda: maze_tui.save_run(run, "copy.mazerun")))
    yield "library: load", shown(timed(lambda: maze_tui.load_run("copy.mazerun")))
    yield "library: jump to the middle", shown(timed(lambda: run.seek_episode(episodes // 2)))
    for name in LEARNERS:
        each = maze_tui.Run(run.maze, name, seed=SEED, episodes=10**7)
        rate = 300_000 / timed(lambda each=each: each.advance(300_000))
        yield f"library: `{name}`, moves a second", f"{rate / 1000:,.0f}k"


def on_command_line(run, learner, episodes):
    def command(*arguments):
        line = [*PROGRAM, *map(str, arguments)]
        return shown(timed(lambda: subprocess.run(line, check=True, capture_output=True)))

    train = ("train", "--maze", "maze.txt", "--seed", SEED)
    yield "`maze --json`", command("maze", "maze.txt", "--json")
    yield "`train`, the book's rule, to its stop", command(*train)
    yield "`train`, `q-learning`, to its stop", command(*train, "--learner", "q-learning")
    yield "`train`, `value-iteration`, to its stop", command(*train, "--learner", "value-iteration")
    resume = ("train", "--resume", "long.mazerun", "--episodes", episodes)
    yield "`train --resume --explain --csv`", command(*resume, "--explain", "--csv", "out.csv")
    compare = ("compare", "q-learning", "sarsa", "--maze", "maze.txt", "--episodes", 20)
    yield "`compare`, 2 × 10 seeds × 20 episodes", command(*compare, "--seeds", 10)


def on_screen(run, learner, episodes):
    with Terminal("--resume", "long.mazerun", "--paused") as terminal:

        def key(keys, until=None):
            terminal.wait_until_quiet()
            before, sent = terminal.text, time.perf_counter()

            def has_changed():
                return terminal.text != before and "seeking" not in terminal.text

            return terminal.press(keys, until or has_changed) - sent

        yield (
            "screen: resume, to the first frame",
            shown(terminal.wait_for("quit") - terminal.started),
        )
        terminal.wait_for(lambda: "…" not in "".join(terminal.lines[1:]))
        yield "screen: `b`, the first time", shown(key("b"))
        for name in "bsew":
            yield f"screen: `{name}`", shown(median(key(name) for _ in range(4)))
        yield "screen: `v`, the slowest view", shown(max(key("v") for _ in range(5)))
        key("g")
        yield (
            "screen: `g`, to the middle",
            shown(key(f"{episodes // 2}\r", f" {episodes // 2:,} ·")),
        )
        yield "screen: `o`, open the options", shown(key("o", "Options"))
        yield "screen: fork", shown(key("\t0.2\r", "η 0.2"))
        yield "screen: `r`, with its save", shown(key("r"))
        key("m" + "j" * 7 + "\r", "editor")
        yield "screen: a wall in the editor", shown(median(key("L") for _ in range(4)))


def features():
    columns = []
    for name, learner, episodes in CASES:
        print(f"timing {name}", file=sys.stderr)
        case = (prepared(name, learner, episodes), learner, episodes)
        columns.append(dict([*in_library(*case), *on_command_line(*case), *on_screen(*case)]))
    for name in columns[0]:
        yield name, *(column[name] for column in columns)
