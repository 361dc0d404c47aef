"""Runs that save themselves, and `train` when it is interrupted."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from maze_tui import InputError, Run, load_run, train
from maze_tui.training import autosave
from maze_tui.training.autosave import RUNS, RunSaver, older_runs
from tests.helpers import cli, cli_json, own_learner
from tests.terminal import PROGRAM, Terminal, wait_until


def moved(moves, seed=1):
    run = Run(seed=seed)
    run.advance(moves)
    return run


def save_in_turn(runs):
    for run in runs:
        for path in RUNS.newest_first():  # the clock of the file system may be coarse
            os.utime(path, (0, path.stat().st_mtime - 1))
        assert RunSaver(run).save() == []


def test_a_run_with_nothing_in_it_is_not_saved():
    save_in_turn([moved(3, seed=5), Run(seed=6)])
    assert [info.seed for path, info in older_runs()] == [5]
    saver = RunSaver(Run())
    assert saver.save() == [] and saver.resume_command == ""


def test_only_the_newest_runs_of_a_size_are_kept(monkeypatch):
    monkeypatch.setattr(autosave, "KEPT", 3)
    RUNS.prepare()
    (own := RUNS.folder / "mine.mazerun").touch()
    save_in_turn(moved(20, seed) for seed in range(5))
    assert [info.seed for path, info in older_runs()] == [4, 3, 2] and own.exists()


def test_short_runs_never_push_out_a_long_one(monkeypatch):
    monkeypatch.setattr(autosave, "KEPT", 3)
    save_in_turn([train(seed=7, episodes=2000), *(moved(40, seed) for seed in range(10, 16))])
    assert [info.seed for path, info in older_runs()] == [15, 14, 13, 7]


def test_a_resumed_run_keeps_its_slot():
    cli("train --seed 7 --episodes 5")
    (slot,) = RUNS.newest_first()
    cli("train --resume --episodes 9")
    cli(f"train --resume {slot} --episodes 12 --eta 0.2")
    assert RUNS.newest_first() == [slot] and load_run(slot).episodes == 12


def test_resuming_from_a_file_does_not_write_to_it():
    cli("train --seed 7 --episodes 5 --save run")
    cli("train --resume run --episodes 9")
    assert load_run("run").episodes == 5


def test_two_apps_that_resume_one_slot_both_keep_their_work():
    save_in_turn([moved(3)])
    (slot,) = RUNS.newest_first()
    savers = [RunSaver(load_run(slot), slot=slot) for _ in range(2)]
    for saver, moves in zip(savers, (50, 10), strict=True):
        saver.timeline.advance(moves)
        saver.save()
    assert sorted(info.steps for path, info in older_runs()) == [13, 53]


def test_a_new_run_lets_go_of_the_chosen_file():
    saver = RunSaver(moved(30), Path("run"))
    saver.save()
    saver.follow(moved(50, seed=2))
    assert saver.save() == [] and saver.chosen is None
    assert (load_run("run").seed, len(older_runs())) == (1, 2)


def test_a_chosen_file_that_another_has_taken_is_left_alone():
    saver = RunSaver(run := moved(30), Path("run"))
    saver.save()
    Path("run").write_text("mine now")
    run.advance(1)
    assert len(saver.save()) == 1 and Path("run").read_text() == "mine now"
    assert load_run(saver.slot).steps == 31


def test_the_screen_does_not_start_over_a_file_that_is_further_on():
    RunSaver(moved(30), Path("run")).save()
    with pytest.raises(InputError, match="--resume"):
        RunSaver(Run(seed=1), Path("run"))


def test_train_succeeds_with_a_warning_where_it_has_no_state_folder():
    Path("state").touch()
    ran = cli("train --episodes 5 --save run")
    assert ran.status == 0 and "not saved" in ran.err and load_run("run").episodes == 5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_long_train_shows_progress_and_says_how_to_go_on(number):
    options = ["--episodes", "10000000", "--csv", "my rows.csv", "--engine", "python", "--json"]
    with Terminal("train", "--seed", 1, *options, size=(400, 24)) as terminal:
        terminal.wait_for("% ")
        terminal.process.send_signal(number)
        assert terminal.wait_for_exit() == 128 + number and terminal.is_as_found()
        said, command = terminal.text.strip().split(" To go on: ")
    (slot,) = RUNS.newest_first()
    assert said == "maze-tui: interrupted."
    assert shlex.split(command) == ["maze-tui", "train", "--resume", str(slot), *options]
    count = load_run(slot).episodes + 10
    assert Path("my rows.csv").read_text().count("\n") == count - 9
    resumed = cli_json(f"train --resume --episodes {count} --engine python")
    assert resumed == cli_json(f"train --seed 1 --episodes {count} --engine python")


STUCK = {
    "sleep": "time.sleep(1000)",
    "input": "input()",
    "a loop that catches": f"while True:\n{' ' * 16}try: time.sleep(1)\n{' ' * 16}except: pass",
}


@pytest.mark.parametrize("how", STUCK)
def test_the_first_signal_ends_a_stuck_learner_and_the_printed_command_goes_on(how):
    learner = own_learner(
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
    learner = own_learner("if move.at_goal: breakpoint()")
    with Terminal("train", "--seed", 1, "--learner", learner, "--save", "run") as terminal:
        terminal.wait_for("(Pdb)")
        terminal.wait_until_quiet()  # readline misses a signal between its prompt and its wait
        terminal.process.terminate()
        assert terminal.wait_for_exit() == 143 and "Traceback" not in terminal.text
    first = cli_json("train --seed 1 --learner q-learning --episodes 1")
    assert load_run("run", learner).steps == first["steps"] - 1
