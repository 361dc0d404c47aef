"""The screen beside its baselines, in one run. Each function yields rows of the table."""

import math
import random
import re
import time
from collections import deque
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import maze_tui
from tests.benchmarks.baseline_loops import book_loop, tutorial_q_learning
from tests.benchmarks.measuring import (
    EMPTY,
    EVERY_FRAME,
    NAIVE,
    PLAIN,
    STOCK,
    command,
    row,
    started,
    timed,
)
from tests.terminal import Terminal, cpu_seconds

ENDLESS = ("--seed", 11, "--episodes", 10_000_000)
FULL_SPEED = (*ENDLESS, "--speed", "max")
LARGE = ("--maze", "random:32x32", "--maze-seed", 5, "--loops", 0.1, "--learner", "q-learning")
CLIFF = ("--maze", "cliff", "--learner", "sarsa")
MOST_BYTES = 5000  # in a second
SCENES = {
    "book": ((), ""),
    "cliff": (CLIFF, ""),
    "cliff, Why open": (CLIFF, "w"),
    "32x32": (LARGE, ""),
    "32x32, Why open": (LARGE, "w"),
}
PLAIN_SCENES = {name: SCENES[name][0] for name in ("book", "32x32")}
PARTS = {"table": r"│.S\d .*\d\.\d.*", "counter": r"Episode [\d,]+ · move [\d,]+"}


def beside(ours, form, **others):
    ratios = [f"{name} {form.format(each)}: {each / ours:.1f}x" for name, each in others.items()]
    return f"{form.format(ours)} ({'; '.join(ratios)})"


def byte_rates(terminals, seconds):
    """All at once, so only for programs that leave the processor nearly idle."""
    before, end = [len(each.received) for each in terminals], time.perf_counter() + seconds
    while time.perf_counter() < end:
        for terminal in terminals:
            terminal.pump(0.001)
    return [(len(t.received) - sent) / seconds for t, sent in zip(terminals, before, strict=True)]


def at_episode_30(arguments, keys, **options):
    terminal = started(*ENDLESS, *arguments, "--speed", 5, "--paused", settle=0, **options)
    terminal.press("g", "Go to")
    terminal.send("30")
    terminal.watch(0.1)  # stock Textual lets enter overtake the digits
    terminal.press("\r", "Episode 30 ")
    terminal.send(keys)
    return terminal


def bytes_per_move(seconds=8):
    """The same frames, at five moves a second, from the 30th episode on."""
    for scene, setting in SCENES.items():
        with ExitStack() as stack:
            terminals = [
                stack.enter_context(at_episode_30(*setting, command=program))
                for program in (EVERY_FRAME, PLAIN, STOCK)
            ]
            byte_rates(terminals, 0.5)
            for terminal in terminals:
                terminal.send(" ")
            byte_rates(terminals, 0.5)
            ours, plain, stock = (rate / 5 for rate in byte_rates(terminals, seconds))
        measured = beside(ours, "{:,.0f} B", plain=plain, stock=stock)
        is_met = plain >= 4 * ours and stock > ours
        yield row(f"bytes a move: {scene}", measured, "≥ 4x plain, < stock", is_met)


def traffic(name, terminal, is_over):
    """A row for the mean from now on, and for the worst second, wherever that begins."""
    began, totals = time.perf_counter(), deque()
    first, worst, worst_at = len(terminal.received), 0, 0.0
    while not is_over(now := time.perf_counter() - began):
        totals.append((now, len(terminal.received)))
        terminal.pump()
        while totals and totals[0][0] < terminal.read_at - began - 1:
            totals.popleft()
        if totals and (sent := len(terminal.received) - totals[0][1]) > worst:
            worst, worst_at = sent, now
    mean = (len(terminal.received) - first) / now
    measured = f"mean {mean / 1000:.1f} kB/s, worst second {worst / 1000:.1f} (at {worst_at:.0f} s)"
    return row(f"bytes, {name}", measured, "≤ 5", max(mean, worst) <= MOST_BYTES)


def first_minute():
    """With no speed given. The first frame, which paints the whole screen, is counted apart."""
    with started("--seed", 11, settle=0) as terminal:
        name, solved = f"the first minute, after a frame of {len(terminal.received):,} B", []

        def is_over(seconds):
            if not solved and "solved" in terminal.lines[0]:
                solved.append(terminal.read_at - terminal.started)
            return seconds >= (60 if solved else 120)

        yield traffic(name, terminal, is_over)
    took = min(solved, default=math.inf)
    yield row("solved, with no speed given", f"{took:.1f} s", "45 to 75", 45 <= took <= 75)


def book_speed(seconds=20):
    for scene, arguments in PLAIN_SCENES.items():
        with started(*ENDLESS, *arguments, "--speed", 5, settle=0) as terminal:
            yield traffic(f"`--speed 5`: {scene}", terminal, lambda passed: passed >= seconds)


def rates(terminal, pattern, seconds=2.5):
    """Bytes a second, and how often the text that matches `pattern` changes."""
    before, end, texts = len(terminal.received), time.perf_counter() + seconds, [None]
    while time.perf_counter() < end:
        terminal.pump()
        if (text := re.findall(pattern, terminal.text)) != texts[-1]:
            texts.append(text)
    return (len(terminal.received) - before) / seconds, (len(texts) - 2) / seconds


def byte_rate():
    with started("max", command=NAIVE) as terminal:
        naive = terminal.watch(2) / 2
    for scene, arguments in PLAIN_SCENES.items():
        # In a large maze the table stays on eight rows, which change only when the agent passes.
        part = "counter" if arguments else "table"

        def at(speed, arguments=arguments, part=part, **options):
            # At its usual step size, the book's table would be settled within a blink.
            gentle = ("--eta", 0.0003) if speed == "max" and not arguments else ()
            with started(*ENDLESS, *arguments, *gentle, "--speed", speed, **options) as terminal:
                return rates(terminal, PARTS[part])

        results = {speed: at(speed) for speed in (20, 100, 1000, "max")}
        worst = max(results, key=results.get)
        most, stock = results[worst][0], at(worst, command=STOCK)[0]
        measured = beside(most / 1000, "{:.1f} kB/s", stock=stock / 1000, naive=naive / 1000)
        yield row(f"bytes, at the worst speed ({worst}): {scene}", measured, "≤ 6", most <= 6000)
        slowest = min(results[speed][1] for speed in (1000, "max"))
        yield row(f"{part} changes, fast: {scene}", f"{slowest:.1f} a second", "≥ 8", slowest >= 8)


def key_to_paint(*arguments, presses=15, after="", **options):
    """In milliseconds: from the space bar to the word "paused"."""
    delays, rng = [], random.Random(0)
    with started(*arguments, **options) as terminal:
        terminal.wait_for(after)
        for _ in range(presses):
            terminal.watch(rng.uniform(0.15, 0.25))
            sent = time.perf_counter()
            delays.append(terminal.press(" ", "paused") - sent)
            terminal.press(" ", "running")
    return median(delays) * 1000


def latency():
    naive = key_to_paint("max", command=NAIVE)

    def result(scene, ours, **others):
        measured = beside(ours, "{:.1f} ms", **others, naive=naive)
        return row(f"key to paint: {scene}", measured, "≥ 5x naive", naive / ours >= 5)

    yield result("book, automatic pace", key_to_paint("--seed", 11, after="episodes/s"))
    for scene, arguments in PLAIN_SCENES.items():
        stock = key_to_paint(*FULL_SPEED, *arguments, command=STOCK)
        yield result(scene, key_to_paint(*FULL_SPEED, *arguments), stock=stock)
    for scene in "cliff, Why open", "32x32, Why open":
        arguments, keys = SCENES[scene]
        yield result(scene, key_to_paint(*FULL_SPEED, *arguments, keys=keys))
    race = ("--maze", "random:32x32", "--maze-seed", 5, "--learner", "q-learning")
    with started(*race, "--episodes", 30_000, keys="c") as terminal:
        terminal.wait_for(lambda: re.search(r" [1-9]\d* of \d+ runs", terminal.text), timeout=120)
        rate, delays = terminal.watch(2) / 2, []
        for marked in ["▶ 2", "▶ 1"] * 8:
            terminal.watch(0.15)
            sent = time.perf_counter()
            delays.append(terminal.press("j", marked) - sent)
        assert "running" in terminal.text
        terminal.send("q")  # it ends its workers
        terminal.wait_for_exit()
    yield result("race", median(delays) * 1000)
    yield row("bytes: race", f"{rate:,.0f} B/s", "≤ 6,000", rate <= 6000)


def idling(seconds=3):
    for state, arguments, word, keys in (
        ("paused", ["--paused"], "paused", ""),
        ("paused as it gathers speed", [], "episodes/s", " "),
        ("solved", ["--speed", "max"], "solved", ""),
    ):
        with started("--seed", 11, *arguments) as terminal:
            terminal.wait_for(word, timeout=60)
            terminal.send(keys)
            terminal.wait_until_quiet()
            before = cpu_seconds(terminal.process.pid)
            sent, cpu = terminal.watch(seconds), cpu_seconds(terminal.process.pid) - before
        measured = f"{sent} B, {cpu:.2f} s CPU"
        yield row(f"{state}, for {seconds} s", measured, "none", sent == cpu == 0)


def start_up(repeats=11):
    def once(**options):
        with Terminal(**options) as terminal:
            return terminal.wait_for("q quit") - terminal.started

    pairs = [(once(), once(command=EMPTY)) for _ in range(repeats)]
    ours, empty = (1000 * median(times) for times in zip(*pairs, strict=True))
    measured = f"{ours:.0f} ms (empty app {empty:.0f}: {ours / empty:.2f}x)"
    yield row("start to first full frame", measured, "≤ 1.4x", ours <= 1.4 * empty)


def training(repeats=3):
    """As a user gets it: the engine is left to choose, and has long since compiled."""

    def least(work):
        return min(timed(work) for _ in range(repeats))

    ours = 200_000 / least(lambda: maze_tui.train(seed=11, episodes=200_000))
    book = 4000 / least(lambda: list(book_loop(4000, 11)))
    quick = 4000 / least(lambda: list(book_loop(4000, 11, vectorised=True)))
    measured = f"{ours:,.0f} (book's loop {ours / book:.0f}x; vectorised {ours / quick:.0f}x)"
    yield row("`train`, episodes a second", measured, "≥ 10x", ours >= 10 * book)

    def q_learning():
        return maze_tui.train("cliff", "q-learning", seed=11, episodes=100_000).steps

    ours = q_learning() / least(q_learning)
    usual = tutorial_q_learning(2000, 11) / least(lambda: tutorial_q_learning(2000, 11))
    measured = f"{ours:,.0f} (tutorial loop {ours / usual:.0f}x)"
    yield row("`q-learning` on the cliff, moves a second", measured, "≥ 8x", ours >= 8 * usual)


def long_run(episodes=1_000_000):
    """The first screen never loads the compiler, so it is held against the same engine."""
    train = ("train", "--seed", 11, "--engine", "python", "--episodes")
    alone = command(*train, episodes)[0] - command(*train, 1)[0]
    with started("--seed", 11, "--episodes", episodes, "--speed", "max", "--paused") as terminal:
        sent = time.perf_counter()
        terminal.send(" ")
        share = alone / (terminal.wait_for("solved", timeout=120) - sent)
        terminal.press("\x13", "Save the run")  # saving is when memory peaks
        status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000
    measured = f"{share:.0%} of `train --engine python`"
    yield row("full speed on screen", measured, "≥ 80%", share >= 0.8)
    yield row("peak memory, a million episodes on screen", f"{peak:.0f} MB", "< 80", peak < 80)


def slow_link():
    for scene, arguments in PLAIN_SCENES.items():
        delays = {}
        with started(*FULL_SPEED, *arguments, rate=2000) as terminal:
            for case, rate in ("2 kB/s", 2000), ("5 s stall", 0):
                terminal.rate = rate
                terminal.watch(5)
                terminal.rate, sent = 2000, time.perf_counter()
                delays[case] = terminal.press(" ", "paused") - sent
                terminal.press(" ", "running")
        measured = ", ".join(f"{delay:.2f} s ({case})" for case, delay in delays.items())
        yield row(f"pause on a slow link: {scene}", measured, "≤ 1.5", max(delays.values()) <= 1.5)


def every_move(seconds=20):
    """At four moves a second, on a link of 2 kB/s. A frame ends where it asks for the cursor."""
    run, rng = maze_tui.Run(seed=11), random.Random(0)
    with started("--seed", 11, "--speed", 4, "--paused", rate=2000) as terminal:
        shown, delays, answer = set(), [], terminal.screen.write_process_input

        def frame_ended(reply):
            shown.update(re.findall(r"Episode (\d+) · move ([1-9]\d*)", terminal.lines[0]))
            answer(reply)

        terminal.screen.write_process_input = frame_ended
        terminal.send(" ")
        terminal.watch(seconds)
        speed = len(shown) / seconds
        for _ in range(5):
            sent = time.perf_counter()
            delays.append(terminal.press(" ", "paused") - sent)
            terminal.press(" ", "running")
            terminal.watch(rng.uniform(1, 2))
    last, made = max((int(episode), int(move)) for episode, move in shown), []
    while not made or made[-1] < last:
        run.advance(1)
        moves = run.position.current or run.position.previous
        made.append((run.episodes + bool(run.position.current), len(moves)))
    measured = f"{len(shown)} of {len(made)}, at {speed:.1f} a second"
    yield row("moves shown, `--speed 4` at 2 kB/s", measured, "all", len(shown) == len(made))
    worst = max(delays)
    yield row("worst of 5 pauses, `--speed 4` at 2 kB/s", f"{worst:.2f} s", "≤ 1.5", worst <= 1.5)


def dropped_link():
    with started(*FULL_SPEED) as terminal:
        terminal.hang_up()
        delay = timed(terminal.process.wait)
    yield row("end, after the link drops", f"{delay:.2f} s", "≤ 2", delay <= 2)


def jumps():
    run, rng = maze_tui.train(seed=11, episodes=100_000, engine="python"), random.Random(0)
    worst = max(timed(lambda: run.seek_episode(rng.randrange(100_001))) for _ in range(100))
    yield row("worst of 100 jumps in 100,000 episodes", f"{worst:.3f} s", "≤ 0.2", worst <= 0.2)


def time_lapse():
    with started("--seed", 11) as terminal:
        sent = time.perf_counter()
        took = terminal.press("f", "solved") - sent
    yield row("`f`, to the stop", f"{took:.1f} s", "about 15", math.isclose(took, 15, abs_tol=2))


def large_maze():
    for name, extra in ("plain", []), ("slippery", ["--slip", 0.3, "--loops", 0.2]):
        command("maze", "random:128x128", "--maze-seed", 5, *extra, "--out", f"{name}.txt")
        took, peak = command("maze", f"{name}.txt", "--json")
        measured, is_met = f"{took:.2f} s, {peak:.0f} MB", took < 1.3 and peak < 200
        yield row(f"read and solve 128x128, {name}", measured, "about 1, < 200", is_met)


TARGETS = [
    large_maze,  # first: a child's peak memory starts from its parent's
    first_minute,
    book_speed,
    bytes_per_move,
    byte_rate,
    latency,
    idling,
    start_up,
    training,
    long_run,
    slow_link,
    every_move,
    dropped_link,
    jumps,
    time_lapse,
]
