"""Breaking out of a user's code, whatever it does to stay."""

import signal
import sys
import time
import traceback
from contextlib import contextmanager

import pytest

from maze_tui.user_learners.interrupting import break_out, interruptible

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
STUCK = """
import contextlib, time

def loops():
    while True: pass

def sleeps():
    time.sleep(1000)

def catches_everything():
    while True:
        try: sum(range(1000))
        except: pass

def catches_everything_thrice():
    while True:
        try:
            while True:
                with contextlib.suppress(BaseException): catches_everything()
        except BaseException: continue

def sleeps_again():
    try: sleeps()
    finally: time.sleep(1000)

def returns_anyway():
    try: sleeps()
    except: return 1
"""
MINE = {}
exec(compile(STUCK, "mine.py", "exec"), MINE)
WAYS = [name for name in MINE if f"def {name}(" in STUCK]


@contextmanager
def signalled_soon(handle):
    before = signal.signal(signal.SIGALRM, lambda number, frame: handle())
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize("way", WAYS)
def test_one_signal_gets_out_and_leaves_no_tracing_on(way):
    with (
        signalled_soon(lambda: break_out({"mine.py"}, TimeoutError())),
        pytest.raises(TimeoutError) as caught,
    ):
        MINE[way]()
    assert way in [frame.name for frame in traceback.extract_tb(caught.tb)]
    assert sys.gettrace() is None


def test_our_own_code_finishes_and_the_users_next_call_is_stopped():
    done = []
    with (
        interruptible({"mine.py"}) as interrupt,
        signalled_soon(lambda: interrupt(KeyboardInterrupt())),
        pytest.raises(KeyboardInterrupt),
    ):
        time.sleep(0.1)
        done.append("ours")
        MINE["catches_everything"]()
    assert done == ["ours"] and sys.gettrace() is None


def test_an_interrupt_that_was_not_needed_ends_with_its_block():
    with interruptible({"mine.py"}) as interrupt:
        interrupt(KeyboardInterrupt())
    interrupt(KeyboardInterrupt())
    assert eval(compile("6 * 7", "mine.py", "eval")) == 42
