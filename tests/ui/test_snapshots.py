"""Each main screen against its stored text and colours. UPDATE_SNAPSHOTS=1 stores them anew."""

import os
from pathlib import Path
from string import ascii_letters, digits

import pytest
from rich.cells import cell_len

from maze_tui import Run, train
from maze_tui.debugger import open_saved
from maze_tui.language import set_language
from maze_tui.ui.screens import race
from tests.helpers import buggy_script, cli, playing

FOLDER = Path(__file__).parent / "snapshots"


def book():
    return train(seed=7, episodes=400, engine="python")


def recording():
    pytest.importorskip("gymnasium")
    cli(f"debug {buggy_script()} --report --save it.mazerun")
    return open_saved("it.mazerun")


# A timeline, the keys to press, and a text that shows that the screen is ready.
SCREENS = {
    "first": (lambda: Run(seed=7), "s s", "expected moves:"),
    "first-ja": (lambda: Run(seed=7), "s s", "期待ステップ数"),
    "why-add": (book, "w", "median of 9 runs"),
    "cliff": (lambda: Run("cliff", "q-learning", seed=7), "e e e s s w", "Going"),
    "large": (lambda: Run("random:20x20", seed=7), "s s", "expected moves:"),
    "help": (book, "question_mark", "More keys"),
    "mazes": (book, "m", "2.6 Q-learning"),
    "options": (book, "o", "Ogawa 2.3"),
    "editor": (book, "m up up enter", "Maze editor"),
    "race": (lambda: Run("cliff", "q-learning", seed=7), "c", "finished"),
    "recording": (recording, "", "Finding 1 of"),
}


def snapshot(player):
    """The text, then a letter for each cell's style, then what the letters stand for."""
    letters = {"none": " "}
    rows = [
        "".join(
            letters.setdefault(str(style or "none"), (digits + ascii_letters)[len(letters)])
            * cell_len(text)
            for text, style in row
        ).rstrip()
        for row in player.app.frame()
    ]
    key = [f"{letter} {style}" for style, letter in letters.items()]
    return "\n".join([player.text, "", *rows, "", *key[1:], ""])


@pytest.mark.parametrize("name", SCREENS)
async def test_a_screen_looks_as_it_did(name, monkeypatch):
    monkeypatch.setattr(race, "SEED_COUNT", 3)
    set_language("ja" if name.endswith("-ja") else "en")
    (make, keys, ready), file = SCREENS[name], FOLDER / f"{name}.txt"
    async with playing(make()) as player:
        await player.press(*keys.split())
        await player.until(ready)
        if os.environ.get("UPDATE_SNAPSHOTS"):
            await player.pilot.pause(1)
            file.write_text(snapshot(player), encoding="utf-8")
        stored = file.read_text(encoding="utf-8")
        await player.until(lambda: snapshot(player) == stored)
