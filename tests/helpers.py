"""What several test files share."""

import io
import json
import shlex
from contextlib import asynccontextmanager, redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from textual.widgets import Input

from maze_tui import Run
from maze_tui.cli.main import main
from maze_tui.training.autosave import RunSaver
from maze_tui.ui import navigation
from maze_tui.ui.app import MazeApp
from maze_tui.ui.controller import Controller

ROOT = Path(__file__).parent.parent
LEARNER_FILE = """\
from maze_tui import ValueLearner

class Mine(ValueLearner):
    def observe(self, move):
        {line}
        self.update(move, max(self.q[move.next_state]))
"""
BUGGY_SCRIPT = """\
import gymnasium as gym
import numpy as np

env, rng = gym.make("CliffWalking-v1"), np.random.default_rng(0)
Q = np.zeros((48, 4))
print("training now")
for episode in range(3):
    s, _ = env.reset(seed=episode)
    for _ in range(200):
        a = int(rng.integers(4) if rng.random() < 0.1 else Q[s].argmax())
        ahead, r, done, cut, _ = env.step(a)
        Q[s, a] = 0.5 * (r + 0.9 * Q[ahead].max() * (not done) - Q[s, a])
        s = ahead
        if done:
            break
"""


def needs(*modules):
    """A mark that skips a test, or one of its cases, where an extra is not installed."""
    missing = [name for name in modules if not find_spec(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def needing(module, *values):
    return pytest.param(*values, marks=needs(module))


TAXI = needing("gymnasium", "gym:Taxi-v4")


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def cli(arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = main(shlex.split(arguments) if isinstance(arguments, str) else arguments)
        except SystemExit as exit:
            status = exit.code
    return Ran(status, out.getvalue(), err.getvalue())


def cli_json(arguments):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    ran = cli(f"{arguments} --json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out, parse_constant=refuse)


def refusal(arguments):
    """The one line with which the command refuses."""
    ran = cli(arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1), ran
    return ran.err


def user_learner(line="pass"):
    """Writes a Q-learner whose line 5 is `line`, and returns its name."""
    Path("mine.py").write_text(LEARNER_FILE.format(line=line))
    return "mine.py:Mine"


def buggy_script():
    """Writes a Q-learner with `=` for `+=` on line 12, and returns its name."""
    Path("agent.py").write_text(BUGGY_SCRIPT)
    return "agent.py"


def state_of(run):
    """Everything that two runs at the same moment must share."""
    curve = [column[: run.episodes].tobytes() for column in run.curve]
    tables = {name: table.array(run.maze.cells).tobytes() for name, table in run.tables().items()}
    now = run.position
    place = (run.steps, run.episodes, now.state, list(now.current), list(now.previous), now.visits)
    return place, curve, tables, run.settings, now.stepper.rng.getstate()


class Player:
    """The app under Textual's Pilot."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def run(self):
        return self.app.controller.timeline

    @property
    def lines(self):
        rows = self.app.frame()
        return ["".join(text for text, _ in row).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def prose(self):
        return " ".join(self.text.replace("│", " ").split())

    @property
    def highlighted(self):
        """The words in reverse video, as the cursor's row is."""
        spans = (span for row in self.app.frame() for span in row)
        return [text.strip() for text, style in spans if style and style.reverse]

    async def press(self, *keys):
        for key in keys:
            if isinstance(self.app.focused, Input) or not key.replace("_", "").isalpha():
                await self.pilot.press(key)
            else:  # quicker: it does not wait for the processor to idle
                self.app.simulate_key(key)
                await self.pilot.pause(0)
        await self.until(self._is_settled)

    def _is_settled(self):
        controller = self.app.controller
        is_due = controller.pacer.is_jumping or controller.awaits_replay(0)
        return not (is_due and self.app.main.is_active)

    async def pick(self, name):
        """From the menu that is open."""
        names = [entry.name for entry in self.app.screen.entries]
        place = next(at for at, each in enumerate(names) if each.startswith(name))
        is_near_end = place > len(names) / 2
        await self.press(
            *["up"] * (len(names) - place) if is_near_end else ["down"] * place, "enter"
        )

    async def enter(self, text):
        await self.press(*text, "enter")

    async def until(self, wanted):
        for _ in range(1500):
            if wanted() if callable(wanted) else wanted in self.prose:
                return await self.pilot.pause(0.005)
            await self.pilot.pause(0.01)
        raise AssertionError(f"never saw {wanted!r} in:\n{self.text}")


@asynccontextmanager
async def playing(run=None, size=(80, 24), paused=True, speed=5, save=None, until=None, **options):
    run = run or Run(seed=7)
    app = MazeApp(Controller(run, RunSaver(run, save), speed, paused), **options)
    navigation.open_at(app.controller, until)
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield Player(app, pilot)
