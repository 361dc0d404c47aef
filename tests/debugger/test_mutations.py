"""Right agents in many styles are never accused, and each mistake made in them is named.

Each case runs in one style. With STYLES=21 it runs in all of them.
"""

import os
from itertools import cycle, islice, product

import pytest

from tests.debugger.agents import HOMES, SARSA, TABLES, Agent, bugs, diagnosed, kinds

EXPECTED = "(1 - epsilon) * max(ROW(s2)) + epsilon * sum(ROW(s2)) / A"
EVALUATE = """
if episode % 5 == 0:
    e, over = ENV.reset()[0], False
    while not over:
        e, _, won, late, _ = ENV.step(int(np.argmax(ROW(e))))
        over = won or late
"""
COUNTED = {
    "setup": "N = defaultdict(int)",
    "after_step": "N[s, a] += 1; alpha = 1 / N[s, a] ** 0.7",
}
TRACES = {
    "each_episode": "E = defaultdict(float)",
    "update": """
        E[s, a], delta = 1.0, target - AT(s, a)
        for p, b in list(E)[-6:]:
            AT(p, b) += alpha * delta * E[p, b]
            E[p, b] *= 0.8
    """,
}
THREE_STEPS = {
    "each_episode": "past = []",
    "update": """
        past.append((s, a, r))
        while len(past) == 3 or (past and (ended or cut)):
            G = sum(gamma**k * each[2] for k, each in enumerate(past))
            G += gamma ** len(past) * ahead * (not ended)
            p, b, _ = past.pop(0)
            AT(p, b) += alpha * (G - AT(p, b))
    """,
}

# The changed parts, the rule, and whether η is still 0.3.
RIGHT = {
    "plain": ({}, "q-learning", True),
    "sarsa": (SARSA, "sarsa", True),
    "expected sarsa": ({"ahead": EXPECTED}, "expected-sarsa", True),
    "expected sarsa, ε falls each move": (
        {"ahead": EXPECTED, "after_update": "epsilon *= 0.9995"},
        "expected-sarsa",
        True,
    ),
    "weighted mean": (
        {"update": "AT(s, a) = (1 - alpha) * AT(s, a) + alpha * target"},
        "q-learning",
        True,
    ),
    "η falls each move": ({"after_update": "alpha *= 0.999"}, "q-learning", False),
    "η falls each episode": (
        SARSA | {"after_episode": "alpha = max(0.05, alpha * 0.95)"},
        "sarsa",
        False,
    ),
    "η falls by visits": (COUNTED, "q-learning", False),
    "ε falls from 1": ({"each_episode": "epsilon = 0.97 ** episode"}, "q-learning", True),
    "ε is the greedy share": (
        {"setup": "epsilon = 0.9", "explores": "random.random() > epsilon"},
        "q-learning",
        True,
    ),
    "random on purpose": ({"explores": "True"}, "q-learning", True),
    "softmax": (
        {"explores": "False", "choices": "[v + np.random.gumbel() for v in ROW(s)]"},
        "q-learning",
        True,
    ),
    "copied each move": (
        {"setup": "import copy", "after_step": "Q = copy.copy(Q)"},
        "q-learning",
        True,
    ),
    "old copy kept": (
        {"setup": "import copy", "each_episode": "old = copy.deepcopy(Q)"},
        "q-learning",
        True,
    ),
    "end is set to the reward": (
        {"update": "AT(s, a) = r if ended else AT(s, a) + alpha * (target - AT(s, a))"},
        "q-learning",
        True,
    ),
    "terminal rows zeroed": (
        {
            "after_step": "for b in range(A * ended):\n    AT(s2, b) = 0",
            "target": "r + gamma * ahead",
        },
        "q-learning",
        True,
    ),
    "own reward at the end": ({"after_step": "r = r - 3 if ended else r"}, "q-learning", True),
    "own reward for each move": ({"after_step": "r = 10 * r - 0.25"}, "q-learning", True),
    "own reward by place": (SARSA | {"after_step": "r += 0.01 * (0.9 * s2 - s)"}, "sarsa", True),
    "evaluates in the same environment": (
        {"after_episode": EVALUATE.replace("ENV", "env")},
        "q-learning",
        True,
    ),
    "evaluates in another": (
        {"setup": "other = gym.make(env.spec)", "after_episode": EVALUATE.replace("ENV", "other")},
        "q-learning",
        True,
    ),
    "keeps a table of rewards": (
        {"setup": "R = np.zeros((S, A))", "after_step": "R[s, a] = r"},
        "q-learning",
        True,
    ),
    "sleeps": ({"after_update": "time.sleep(1)"}, "q-learning", True),
}
RIGHT |= {
    "dyna": (
        {
            "setup": "model = dict()",
            "after_update": """
                model[s, a] = r, s2, ended
                for (p, b), (pay, p2, over) in random.choices(list(model.items()), k=3):
                    AT(p, b) += alpha * (pay + gamma * max(ROW(p2)) * (not over) - AT(p, b))
            """,
        },
        "dyna-q",
        True,
    ),
    "traces": (SARSA | TRACES, "td-lambda", True),
    "three steps": (SARSA | THREE_STEPS, "n-step", True),
    "a bonus for novelty": (
        {"setup": "N = defaultdict(int)", "after_step": "N[s2] += 1; r += N[s2] ** -0.5"},
        "q-learning",
        True,
    ),
    "frozen targets": (
        {"each_episode": "W = [list(ROW(p)) for p in range(S)]", "ahead": "max(W[s2])"},
        "q-learning",
        True,
    ),
}
STEP = "AT(s, a) += alpha * (target - AT(s, a))"
UPDATE, AHEAD, TARGET = "# the update", "ahead =", "target ="
# The changed parts, the kind of bug, and a text of the line that has it.
WRONG = {
    "=": ({"update": STEP.replace("+=", "=")}, "wrong-step", UPDATE),
    "-=": ({"update": STEP.replace("+=", "-="), "episodes": 12}, "wrong-step", UPDATE),
    "= with a falling η": (
        {"update": STEP.replace("+=", "="), "after_update": "alpha *= 0.9999"},
        "wrong-step",
        UPDATE,
    ),
    "old value not taken away": (
        SARSA | {"update": "AT(s, a) += alpha * target"},
        "wrong-step",
        UPDATE,
    ),
    "= in expected sarsa": (
        {"update": STEP.replace("+=", "="), "ahead": EXPECTED},
        "wrong-step",
        UPDATE,
    ),
    "old value dropped": ({"update": "AT(s, a) = alpha * target"}, "wrong-step", UPDATE),
    "η on the reward alone": (
        {
            "update": "AT(s, a) = 0.7 * AT(s, a) + 0.3 * r + gamma * ahead * (not ended)",
            "value": 1.0,
        },
        "wrong-target",
        UPDATE,
    ),
    "argmax": ({"ahead": "np.argmax(ROW(s2))"}, "wrong-target", AHEAD),
    "min": ({"ahead": "min(ROW(s2))"}, "wrong-target", AHEAD),
    "own row": ({"ahead": "max(ROW(s))"}, "wrong-target", AHEAD),
    "own row in sarsa": (SARSA | {"ahead": "AT(s, a2)"}, "wrong-target", AHEAD),
    "same action": ({"ahead": "AT(s2, a)"}, "wrong-target", AHEAD),
    "mask reversed": ({"target": "r + gamma * ahead * ended"}, "wrong-target", TARGET),
    "next row": ({"update": STEP.replace("(s, a)", "(s2, a)")}, "wrong-entry", UPDATE),
    "next action": (SARSA | {"update": STEP.replace("(s, a)", "(s, a2)")}, "wrong-entry", UPDATE),
    "stale state": ({"advance": "a = choose(s)"}, "wrong-entry", UPDATE),
    "reset ignored": ({"setup": "s = 0", "reset": "env.reset()"}, "wrong-entry", UPDATE),
    "forgets": ({"each_episode": "Q = TABLE  # anew"}, "table-reset", "# anew"),
    "ε reversed": ({"explores": "random.random() > epsilon"}, "not-greedy", "> epsilon"),
    "stale action": (SARSA | {"advance": "s = s2"}, "not-greedy", "a = choose(s)"),
    "argmin": ({"greedy": "min"}, "not-greedy", "min(row)"),
    "η above 1": ({"setup": "alpha = 1.5"}, "wrong-step", UPDATE),
    "γ above 1": ({"setup": "gamma = 1.1"}, "wrong-target", TARGET),
    "two mistakes": (
        {"update": STEP.replace("+=", "="), "ahead": "min(ROW(s2))"},
        "wrong-step",
        UPDATE,
    ),
    "a late branch": (
        {"update": f"if episode < EPISODES - 2: {STEP}\nelse: {STEP.replace('+=', '=')}"},
        "wrong-step",
        UPDATE,
    ),
    "η and γ swapped": (
        {"target": "r + alpha * ahead * (not ended)", "update": STEP.replace("alpha", "gamma")},
        "wrong-step",
        UPDATE,
    ),
    "n steps, one discount": (
        SARSA
        | THREE_STEPS
        | {"update": THREE_STEPS["update"].replace("gamma ** len(past)", "gamma")},
        "wrong-target",
        "G += gamma",
    ),
    "traces never emptied": (
        SARSA | TRACES | {"setup": TRACES["each_episode"], "each_episode": ""},
        "wrong-entry",
        "delta * E",
    ),
}


def styled(cases):
    styles = list(product(("cliff", "lake", "taxi"), TABLES))
    turns, homes = (
        cycle(styles[n * 8 % len(styles)] for n in range(len(styles))),
        cycle(HOMES),
    )
    return [
        pytest.param(Agent(world, table, next(homes)), name, id=f"{name}: {world}, {table}")
        for name in cases
        for world, table in islice(turns, int(os.environ.get("STYLES", 1)))
    ]


@pytest.mark.parametrize(("style", "name"), styled(RIGHT))
def test_a_right_agent_is_read_rightly(style, name):
    parts, rule, is_constant = RIGHT[name]
    found = diagnosed(style.but(**parts))
    algorithm = found.checked[0].algorithm
    assert (found.status, algorithm.rule, algorithm.gamma) == (0, rule, pytest.approx(0.9))
    assert (algorithm.etas == pytest.approx((0.3, 0.3))) == is_constant
    assert found.episodes == int(style.source.split("for episode in range(")[1].split(")")[0])


def test_an_update_that_hides_its_error_is_not_accused_nor_called_checked():
    update = "AT(s, a) += alpha * max(-0.2, min(0.2, target - AT(s, a)))"
    found = diagnosed(Agent("taxi", "dict of pairs").but(update=update))
    assert (found.status, kinds(found)) == (2, ["unexplained"])


@pytest.mark.parametrize(("style", "name"), styled(WRONG))
def test_a_mistake_is_named_at_the_line_that_works_out_the_wrong_value(style, name):
    parts, kind, text = WRONG[name]
    agent = style.but(**parts)
    found = diagnosed(agent)
    assert (found.status, bugs(found)) == (1, [(kind, agent.line_of(text))])
