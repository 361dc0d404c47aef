"""Every piece of advice has been tried, and works."""

import re
from functools import cache

import pytest

from maze_tui import Run, load_maze, train
from maze_tui.learners import LEARNERS
from maze_tui.training.evaluation import stop_rule
from maze_tui.training.report import outcome
from maze_tui.world.catalog import BUILT_IN
from tests.helpers import TAXI

OPTIONS = {"η": "eta", "β": "beta", "γ": "gamma", "rule": "rule", "initial-value": "initial_value"}
world_named = cache(load_maze)


def followed(advice, learner):
    """The learner and the settings that the words after "Try" name."""
    words = advice.partition("Try ")[2].rstrip(".")
    first = words.split()[0]
    settings = re.findall(rf"({'|'.join(OPTIONS)}) (\S+)", words)
    assert first in LEARNERS or settings, advice
    given = ",".join(f"{OPTIONS[name]}={value}" for name, value in settings)
    if first in LEARNERS:
        return f"{first}:{given}"
    return f"{learner.partition(':')[0]}:{given}"


@pytest.mark.parametrize("name", [*BUILT_IN, TAXI])
def test_whatever_a_default_run_on_a_built_in_world_can_be_told_solves_it(name):
    world = world_named(name)
    advice = {learner: Run(world, learner).learner.advice() for learner in LEARNERS}
    for spec in sorted({followed(words, learner) for learner, words in advice.items() if words}):
        endings = [train(world, spec, seed=seed).stopped_by for seed in range(3)]
        assert endings == ["rule"] * 3, spec


@pytest.mark.parametrize(
    ("maze", "learner"),
    [
        ("book", "policy-gradient:rule=subtract"),
        ("book", "policy-gradient:rule=unweighted"),
        ("book", "policy-gradient:eta=100"),
        ("book", "policy-gradient:eta=0.0001"),
        ("cliff", "policy-gradient"),
        ("gridworld", "policy-gradient"),
        ("dyna", "policy-gradient"),
        ("random:8x8", "policy-gradient"),
        ("cliff", "actor-critic"),
        ("cliff", "reinforce"),
        ("cliff", "monte-carlo"),
        ("cliff", "sarsa"),
        ("random:8x8", "sarsa"),
        ("frozen-lake", "q-learning:eta=0.9"),
        ("frozen-lake", "dyna-q"),
        ("dyna", "q-learning:initial-value=0,max-moves=16"),
        (load_maze("frozen-lake", gamma=1, hole_reward=-10), "policy-iteration"),
    ],
)
def test_an_unsolved_run_prints_advice_that_solves_most_seeds(maze, learner, monkeypatch):
    monkeypatch.setattr(stop_rule, "EPISODE_LIMIT", 5500)
    monkeypatch.setattr(stop_rule, "MOVE_LIMIT", 120_000)
    runs = [train(maze, learner, seed=seed) for seed in range(3)]
    advised = {run.seed: outcome(run, run.verdict()) for run in runs if run.stopped_by != "rule"}
    assert len(advised) >= 2
    kept = {"max_moves": 16} if "max-moves" in learner else {}
    again = [train(maze, followed(said, learner), seed=s, **kept) for s, said in advised.items()]
    assert sum(run.stopped_by == "rule" for run in again) >= 2
