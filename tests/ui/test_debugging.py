"""Running until a condition, an entry's history, and recordings, on the screen."""

import re
import time

from maze_tui import Run, train
from maze_tui.debugger import open_saved
from maze_tui.learners.updates import Entry
from maze_tui.training.autosave import RunSaver
from maze_tui.ui import navigation
from maze_tui.ui.controller import Controller
from tests.helpers import buggy_script, cli, needs, playing
from tests.terminal import Terminal


def steps_where(holds, moves=3000, **options):
    """By plain stepping."""
    run = Run(seed=7, **options)
    return [run.steps for move, _ in zip(run, range(moves), strict=False) if holds(run, move)]


async def test_u_runs_forward_and_back_until_a_condition_and_remembers_it():
    rewarded = steps_where(lambda run, move: move.at_goal, learner="sarsa", maze="book-value")
    async with playing(Run("book-value", "sarsa", seed=7)) as player:
        await player.press("u")
        await player.enter("reward >")
        assert "Run until" in player.text and player.run.steps == 0
        await player.enter("0")
        assert player.run.steps == rewarded[0] and f"At move {rewarded[0]}" in player.text
        await player.press("u", "enter")
        assert player.run.steps == rewarded[1] and "paused" in player.lines[0]
        await player.press("u", "down", "right", "enter")
        assert player.run.steps == rewarded[0]
        await player.press("u", "enter")
        assert player.run.steps == rewarded[0] and "Not found before this move" in player.text


async def test_space_stops_a_search_that_would_never_end():
    async with playing(Run(learner="random-walk"), until="reward > 5") as player:
        await player.until("jumping")
        await player.press("space")
        assert "paused" in player.lines[0]


def test_until_on_the_command_line_opens_paused_where_it_first_holds():
    first = steps_where(lambda run, move: run.pi[0, 2] > 0.51)[0]
    with Terminal("--seed", 7, "--until", "pi[0,down] > 0.51") as terminal:
        terminal.wait_for(f"At move {first:,}")
        assert "paused" in terminal.lines[0]
    with Terminal("--until", "pi[0,") as terminal:
        assert terminal.wait_for_exit() == 2 and b"\x1b[?1049h" not in terminal.received


async def test_the_history_of_an_entry_leads_to_each_of_its_writes():
    def chosen(action):
        def is_write(run, move):
            return (move.state, move.action) == (0, action)

        return steps_where(is_write, 200, learner="q-learning")

    run = Run(learner="q-learning", seed=7)
    run.seek(chosen(2)[2])
    async with playing(run) as player:
        await player.press("H")
        assert "Q[0, down]" in player.text and run.steps == chosen(2)[2]
        await player.press("up", "enter")
        assert run.steps == chosen(2)[1]
        await player.press("up", "up", "enter")
        assert run.steps == chosen(2)[0]
        await player.press("right", "up", "up", "up", "enter")
        assert "Q[0, right]" in player.text and run.steps == chosen(1)[0]
        await player.press("escape")
        assert "Q[0, right]" not in player.text


async def test_a_cell_with_no_entry_has_no_history():
    async with playing(train(seed=7, episodes=1)) as player:
        await player.until("episode")
        await player.press("j", "j", "j", "l", "l", "H")
        assert player.app.controller.view_state.history is None and "never moves" in player.text


@needs("gymnasium")
async def test_a_recording_opens_at_its_first_finding_and_cannot_be_changed():
    assert cli(f"debug {buggy_script()} --report --save it.mazerun").status == 1
    recording = open_saved("it.mazerun")
    first = recording.bookmarks[0]
    async with playing(recording, size=(120, 40)) as player:
        await player.until("Finding 1 of")
        assert recording.steps == first.step and first.message[:40] in player.prose
        for shown in (
            "agent.py:12",
            "Q[s, a] = 0.5",
            "training now",
            "-0.5 → -0.25",
            "enter next finding",
        ):
            assert shown in player.text
        await player.press("s", "w")
        assert recording.steps == first.step + 1 and "Finding 1" not in player.text
        assert f"Why? S{recording.position.current[-1].state}" in player.text
        for key in "notc":
            await player.press(key)
            assert "This is a recording" in player.text
        await player.press("r")
        assert recording.steps == 0
        await player.press(*["enter"] * len(recording.findings))
        assert recording.steps == first.step
        await player.press("question_mark")
        assert "back a move" in player.text and "new seed" not in player.text


def test_a_long_search_says_how_far_it_has_come():
    run = train("cliff", "q-learning", seed=1, episodes=5000, engine="python")
    controller = Controller(run, RunSaver(run), 5, paused=True)
    navigation.open_history(controller, Entry("Q", 36, 0))
    notices = []
    while controller.pacer.is_jumping:
        notices.append(controller.notice[0])
        controller.tick(time.monotonic())
    counts = [re.fullmatch(rf"Searched ([\d,]+) of {run.steps:,} moves…", n)[1] for n in notices]
    counts = [int(count.replace(",", "")) for count in counts]
    assert counts == sorted(counts) and 0 < counts[-1] < run.steps and not controller.notice[0]
