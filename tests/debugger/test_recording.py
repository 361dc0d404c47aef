"""A recording is a timeline: it shows the script's own table at any move, and saves as data."""

import json
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from maze_tui.debugger import open_saved
from maze_tui.debugger.recording import Recording
from maze_tui.debugger.report import as_data
from maze_tui.errors import InputError
from maze_tui.learners.updates import Entry
from maze_tui.training.saved import save_run
from maze_tui.training.search.conditions import parse_condition
from maze_tui.training.search.entry_history import EntryHistory
from maze_tui.training.search.until import Search
from tests.debugger.agents import Agent, diagnosed
from tests.helpers import ROOT, cli

# The script keeps a diary of its own, with `=` for `+=`.
AGENT = Agent("lake", "dict of arrays").but(
    setup="diary = []",
    update="AT(s, a) = alpha * (target - AT(s, a))",
    after_update="diary.append((s, a, r, s2, episode, Q[s][a], tuple(Q[0])))",
    finish="import json; print(json.dumps(diary), file=open('diary', 'w'))",
    episodes=30,
)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("recorded"))
        return diagnosed(AGENT), json.loads(Path("diary").read_text())


@pytest.fixture
def recording(recorded):
    return Recording(recorded[0])


@pytest.fixture
def diary(recorded):
    return recorded[1]


def test_every_step_shows_the_move_and_the_table_that_the_script_had(recording, diary):
    assert (recording.frontier, list(recording.curve.moves).count(0)) == (len(diary), 0)
    for step in np.random.default_rng(0).permutation(len(diary)).tolist():
        state, action, reward, after, _episode, value, first_row = diary[step]
        recording.seek(step + 1)
        move = (recording.position.current or recording.position.previous)[-1]
        assert (move.state, move.action, move.reward, move.next_state) == (
            state,
            action,
            reward,
            after,
        )
        table = recording.tables()["Q"]
        assert (table.row(state)[action], table.array(16)[0].tolist()) == (value, first_row)
        assert [update[2:4] + update[5:6] for update in recording.updates()] in (
            [(state, action, value)],
            [],
        )


def test_the_marks_compare_a_row_with_what_it_was_one_move_ago(recording, diary):
    first_rows = [[0.5] * 4, *(row[6] for row in diary)]
    for step, (earlier, now) in enumerate(pairwise(first_rows), 1):
        recording.seek(step)
        assert recording.tables()["Q"].before(0) == (None if earlier == now else earlier)


def test_episodes_are_those_of_the_script(recording, diary):
    recording.advance(until_episode=7)
    assert (recording.steps, recording.stopped_by) == (sum(row[4] < 7 for row in diary), None)
    recording.advance()
    assert (recording.episodes, recording.stopped_by) == (30, "end")


def test_why_gives_the_scripts_own_lines_with_their_numbers(recording, diary):
    """From 0.5 everywhere, the first move's target is 0.45."""
    (bookmark,) = recording.bookmarks
    recording.seek(bookmark.step)
    why, action = recording.explain(bookmark.state), diary[0][1]
    assert (bookmark.step, bookmark.state) == (1, diary[0][0])
    assert why.columns["after"][action] == pytest.approx(0.3 * (0.45 - 0.5))
    assert "Q[s][a] = 0.3 * (0.45 - 0.5)" in why.sentence
    (line,) = (each for each in recording.source_at().lines if each.is_marked)
    assert (line.file, line.number) == ("agent.py", AGENT.line_of("# the update"))


def test_conditions_and_histories_read_the_log(recording, diary):
    writes = [(n, row[5]) for n, row in enumerate(diary, 1) if row[:2] == [0, 1]]
    history = EntryHistory(recording, Entry("Q", 0, 1))
    assert history.go() and [(each.step, each.after) for each in history] == writes
    recording.advance()
    search = Search(recording, parse_condition("Q[0,down] changes", recording), backward=True)
    assert search.go() and recording.steps == writes[-1][0]


def test_a_saved_recording_opens_where_it_was_with_no_script(recording):
    recording.seek(9)
    save_run(recording, "kept.mazerun")
    save_run(recording, "kept.mazerun")  # the same one may be saved again
    opened = open_saved("kept.mazerun")
    assert (opened.steps, opened.source_at()) == (9, recording.source_at())
    assert as_data(opened.diagnosis) == as_data(recording.diagnosis)
    ran = cli("--resume kept.mazerun")
    assert (ran.status, "`=` where `+=`" in ran.out) == (1, True)


def test_a_recording_of_format_version_2_opens_with_its_moves_tables_source_and_output():
    """Its script printed each move, and the entry that it had then written."""
    recording = open_saved(ROOT / "tests/saved_runs/recording-version-2.mazerun")
    printed = list(map(json.loads, recording.output))
    assert recording.frontier == len(printed) > 20
    for step, (state, action, after, value) in enumerate(printed, 1):
        recording.seek(step)
        move = (recording.position.current or recording.position.previous)[-1]
        name = recording.maze.action_names[move.action]
        assert (move.state, name, move.next_state) == (state, action, after)
        assert recording.tables()["Q"].row(state)[move.action] == value
    assert "Q[state][action] +=" in recording.source_at().lines[-1].pieces[0][0]
    save_run(recording, "again.mazerun")
    assert list(open_saved("again.mazerun").output) == list(recording.output)


def test_a_damaged_recording_is_refused(recording):
    save_run(recording, "kept.mazerun")
    with zipfile.ZipFile("kept.mazerun") as good, zipfile.ZipFile("bad.mazerun", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name)[::-1] if name == "moves" else good.read(name))
    with pytest.raises(InputError, match="damaged"):
        open_saved("bad.mazerun")


def test_until_names_the_move_in_a_report(diary):
    Path("agent.py").write_text(AGENT.source)
    result = json.loads(cli(["debug", "agent.py", "--json", "--until", "state == 4"]).out)
    first = next(n for n, row in enumerate(diary, 1) if row[3] == 4)
    assert (result["stopped_by"], result["step"]) == ("until", first)
