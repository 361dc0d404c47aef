"""`debug` leaves the user's files untouched, or as plain Python would, and nothing running."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from maze_tui.debugger import launch, open_saved, process
from maze_tui.debugger.report import summary
from tests.debugger.agents import diagnosed
from tests.debugger.test_recorder import corridor
from tests.helpers import cli, needs, refusal
from tests.terminal import PROGRAM, Terminal, process_stat, wait_until

READY = "open('ready', 'w').close()\n"
WORKER = """\
import multiprocessing, os, pathlib
def spin():
    while True: pass
worker = multiprocessing.get_context('fork').Process(target=spin, daemon=True)
worker.start()
pathlib.Path('pids.new').write_text(f'{os.getpid()} {worker.pid}')
os.rename('pids.new', 'pids')
"""


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(launch, "MOST_MOVES", 300)


def under_plain_python(source, file):
    Path("plain").mkdir()
    subprocess.run([sys.executable, "-c", source], cwd="plain", check=True)
    return Path("plain", file).read_bytes()


def started(source, *options, **streams):
    """The command, once the script has made the file `ready`."""
    Path("agent.py").write_text(source)
    command = [*PROGRAM, "debug", "agent.py", *options]
    running = subprocess.Popen(command, start_new_session=True, **streams)
    wait_until(Path("ready").exists)
    return running


def are_all_gone():
    return not any(process_stat(int(pid)) for pid in Path("pids").read_text().split())


@pytest.mark.parametrize(
    "source",
    [
        "out = open('result', 'w')\n" + corridor(60, "out.write(str(Q)); out.close()"),
        corridor(60).replace(
            "    state = (0, 0)", "    state = (0, 0); print(Q, file=open('result', 'w'))"
        ),
        "import os; os.system('echo > result')\n"
        + corridor(60, "os.system(f'echo {episode} > result')"),
        "import ctypes; out = ctypes.CDLL(None).creat(b'result', 0o644)\n"
        + corridor(60, "import os; os.write(out, b'whole')"),
    ],
    ids=["held open", "checkpoints", "by another process", "from C"],
)
def test_the_default_limit_does_not_stop_a_script_that_has_begun_to_write(source, small_limit):
    found = diagnosed(source)
    assert Path("result").read_bytes() == under_plain_python(source, "result")
    assert (len(found.trace.moves), found.trace.ending["how"], found.status) == (300, "moves", 0)
    assert "ran on unrecorded" in summary(found)[0]


def test_the_default_limit_stops_one_that_has_not_before_it_can(small_limit):
    Path("result").write_text("last week's")
    Path("helper.py").write_text("")  # its bytecode is no file of the user's
    endless = f"import helper\ntry:\n    while True: exec({corridor()!r})\n"
    found = diagnosed(endless + "finally:\n    open('result', 'w')")
    assert (found.trace.ending["how"], Path("result").read_text()) == ("moves", "last week's")


def test_an_error_after_the_recording_is_full_is_still_found(small_limit):
    found = diagnosed(READY + corridor(60, "1 / 0"))
    assert (found.findings[0].kind, found.status) == ("script-error", 1)


def test_a_limit_that_was_asked_for_ends_a_writing_script_as_ctrl_c_would():
    source = (
        f"log = open('log', 'w')\ntry:\n    exec({corridor(60)!r})\nfinally:\n    log.write('kept')"
    )
    found = diagnosed(source, most_moves=100)
    assert (found.trace.ending["how"], Path("log").read_text()) == ("moves", "kept")


def test_and_then_kills_one_that_will_not_end_with_all_that_it_started(monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.2)
    source = WORKER + f"while True:\n    try: exec({corridor()!r})\n    except BaseException: pass"
    assert diagnosed(source, most_moves=100).trace.ending["how"] == "moves"
    wait_until(are_all_gone)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_runs_the_scripts_finally_to_its_end(send):
    last_words = "time.sleep(0.3); open('result', 'w').write('saved')"
    waits = f"import time\ntry:\n    {READY}    while True: pass\nfinally:\n    {last_words}"
    with started(corridor(more=waits), "--json", stdout=subprocess.PIPE) as running:
        send(running.pid, signal.SIGINT)
        result = json.loads(running.communicate(timeout=30)[0])
    assert (result["stopped_by"], result["episodes"]) == ("interrupted", 20)
    assert Path("result").read_text() == "saved"


def test_the_third_ctrl_c_kills_a_script_that_ignores_them():
    deaf = f"import signal; signal.signal(2, lambda *a: open('heard', 'a').write('.'))\n{READY}"
    Path("heard").touch()
    with started(corridor(more=deaf + "while True: pass"), "--json", stdout=subprocess.PIPE) as run:
        for heard in "", ".", "..":
            wait_until(lambda heard=heard: Path("heard").read_text() == heard)
            run.send_signal(signal.SIGINT)
        assert json.loads(run.communicate(timeout=30)[0])["stopped_by"] == "interrupted"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("options", [(), ("--save", "kept")])
def test_a_signal_or_a_dropped_link_keeps_the_recording(number, options):
    with started(WORKER + corridor(more=READY + "while True: pass"), *options) as running:
        running.send_signal(number)
        assert running.wait(30) == 128 + number
    (file,) = [Path("kept")] if options else Path("state").rglob("*.mazerun")
    assert len(open_saved(file).curve.moves) == 20
    wait_until(are_all_gone)


def test_a_recording_that_save_refuses_is_kept_in_the_automatic_saves():
    for episodes in 20, 30:
        Path("agent.py").write_text(corridor(episodes))
        ran = cli("debug agent.py --save kept")
    assert (ran.status, len(open_saved("kept").curve.moves)) == (2, 20)
    assert "30 episodes" in ran.out and "30 episodes" in cli("train --resume").out


def test_nothing_outlives_a_kill_9():
    with started(WORKER + READY + "while True: pass") as running:
        running.kill()
    wait_until(are_all_gone)


def test_a_process_that_the_script_leaves_running_may_finish():
    diagnosed("import subprocess; subprocess.Popen('sleep 2.5; touch done', shell=True)")
    wait_until(Path("done").exists)


def test_ctrl_z_stops_the_script_too_and_fg_wakes_it():
    with started(WORKER + READY + "while True: pass") as running:
        script = int(Path("pids").read_text().split()[0])
        running.send_signal(signal.SIGTSTP)
        wait_until(lambda: process_stat(script)[0] == process_stat(running.pid)[0] == "T")
        running.send_signal(signal.SIGCONT)
        wait_until(lambda: process_stat(script)[0] != "T")
        running.terminate()


@pytest.mark.parametrize(
    ("before", "pause", "is_skipped"),
    [
        ("", "time.sleep(0.4)", True),
        (READY, "time.sleep(0.4)", False),
        ("deadline = time.time() + 1\n", "time.sleep(0.4)", False),
        ("import stopwatch\n", "time.sleep(0.4)", False),
        ("class Own: pause = time.sleep\n", "Own().pause(0.4)", True),
        ("", "t = threading.Thread(target=lambda: time.sleep(0.4)); t.start(); t.join()", False),
    ],
    ids=[
        "only to be watched",
        "after writing",
        "against a clock",
        "a clock in a module",
        "as an attribute",
        "in a thread",
    ],
)
def test_a_pause_is_skipped_only_if_nothing_could_tell(before, pause, is_skipped):
    pause = pause.replace("0.4", "1000") if is_skipped else pause
    clock = "os.times().elapsed"
    Path("stopwatch.py").write_text("import time; began = time.time()")
    source = f"import os, threading, time\n{before}began = {clock}\n{pause}\nprint({clock} - began)"
    took = float(diagnosed(source).trace.output[-1])
    assert took < 100 if is_skipped else took > 0.35


def test_nothing_goes_to_the_temp_folder_however_much_is_printed(monkeypatch):
    Path("temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temp").absolute()))
    floods = "import os\nfor n in range(3000): print('x' * 9999)\nprint(os.listdir('temp'))"
    Path("agent.py").write_text(corridor(more=floods))
    ran = subprocess.run([*PROGRAM, "debug", "agent.py"], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.splitlines()[-1].strip()) == (0, "[]")


def test_os_exit_loses_no_move_and_no_update():
    whole, cut = diagnosed(corridor()), diagnosed(corridor(more="import os; os._exit(0)"))
    assert cut.trace.writes.tobytes() == whole.trace.writes.tobytes()
    assert (cut.moves, cut.trace.ending["how"]) == (whole.moves, "finished")


def test_a_script_that_asks_is_seen_and_answered():
    Path("agent.py").write_text("print('1) cliff'); n = input('> ')\n" + corridor("int(n)"))
    with Terminal("debug", "agent.py", "--report") as terminal:
        terminal.wait_for("1) cliff\n>")
        terminal.press("7\n", "7 episodes")


def test_so_is_each_later_question_even_while_a_thread_prints():
    fingerprints = "while True: print(end=''); print('.', end=''); threading.Event().wait(0.05)"
    thread = f"threading.Thread(target=exec, args=({fingerprints!r}, vars()), daemon=True)"
    source = f"import threading\n{thread}.start()\n"
    Path("agent.py").write_text(
        f"{source}for n in range(3):\n exec({corridor(900)!r}); input(f'more {{n}}?')"
    )
    with Terminal("debug", "agent.py", "--report") as terminal:
        for number in range(3):
            terminal.wait_for(f"more {number}?")
            terminal.send("\n")
        terminal.wait_for("It made 3 runs")


def test_training_in_a_thread_that_is_not_joined_is_recorded_to_its_end():
    starts = f"import threading; threading.Timer(0.2, exec, ({corridor(200)!r}, {{}})).start()"
    assert len(diagnosed(starts).trace.episodes) == 200


def test_a_new_folder_counts_as_writing(small_limit):
    diagnosed("import os; os.mkdir('run1')\n" + corridor(60, "open('run1/Q', 'w')"))
    assert Path("run1/Q").exists()


def test_a_breakpoint_gives_pdb_even_while_lines_are_traced():
    stops = "        if episode == 0 and state == (0, 0): breakpoint()\n        state = after"
    Path("agent.py").write_text(corridor().replace("        state = after", stops))
    with Terminal("debug", "agent.py", "--report") as terminal:
        terminal.wait_for("(Pdb)")
        terminal.press("p 6 * 7\n", "42")
        terminal.press("q\ny\n", "interrupted")
        assert "Bug" not in terminal.text


@pytest.mark.parametrize(
    "kernel", [{"JPY_PARENT_PID": "1"}, {"TERM": "xterm-color", "GIT_PAGER": "cat"}]
)
def test_under_a_notebooks_bang_it_prints_the_report_and_waits_for_no_key(kernel):
    Path("agent.py").write_text(corridor(more="import sys; sys.stdin.read()"))
    with Terminal("debug", "agent.py", env=kernel) as terminal:
        assert terminal.wait_for_exit() == 0 and "followed" in terminal.text


@pytest.mark.parametrize("target", ["agent.py", "./link.py", "data.csv -- data.csv"])
def test_no_input_is_overwritten_even_by_force(target):
    Path("agent.py").write_text(corridor())
    Path("data.csv").write_text("1,2")
    Path("link.py").symlink_to("agent.py")
    assert "named twice" in refusal(f"debug agent.py --force --save {target}")
    assert (Path("agent.py").read_text(), Path("data.csv").read_text()) == (corridor(), "1,2")


@needs("matplotlib")
@pytest.mark.parametrize(("display", "lines"), [({"DISPLAY": ":9"}, "0"), ({}, "1")])
def test_show_leaves_the_figures_as_plain_python_would(display, lines, monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND":
        monkeypatch.delenv(name, raising=False)
    for name, value in display.items():
        monkeypatch.setenv(name, value)
    source = "import matplotlib.pyplot as p; p.plot([1]); p.show(); print(len(p.gca().lines))"
    assert diagnosed(source).trace.output[-1] == lines
