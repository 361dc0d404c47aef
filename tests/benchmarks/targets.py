"""Our program beside its baselines, in one run. Each function yields rows of the table."""

import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import maze_tui
from tests.benchmarks.baseline_loops import book_loop, tutorial_q_learning
from tests.terminal import PROGRAM, Terminal, cpu_seconds

NAIVE = [sys.executable, str(Path(__file__).with_name("naive_app.py"))]
EMPTY = [sys.executable, str(Path(__file__).with_name("empty_app.py"))]
ENDLESS = ("--seed", 11, "--episodes", 10_000_000)
FLAT_OUT = (*ENDLESS, "--speed", "max")
LARGE = ("--maze", "random:32x32", "--maze-seed", 5, "--loops", 0.1, "--learner", "q-learning")
SCENES = {
    "book": ((), ""),
    "book, Why open": ((), "w"),
    "32x32": (LARGE, ""),
    "32x32, Why open": (LARGE, "w"),
}


def row(name, measured, target, is_met):
    return name, measured, target, "yes" if is_met else "NO"


def started(*arguments, keys="", **options):
    terminal = Terminal(*arguments, **options)
    terminal.wait_for("quit")
    terminal.send(keys)
    terminal.watch(1)
    return terminal


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def bytes_per_move(seconds=20):
    with started(command=NAIVE) as terminal:
        naive = terminal.watch(5) / 25
    for scene, (arguments, keys) in SCENES.items():
        with started(*ENDLESS, *arguments, keys=f"{'e' * 30}{keys} ") as terminal:
            ours = terminal.watch(seconds) / (5 * seconds)
        measured = f"{ours:.0f} B (naive {naive:,.0f}: {naive / ours:.1f}x)"
        yield row(f"bytes a move: {scene}", measured, "≤ 330", ours <= 330)


def rates(terminal, seconds=5):
    """Bytes a second, and how often the table's numbers change."""
    before, end, tables = len(terminal.received), time.perf_counter() + seconds, [None]
    while time.perf_counter() < end:
        terminal.pump()
        table = re.findall(r"-?\d+\.\d+", "\n".join(line[36:] for line in terminal.lines[2:10]))
        if table != tables[-1]:
            tables.append(table)
    return (len(terminal.received) - before) / seconds, (len(tables) - 2) / seconds


def byte_rate():
    with started("max", command=NAIVE) as terminal:
        naive = terminal.watch(3) / 3
    for scene, (arguments, keys) in SCENES.items():
        results = []
        for speed in 20, 100, 1000, "max":
            # At its usual step size, the book's table would be settled within a blink.
            gentle = ("--eta", 0.0003) if speed == "max" and not arguments else ()
            with started(*ENDLESS, *arguments, *gentle, "--speed", speed, keys=keys) as terminal:
                results.append(rates(terminal))
        most, slowest = max(rate for rate, _ in results), min(rate for _, rate in results[2:])
        measured = f"{most / 1000:.1f} kB/s (naive {naive / 1000:.0f}: {naive / most:.1f}x)"
        yield row(f"bytes, at the worst speed: {scene}", measured, "≤ 6", most <= 6000)
        if not (arguments and keys):  # there the table stays with the cursor, on settled cells
            yield row(
                f"table changes, fast: {scene}", f"{slowest:.1f} a second", "≥ 8", slowest >= 8
            )


def key_to_paint(terminal, presses=30):
    delays, rng = [], random.Random(0)
    for _ in range(presses):
        terminal.watch(rng.uniform(0.25, 0.35))
        sent = time.perf_counter()
        delays.append(terminal.press(" ", "paused") - sent)
        terminal.press(" ", "running")
    return median(delays) * 1000


def latency():
    with started("max", command=NAIVE) as terminal:
        naive = key_to_paint(terminal)

    def result(scene, ours):
        measured = f"{ours:.1f} ms (naive {naive:.0f}: {naive / ours:.1f}x)"
        return row(f"key to paint, flat out: {scene}", measured, "≥ 5x", naive / ours >= 5)

    for scene, (arguments, keys) in SCENES.items():
        with started(*FLAT_OUT, *arguments, keys=keys) as terminal:
            yield result(scene, key_to_paint(terminal))
    with started("--maze", "random:32x32", "--learner", "q-learning", keys="c") as terminal:
        rate, delays = terminal.watch(5) / 5, []
        for marked in ["▶ 2", "▶ 1"] * 15:
            terminal.watch(0.2)
            sent = time.perf_counter()
            delays.append(terminal.press("j", marked) - sent)
        assert "running" in terminal.text
    yield result("race", median(delays) * 1000)
    yield row("bytes: race", f"{rate / 1000:.1f} kB/s", "≤ 6", rate <= 6000)


def idling(seconds=5):
    for state, arguments in ("paused", ["--paused"]), ("solved", ["--speed", "max"]):
        with started("--seed", 11, *arguments) as terminal:
            terminal.wait_for(state)
            terminal.watch(2)
            before = cpu_seconds(terminal.process.pid)
            sent, cpu = terminal.watch(seconds), cpu_seconds(terminal.process.pid) - before
        yield row(
            f"{state}, for {seconds} s", f"{sent} B, {cpu:.2f} s CPU", "none", sent == cpu == 0
        )


def start_up(repeats=15):
    def once(wanted, **options):
        with Terminal(**options) as terminal:
            return terminal.wait_for(wanted) - terminal.started

    pairs = [(once("q quit"), once("q quit", command=EMPTY)) for _ in range(repeats)]
    ours, empty = (1000 * median(times) for times in zip(*pairs, strict=True))
    measured = f"{ours:.0f} ms (empty app {empty:.0f}: {ours / empty:.2f}x)"
    yield row("start to first full frame", measured, "≤ 1.5x", ours <= 1.5 * empty)


def train_command(episodes):
    command = [*PROGRAM, "train", "--seed", "11", "--episodes", str(episodes)]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))


def training(episodes=4000, repeats=7):
    def least(work):
        return min(timed(work) for _ in range(repeats))

    ours = episodes / least(lambda: maze_tui.train(seed=11, episodes=episodes))
    book = episodes / least(lambda: list(book_loop(episodes, 11)))
    quick = episodes / least(lambda: list(book_loop(episodes, 11, vectorised=True)))
    ratios = f"{ours / book:.1f}x; vectorised: {ours / quick:.1f}x"
    measured = f"{ours:,.0f} (book's loop {book:,.0f}: {ratios})"
    yield row("`train`, episodes a second", measured, "≥ 10x", ours >= 10 * book)

    def q_learning():
        return maze_tui.train("cliff", "q-learning", seed=11, episodes=2000).steps

    ours = q_learning() / least(q_learning)
    usual = tutorial_q_learning(2000, 11) / least(lambda: tutorial_q_learning(2000, 11))
    measured = f"{ours:,.0f} (tutorial loop {usual:,.0f}: {ours / usual:.1f}x)"
    yield row("`q-learning` on the cliff, moves a second", measured, "≥ 8x", ours >= 8 * usual)


def long_run(episodes=1_000_000):
    alone = train_command(episodes) - train_command(1)
    with started("--seed", 11, "--episodes", episodes, "--speed", "max", "--paused") as terminal:
        sent = time.perf_counter()
        share = alone / (terminal.press(" ", "solved") - sent)
        terminal.press("\x13", "Save the run")  # saving is when memory peaks
        status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000
    yield row("flat out on screen", f"{share:.0%} of `train`", "≥ 80%", share >= 0.8)
    yield row("peak memory, a million episodes on screen", f"{peak:.0f} MB", "< 80", peak < 80)


def slow_link():
    for scene, (arguments, _) in list(SCENES.items())[::2]:
        worst = {"2 kB/s": 0, "5 s stall": 0}
        with started(*FLAT_OUT, *arguments, rate=2000) as terminal:
            for case in [*worst] * 3:
                terminal.rate = 0 if "stall" in case else 2000
                terminal.watch(5)
                terminal.rate, sent = 2000, time.perf_counter()
                worst[case] = max(worst[case], terminal.press(" ", "paused") - sent)
                terminal.press(" ", "running")
        measured = ", ".join(f"{delay:.2f} s ({case})" for case, delay in worst.items())
        yield row(f"pause on a slow link: {scene}", measured, "≤ 1.5", max(worst.values()) <= 1.5)


def dropped_link():
    with started(*FLAT_OUT) as terminal:
        terminal.hang_up()
        delay = timed(terminal.process.wait)
    yield row("end, after the link drops", f"{delay:.2f} s", "≤ 2", delay <= 2)


def jumps():
    run, rng = maze_tui.train(seed=11, episodes=100_000), random.Random(0)
    worst = max(timed(lambda: run.seek_episode(rng.randrange(100_001))) for _ in range(200))
    yield row("worst of 200 jumps in 100,000 episodes", f"{worst:.3f} s", "≤ 0.2", worst <= 0.2)


def time_lapse():
    with started("--seed", 11) as terminal:
        sent = time.perf_counter()
        took = terminal.press("f", "solved") - sent
    yield row("`f`, to the stop", f"{took:.1f} s", "about 15", math.isclose(took, 15, abs_tol=2))


def large_maze():
    with tempfile.TemporaryDirectory() as folder:
        for name, extra in ("plain", []), ("slippery", ["--slip", "0.3", "--loops", "0.2"]):
            file = f"{folder}/{name}.txt"
            command = [
                *PROGRAM,
                "maze",
                "random:128x128",
                "--maze-seed",
                "5",
                *extra,
                "--out",
                file,
            ]
            subprocess.run(command, check=True, capture_output=True)
            began = time.perf_counter()
            process = subprocess.Popen(
                [*PROGRAM, "maze", file, "--json"], stdout=subprocess.DEVNULL
            )
            peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1000
            took = time.perf_counter() - began
            measured, is_met = f"{took:.2f} s, {peak:.0f} MB", took < 1.3 and peak < 200
            yield row(f"read and solve 128x128, {name}", measured, "about 1, < 200", is_met)


TARGETS = [
    large_maze,  # first: a child's peak memory starts from its parent's
    bytes_per_move,
    byte_rate,
    latency,
    idling,
    start_up,
    training,
    long_run,
    slow_link,
    dropped_link,
    jumps,
    time_lapse,
]
