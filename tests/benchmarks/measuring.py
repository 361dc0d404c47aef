"""What the benchmarks share."""

import os
import subprocess
import sys
import time

from tests.terminal import PROGRAM, Terminal, tuned

NAIVE, EMPTY, STOCK = (
    [sys.executable, "-m", f"tests.benchmarks.{name}_app"] for name in ("naive", "empty", "stock")
)
PLAIN = [*STOCK, "--plain"]
# Textual's own driver drops no frame of a glide, so beside it ours must not either.
EVERY_FRAME = tuned(
    "flow_control.BYTES_PER_SECOND = flow_control.WINDOW_BYTES = flow_control.SLOW_SECONDS = 10**9"
)


def row(name, measured, target, is_met):
    return name, measured, target, "yes" if is_met else "NO"


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def started(*arguments, keys="", settle=0.5, **options):
    terminal = Terminal(*arguments, **options)
    terminal.wait_for("quit")
    terminal.send(keys)
    terminal.watch(settle)
    return terminal


def command(*arguments, statuses=(0,)):
    """Runs the program. Returns its seconds, and its peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen([*PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in statuses, arguments
    return time.perf_counter() - began, usage.ru_maxrss / 1000
