"""Running until a condition, an entry's history, and recordings, on the screen."""


from maze_tui import Run, train
from tests.helpers import playing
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
    first = steps_where(lambda run, move: run.pi[0, 2] > 0.55)[0]
    with Terminal("--seed", 7, "--until", "pi[0,down] > 0.55") as terminal:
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
        assert "Q(S0, down)" in player.text and run.steps == chosen(2)[2]
        await player.press("up", "enter")
        assert run.steps == chosen(2)[1]
        await player.press("up", "up", "enter")
        assert run.steps == chosen(2)[0]
        await player.press("right", "up", "up", "up", "enter")
        assert "Q(S0, right)" in player.text and run.steps == chosen(1)[0]
        await player.press("escape")
        assert "Q(S0, right)" not in player.text


async def test_a_cell_with_no_entry_has_no_history():
    async with playing(train(seed=7, episodes=1)) as player:
        await player.until("episode")
        await player.press("w", "j", "j", "l", "l", "H")
        assert player.app.controller.viewpoint.history is None and "never moves" in player.text
