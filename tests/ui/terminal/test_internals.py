"""The private API of Textual that we use."""

import inspect

import textual.screen
from textual.app import App
from textual.widget import Widget

from maze_tui.ui.terminal import Pane, TerminalApp


async def test_a_panes_new_place_and_lines_are_in_the_very_next_frame():
    async with (app := TerminalApp()).run_test(size=(8, 2)):
        await app.mount(box := Widget(left := Pane(), right := Pane()))
        box.styles.layout, box.styles.height = "horizontal", 2
        left.styles.height, right.styles.height, right.styles.margin = 2, 1, (1, 0, 0, 0)
        for width, wanted in (3, ["hel     ", "   ab   "]), (7, ["hello   ", "       a"]):
            left.styles.width, right.styles.width = width, 8 - width
            app.lay_out_now(app.screen, [box])
            left.show([[("hello", "red")]])
            right.show([[("a", ""), ("b", "bold")]])
            assert ["".join(text for text, _ in row) for row in app.frame()] == wanted


def test_textuals_private_api_is_as_we_override_it():
    assert list(inspect.signature(App._display).parameters) == ["self", "screen", "renderable"]
    assert list(inspect.signature(App._print).parameters) == ["self", "text", "stderr"]
    assert list(inspect.signature(App._handle_exception).parameters) == ["self", "error"]
    assert "size" in inspect.signature(textual.screen.Screen._refresh_layout).parameters
    assert list(inspect.signature(Widget._clear_arrangement_cache).parameters) == ["self"]
    assert "UPDATE_PERIOD" in inspect.getsource(textual.screen.Screen)
