"""Tracing changes nothing that a script computes or prints."""

import os
import subprocess
import sys

import pytest

from tests.debugger import grids
from tests.debugger.agents import TABLES, Agent, diagnosed, reading_of
from tests.debugger.test_own_worlds import RIGHT
from tests.debugger.test_recorder import corridor
from tests.debugger.test_rules import BOOK, GRADIENT

SHOW = """
import hashlib, pickle
for name in sorted({"Q", "V", "theta", "there"} & set(vars())):
    table = vars()[name]
    table = dict(table) if isinstance(table, dict) else getattr(table, "value", table)
    table = table.values.tolist() if hasattr(table, "columns") else table
    print(name, hashlib.md5(pickle.dumps(table)).hexdigest())
print(np.random.rand())
"""
SYNTAX = """\
import dataclasses, enum, functools, gc, weakref
class Way(enum.Enum):
    UP = 1
    DOWN = UP + 1
@dataclasses.dataclass
class Point:
    x: float = 1.0
class Noisy:
    def __getitem__(self, key): print("get", key); return 2.0
    def __setitem__(self, key, value): print("set", key, value)
    def __getattr__(self, name): print("attribute", name); raise AttributeError(name)
    def __eq__(self, other): print("compared"); return False
    def __del__(self): print("gone")
def told(value):
    print("evaluated", value)
    return value
def numbers():
    got = yield told(1)
    yield got
def scaled(x, *rest, by=2.0, **more):
    "A docstring."
    return x * by + sum(rest) + len(more)
for turn in range(3):
    table, noisy = {"a": [0.0, 1.0]}, Noisy()
    table[told("a")][told(0)] += told(0.5) * table["a"][1]
    noisy[told(1):2, ...] += told(3)
    first, *others = table["a"][0], (last := told(4)), 5
    a = table["a"][1] = b = told(7.0)
    print(table, first, others, last, a is b, told(0) and told(1), 1 < told(2) < 3)
    print(scaled(*table["a"], by=3, **{"z": 1}), scaled.__doc__, list(Way), Point())
    source = numbers()
    print(next(source), source.send(9), [x for x in range(3) if told(x)], f"{a:{turn}.2f}")
    print(functools.reduce(lambda x, y: x * y, table["a"]), max(iter([1.0, 2.0])), gc.isenabled())
    del noisy
    print("after")
    try:
        table["b"][0] = 1 / turn
    except (KeyError, ZeroDivisionError) as error:
        print(repr(error), error.__traceback__.tb_lineno)
"""
SCRIPTS = {name: getattr(grids, name) + SHOW for name in RIGHT}
SCRIPTS |= {table: Agent("lake", table).source + SHOW for table in TABLES}
SCRIPTS |= {"book": BOOK + GRADIENT + SHOW, "syntax": SYNTAX}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_seeded_script_prints_what_it_does_under_plain_python(name):
    traced = diagnosed(SCRIPTS[name]).trace.output
    plain = subprocess.run([sys.executable, "agent.py"], capture_output=True, text=True, check=True)
    assert traced == plain.stdout.splitlines() and len(traced) > 1


def test_a_fault_in_the_recorder_leaves_the_script_alone_and_the_line_unchecked():
    breaks = "import sys\nsys.modules['_maze_tui_recorder.updates'].find_tables = None\n"
    found = diagnosed(breaks + corridor(200, "print('done')"))
    assert (found.trace.output, found.status) == (["done"], 2)
    assert "maze-tui failed" in found.unchecked[0].reason()


@pytest.mark.parametrize("python", os.environ.get("OTHER_PYTHONS", "").split())
def test_other_pythons_record_the_same(python):
    found = diagnosed(corridor(), python=python)
    assert (reading_of(found), found.status) == (("q-learning", 0.5, 0.8), 0)
