"""The pace that needs no key, and the page on why Δθ is added."""

import re
from itertools import pairwise

import pytest

from maze_tui import Maze, Run, train
from maze_tui.training.autosave import RunSaver
from maze_tui.training.studies.adding import exact_pushes, try_rules
from maze_tui.ui.controller import Controller
from tests.helpers import playing, state_of


def watched(run, seconds, speed=None):
    """Each frame's time and scene, by a clock that does not wait."""
    controller = Controller(run, RunSaver(run), speed, paused=False)
    now = start = controller.pacer._next_beat
    while now < start + seconds and not run.stopped_by:
        delay = controller.tick(now)
        if controller.pacer.frame_due:
            controller.pacer.frame_due = False
            yield now - start, controller.scene()
        now += delay + 1e-6
    yield now - start, controller.scene()


@pytest.mark.parametrize("seed", [7, 1, 2])
def test_the_books_run_is_solved_in_about_a_minute_and_is_the_seeds_own(seed):
    run = Run(seed=seed, engine="python")
    *_, (seconds, _scene) = watched(run, 100)
    assert 45 < seconds < 75 and state_of(run) == state_of(train(seed=seed, engine="python"))


def test_it_begins_move_by_move_and_then_walks_real_recent_episodes():
    plain, episodes = Run(seed=7, engine="python"), [[]]
    for move in plain:
        episodes[-1].append(move)
        episodes += [[]] * move.ended
    frames = list(watched(Run(seed=7, engine="python"), 100))[:-2]
    assert [scene.move_count for _time, scene in frames[:30]] == list(range(30))
    for time, scene in frames:
        shown = list(scene.moves[: scene.move_count])
        assert shown == episodes[scene.walked_episode - 1][: len(shown)]
        assert ("speeds up" in scene.pace) == bool(scene.recent_episode)
        assert scene.recent_episode or time < 19
    walked = [(time, scene) for time, scene in frames if scene.recent_episode]
    for (earlier, before), (later, after) in pairwise(walked):
        assert later - earlier > 0.15
        assert after.recent_episode > before.recent_episode or (
            after.move_count - before.move_count in (0, 1)
        )
    picked_at = {scene.recent_episode: time for time, scene in reversed(walked)}
    assert len(picked_at) > 15
    assert all(time - picked_at[scene.recent_episode] < 6 for time, scene in walked)


def test_a_pause_in_mid_speed_up_shows_the_present_and_the_pace_goes_on_after_it():
    run = Run(seed=7, engine="python")
    controller = Controller(run, RunSaver(run), None, paused=False)
    now = controller.pacer._next_beat
    while run.episodes < 100:
        now += controller.tick(now) + 1e-6
    assert controller.scene().recent_episode
    controller.pacer.pause()
    scene = controller.scene()
    assert not scene.recent_episode and list(scene.moves) == list(
        run.now.current or run.now.previous
    )
    controller.pacer.resume()
    assert "speeds up" in controller.scene().pace and controller.scene().recent_episode


async def test_why_ends_a_fast_forward_so_as_to_explain_the_move_on_show():
    async with playing(Run("cliff", "q-learning", seed=7)) as player:
        await player.press("f")
        await player.until(lambda: player.run.steps > 3)
        await player.press("w")
        assert not player.app.controller.pacer.is_blurred


def test_a_given_speed_never_gathers_more():
    run = Run(seed=7, engine="python")
    assert not any(scene.recent_episode for _time, scene in watched(run, 40, speed=5))
    assert 190 < run.steps <= 201


@pytest.mark.parametrize(
    ("key", "is_automatic"),
    [("plus", False), ("minus", False), ("s", False), ("e", False), ("space", True), ("v", True)],
)
async def test_a_key_for_the_pace_takes_over(key, is_automatic):
    async with playing(speed=None, paused=False) as player:
        await player.press(key)
        assert player.app.controller.pacer.is_automatic == is_automatic


def test_short_and_long_episodes_cancel_unless_they_are_divided_by_their_length():
    pushes = exact_pushes()
    assert (pushes.state, pushes.action, pushes.usual_length) == (0, 2, 46)
    assert pushes.plain == pytest.approx((0.201238, -0.201238), abs=1e-6)
    assert pushes.divided == pytest.approx((0.019769, -0.001797), abs=1e-6)


def test_adding_and_a_baseline_learn_and_subtracting_does_not():
    *_, trials = try_rules(10**6)
    assert 5 < trials.moves["add"] < 8 and 5 < trials.moves["baseline"] < 8
    assert trials.moves["subtract"] > 400


async def test_the_page_works_through_the_last_episode_and_leaves_the_run_alone():
    run = Run(seed=7)
    run.play_episode("drdr")
    async with playing(run) as player:
        await player.press("w")
        await player.until("down ( 1 − 0.5 ) ÷ 4 = +0.1250 1.0000 → 1.0125 ▲")
        assert "right ( 0 − 0.5 ) ÷ 4 = −0.1250 1.0000 → 0.9875 ▼" in player.prose
        await player.until("down becomes likelier")
        assert re.search(r"together 0 \+0\.0180", player.prose)
        await player.press("right")
        assert "no move from S1" in player.text
        await player.press("e")
        await player.until("episode 2")
        await player.press("escape")
        assert run.steps == 4 and "Episode 1" in player.lines[0]


@pytest.mark.parametrize("settings", [{"eta": 50}, {"rule": "subtract", "episodes": 900}], ids=str)
async def test_the_formula_is_whole_whatever_its_numbers(settings):
    async with playing(train(seed=7, engine="python", **settings)) as player:
        await player.press("w")
        await player.until("N(s,a)")
        assert len(re.findall(r"= +\S+ +−?[\d.]+ +→ −?\d+\.\d+ [▲▼ ] *│", player.text)) >= 2


async def test_the_page_finds_a_state_that_changed_and_says_when_none_did():
    (run := Run(Maze(4, "...G"), seed=1)).play_episode("rlrrr")
    async with playing(run) as player:
        await player.press("w")
        await player.until("S2, episode 1")  # S0 has one way out, and S1 went both ways once
    async with playing(Run("gridworld", seed=1)) as player:
        await player.press("w")
        await player.until("Episode 1 did not reach a goal")


async def test_after_the_stop_the_page_goes_on_with_the_update_that_the_book_drops():
    async with playing(train(seed=7, engine="python")) as player:
        await player.press("w")
        for episode in "4,215", "4,216", "4,217":
            await player.until(f"episode {episode}")
            await player.press("e")


def test_a_change_too_small_to_see_is_not_called_the_wrong_way():
    (run := Run(seed=7, engine="python")).advance(until_episode=4000)
    for _episode in range(100):
        run.advance(until_episode=run.episodes + 1)
        for state in run.maze.states:
            sentence = run.explain(state).sentence
            changes = re.findall(r"by ([\d.e-]+),", sentence)
            assert "wrong way" not in sentence or float(changes[0]) >= 0.0005


def test_a_speed_that_the_link_holds_back_is_not_claimed():
    run = Run(seed=7, engine="python")
    controller = Controller(run, RunSaver(run), 20, paused=False)
    now = controller.pacer._next_beat
    for seconds_a_frame, pace in (1 / 20, "20 moves/s"), (1 / 14, "under 20 moves/s"):
        for _frame in range(30):
            now += seconds_a_frame
            while controller.tick(now) <= 0:
                pass
        assert controller.scene().pace == pace
