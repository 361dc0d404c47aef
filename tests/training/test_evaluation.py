"""“Solved” is true, stays true, and is put into true words."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from maze_tui import Maze, Rules, Run, ValueLearner, load_maze, train
from maze_tui.training.evaluation import stop_rule
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.report import describe, is_solved, outcome, summary
from maze_tui.world import chains, exact
from tests import plain
from tests.helpers import cli

ODD = st.sampled_from([-10.0, -2.5, -1.0, -0.04, 0.0])


@st.composite
def small_worlds(draw):
    """Few enough states for every policy to be tried."""
    tiles = draw(st.lists(st.sampled_from("....#HHCGG"), min_size=6, max_size=6))
    start, goal = draw(st.permutations(range(6)))[:2]
    tiles[start], tiles[goal] = ".", "G"
    rules = Rules(
        move_reward=draw(ODD),
        goal_reward=draw(ODD | st.sampled_from([1.0, 3.0, 1000.0])),
        hole_reward=draw(ODD | st.just(2.0)),
        slip=draw(st.sampled_from([0, 0, 0.2, 2 / 3])),
        bump=draw(st.booleans()),
        gamma=draw(st.sampled_from([0.5, 0.9, 1.0, 1.0])),
    )
    maze = Maze(3, "".join(tiles), start, rules=rules)
    assume(maze.shortest_route and math.prod(len(maze.actions[s]) for s in maze.states) <= 64)
    return maze


def said(run):
    return outcome(run, run.verdict())


def as_dicts(maze, pi):
    return {s: {a: pi[s, a] for a in maze.actions[s]} for s in maze.states}


@given(small_worlds(), st.sampled_from(["actor-critic", "q-learning", "sarsa"]), st.integers(0, 60))
def test_solved_and_the_optimum_agree_with_a_plain_solver(maze, learner, episodes):
    run = train(maze, learner, seed=0, episodes=episodes, max_moves=30)
    result, start = summary(run), maze.start
    optimal = plain.best_policy(maze)
    best = plain.values(maze, optimal)[start]
    assert result["optimal_value"] == pytest.approx(best, abs=1e-6)
    judged = as_dicts(maze, run.pi)
    likeliest = {s: {max(row, key=row.get): 1} for s, row in judged.items()}
    value = plain.values(maze, judged)[start]
    assert result["value"] == (pytest.approx(value, abs=1e-5) if value > -math.inf else None)
    if learner == "sarsa":
        epsilon = run.settings["epsilon"]
        value = plain.values(maze, plain.mixed(maze, judged, epsilon))[start]
        best = plain.values(maze, plain.best_policy(maze, epsilon))[start]
        assert [result["acting_value"], result["best_acting_value"]] == pytest.approx(
            [value, best], abs=1e-6
        )
    flow, _, sizes = plain.chain(maze, optimal)
    size = -plain.totals(flow, -sizes, maze.gamma)[maze.states.index(start)]
    random = plain.values(maze, plain.mixed(maze, judged, 1))[start]
    margin = 0.1 * min(size, best - random) - (best - value)
    has_route = (
        maze.slips or learner == "sarsa" or plain.values(maze, likeliest)[start] > best - 1e-9
    )
    if value > best - 1e-9:
        assert result["solved"]
    elif abs(margin) > 1e-6:
        assert result["solved"] == (margin > 0 and has_route)


@given(small_worlds(), st.sampled_from(["value-iteration", "policy-iteration"]))
def test_a_planner_stops_with_true_values_and_an_optimal_policy_everywhere(maze, learner):
    run = Run(maze, learner)
    run.advance(until_episode=3000)
    # With free moves the Bellman equation has many solutions, and a planner may find another.
    assert run.stopped_by == "rule" or (maze.gamma, maze.rules.move_reward) == (1, 0)
    if run.stopped_by == "rule":
        best = plain.values(maze, plain.best_policy(maze))
        assert {s: run.learner.v[s] for s in maze.states} == pytest.approx(best, abs=1e-3)
        assert plain.values(maze, as_dicts(maze, run.pi)) == pytest.approx(best, abs=1e-6)


@given(small_worlds())
def test_the_sparse_solver_agrees_with_the_dense_one(maze):
    dense = exact.Solver(maze).optimal_values
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chains, "DENSE_STATES", 0)
        assert exact.Solver(maze).optimal_values == pytest.approx(dense, abs=1e-9)


@pytest.mark.parametrize("learner", ["value-iteration", "policy-iteration"])
@pytest.mark.parametrize(
    ("maze", "value"),
    [("dyna", 0.513), ("book", -4), ("frozen-lake", 0.542), ("frozen-lake-8x8", 0.415)],
)
def test_a_planners_own_v_is_the_published_one_at_its_stop(learner, maze, value):
    run = train(maze, learner)
    assert round(summary(run)["tables"]["V"][run.maze.start], 3) == value
    assert said(run).startswith("Solved") and f"V(start) = {value:.3f}" in said(run)


def test_a_planner_cut_short_does_not_claim_its_values():
    assert "has not reached the optimal values: V(start) = 0.000" in said(
        train("dyna", "value-iteration", episodes=5)
    )


@pytest.mark.parametrize("learner", ["sarsa", "q-learning"])
def test_a_stop_on_the_lake_has_held_for_a_hundred_episodes(learner):
    run = train("frozen-lake", learner, seed=0)
    stop, (since, _) = run.episodes, run.needed
    checks = [1]
    while checks[-1] < stop:
        checks.append(checks[-1] + max(1, checks[-1] // 100))
    assert stop - since >= 100 and len(checks) - checks.index(since) >= 20
    for episode in checks[checks.index(since) - 1 :]:
        run.seek_episode(episode)
        assert run.verdict().solved == (episode >= since)


def test_a_value_within_the_tolerance_is_not_enough_without_an_optimal_route():
    ring = Maze(12, "." * 11 + "G" + "." * 12, rules=Rules(move_reward=-1, goal_reward=-100))
    pi = np.eye(4)[[1] * 23 + [0]]
    assert Verdict(ring, pi).solved
    pi[0] = [0, 0, 1, 0]  # two moves more: -112 against -110, where the tolerance is 11
    assert Verdict(ring, pi).value == -112 and not Verdict(ring, pi).solved


def test_true_values_do_not_stop_a_planner_whose_policy_is_wrong_off_the_route():
    run = train("book", "value-iteration")
    pi, values = run.pi, np.array(run.learner.v)
    assert Verdict(run.maze, pi).confirms(values)
    pi[2] = [0, 0, 1, 0]
    assert Verdict(run.maze, pi).solved and not Verdict(run.maze, pi).confirms(values)


def test_gamma_is_the_discount_of_the_task():
    run = train("frozen-lake", "value-iteration", gamma=0.8)
    assert run.stopped_by == "rule" and run.learner.v[0] == pytest.approx(0.0154, abs=1e-4)
    assert train(gamma=0.5, episodes=0).verdict().optimal_value == -1.875


def test_an_optimum_of_zero_is_zero():
    result = summary(train(load_maze("book", goal_reward=3), "value-iteration"))
    assert (result["stopped_by"], result["solved"], result["optimal_value"]) == ("rule", True, 0)


@pytest.mark.parametrize("reward", [1000, 1e9])
def test_no_shift_of_the_rewards_lets_a_random_walk_pass(reward):
    assert (
        not train(load_maze("book", goal_reward=reward, slip=0.1), "random-walk").verdict().solved
    )


def test_never_ending_is_optimal_if_nothing_beats_it():
    run = train(load_maze("frozen-lake", gamma=1, hole_reward=-10), "value-iteration")
    assert run.verdict().optimal_value == 0 and run.verdict().solved
    assert "never ending is best" in said(run)


def test_where_moves_are_free_it_says_that_arriving_is_enough():
    run = train(load_maze("book", move_reward=0, goal_reward=1), "random-walk")
    assert run.verdict().solved and "every policy that arrives is optimal" in said(run)


def test_the_best_mean_return_on_the_lake_is_not_one():
    assert exact.Solver(load_maze("frozen-lake")).best_return == pytest.approx(14 / 17)


def test_a_stochastic_policy_gets_its_expected_moves():
    assert said(train(seed=7, episodes=5)) == (
        "Stopped after 5 episodes. It needs 45.6 moves on average; the shortest is 4."
    )


@pytest.mark.parametrize(
    ("maze", "rows", "sentence"),
    [
        ("book", {0: [0, 1, 0, 0], 1: [0, 0, 0, 1]}, "It loops between S0 and S1."),
        ("book", {0: [0, 0.9, 0.1, 0], 1: [0, 0, 0, 1]}, "It needs 22 moves on average"),
        ("book", {0: [0, 0.5, 0.5, 0], 1: [0, 1, 0, 0], 2: [0, 0, 0, 1]}, "a goal in 50% of its"),
        ("book", {1: [0, 1, 0, 0], 2: [0, 0, 0, 1]}, "It reaches the goal in 4 moves"),
        ("cliff", {36: [0, 0, 0, 1]}, "It walks into a wall at S36."),
        ("cliff", {25: [0, 0, 1, 0]}, "It walks off the cliff from S25."),
    ],
)
def test_it_says_loops_only_of_a_policy_that_is_certain_to(maze, rows, sentence):
    solver = exact.Solver(world := load_maze(maze))
    pi = solver.certain_of(solver.optimum().actions)
    pi[list(rows)] = list(rows.values())
    assert sentence in describe(Verdict(world, pi))


def test_sarsa_is_judged_as_it_acts_beside_the_best_possible():
    run = train("cliff", "sarsa", seed=1, episodes=500)
    assert summary(run)["best_acting_value"] == pytest.approx(-20.708, abs=1e-3)
    assert "best possible with that ε is -20.7" in said(run) and "earns -50.8" in said(run)
    assert all(train("cliff", "sarsa", seed=s, eta=0.1).stopped_by == "rule" for s in range(3))


class Reversed(ValueLearner):
    def choose(self, state):
        if self.rng.random() > self.epsilon:
            return self.rng.choice(self.maze.actions[state])
        return self.q[state].index(max(self.q[state]))

    def observe(self, move):
        self.update(move, max(self.q[move.next_state]))


def test_episodes_that_go_much_worse_than_the_judged_policy_are_mentioned():
    run = train(load_maze("dyna", move_reward=-1, goal_reward=-1, gamma=1), Reversed, seed=0)
    took = np.mean(run.curve.moves[-(run.episodes // 2) :][-100:])
    assert f"reached the goal, in {took:.0f} moves on average. What is judged" in said(run)
    assert said(run).startswith("Solved") and "14 moves on average; the shortest is 14" in said(run)
    assert summary(run)["acting_value"] is None


def test_a_lucky_moment_at_the_limit_is_not_called_solved(monkeypatch):
    monkeypatch.setattr(stop_rule, "EPISODE_LIMIT", 60)
    run = train("book", "q-learning", seed=0)
    assert run.verdict().solved and not is_solved(run, run.verdict())
    assert said(run).startswith("Stopped") and "never held" in said(run)
    assert summary(run)["solved"] is False


def test_episodes_that_were_cut_off_are_not_called_better():
    run = train("random:12x12", "monte-carlo", seed=1, episodes=200, max_moves=300)
    assert set(run.curve.moves[100:]) == {300}
    assert "Its last 100 episodes were all cut off, at 300 moves." in said(run)
    assert "better" not in said(run) and "reached" not in said(run)


@pytest.mark.parametrize(
    ("maze", "learner", "episodes", "habit"),
    [("dyna", "dyna-q:kappa=0.001", 4000, "walks into a wall"), ("book", "q-learning", 3, "loops")],
)
def test_what_the_episodes_did_comes_before_what_the_frozen_policy_would(
    maze, learner, episodes, habit
):
    run = train(maze, learner, seed=1, episodes=episodes)
    assert run.position.previous[-1].at_goal
    places = [said(run).index(words) for words in ("reached the goal", "Q frozen", habit)]
    assert places == sorted(places)


class FirstBest(ValueLearner):
    def choose(self, state):
        return self.q[state].index(max(self.q[state]))

    def observe(self, move):
        self.update(move, max(self.q[move.next_state]))


class LastBest(FirstBest):
    def choose(self, state):
        return max(reversed(self.maze.actions[state]), key=self.q[state].__getitem__)


class AnyBest(FirstBest):
    def choose(self, state):
        return super(FirstBest, self).choose(state)


@pytest.mark.parametrize("learner", [FirstBest, LastBest])
@pytest.mark.parametrize("eta", [0.5, 1])
def test_a_learners_own_way_of_breaking_ties_is_part_of_its_policy(learner, eta):
    run = train("cliff", learner, seed=0, episodes=500, eta=eta)
    assert set(run.curve.moves[-120:]) == {13} and summary(run)["solved"]
    chosen = [np.eye(4)[run.learner.choose(state)].tolist() for state in run.maze.states]
    assert run.pi[run.maze.states].tolist() == chosen
    assert [run.tables()["π"].row(state) for state in run.maze.states] == chosen
    run.seek(0)
    assert run.pi[36].tolist() == [0.25] * 4  # nothing has been seen of it yet


def test_ties_that_a_learner_breaks_at_random_stay_shared():
    for seed in range(5):
        run = train("dyna", AnyBest, seed=seed, episodes=3, initial_value=0)
        assert run.steps > 200 and run.pi[18].tolist() == [0.25] * 4


def test_what_the_maze_chose_is_in_the_header_and_the_json():
    run = Run("frozen-lake", "sarsa", seed=0)
    assert {label.text for label in run.setting_labels if label.is_unusual} == {
        "η 0.1",
        "γ 0.99",
        "Q starts at 1",
    }
    result = summary(run)
    assert (result["settings"]["initial-value"], result["settings"]["eta"]) == (1, 0.1)
    assert summary(Run(seed=0))["tables"]["theta"][0] == [None, 1, 1, None]
    assert summary(Run("dyna", "value-iteration"))["tables"]["V"][6:9] == [0, None, 0]


@pytest.mark.parametrize("learner", ["random-walk", "q-learning", "sarsa", "value-iteration"])
@pytest.mark.parametrize("slip", [0, 0.1])
def test_a_goal_that_gamma_hides_must_still_be_reached(learner, slip):
    corridors = load_maze("random:12x12", gamma=0.3, slip=slip)
    run = train(corridors, learner, seed=1, episodes=1, max_moves=200)
    assert not run.verdict().solved and "the goal is so far away" in said(run)


def test_a_shortest_route_to_a_goal_that_gamma_hides_is_solved():
    line = Maze(30, "." * 29 + "G", rules=Rules(gamma=0.35))
    pi = np.eye(4)[[1] * 30]
    assert Verdict(line, pi).solver.is_goal_too_far and Verdict(line, pi).solved
    run = train(line, "value-iteration")
    assert run.stopped_by == "rule" and run.verdict().route == list(range(30))


def test_an_epsilon_that_has_decayed_away_is_not_blamed():
    run = train("cliff", "sarsa", seed=1, epsilon_decay=0.5, episodes=200)
    assert "ε" not in said(run) and run.learner.advice() == ""


def test_a_planner_on_ice_is_given_no_route_that_goes_nowhere():
    assert "Route" not in cli("train --maze frozen-lake --learner value-iteration").out
    assert "Route, 4 moves: 0 3 4 7 8" in cli("train --learner value-iteration").out
