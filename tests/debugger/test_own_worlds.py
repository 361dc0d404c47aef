"""A script that has its own world, or none, is read from its arithmetic alone."""

import pytest

from maze_tui.debugger.report import as_data
from tests.debugger import grids
from tests.debugger.agents import Agent, bugs, diagnosed, kinds, line_of, reading_of, summary_of

RIGHT = {
    "Q_LEARNING": "q-learning",
    "PANDAS": "q-learning",
    "TD0": "td0",
    "OBJECTS": "td0",
    "MONTE_CARLO": "monte-carlo",
    "ACTOR_CRITIC": "actor-critic",
    "VALUE_ITERATION": "value-iteration",
    "POLICY_EVALUATION": "policy-evaluation",
    "REWARD_MATRIX": "q-learning",
}


@pytest.mark.parametrize("name", RIGHT)
def test_each_rule_is_named_in_each_kind_of_table(name):
    found = diagnosed(getattr(grids, name))
    rule, _eta, gamma = reading_of(found)
    assert (rule, gamma, found.status) == (RIGHT[name], 0.9, 0)


@pytest.mark.parametrize(
    ("name", "old", "new", "kind"),
    [
        ("Q_LEARNING", "max(Q[s2].values())", "max(Q[s].values())", "wrong-target"),
        ("Q_LEARNING", "random.random() < epsilon", "random.random() > epsilon", "not-greedy"),
        ("Q_LEARNING", "(target - Q[s][a])", "(target - Q[s2][a])", "wrong-entry"),
        ("PANDAS", "a] += alpha", "a] = alpha", "wrong-step"),
        ("TD0", "V[s2] - V[s]", "V[s2] + V[s]", "wrong-step"),
        ("TD0", "np.zeros((3, 4))", "np.zeros((3, 4), int)", "integer-table"),
        ("MONTE_CARLO", "gamma * G + r", "gamma * (G + r)", "wrong-target"),
        ("ACTOR_CRITIC", "theta[s] += 0.1", "theta[s] -= 0.1", "wrong-step"),
        (
            "VALUE_ITERATION",
            "chance * (r + gamma * V[s2])",
            "chance * r + gamma * V[s2]",
            "wrong-target",
        ),
        ("VALUE_ITERATION", "new[s] = max", "new[s] += max", "wrong-step"),
        ("POLICY_EVALUATION", "sum(0.25 * backup", "sum(backup", "wrong-target"),
    ],
)
def test_a_bug_is_found_at_its_line(name, old, new, kind):
    source = getattr(grids, name).replace(old, new)
    assert bugs(diagnosed(source)) == [(kind, line_of(source, new))]


def test_the_verdict_rests_on_the_moves_that_were_seen():
    found = diagnosed(grids.Q_LEARNING)
    assert (found.episodes, found.shown.verdict.solved) == (120, True)
    assert found.shown.verdict.optimal_value == pytest.approx(grids.BEST_VALUE)
    assert "rests on the moves that were seen" in summary_of(found)


def test_each_algorithm_of_a_file_is_reported():
    planner = grids.VALUE_ITERATION.removeprefix(grids.WORLD).replace("new[s] =", "new[s] +=")
    data = as_data(diagnosed(grids.Q_LEARNING + planner))
    assert [each["rule"] for each in data["algorithms"]] == ["value-iteration", "q-learning"]
    assert [each["kind"] for each in data["findings"]] == ["wrong-step"]


def test_states_that_the_script_bins_are_followed():
    source = Agent("cliff", "dict of arrays").but(
        env='gym.make("CartPole-v1")',
        setup="def binned(s): return tuple(np.digitize(s[2:], [-0.1, 0, 0.1]))",
        reset="s = binned(env.reset()[0])",
        after_step="s2 = binned(s2)",
    )
    found = diagnosed(source)
    assert (reading_of(found), kinds(found, "bug")) == (("q-learning", 0.3, 0.9), [])
    assert found.shown.verdict is None  # the bins are no MDP


def test_a_vector_of_environments_is_followed():
    found = diagnosed("""
        import gymnasium as gym, numpy as np
        envs, rng = gym.make_vec("FrozenLake-v1", 4, "sync"), np.random.default_rng(0)
        Q, (s, _) = np.zeros((16, 4)), envs.reset(seed=0)
        for t in range(500):
            a = rng.integers(4, size=4)
            s2, r, ended, cut, _ = envs.step(a)
            Q[s, a] += 0.3 * (r + 0.9 * Q[s2].max(axis=1) * ~ended - Q[s, a])
            s = s2
    """)
    assert (reading_of(found), found.status) == (("q-learning", 0.3, 0.9), 0)


LEARN = """
def learn(seed):
    Q = [0.0, 0.0]
    for n in range(50):
        Q[n % 2] += 0.5 * (1 + 0.9 * max(Q) - Q[n % 2])
    return Q
"""


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        ("import multiprocessing as m\nm.get_context('fork').Pool(1).map(learn, [1])", "process"),
        ("import loky\nloky.get_reusable_executor(1).submit(learn, 1).result()", "process"),
        ("import numba\nnumba.njit(learn)(1)", "compiled"),
    ],
)
def test_a_line_that_runs_where_it_cannot_be_followed_is_named(start, reason):
    pytest.importorskip(start.split()[1])
    data = as_data(found := diagnosed(grids.Q_LEARNING + LEARN + start))
    (unchecked,) = data["unchecked"]
    line = line_of(grids.Q_LEARNING + LEARN, "def learn" if reason == "compiled" else "Q[n % 2]")
    assert (found.status, unchecked["line"], data["rule"]) == (2, line, "q-learning")
    assert reason in unchecked["reason"] and f"Not checked: agent.py:{line}" in data["summary"]


def test_training_in_a_second_thread_is_said_to_be_so():
    thread = "import threading\nt = threading.Thread(target=learn, args=[1]); t.start(); t.join()"
    found = diagnosed(grids.Q_LEARNING + LEARN + thread)
    assert found.status == 2 and "threads" in found.unchecked[0].reason()


def test_an_update_through_an_unknown_function_is_named():
    source = grids.Q_LEARNING.replace("max(Q[s2].values())", "np.median(list(Q[s2].values()))")
    found = diagnosed(source)
    assert found.status == 2 and "np.median" in found.unchecked[0].reason()


def test_a_next_state_that_is_not_yet_in_the_table_is_no_episodes_end():
    source = grids.Q_LEARNING.replace("{cell: dict.fromkeys(MOVES, 0.0) for cell in CELLS}", "{}")
    source = source.replace(
        "        a = ", "        Q.setdefault(s, dict.fromkeys(MOVES, 0.0))\n        a = "
    )
    source = source.replace(
        "r if done else r + gamma * max(Q[s2].values())",
        "r + gamma * (max(Q[s2].values()) if s2 in Q else 0)",
    )
    assert not bugs(diagnosed(source))
