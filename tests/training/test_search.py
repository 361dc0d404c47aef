"""Running until a condition holds, and an entry's history, on live runs."""

import os
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import InputError, Run, ValueLearner, train
from maze_tui.learners import LEARNERS
from maze_tui.learners.updates import Entry
from maze_tui.training.search.conditions import parse_condition
from maze_tui.training.search.entry_history import EntryHistory
from maze_tui.training.search.until import Search
from tests.helpers import needs, state_of, user_learner


def new_run():
    return Run("book", "q-learning", seed=3, episodes=40)


def diary_of(run):
    """After each move: the move, the episodes finished, and Q(S3, ·)."""
    return [(move, run.episodes, list(run.tables()["Q"].row(3))) for move in run]


DIARY = diary_of(new_run())
CASES = {
    "state == 7": lambda move, episodes, row: move.next_state == 7,
    "state == S3 and action == up": lambda move, episodes, row: (move.state, move.action) == (3, 0),
    "next_state = 8 or reward > 0": lambda move, episodes, row: move.next_state == 8,
    "episode >= 3 and episode < 9": lambda move, episodes, row: 3 <= episodes < 9,
    "Q[3,right] < -1.5": lambda move, episodes, row: row[1] < -1.5,
    "not (q[3][0] >= Q[S3, down])": lambda move, episodes, row: row[0] < row[2],
    "Ｑ［３，１］　＜　−１．５": lambda move, episodes, row: row[1] < -1.5,
    "reward > 5": lambda move, episodes, row: False,
}


def searched(run, text, backward=False, max_steps=7):
    search = Search(run, parse_condition(text, run), backward)
    while not search.go(max_steps):
        pass
    return search.found, run.steps


@pytest.mark.parametrize("text", CASES)
def test_a_search_stops_at_the_nearest_move_after_which_it_holds(text):
    steps = [step for step, entry in enumerate(DIARY, 1) if CASES[text](*entry)]
    run = new_run()
    assert searched(run, text) == ((True, steps[0]) if steps else (False, len(DIARY)))
    run.advance()
    earlier = [step for step in steps if step < len(DIARY)]
    assert searched(run, text, True) == ((True, earlier[-1]) if earlier else (False, len(DIARY)))


def test_a_move_number_is_gone_to_directly():
    run = new_run()
    assert searched(run, "move == 100") == (True, 100)
    assert searched(run, "move <= 30", backward=True) == (True, 30)
    assert searched(run, "move > 100000") == (False, len(DIARY))


def test_a_history_lists_every_change_and_leaves_the_run_where_it_is():
    values = [0.0, *(row[1] for _move, _episodes, row in DIARY)]
    expected = [(n, values[n - 1], values[n]) for n in range(1, len(values))]
    expected = [write for write in expected if write[1] != write[2]]
    run = new_run()
    run.advance()
    run.seek(5)
    history = EntryHistory(run, Entry("Q", 3, 1))
    while not history.go(11):
        assert run.steps == 5
    assert [(each.step, each.before, each.after) for each in history] == expected
    run.seek(expected[1][0])
    assert searched(run, "Q[3,right] changes") == (True, expected[2][0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not complete"),
        ("state ==", "not complete"),
        ("theta[0,down] > 1", "no table 'theta'"),
        ("Q[9,up] > 0", "no state '9'"),
        ("state == 12", "no state '12'"),
        ("Q[0,north] > 0", "no action 'north'"),
        ("pi[0,up] > 0.5", "does not exist in S0"),
        ("action == dwn", "no action 'dwn'"),
        ("state == up", "cannot have 'up'"),
        ("reward > 0 > 1", "cannot have '>'"),
        ("open('made', 'w')", "cannot have 'open'"),
        ("Q[3] > 0", "cannot have ']'"),
        ("reward + 1 > 0", r"cannot have '\+'"),
        ("__import__('os').getcwd() > 0", "cannot have '__import__'"),
        ("5 changes", "cannot have 'changes'"),
        ("(" * 400, "at most 300"),
    ],
)
def test_a_bad_condition_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_condition(text, new_run())


WORDS = "Q pi [ ] , ( ) 3 -1 1e999 S3 up state action move episode < == and or not changes ²"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=12))
def test_any_text_is_either_refused_or_can_be_searched_for(text):
    run = Run("book", "q-learning", seed=3, episodes=1)
    with suppress(InputError):
        assert searched(run, text)[1] > 0


@pytest.mark.parametrize("learner", [*LEARNERS, "own"])
def test_a_history_is_what_one_sees_move_by_move_with_every_learner(learner):
    run = Run("frozen-lake", user_learner() if learner == "own" else learner, seed=1, episodes=12)
    seen = {name: [table.array(16)[4]] for name, table in run.tables().items()}
    while not run.stopped_by:
        run.advance(1)
        if run.steps == 30:
            run.fork(gamma=0.5)
        for name, table in run.tables().items():
            seen[name].append(table.array(16)[4])
    for name, rows in seen.items():
        values = [row[0] for row in rows]
        history = EntryHistory(run, Entry(name, 4, 0))
        history.go()
        expected = [(n, values[n]) for n in range(1, len(values)) if values[n] != values[n - 1]]
        assert [(each.step, each.after) for each in history] == expected, name


def test_a_search_plays_no_further_than_its_answer():
    run = Run(seed=7)
    searched(run, "pi[0,down] > 0.9", max_steps=10**6)
    assert run.frontier == run.steps and run.pi[0, 2] > 0.9
    run.seek(run.steps - 1)
    assert run.pi[0, 2] <= 0.9


@pytest.mark.parametrize("text", ["(" * 250, "（" * 140 + "move > 1" + "）" * 140, "not " * 75])
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError):
        parse_condition(text, new_run())


@needs("numba")
@pytest.mark.parametrize("learner", LEARNERS)
def test_both_engines_find_the_same_changes_in_every_table(learner):
    def findings(engine):
        run = train("frozen-lake", learner, seed=1, episodes=60, engine=engine)
        for name, symbol in zip(tables := run.tables(), map(str.casefold, tables), strict=True):
            history = EntryHistory(run, Entry(name, 4, 0))
            history.go()
            entry = f"{symbol}[4,0]" if len(tables[name].row(4)) > 1 else f"{symbol}[4]"
            yield list(history), searched(run, f"{entry} changes", True, 500), state_of(run)
            run.advance()

    assert list(findings("compiled")) == list(findings("python"))


def test_a_history_is_refused_where_the_replay_goes_another_way():
    class Unseeded(ValueLearner):
        def choose(self, state):
            actions = self.maze.actions[state]
            return actions[os.urandom(1)[0] % len(actions)]

        def observe(self, move):
            self.update(move, 0)

    run = train("book", Unseeded, seed=1, episodes=30)
    before = state_of(run)
    with pytest.raises(InputError, match="another way"):
        EntryHistory(run, Entry("Q", 0, 1)).go()
    assert state_of(run) == before
