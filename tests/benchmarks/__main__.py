"""python -m tests.benchmarks [NAME ...] runs the named benchmarks, or all of them."""

import compileall
import os
import sys
import tempfile
import time
from pathlib import Path

import maze_tui
from tests.benchmarks import debugging, engine, features, targets

TABLES = [
    (["", "Measured", "Target", "Met"], [*targets.TARGETS, *engine.TARGETS, *debugging.TARGETS]),
    (features.HEADINGS, features.FEATURES),
]


def print_table(headings, benchmarks):
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for benchmark in benchmarks:
        began = time.perf_counter()
        for row in benchmark():
            print("| " + " | ".join(row) + " |", flush=True)
        print(f"({benchmark.__name__}: {time.perf_counter() - began:.0f} s)", file=sys.stderr)


def main(names):
    known = [each.__name__ for _, benchmarks in TABLES for each in benchmarks]
    if not set(names) <= set(known):
        sys.exit(f"The benchmarks are: {' '.join(known)}")
    root = str(Path(__file__).parents[2])
    compileall.compile_dir(maze_tui.__path__[0], quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, PYTHONPATH=root, LANGUAGE="en")
        os.chdir(folder)
        for headings, benchmarks in TABLES:
            if chosen := [each for each in benchmarks if each.__name__ in (names or known)]:
                print_table(headings, chosen)


if __name__ == "__main__":
    main(sys.argv[1:])
