"""What the screen saves, reopens and refuses to overwrite."""

import shlex
from pathlib import Path

import pytest

from maze_tui import Run, load_run, save_run, train
from maze_tui.training.autosave import RUNS
from tests.helpers import needs, playing, state_of, user_learner
from tests.terminal import Terminal


@pytest.mark.parametrize(
    ("keys", "status"),
    [(["q"], 0), (["question_mark", "q"], 0), (["m", "q"], 0), (["g", "ctrl+c"], 130)],
)
async def test_quitting_saves_the_run(keys, status):
    async with playing() as player:
        await player.press("s", "s")
        await player.pilot.press(*keys)
    assert player.app.return_code == status and load_run(RUNS.newest_first()[0]).steps == 2


async def test_a_run_with_nothing_in_it_is_not_saved():
    async with playing() as player:
        await player.press("e", "n", "n", "r")
        await player.pilot.press("q")
    assert [load_run(path).seed for path in RUNS.newest_first()] == [7]


async def test_it_saves_by_itself_from_time_to_time(monkeypatch):
    monkeypatch.setattr("maze_tui.ui.app.SAVE_SECONDS", 0.05)
    async with playing() as player:
        await player.press("e")
        await player.until(lambda: any(load_run(path).episodes for path in RUNS.newest_first()))


@pytest.mark.parametrize("keys", [["r"], ["n"], ["m", "down", "enter"]])
async def test_a_new_run_lets_go_of_the_chosen_file(keys):
    async with playing(save=Path("chosen")) as player:
        await player.press("s", "ctrl+s")
        assert "Saved to chosen" in player.text
        await player.press("s", *keys, "s", "s", "s")
        await player.pilot.press("q")
    assert (load_run("chosen").seed, load_run("chosen").steps) == (7, 2)


async def test_ctrl_s_replaces_the_same_run_but_asks_about_any_other():
    async with playing() as player:
        await player.press("s", "ctrl+s", "enter")
        await player.press("s", "ctrl+s", "enter")
        assert "--resume run-7.mazerun" in player.text and load_run("run-7.mazerun").steps == 2
        await player.press("r", "s", "ctrl+s", "enter")
        assert "run-7.mazerun exists" in player.text
        await player.press("enter")
        assert "Save the run" in player.text and load_run("run-7.mazerun").steps == 2
        await player.press("enter", "down", "enter")
        assert load_run("run-7.mazerun").steps == 1


@needs("matplotlib")
async def test_x_exports_the_figure_over_an_old_one_but_not_over_a_photograph():
    Path("photo.png").write_bytes(photograph := b"\x89PNG not ours")
    async with playing() as player:
        await player.press("x", "enter")
        first = Path("policy.png").read_bytes()
        await player.press("e", "x", "enter")
        assert first.startswith(b"\x89PNG") and Path("policy.png").read_bytes() != first
        await player.press("x")
        await player.enter("a.txt")
        assert "Export the figure" in player.text and not Path("a.txt").exists()
        await player.press("ctrl+u")
        await player.enter("photo.png")
        assert "photo.png exists" in player.text
        await player.press("escape")
        assert Path("photo.png").read_bytes() == photograph


async def test_ctrl_q_in_a_dialog_does_not_quit():
    async with playing() as player:
        await player.press("ctrl+s", "ctrl+q")
        assert "Save the run" in player.text and not player.app.is_leaving


async def test_an_older_run_is_reopened_and_keeps_its_slot():
    async with playing() as player:
        await player.press("m")
        await player.pick("older runs")
        assert "no older run" in player.text
        await player.press("e", "e", "n", "m")
        await player.pick("older runs")
        assert "book · policy-gradient · seed 7 · 2 episodes" in player.text
        await player.press("enter")
        assert player.run.pi.tolist() == train(seed=7, episodes=2).pi.tolist()
        await player.press("e")
        await player.pilot.press("q")
    (slot,) = RUNS.newest_first()
    assert state_of(load_run(slot)) == state_of(player.run)


async def test_an_older_planner_is_listed_with_its_sweeps():
    RUNS.prepare()
    save_run(train(learner="value-iteration:synchronous=yes", episodes=2), RUNS.new_path())
    async with playing() as player:
        await player.press("m")
        await player.pick("older runs")
        assert "· 2 sweeps" in player.text


async def test_an_older_run_never_loads_a_learner_that_the_user_has_not_named():
    RUNS.prepare()
    save_run(train(learner=user_learner(), episodes=1), path := RUNS.new_path())
    async with playing(size=(300, 24)) as player:
        await player.press("m")
        await player.pick("older runs")
        await player.press("enter")
        assert f"--resume {shlex.quote(str(path))} --learner mine.py:Mine" in player.prose
        assert player.run.spec.is_built_in
    async with playing(Run(learner="mine.py:Mine")) as player:
        await player.press("m")
        await player.pick("older runs")
        await player.press("enter")
        assert player.run.episodes == 1


async def test_a_disk_that_cannot_be_written_gives_a_notice_and_the_run_goes_on():
    Path("state").write_text("a file where the folder should be")
    async with playing() as player:
        await player.press("s", "r")
        assert "not saved" in player.text
        await player.press("e")
        assert player.run.episodes == 1


@pytest.mark.parametrize("keys", ["q", "nq"])
def test_a_failed_save_does_not_exit_with_0(keys):
    Path("state").write_text("a file where the folder should be")
    with Terminal("--paused") as terminal:
        terminal.wait_for("q quit")
        terminal.press("s", "move 1")
        terminal.send(keys)
        assert terminal.wait_for_exit() == 2
        assert "not saved" in terminal.text and "To go on" not in terminal.text
