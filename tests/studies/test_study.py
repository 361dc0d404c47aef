"""Many seeds, on many cores."""

import csv
import gettext
import pickle
from pathlib import Path

import numpy as np
import pytest

from maze_tui import Study, language, train
from maze_tui.drawing.study_figure import study_figure
from maze_tui.studies.trial import TrialRunner
from tests.helpers import cli, cli_json, needs


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@needs("matplotlib")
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


@needs("matplotlib")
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


@needs("matplotlib")
def test_a_notebook_shows_a_study_as_its_figure():
    study = Study(["sarsa"], seeds=2, episodes=5)
    assert study._repr_png_() is None
    assert study.run()._repr_png_().startswith(b"\x89PNG")


def test_a_failure_is_told_in_the_users_language_but_in_english_in_json(monkeypatch):
    class Shouting(gettext.NullTranslations):
        def info(self):
            return {"language": "ja"}

        def gettext(self, message):
            return message.replace("cannot read", "CANNOT READ")

    monkeypatch.setattr(gettext, "translation", lambda *given, **named: Shouting())
    monkeypatch.setattr(language, "_catalog", Shouting())
    study = Study(["missing.py:Mine"], seeds=1)
    (result,) = study.results
    result.fail(0, TrialRunner(study.config, [pickle.dumps(result.contender)], "ja")((0, 0)))
    assert "CANNOT READ" in result.problem
    assert "cannot read" in study.summary()["contenders"][0]["error"]
