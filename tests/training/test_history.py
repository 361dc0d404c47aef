"""Rewinding, forking, saving and resuming."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import DOWN, InputError, Planner, Run, load_maze, load_run, save_run, train
from maze_tui.learners import LEARNERS
from maze_tui.training import checkpoints
from tests.helpers import state_of

MAZES = [load_maze("book"), load_maze("frozen-lake"), load_maze("cliff")]
CHANGED = {
    "book": [replace(MAZES[0], walls=frozenset()), replace(MAZES[0], walls=frozenset({(0, 3)}))],
    "frozen-lake": [load_maze("frozen-lake", slip=0), load_maze("frozen-lake", start=(0, 2))],
    "cliff": [replace(MAZES[2], tiles=MAZES[2].tiles.replace("C", tile)) for tile in ".#"],
}
DEEDS = st.one_of(
    st.tuples(st.sampled_from(["advance", "back", "seek"]), st.integers(0, 300)),
    st.tuples(st.sampled_from(["episode", "steer", "fork", "change"]), st.integers(0, 6)),
    st.tuples(st.sampled_from(["save", "copy", "why"]), st.just(0)),
)


def act(run, deed, number):
    if deed == "change":
        run.change_world(CHANGED[run.first_world.name][number % 2])
    elif deed == "fork":
        option = next((name for name in ("eta", "gamma") if name in run.position.settings), None)
        run.fork(**({option: (number + 1) / 8} if option else {"max_moves": 10 + number}))
    else:
        actions = run.maze.actions[run.position.state]
        run.steer(actions[number % len(actions)])


@given(
    st.sampled_from(list(LEARNERS)),
    st.sampled_from(MAZES),
    st.sampled_from([None, 9]),
    st.lists(DEEDS, max_size=12),
)
def test_any_mix_of_deeds_gives_the_run_that_going_straight_through_does(
    learner, maze, count, deeds
):
    def new_run():
        return Run(maze, learner, seed=5, episodes=count, max_moves=60)

    run, log = new_run(), []
    run.replayer.checkpoints.gap = 16
    for deed, number in deeds:
        if deed == "advance":
            run.advance(number)
        elif deed in ("back", "seek"):
            run.seek(run.steps - number if deed == "back" else number)
        elif deed == "episode":
            run.seek_episode(number)
        elif deed == "save":
            save_run(run, "run", force=True)
            run = load_run("run")
        elif deed == "why":
            run.explain(run.maze.start)
        elif deed == "copy":
            run = run.copy()
        elif not (deed == "steer" and isinstance(run.learner, Planner)):
            now = run.steps
            if run.changes and max(run.changes) >= now:
                continue  # a change of world stays due, which the straight run would not know
            log = [e for e in log if e[0] < now or (e[0] == now and e[1] == "fork")]
            log.append((now, deed, number))
            act(run, deed, number)
    run.advance(400 + run.history.frontier - run.steps)

    straight = new_run()
    if run.count is None:
        straight.set_count(None if not log else 10**6)
    for step, deed, number in log:
        straight.advance(step - straight.steps)
        act(straight, deed, number)
    if run.count is None and log:
        straight.set_count(None)
    straight.advance(run.steps - straight.steps)
    assert not run.diverged
    assert (state_of(run), run.stopped_by) == (state_of(straight), straight.stopped_by)


def test_every_earlier_moment_comes_back_exactly():
    run = Run("frozen-lake", "dyna-q", seed=1, episodes=100)
    run.replayer.checkpoints.gap = 32
    moments = [state_of(run)] + [state_of(run) for _, _ in zip(range(150), run, strict=False)]
    for step in reversed(range(150)):
        run.seek(step)
        assert state_of(run) == moments[step]


@pytest.mark.parametrize("max_steps", [70, 10**9])
def test_a_second_step_back_replays_little(max_steps, monkeypatch):
    run, replayed = Run("cliff", "q-learning", seed=0, episodes=1000), []
    run.advance(15_000)
    while not run.seek(14_999, max_steps):
        pass
    monkeypatch.setattr(type(run.learner), "choose", lambda self, s: replayed.append(s) or 0)
    run.seek(14_998)
    assert 0 < len(replayed) <= 1000


def test_the_stop_is_the_same_after_a_rewind():
    run = train(seed=2)
    end = state_of(run)
    run.seek_episode(10)
    assert (run.episodes, run.stopped_by) == (10, None)
    run.advance()
    assert (state_of(run), run.stopped_by) == (end, "rule")


def test_checkpoints_stay_bounded_in_a_long_run(monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 40_000)
    run = train(seed=0, episodes=100_000)
    assert 4 <= len(run.replayer.checkpoints.kept) <= 12
    run.seek_episode(77_777)
    assert state_of(run) == state_of(train(seed=0, episodes=77_777))


def test_a_fork_changes_the_future_and_keeps_the_old_curve():
    run = train(seed=0, episodes=300)
    old = list(run.curve.moves)
    run.seek_episode(100)
    run.fork(rule="subtract")
    run.advance()
    assert list(run.curve.moves[:100]) == old[:100] and list(run.curve.moves) != old
    assert run.history.branches[0].values == old
    run.seek_episode(99)
    assert run.learner.rule == "add"


def test_after_a_fork_no_moment_of_the_old_future_comes_back():
    run, straight = (Run("cliff", "q-learning", seed=0, episodes=10**4) for _ in range(2))
    run.advance(20_000)
    run.seek(14_999)  # going back keeps moments of its own, too
    run.seek(1000)
    straight.advance(1000)
    for each in run, straight:
        each.fork(epsilon=0.5)
    for step in 5000, 10_000, 15_000, 20_000:
        run.advance(step + 100 - run.steps)
        run.seek(step)
        straight.advance(step - straight.steps)
        assert state_of(run) == state_of(straight) and not run.diverged
        save_run(run, "run", force=True)
        assert state_of(load_run("run")) == state_of(straight)


def test_a_run_that_stopped_goes_on_after_a_fork():
    run = train(seed=3, eta=50)
    run.fork(beta=0.01, eta=2000)
    assert run.stopped_by is None
    run.finish_episode()
    assert run.stopped_by is None


def test_a_change_of_world_keeps_what_was_learnt_and_rewinds():
    run = Run("shortcut", "q-learning", seed=0, changes={3000: "shortcut-open"})
    plain = Run("shortcut", "q-learning", seed=0, episodes=1000)
    run.advance(3000)
    plain.advance(3000)
    assert run.learner.q[:35] == plain.learner.q[:35] and run.learner.q[35] == [1.0] * 4
    assert run.verdict().optimal_value == pytest.approx(0.95**9)
    run.seek(2999)
    assert run.verdict().optimal_value == pytest.approx(0.95**15)


def test_no_rule_stops_a_run_before_its_change_of_world():
    assert train("shortcut", "value-iteration").steps < 3000
    run = train("shortcut", "value-iteration", changes={3000: "shortcut-open"})
    assert run.stopped_by == "rule" and run.learner.v[run.maze.start] == pytest.approx(0.95**9)


def test_an_episode_is_cut_off_when_a_change_takes_its_ground_away():
    run = Run("book", "sarsa", seed=0)
    run.steer(DOWN)
    run.change_world(replace(run.maze, tiles="...#....G", walls=frozenset()))
    assert (run.episodes, run.position.state, list(run.curve.moves)) == (1, 0, [1])
    assert run.learner.q[0][DOWN] == -math.inf
    with pytest.raises(InputError, match="same size"):
        run.change_world("cliff")
