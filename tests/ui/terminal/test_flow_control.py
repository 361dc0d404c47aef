"""The real program behind a link that stalls, or loses the terminal's answers."""

from pathlib import Path

from maze_tui import load_run
from tests.terminal import Terminal, cpu_seconds, tuned, wait_until
from tests.ui.terminal.test_driver import ESC, FULL_SPEED, episode, started


def test_a_stalled_link_queues_no_frames_and_training_goes_on():
    with started(*FULL_SPEED) as terminal:
        terminal.watch(0.3)
        terminal.rate, before = 0, episode(terminal)
        terminal.watch(2)
        assert len(terminal.buffered) < 1500
        cpu = cpu_seconds(terminal.process.pid)
        terminal.wait_for(lambda: cpu_seconds(terminal.process.pid) > cpu + 0.2)
        terminal.rate = 2000
        terminal.press(" ", "paused")
        terminal.wait_for(lambda: episode(terminal) > before)


def test_training_does_not_wait_for_a_terminal_that_reads_nothing():
    with Terminal(
        "--speed", "max", "--episodes", 200_000, "--save", "run", size=(1000, 300), answers=False
    ) as terminal:
        wait_until(lambda: cpu_seconds(terminal.process.pid) > 1)
        terminal.send("\x13")
        wait_until(Path("run").exists)
        assert load_run("run").episodes > 0


def test_answers_that_come_late_do_not_leak_into_the_shell():
    with started(*FULL_SPEED) as terminal:
        terminal.watch(0.3)
        terminal.rate = 0
        terminal.watch(0.5)
        terminal.send("q")
        terminal.watch(0.5)
        terminal.rate = None
        assert terminal.wait_for_exit() == 0 and terminal.unread_input() == b""


def test_a_terminal_that_answers_nothing_still_works():
    with started(*FULL_SPEED, answers=False) as terminal:
        terminal.wait_for(lambda: len(terminal.received) > 6000)
        terminal.press(" ", "paused")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0 and terminal.is_as_found()


def test_lost_answers_do_not_freeze_the_screen():
    with started(*FULL_SPEED, command=tuned("flow_control.PROBE_SECONDS = 0.5")) as terminal:
        terminal.watch(0.3)
        terminal.answers = False
        terminal.wait_until_quiet()
        terminal.answers, frozen_at = True, episode(terminal)
        terminal.wait_for(lambda: episode(terminal) > frozen_at, timeout=15)
        terminal.press(" ", "paused")


def test_quitting_in_a_long_stall_leaks_no_answers():
    command = tuned("flow_control.PROBE_SECONDS = 0.02; driver.FIRST_ANSWER_SECONDS = 0.3")
    with started(*FULL_SPEED, command=command) as terminal:
        terminal.watch(0.3)
        terminal.rate = 0
        terminal.wait_for(lambda: terminal.buffered.count(b"\x1b[6n") > 20, timeout=15)
        terminal.send("q")
        terminal.watch(0.5)
        terminal.rate = None
        assert terminal.wait_for_exit() == 0 and terminal.unread_input() == b""


def test_the_first_frame_does_not_wait_for_the_answer_nor_does_it_leak():
    with started("--paused", answers=False) as terminal:
        terminal.send("q")
        terminal.watch(0.3)
        terminal.send(f"{ESC}[1;5R")
        assert terminal.wait_for_exit() == 0 and terminal.unread_input() == b""
