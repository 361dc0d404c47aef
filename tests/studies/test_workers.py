"""The processes that play the seeds."""

import signal
import subprocess
import sys

import pytest
from loky.backend.process import LokyProcess

from maze_tui import Study
from tests.helpers import LEARNER_FILE, cli, user_learner
from tests.terminal import Terminal, descendants, process_stat, wait_until


def test_a_slow_learner_is_not_taken_for_a_hung_one():
    learner = user_learner("import time; time.sleep(0.1)")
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
