"""Every feature through every interface, on worlds and seeds that nothing was tuned to."""

import os
import time
from functools import cache, wraps
from pathlib import Path
from statistics import median
from typing import NamedTuple

import maze_tui
from maze_tui.drawing.figure import save_figure
from maze_tui.learners import LEARNERS
from maze_tui.learners.updates import Entry
from maze_tui.training.search.conditions import parse_condition
from maze_tui.training.search.entry_history import EntryHistory
from maze_tui.training.search.until import Search
from maze_tui.world.formats.writing import write_maze
from tests.benchmarks.debugging import ARRAY, SCRIPT
from tests.benchmarks.measuring import command, timed
from tests.terminal import Terminal

SEED = int(os.environ.get("BENCHMARK_SEED", 4711))


class Case(NamedTuple):
    name: str
    moves: int  # of the long run, by `q-learning`
    slip: float = 0.0

    @property
    def is_maze(self):
        return not self.name.startswith("gym:")

    @property
    def source(self):
        return self.file("txt") if self.is_maze else self.name

    def file(self, suffix):
        return f"{self.name.partition(':')[2]}.{suffix}"


# The usual size, ten times its cells and its moves, the largest maze, and a world that is no maze.
CASES = [
    Case("random:8x8", 50_000),
    Case("random:26x26", 500_000, slip=0.1),
    Case("random:128x128", 1_000_000),
    Case("gym:Taxi-v4", 100_000),
]
HEADINGS = ["", *(f"{c.name.partition(':')[2]}{', slippery' if c.slip else ''}" for c in CASES)]


@cache
def prepare(case):
    """Writes the maze, another to change it to, and a long run with more still to come."""
    for suffix, seed in (("txt", SEED), ("other.txt", SEED + 1)) if case.is_maze else ():
        maze = maze_tui.load_maze(case.name, maze_seed=seed, loops=0.1, slip=case.slip)
        write_maze(maze, Path(case.file(suffix)))
    run = maze_tui.Run(case.source, "q-learning", seed=SEED, episodes=10**7)
    run.advance(case.moves)
    run.finish_episode()
    maze_tui.save_run(run, case.file("mazerun"))
    return run


def shown(result):
    if isinstance(result, str):
        return result
    return f"{result:.2f} s" if result >= 0.1 else f"{result * 1000:.1f} ms"


def on_every_case(benchmark):
    """`benchmark(case, run)` yields names and seconds. This makes a column of each case."""

    @wraps(benchmark)
    def rows():
        columns = [dict(benchmark(case, prepare(case).copy())) for case in CASES]
        for name in dict.fromkeys(name for column in columns for name in column):
            yield name, *(shown(column.get(name, "-")) for column in columns)

    return rows


def entry_of(run):
    """One that is written in every episode, or in many."""
    move = run.position.previous[-1]
    return move.state, move.action


@on_every_case
def library(case, run):
    yield "moves in the long run", f"{run.steps:,}"
    yield "library: read the world", timed(lambda: maze_tui.load_maze(case.source).table)
    run.verdict().work_out()  # leaves SciPy's import out of the next line
    run.advance(1)
    yield "library: exact check", timed(lambda: run.verdict().work_out())
    yield "library: save", timed(lambda: maze_tui.save_run(run, "copy.mazerun", force=True))
    yield "library: load", timed(lambda: maze_tui.load_run("copy.mazerun").pi)
    save_figure(maze_tui.load_maze("book"), Path("figure.png"), force=True)  # Matplotlib's import
    yield "library: figure", timed(lambda: save_figure(run, Path("figure.png"), force=True))
    state, action = entry_of(run)
    yield "library: an entry's history", timed(EntryHistory(run, Entry("Q", state, action)).go)
    yield "library: jump to the middle", timed(lambda: run.seek(run.steps // 2))
    yield "library: Why", timed(lambda: run.explain(run.position.state))
    never = parse_condition("reward > 1000", run)
    yield "library: search back through half", timed(Search(run, never, backward=True).go)
    if case.is_maze:
        other = maze_tui.load_maze(case.file("other.txt"))
        yield "library: change the world", timed(lambda: run.change_world(other))
    for name in LEARNERS:
        each = maze_tui.Run(run.maze, name, seed=SEED, episodes=10**7, engine="compiled")
        each.advance(1000)
        began, seconds = each.steps, timed(lambda each=each: each.advance(1_000_000))
        yield f"library: `{name}`, moves a second", f"{(each.steps - began) / seconds / 1e6:.1f}M"


@on_every_case
def command_line(case, run):
    def seconds(*arguments):
        return command(*arguments)[0]

    world = ("--maze", case.source, "--seed", SEED)
    train, resume = ("train", *world, "--learner"), ("train", "--resume", case.file("mazerun"))
    yield "`maze --json`", seconds("maze", case.source, "--json")
    if "128" not in case.name:  # that one is among the targets
        yield "`train`, `q-learning`, to its stop", seconds(*train, "q-learning")
    yield "`train`, `value-iteration`, to its stop", seconds(*train, "value-iteration")
    outputs = ("--explain", "--csv", "out.csv", "--plot", "out.png", "--json")
    yield "`train --resume`, every output", seconds(*resume, "--episodes", run.episodes, *outputs)
    until = ("--episodes", 10**6, "--until", f"episode > {run.episodes // 2} and reward > -1000")
    yield "`train --until`, half the long run", seconds(*train, "q-learning", *until)
    if case.is_maze:
        change = ("--episodes", 20, "--change", f"1000:{case.file('other.txt')}")
        yield "`train --change`, Dyna-Q+", seconds(*train, "dyna-q", "--kappa", 0.001, *change)
    compare = ("compare", "q-learning", "sarsa", "--vary", "eta=0.3,0.5", *world)
    yield "`compare --vary`, 4 × 5 seeds × 20", seconds(*compare, "--seeds", 5, "--episodes", 20)
    if not case.is_maze:
        Path("agent.py").write_text(SCRIPT.format(env="Taxi-v4", moves=case.moves, **ARRAY))
        report = ("debug", "agent.py", "--report", "--save", "agent.mazerun", "--force")
        yield "`debug --report`", seconds(*report)


class Watcher(Terminal):
    def key(self, keys, until=None):
        """Seconds from the last of `keys` to the frame that shows its result."""
        self.send(keys[:-1])
        self.wait_for(lambda: self.watch(0.1) == 0)
        before, sent = self.text, time.perf_counter()

        def has_changed():
            return self.text != before and "jumping" not in self.text

        return self.press(keys[-1], until or has_changed) - sent


@on_every_case
def screen(case, run):
    Path("opened.mazerun").write_bytes(Path(case.file("mazerun")).read_bytes())
    with Watcher("--resume", "opened.mazerun", "--paused") as watcher:
        key = watcher.key
        yield "screen: resume, to the first frame", watcher.wait_for("quit") - watcher.started
        watcher.wait_for(lambda: "…" not in "".join(watcher.lines[1:]))  # the exact check
        yield "screen: `b`, the first time", key("b")
        for name in "bsew":
            yield f"screen: `{name}`", median(key(name) for _ in range(4))
        yield "screen: `v`, the slowest view", max(key("v") for _ in range(4))
        middle = run.episodes // 2
        yield "screen: `g`, to the middle", key(f"g{middle}\r", f"Episode {middle:,} ")
        yield "screen: `H`, an entry's history", key("H", "go there")
        key("H")
        later = middle + max(1, middle // 10)
        yield (
            "screen: `u`, a twentieth of the run",
            key(f"uepisode > {later}\r", f"Episode {later + 1:,} "),
        )
        yield "screen: `x`, a figure", key(f"x{case.file('png')}\r", "Saved to")
        yield "screen: `o`, open the options", key("o", "Options")
        yield "screen: fork", key("\t0.2\r", lambda: "Options" not in watcher.text)
        yield "screen: `r`, with its save", key("r")
        if case.is_maze:
            key("mkk\r", "Maze editor")
            yield "screen: a wall in the editor", median(key("L") for _ in range(4))


FEATURES = [library, command_line, screen]
