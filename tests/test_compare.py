"""Many seeds, on many cores."""

import csv
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from maze_tui import train
from tests.helpers import LEARNER_FILE, cli, cli_json, own_learner, refusal
from tests.terminal import Terminal, descendants, process_stat, wait_until


def test_on_the_cliff_sarsa_earns_more_and_q_learning_finds_the_edge():
    arguments = "compare q-learning sarsa --maze cliff --seeds 100 --episodes 500"
    q_learning, sarsa = cli_json(arguments)["contenders"]
    assert np.mean(q_learning["mean_return"][400:]) == pytest.approx(-50, abs=3)
    assert np.mean(sarsa["mean_return"][400:]) == pytest.approx(-27.5, abs=2)
    assert q_learning["solved_share"] == 1 and sarsa["solved_share"] < 0.1


def test_planning_speeds_up_the_dyna_maze_as_published():
    contenders = " ".join(f"dyna-q:planning-steps={steps}" for steps in (0, 5, 50))
    result = cli_json(
        f"compare {contenders} --eta 0.1 --initial-value 0 --maze dyna --seeds 30 --episodes 40"
    )
    first = [np.argmax(np.array(each["mean_steps"]) <= 25) + 1 for each in result["contenders"]]
    assert first == [pytest.approx(27, abs=4), pytest.approx(5, abs=1), 3]


def test_the_means_are_those_of_single_runs_for_any_number_of_workers():
    arguments = (
        "compare sarsa:eta=0.1 reinforce --move-reward -0.3 --seeds 7 --seed 2 --episodes 30"
    )
    result = cli_json(f"{arguments} --workers 1")
    assert result == cli_json(f"{arguments} --workers 3")
    assert [each["name"] for each in result["contenders"]] == ["sarsa:eta=0.1", "reinforce"]
    singles = [
        cli_json(f"train --learner sarsa --eta 0.1 --move-reward -0.3 --episodes 30 --seed {seed}")
        for seed in range(2, 9)
    ]
    sarsa = result["contenders"][0]
    assert sum(sarsa["mean_steps"]) == pytest.approx(np.mean([each["steps"] for each in singles]))
    assert sarsa["solved_share"] == np.mean([each["solved"] for each in singles])


def test_it_prints_a_table_and_a_chart_and_exports_both():
    ran = cli("compare policy-gradient value-iteration --seeds 3 --csv out.csv --plot out.png")
    episodes = [train(seed=seed).episodes for seed in range(3)]
    assert f"100%  {sorted(episodes)[1]} (" in ran.out and "moves per episode" in ran.out
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [int(row["episodes_needed"]) for row in rows[:3]] == episodes and len(rows) == 6
    with Image.open("out.png") as figure:
        assert figure.width > 1000 and len(figure.getcolors(10**6)) > 50


def test_a_name_is_never_a_formula_or_markup():
    Path("=$\\x{$.py").write_text(LEARNER_FILE.format(line="print('noise')"))
    ran = cli(
        ["compare", "=$\\x{$.py:Mine", "--seeds", "2", "--csv", "out.csv", "--plot", "out.png"]
    )
    assert ran.status == 0 and "noise" not in ran.out
    assert Path("out.csv").read_text().splitlines()[1].startswith("'=$")


def test_a_failing_contender_names_its_line_and_seed():
    assert "mine.py:5: ZeroDivisionError" in refusal(f"compare {own_learner('1 / 0')} --seeds 1")
    dying = own_learner("import os; os._exit(3)")
    assert "worker process died" in refusal(f"compare {dying}")


@pytest.mark.parametrize("how", ["ctrl+c", signal.SIGTERM, signal.SIGKILL])
def test_no_worker_is_left_however_it_ends(how):
    with Terminal("compare", "policy-gradient", "--episodes", 10**7, "--workers", 2) as terminal:
        terminal.wait_for("0 of 20 runs")
        workers = descendants(terminal.process.pid)
        assert len(workers) >= 2
        terminal.send("\x03") if how == "ctrl+c" else terminal.process.send_signal(how)
        assert terminal.wait_for_exit() == {"ctrl+c": 130, signal.SIGTERM: 143}.get(how, -9)
        wait_until(lambda: not any(map(process_stat, workers)))
        assert "Traceback" not in terminal.text
