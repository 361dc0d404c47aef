"""The sampler for compiled code."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from maze_tui.learners.base import Learner
from maze_tui.learners.updates import Entry
from maze_tui.training.compiled.containers import GrowingArray

POLICY = -1  # in place of an offset: π may be worked out, rather than stored


class ArraySampler:
    """What stands in for `Sampler` in compiled code, which cannot look up a table by its name.

    It moves the learner's tables into one array, in which each entry has an offset.
    """

    def __init__(self, learner: Learner, entries: Sequence[Entry]) -> None:
        self.learner, self.values = learner, GrowingArray(np.zeros(0))
        self.states = np.array([entry.state for entry in entries], dtype=int)
        self.actions = np.array([entry.action for entry in entries], dtype=int)
        self.offsets = np.full(len(entries), POLICY)
        self.row: Any = np.zeros(learner.maze.action_count)
        tables = {name: getattr(learner, held) for name, held in learner.table_attributes.items()}
        self.memory = np.concatenate([np.zeros(0), *map(np.ravel, tables.values())])
        start = 0
        for name, table in tables.items():
            view = self.memory[start : start + table.size].reshape(table.shape)
            setattr(learner, learner.table_attributes[name], view)
            for index, entry in enumerate(entries):
                if entry.table == name:
                    self.offsets[index] = start + entry.state * table[0].size + entry.action
            start += table.size

    def sample(self) -> None:
        for index in range(len(self.offsets)):
            if self.offsets[index] == POLICY:
                row = self.learner.policy_into(self.states[index], self.row)
                self.values.append(row[self.actions[index]])
            else:
                self.values.append(self.memory[self.offsets[index]])
