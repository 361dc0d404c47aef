"""A script runs as `python` would run it, and whatever happens, what was recorded is kept."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from maze_tui.debugger import recorder
from maze_tui.debugger.findings import Stated
from tests.debugger.agents import Agent, bugs, diagnosed, kinds, messages, reading_of, summary_of
from tests.helpers import cli, refusal

CORRIDOR = """\
import random, maze_tui
random.seed(0)
Q = {(x, 0): {"left": 0.0, "right": 0.0} for x in range(5)}
for episode in range(EPISODES):
    state = (0, 0)
    while state[0] < 4:
        action = random.choice(["left", "right"])
        after = (max(0, state[0] + (1 if action == "right" else -1)), 0)
        maze_tui.record(state, action, -1, after, after[0] == 4)
        Q[state][action] += 0.5 * (-1 + 0.8 * max(Q[after].values()) - Q[state][action])
        state = after
"""
OLD_GYM = """\
class Env:
    unwrapped = property(lambda self: self)
    def reset(self): raise NotImplementedError
    def step(self, action): raise NotImplementedError
"""
OLD_AGENT = """\
import random, gym
class Line(gym.Env):
    def reset(self):
        self.at = self.time = 0
        return 0
    def step(self, action):
        self.at, self.time = max(0, self.at + 2 * action - 1), self.time + 1
        late = self.time == 9 and self.at < 4
        return self.at, -1.0, self.at == 4 or late, {"TimeLimit.truncated": True} if late else {}
random.seed(0)
env, Q = Line(), [[0.0, 0.0] for _ in range(5)]
for episode in range(60):
    s, done = env.reset(), False
    while not done:
        a = random.randrange(2)
        s2, r, done, info = env.step(a)
        Q[s][a] += 0.5 * (r + 0.8 * max(Q[s2]) * (not done) - Q[s][a])
        s = s2
"""


def corridor(episodes=20, more=""):
    return CORRIDOR.replace("EPISODES", str(episodes)) + more


def test_record_tells_of_a_move_and_does_nothing_elsewhere():
    found = diagnosed(corridor())
    assert (reading_of(found), found.episodes, found.status) == (("q-learning", 0.5, 0.8), 20, 0)
    assert found.shown.learnt.world.action_names == ("left", "right")
    assert subprocess.run([sys.executable, "agent.py"]).returncode == 0


def test_the_call_may_come_after_the_update():
    lines = corridor().splitlines()
    lines[8], lines[9] = lines[9], lines[8]
    found = diagnosed("\n".join(lines))
    assert (reading_of(found), kinds(found, "bug")) == (("q-learning", 0.5, 0.8), [])


def test_the_recorder_needs_nothing_but_the_standard_library(monkeypatch):
    Path("bare").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    Path("bare").chmod(0o755)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    found = diagnosed(corridor(more="import numpy\n"), python="./bare")
    assert reading_of(found) == ("q-learning", 0.5, 0.8)
    assert (kinds(found, "note")[-1], found.status) == ("script-error", 0)
    assert "--python" in messages(found)[-1]


def test_the_recorder_is_written_in_python_3_6():
    for file in Path(recorder.__file__).parent.glob("*.py"):
        tree = ast.parse(file.read_text(encoding="utf-8"), feature_version=(3, 6))
        imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
        packages = {each.module.split(".")[0] for each in imports if not each.level}
        assert packages <= sys.stdlib_module_names


def test_old_gyms_four_values_tell_a_time_limit_from_an_end():
    Path("gym").mkdir()
    Path("gym/core.py").write_text(OLD_GYM)
    Path("gym/__init__.py").write_text("from gym.core import Env")
    found = diagnosed(OLD_AGENT)
    assert (reading_of(found), kinds(found, "bug")) == (("q-learning", 0.5, 0.8), [])
    assert "timeout-as-end" in kinds(found)


def test_the_script_sees_what_its_wrappers_give():
    env = """gym.wrappers.TransformObservation(gym.wrappers.TransformReward(
        gym.make("CliffWalking-v1", max_episode_steps=100, render_mode="human"), lambda r: r / 10),
        lambda s: 47 - s, None)"""
    found = diagnosed(Agent().but(env=env))
    assert (reading_of(found), kinds(found)) == (("q-learning", 0.3, 0.9), [])
    assert not found.shown.learnt.is_exact  # the environment's table is not what the script saw


def test_it_runs_as_python_would_and_its_output_is_kept():
    Path("work").mkdir()
    Path("work/helper.py").write_text("NAME = 'helper'")
    script = """
        import sys, pickle, helper
        class Own: pass
        print(__name__, sys.argv, helper.NAME, type(pickle.loads(pickle.dumps(Own()))).__name__)
        print("10%\\r\\x1b[31m100%", file=sys.stderr)
    """
    found = diagnosed(script, name="work/main.py", arguments=["--n", "-3"])
    assert found.trace.output == ["__main__ ['work/main.py', '--n', '-3'] helper Own", "100%"]
    assert found.status == 2 and "No update could be checked" in summary_of(found)


def test_a_table_written_in_another_file_is_found_there():
    Path("learn.py").write_text(
        "def learn(row, a, target):\n    row[a] = 0.5 * (target - row[a])\n"
    )
    found = diagnosed(Agent().but(setup="from learn import learn", update="learn(Q[s], a, target)"))
    assert messages(found)[0].startswith("learn.py:2: the step")


def test_table_chooses_among_several():
    agent = Agent().but(
        setup="W = TABLE", after_update="W[s, a] = alpha * (r + gamma * max(W[s2]) - W[s, a])"
    )
    assert kinds(diagnosed(agent, Stated(tables=["Q"]))) == []
    assert kinds(diagnosed(agent, Stated(tables=["W"])), "bug") == ["wrong-step"]
    assert "Q, W" in summary_of(diagnosed(agent, Stated(tables=["X"])))


def test_an_exception_is_a_finding_and_the_updates_before_it_are_checked():
    found = diagnosed(corridor(more="Q[7]\n"))
    assert (bugs(found), found.status) == ([("script-error", 12)], 1)
    assert found.checked[0].count == found.moves > 0
    assert found.trace.output[-1] == "KeyError: 7" and "recorder" not in str(found.trace.output)


def test_a_syntax_error_names_its_line():
    assert bugs(diagnosed("x = 1\nif x\n")) == [("script-error", 2)]


def test_a_crash_inside_a_library_names_the_last_line_of_the_users():
    source = "import numpy as np\ndef pick(p):\n    return np.random.choice(2, p=p)\npick([1, 1])"
    assert bugs(diagnosed(source)) == [("script-error", 3)]


def test_the_limit_stops_even_a_script_that_catches_everything():
    script = f"while True:\n    try: exec({corridor()!r})\n    except BaseException: pass"
    found = diagnosed(script, most_moves=500)
    assert (len(found.trace.moves), found.trace.ending["how"]) == (500, "moves")


def test_a_killed_script_leaves_most_of_its_moves():
    found = diagnosed(corridor(3000, "import os; os.kill(os.getpid(), 9)"))
    assert (reading_of(found), kinds(found, "bug")) == (("q-learning", 0.5, 0.8), [])
    assert "script-error" in kinds(found, "note") and found.moves > 40_000


def test_a_script_with_no_table_is_not_called_checked():
    found = diagnosed("import gymnasium as g\ne = g.make('CartPole-v1')\ne.reset(); e.step(0)")
    assert found.status == 2 and "No update could be checked" in summary_of(found)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.py", "cannot read missing.py"),
        (".", "not a file"),
        ("bad.ipynb", "not a Jupyter notebook"),
        ("agent.py --python no/such/python", "cannot run no/such/python"),
        ("agent.py --python ./", "is a folder"),
        ("agent.py --python false", "did not start the script"),
        ("agent.py --gamma 2", "gamma"),
        ("agent.py --max-moves 0", "max-moves"),
        ("agent.py --save agent.py", "will not overwrite"),
    ],
)
def test_bad_input_is_refused_in_one_line(arguments, cause):
    Path("agent.py").write_text("open('ran', 'w')")
    Path("bad.ipynb").write_text("[1]")
    assert cause in refusal(f"debug {arguments}")
    assert not Path("ran").exists()


def test_json_has_the_promised_keys_and_the_status_tells_of_a_bug():
    Path("agent.py").write_text(corridor().replace("+=", "="))
    ran = cli("debug agent.py --json --lang ja")
    result = json.loads(ran.out)
    exec(Path("agent.py").read_text(), names := {})
    is_solved = all(row["right"] > row["left"] for row in list(names["Q"].values())[:4])
    keys = "env", "table", "episodes", "rule", "eta", "gamma", "solved"
    assert [result[key] for key in keys] == [None, "Q", 20, "q-learning", 0.5, 0.8, is_solved]
    assert (ran.status, result["checked"]) == (1, result["moves"])
    finding = result["findings"][0]
    assert (finding["kind"], finding["level"], finding["line"]) == ("wrong-step", "bug", 10)
    assert f"At move {finding['move']} it came to" in finding["message"]
    assert finding["message"].split(" At ")[0] in cli("debug agent.py --lang en").out
    assert (result["unchecked"], len(result["algorithms"])) == ([], 1)
