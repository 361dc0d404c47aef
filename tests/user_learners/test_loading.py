"""A learner's file, and the modules that it imports."""

import sys
from pathlib import Path

import pytest

from maze_tui import Run, load_maze, train
from maze_tui.training.learner_spec import LearnerSpec
from tests.helpers import LEARNER_FILE, cli, cli_json, refusal, user_learner


def test_a_file_trains_like_the_built_in_learner_that_it_copies():
    mine = cli_json(f"train --seed 1 --eta 0.3 --learner {user_learner('print(move)')}")
    assert mine == cli_json("train --seed 1 --learner q-learning:eta=0.3")


def test_a_file_as_windows_saves_it_loads():
    user_learner()
    Path("MINE.PY").write_text(Path("mine.py").read_text(), "utf-8-sig", newline="\r\n")
    assert cli_json("train --seed 1 --learner MINE.PY:Mine")["solved"]


def test_a_saved_run_never_imports_code_by_itself():
    learner = user_learner()
    cli(f"train --seed 1 --episodes 5 --save run --learner {learner}")
    Path("mine.py").write_text(Path("mine.py").read_text() + "open('imported', 'w').close()\n")
    assert "Pass --learner" in refusal("train --resume run")
    assert not Path("imported").exists()
    resumed = cli_json(f"train --resume run --episodes 9 --learner {learner}")
    assert resumed == cli_json("train --seed 1 --episodes 9 --learner q-learning")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 / 0", "mine.py:5: ZeroDivisionError: division by zero, in: 1 / 0"),
        ("self.update(move, min(self.q[move.next_state]))", "mine.py:5: ValueError"),
        ("if True", "SyntaxError"),
        ("raise SystemExit", "mine.py:5: SystemExit"),
    ],
)
def test_a_fault_is_pinned_on_the_users_own_line(line, message):
    assert message in refusal(f"train --seed 1 --episodes 5000 --learner {user_learner(line)}")


def test_a_missing_file_or_class_is_named():
    user_learner()
    assert "cannot read theirs.py" in refusal("train --learner theirs.py:Mine")
    assert "no class 'Theirs'" in refusal("train --learner mine.py:Theirs")
    assert "FILE.py:Class" in refusal("train --learner mine.py")


def learner_with_helper(folder, eta):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "helper.py").write_text(f"ETA = {eta}\nSEEN = []\n")
    line = "import helper; self.eta = helper.ETA; helper.SEEN.append(1); self.seen = helper.SEEN"
    Path(folder, "mine.py").write_text(LEARNER_FILE.format(line=line))
    return f"{folder}/mine.py:Mine"


def test_each_run_has_its_own_helper_modules_and_reads_them_afresh():
    runs = [
        Run(learner=learner_with_helper(folder, eta)) for folder, eta in [("a", 0.1), ("b", 0.2)]
    ]
    for run in runs * 2:
        run.advance(3)
    learner_with_helper("a", 0.3)
    runs.append(Run(learner=runs[0].spec.reloaded()))
    runs[-1].advance(3)
    assert [(run.learner.eta, len(run.learner.seen)) for run in runs] == [
        (0.1, 6),
        (0.2, 6),
        (0.3, 3),
    ]


def test_a_log_handler_made_on_loading_still_writes(capsys):
    handler = "import logging; log = logging.Logger('x'); log.addHandler(logging.StreamHandler())"
    Path("mine.py").write_text(LEARNER_FILE.format(line="log.error('moved')") + handler)
    LearnerSpec.of("mine.py:Mine").learner_class(
        load_maze("book"), None, Run(learner="q-learning").settings
    ).observe(load_maze("book").table[0][1][0])
    assert capsys.readouterr().err == "moved\n"


def test_a_learner_may_add_to_sys_path_and_import_from_there_later():
    Path("library").mkdir()
    Path("library/counting.py").write_text("calls = []")
    name = user_learner("import counting; counting.calls.append(1); self.calls = counting.calls")
    Path("mine.py").write_text(
        "import sys; sys.path.append('library')\n" + Path("mine.py").read_text()
    )
    for _run in range(2):  # and each run has that module to itself
        run = train("book", name, seed=1, episodes=2)
        assert len(run.learner.calls) == run.steps and "library" not in sys.path
