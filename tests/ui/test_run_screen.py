"""The main screen, key by key."""

import math
import re
import time
from pathlib import Path

import pytest

from maze_tui import Run, load_maze, load_run, train
from maze_tui.learners import LEARNERS
from maze_tui.training.autosave import RUNS, RunSaver
from maze_tui.ui import navigation, pacer
from maze_tui.ui.controller import Controller
from maze_tui.ui.screens.run import RunScreen
from maze_tui.world.gym_worlds import world_from_table
from tests.helpers import needs, playing, state_of, user_learner
from tests.terminal import Terminal
from tests.ui.test_editor_screen import EDIT


async def test_the_first_screen_has_the_maze_the_table_and_the_counters():
    async with playing() as player:
        for text in [
            "Episode 1 · move 0 book · policy-gradient · η 0.1 · seed 7 paused",
            "π chance of each move",
            "up right down left",
            "START",
            "●S0 · 0.500━ 0.500━ ·",
            "S3 0.333╸ 0.333╸ 0.333╸ ·",
            "S8",
            "Moves to the goal",
            "expected moves: 46",
            "shortest 4",
            "Why is Δθ added, not subtracted? Press w",
        ]:
            assert text in player.prose
        assert player.text.count("●") == 1


@pytest.mark.parametrize("paused", [True, False])
async def test_the_first_footer_is_one_line_and_offers_why(paused):
    async with playing(paused=paused, speed=0.01) as player:
        keys = ("space", "s step", "r reset", "w why", "f fast", "? help", "q quit")
        assert all(key in player.lines[-1] for key in keys)


async def test_it_starts_running_and_space_holds_the_agent_still():
    async with playing(paused=False, speed=20) as player:
        await player.until(lambda: player.run.steps > 2)
        assert "running" in player.lines[0]
        await player.press("space")
        held = player.run.steps
        await player.pilot.pause(0.2)
        assert "paused" in player.lines[0] and player.run.steps == held
        await player.press("space")
        await player.until(lambda: player.run.steps > held)


async def test_s_makes_one_move_and_e_finishes_the_episode():
    async with playing(paused=False, speed=0.01) as player:
        await player.press("s")
        assert player.run.steps == 1 and "paused" in player.lines[0]
        assert "●S1" in player.text
        assert "S0 → S1 chose right, which had a chance of 0.50" in player.prose
        await player.press("space", "e")
        assert (player.run.episodes, player.run.position.current) == (1, [])
        assert "paused" in player.lines[0] and "▲" in player.text and "▼" in player.text
        assert f"move {player.run.steps}" in player.lines[0]


async def test_r_repeats_the_run_and_n_draws_another_and_both_save_first():
    async with playing() as player:
        await player.press("e")
        first = state_of(player.run)
        await player.press("r")
        assert player.run.steps == 0 and state_of(load_run(RUNS.newest_first()[0])) == first
        await player.press("e")
        assert state_of(player.run) == first
        await player.press("n")
        assert player.run.seed != 7 and f"seed {player.run.seed}" in player.lines[0]
        assert len(RUNS.newest_first()) == 2


async def test_speed_goes_from_one_move_a_second_to_full_speed():
    async with playing(speed=7) as player:
        await player.press("minus")
        assert "5 moves/s" in player.lines[-3]
        await player.press(*["minus"] * 4)
        assert "1 move/s" in player.lines[-3]
        await player.press(*["plus"] * 13)
        assert "full speed" in player.lines[-3]


async def test_any_speed_and_any_pauses_give_the_librarys_run_then_one_replay():
    async with playing(paused=False, speed=1000) as player:
        await player.press("space", "s", "e", "space", "plus", "space", "b", "plus", "space")
        await player.until("replay")
        assert "Episode 4,216 · move" in player.text and "solved" in player.lines[0]
        await player.until(lambda: player.lines[-3].endswith("4,216 episodes"))
        assert "Solved after 4,216 episodes" in player.text
        assert state_of(player.run) == state_of(train(seed=7))
        await player.press("s")
        assert "The run is over" in player.text


async def test_f_reaches_the_stop_by_stages(monkeypatch):
    monkeypatch.setattr(pacer, "LAPSE_SECONDS", 2.0)
    async with playing() as player:
        await player.press("f")
        await player.until("solved")
        assert state_of(player.run) == state_of(train(seed=7))


async def test_a_random_walk_keeps_walking():
    async with playing(Run(learner="random-walk"), paused=False, speed=math.inf) as player:
        await player.until(lambda: player.run.steps > 1_100_000)
        assert "running" in player.lines[0]


async def test_help_lists_every_key_and_the_palette_runs_them():
    async with playing() as player:
        await player.press("question_mark")
        for key in RunScreen.KEYS:
            assert not key.names or f"{key.shown} {key.help}" in player.prose
        await player.press("escape", "ctrl+p", *"one move")
        assert "s one move" in player.prose and "back a move" not in player.text
        await player.press("enter")
        await player.until(lambda: player.run.steps == 1)


async def test_why_follows_the_cursor_and_arrows_never_change_the_run():
    run = Run(learner="q-learning", seed=7)
    for action in 2, 1:
        run.steer(action)
    async with playing(run) as player:
        await player.press("w")
        assert "Why? S3 (1,0) · target = r + 1·V(s′)" in player.text  # the move just made
        assert "Q(S3, right) fell by 0.5, to -0.5" in player.prose
        await player.press("k", "h", "k")
        assert "Q(S0, down) fell by 0.5" in player.prose
        await player.press("l")
        assert "did not change the numbers of S1" in player.prose and player.run.steps == 2
        await player.press("i")
        assert "acting perfectly afterwards" in player.prose
        await player.press("escape", "escape")
        assert "Why?" not in player.text


async def test_the_palette_finds_why_add():
    async with playing() as player:
        await player.press("ctrl+p", *"why add", "enter")
        await player.until("Try it")


async def test_going_back_shows_each_moment_as_it_was():
    async with playing() as player:
        await player.press("e")
        end_of_first = player.text
        await player.press("e", "s")
        one_move_in = player.text
        await player.press("s", "b")
        assert player.text == one_move_in
        await player.press("B", "B")
        assert player.text == end_of_first
        await player.press("g")
        await player.enter("2,000")
        assert state_of(player.run) == state_of(train(seed=7, episodes=2000))
        await player.press("g")
        await player.enter("1")
        assert player.text == end_of_first
        await player.press("g")
        await player.enter("x")
        assert "must be a whole number" in player.text


async def test_options_fork_the_run_and_leave_the_old_curve():
    async with playing(run := train(seed=7, episodes=400), size=(120, 35)) as player:
        await player.press("g")
        await player.enter("100")
        await player.press("o", "down")
        await player.enter("-1")
        assert "eta must be" in player.text
        await player.press("backspace", "backspace", *"0.5", "down", "down", "right", "enter")
        assert (run.episodes, run.learner.eta, run.learner.rule) == (100, 0.5, "subtract")
        assert "rule subtract" in player.lines[0] and "old branch" in player.text


async def test_options_switch_the_learner():
    async with playing() as player:
        await player.press("o")
        assert all(name in player.text for name in LEARNERS)
        await player.press(*["right"] * list(LEARNERS).index("q-learning"))
        await player.until("epsilon-decay")
        await player.press("enter")
        assert "q-learning · η 0.5 · ε 0.1 · seed 7" in player.lines[0]


async def test_when_steered_the_learner_learns_from_the_users_episode():
    async with playing(paused=False, speed=0.01) as player:
        await player.press("t", "left")
        assert "there is a wall" in player.text
        await player.press("down", "l", "j", "right")
        assert player.run.pi[0, 2] == pytest.approx(0.50624967)
        await player.press("t", "down")
        assert player.run.steps == 4


async def test_a_trapped_run_offers_the_way_back():
    async with playing(train(seed=3, eta=50, engine="python")) as player:
        assert "stopped" in player.lines[0] and "182,902 moves on average" in player.prose
        assert "enter where it went wrong" in player.lines[-1]
        await player.press("enter")
        before = player.run.verdict().expected_steps
        await player.press("s")
        assert player.run.verdict().expected_steps > 100 * before


async def test_the_verdict_replaces_the_opening_caution():
    async with playing(Run("cliff", seed=1, episodes=1), speed=math.inf, paused=False) as player:
        await player.until("Stopped after 1 episode")


async def test_v_steps_through_the_tables_and_the_overlays():
    run = Run(seed=7)
    run.play_episode("drdr")
    async with playing(run) as player:
        for shown in (
            "under π optimal",
            "S0 · 0.988▼ 1.012▲ ·",
            "visits to each cell",
            "The best moves",
        ):
            await player.press("v")
            assert shown in player.prose
        await player.press("v")
        assert "S0 · 0.494▼━ 0.506▲━ ·" in player.prose


async def test_v_goes_from_a_value_learners_own_table_to_its_policy():
    async with playing(Run(learner="sarsa")) as player:
        assert "Q value of each move" in player.prose
        await player.press("v")
        assert "π chance of each move" in player.prose


async def test_a_slip_shows_both_the_choice_and_what_happened():
    run = Run("frozen-lake", "q-learning", seed=1)
    move = next(move for move in run if move.direction != move.action)
    names = ("up", "right", "down", "left")
    async with playing(run) as player:
        assert re.search(
            f"chose {names[move.action]}.* slipped {names[move.direction]}", player.text
        )
        assert "optimal 0.542" in player.text
    async with playing(Run(load_maze("book", slip=0.2))) as player:
        assert re.search(r"value -\d.*optimal -\d", player.text)


async def test_in_a_large_maze_the_view_and_the_table_follow_the_agent():
    maze = load_maze("random:40x40", loops=0.3)
    run = Run(maze, "q-learning", seed=0)
    for state in maze.shortest_route[:-2]:
        run.steer(maze.toward_goal(state))
    async with playing(run) as player:
        assert player.text.count("●") == 2 and "G" in player.text and "cropped" in player.text
        assert f"●{maze.place(run.position.state)}" in player.text
        await player.until("expected moves:")


@pytest.mark.parametrize(
    ("size", "shown", "shed"),
    [
        ((200, 50), ["START", "S7", "Moves to the goal"], []),
        ((80, 16), ["S0", "S7"], ["Moves to the goal"]),
        ((50, 11), ["2,1 0.500", "seed 7", "paused"], ["START"]),
        ((40, 24), ["2,1 0.500", "seed 7"], []),
        ((30, 8), ["Not enough room"], ["●"]),
    ],
)
async def test_a_smaller_terminal_sheds_the_curve_then_the_detail(size, shown, shed):
    async with playing() as player:
        await player.press("e")
        await player.pilot.resize_terminal(*size)
        await player.until(lambda: all(text in player.text for text in shown))
        assert not any(text in player.text for text in shed)


async def test_a_fault_in_a_users_learner_pauses_the_run_and_shows_the_line():
    run = Run(learner=user_learner("1 / (7 - move.next_state)"), seed=1)
    async with playing(run, paused=False, speed=math.inf) as player:
        await player.until("mine.py:5: ZeroDivisionError: division by zero, in: 1 / (7 - move")
        assert "paused" in player.lines[0] and "●S4" in player.text
        broken_at = run.steps
        await player.press("b")
        assert run.steps == broken_at - 1
        user_learner("pass")
        await player.press("r", "space")
        await player.until("solved")


async def test_a_learner_that_cannot_be_drawn_can_be_rewound():
    run = Run(learner=user_learner("self.q[0] = None if move.ended else self.q[0]"), episodes=5)
    async with playing(run) as player:
        await player.press("e")
        assert "mine.py" in player.text and "error" in player.lines[-3]
        await player.press("b")
        assert "START" in player.text


def test_r_reloads_a_learners_helper_and_its_prints_get_a_pane():
    Path("helper.py").write_text("WORD = '[b]first'")
    learner = user_learner("import helper; print(helper.WORD, move.state)")
    with Terminal("--learner", learner, "--paused") as terminal:
        terminal.wait_for("q quit")
        terminal.press("s", "[b]first 0")
        Path("helper.py").write_text("WORD = 'the second'")
        terminal.press("rs", "the second 0")
        assert "first" not in terminal.text


async def test_r_with_a_broken_file_keeps_the_run():
    async with playing(run := Run(learner=user_learner())) as player:
        user_learner("if")
        await player.press("s", "r")
        assert "SyntaxError" in player.text and player.run is run and run.steps == 1


async def test_r_repeats_the_changes_of_the_world():
    async with playing(Run("shortcut", "dyna-q", changes={2: "shortcut-open"})) as player:
        await player.press("s", "s", "s", "r")
        assert player.run.maze.name == "shortcut"
        await player.press("s", "s", "s")
        assert player.run.maze.name == "shortcut-open"


async def test_a_key_in_a_blur_is_answered_before_anything_is_replayed(monkeypatch):
    async with playing(Run(learner="sarsa", episodes=10**6), paused=False, speed=1000) as player:
        await player.press("w")
        await player.until(lambda: player.run.episodes > 1)
        events = []

        def paint():
            if player.app.main.scene.status == "paused":
                events.append("paused")

        def explain(state, is_skipping_frames):
            if not is_skipping_frames:
                events.append("why")

        monkeypatch.setattr(player.app, "paint", paint)
        monkeypatch.setattr(player.app.controller.explainer, "explain", explain)
        await player.press("space")
        await player.until(lambda: "why" in events)
        assert events[0] == "paused"


def test_a_long_replay_for_why_is_done_in_slices(monkeypatch):
    monkeypatch.setattr("maze_tui.ui.controller.AT_ONCE_SECONDS", 0)
    run = Run("random:20x20", "q-learning", seed=1, engine="python")
    run.advance(10_000)
    controller = Controller(run, RunSaver(run), speed=5, paused=True)
    controller.view_state.cursor, controller.view_state.why = run.position.current[-1].state, True
    scene = controller.next_scene()
    assert not scene.shows_changes and "Replaying" in scene.explanation.sentence
    while not controller.pacer.frame_due:
        controller.tick(time.monotonic())
    scene = controller.next_scene()
    assert scene.shows_changes and scene.explanation.title == run.explain(scene.cursor).title
    assert scene.explanation.columns and run.steps == 10_000


async def test_a_file_name_stays_text():
    Path(name := "[red]\x1b[2J迷.txt").write_text("S.G")
    async with playing(Run(name, seed=7), size=(120, 24)) as player:
        assert " [red]\\x1b[2J迷.txt ·" in player.lines[0]
        await player.press("ctrl+s")
        await player.enter("[b]/x")
        assert "no folder [b]" in player.text


async def test_reset_keeps_a_setting_that_is_the_default_only_at_another_gamma():
    run = Run("gridworld", "q-learning", seed=1, gamma=0.5, initial_value=100)
    async with playing(run) as player:
        await player.press("s", "r")
        assert player.run is not run and player.run.settings == run.settings


@needs("gymnasium")
async def test_a_world_with_other_actions_can_be_steered_but_not_edited():
    run = Run("gym:Taxi-v4", "q-learning", seed=1)
    async with playing(run) as player:
        await player.press("t", "up", "enter")
        await player.pick("pickup")
        assert [run.maze.action_names[move.action] for move in run.position.current] == [
            "north",
            "pickup",
        ]
        await player.press("t", *EDIT)
        assert "not a maze" in player.text


@needs("gymnasium")
async def test_steering_shows_where_the_next_episode_starts():
    run = Run("gym:Taxi-v4", "q-learning", seed=1, max_moves=5)
    async with playing(run) as player:
        await player.press("e", "t")
        assert run.position.state != run.position.previous[0].state
        row, col = divmod(run.position.state // 20, 5)  # as Gymnasium encodes it
        assert f"●{row},{col}" in player.text and "Episode 2 · move 0" in player.text


async def test_in_a_world_with_no_map_the_cursor_goes_down_the_table():
    table = {s: {a: [(1.0, s + a, -1, s + a == 3)] for a in (0, 1)} for s in range(3)}
    world = world_from_table("chain", table | {3: {0: [(1.0, 3, 0, True)]}}, {0: 1.0})
    async with playing(run := Run(world, "q-learning", seed=1)) as player:
        await player.press("down", "down")
        assert "S1" in player.highlighted
        await player.press("t", "right", "down", "enter")
        assert run.position.state == 1


@pytest.mark.parametrize(
    ("maze", "speed", "may_load"),
    [("book", math.inf, False), ("random:12x12", 1000, False), ("random:12x12", math.inf, True)],
)
def test_only_a_large_maze_at_full_speed_or_a_far_jump_may_load_the_compiler(
    maze, speed, may_load, monkeypatch
):
    run = Run(maze, "q-learning", episodes=10**6, engine="python")
    controller = Controller(run, RunSaver(run), speed, paused=False)
    controller.tick(time.monotonic())
    assert run.engine.may_load == may_load and run.engine.in_background
    for far_seconds, is_far in (60, False), (0, True):
        monkeypatch.setattr(pacer, "FAR_SECONDS", far_seconds)
        controller.pacer.pause()
        navigation.to_episode(controller, lambda now: 10**6)
        controller.tick(time.monotonic())
        assert run.engine.may_load == is_far
