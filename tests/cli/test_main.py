"""What all commands share: help, refusals, and the streams that they write to."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from rich.cells import cell_len

import maze_tui
from maze_tui.cli import main
from maze_tui.cli.parser import COMMANDS, Parser
from maze_tui.training.autosave import RUNS
from maze_tui.training.evaluation import stop_rule
from tests.helpers import ROOT, cli, cli_json, refusal, user_learner
from tests.terminal import PROGRAM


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
        ("compare", "required"),
        ("train --engine jet", "invalid choice"),
        ("train --lang fr", "invalid choice"),
        ("train --until 'pi >'", "condition"),
        ("train --change 5:cliff", "same size"),
        ("train --plot a.png --csv a.png --force", "named twice"),
        ("compare sarsa --change 5:cliff", "same size"),
        ("compare sarsa magic", "unknown learner 'magic'"),
        ("compare sarsa --vary eta", "vary one setting"),
        ("compare sarsa --vary eta=0.1,,0.2", "vary one setting"),
        ("compare sarsa --vary eta=0.1 --vary epsilon=0.1", "vary one setting"),
        ("compare sarsa --vary eta=0.1,0.1", "each of them once"),
        ("compare sarsa --vary eta=0.1,7", "eta must be"),
        ("compare sarsa --vary beta=1,2", "no option beta"),
        ("compare sarsa:alpha=0.3 --vary eta=0.1,0.2", "also set for sarsa"),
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


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_fits_one_screen_and_leads_to_the_rest(command, language, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli(f"{command} --help --lang {language}").out.splitlines()
    assert 8 < len(lines) < 24 and max(map(cell_len, lines)) <= 80
    assert "--help-all" in "".join(lines) and "--force" not in "".join(lines)
    assert "--force" in cli(f"{command} --help-all").out


@pytest.mark.parametrize("command", ["", *COMMANDS])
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
    assert "dtheta" in out and "\\" not in out and "?" not in out.replace("Why?", "")


def test_a_closed_pipe_ends_train_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*PROGRAM, "train"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_a_fault_of_ours_is_called_ours(monkeypatch):
    monkeypatch.setattr(stop_rule.StopRule, "check", lambda *arguments: {}["oops"])
    ran = cli(f"train --learner {user_learner()}")
    assert (ran.status, ran.err.count("\n")) == (70, 1) and "mine.py" not in ran.err
    assert "a fault in maze-tui" in ran.err and "KeyError: 'oops', at maze_tui/training" in ran.err
    assert RUNS.newest_first()


def test_the_language_is_chosen_before_any_text_is_made(monkeypatch):
    asked = []
    monkeypatch.setattr(main, "set_language", asked.append)
    for arguments in "--lang ja --help", "maze book --lang=en", "maze book", "maze -- --lang=ja":
        cli(arguments)
    assert asked == ["ja", "en", "en", "en"]  # the last two are the locale's


def test_what_follows_two_dashes_reaches_the_script_untouched():
    command = SimpleNamespace(add_arguments=lambda parser: parser.add_argument("script"))
    words = ["--help", "--rate", "-1", "--", "--lang", "x"]
    assert Parser("debug", command).read(["agent.py", "--", *words]).script_arguments == words


@pytest.mark.parametrize("command", ["train --seed 1", "compare policy-gradient --seeds 4"])
def test_a_long_job_without_numba_says_once_how_to_get_it(command):
    Path("sitecustomize.py").write_text(
        "import sys; sys.modules['numba'] = None\n"
        "from maze_tui.training import engine; engine.HINT_SECONDS = 0\n"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path.cwd()), str(ROOT)])}
    ran = subprocess.run([*PROGRAM, *command.split()], env=env, capture_output=True, text=True)
    assert ran.returncode == 0 and ran.stderr.count("[fast]") == 1
    arguments = [*PROGRAM, *command.split(), "--engine", "compiled"]
    ran = subprocess.run(arguments, env=env, capture_output=True, text=True)
    assert ran.returncode == 2 and "needs Numba" in ran.stderr


@pytest.mark.parametrize(
    "command",
    [
        "train --seed 1 --episodes 2 --eta 0.5 --gamma 0.9 --slip 0.1 --move-reward -0.5",
        "train --seed 1 --episodes 2 --maze random:3x4 --maze-seed 2 --start 1,1",
        "train --seed 1 --episodes 2 --learner sarsa:eta=0.2,epsilon=0.3",
        "compare sarsa --seeds 1 --episodes 2 --vary eta=0.1,0.2",
    ],
)
def test_numbers_may_be_typed_in_full_width(command):
    wide = re.sub(r"[\d.,]|-(?=\d)", lambda found: chr(ord(found[0]) + 0xFEE0), command)
    assert cli_json(wide) == cli_json(command)
