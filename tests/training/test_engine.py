"""The compiled engine gives the very same run, and loads only for long jobs."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_tui import InputError, Run, load_maze, load_run, save_run, train
from maze_tui.learners import LEARNERS
from maze_tui.training import engine
from maze_tui.training.compiled.containers import MersenneTwister
from tests.helpers import ROOT, cli_json, needing, needs, state_of, user_learner
from tests.strategies import mazes
from tests.terminal import PROGRAM, wait_until

OPTIONS = {
    "beta": st.floats(0, 3),
    "rule": st.sampled_from(["add", "subtract", "unweighted", "baseline"]),
    "eta": st.floats(0, 1),
    "epsilon": st.floats(0, 1),
    "epsilon-decay": st.floats(0.5, 1),
    "textbook": st.booleans(),
    "synchronous": st.booleans(),
    "kappa": st.sampled_from([0, 0.01]),
    "n-step": st.sampled_from([1, 1, 3]),
    "max-moves": st.integers(1, 300),
}


@pytest.mark.first
@needs("numba")
@pytest.mark.parametrize("learner", LEARNERS)
@settings(max_examples=settings().max_examples // 5)
@given(maze=mazes(), seed=st.integers(0, 2**53 - 1), data=st.data())
def test_both_engines_give_the_same_run_bit_for_bit(learner, maze, seed, data):
    names = Run(maze, learner).settings
    options = {name: data.draw(values) for name, values in OPTIONS.items() if name in names}
    if options.get("n-step") == 1:
        options["lambda"] = data.draw(st.sampled_from([0, 0.7]))
    runs = [Run(maze, learner, seed=seed, engine=e, **options) for e in ("python", "compiled")]
    for run in runs:
        run.advance(700)
        run.explain(maze.start)
        run.advance(1)
        run.advance(900)
    assert runs[1].engine.is_compiled and not runs[0].engine.is_compiled
    assert (state_of(runs[1]), runs[1].stopped_by) == (state_of(runs[0]), runs[0].stopped_by)


@needs("numba")
def test_a_compiled_run_rewinds_forks_changes_world_and_saves():
    def eventful(choice):
        changes = {3000: "shortcut-open"}
        run = Run("shortcut", "dyna-q", seed=1, episodes=900, engine=choice, changes=changes)
        run.advance(9000)
        run.seek(5000)
        run.fork(kappa=0.001)
        run.steer(0)
        run.advance(3000)
        save_run(run, choice)
        run = load_run(choice, engine=choice)
        run.advance()
        return state_of(run)

    assert eventful("compiled") == eventful("python")


@needs("numba", "gymnasium")
def test_six_actions_and_many_starts_compile():
    taxi = load_maze("gym:Taxi-v4")
    runs = [
        train(taxi, "q-learning", seed=1, episodes=30, engine=e) for e in ("python", "compiled")
    ]
    assert state_of(runs[0]) == state_of(runs[1])


@needs("numba")
def test_the_books_run_is_the_same_compiled():
    assert state_of(train(seed=7, engine="compiled")) == state_of(train(seed=7, engine="python"))


@given(st.integers(0, 2**64), st.lists(st.integers(1, 1000), max_size=30))
def test_the_twister_gives_the_standard_librarys_numbers(seed, stops):
    standard = random.Random(seed)
    ours = MersenneTwister(standard)
    ours.words, ours.outputs = ours.words.astype(int), ours.outputs.astype(int)
    for stop in stops:
        assert (ours.random(), ours.randrange(stop)) == (
            standard.random(),
            standard.randrange(stop),
        )
    assert ours.getstate() == standard.getstate()


def loads_numba(code):
    script = f"import sys, maze_tui; {code}; print('numba' in sys.modules)"
    return subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


@needs("numba")
def test_only_a_long_job_loads_numba():
    assert not loads_numba("maze_tui.train(seed=7)")
    assert loads_numba("maze_tui.train('cliff', 'q-learning', episodes=10**6)")


@needs("numba")
def test_python_goes_on_while_a_kernel_loads_in_the_background(monkeypatch):
    monkeypatch.setattr(engine, "_kernels", {})
    monkeypatch.setattr(engine, "_loading", set())
    run = Run("cliff", "q-learning", seed=0, episodes=10**6, engine="compiled")
    run.engine.in_background = True
    wait_until(lambda: run.advance(300) or run.engine.is_compiled, timeout=120)
    straight = Run("cliff", "q-learning", seed=0, episodes=10**6, engine="python")
    straight.advance(run.steps)
    assert state_of(run) == state_of(straight)


@needs("numba")
def test_a_users_learner_stays_interpreted():
    run = train("book", user_learner(), seed=0, engine="compiled")
    assert run.stopped_by == "rule" and not run.engine.is_compiled


def test_without_numba_a_long_job_says_once_how_to_get_it(monkeypatch):
    monkeypatch.setattr(engine, "_has_numba", lambda: False)
    for name, value in [("_kernels", {}), ("_has_hinted", False), ("HINT_SECONDS", 0)]:
        monkeypatch.setattr(engine, name, value)
    assert train("cliff", "q-learning", seed=0).stopped_by == "rule"
    assert "[fast]" in engine.take_hint() and not engine.take_hint()
    with pytest.raises(InputError, match="needs Numba"):
        Run(engine="compiled")


LONG_JOB = "train --maze cliff --learner q-learning --seed 1 --episodes 60000 --json"


def command(arguments, **settings):
    return subprocess.run(
        [*PROGRAM, *arguments.split()], env=os.environ | settings, capture_output=True, text=True
    )


@pytest.fixture(params=["will not import", needing("numba", "is turned off")])
def broken_numba(request):
    Path("broken").mkdir()
    Path("broken/numba.py").write_text("raise ImportError('Numba needs NumPy 2.0 or less')")
    if request.param == "is turned off":
        return {"NUMBA_DISABLE_JIT": "1"}
    return {"PYTHONPATH": os.pathsep.join([str(Path("broken").absolute()), str(ROOT)])}


def test_with_a_broken_numba_auto_goes_on_in_python_and_compiled_is_refused(broken_numba):
    ran = command(LONG_JOB, **broken_numba)
    assert (ran.returncode, "Traceback" in ran.stderr) == (0, False)
    assert json.loads(ran.stdout)["steps"] == cli_json(LONG_JOB)["steps"]
    study = "compare q-learning --maze cliff --seeds 1 --episodes 60000"
    assert command(study, **broken_numba).returncode == 0
    ran = command(f"{LONG_JOB} --engine compiled", **broken_numba)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1) and "does not work" in ran.stderr


@needs("numba")
def test_a_truncated_cache_is_made_again():
    job = "train --learner random-walk --seed 1 --episodes 99 --engine compiled --json"
    first = command(job, NUMBA_CACHE_DIR="cache")
    (file,) = Path("cache").rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:100])
    again = command(job, NUMBA_CACHE_DIR="cache")
    assert (again.returncode, again.stdout, again.stderr) == (0, first.stdout, "")
    assert file.stat().st_size > 100
