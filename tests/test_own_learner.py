"""Learners that users write."""

import collections
import random
from pathlib import Path

import numpy as np
import pytest

from maze_tui import Learner, LearnerError, Option, Run, load_run, save_run, train
from tests.helpers import cli, cli_json, own_learner, refusal, state_of


class Hoarder(Learner):
    """Keeps every kind of plain data, and changes its own option."""

    options = (Option("curiosity", 0.5),)

    def setup(self):
        self.counts = collections.defaultdict(lambda: [0, 0])
        self.table = np.zeros((self.maze.cells, 4), dtype=np.float32)
        self.recent = collections.deque(maxlen=3)
        self.seen = set()

    def choose(self, state):
        return np.int64(self.rng.choice(self.maze.actions[state]))

    def observe(self, move):
        self.counts[move.state, move.action][0] += 1
        self.table[move.state, move.action] += self.curiosity
        self.total = self.table.sum()
        self.curiosity *= 0.99
        self.recent.append(move)
        self.seen.add(move.state)

    def policy(self, state):
        return np.eye(4)[list(self.maze.actions[state])].mean(axis=0)


def test_plain_data_of_every_kind_is_rewound_and_saved():
    straight, run = (Run(learner=Hoarder, seed=1, curiosity=2) for _ in range(2))
    straight.advance(200)
    run.advance(60)
    run.seek(3)
    save_run(run, "run")
    run = load_run("run", Hoarder)
    run.advance(197)
    assert state_of(run) == state_of(straight)
    assert (run.learner.table.dtype, run.learner.recent.maxlen) == (np.float32, 3)


def test_a_file_trains_like_the_built_in_learner_that_it_copies():
    mine = cli_json(f"train --seed 1 --eta 0.3 --learner {own_learner('print(move)')}")
    assert mine == cli_json("train --seed 1 --learner q-learning:eta=0.3")


def test_a_file_as_windows_saves_it_loads():
    own_learner()
    Path("MINE.PY").write_text(Path("mine.py").read_text(), "utf-8-sig", newline="\r\n")
    assert cli_json("train --seed 1 --learner MINE.PY:Mine")["solved"]


def test_a_saved_run_never_imports_code_by_itself():
    learner = own_learner()
    cli(f"train --seed 1 --episodes 5 --save run --learner {learner}")
    Path("mine.py").write_text(Path("mine.py").read_text() + "open('imported', 'w').close()\n")
    assert "Pass --learner" in refusal("train --resume run")
    assert not Path("imported").exists()
    resumed = cli_json(f"train --resume run --episodes 9 --learner {learner}")
    assert resumed == cli_json("train --seed 1 --episodes 9 --learner q-learning")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 / 0", "mine.py:5: ZeroDivisionError: division by zero, in: 1 / 0"),
        ("self.update(move, min(self.q[move.next_state]))", "mine.py:5: ValueError"),
        ("if True", "SyntaxError"),
        ("raise SystemExit", "mine.py:5: SystemExit"),
        ("self.thing = object()", "cannot rewind or save self.thing"),
    ],
)
def test_a_fault_is_pinned_on_the_users_own_line(line, message):
    assert message in refusal(f"train --seed 1 --episodes 5000 --learner {own_learner(line)}")


def test_a_missing_file_or_class_is_named():
    own_learner()
    assert "cannot read theirs.py" in refusal("train --learner theirs.py:Mine")
    assert "no class 'Theirs'" in refusal("train --learner mine.py:Theirs")
    assert "FILE.py:Class" in refusal("train --learner mine.py")


@pytest.mark.parametrize("action", [0, -1, None, [1]])
def test_an_action_that_does_not_exist_is_refused(action):
    class Blind(Hoarder):
        def choose(self, state):
            return action

    with pytest.raises(LearnerError, match=r"Blind.choose returned .* in S0"):
        train(learner=Blind)


@pytest.mark.parametrize("row", [[1, 0, 0, 0], [0, 0.9, 0.9, 0], [0, 2, -1, 0], [0.5, 0.5], None])
def test_a_policy_that_is_no_distribution_is_refused(row):
    class Muddled(Hoarder):
        def policy(self, state):
            return row

    with pytest.raises(LearnerError, match="policy"):
        Run(learner=Muddled).verdict()


@pytest.mark.parametrize("hook", ["observe", "finish"])
def test_after_a_fault_the_run_stands_just_before_the_broken_move(hook):
    def fail_at_the_goal(self, given):
        getattr(Hoarder, hook)(self, given)
        if (given if hook == "observe" else given[-1]).ended:
            self.seen.add("half done")
            raise RuntimeError

    run = Run(learner=type("Faulty", (Hoarder,), {hook: fail_at_the_goal}), seed=1)
    for _ in range(2):
        with pytest.raises(LearnerError):
            run.advance()
    healthy = train(learner=Hoarder, seed=1, episodes=1)
    healthy.seek(healthy.steps - 1)
    assert state_of(run) == state_of(healthy)


def test_randomness_from_elsewhere_is_noticed_on_a_rewind():
    elsewhere = random.Random(0)

    class Stray(Hoarder):
        def choose(self, state):
            return elsewhere.choice(self.maze.actions[state])

    run = train(learner=Stray, seed=1, episodes=20)
    run.seek_episode(10)
    assert run.diverged and run.episodes == 10 and run.steps == sum(run.curve.moves[:10])
