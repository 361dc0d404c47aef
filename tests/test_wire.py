"""The frame encoder, read back by a terminal emulator, and the private API under it."""

import inspect

import pyte
import textual.screen
from hypothesis import given
from hypothesis import strategies as st
from textual import events
from textual.app import App

from maze_tui.ui.terminal.internals import InputParser
from maze_tui.ui.terminal.wire import Wire
from tests.helpers import playing

WIDTH, HEIGHT = 14, 3
STYLES = ["", "bold", "red", "reverse", "bold green underline"]
spans = st.tuples(st.text("ab  ─迷", max_size=3), st.sampled_from(STYLES))
frames = st.lists(st.lists(spans, max_size=2), min_size=HEIGHT, max_size=HEIGHT)


def looks(cell):
    visible = (cell.data, cell.reverse, cell.underscore)
    return visible if cell.data == " " and not any(visible[1:]) else (*visible, cell.fg, cell.bold)


@given(st.lists(frames, min_size=1, max_size=4))
def test_each_diff_leaves_the_terminal_showing_its_frame(sequence):
    wire, screen = Wire(ascii=False, colour=True), pyte.Screen(WIDTH, HEIGHT)
    for frame in sequence:
        pyte.Stream(screen).feed(wire.encode(frame, WIDTH))
        for y, row in enumerate(frame):
            wanted = [
                pyte.screens.Char(
                    half,
                    fg=next((name for name in ("red", "green") if name in style), "default"),
                    bold="bold" in style,
                    reverse="reverse" in style,
                    underscore="underline" in style,
                )
                for text, style in row
                for letter in text
                for half in [letter, ""][: 1 + (letter == "迷")]
            ]
            wanted += [screen.default_char] * (WIDTH - len(wanted))
            assert [looks(screen.buffer[y][x]) for x in range(WIDTH)] == [*map(looks, wanted)]
        assert wire.encode(frame, WIDTH) == ""


def test_one_changed_digit_costs_only_its_address():
    wire = Wire(ascii=False, colour=True)
    wire.encode([[("episode 214", "")]], 80)
    assert wire.encode([[("episode 215", "")]], 80) == "\x1b[1;11H5"


async def test_textuals_private_api_is_as_we_use_it():
    assert list(inspect.signature(App._display).parameters) == ["self", "screen", "renderable"]
    assert list(inspect.signature(App._handle_exception).parameters) == ["self", "error"]
    assert "UPDATE_PERIOD" in inspect.getsource(textual.screen.Screen)
    key, answer = InputParser().feed("a\x1b[3;4R")
    assert key.key == "a" and isinstance(answer, events.CursorPosition)
    async with playing() as player:
        assert len(player.app.frame()) == 24 and player.app.terminal.is_headless
