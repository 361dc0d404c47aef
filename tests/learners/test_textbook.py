"""Each learner against a plain second implementation, and each seed against the last release."""

import json
import random
from pathlib import Path

import pytest

from maze_tui import RIGHT, Run, load_maze, train
from tests import plain

WORLDS = [
    load_maze("book", gamma=0.9),
    load_maze("frozen-lake", move_reward=-0.1),
    load_maze("russell-norvig"),
]
RELEASED = json.loads((Path(__file__).parents[1] / "saved_runs/seed-3-in-0.1.0.json").read_text())


def entries(run, name):
    table = run.tables()[name]
    return {(s, a): table.row(s)[a] for s in run.maze.states for a in run.maze.actions[s]}


def assert_same(run, name, expected):
    ours = entries(run, name)
    assert ours == pytest.approx({pair: expected[pair] for pair in ours}, abs=1e-9)


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.name)
@pytest.mark.parametrize(
    "learner",
    [
        "policy-gradient:beta=1.5",
        "reinforce:beta=0.7",
        "reinforce:textbook=yes,eta=0.02",
        "actor-critic:beta=1.5,critic-eta=0.3",
        "monte-carlo:eta=0.3",
        "monte-carlo:eta=0.3,textbook=yes",
        "q-learning",
        "expected-sarsa:epsilon=0.3",
        "sarsa",
        "sarsa:n-step=4",
        "sarsa:lambda=0.9,textbook=yes",
    ],
)
def test_it_learns_from_its_episodes_as_the_box_says(learner, world):
    run = Run(world, learner, seed=1, episodes=25)
    second = plain.Plain(world, run.settings)
    while not run.stopped_by:
        run.finish_episode()
        getattr(second, run.title.replace("-", "_"))(list(run.position.previous))
    name, expected = ("Q", second.q) if "Q" in run.tables() else ("θ", second.theta)
    assert_same(run, name, expected)
    is_idle = learner.startswith("policy") and world.name == "frozen-lake"
    assert len(set(entries(run, name).values())) > 5 or is_idle  # there it never finds the goal
    if "V" in run.tables():
        assert run.learner.v == pytest.approx([second.v[state] for state in range(world.cells)])


def test_double_q_lets_one_table_choose_and_the_other_judge():
    run = Run("cliff", "double-q", seed=5, gamma=0.9)
    run.advance(2000)
    first, second = plain.double_q(run.maze, random.Random(5), 2000, 0.5, 0.9, 0.1)
    assert_same(run, "Q1", first)
    assert_same(run, "Q2", second)


@pytest.mark.parametrize("kappa", [0, 0.01])
def test_dyna_q_plans_from_its_model(kappa):
    run = Run("dyna", "dyna-q", seed=5, initial_value=0, kappa=kappa, episodes=999)
    run.advance(2000)
    assert run.episodes
    assert_same(run, "Q", plain.dyna_q(run.maze, random.Random(5), 2000, 0.5, 0.95, 0.1, 5, kappa))


def test_the_textbooks_dyna_q_picks_a_state_and_then_an_action():
    run = Run("cliff", "dyna-q", seed=0, textbook=True)
    for action in 3, 2, 0, 0:  # three actions of the start, then one of the cell above
        run.steer(action)
    above = sum(run.learner.recall()[0] == 24 for _ in range(2000))
    assert above == pytest.approx(1000, abs=100)


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.name)
@pytest.mark.parametrize("synchronous", [False, True])
@pytest.mark.parametrize("evaluations", [None, 2])
def test_planners_sweep_as_the_box_says(world, synchronous, evaluations):
    learner = "policy-iteration:evaluation-sweeps=2" if evaluations else "value-iteration"
    for count in 2, 3, 8:
        run = train(world, learner, episodes=count, synchronous=synchronous)
        expected = plain.sweeps(world, count, synchronous, evaluations)
        assert run.learner.v == pytest.approx([expected[s] for s in range(world.cells)], abs=1e-12)


def test_improvement_leaves_v_alone_and_makes_every_state_greedy():
    before, after = (train("cliff", "policy-iteration", episodes=count) for count in (10, 11))
    assert after.learner.v == before.learner.v
    for state in after.maze.states:
        worth = [
            m[0].reward + after.learner.v[m[0].next_state] for m in after.maze.table[state].values()
        ]
        assert after.pi[state] @ worth == pytest.approx(max(worth))


@pytest.mark.parametrize(("textbook", "theta"), [(True, 1.2), (False, 1.05)])
def test_reinforce_says_when_it_clips_and_can_be_told_not_to(textbook, theta):
    run = Run(learner="reinforce", seed=0, textbook=textbook)
    run.play_episode("drdr")
    assert run.learner.theta[0][RIGHT] == pytest.approx(theta)
    assert ("clipped from -4 to -1" in run.explain(0).sentence) != textbook


@pytest.mark.parametrize("case", RELEASED)
def test_a_seed_plays_the_episodes_that_it_always_has(case):
    learner, maze = case.split()
    run = train(maze, learner, seed=3, episodes=60, max_moves=500)
    assert [run.steps, *run.curve.moves[-5:]] == RELEASED[case]


def test_epsilon_decays_no_further_than_its_minimum():
    run = train(
        "book", "sarsa", seed=0, episodes=9, epsilon=0.5, epsilon_decay=0.5, epsilon_min=0.2
    )
    assert run.verdict().epsilon == 0.2


def test_a_random_first_q_is_small_and_follows_the_seed():
    first, again, other = (
        entries(Run("book", "sarsa", seed=seed, initial_value="random"), "Q") for seed in (1, 1, 2)
    )
    assert first == again != other and len(set(first.values())) == len(first)
    assert all(0 <= number < 0.1 for number in first.values())


def test_alpha_is_another_name_for_eta():
    assert Run("book", "sarsa:eta=0.9", alpha=0.25).settings["eta"] == 0.25
