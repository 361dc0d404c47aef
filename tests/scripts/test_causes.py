"""Whoever follows a likely cause's advice does better."""

import pytest

from maze_tui.scripts.report import summary
from tests.scripts.agents import Agent, diagnosed
from tests.scripts.test_rules import BOOK, GRADIENT

SEEDS = 3
CLIFF, LAKE = Agent("cliff"), Agent("lake")
WANDERS_FIRST = LAKE.but(value=0.0, explores="random.random() < (episode < 300 or epsilon)")


def seeded(agent, seed, episodes, **settings):
    lines = [f"random.seed({seed})", f"env.reset(seed={seed})"]
    lines += [f"{name} = {value}" for name, value in settings.items()]
    return diagnosed(agent.but(episodes=episodes, setup="\n".join(lines)))


@pytest.mark.parametrize(
    ("cause", "agent", "settings", "advised"),
    [
        ("too little practice", CLIFF, {"episodes": 20}, {"episodes": 100}),
        (
            "too few episodes",
            CLIFF,
            {"episodes": 80, "alpha": 0.15, "epsilon": 0.5},
            {"episodes": 240},
        ),
        (
            "too little exploring",
            WANDERS_FIRST,
            {"episodes": 1000, "alpha": 0.05, "epsilon": 0},
            {"epsilon": 0.3},
        ),
        (
            "the values keep moving",
            LAKE,
            {"episodes": 1200, "epsilon": 0.4},
            {"episodes": 2400, "alpha": 0.1},
        ),
        ("η is 0.9", LAKE, {"episodes": 600, "alpha": 0.9, "epsilon": 0.4}, {"alpha": 0.1}),
    ],
)
def test_following_the_advice_does_better_on_most_seeds(cause, agent, settings, advised):
    helped = 0
    for seed in range(SEEDS):
        before = seeded(agent, seed, **settings)
        if summary(before)[-1].startswith(f"Likely cause: {cause}"):
            after = seeded(agent, seed, **settings | advised)
            helped += after.verdict.judged_value > before.verdict.judged_value
    assert helped > SEEDS / 2


def test_more_episodes_shorten_the_books_route():
    for seed in range(SEEDS):
        script = (BOOK + GRADIENT).replace("seed(3)", f"seed({seed})").replace("0.01", "0.5")
        before, after = diagnosed(script), diagnosed(script.replace("range(40)", "range(160)"))
        assert summary(before)[-1].startswith("Likely cause: too few episodes")
        assert after.verdict.expected_steps < before.verdict.expected_steps


def test_a_smaller_step_is_not_advised_where_no_target_is_random():
    found = seeded(CLIFF, 2, episodes=100, alpha=0.15, epsilon=0.5)  # solved earlier, then lost
    assert summary(found)[-1].startswith("Likely cause: too few episodes")


def test_no_cause_is_guessed_for_a_script_with_rewards_of_its_own():
    found = diagnosed(LAKE.but(after_step="r = r - 1 if ended else r", episodes=400))
    assert summary(found)[-1].startswith("No cause is given")
