"""Why and the ▲▼ marks read one stream of updates, which cannot disagree with the tables."""

import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_tui import DOWN, RIGHT, UP, Run, ValueLearner, train
from maze_tui.learners import LEARNERS
from tests.helpers import state_of
from tests.strategies import mazes


class WritesQ(ValueLearner):
    def observe(self, move):
        self.q[move.state][move.action] += 0.5 * (move.reward - self.q[move.state][move.action])


CASES = [*LEARNERS, "sarsa:lambda=0.9", "sarsa:n-step=3", "dyna-q:kappa=0.01", WritesQ]


def arrays(run):
    tables = run.tables().items()
    return {n: t.array(run.maze.cells) for n, t in tables if n not in run.learner.derived}


@pytest.mark.parametrize("learner", CASES)
@settings(max_examples=settings().max_examples // 8)
@given(maze=mazes(largest=4), seed=st.integers(0, 99), first=st.integers(0, 200))
def test_every_number_in_why_and_every_mark_is_the_tables(learner, maze, seed, first):
    run = Run(maze, learner, seed=seed, episodes=10**4, max_moves=25)
    run.advance(first)
    for _ in range(12):
        old = arrays(run)
        run.advance(1)
        new, rebuilt = arrays(run), {name: array.copy() for name, array in old.items()}
        for update in run.updates():
            assert update.before == rebuilt[update.table][update.state, update.action]
            rebuilt[update.table][update.state, update.action] = update.after
        for name, table in new.items():
            assert np.array_equal(rebuilt[name], table)
            for state in np.flatnonzero((old[name] != table).any(axis=1)):
                assert list(run.tables()[name].before(state)) == old[name][state].tolist()
        for state in maze.states:
            why = run.explain(state)
            for action in why.actions:
                check_line(
                    {name: row[action] for name, row in why.columns.items()}, run, state, action
                )


def check_line(line, run, state, action):
    line = {name: number for name, number in line.items() if not math.isnan(number)}
    for name, table in run.tables().items():
        if f"{name} now" in line:
            assert line[f"{name} now"] == table.row(state)[action]
    eta, gamma = run.settings.get("eta"), run.settings["gamma"]
    if "Δθ" in line:
        assert line["diff"] == pytest.approx(line["N(s,a)"] - line["π·N(s)"])
        assert line["θ now"] == pytest.approx(line["θ was"] + eta * line["Δθ"])
    if "Q was" in line and "error" in line and run.title != "monte-carlo":
        step = eta * line["error"] * line.get("trace", 1)
        assert line["Q now"] == pytest.approx(line["Q was"] + step)
    if "ahead" in line and run.settings.get("n-step", 1) == 1:
        assert line["target"] == pytest.approx(line["r"] + gamma * line["ahead"])


@pytest.mark.parametrize("learner", CASES)
def test_why_is_the_same_watched_live_or_reached_by_a_jump_and_changes_nothing(learner):
    watched, jumped, unseen = (Run("book", learner, seed=1, episodes=999) for _ in range(3))
    for _ in range(150):
        watched.advance(1)
        watched.updates()
    jumped.advance(400)
    jumped.seek(150)
    unseen.advance(150)
    assert [repr(watched.explain(s)) for s in range(8)] == [
        repr(jumped.explain(s)) for s in range(8)
    ]
    assert state_of(watched) == state_of(jumped) == state_of(unseen)


def test_rose_and_fell_follow_the_table():
    run = Run("book", "q-learning", seed=0, initial_value=-5)
    run.play_episode("drdr")
    assert "Q(S0, down) fell by 0.5, to -5.5." in run.explain(0).sentence
    assert "Q(S7, right) rose by 2, to -3." in run.explain(7).sentence


def test_why_admits_that_a_wrong_move_rose_and_sets_the_shortest_route_beside_it():
    why = train(seed=7, episodes=1).explain(3)
    assert why.lead.startswith("Δθ < 0 for a move taken less than expected")
    assert "π(S3, up) rose" in why.sentence and "up is the wrong way" in why.sentence
    this, shortest = why.bars.values()
    assert (this[UP], shortest[UP], shortest[RIGHT]) == pytest.approx(
        ((5 - 11 / 3) / 72, -1 / 12, 1 / 6)
    )
    run = Run(seed=7)
    run.play_episode("drdr")
    assert "wrong" not in run.explain(3).sentence


def test_the_gradient_of_ln_pi_includes_beta():
    run = Run("book", "actor-critic", seed=0, beta=3)
    run.steer(DOWN)
    assert run.explain(0).columns["∇ln π"][RIGHT : DOWN + 1] == [-1.5, 1.5]


def test_a_backups_worths_are_those_of_its_own_moment():
    why = train("book", "value-iteration", episodes=1).explain(0)
    assert why.columns["worth"][RIGHT : DOWN + 1] == (-1, -1) and "fell by 1, to -1" in why.sentence


def test_a_learner_that_writes_its_own_table_gets_the_move_and_the_entry():
    run = Run("book", WritesQ, seed=0)
    run.steer(DOWN)
    assert run.explain(0).sentence == (
        "The agent went down from S0 to S3, and got -1. Q(S0, down) fell by 0.5, to -0.5."
    )


@pytest.mark.parametrize(
    ("learner", "words", "off"),
    [
        ("sarsa:lambda=0.5", "Traces below", "textbook=yes"),
        ("dyna-q:eta=0.5", "picks a pair", "textbook=yes"),
        ("monte-carlo:eta=0.1", "never falls below", "textbook=yes"),
        ("q-learning:epsilon-decay=0.5,max-moves=2", "does not decay", "textbook=yes"),
        ("policy-iteration:gamma=1", "at most 10 sweeps", "evaluation-sweeps=0"),
    ],
)
def test_a_departure_from_the_box_is_shown_and_can_be_turned_off(learner, words, off):
    assert words in train("book", learner, seed=0, episodes=1).explain(0).sentence
    assert words not in train("book", f"{learner},{off}", seed=0, episodes=1).explain(0).sentence


def test_an_n_step_target_is_not_told_as_one_move():
    run = Run("book-value", "sarsa:n-step=3,initial-value=0", seed=0)
    for action in DOWN, RIGHT, DOWN, RIGHT:
        run.steer(action)
    first, second, last = (run.explain(state).sentence for state in (0, 3, 7))
    assert "first of 3 moves. With the discount, they paid 0. They led to S7" in first
    assert "first of 3 moves. With the discount, they paid 0.81. Then the episode ended" in second
    assert last.startswith("Going right from S7 paid 1.")


def test_why_does_not_say_that_a_move_never_made_is_remembered():
    run = Run("book", "dyna-q", kappa=0.01, seed=3, episodes=3)
    made, kinds = set(), set()
    for move in run:
        made.add((move.state, move.action))
        state, action = (last := run.updates()[-1]).state, last.action
        sentence = run.explain(state).sentence
        kinds.add(is_made := (state, action) in made)
        assert ("from memory" in sentence, "has never gone" in sentence) == (is_made, not is_made)
        assert not is_made or "paid -1 " in sentence.replace(",", " ")  # without the bonus
    assert kinds == {True, False}


@pytest.mark.parametrize("learner", ["monte-carlo", "sarsa:n-step=3,max-moves=9"])
def test_each_line_of_why_follows_from_the_step_size_and_discount_that_it_shows(learner):
    run, own_columns = Run("russell-norvig", learner, seed=3, gamma=0.9), set()
    for _episode in range(12):
        run.finish_episode()
        for why in map(run.explain, run.maze.states):
            own_columns |= {"η", "γⁿ"} & why.columns.keys()
            for action in why.actions:
                line = {name: column[action] for name, column in why.columns.items()}
                eta = line.get("η") or float(re.search(r"Q \+ ([\d.]+)·", why.title)[1])
                assert line["Q now"] == pytest.approx(line["Q was"] + eta * line["error"], abs=1e-3)
                if "r" in line:
                    gamma = line.get("γⁿ") or float(re.search(r"r \+ ([\d.]+)·", why.title)[1])
                    assert line["target"] == pytest.approx(line["r"] + gamma * line["ahead"])
    assert own_columns


def test_a_change_too_small_to_see_is_not_called_the_wrong_way():
    (run := Run(seed=7, engine="python")).advance(until_episode=4000)
    for _episode in range(100):
        run.advance(until_episode=run.episodes + 1)
        for state in run.maze.states:
            sentence = run.explain(state).sentence
            changes = re.findall(r"by ([\d.e-]+),", sentence)
            assert "wrong way" not in sentence or float(changes[0]) >= 0.0005
