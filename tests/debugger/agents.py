"""Agents as students write them, put together from parts, so that any part can be changed."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import dedent, indent

import pytest

from maze_tui.debugger.diagnosis import Diagnosis
from maze_tui.debugger.findings import Stated
from maze_tui.debugger.launch import record_script
from maze_tui.debugger.report import sentences_of, summary

# How a table is made, how an entry is written, and how a row is read. V is the first value.
TABLES = {
    "array": ("np.full((S, A), V)", "Q[{0}, {1}]", "list(Q[{0}])"),
    "float32": ("np.full((S, A), V, dtype=np.float32)", "Q[{0}][{1}]", "list(Q[{0}])"),
    "transposed": ("np.full((A, S), V)", "Q[{1}, {0}]", "list(Q[:, {0}])"),
    "lists": ("[[V] * A for _ in range(S)]", "Q[{0}][{1}]", "Q[{0}]"),
    "dict of arrays": ("defaultdict(lambda: np.full(A, V))", "Q[{0}][{1}]", "list(Q[{0}])"),
    "dict of pairs": ("defaultdict(lambda: V)", "Q[{0}, {1}]", "[Q[{0}, b] for b in range(A)]"),
    "dict of dicts": (
        "defaultdict(lambda: dict.fromkeys(range(A), V))",
        "Q[str({0})][{1}]",
        "list(Q[str({0})].values())",
    ),
}
WORLDS = {
    "cliff": ('gym.make("CliffWalking-v1", max_episode_steps=100)', 25, 0.0),
    "lake": ('gym.make("FrozenLake-v1")', 200, 0.5),
    "taxi": ('gym.make("Taxi-v4")', 25, 0.0),
    "blackjack": ('gym.make("Blackjack-v1")', 1500, 0.0),
}
HOMES = ("global", "local", "attribute")

_HEAD = """\
import random, time
from collections import defaultdict
import gymnasium as gym
import numpy as np

random.seed(1)
np.random.seed(1)
env = {env}
env.reset(seed=1)
S, A, V = getattr(env.observation_space, "n", 0), int(env.action_space.n), {value}
"""
_BODY = """\
Q = {table}
alpha, gamma, epsilon = 0.3, 0.9, 0.2
{setup}
def choose(s):
    if {explores}:
        return random.randrange(A)
    row = {choices}
    return random.choice([b for b in range(A) if row[b] == {greedy}(row)])

for episode in range({episodes}):
    {each_episode}
    {reset}
    a = choose(s)
    while True:
        s2, r, ended, cut, info = env.step(a)
        {after_step}
        {early_choice}
        ahead = {ahead}
        target = {target}
        {update}  # the update
        {after_update}
        {advance}
        if ended or cut:
            break
    {after_episode}
{finish}
"""
Q_LEARNING = {
    "setup": "",
    "explores": "random.random() < epsilon",
    "choices": "ROW(s)",
    "greedy": "max",
    "each_episode": "",
    "reset": "s, info = env.reset()",
    "after_step": "",
    "early_choice": "",
    "ahead": "max(ROW(s2))",
    "target": "r + gamma * ahead * (not ended)",
    "update": "AT(s, a) += alpha * (target - AT(s, a))",
    "after_update": "",
    "advance": "s, a = s2, choose(s2)",
    "after_episode": "",
    "finish": "",
}
SARSA = {"early_choice": "a2 = choose(s2)", "ahead": "AT(s2, a2)", "advance": "s, a = s2, a2"}


@dataclass(frozen=True)
class Agent:
    """AT(s, a) and ROW(s) in a part stand for the table's own spelling."""

    world: str = "cliff"
    table: str = "array"
    home: str = "global"
    parts: dict = field(default_factory=dict)

    def but(self, **parts):
        return replace(self, parts=self.parts | parts)

    @property
    def source(self):
        (made, entry, row), (env, episodes, value) = TABLES[self.table], WORLDS[self.world]
        parts = {"table": made, "episodes": episodes, "env": env, "value": value}
        parts |= Q_LEARNING | self.parts
        body = re.sub(
            r"^( *)\{(\w+)\}",
            lambda m: indent(dedent(parts[m[2]]).strip(), m[1]),
            _BODY,
            flags=re.M,
        )
        body = re.sub(r"\{(\w+)\}", lambda m: str(parts[m[1]]), body).replace("TABLE", made)
        body = body.replace("EPISODES", str(parts["episodes"]))
        body = re.sub(r"AT\((\w+), (\w+)\)", lambda m: entry.format(*m.groups()), body)
        body = re.sub(r"ROW\((\w+)\)", lambda m: row.format(m[1]), body)
        if self.home == "local":
            body = f"def train():\n{indent(body, '    ')}\ntrain()\n"
        elif self.home == "attribute":
            body = indent(re.sub(r"\bQ\b", "self.q", body), " " * 8)
            body = f"class Agent:\n    def train(self):\n{body}\nagent = Agent()\nagent.train()\n"
        return _HEAD.format(**parts) + body

    def line_of(self, text):
        return line_of(self.source, text)


def line_of(source, text):
    return next(n for n, line in enumerate(source.splitlines(), 1) if text in line)


def diagnosed(script, stated=None, name="agent.py", **options):
    source = script.source if isinstance(script, Agent) else dedent(script)
    for module in "gymnasium", "pandas":
        if f"import {module}" in source:
            pytest.importorskip(module)
    Path(name).write_text(source)
    return Diagnosis(record_script(Path(name), **options), stated or Stated())


def kinds(diagnosis, level=None):
    return [each.kind for each in diagnosis.findings if level in (None, each.level)]


def bugs(diagnosis):
    """The kind and the line of each."""
    return [(each.kind, each.site.line) for each in diagnosis.findings if each.level == "bug"]


def reading_of(diagnosis):
    """The first algorithm's rule, η and γ."""
    algorithm = diagnosis.checked[0].algorithm
    return algorithm.rule, algorithm.etas and algorithm.etas[0], algorithm.gamma


def messages(diagnosis):
    return [" ".join(sentences_of(diagnosis, each)) for each in diagnosis.findings]


def summary_of(diagnosis):
    return " ".join(summary(diagnosis))
