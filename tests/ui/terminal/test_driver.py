"""The real program on a real pty."""

import random
import re
import shlex
import signal
import sys
import time
from pathlib import Path
from unicodedata import east_asian_width

import pytest

from maze_tui import load_run, train
from maze_tui.training.autosave import DRAFTS, RUNS
from tests.helpers import cli_json
from tests.terminal import (
    PROGRAM,
    Terminal,
    cpu_seconds,
    descendants,
    process_stat,
    take_terminal,
    tuned,
    wait_until,
)

FULL_SPEED = ("--seed", 7, "--speed", "max", "--episodes", 10**7, "--eta", 0.0003)
ESC = "\x1b"
TOUR = [
    ("eew", "N(s,a)"),
    ("i", "REINFORCE"),
    ("iw?", "this help"),
    ("?o", "stop-epsilon"),
    ("\rm", "older runs"),
    ("jjjj\r", "frozen-lake"),
    (ESC + "mkk\r", "Maze editor"),
    ("\r", "Start again"),
    ("\rc", "Race"),
    ("c\x10", "back a move"),
]


def started(*arguments, **options):
    terminal = Terminal(*arguments, **options)
    terminal.wait_for("q quit")
    return terminal


def test_the_maze_and_the_table_can_be_read_off_the_screen():
    with started("--seed", 7, "--paused") as terminal:
        assert "START" in terminal.text and "GOAL" in terminal.text
        terminal.press("g50\r", "Episode 50 ·")
        rows = re.findall(r"S\d( +[·\d].*)", "\n".join(line[39:] for line in terminal.lines))
        shown = [re.findall(r"\d\.\d{3}|·", row) for row in rows]
        pi = train(seed=7, episodes=50).pi[:8]
        assert shown == [[f"{p:.3f}" if p else "·" for p in row] for row in pi]


def test_every_move_is_animated():
    with started("--seed", 7, "--speed", 20, "--paused") as terminal:
        terminal.send(" ")
        terminal.wait_for(lambda: episode(terminal) > 1)
    # Replaying the bytes frame by frame shows what a slow reader would have missed.
    terminal.answers, seen = False, []
    for frame in bytes(terminal.received).split(b"\x1b[6n"):
        terminal.stream.feed(frame)
        seen += re.findall(r"Episode 1 · move (\d+)", terminal.text)
    assert sorted(set(map(int, seen))) == list(range(train(seed=7, episodes=1).steps + 1))


@pytest.mark.parametrize(
    ("how", "status"),
    [("q", 0), ("\x03", 130), (signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)],
)
def test_every_way_out_restores_the_terminal_and_leaves_the_result(how, status):
    with started(*FULL_SPEED) as terminal:
        terminal.watch(0.3)
        terminal.send(how) if isinstance(how, str) else terminal.process.send_signal(how)
        assert terminal.wait_for_exit() == status
        assert terminal.is_as_found() and terminal.unread_input() == b""
        assert "seed 7" in terminal.text and "S7" in terminal.text and "--resume" in terminal.text
        assert not re.search(rb"\x1b\[\?100\dh|\x1b\[>\d+u", terminal.received)
    assert load_run(RUNS.newest_first()[0]).steps > 0


@pytest.mark.parametrize("broken", ["run.RunScreen.action_step", "frame_differ.FrameDiffer.encode"])
def test_a_crash_restores_the_terminal_and_saves_the_run(broken):
    code = f"""
import signal, sys
from maze_tui.cli.main import main
from maze_tui.ui.screens import run
from maze_tui.ui.terminal import frame_differ
def spoil(*_): {broken} = lambda *_: 1 / 0
signal.signal(signal.SIGUSR1, spoil)
sys.exit(main())"""
    with started("--seed", 7, "--paused", command=[sys.executable, "-c", code]) as terminal:
        terminal.press("e", "Episode 1 · move 72")
        terminal.process.send_signal(signal.SIGUSR1)
        terminal.watch(0.2)
        terminal.send("s")
        assert terminal.wait_for_exit() == 70
        assert terminal.is_as_found() and "ZeroDivisionError" in terminal.text
    assert load_run(RUNS.newest_first()[0]).episodes == 1


def test_ctrl_z_gives_the_shell_back_and_fg_repaints():
    with Terminal(command=["bash", "--norc", "--noediting"], env={"PS1": "ready$ "}) as shell:
        shell.wait_for("ready$")
        shell.press(f"{shlex.join(PROGRAM)} --seed 7 --paused\n", "q quit")
        (pid,) = descendants(shell.process.pid)
        before = shell.text
        shell.press("\x1a", "Stopped")
        assert shell.is_as_found() and process_stat(pid)[0] == "T"
        shell.press("bg; sleep 0.3; echo $((6 * 7))\n", "42")
        assert shell.is_as_found()
        shell.press("fg\n", lambda: shell.text == before)
        shell.press("s", "move 1")
        shell.press(
            "\x1a", lambda: shell.screen.shell_screen is None and process_stat(pid)[0] == "T"
        )
        shell.send("kill %1\n")
        shell.wait_for(lambda: not process_stat(pid))
        assert shell.is_as_found()


def test_ctrl_z_with_no_shell_to_return_to_does_not_freeze_it():
    with started("--paused") as terminal:
        terminal.send("\x1a")
        terminal.wait_for(lambda: terminal.received.count(b"\x1b[?1049h") == 2)
        terminal.press("s", "move 1")


def ignore_hang_ups():
    take_terminal()
    signal.signal(signal.SIGHUP, signal.SIG_IGN)


@pytest.mark.parametrize("prepare", [take_terminal, ignore_hang_ups, None])
def test_a_dropped_link_ends_it_and_the_run_resumes(prepare):
    with started("--seed", 7, "--speed", 200, prepare=prepare) as terminal:
        terminal.wait_for(lambda: "Episode 1 ·" not in terminal.text)
        terminal.hang_up()
        assert terminal.process.wait(30) == 129
    run = load_run(RUNS.newest_first()[0])
    with started("--resume", "--paused") as terminal:
        assert episode(terminal) - run.episodes in (0, 1) and "seed 7" in terminal.text
    assert run.episodes and cli_json("train --resume") == cli_json("train --seed 7")


def test_a_dropped_link_keeps_the_draft_and_ends_the_race():
    with started() as terminal:
        terminal.press("mkk\rLJ", "no route")
        terminal.hang_up()
        terminal.process.wait(30)
    assert "| S |" in DRAFTS.newest_first()[0].read_text()
    with started("--maze", "random:16x16") as terminal:
        terminal.press("c", lambda: descendants(terminal.process.pid))
        workers = descendants(terminal.process.pid)
        terminal.hang_up()
        assert terminal.process.wait(30) == 129 and workers
        wait_until(lambda: not any(map(process_stat, workers)))


def test_paused_as_it_gathers_speed_it_is_silent_and_asleep():
    code = "from maze_tui.ui import pacer; pacer.OPENING_SECONDS = (0, 0)"
    with started("--seed", 7, command=tuned(code)) as terminal:
        terminal.wait_for("training speeds up")
        terminal.press(" ", "paused")
        terminal.wait_until_quiet()
        before = cpu_seconds(terminal.process.pid)
        assert terminal.watch(1) == 0 and cpu_seconds(terminal.process.pid) - before <= 0.02


@pytest.mark.parametrize(
    ("arguments", "word"), [(["--paused"], "paused"), (["--speed", "max"], "Solved after 4,216")]
)
def test_paused_or_finished_it_is_silent_and_asleep(arguments, word):
    with started("--seed", 7, *arguments) as terminal:
        terminal.wait_for(word)
        terminal.wait_until_quiet()
        before = cpu_seconds(terminal.process.pid)
        assert terminal.watch(1) == 0 and cpu_seconds(terminal.process.pid) - before <= 0.02


def episode(terminal):
    return int(re.search(r"Episode ([\d,]+)", terminal.lines[0])[1].replace(",", ""))


def test_a_dumb_terminal_gets_what_train_prints():
    with Terminal("--seed", 7, env={"TERM": "dumb"}) as terminal:
        assert terminal.wait_for_exit() == 0
        assert "Solved after 4,216" in terminal.text and b"ssh -t" in terminal.received
        assert b"\x1b" not in terminal.received


ANY_COLOUR = rb"\x1b\[(\d+;)*([349]\d|10\d)(;\d+)*m"
OF_256 = rb"[\[;][34]8;5;"


@pytest.mark.parametrize(
    ("arguments", "env", "wanted", "forbidden"),
    [
        ([], {"COLORTERM": "truecolor"}, OF_256, rb"[\[;][34]8;2;"),
        ([], {"TERM": "xterm"}, ANY_COLOUR, rb"[\[;][34]8;"),
        ([], {"NO_COLOR": "1"}, "┃".encode(), ANY_COLOUR),
        (["--ascii"], {}, OF_256, rb"[\x80-\xff]|\?\?"),
        ([], {"PYTHONIOENCODING": "latin-1"}, OF_256, rb"[\x80-\xff]|\?\?"),
    ],
    ids=["256 colours", "16 colours", "no colour", "ascii", "not utf-8"],
)
def test_every_screen_keeps_to_what_the_terminal_can_show(arguments, env, wanted, forbidden):
    with started("--paused", *arguments, env=env) as terminal:
        for keys, text in TOUR:
            terminal.press(keys, text)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130
        assert re.search(wanted, terminal.received)
        assert not re.search(forbidden, terminal.received)


def test_it_follows_a_resize():
    with started("--paused") as terminal:
        before = terminal.text
        for size, text in ((20, 6), "Not enough"), ((1, 1), ""), ((160, 45), "START"):
            terminal.resize(*size)
            terminal.wait_until_quiet()
            terminal.wait_for(text)
        assert "q quit" in terminal.lines[44]
        terminal.resize(80, 24)
        terminal.wait_for(lambda: terminal.text == before)


def test_pasted_text_is_not_keys_and_stray_bytes_do_no_harm():
    with started("--seed", 7, "--paused") as terminal:
        terminal.press(f"{ESC}[200~quit or reset, é{ESC}[201~s", "move 1")
        harmless = bytes([*range(0x80, 0x100), 0, 1, 2, *b"[;09~"])
        terminal.send(bytes(random.Random(0).choices(harmless, k=2000)))
        terminal.send(f"{ESC}[99999999999u{ESC}[48;0;0;0;0t{ESC}[<0;5;5M{ESC}[1;1R{ESC}[")
        terminal.watch(0.4)
        terminal.press("s", "move 2")
        terminal.press("w", "N(s,a)")
        terminal.press(ESC, "Moves to the goal")


@pytest.mark.parametrize("key", ["s", "["])
def test_esc_and_a_key_at_once_leave_the_keyboard_working(key):
    with started("--seed", 7, "--paused") as terminal:
        terminal.send(ESC + key)
        terminal.watch(0.15)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130


def test_what_a_poor_link_splits_is_not_keys():
    with started("--seed", 7, "--paused") as terminal:
        terminal.press("g3\r", "Episode 3 ·")
        for piece in ESC, "[B", f"{ESC}[", "B", f"{ESC}[20", "0~qB", f"b{ESC}", "[201~":
            terminal.send(piece)
            time.sleep(0.2)  # not `watch`: no terminal answers a query in the middle of a key
        terminal.press("s", "Episode 4 · move 1")


def test_with_no_alternate_screen_the_summary_is_on_a_clean_one():
    with started("--paused", screen={"has_alternate": False}) as terminal:
        terminal.press("s", "move 1")
        terminal.send("q")
        terminal.wait_for_exit()
        assert "--resume" in terminal.text and not re.search("GOAL|paused|quit", terminal.text)


def test_where_shapes_are_drawn_wide_it_finds_out_and_keeps_japanese():
    shapes = {c for c in map(chr, range(0xA1, 0x2700)) if east_asian_width(c) == "A"}
    Path("迷路.txt").write_text("#####\n#S.G#\n#####\n")
    with started(
        "--paused", "--maze", "迷路.txt", "--eta", 0.2, screen={"wide": shapes}
    ) as terminal:
        terminal.wait_for(lambda: shapes.isdisjoint(terminal.text) and "q quit" in terminal.text)
        assert "迷路.txt" in terminal.text and "eta 0.2" in terminal.text
        terminal.press("s?", "this help")
        terminal.press("?o", "stop-epsilon")
        assert shapes.isdisjoint(terminal.text)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130 and terminal.unread_input() == b""
        assert shapes.isdisjoint(terminal.text)


def test_an_input_method_can_be_left_on():
    with started("--seed", 7, "--paused") as terminal:
        terminal.press("ｓ", "move 1")
        terminal.press("？", "this help")
        terminal.press("？ｏ\t０．５\r", "η 0.5")
        terminal.press("\x13", "Save the run")
        terminal.press("\x11\x15迷路\u3000データ１ｑ\r", Path("迷路\u3000データ１ｑ").exists)
        terminal.press("\u3000", "running")
        terminal.send("ｑ")
        assert terminal.wait_for_exit() == 0


def test_leaving_with_keys_still_queued_for_a_dialog_is_no_crash():
    with started("--paused") as terminal:
        terminal.send("g12\x03" + "3" * 200)
        assert terminal.wait_for_exit() == 130 and terminal.is_as_found()
