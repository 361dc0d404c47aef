"""`train`, and the library beside it."""

import csv
import shlex
import signal
from pathlib import Path

import pytest

import maze_tui
from maze_tui import load_run, train
from maze_tui.training.autosave import RUNS
from maze_tui.training.evaluation import stop_rule
from tests.helpers import cli, cli_json, needs, refusal
from tests.terminal import Terminal


def test_train_succeeds_with_a_warning_where_it_has_no_state_folder():
    Path("state").touch()
    ran = cli("train --episodes 5 --save run")
    assert ran.status == 0 and "not saved" in ran.err and load_run("run").episodes == 5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_long_train_shows_progress_and_says_how_to_go_on(number):
    options = ["--episodes", "10000000", "--csv", "my rows.csv", "--engine", "python", "--json"]
    with Terminal("train", "--seed", 1, *options, size=(400, 24)) as terminal:
        terminal.wait_for("% ")
        terminal.process.send_signal(number)
        assert terminal.wait_for_exit() == 128 + number and terminal.is_as_found()
        said, command = terminal.text.strip().split(" To go on: ")
    (slot,) = RUNS.newest_first()
    assert said == "maze-tui: interrupted."
    assert shlex.split(command) == ["maze-tui", "train", "--resume", str(slot), *options]
    count = load_run(slot).episodes + 10
    assert Path("my rows.csv").read_text().count("\n") == count - 9
    resumed = cli_json(f"train --resume --episodes {count} --engine python")
    assert resumed == cli_json(f"train --seed 1 --episodes {count} --engine python")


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
    monkeypatch.setattr(stop_rule, "MOVE_LIMIT", 200_000)
    assert cli_json("train --maze random:16x16 --seed 1")["stopped_by"] == "limit"
    out = " ".join(cli("train --maze random:16x16 --seed 1").out.split())
    assert "too slowly" in out and "q-learning" in out


def test_csv_has_a_row_for_each_episode():
    result = cli_json("train --moves drdr --episodes 30 --csv out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert rows[0] == {"episode": "1", "steps": "4", "return": "-4", "change": "0.04865506"}
    assert (len(rows), sum(int(row["steps"]) for row in rows)) == (30, result["steps"])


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


@needs("gymnasium", "matplotlib")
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
    ("first", "then", "straight"),
    [
        ("--episodes 50", "--episodes 200", "--episodes 200"),
        ("--episodes 50", "", ""),
        ("--episodes 200", "--episodes 50", "--episodes 50"),
        ("", "--episodes 6000", "--episodes 6000"),
        ("", "", ""),
    ],
)
@pytest.mark.parametrize("learner", ["policy-gradient", "q-learning"])
def test_a_resumed_run_ends_as_the_unbroken_one(first, then, straight, learner):
    cli(f"train --seed 4 --learner {learner} --save run {first}")
    unbroken = cli_json(f"train --seed 4 --learner {learner} {straight}")
    assert cli_json(f"train --resume run {then}") == unbroken


def test_options_given_with_resume_fork_the_run_or_are_refused():
    cli("train --seed 4 --episodes 50 --save run")
    run = train(seed=4, episodes=50)
    run.fork(eta=0.5)
    run.advance(until_episode=80)
    assert cli_json("train --resume run --eta 0.5 --episodes 80")["pi"] == run.pi.tolist()
    assert "seed 4" in refusal("train --resume run --seed 5")
    assert "own maze" in refusal("train --resume run --maze cliff")
    assert "not sarsa" in refusal("train --resume run --learner sarsa")
