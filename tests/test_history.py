"""Rewinding, forking, saving and resuming."""

import json
import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import InputError, Planner, Run, load_maze, load_run, save_run, train
from maze_tui.learners import LEARNERS
from maze_tui.training import history
from maze_tui.training.autosave import KEPT, RUNS
from maze_tui.ui.keeper import Keeper
from tests.helpers import cli, cli_json, refusal, state_of

FIXTURES = Path(__file__).parent / "saved_runs"
MAZES = [load_maze("book"), load_maze("frozen-lake"), load_maze("cliff")]
DEEDS = st.one_of(
    st.tuples(st.sampled_from(["advance", "back", "seek"]), st.integers(0, 300)),
    st.tuples(st.sampled_from(["episode", "steer", "fork"]), st.integers(0, 6)),
    st.tuples(st.sampled_from(["save", "copy"]), st.just(0)),
)


def act(run, deed, number):
    if deed == "fork":
        option = next((name for name in ("eta", "gamma") if name in run.now.settings), None)
        run.fork(**({option: (number + 1) / 8} if option else {"max_moves": 10 + number}))
    else:
        actions = run.maze.actions[run.now.state]
        run.steer(actions[number % len(actions)])


@given(
    st.sampled_from(list(LEARNERS)),
    st.sampled_from(MAZES),
    st.sampled_from([None, 9]),
    st.lists(DEEDS, max_size=12),
)
def test_any_mix_of_deeds_gives_the_run_that_going_straight_through_does(
    learner, maze, count, deeds
):
    def new_run():
        return Run(maze, learner, seed=5, episodes=count, max_moves=60)

    run, log = new_run(), []
    run.history.gap = 16
    for deed, number in deeds:
        if deed == "advance":
            run.advance(number)
        elif deed in ("back", "seek"):
            run.seek(run.steps - number if deed == "back" else number)
        elif deed == "episode":
            run.seek_episode(number)
        elif deed == "save":
            save_run(run, "run")
            run = load_run("run")
        elif deed == "copy":
            run = run.copy()
        elif not (deed == "steer" and isinstance(run.learner, Planner)):
            now = run.steps
            log = [e for e in log if e[0] < now or (e[0] == now and e[1] == "fork")]
            log.append((now, deed, number))
            act(run, deed, number)
    run.advance(400 + run.history.frontier - run.steps)

    straight = new_run()
    if run.count is None:
        straight.set_count(None if not log else 10**6)
    for step, deed, number in log:
        straight.advance(step - straight.steps)
        act(straight, deed, number)
    if run.count is None and log:
        straight.set_count(None)
    straight.advance(run.steps - straight.steps)
    assert not run.diverged
    assert (state_of(run), run.stopped_by) == (state_of(straight), straight.stopped_by)


def test_every_earlier_moment_comes_back_exactly():
    run = Run("frozen-lake", "dyna-q", seed=1, episodes=100)
    run.history.gap = 32
    moments = [state_of(run)] + [state_of(run) for _, _ in zip(range(150), run, strict=False)]
    for step in reversed(range(150)):
        run.seek(step)
        assert state_of(run) == moments[step]


@pytest.mark.parametrize("effort", [70, 10**9])
def test_a_second_step_back_replays_little(effort, monkeypatch):
    run, replayed = Run("cliff", "q-learning", seed=0, episodes=1000), []
    run.advance(15_000)
    while not run.seek(14_999, effort):
        pass
    monkeypatch.setattr(type(run.learner), "choose", lambda self, s: replayed.append(s) or 0)
    run.seek(14_998)
    assert 0 < len(replayed) <= 1000


def test_the_stop_is_the_same_after_a_rewind():
    run = train(seed=2)
    end = state_of(run)
    run.seek_episode(10)
    assert (run.episodes, run.stopped_by) == (10, None)
    run.advance()
    assert (state_of(run), run.stopped_by) == (end, "rule")


def test_checkpoints_stay_bounded_in_a_long_run(monkeypatch):
    monkeypatch.setattr(history, "MAX_CHECKPOINTS", 8)
    run = train(seed=0, episodes=100_000)
    assert 4 <= len(run.history.checkpoints) <= 8
    run.seek_episode(77_777)
    assert state_of(run) == state_of(train(seed=0, episodes=77_777))


def test_a_fork_changes_the_future_and_keeps_the_old_curve():
    run = train(seed=0, episodes=300)
    old = list(run.curve.moves)
    run.seek_episode(100)
    run.fork(rule="subtract")
    run.advance()
    assert list(run.curve.moves[:100]) == old[:100] and list(run.curve.moves) != old
    assert run.history.branches[0].values == old
    run.seek_episode(99)
    assert run.learner.rule == "add"


def test_a_run_that_stopped_goes_on_after_a_fork():
    run = train(seed=3, eta=50)
    run.fork(beta=0.01, eta=2000)
    assert run.stopped_by is None
    run.finish_episode()
    assert run.stopped_by is None


@pytest.mark.parametrize(
    ("first", "then", "straight"),
    [
        ("--episodes 50", "--episodes 200", "--episodes 200"),
        ("--episodes 50", "", ""),
        ("--episodes 200", "--episodes 50", "--episodes 50"),
        ("", "--episodes 6000", "--episodes 6000"),
        ("", "", ""),
    ],
)
def test_a_resumed_run_ends_as_the_unbroken_one(first, then, straight):
    cli(f"train --seed 4 --save run {first}")
    assert cli_json(f"train --resume run {then}") == cli_json(f"train --seed 4 {straight}")


def test_options_given_with_resume_fork_the_run_or_are_refused():
    cli("train --seed 4 --episodes 50 --save run")
    run = train(seed=4, episodes=50)
    run.fork(eta=0.5)
    run.advance(until_episode=80)
    assert cli_json("train --resume run --eta 0.5 --episodes 80")["pi"] == run.pi.tolist()
    assert "seed 4" in refusal("train --resume run --seed 5")
    assert "own maze" in refusal("train --resume run --maze cliff")
    assert "not sarsa" in refusal("train --resume run --learner sarsa")


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(head := json.loads(members["run.json"]))
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"run.json": json.dumps(head)}).items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-30]), "truncated"),
        (lambda path: path.write_text("my notes"), "not a saved run"),
        (lambda path: rewritten(path, lambda head: head.update(version=2)), "Upgrade maze-tui"),
        (lambda path: rewritten(path, lambda head: head.update(format="x")), "not a saved run"),
    ],
)
def test_a_truncated_foreign_or_newer_file_is_refused_and_left_alone(spoil, message):
    save_run(train(seed=0, episodes=5), path := Path("run"))
    spoil(path)
    before = path.read_bytes()
    assert message in refusal("train --resume run")
    assert message in refusal("train --save run")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "change",
    [
        lambda head: head.pop("history"),
        lambda head: head["now"].update(episodes=99),
        lambda head: head["now"]["learner"].pop("theta"),
        lambda head: head["maze"].update(tiles="..G"),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(change):
    save_run(train(seed=0, episodes=5), "run")
    rewritten("run", change)
    assert "run is damaged" in refusal("train --resume run")


@given(st.data())
def test_a_flipped_byte_is_refused_or_harmless(data):
    run = train(seed=0, episodes=5)
    Path("run").unlink(missing_ok=True)
    save_run(run, "run")
    spoilt = bytearray(Path("run").read_bytes())
    spoilt[-data.draw(st.integers(1, 400) | st.integers(1, len(spoilt)))] ^= data.draw(
        st.integers(1, 255)
    )
    Path("run").write_bytes(spoilt)
    try:
        assert state_of(load_run("run")) == state_of(run)
    except InputError as error:
        assert "run" in str(error)


def test_a_failed_write_leaves_the_old_save_whole(monkeypatch):
    def full_disk(fd):
        raise OSError(28, "No space left on device")

    save_run(train(seed=0, episodes=5), "run")
    monkeypatch.setattr(os, "fsync", full_disk)
    ran = cli("train --save run")
    assert ran.status == 2 and "No space left" in ran.err and "Solved" in ran.out
    assert load_run("run").episodes == 5 and os.listdir() == ["run"]  # noqa: PTH208


def test_a_save_opens_whole_after_the_code_has_changed(monkeypatch):
    save_run(run := train(seed=0, episodes=300), "run")
    monkeypatch.setattr(type(run.learner), "weight", lambda self, length: 5 / length)
    reopened = load_run("run")
    assert state_of(reopened) == state_of(run)
    reopened.set_count(400)
    reopened.advance(30)
    reopened.seek(run.steps)
    assert state_of(reopened) == state_of(run)
    reopened.seek_episode(200)
    assert reopened.diverged and reopened.episodes == 200


@pytest.mark.parametrize("learner", LEARNERS)
def test_version_1_files_keep_opening(learner):
    expected = json.loads((FIXTURES / "version-1.json").read_text())[learner]
    run = load_run(FIXTURES / f"version-1-{learner}.mazerun")
    assert [run.steps, list(run.curve.moves), run.pi.tolist()] == expected
    assert run.learner.explain(run.maze.start).sentence
    run.advance(50)
    run.seek(0)
    assert run.steps == 0


def test_two_apps_keep_separate_saves_and_old_ones_are_pruned():
    keepers = [Keeper(Run(seed=seed), None) for seed in range(KEPT + 3)]
    RUNS.prepare()
    (own := RUNS.folder / "mine.mazerun").touch()
    for age, keeper in enumerate(keepers):
        keeper.save()
        os.utime(RUNS.newest_first()[0], (age + 1, age + 1))
    assert [load_run(path).seed for path in RUNS.newest_first()] == [*range(KEPT + 2, 2, -1)]
    assert own.exists()
    assert cli_json("train --resume --episodes 1")["seed"] == KEPT + 2
