"""Learners that users write."""

import collections
import itertools
import os
import random
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

from maze_tui import (
    InputError,
    Learner,
    LearnerError,
    Option,
    Planner,
    Run,
    ValueLearner,
    load_run,
    save_run,
    train,
)
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.training.report import summary
from maze_tui.training.stepping import Stepper
from tests.helpers import LEARNER_FILE, state_of, user_learner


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


def test_randomness_that_cannot_be_seeded_is_refused_or_noticed():
    class Secretive(Hoarder):
        def setup(self):
            self.dice = random.SystemRandom()

    with pytest.raises(LearnerError, match="SystemRandom cannot be seeded"):
        Run(learner=Secretive)

    class Stray(Hoarder):
        def observe(self, move):
            self.table[0, 0] = int.from_bytes(os.urandom(3), "big")  # the episodes stay the same

    save_run(train(learner=Stray, seed=1, episodes=20), "run")
    with pytest.raises(InputError, match="table came out differently"):
        load_run("run", Stray)


class Greedy(Learner):
    """Q-learning on whatever `row` gives."""

    def setup(self):
        self.q = np.zeros((self.maze.cells, 4))

    def row(self, state):
        return self.q[state]

    def noise(self):
        return self.rng.random()

    def policy(self, state):
        return np.eye(4)[np.argmax(self.row(state))]

    def choose(self, state):
        noise = self.noise()
        return int(noise * 20) if noise < 0.2 else int(np.argmax(self.row(state)))

    def observe(self, move):
        row, ahead = self.row(move.state), max(self.row(move.next_state))
        row[move.action] += 0.5 * (move.reward + 0.9 * ahead - row[move.action])


Pair = collections.namedtuple("Pair", "state action")
GLOBAL_TABLE = np.zeros((48, 4))
calls = 0


@dataclass(slots=True)
class Brain:
    rows: list = field(default_factory=lambda: [[0.0] * 4 for _ in range(48)])

    def __call__(self, state):
        return self.rows[state]


def count_call():
    global calls
    calls += 1
    return calls * 0.618 % 1


def closure():
    count = 0

    def noise():
        nonlocal count
        count += 1
        return count * 0.618 % 1

    return noise


def from_a_set(self):
    self.seen.add(Pair(self.rng.randrange(300), 0))
    return self.rng.choice(list(self.seen)).state / 300


def popped(self):
    self.waiting.add(self.rng.randrange(1000))
    return self.waiting.pop() * 0.618 % 1 if len(self.waiting) > 12 else 0.5


def from_counts(self):
    self.model[self.rng.randrange(3)][self.rng.randrange(9)] += 1
    return self.model[0].total() * 0.618 % 1


def cached_policy(self, state):
    self.shown[state] = Greedy.policy(self, state)
    return self.shown[state]


def ordinary(attributes=lambda self: {}, **methods):
    def setup(self):
        Greedy.setup(self)
        vars(self).update(attributes(self))

    return type("Ordinary", (Greedy,), {"setup": setup, **methods})


ORDINARY = {
    "a view": ordinary(
        lambda self: {"grid": self.q.reshape(4, 12, 4)},
        policy=lambda self, state: np.eye(4)[np.argmax(self.grid[divmod(state, 12)])],
    ),
    "shared rows": ordinary(lambda self: {"q": [[0.0] * 4] * 48}),
    "a callable dataclass": ordinary(lambda self: {"row": Brain()}),
    "a closure": ordinary(lambda self: {"noise": closure()}),
    "a global table": ordinary(row=lambda self, state: GLOBAL_TABLE[state]),
    "a global number": ordinary(noise=lambda self: count_call()),
    "a class attribute": ordinary(rows=np.zeros((48, 4)), row=lambda self, s: self.rows[s]),
    "global generators": ordinary(noise=lambda self: (np.random.rand() + random.random()) % 1),
    "an unseeded generator": ordinary(lambda self: {"noise": np.random.default_rng().random}),
    "an unseeded Random": ordinary(lambda self: {"noise": random.Random().random}),
    "an iterator": ordinary(
        lambda self: {"noise": (n * 0.618 % 1 for n in itertools.count()).__next__}
    ),
    "a set of named tuples": ordinary(lambda self: {"seen": set()}, noise=from_a_set),
    "a set that is popped": ordinary(lambda self: {"waiting": set()}, noise=popped),
    "counters": ordinary(
        lambda self: {"model": collections.defaultdict(collections.Counter)}, noise=from_counts
    ),
    "a cache that showing it fills": ordinary(
        lambda self: {"shown": np.zeros((48, 4))}, policy=cached_policy
    ),
    "ties broken at random when shown": ordinary(
        policy=lambda self, s: np.eye(4)[np.argmax(self.q[s] + 0 * random.random() * self.noise())]
    ),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_state_seeds_rewinds_and_resumes_into_the_very_same_run(kind):
    learner = LearnerSpec.of(ORDINARY[kind]).isolated()  # each run gets the globals as they are now

    def new_run():
        return Run("cliff", learner, seed=1, episodes=12, max_moves=50)

    (straight := new_run()).advance()
    expected = state_of(straight)
    outside = random.getstate()
    run = new_run()
    run.replayer.checkpoints.gap = 64
    for step in 300, 290, 100, 0, 220:
        run.seek(step)
        assert run.explain(36).sentence and run.verdict()
    run.advance()
    assert state_of(run) == expected and not run.diverged
    run.seek(150)
    run.verdict()
    save_run(run, "run")
    (run := load_run("run", learner)).advance()
    assert state_of(run) == expected and not run.diverged
    assert random.getstate() == outside


def test_the_global_generators_follow_the_seed():
    runs = [train("cliff", ORDINARY["global generators"], seed=s, episodes=3) for s in (1, 2)]
    assert runs[0].steps != runs[1].steps


def test_a_table_that_is_not_listed_is_found_and_explained():
    run = Run("cliff", Greedy, seed=0)
    run.steer(0)
    assert "Q(S36, up) fell by 0.5, to -0.5." in run.explain(36).sentence
    assert summary(run)["tables"]["Q"][36] == [-0.5, 0, 0, 0]


def test_a_fault_in_our_engine_is_not_blamed_on_the_learner(monkeypatch):
    monkeypatch.setattr(Stepper, "can_converge", lambda self, last: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(learner=user_learner(), seed=0, stop_epsilon=1e9)


def test_a_replay_prints_nothing_again(capsys):
    run = Run(learner=user_learner("print('moved')"), seed=0)
    run.advance(5)
    run.seek(3)
    run.explain(0)
    assert capsys.readouterr().out == "moved\n" * 5


def test_an_interrupt_inside_the_learner_leaves_a_run_that_can_be_saved_without_calling_it():
    class Interrupted(ValueLearner):
        def observe(self, move):
            if move.ended:
                os.write(pipe[1], b"x")
                raise KeyboardInterrupt

    pipe = os.pipe()
    run = Run(learner=Interrupted, seed=0)
    with pytest.raises(KeyboardInterrupt):
        run.advance()
    save_run(run, "run")
    assert load_run("run", Interrupted).position.state == 7 and os.read(pipe[0], 9) == b"x"


class Sweeps(Planner):
    def back_up(self, state):
        worth = self.action_values(state)
        self.store(state, max(worth), worth, "Mine.")
        return worth.index(max(worth))

    def policy(self, state):
        return np.eye(4)[np.argmax(self.action_values(state))]


def test_a_planner_of_ones_own_stops_and_explains_itself():
    run = train("book", Sweeps)
    assert (run.stopped_by, run.learner.v[0]) == ("rule", -4)
    assert run.explain(0).sentence == "V(S0) stayed at -4. Mine."


SHARED_Q = []


class KeepsAGlobal(ValueLearner):
    seen = []  # noqa: RUF012 - the state that is under test

    def setup(self):
        super().setup()
        SHARED_Q[:] = self.q

    def observe(self, move):
        self.seen.append(move.state)
        SHARED_Q[move.state][move.action] -= 1 / len(self.seen)


def test_a_copy_shares_no_global_and_no_class_attribute_with_its_original():
    expected = state_of(train("book", LearnerSpec.of(KeepsAGlobal).isolated(), seed=1, episodes=6))
    run = Run("book", KeepsAGlobal, seed=1, episodes=6)
    run.advance(10)
    twin = run.copy()
    twin.advance()
    assert (len(KeepsAGlobal.seen), run.steps) == (10, 10) and run.learner.q == SHARED_Q
    run.advance()
    assert state_of(run) == state_of(twin) == expected


def test_a_class_in_the_main_script_can_be_copied_with_a_lock_and_a_log():
    source = LEARNER_FILE.format(line="with lock: log.writerow([move.state])")
    source += "import csv, multiprocessing, sys, threading, maze_tui\n"
    source += "lock, log = threading.Lock(), csv.writer(sys.stderr)\n"
    source += "print(maze_tui.train(learner=Mine, episodes=5).copy().verdict().world.name)"
    Path("main.py").write_text(source)
    assert subprocess.run([sys.executable, "main.py"], capture_output=True).stdout == b"book\n"


def test_a_copy_and_a_rewind_share_no_global_array_with_the_first_run():
    learner = LearnerSpec.of(ORDINARY["a global table"]).isolated()
    run = Run("cliff", learner, seed=1, episodes=5, max_moves=50)
    run.advance(40)
    expected = state_of(run)
    run.copy().advance()
    assert state_of(run) == expected
    run.seek(0)
    assert not run.learner.row(36).any()
