"""The log of writes that Why and the ▲▼ marks are drawn from."""

import pytest

from maze_tui import LearnerError, Run
from tests.helpers import user_learner


def what_is_shown(run):
    explanations = [run.explain(state) for state in run.maze.states]
    before = [table.before(0) for table in run.tables().values()]
    return repr((explanations, list(run.last_update()), before))  # NaN equals itself as text


@pytest.mark.parametrize("learner", ["policy-gradient", "dyna-q", "monte-carlo", "user"])
def test_it_does_not_depend_on_how_the_run_came_to_the_step(learner):
    learner = user_learner() if learner == "user" else learner
    stepped, jumped, rewound = (Run("book", learner, seed=2, engine="python") for _ in range(3))
    for _ in range(150):
        stepped.advance(1)
        stepped.last_update()
    jumped.advance(150)
    rewound.advance(300)
    rewound.last_update()
    rewound.seek(150)
    assert stepped.last_update()
    assert what_is_shown(stepped) == what_is_shown(jumped) == what_is_shown(rewound)


def test_reading_a_run_never_replays_it(tmp_path):
    calls = tmp_path / "calls"
    line = f"open({str(calls)!r}, 'a').write('.'); assert not move.ended"
    run = Run("book", user_learner(line), seed=0)
    run.work_in_slices()
    with pytest.raises(LearnerError):
        run.advance()
    made = calls.stat().st_size
    for name, attribute in vars(Run).items():
        if isinstance(attribute, property):
            getattr(run, name)
    run.tables()
    assert calls.stat().st_size == made and run.needs_recovery
    slices = 1
    while not run.recover(2):
        slices += 1
    assert calls.stat().st_size == made + run.steps and slices >= run.steps // 2 > 1
