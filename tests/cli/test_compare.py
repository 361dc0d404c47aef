"""`compare`: what it prints and exports, and how it ends."""

import json
from pathlib import Path

import pytest

from maze_tui import train
from tests.helpers import LEARNER_FILE, cli, cli_json, needs, refusal, user_learner
from tests.studies.test_study import rows_of
from tests.terminal import Terminal


@needs("matplotlib")
def test_it_prints_a_table_and_a_chart_and_exports_both():
    from PIL import Image

    ran = cli("compare q-learning value-iteration --seeds 2 --csv out.csv --plot out.png")
    needed = [train(learner="q-learning", seed=seed).needed[0] for seed in range(2)]
    (row,) = (line.split() for line in ran.out.splitlines() if "1 q-learning" in line)
    assert row[2:4] == ["100%", f"{sum(needed) / 2:g}"] and "Moves to the goal" in ran.out
    rows = rows_of("out.csv")
    assert [int(row["episodes_needed"]) for row in rows[:2]] == needed and len(rows) == 4
    with Image.open("out.png") as figure:
        assert figure.width > 1000 and len(figure.getcolors(10**6)) > 50


def test_on_the_lake_the_line_is_attainable_and_each_gamma_has_its_own_optimum():
    arguments = "compare q-learning value-iteration:gamma=0.8 --maze frozen-lake --seeds 2"
    out = cli(f"{arguments} --episodes 60 --csv out.csv").out
    assert "0.824" in out and "judged at that γ" in " ".join(out.split())
    assert (
        "Q starts at 1 (1)" in " ".join(out.split())
        and "initial-value=1" in rows_of("out.csv")[0]["settings"]
    )
    first, last = rows_of("out.csv")[::3]
    assert (first["gamma"], last["gamma"], last["solved"]) == ("0.99", "0.8", "true")
    assert float(first["optimal_value"]) == pytest.approx(0.542026, abs=1e-6)
    assert float(last["optimal_value"]) == pytest.approx(0.0154, abs=1e-4)


def test_every_run_meets_the_change_of_maze():
    Path("before").write_text("S#G\n...")
    Path("after").write_text("S.G\n...")
    result = cli_json("compare q-learning --maze before --change 20:after --seeds 2 --episodes 50")
    assert result["contenders"][0]["optimal_value"] == [-2, -2, -2]


@needs("matplotlib")
def test_a_name_is_never_a_formula_or_markup():
    Path("=$\\x{$.py").write_text(LEARNER_FILE.format(line="print('noise')"))
    ran = cli(
        ["compare", "=$\\x{$.py:Mine", "--seeds", "2", "--csv", "out.csv", "--plot", "out.png"]
    )
    assert ran.status == 0 and "noise" not in ran.out
    assert Path("out.csv").read_text().splitlines()[1].startswith("'=$")


@needs("matplotlib")
def test_each_way_to_fail_gets_a_row_and_the_others_finish():
    lines = {"raises": "1 / 0", "dies": "import os; os._exit(3)", "hangs": "while True: pass"}
    for name, line in lines.items():
        Path(f"{name}.py").write_text(LEARNER_FILE.format(line=line))
    Path("broken.py").write_text("def")
    Path("sleeps.py").write_text("import time\ntime.sleep(1000)")
    causes = {
        "raises": "seed 0: raises.py:5: ZeroDivisionError",
        "dies": "worker process died, with status 3",
        "hangs": "timed out at hangs.py:5",
        "broken": "failed to load: broken.py",
        "sleeps": "timed out at sleeps.py:2",
        "missing": "cannot read missing.py",
    }
    names = " ".join(f"{name}.py:Mine" for name in causes)
    ran = cli(f"compare {names} sarsa --seeds 3 --timeout 2 --csv out.csv --plot out.svg")
    text, rows = " ".join(ran.out.split()), rows_of("out.csv")
    assert ran.status == 0 and "7 sarsa 100%" in text
    for row, cause in zip(rows, causes.values(), strict=False):
        assert cause in row["error"] and cause in text and cause in ran.err
    assert [row["seed"] for row in rows[6:]] == ["0", "1", "2"]


def test_a_failed_contender_has_the_same_keys_and_alone_is_an_error():
    failed, sound = cli_json(f"compare {user_learner('1 / 0')} sarsa --seeds 1")["contenders"]
    assert failed.keys() == sound.keys() and sound["error"] is None
    assert "mine.py:5" in failed["error"] and failed["solved_share"] is None
    assert "mine.py:5: ZeroDivisionError" in refusal("compare mine.py:Mine --seeds 1")


def test_an_interrupted_comparison_gives_the_seeds_that_it_has():
    arguments = ["sarsa", "--seeds", 100_000, "--episodes", 3, "--json", "--csv", "out.csv"]
    with Terminal("compare", *arguments, size=(2000, 24)) as terminal:
        terminal.wait_for(lambda: "runs" in terminal.text and " 0 of" not in terminal.text)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130
        result = json.JSONDecoder().raw_decode(terminal.text[terminal.text.index("{") :])[0]
    assert result["interrupted"] and result["contenders"][0]["error"] is None
    assert 0 < result["contenders"][0]["seeds"] == len(rows_of("out.csv")) < 100_000


def test_a_dropped_link_leaves_the_table_of_the_seeds_that_it_has():
    with Terminal(
        "compare", "sarsa", "--seeds", 100_000, "--episodes", 3, "--csv", "a"
    ) as terminal:
        terminal.wait_for(lambda: "runs" in terminal.text and " 0 of" not in terminal.text)
        terminal.hang_up()
        assert terminal.process.wait(30) == 129 and rows_of("a")
