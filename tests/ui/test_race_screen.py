"""The race."""

from pathlib import Path

from maze_tui import Run
from maze_tui.learners import LEARNERS
from maze_tui.ui.screens import race
from tests.helpers import needs, playing


@needs("matplotlib")
async def test_a_race_ends_exports_and_opens_the_worst_seed(monkeypatch):
    monkeypatch.setattr(race, "SEED_COUNT", 4)
    async with playing(Run("cliff", "q-learning", seed=99)) as player:
        await player.press("c")
        await player.until(lambda: "finished" in player.lines[0] and "8 of 8 runs" in player.text)
        assert "sarsa" in player.text and "Total reward per episode" in player.text
        assert '* marks the value on which "solved" is judged' in player.text
        await player.press("x", "enter")
        assert Path("race.png").read_bytes().startswith(b"\x89PNG")
        worst = player.app.screen.study.results[1].worst
        await player.press("down", "enter")
        run = player.run
        assert (run.spec.name, run.seed, run.episodes) == ("sarsa", worst.seed, 500)
        assert run.verdict().value == worst.value
        await player.press("B")
        assert run.episodes == 499


async def test_a_race_can_be_set_up_and_left_early():
    async with playing() as player:
        await player.press("c", "o")
        await player.until(", ".join(LEARNERS))
        await player.enter("sarsa:x=1")
        assert "no option x" in player.text
        await player.press("ctrl+u", *"dyna-q", "down", "3", "enter")
        await player.until("3 of 3 runs")
        await player.press("escape", "c")
        study = player.app.screen.study
        await player.press("escape")
        await player.until(lambda: not study.is_running)
        assert not study.done


async def test_with_why_open_c_races_add_against_subtract(monkeypatch):
    monkeypatch.setattr(race, "RIVAL_SEED_COUNT", 2)
    async with playing() as player:
        await player.press("e", "w")
        assert "c compare" in player.lines[-1]
        await player.press("c")
        await player.until("6 of 6 runs")
        add, subtract, _baseline = (
            line.strip(" │").split() for line in player.lines if "rule=" in line
        )
        assert add[-5].endswith("add") and add[-2:] == ["gets", "better"]
        assert subtract[-5].endswith("subtract") and subtract[-2:] == ["gets", "worse"]
        assert 4 <= float(add[-3]) < 10 and float(subtract[-3].replace(",", "")) > 300
        assert "solved" not in player.text
