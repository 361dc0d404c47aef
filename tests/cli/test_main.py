"""The command line, and the library beside it."""

import csv
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from rich.cells import cell_len

import maze_tui
from maze_tui import Run, load_maze, train
from maze_tui.cli import main
from maze_tui.cli.parser import COMMANDS, Parser
from maze_tui.drawing.result import draw_result
from maze_tui.drawing.sheet import Sheet
from maze_tui.training.autosave import RUNS
from maze_tui.training.judging import stopping
from tests.helpers import ROOT, cli, cli_json, own_learner, refusal
from tests.terminal import PROGRAM


def test_json_describes_the_run_that_the_library_makes():
    run = maze_tui.train(seed=7)
    result = cli_json("train --seed 7")
    assert list(result.pop("tables")) == ["theta"]
    assert result == {
        "settings": run.settings,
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
    assert "+0.1250" in out and "to 0.50625" in " ".join(rows)
    explained = cli_json("train --moves drdr --episodes 1 --explain")["explain"]
    assert [each["state"] for each in explained] == [0, 3, 4, 7]
    assert explained[0]["down"]["Δθ"] == 0.125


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
    assert "too slowly" in out and "q-learning" in out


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


def test_until_stops_at_the_first_move_after_which_it_holds():
    result = cli_json("train --seed 7 --until 'pi[0,down] > 0.9' --save run")
    assert result["stopped_by"] == "until" and result["pi"][0][2] > 0.9
    before = cli_json(f"train --seed 7 --episodes {result['episodes'] - 1}")
    assert before["pi"][0][2] <= 0.9 and maze_tui.load_run("run").steps == result["steps"]
    assert cli_json("train --seed 7 --episodes 3 --until 'episode > 9'")["stopped_by"] == "episodes"
    assert "never came true" in cli("train --episodes 3 --until 'episode > 9'").out


def test_a_change_of_maze_is_judged_saved_and_resumed():
    Path("before").write_text("S#G\n...")
    Path("after").write_text("S.G\n...")
    run = "train --learner q-learning --seed 1 --maze before --change 500:after"
    assert cli_json(f"{run} --episodes 2 --save run")["optimal_value"] == -4
    whole = cli_json(run)
    assert (whole["optimal_value"], whole["solved"]) == (-2, True)
    assert cli_json("train --resume run") == whole == cli_json(f"{run} --resume run")
    assert "--change" in refusal("train --resume run --change 400:after")


def test_flags_and_other_names_reach_the_learner():
    assert cli_json("train --learner sarsa --alpha 0.25 --episodes 1")["settings"]["eta"] == 0.25
    planner = "train --learner value-iteration"
    assert cli_json(f"{planner} --synchronous")["settings"]["synchronous"] is True
    assert cli_json(planner)["settings"]["synchronous"] is False


@pytest.mark.parametrize("gamma", ["--learner sarsa --gamma 0.5", "--learner sarsa:gamma=0.5"])
def test_a_maze_that_needs_a_discount_is_loaded_with_it(gamma):
    assert (
        cli_json(f"train {gamma} --move-reward 1 --max-moves 9 --episodes 1")["optimal_value"] == 2
    )


def test_a_fault_of_ours_is_called_ours(monkeypatch):
    monkeypatch.setattr(stopping.StopRule, "check", lambda *arguments: {}["oops"])
    ran = cli(f"train --learner {own_learner()}")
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


def test_a_resumed_recording_prints_its_findings_again():
    Path("agent.py").write_text(
        "import gymnasium as gym, numpy as np\n"
        "env, Q = gym.make('CliffWalking-v1'), np.zeros((48, 4))\n"
        "s, _ = env.reset(seed=0)\n"
        "for _ in range(300):\n"
        "    a = Q[s].argmax()\n"
        "    after, r, done, *_ = env.step(a)\n"
        "    Q[s, a] += 0.5 * (r + 0.9 * Q[after].max() * (not done) - Q[s, a])\n"
        "    s = env.reset()[0] if done else after\n"
    )
    recorded = cli_json("debug agent.py --save recording")
    assert recorded["checked"] == 300
    assert cli_json("train --resume recording --plot heat.svg") == recorded
    assert Path("heat.svg").exists()
    assert "cannot change" in refusal("train --resume recording --eta 0.1")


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


def test_a_discount_next_to_1_does_not_make_an_episode_endless():
    run = Run(load_maze("gridworld", gamma=0.9999999), "q-learning")
    assert run.settings["max-moves"] == 1_000_000


def test_a_world_with_no_map_gets_its_policy_printed_too():
    lake = load_maze("gym:FrozenLake-v1")
    run = train(replace(lake, ground=None), "value-iteration")
    draw_result(sheet := Sheet(100), run, 100)
    policy = sheet.text.partition("π")[2].splitlines()
    assert "V" in sheet.text and policy[2].split() == ["S0", "1.000", "0.000", "0.000", "0.000"]
