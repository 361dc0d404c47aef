"""The other learners: textbook updates, reference results, and the classic faults."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from maze_tui import DOWN, RIGHT, InputError, Maze, Planner, Run, load_maze, train
from maze_tui.learners import LEARNERS
from maze_tui.world.rules import LAKE_RULES

VALUE_LEARNERS = ["q-learning", "sarsa", "dyna-q", "expected-sarsa"]
CORRIDOR = Maze(4, "...G")


def steered(learner, moves, maze=CORRIDOR, **options):
    if learner == "dyna-q":
        options["planning_steps"] = 0
    run = Run(maze, learner, seed=0, episodes=1000, **options)
    for move in moves:
        run.steer("urdl".index(move))
    return run


@pytest.mark.parametrize("learner", [name for name in LEARNERS if name != "random-walk"])
def test_every_learner_solves_the_book(learner):
    for seed in range(10):
        run = train("book", learner, seed=seed)
        assert (run.stopped_by, run.verdict().route) == ("rule", [0, 3, 4, 7, 8])
        assert run.verdict().expected_steps <= 4.4


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_explains_itself(learner):
    run = train("book", learner, seed=0, episodes=3)
    explanation = run.explain(7)
    assert "S7" in explanation.title and explanation.sentence and run.learner.background
    numbers = [row[a] for row in explanation.columns.values() for a in explanation.actions]
    assert all(map(math.isfinite, numbers)) and (numbers or learner == "random-walk")


def test_q_learning_looks_at_the_best_next_action_and_sarsa_at_the_real_one():
    # Right from S1 has cost 0.5 when S0 is updated again; left from S1 has cost 0.75.
    moves = "rrr" + "rlrl"
    best, real = (steered(name, moves).learner.q[0][RIGHT] for name in ("q-learning", "sarsa"))
    assert best == -0.75 + 0.5 * (-1 - 0.5 + 0.75)
    assert real == -0.75 + 0.5 * (-1 - 0.875 + 0.75)


def test_sarsa_traces_pass_the_error_back_by_gamma_lambda():
    maze = replace(CORRIDOR, rules=replace(LAKE_RULES, gamma=0.9))
    q = steered("sarsa", "rrr", maze, lambda_=0.5, initial_value=0).learner.q
    assert [row[RIGHT] for row in q[:3]] == pytest.approx([0.5 * 0.45**2, 0.5 * 0.45, 0.5])


def test_actor_critic_makes_the_textbook_update():
    learner = steered("actor-critic", "d", load_maze("book")).learner
    assert learner.v[0] == -0.1
    assert learner.theta[0][RIGHT : DOWN + 1] == pytest.approx((1.05, 0.95))


def test_reinforce_credits_each_move_with_the_discounted_return_after_it():
    maze = replace(CORRIDOR, rules=replace(LAKE_RULES, gamma=0.5, bump=False))
    learner = steered("reinforce", "rrr", maze).learner
    assert learner.v[:3] == pytest.approx([0.025, 0.05, 0.1])
    assert learner.theta[1][RIGHT] == pytest.approx(1 + 0.1 * 0.5 * 0.5 * (1 - 0.5))


@pytest.mark.parametrize("learner", VALUE_LEARNERS)
def test_ties_are_broken_at_random(learner):
    chooser = Run("cliff", learner, seed=0, epsilon=0).learner
    counts = Counter(chooser.choose(14) for _ in range(2000))
    assert [counts[action] for action in range(4)] == pytest.approx([500] * 4, abs=80)


@pytest.mark.parametrize(
    "learner", [name for name in LEARNERS if name not in ("policy-gradient", "random-walk")]
)
def test_nothing_is_bootstrapped_from_a_terminal_state(learner):
    clean, poisoned = (Run("book", learner, seed=0, episodes=5) for _ in range(2))
    name = "q" if clean.learner.first_table == "Q" else "v"
    getattr(poisoned.learner, name)[8] = [999.0] * 4 if name == "q" else 999.0
    clean.advance()
    poisoned.advance()
    assert getattr(poisoned.learner, name)[:8] == getattr(clean.learner, name)[:8]


@pytest.mark.parametrize("learner", VALUE_LEARNERS)
def test_a_cut_off_episode_still_looks_ahead(learner):
    run = steered(learner, "r", max_moves=1, initial_value=10)
    assert (run.episodes, run.learner.q[0][RIGHT]) == (1, 10 + 0.5 * (-1 + 10 - 10))


@pytest.mark.parametrize("learner", ["reinforce", "actor-critic"])
def test_a_cut_off_episode_still_looks_ahead_for_the_critic(learner):
    run = Run(CORRIDOR, learner, seed=0, max_moves=1)
    run.learner.v[1] = -20.0
    run.steer(RIGHT)
    assert run.learner.v[0] == pytest.approx(0.1 * (-1 - 20))


@pytest.mark.parametrize("learner", VALUE_LEARNERS)
def test_exploration_decays_only_once_the_goal_was_seen(learner):
    options = {"max_moves": 3, "epsilon": 0.8, "epsilon_decay": 0.5}
    assert min(steered(learner, "rlr" * 5, **options).learner.chances(1).values()) == pytest.approx(
        0.4
    )
    assert min(
        steered(learner, "rlr" + "rrr", **options).learner.chances(1).values()
    ) == pytest.approx(0.2)


def snake(size, bank):
    rows = [
        "." * size if row % 2 == 0 else (bank * (size - 1) + ".")[:: 1 if row % 4 == 1 else -1]
        for row in range(size - 1)
    ]
    return "".join(rows)[:-size] + ("G" + "." * (size - 1))[:: 1 if size % 4 == 0 else -1]


@pytest.mark.parametrize(
    "maze",
    [
        load_maze("random:32x32", maze_seed=1, loops=0.05),
        load_maze("random:12x20", maze_seed=2),
        Maze(32, "." * 1023 + "G", rules=LAKE_RULES),
        Maze(16, snake(16, "H"), rules=LAKE_RULES),
        Maze(16, snake(16, "H")),
        Maze(16, snake(16, "C")),
        load_maze("cliff"),
        load_maze("dyna"),
    ],
)
def test_q_learning_finds_a_shortest_route_with_its_defaults(maze):
    verdict = train(maze, "q-learning", seed=0).verdict()
    assert verdict.solved and len(verdict.route) == len(maze.shortest_route)


@pytest.mark.parametrize(
    "learner", [n for n, kind in LEARNERS.items() if issubclass(kind, Planner)]
)
def test_planners_reach_the_published_value_of_the_lake(learner):
    run = train("frozen-lake", learner, episodes=1000)
    assert run.learner.v[0] == pytest.approx(0.542026, abs=1e-6)
    with pytest.raises(InputError, match="no moves to steer"):
        run.steer(RIGHT)


def test_the_books_rule_suggests_q_learning_on_a_large_maze():
    assert "q-learning" in Run("random:16x16").learner.advice()
    assert not Run("book").learner.caution()


def test_every_row_is_a_distribution_and_walls_get_nothing():
    maze = load_maze("random:4x4", slip=0.2)
    walls = np.array([[a not in maze.actions[s] for a in range(4)] for s in range(16)])
    for learner in LEARNERS:
        pi = train(maze, learner, seed=0, episodes=20).pi
        assert pi[:15].sum(axis=1) == pytest.approx(1) and not pi[walls].any()


def test_a_discount_next_to_1_does_not_make_an_episode_endless():
    run = Run(load_maze("gridworld", gamma=0.9999999), "q-learning")
    assert run.settings["max-moves"] == 1_000_000
