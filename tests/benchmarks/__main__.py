"""python -m tests.benchmarks [NAME ...] prints the tables of docs/performance.md."""

import compileall
import os
import sys
import tempfile

import maze_tui
from tests.benchmarks.features import HEADINGS, features
from tests.benchmarks.targets import TARGETS


def table(headings, benchmarks):
    chosen = [each for each in benchmarks if each.__name__ in sys.argv or not sys.argv[1:]]
    if chosen:
        print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for benchmark in chosen:
        for row in benchmark():
            print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        os.chdir(state)
        compileall.compile_dir(maze_tui.__path__[0], quiet=1)  # as installing does
        table(["", "Measured", "Target", "Met"], TARGETS)
        table(HEADINGS, [features])
