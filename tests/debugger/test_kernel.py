"""%%maze_debug checks a cell in IPython's own shell, and leaves nothing of itself behind."""

import json
import subprocess
import sys

from tests.debugger import grids
from tests.debugger.agents import diagnosed
from tests.helpers import needs

pytestmark = needs("IPython")
SHELL = """\
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
shell.display_formatter.active_types = ["text/plain"]
for cell in json.load(sys.stdin):
    shell.run_cell(cell, store_history=True)
    print("=" * 9)
"""
LEARN = """\
def learn(Q, s, a, r, s2):
    best = max(Q[s2][b] for b in MOVES)
    Q[s][a] += alpha * (r + gamma * best - Q[s][a])
"""
TRAIN = """\
random.seed(0)
Q = defaultdict(lambda: defaultdict(lambda: 0.0))
for episode in range(100):
    s, done = START, False
    while not done:
        a = random.choice("URDL") if random.random() < 0.3 else max(MOVES, key=lambda b: Q[s][b])
        s2, r, done = step(s, a)
        learn(Q, s, a, r, s2)
        s = s2
Q[START]["U"]
"""


def outputs(*cells):
    cells = json.dumps(["%load_ext maze_tui", *cells])
    ran = subprocess.run([sys.executable, "-c", SHELL], input=cells, text=True, capture_output=True)
    assert not ran.stderr
    return [" ".join(each.split()) for each in ran.stdout.split("=" * 9)[1:]]


def test_a_bug_in_an_earlier_cells_function_is_found_and_goes_once_mended():
    wrong, magic = LEARN.replace("Q[s2][b]", "Q[s][b]"), "%%maze_debug\n" + TRAIN
    magic_once = magic.replace("while not done", "for t in range(30)")
    printed = outputs(grids.WORLD, wrong, magic_once, LEARN, magic, TRAIN)
    assert "Bug (wrong-target) In[3]:2: `Q[s][b]`" in printed[2]
    assert "Bug" not in printed[4] and "solves the task" in printed[4]
    assert "0█ → → → +10█" in printed[4]
    assert printed[4].split()[-1] == printed[5].split()[-1] != "0.0"  # its value, traced or not


def test_no_hook_stays_in_the_users_functions():
    both = "pair = (lambda: 1), (lambda: 2)\n"
    look = "print([f.__code__.co_names for f in (learn, Q.default_factory)], Q[9][9])"
    printed = outputs(
        grids.WORLD, LEARN, f"%%maze_debug\n{both}{TRAIN}", look, "%%maze_debug\npair[1]()"
    )
    assert printed[3] == "[('max', 'MOVES', 'alpha', 'gamma'), ('defaultdict',)] 0.0"
    assert printed[4].endswith(": 2")


def test_an_error_is_reported_at_its_line_and_then_raised():
    (printed, _rest) = outputs("%%maze_debug\nx = 1\nx / 0")
    assert (
        "In[2]:3: the script stopped with ZeroDivisionError" in printed and "Traceback" in printed
    )


def test_a_notebook_with_the_magic_is_checked_from_the_shell_like_any_other():
    texts = ["%load_ext maze_tui", grids.WORLD + LEARN, "%%maze_debug\n" + TRAIN]
    cells = [{"cell_type": "code", "source": text} for text in texts]
    found = diagnosed(json.dumps({"cells": cells}), name="lab.ipynb")
    assert (found.status, found.episodes) == (0, 100)
