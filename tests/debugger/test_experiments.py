"""A right script that fails gets no guess at the cause: our own learner tries its settings."""

import re

import pytest

from tests.debugger.agents import Agent, diagnosed, summary_of

CLIFF = Agent("cliff")


def test_a_setting_that_is_named_does_work_in_the_script():
    said = summary_of(diagnosed(CLIFF.but(episodes=80)))
    assert "our own Q-learning also fails" in said
    eta = re.search(r"With η ([\d.]+) it solves it", said)[1]
    assert diagnosed(CLIFF.but(episodes=80, setup=f"alpha = {eta}")).shown.verdict.solved


def test_where_our_own_learner_solves_it_the_code_is_blamed():
    found = diagnosed(CLIFF.but(episodes=400, finish="Q[36, 1] = 5"))
    assert "the settings can work" in summary_of(found)


def test_no_experiment_is_made_on_a_script_that_has_a_bug_or_has_solved_its_world():
    for agent in CLIFF.but(greedy="min"), CLIFF.but(episodes=400):
        assert "our own" not in summary_of(diagnosed(agent))


def test_costs_are_minimised():
    costs = {"greedy": "min", "ahead": "min(ROW(s2))", "target": "-r + gamma * ahead * (not ended)"}
    found = diagnosed(CLIFF.but(**costs, episodes=400))
    assert (found.status, found.shown.verdict.solved) == (0, True)


def test_the_chance_of_the_goal_is_what_the_script_measures_within_its_time_limit():
    measure = """
        wins = 0
        for _ in range(3000):
            e, over = env.reset()[0], False
            while not over:
                e, pay, won, late, _ = env.step(int(np.argmax(Q[e])))
                over = won or late
            wins += pay
        print(wins / 3000)
    """
    env = 'gym.make("FrozenLake-v1", max_episode_steps=25)'
    agent = Agent("lake").but(env=env, setup="gamma = 0.99", episodes=1500, finish=measure)
    found = diagnosed(
        agent.source.replace(
            "random.choice([b for b in range(A) if row[b] == max(row)])", "int(np.argmax(row))"
        )
    )
    measured = float(found.trace.output[-1])
    assert measured > 0.1 and found.shown.verdict.goal_chance == pytest.approx(measured, abs=0.03)
