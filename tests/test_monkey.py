"""Random keys and resizes across every screen. MONKEY_KEYS=3000 makes it a stress test."""

import os
import random
from pathlib import Path

import pytest

from maze_tui import load_run
from maze_tui.learners import LEARNERS
from maze_tui.training.autosave import RUNS
from tests.terminal import PROGRAM, Terminal

ARROWS = [f"\x1b[{modifier}{way}" for way in "ABCD" for modifier in ("", "1;2")]
KEYS = [*" sefrnbBgwivtomcx?+-hjklHJKLGu#0123.", *ARROWS, "\t", "\x7f", "\x10", "\x13"]
KEYS += ["\r", "\x1b[27u"] * 3  # enter, and an escape that needs no pause after it
MAZES = ["book", "cliff", "frozen-lake", "random:20x30", "dyna"]
COUNT = int(os.environ.get("MONKEY_KEYS", 150))


@pytest.mark.parametrize(("index", "learner"), list(enumerate(LEARNERS)))
def test_nothing_crashes_or_hangs_and_pi_stays_a_distribution(index, learner):
    rng = random.Random(f"{COUNT} {learner}")
    maze, flags = MAZES[index % len(MAZES)], ["--ascii"] * (index % 2)
    command = ["sh", "-c", 'exec "$@" 2>errors', "sh", *PROGRAM, *flags]
    with Terminal("--learner", learner, "--maze", maze, "--seed", 1, command=command) as terminal:
        terminal.wait_for("q quit")
        for _ in range(COUNT):
            if rng.random() < 0.04:
                terminal.resize(*rng.choice([(80, 24), (rng.randint(1, 130), rng.randint(1, 45))]))
            terminal.send(rng.choice(KEYS))
            terminal.watch(0.006)
            assert terminal.process.poll() is None, Path("errors").read_text()
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130, Path("errors").read_text()
        assert terminal.is_as_found()
    for path in RUNS.newest_first():
        run = load_run(path)
        pi = run.pi[run.maze.states]
        assert pi.min() >= 0 and pi.sum(axis=1) == pytest.approx(1)
