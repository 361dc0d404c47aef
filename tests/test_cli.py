"""The command line, and the library beside it."""

import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import maze_tui
from maze_tui.training import stopping
from tests.helpers import cli, cli_json, refusal
from tests.terminal import PROGRAM, Terminal


def test_json_describes_the_run_that_the_library_makes():
    run = maze_tui.train(seed=7)
    assert cli_json("train --seed 7") == {
        "seed": 7,
        "episodes": run.episodes,
        "steps": sum(run.curve.moves),
        "solved": True,
        "stopped_by": "rule",
        "pi": run.pi.tolist(),
        "route": [0, 3, 4, 7, 8],
        "last_episode": [0, 3, 4, 7, 8],
        "expected_steps": pytest.approx(4.15, abs=0.02),
        "shortest_steps": 4,
        "value": pytest.approx(-4.15, abs=0.02),
        "optimal_value": -4,
    }


def test_stepping_move_by_move_gives_the_same_run():
    run = maze_tui.Run(seed=7, episodes=40)
    assert len(list(run)) == run.steps
    assert run.pi.tolist() == cli_json("train --seed 7 --episodes 40")["pi"]


def test_a_run_without_a_seed_can_be_repeated():
    first = cli_json("train --episodes 20")
    assert cli_json(f"train --episodes 20 --seed {first['seed']}") == first


def test_train_prints_the_table_the_episode_and_the_explanation():
    out = cli("train --moves DRDR --episodes 1 --explain").out
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert "S0 - 0.494 0.506 -" in rows and "Last episode, 4 moves: 0 3 4 7 8" in rows
    assert "down 1 0.500000 0.500000 0.125000 1.000000 1.012500 0.500000 0.506250" in rows
    explained = cli_json("train --moves drdr --episodes 1 --explain")["explain"]
    assert [each["state"] for each in explained] == [0, 3, 4, 7]


def test_a_count_overrides_the_stop_rule():
    result = cli_json("train --seed 7 --episodes 6000")
    assert (result["episodes"], result["stopped_by"]) == (6000, "episodes")
    assert "Stopped after 0 episodes" in cli("train --episodes 0").out
    assert cli_json("train --learner random-walk")["episodes"] == 1


def test_an_endless_policy_is_null_in_json():
    result = cli_json("train --seed 1 --eta 1000 --max-moves 1000")
    assert (result["stopped_by"], result["solved"], result["expected_steps"]) == (
        "stall",
        False,
        None,
    )


def test_the_limit_ends_the_books_rule_on_a_large_maze_with_advice(monkeypatch):
    monkeypatch.setattr(stopping, "MOVE_LIMIT", 200_000)
    assert cli_json("train --maze random:16x16 --seed 1")["stopped_by"] == "limit"
    out = " ".join(cli("train --maze random:16x16 --seed 1").out.split())
    assert "does not scale" in out and "q-learning" in out


def test_csv_has_a_row_for_each_episode():
    result = cli_json("train --moves drdr --episodes 30 --csv out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert rows[0] == {"episode": "1", "steps": "4", "return": "-4", "change": "0.04865506"}
    assert (len(rows), sum(int(row["steps"]) for row in rows)) == (30, result["steps"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train --eta -1", "eta must be"),
        ("train --eta -1e-3", "eta must be"),
        ("train --eta nan", "eta must be"),
        ("train --beta inf", "beta must be"),
        ("--eta x", "eta must be"),
        ("--speed 0", "speed"),
        ("train --stop-epsilon -1", "stop-epsilon"),
        ("train --max-moves 0", "max-moves"),
        ("train --episodes 1.5", "whole number"),
        ("train --seed -1", "seed"),
        ("train --learner magic", "unknown learner 'magic'"),
        ("train --rule divide", "add, subtract"),
        ("train --epsilon 0.1", "policy-gradient has no option epsilon"),
        ("train --learner sarsa --planning-steps 3", "no option planning-steps"),
        ("train --learner q-learning --eta 2", "from 0 to 1"),
        ("train --moves du!", "move 3 is '!'"),
        ("train --moves dl", "cannot go left from S3"),
        ("train --moves dr", "end at S4"),
        ("train --moves drdrd", "over after move 4"),
        ("train --csv nowhere/out.csv", "no folder nowhere"),
        ("train --csv . ", "a folder"),
        ("train --csv same --save same", "named twice"),
        ("train --resume", "no automatic save"),
        ("train --resume missing", "cannot read missing"),
        ("train --maze atlantis", "no maze or file called atlantis"),
        ("train --maze random:999x999", "limit of 100,000 cells"),
        ("train --maze random:big", "ROWSxCOLS"),
        ("train --maze random:1x1", "two cells"),
        ("train --maze-seed 1", "random:ROWSxCOLS"),
        ("train --slip 1.5", "slip must be"),
        ("train --move-reward 1", "pays for ever"),
        ("train --start 5,5", "outside"),
        ("train --start 2,2", "both start and goal"),
        ("train --paused", "unknown argument --paused"),
        ("--seed 1 train", "train must come first"),
        ("maze", "required"),
        ("compare sarsa:eta", "NAME=VALUE"),
        ("compare sarsa:beta=1", "no option beta"),
        ("compare sarsa --seeds 0", "seeds must be"),
        ("compare sarsa --plot figure.doc", ".png"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(arguments, cause):
    assert cause in refusal(arguments)


def test_no_output_takes_the_place_of_an_input():
    Path("maze.txt").write_text("S.G")
    for arguments in (
        "train --maze maze.txt --csv",
        "maze maze.txt --out",
        "compare sarsa --maze maze.txt --csv",
    ):
        assert "named twice" in refusal(f"{arguments} ./maze.txt")
    assert Path("maze.txt").read_text() == "S.G"


def test_a_file_name_cannot_send_escape_sequences():
    Path(name := "\x1b]0;[bold]\n.txt").write_text("S.G")
    for arguments in ["maze", name], ["train", "--maze", name], ["maze", f"{name}x"]:
        ran = cli(arguments)
        assert "\\x1b]0;[bold]\\n" in ran.out + ran.err and "\x1b" not in ran.out + ran.err


@pytest.mark.parametrize("command", ["", "train", "compare", "maze"])
def test_help_has_examples_and_version_a_number(command):
    assert f"examples:\n  maze-tui {command}".strip() in cli(f"{command} --help").out
    assert cli(f"{command} --version").out == f"maze-tui {maze_tui.__version__}\n"


def test_the_library_and_train_do_not_import_textual():
    code = "import sys, maze_tui.cli.train; maze_tui.train(); print('textual' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_without_a_terminal_it_says_so_and_prints_what_train_would():
    ran = subprocess.run(
        [*PROGRAM, "--seed", "7"], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert (ran.returncode, ran.stdout) == (0, cli("train --seed 7").out)
    assert "ssh -t" in ran.stderr and ran.stderr.count("\n") == 1


def test_an_ascii_encoding_gets_ascii_words():
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([*PROGRAM, "train", "--explain"], env=env).decode("ascii")
    assert "dtheta" in out and "\\" not in out and "?" not in out


def test_a_closed_pipe_ends_train_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*PROGRAM, "train"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_long_train_shows_progress_and_saves_when_interrupted(number):
    with Terminal("train", "--seed", 1, "--episodes", 10**7, "--save", "run") as terminal:
        terminal.wait_for("% ")
        terminal.process.send_signal(number)
        assert terminal.wait_for_exit() == 128 + number
        assert terminal.text.strip() == "maze-tui: interrupted. Go on with --resume run"
    count = maze_tui.load_run("run").episodes + 10
    assert cli_json(f"train --resume run --episodes {count}") == cli_json(
        f"train --seed 1 --episodes {count}"
    )
