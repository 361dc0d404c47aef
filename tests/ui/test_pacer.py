"""The pace: the one that needs no key, and those that the user sets."""

import math
from itertools import pairwise

import pytest

from maze_tui import Run, train
from maze_tui.training.autosave import RunSaver
from maze_tui.ui import time_lapse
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
            yield now - start, controller.next_scene()
        now += delay + 1e-6
    yield now - start, controller.next_scene()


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
    assert controller.next_scene().recent_episode
    controller.pacer.pause()
    scene = controller.next_scene()
    assert not scene.recent_episode and list(scene.moves) == list(
        run.position.current or run.position.previous
    )
    controller.pacer.resume()
    assert "speeds up" in controller.next_scene().pace and controller.next_scene().recent_episode


async def test_why_ends_a_fast_forward_so_as_to_explain_the_move_on_show():
    async with playing(Run("cliff", "q-learning", seed=7)) as player:
        await player.press("f")
        await player.until(lambda: player.run.steps > 3)
        await player.press("w")
        assert not player.app.controller.pacer.is_skipping_frames


@pytest.mark.parametrize("speed", [25, 50, 200, 1000, 10_000])
def test_a_speed_too_fast_to_follow_is_still_that_many_moves_a_second(speed):
    run = Run(seed=7, episodes=10**6, engine="python")
    list(watched(run, 5, speed))
    assert run.steps == pytest.approx(5 * speed, rel=0.03)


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


def test_a_speed_that_the_link_holds_back_is_not_claimed():
    run = Run(seed=7, engine="python")
    controller = Controller(run, RunSaver(run), 20, paused=False)
    now = controller.pacer._next_beat
    for seconds_a_frame, pace in (1 / 20, "20 moves/s"), (1 / 14, "under 20 moves/s"):
        for _frame in range(30):
            now += seconds_a_frame
            while controller.tick(now) <= 0:
                pass
        assert controller.next_scene().pace == pace


def test_a_time_lapse_starts_slowly_and_ends_on_time():
    lapse = time_lapse.TimeLapse(Run(seed=7, engine="python"), seconds=15)
    lapse.look_ahead(10**6)
    total = train(seed=7, engine="python").steps
    targets = [lapse.target for lapse.elapsed in (1, 14.9, 15)]
    assert 0 < targets[0] < total / 100
    assert 0.9 * total < targets[1] < total and targets[2] == math.inf
