"""The rules and findings that need a script of their own."""

import pytest

from maze_tui.debugger.findings import Stated
from tests.debugger.agents import (
    SARSA,
    Agent,
    bugs,
    diagnosed,
    kinds,
    line_of,
    messages,
    reading_of,
    summary_of,
)

CLIFF, LAKE = Agent("cliff"), Agent("lake", "lists", "local")
DOUBLE = {
    "setup": "Q2 = TABLE",
    "choices": "list(Q[s] + Q2[s])",
    "update": """
        one, other = (Q, Q2) if random.random() < 0.5 else (Q2, Q)
        target = r + gamma * other[s2, np.argmax(one[s2])] * (not ended)
        one[s, a] += alpha * (target - one[s, a])
    """,
}
MONTE_CARLO = {
    "setup": "N, total = defaultdict(int), defaultdict(float)",
    "each_episode": "past = []",
    "update": "past.append((s, a, r))",
}
RETURNS = """
G = 0
for t, (p, b, pay) in list(enumerate(past))[::-1]:
    G = gamma * G + pay
    if WHEN:
        N[p, b] += 1
        total[p, b] += G
        HOW
"""
FIRST = "(p, b) not in [each[:2] for each in past[:t]]"
MEAN, CONSTANT = "AT(p, b) = total[p, b] / N[p, b]", "AT(p, b) += alpha * (G - AT(p, b))"


def monte_carlo(style, when, how, returns=RETURNS):
    learning = returns.replace("WHEN", when).replace("HOW", how)
    return style.but(**MONTE_CARLO, after_episode=learning)


def test_double_q_loses_no_episode_where_most_moves_change_nothing():
    found = diagnosed(Agent("lake").but(**DOUBLE, value=0.0, episodes=900))
    assert (reading_of(found)[0], found.episodes, kinds(found)) == ("double-q", 900, [])


def test_double_q_is_read_from_both_tables():
    found = diagnosed(CLIFF.but(**DOUBLE))
    assert reading_of(found) == ("double-q", 0.3, 0.9)
    assert (kinds(found), found.training.names) == ([], ["Q", "Q2"])


@pytest.mark.parametrize(
    ("style", "when", "how", "eta"),
    [
        (Agent("blackjack", "dict of arrays"), FIRST, MEAN, 1),
        (Agent("cliff", "array", "attribute"), FIRST, CONSTANT, 0.3),
        (Agent("cliff", "dict of pairs"), "True", MEAN, 1),
        (LAKE, "True", CONSTANT, 0.3),
    ],
)
def test_monte_carlo_is_read_in_each_of_its_forms(style, when, how, eta):
    found = diagnosed(monte_carlo(style, when, how))
    assert (reading_of(found), found.status) == (("monte-carlo", eta, 0.9), 0)
    assert found.training.names[0] in ("Q", "self.q")


@pytest.mark.parametrize(("order", "expected"), [("[::-1]", []), ("", ["wrong-target"])])
@pytest.mark.parametrize("seed", range(3))
def test_monte_carlo_is_read_where_few_episodes_pay(order, expected, seed):
    agent = monte_carlo(LAKE, "True", CONSTANT, RETURNS.replace("[::-1]", order))
    setup = f"{MONTE_CARLO['setup']}; random.seed({seed}); epsilon = 0.5"
    found = diagnosed(agent.but(value=0.0, episodes=2000, setup=setup))
    assert (reading_of(found)[:2], kinds(found, "bug")) == (("monte-carlo", 0.3), expected)


@pytest.mark.parametrize(("sign", "expected"), [("+=", []), ("=", ["wrong-step"])])
def test_double_q_is_read_from_one_stacked_array(sign, expected):
    update = DOUBLE["update"].replace("Q2", "Q[1]").replace("(Q,", "(Q[0],").replace("Q)", "Q[0])")
    stacked = {"table": "np.zeros((2, S, A))", "choices": "list(Q[:, s].sum(0))", "ahead": "0"}
    found = diagnosed(CLIFF.but(**stacked, update=update.replace("+=", sign)))
    assert reading_of(found) == ("double-q", 0.3, 0.9)
    assert (kinds(found), found.training.names) == (expected, ["Q[0]", "Q[1]"])


@pytest.mark.parametrize("each_episode", ["", "Q = np.zeros((3, S, A))"])
def test_a_table_that_cannot_be_read_gets_no_verdict(each_episode):
    parts = {"table": "np.zeros((3, S, A))", "choices": "list(Q[:, s].sum(0))", "ahead": "0"}
    parts["each_episode"] = each_episode
    found = diagnosed(CLIFF.but(**parts, update="Q[random.randrange(3), s, a] += alpha * r"))
    assert found.status != 0 and not any(each.verdict for each in found.checked)


@pytest.mark.parametrize("explores", ["random.random() < 0.9", "True"])
def test_skipping_the_last_update_leaves_a_blank_lake_blank(explores):
    agent = LAKE.but(value=0.0, episodes=1000, explores=explores, after_step="if ended: break")
    source = agent.source.replace("random.choice(", "min(")  # ties go to the first action
    assert kinds(diagnosed(source), "bug") == ["wrong-step"]


def test_a_last_move_that_is_never_learnt_from_is_a_bug_where_it_pays():
    found = diagnosed(CLIFF.but(after_step="if ended: break", episodes=60))
    assert (found.status, kinds(found)) == (1, ["wrong-step"])


@pytest.mark.parametrize(
    ("agent", "rule"),
    [
        (CLIFF.but(**DOUBLE | {"update": DOUBLE["update"].replace("[s2", "[s")}), "double-q"),
        (CLIFF.but(ahead="(1 - epsilon) * Q[s].max() + epsilon * Q[s].mean()"), "expected-sarsa"),
    ],
)
def test_looking_ahead_from_the_state_just_left_is_named_in_any_rule(agent, rule):
    found = diagnosed(agent)
    assert (reading_of(found)[0], kinds(found)) == (rule, ["wrong-target"])
    assert "It should be of the next state." in messages(found)[0]


@pytest.mark.parametrize(
    ("agent", "kind"),
    [
        (monte_carlo(LAKE.but(table="[[V] * A] * S"), "True", CONSTANT), "shared-rows"),
        (
            monte_carlo(Agent("blackjack", "dict of arrays").but(value=0), FIRST, MEAN),
            "integer-table",
        ),
    ],
)
def test_a_badly_made_table_is_named_in_monte_carlo_too(agent, kind):
    assert kinds(diagnosed(agent), "bug") == [kind]


def test_returns_added_up_forward_are_a_wrong_target():
    found = diagnosed(monte_carlo(CLIFF, FIRST, CONSTANT, RETURNS.replace("[::-1]", "")))
    assert kinds(found, "bug") == ["wrong-target"]


def test_a_wrong_step_is_named_in_monte_carlo_too():
    found = diagnosed(monte_carlo(CLIFF, FIRST, CONSTANT.replace("+=", "=")))
    assert (reading_of(found)[0], kinds(found, "bug")) == ("monte-carlo", ["wrong-step"])


def test_blackjack_is_followed_through_the_scripts_own_numbering():
    agent = Agent("blackjack").but(table="np.zeros((30, 10, 2, A))", episodes=1500)
    source = agent.source.replace(
        "def choose", "def ix(s): return s[0] - 2, s[1] - 1, s[2]\ndef choose"
    )
    source = source.replace("Q[s, a]", "Q[ix(s)][a]").replace("Q[s]", "Q[ix(s)]")
    found = diagnosed(source.replace("Q[s2]", "Q[ix(s2)]"))
    assert (reading_of(found), kinds(found)) == (("q-learning", 0.3, 0.9), [])
    assert not found.shown.learnt.is_exact


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        (LAKE.but(target="r + gamma * ahead"), [("terminal-bootstrap", "bug")]),
        (CLIFF.but(target="r + gamma * ahead"), []),  # the goal's row is 0, so nothing changed
        (
            CLIFF.but(table="np.random.rand(S, A)", target="r + gamma * ahead", episodes=60),
            [("terminal-bootstrap", "bug")],
        ),
        (
            CLIFF.but(target="r + gamma * ahead * (not (ended or cut))"),
            [("timeout-as-end", "note")],
        ),
        (
            CLIFF.but(**SARSA | {"advance": "s, a = s2, choose(s2)"}),
            [("next-action-unused", "note")],
        ),
        (LAKE.but(table="np.full((S, A), 9)"), [("integer-table", "bug")]),
        (CLIFF.but(table="np.zeros((S, A), int)", setup="alpha = gamma = 1"), []),
        (LAKE.but(table="dict.fromkeys(range(S), [V] * A)"), [("shared-rows", "bug")]),
        (CLIFF.but(update="Q[s] += alpha * (target - Q[s, a])"), [("wrong-entry", "bug")]),
        (LAKE.but(after_step="if ended: break"), [("wrong-step", "bug")]),
        (
            CLIFF.but(
                update="pass",
                after_episode="Q[p, b] += alpha * (target - Q[p, b])",
                after_step="p, b = s, a",
            ),
            [("wrong-step", "bug")],
        ),
        (CLIFF.but(after_step="Q = TABLE"), [("table-reset", "bug")]),
        (CLIFF.but(each_episode="Q = np.random.rand(S, A)"), [("table-reset", "bug")]),
        (CLIFF.but(each_episode="Q[:] = 0"), [("table-reset", "bug")]),
        (
            CLIFF.but(update="D = TABLE; D[s, a] = target - Q[s, a]; Q = Q + alpha * D"),
            [],
        ),
        (
            LAKE.but(value=0.0, explores="False", choices="[-b for b in range(A)]"),
            [("never-rewarded", "bug")],
        ),
        (LAKE.but(table="np.zeros((S, A), int)", episodes=600), [("integer-table", "bug")]),
        (CLIFF.but(target="r + ahead * (not ended)"), [("wrong-target", "note")]),
        (LAKE.but(value=0.0, episodes=4), [("never-rewarded", "note")]),
    ],
)
def test_each_finding_has_its_kind_and_level(agent, expected):
    assert [(each.kind, each.level) for each in diagnosed(agent).findings] == expected


def test_a_finding_quotes_the_first_update_that_it_changes_with_its_numbers():
    """The agent walks into the wall at the start twice: 0, then -0.5, then -0.25 for -0.75."""
    update = "Q[s, a] = alpha * (target - Q[s, a])"
    agent = CLIFF.but(setup="alpha = 0.5; opening = [3, 3]", update=update)
    source = agent.source.replace(
        "def choose(s):", "def choose(s):\n    if opening: return opening.pop()"
    )
    line = source.splitlines().index(f"        {update}  # the update") + 1
    assert messages(diagnosed(source)) == [
        f"agent.py:{line}: the step takes the place of Q[36,3]: `=` where `+=` was meant. "
        "At move 2 it came to `Q[36,3] = 0.5 * (-1 - -0.5)`."
    ]


def test_an_action_mask_is_allowed_for():
    masked = "[v if info['action_mask'][b] else -np.inf for b, v in enumerate(ROW({}))]"
    agent = Agent("taxi").but(
        explores="False",
        choices=masked.format("s").replace("[v if", "[v + random.gauss(0, 0.1) if"),
        ahead=f"max({masked.format('s2')})",
        episodes=60,
    )
    found = diagnosed(agent)
    assert (reading_of(found)[0], kinds(found)) == ("q-learning", [])


def test_several_runs_in_one_script_are_not_a_table_reset():
    source = Agent("cliff", "array", "local").source.replace("def train():", "def train(rate):")
    source = source.replace("0.3, 0.9", "rate, 0.9")
    found = diagnosed(
        source.replace("\ntrain()", "\nfor rate in 0.1, 0.2, 0.4, 0.8, 1: train(rate)")
    )
    runs = found.checked[0].algorithm.runs
    assert (found.status, kinds(found), len(runs), found.episodes) == (0, [], 5, 25)


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        (Stated("q-learning", 0.3, 0.9), []),
        (Stated(rule="sarsa"), ["wrong-target"]),
        (Stated(gamma=0.99), ["wrong-target"]),
        (Stated(eta=0.1), ["wrong-step"]),
    ],
)
def test_the_script_is_held_to_what_is_stated(stated, expected):
    assert kinds(diagnosed(CLIFF, stated), "bug") == expected


def test_updates_that_fit_nothing_are_never_called_well():
    found = diagnosed(CLIFF.but(update="Q[s, a] += random.random()"))
    assert (found.status, kinds(found, "bug")) == (2, [])
    assert "No update could be checked." in summary_of(found)


def test_a_right_script_that_fails_gets_a_verdict():
    found = diagnosed(CLIFF.but(episodes=3))
    assert (found.status, found.shown.verdict.solved) == (0, False)
    assert found.shown.verdict.optimal_value == pytest.approx(-(1 - 0.9**13) / 0.1)


BOOK = """
import numpy as np
np.random.seed(3)
x = np.nan
theta_0 = np.array([[x, 1, 1, x], [x, 1, x, 1], [x, x, 1, 1], [1, 1, 1, x],
                    [x, x, 1, 1], [1, x, x, x], [1, x, x, x], [1, 1, x, x]])
def policy(theta):
    return np.nan_to_num(np.exp(theta) / np.nansum(np.exp(theta), axis=1)[:, None])
def move(s, pi):
    a = np.random.choice(4, p=pi[s])
    return a, s + [-3, 1, 3, -1][a]
"""
GRADIENT = """
def update_theta(theta, pi, s_a_history):
    T, delta = len(s_a_history) - 1, 0 * theta
    for i, j in np.ndindex(8, 4):
        N_i = sum(s == i for s, a in s_a_history)
        delta[i, j] += (s_a_history.count([i, j]) - pi[i, j] * N_i) / T
    new_theta = theta + 0.01 * delta
    return new_theta
theta = theta_0
for episode in range(40):
    pi, s, history = policy(theta), 0, []
    while s != 8:
        a, after = move(s, pi)
        history.append([s, a])
        s = after
    theta = update_theta(theta, pi, history + [[8, x]])
"""
VALUES = """
def Q_learning(s, a, r, s_next, Q, eta, gamma):
    Q[s, a] += eta * (r + (0 if s_next == 8 else gamma * np.nanmax(Q[s_next])) - Q[s, a])
    return Q
def Sarsa(s, a, r, s_next, a_next, Q, eta, gamma):
    Q[s, a] += eta * (r + (0 if s_next == 8 else gamma * Q[s_next, a_next]) - Q[s, a])
    return Q
Q, pi = np.random.rand(8, 4) * theta_0, policy(theta_0)
for episode in range(30):
    s, (a, after) = 0, move(0, pi)
    while s != 8:
        b, then = move(after, pi) if after != 8 else (x, x)
        Q = LEARN
        s, a, after = after, b, then
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", []),
        ("- pi[i, j]", "+ pi[i, j]", [("wrong-step", "delta[i, j] +=")]),
        ("theta + 0.01", "theta - 0.01", [("wrong-step", "new_theta =")]),
        (") / T", ") / 1", [("wrong-step", "delta[i, j] +=")]),
        ("    theta = update", "    unused = update", [("table-reset", "new_theta =")]),
    ],
)
def test_the_books_policy_gradient_is_checked_whatever_its_names(old, new, expected):
    source = (BOOK + GRADIENT.replace(old, new)).replace("update_theta", "improve")
    found = diagnosed(source)
    assert (reading_of(found)[:2], found.episodes) == (("policy-gradient", 0.01), 40)
    assert bugs(found) == [(kind, line_of(source, text)) for kind, text in expected]


@pytest.mark.parametrize(
    ("call", "rule"),
    [
        ("Q_learning(s, a, int(after == 8), after, Q, 0.1, 0.9)", "q-learning"),
        ("Sarsa(s, a, int(after == 8), after, b, Q, eta=0.1, gamma=0.9)", "sarsa"),
    ],
)
def test_the_books_value_learners_are_checked_with_no_gymnasium(call, rule):
    found = diagnosed(BOOK + VALUES.replace("LEARN", call))
    assert (reading_of(found), found.status, found.episodes) == ((rule, 0.1, 0.9), 0, 30)
    assert found.shown.verdict.optimal_value == pytest.approx(0.729)


@pytest.mark.parametrize(
    ("reward", "optimum"),
    [("-1", -1 - 0.9 - 0.81 + 7.29), ("-after", -3 - 0.9 * 4 - 0.81 * 7 + 7.29)],
)
def test_a_readers_own_rewards_are_those_of_the_verdict(reward, optimum):
    call = f"Q_learning(s, a, 10 if after == 8 else {reward}, after, Q, 0.1, 0.9)"
    verdict = diagnosed(BOOK + VALUES.replace("LEARN", call)).shown.verdict
    assert verdict.optimal_value == pytest.approx(optimum)


def test_the_books_gradient_is_judged_by_the_length_of_its_route():
    assert diagnosed(BOOK + GRADIENT).shown.verdict.optimal_value == -4
