"""The screen follows a script while it runs, and runs it again."""

from pathlib import Path

from tests.debugger import grids
from tests.terminal import Terminal

# It trains until the test lets it end.
ENDLESS = grids.Q_LEARNING.replace(
    "for episode in range(120):",
    "import os, time\nwhile not os.path.exists('end'):\n    time.time(), time.sleep(0.002)",
)


def debugging(source, *options):
    Path("agent.py").write_text(source)
    return Terminal("debug", "agent.py", *options)


def test_the_screen_opens_while_the_script_runs_and_plays_and_q_ends_both():
    with debugging(ENDLESS, "--save", "it.mazerun") as terminal:
        terminal.wait_for("still running")
        terminal.wait_for("move 4")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0 and terminal.is_as_found()
        assert "The script was interrupted." in terminal.text and Path("it.mazerun").exists()


def test_a_late_crash_comes_to_the_screen():
    with debugging(ENDLESS + "1 / 0\n") as terminal:
        terminal.wait_for("still running")
        Path("end").touch()
        terminal.wait_for("ZeroDivisionError")
        terminal.send("q")
        assert terminal.wait_for_exit() == 1


def test_a_script_that_asks_gets_the_keyboard_and_then_the_screen_comes_back():
    with debugging(ENDLESS + "open('answer', 'w').write(input('Name? '))\n") as terminal:
        terminal.wait_for("still running")
        Path("end").touch()
        terminal.wait_for("Name?")
        terminal.press("sq\r", "q quit")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0 and Path("answer").read_text() == "sq"


def test_r_runs_the_file_as_it_now_is_and_says_what_went_away():
    with debugging(grids.Q_LEARNING.replace("r + gamma", "r - gamma")) as terminal:
        terminal.wait_for("Finding 1 of 1")
        terminal.press("r", "No finding went away.")
        Path("agent.py").write_text("(")
        terminal.press("r", "SyntaxError")
        Path("agent.py").write_text("# mended\n" + grids.Q_LEARNING)
        terminal.press("r", "Gone: wrong-target (agent.py:23).")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0 and "solves the task" in " ".join(
            terminal.text.split()
        )


def test_a_saved_recording_resumes_where_it_was_left_and_r_runs_no_code():
    with debugging(grids.Q_LEARNING.replace("r + gamma", "r - gamma")) as terminal:
        terminal.wait_for("Finding 1 of 1")
        terminal.press("g7\r", "Episode 7 ")
        terminal.send("q")
        terminal.wait_for_exit()
    Path("agent.py").write_text("open('ran', 'w')")
    with Terminal("--resume") as terminal:
        terminal.wait_for("Episode 7 ")
        terminal.press("r", "Episode 1 · move 0")
        assert not Path("ran").exists()
