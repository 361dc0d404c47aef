"""Many seeds, on many cores."""

import csv
import gettext
import json
import pickle
import signal
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from loky.backend.process import LokyProcess
from PIL import Image

from maze_tui import Study, language, train
from maze_tui.drawing.study_figure import study_figure
from maze_tui.training.studies.standing import quartiles
from maze_tui.training.studies.trial import TrialRunner
from tests.helpers import LEARNER_FILE, cli, cli_json, own_learner, refusal
from tests.terminal import Terminal, descendants, process_stat, wait_until


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_on_the_cliff_sarsa_earns_more_and_q_learning_finds_the_edge():
    study = Study(["q-learning", "sarsa"], "cliff", seeds=100, episodes=500).run()
    q_learning, sarsa = study.summary()["contenders"]
    assert np.mean(q_learning["mean_return"][400:]) == pytest.approx(-50, abs=3)
    assert np.mean(sarsa["mean_return"][400:]) == pytest.approx(-27.5, abs=2)
    assert q_learning["solved_share"] == 1 and q_learning["value"][1] == -13
    assert q_learning["acting_value"][1] == pytest.approx(-50.8, abs=0.5)
    assert sarsa["best_acting_value"][1] == pytest.approx(-20.708, abs=0.001)
    assert -30 < sarsa["acting_value"][1] < -20.708 and sarsa["value"][1] < -13
    legend = [text.get_text() for text in study_figure(study).legends[0].get_texts()]
    assert "greedy value -13" in legend[0]
    assert f"{sarsa['never_finish']} of 100 policies never finish" in legend[1]
    assert "solved" not in "".join(legend)


def test_planning_speeds_up_the_dyna_maze_as_published():
    result = cli_json(
        "compare dyna-q --vary planning-steps=0,5,50 --eta 0.1 --initial-value 0 --maze dyna "
        "--seeds 30 --episodes 40"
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
    assert sarsa["settings"] == singles[0]["settings"]


@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=30), st.integers(0, 3))
def test_quartiles_are_the_true_ones(numbers, missing):
    column = np.array([*[np.nan] * missing, *numbers], dtype=float)[:, None]
    assert quartiles(column).ravel().tolist() == statistics.quantiles(numbers, method="inclusive")


def test_quartiles_bear_infinities():
    table = np.array([[-np.inf, 2], [-np.inf, 9], [1, np.inf], [3, np.inf]])
    assert quartiles(table).T.tolist() == [[-np.inf, -np.inf, 1.5], [7.25, np.inf, np.inf]]


def test_the_band_is_the_middle_half_of_the_seeds():
    band = Study(["sarsa"], seeds=6, episodes=4).run().standings[0].band
    curves = [train(learner="sarsa", seed=seed, episodes=4).curve.moves for seed in range(6)]
    assert band.episodes == [1, 2, 3, 4]
    assert np.array(band[1:]).tolist() == np.percentile(curves, [25, 50, 75], axis=0).tolist()


def test_it_prints_a_table_and_a_chart_and_exports_both():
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


def test_vary_makes_a_contender_of_each_pair_and_plots_the_mean_return():
    study = Study(
        ["sarsa:epsilon=0.2", "q-learning"], "cliff", seeds=2, episodes=9, vary={"eta": [0.9, 0.1]}
    ).run()
    assert [each["name"] for each in study.summary()["contenders"]] == [
        "sarsa:epsilon=0.2,eta=0.9",
        "sarsa:epsilon=0.2,eta=0.1",
        "q-learning:eta=0.9",
        "q-learning:eta=0.1",
    ]
    returns = [
        [
            train("cliff", "q-learning", seed=seed, episodes=9, eta=eta).curve.returns
            for seed in (0, 1)
        ]
        for eta in (0.1, 0.9)
    ]
    line = study_figure(study).axes[0].lines[1]
    assert list(line.get_xdata()) == [0.1, 0.9]
    assert line.get_ydata() == pytest.approx(np.mean(returns, axis=(1, 2)))
    arguments = "compare q-learning --maze cliff --seeds 2 --episodes 9 --vary alpha=0.1,0.9"
    assert "mean return per episode" in cli(f"{arguments} --csv out.csv").out
    means = [float(row["mean_return"]) for row in rows_of("out.csv")]
    assert means == pytest.approx(np.mean(returns, axis=2).ravel())


def test_a_notebook_shows_a_study_as_its_figure():
    study = Study(["sarsa"], seeds=2, episodes=5)
    assert study._repr_png_() is None
    assert study.run()._repr_png_().startswith(b"\x89PNG")


def test_every_run_meets_the_change_of_maze():
    Path("before").write_text("S#G\n...")
    Path("after").write_text("S.G\n...")
    result = cli_json("compare q-learning --maze before --change 20:after --seeds 2 --episodes 50")
    assert result["contenders"][0]["optimal_value"] == [-2, -2, -2]


def test_a_name_is_never_a_formula_or_markup():
    Path("=$\\x{$.py").write_text(LEARNER_FILE.format(line="print('noise')"))
    ran = cli(
        ["compare", "=$\\x{$.py:Mine", "--seeds", "2", "--csv", "out.csv", "--plot", "out.png"]
    )
    assert ran.status == 0 and "noise" not in ran.out
    assert Path("out.csv").read_text().splitlines()[1].startswith("'=$")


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
    failed, sound = cli_json(f"compare {own_learner('1 / 0')} sarsa --seeds 1")["contenders"]
    assert failed.keys() == sound.keys() and sound["error"] is None
    assert "mine.py:5" in failed["error"] and failed["solved_share"] is None
    assert "mine.py:5: ZeroDivisionError" in refusal("compare mine.py:Mine --seeds 1")


def test_a_failure_is_told_in_the_users_language_but_in_english_in_json(monkeypatch):
    class Shouting(gettext.NullTranslations):
        def info(self):
            return {"language": "ja"}

        def gettext(self, message):
            return message.replace("cannot read", "CANNOT READ")

    monkeypatch.setattr(gettext, "translation", lambda *given, **named: Shouting())
    monkeypatch.setattr(language, "_catalog", Shouting())
    study = Study(["missing.py:Mine"], seeds=1)
    (standing,) = study.standings
    standing.fail(
        0, TrialRunner(study.conditions, [pickle.dumps(standing.contender)], "ja")((0, 0))
    )
    assert "CANNOT READ" in standing.problem
    assert "cannot read" in study.summary()["contenders"][0]["error"]


def test_a_slow_learner_is_not_taken_for_a_hung_one():
    learner = own_learner("import time; time.sleep(0.1)")
    study = Study([learner], seeds=1, episodes=5, max_moves=4, timeout=1).run()
    assert study.summary()["contenders"][0]["error"] is None


def test_a_class_from_a_notebook_works_and_leaks_nothing_between_seeds():
    cell = LEARNER_FILE.format(line="assert SEEN.setdefault('rng', self.rng) is self.rng") + (
        "SEEN = {}\n"
        "from maze_tui import Study\n"
        "print(Study([Mine], seeds=3, episodes=5, workers=1).run().summary()['contenders'][0])\n"
    )
    out = subprocess.check_output([sys.executable, "-"], input=cell, text=True)
    assert "'error': None, 'seeds': 3" in out


def test_the_workers_keep_to_a_limit_on_the_cores(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    study = Study(["sarsa"])
    study.collect(0)
    assert len(study._workers._workers) == 1
    study.stop()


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


def test_ctrl_c_is_not_lost_while_a_worker_starts(monkeypatch):
    start = LokyProcess.start

    def start_under_fire(process):
        start(process)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(LokyProcess, "start", start_under_fire)
    assert cli("compare sarsa --seeds 1000 --episodes 3").status == 130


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
