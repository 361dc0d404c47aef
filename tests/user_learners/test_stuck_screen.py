"""A user's learner that will not give the screen back, on a real pty."""

import signal
from pathlib import Path

import pytest

from maze_tui import load_run
from maze_tui.training.autosave import RUNS
from maze_tui.training.saved import peek
from tests.terminal import PROGRAM, Terminal, tuned, wait_until, wake_ups

LEARNER = """\
import time
from pathlib import Path
from maze_tui import ValueLearner

def spin():
    while True:
        try: sum(range(1000))
        except: pass

class Mine(ValueLearner):
    moves = 0

    def observe(self, move):
        self.moves += 1
        if self.moves == 4:
            Path("there").touch()
            {line}
        self.update(move, max(self.q[move.next_state]))
"""
IMPATIENT = tuned("watchdog.ALARMS_UNTIL_STUCK = 8")
NEVER_GIVES_UP = tuned("watchdog.ALARMS_UNTIL_STUCK = 10**6")
SPINS, SLEEPS, PAUSES = "spin()", "time.sleep(1000)", "breakpoint()"


def at_fourth_move(line, command=PROGRAM, **options):
    Path("mine.py").write_text(LEARNER.format(line=line))
    terminal = Terminal("--learner", "mine.py:Mine", "--speed", 20, command=command, **options)
    terminal.wait_for(Path("there").exists)
    return terminal


def kept_moves():
    return peek(RUNS.newest_first()[0]).steps


@pytest.mark.parametrize(
    ("line", "how", "status"),
    [
        (SPINS, "q", 0),
        (SPINS, signal.SIGTERM, 143),
        (SLEEPS, "\x03", 130),
        (SLEEPS, "sｑ", 0),
        (PAUSES, "q\r", 0),
        (PAUSES, "\x03", 130),
        (PAUSES, signal.SIGTERM, 143),
    ],
)
def test_every_way_out_works_and_keeps_the_run(line, how, status):
    with at_fourth_move(line, NEVER_GIVES_UP) as terminal:
        terminal.wait_for("(Pdb)" if line == PAUSES else "quit")
        terminal.send(how) if isinstance(how, str) else terminal.process.send_signal(how)
        assert terminal.wait_for_exit() == status
        assert terminal.is_as_found() and "--resume" in terminal.text
    assert kept_moves() == 3


def test_a_learner_that_is_only_slow_is_kept_where_it_stood_and_not_replayed():
    Path("mine.py").write_text(LEARNER.format(line="pass") + "        time.sleep(nap)\nnap = 0.7")
    with Terminal("--learner", "mine.py:Mine", "--speed", "max") as terminal:
        terminal.wait_for(Path("there").exists)
        terminal.send("q")
        assert terminal.wait_for_exit() == 0 and "move 0" not in terminal.text
    Path("mine.py").write_text(Path("mine.py").read_text().replace("0.7", "0"))
    assert load_run(RUNS.newest_first()[0], "mine.py:Mine").steps == 3


@pytest.mark.parametrize("line", [SPINS, PAUSES])
def test_a_dropped_link_ends_it_even_with_no_signal(line):
    with at_fourth_move(line, NEVER_GIVES_UP, prepare=None) as terminal:
        terminal.wait_for("(Pdb)" if line == PAUSES else "quit")
        terminal.hang_up()
        wait_until(lambda: terminal.process.poll() is not None)
    assert kept_moves() == 3


@pytest.mark.parametrize(
    ("line", "notice"),
    [(SLEEPS, "mine.py:17: TimeoutError"), (SPINS, "TimeoutError"), ("input()", "breakpoint()")],
)
def test_left_alone_it_is_stopped_with_its_line_and_the_screen_goes_on(line, notice):
    with at_fourth_move(line, IMPATIENT) as terminal:
        terminal.wait_for(notice)
        terminal.press("b", "move 2")


def test_breakpoint_gives_pdb_and_c_gives_the_screen_back():
    with at_fourth_move(PAUSES, IMPATIENT) as terminal:
        terminal.wait_for("(Pdb)")
        assert "mine.py" in "".join(terminal.lines) and terminal.screen.shell_screen is None
        terminal.watch(1)  # thinking at the prompt is not being stuck
        terminal.press("p self.moves * 1111\r", "4444")
        terminal.press("r\r", "--Return--")
        terminal.press("c\r", "move 6")
        terminal.press(" ", "paused")


def test_a_long_think_at_the_prompt_prints_nothing():
    many_alarms = tuned("watchdog.ALARM_SECONDS = 0.001; watchdog.ALARMS_UNTIL_STUCK = 10**6")
    with at_fourth_move(PAUSES, many_alarms) as terminal:
        terminal.wait_for("(Pdb)")
        terminal.watch(1)
        assert terminal.text.rstrip().endswith("(Pdb)")


def test_print_goes_to_a_pane_and_a_paused_screen_never_wakes():
    with at_fourth_move(r"print('\x1b[2J[b]seen', self.moves)") as terminal:
        terminal.wait_for(r"\x1b[2J[b]seen 4")
        terminal.press(" ", "paused")
        terminal.wait_until_quiet()
        before = wake_ups(terminal.process.pid)
        assert terminal.watch(0.5) == 0 and wake_ups(terminal.process.pid) == before
