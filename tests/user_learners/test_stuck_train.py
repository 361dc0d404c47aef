"""A signal ends `train`, wherever a user's learner is stuck."""

import os
import subprocess
from pathlib import Path

import pytest

from maze_tui import load_run
from tests.helpers import cli_json, user_learner
from tests.terminal import PROGRAM, Terminal, wait_until

STUCK = {
    "sleep": "time.sleep(1000)",
    "input": "input()",
    "a loop that catches": f"while True:\n{' ' * 16}try: time.sleep(1)\n{' ' * 16}except: pass",
}


@pytest.mark.parametrize("how", STUCK)
def test_the_first_signal_ends_a_stuck_learner_and_the_printed_command_goes_on(how):
    learner = user_learner(
        "import os, time\n"
        "        self.count = getattr(self, 'count', 0) + 1\n"
        "        if self.count == 50 and 'STUCK' in os.environ:\n"
        "            open('stuck', 'w').close()\n"
        f"            {STUCK[how]}"
    )
    options = f"--learner {learner} --seed 1 --episodes 9 --json"
    with subprocess.Popen(
        [*PROGRAM, "train", *options.split(), "--save", "run"],
        env=os.environ | {"STUCK": "1"},
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            wait_until(Path("stuck").exists)
            process.terminate()
            assert process.wait(30) == 143
        finally:
            process.kill()
        command = process.stderr.read().split("To go on: maze-tui ")[1]
    assert load_run("run", learner).steps == 49
    assert cli_json(command.strip()) == cli_json(f"train {options}")
    assert load_run("run", learner).episodes == 9


def test_the_first_signal_ends_a_learner_that_never_finishes_loading():
    Path("mine.py").write_text(
        "import time\nopen('stuck', 'w').close()\n"
        "while True:\n    try: time.sleep(1)\n    except: pass\n"
    )
    with Terminal("train", "--learner", "mine.py:Mine") as terminal:
        wait_until(Path("stuck").exists)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130 and "Traceback" not in terminal.text


def test_sigterm_ends_train_at_the_prompt_of_pdb():
    learner = user_learner("if move.at_goal: breakpoint()")
    with Terminal("train", "--seed", 1, "--learner", learner, "--save", "run") as terminal:
        terminal.wait_for("(Pdb)")
        terminal.wait_until_quiet()  # readline misses a signal between its prompt and its wait
        terminal.process.terminate()
        assert terminal.wait_for_exit() == 143 and "Traceback" not in terminal.text
    first = cli_json("train --seed 1 --learner q-learning --episodes 1")
    assert load_run("run", learner).steps == first["steps"] - 1
