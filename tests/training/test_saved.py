"""The saved-run format: damage, limits, what a save may replace, and old versions."""

import collections
import gzip
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import (
    InputError,
    Learner,
    Planner,
    Run,
    SoftmaxLearner,
    ValueLearner,
    load_run,
    save_run,
    train,
)
from maze_tui.learners import LEARNERS
from maze_tui.training.storage import archive
from tests.helpers import cli, refusal, state_of

FIXTURES = Path(__file__).parents[1] / "saved_runs"
VERSION_1 = json.loads((FIXTURES / "version-1.json").read_text())
VERSION_2 = json.loads((FIXTURES / "version-2.json").read_text())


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
        (lambda path: rewritten(path, lambda head: head.update(version=99)), "Upgrade maze-tui"),
        (lambda path: rewritten(path, lambda head: head.update(format="x")), "not a saved run"),
    ],
)
def test_a_truncated_foreign_or_newer_file_is_refused_and_left_alone(spoil, message):
    save_run(train(seed=0, episodes=5), path := Path("run"))
    spoil(path)
    before = path.read_bytes()
    assert message in refusal("train --resume run")
    assert "will not overwrite" in refusal("train --save run")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "change",
    [
        lambda head: head.pop("history"),
        lambda head: head["checkpoints"][-1]["numbers"].update({"stepper/episodes": 99}),
        lambda head: head["checkpoints"][-1]["numbers"].update({"stepper/state": 99}),
        lambda head: head["checkpoints"][-1]["numbers"].pop("learner/baseline"),
        lambda head: head["arrays"].popitem(),
        lambda head: head["arrays"]["curve/moves"].__setitem__(1, [10**12]),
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
    ran = cli("train --seed 0 --save run")
    assert ran.status == 2 and "No space left" in ran.err and "Solved" in ran.out
    assert load_run("run").episodes == 5 and not list(Path().glob(".*partial"))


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


@pytest.mark.parametrize("learner", VERSION_1)
def test_version_1_files_keep_opening(learner):
    expected = VERSION_1[learner]
    run = load_run(FIXTURES / f"version-1-{learner}.mazerun")
    assert [run.steps, list(run.curve.moves), run.pi.tolist()] == expected
    assert run.explain(run.maze.start).sentence
    save_run(run, "again")
    assert state_of(load_run("again")) == state_of(run)
    opened, steps = state_of(run), run.steps
    run.advance(50)
    onward = state_of(run)
    run.seek(0)
    assert run.steps == 0
    run.seek(steps)
    assert state_of(run) == opened
    if learner not in ("reinforce", "policy-iteration"):  # those two now follow the box
        run.seek(0)
        run.advance(steps)
        assert not run.diverged and state_of(run) == opened
        run.advance(50)
        assert state_of(run) == onward


@pytest.mark.parametrize("learner", VERSION_2)
def test_version_2_files_keep_opening(learner):
    run = load_run(FIXTURES / f"version-2-{learner}.mazerun")
    assert [run.steps, list(run.curve.moves), run.pi[0].tolist()] == VERSION_2[learner]
    run.advance(50)
    run.seek(0)


def test_a_stopped_version_1_run_is_this_versions_run():
    old, new = load_run(FIXTURES / "version-1-stopped.mazerun"), train(seed=7)
    assert (state_of(old), old.stopped_by) == (state_of(new), "rule")
    for run in old, new:
        run.set_count(4300)
        run.advance()
    assert state_of(old) == state_of(new)


class Tally(Learner):
    """It drew from NumPy's global generator, which version 1 did not seed: no replay can match."""

    def setup(self):
        self.tries = collections.defaultdict(lambda: [1, 1, 1, 1])

    def policy(self, state):
        weights = [(a in self.maze.actions[state]) / self.tries[state][a] for a in range(4)]
        return [weight / sum(weights) for weight in weights]

    def choose(self, state):
        return int(np.random.choice(4, p=self.policy(state)))

    def observe(self, move):
        self.tries[move.state][move.action] += 1


def test_a_users_learner_opens_from_version_1_and_from_its_next_save():
    run = load_run(FIXTURES / "version-1-own.mazerun", Tally)
    assert (run.steps, run.learner.tries[0]) == (108, [1, 12, 10, 1])
    run.set_count(9)
    run.advance()
    save_run(run, "run")
    assert state_of(load_run("run", Tally)) == state_of(run)


class OwnQ(ValueLearner):
    def observe(self, move):
        self.update(move, max(self.q[move.next_state]))


class OwnPlanner(Planner):
    def back_up(self, state):
        q_row = self.action_values(state)
        self.store(state, max(q_row), q_row, "the best")
        return q_row.index(max(q_row))

    def policy(self, state):
        return np.eye(4)[np.argmax(self.action_values(state))]


class OwnSoftmax(SoftmaxLearner):
    beta = 1.0

    def observe(self, move):
        row = self.theta[move.state]
        self.theta[move.state] = [x - 0.1 * (a == move.action) for a, x in enumerate(row)]
        self.reconfigured()


@pytest.mark.parametrize("kind", [OwnQ, OwnPlanner, OwnSoftmax])
def test_a_subclass_of_a_base_goes_on_from_version_1_and_replays_the_same(kind):
    save_run(load_run(FIXTURES / f"version-1-{kind.__name__}.mazerun", kind), "run")
    run, straight = load_run("run", kind), train("cliff", kind, seed=1, episodes=5, max_moves=40)
    run.set_count(5)
    run.advance()
    assert state_of(run) == state_of(straight)
    run.seek_episode(1)
    run.advance()
    assert state_of(run) == state_of(straight) and not run.diverged


@pytest.mark.parametrize(
    ("checkpoint", "message"),
    [
        (gzip.compress(b" " * 3_000_000), "over the limit"),
        (gzip.compress(b"{}"), "run is damaged"),
        (gzip.compress(b"0" * 1000)[:-12], "run is damaged"),
    ],
    ids=["swelling", "empty", "cut"],
)
def test_a_bad_version_1_checkpoint_is_refused_on_opening(checkpoint, message, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ARCHIVE_BYTES", 1_000_000)
    Path("run").write_bytes((FIXTURES / "version-1-sarsa.mazerun").read_bytes())
    with zipfile.ZipFile("run", "a") as members:
        members.writestr("checkpoints/100.json.gz", checkpoint)
    assert message in refusal("train --resume run")


def test_an_index_that_would_lead_compiled_code_astray_is_refused():
    run = train("book", "dyna-q", seed=0, episodes=3)
    run.learner.leads_to[0][1] = 9999
    save_run(run, "run")
    assert "run is damaged" in refusal("train --resume run")


@pytest.mark.parametrize("learner", LEARNERS)
def test_what_a_learner_declares_is_all_that_it_needs(learner):
    options = {"sarsa": {"lambda_": 0.8}, "dyna-q": {"kappa": 0.01}}.get(learner, {})
    run = Run("frozen-lake", learner, seed=2, episodes=10**4, **options)
    run.advance(203)
    run.learner.added_later = object()
    save_run(run, "run")
    resumed = load_run("run")
    for each in run, resumed:
        each.advance(300)
    assert state_of(resumed) == state_of(run)


def test_a_save_replaces_only_its_own_past():
    save_run(train(seed=1, episodes=20), "run")
    forked = train(seed=1, episodes=10)
    forked.fork(eta=0.2)
    forked.advance(until_episode=40)
    for other, why in [
        (train(seed=2, episodes=30), "something else"),
        (train(seed=1, episodes=30, eta=0.1000001), "something else"),
        (forked, "something else"),
        (train(seed=1, episodes=10), "further on"),
    ]:
        with pytest.raises(InputError, match=why):
            save_run(other, "run")
    for episodes in 20, 30:
        save_run(train(seed=1, episodes=episodes), "run")
    save_run(train(seed=2, episodes=1), "run", force=True)
    assert load_run("run").seed == 2
