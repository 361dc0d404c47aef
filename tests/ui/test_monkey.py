"""Random keys and resizes across every screen. MONKEY_KEYS=3000 makes it a stress test."""

import os
import random
from pathlib import Path

import pytest

from maze_tui.debugger import open_saved
from maze_tui.learners import LEARNERS
from maze_tui.training.autosave import RUNS
from tests.debugger import grids
from tests.helpers import buggy_script, needs, user_learner
from tests.terminal import PROGRAM, Terminal

ARROWS = [f"\x1b[{modifier}{way}" for way in "ABCD" for modifier in ("", "1;2")]
ESCAPE = "\x1b[27u"  # it needs no pause after it
KEYS = [*" sefrnbBguwivtomcx?+-hjklHJKLG#0123.", *ARROWS, "\t", "\x7f", "\x10", "\x11", "\x13"]
KEYS += ["\r", ESCAPE] * 3
# Single keys would seldom get this far.
SEQUENCES = [
    "ureward != 0\r",
    "ustate == 1\t \r",
    "Hk\r",
    "ewc",
    "mkkk\r\r",
    "mkkkk\r\r",
    "smkk\rle\r\rj\r",
    "t\r\r",
]
KEYS += [ESCAPE * 2 + keys for keys in SEQUENCES]
MAZES = ["book", "cliff", "frozen-lake", "random:20x30", "gridworld", "gym:Taxi-v4", "windy"]
SIZES = [(80, 24), (200, 50)]
COUNT = int(os.environ.get("MONKEY_KEYS", 40))


def let_loose(name, *arguments):
    rng = random.Random(f"{COUNT} {name}")
    command = ["sh", "-c", 'exec "$@" 2>errors', "sh", *PROGRAM]
    with Terminal(*arguments, *rng.choice([[], ["--ascii"]]), command=command) as terminal:
        terminal.wait_for("q quit")
        for _ in range(COUNT):
            if rng.random() < 0.04:
                terminal.resize(*rng.choice([*SIZES, (rng.randint(1, 130), rng.randint(1, 45))]))
            terminal.send(rng.choice(KEYS))
            terminal.watch(0.006)
            assert terminal.process.poll() is None, Path("errors").read_text()
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130, Path("errors").read_text()
        assert terminal.is_as_found()


@pytest.mark.parametrize(("index", "learner"), list(enumerate(LEARNERS)))
def test_nothing_crashes_or_hangs_and_pi_stays_a_distribution(index, learner):
    if (maze := MAZES[index % len(MAZES)]).startswith("gym:"):
        pytest.importorskip("gymnasium")
    let_loose(learner, "--learner", learner, "--maze", maze, "--seed", 1)
    for path in RUNS.newest_first():
        run = open_saved(path)
        pi = run.pi[run.maze.states]
        assert pi.min() >= 0 and pi.sum(axis=1) == pytest.approx(1)


def test_nothing_crashes_or_hangs_with_a_learner_that_prints():
    let_loose("own", "--learner", user_learner("print(move)"), "--seed", 1)


@needs("gymnasium")
def test_nothing_crashes_or_hangs_in_a_recording():
    let_loose("recording", "debug", buggy_script())


@pytest.mark.parametrize("name", ["Q_LEARNING", "TD0", "MONTE_CARLO", "VALUE_ITERATION"])
def test_nothing_crashes_or_hangs_on_a_scripts_own_grid(name):
    Path("agent.py").write_text(getattr(grids, name).replace("range(120)", "range(100_000)"))
    let_loose(name, "debug", "agent.py")
