"""Runs that save themselves."""

import os
from pathlib import Path

import pytest

from maze_tui import InputError, Run, load_run, train
from maze_tui.training import autosave
from maze_tui.training.autosave import RUNS, RunSaver, older_runs
from tests.helpers import cli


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
