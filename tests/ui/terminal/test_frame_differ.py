"""The frame encoder, read back by a terminal emulator."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pyte import Stream
from rich.style import Style

from maze_tui.ui.terminal.cells import Capabilities
from maze_tui.ui.terminal.frame_differ import FrameDiffer
from tests.terminal import Screen

WIDTH, HEIGHT = 16, 3
STYLES = {  # and what the emulator calls them
    "none": {},
    "bold": {"bold": True},
    "dim": {"italics": True},
    "bold dim red": {"bold": True, "italics": True, "fg": "red"},
    "reverse red": {"reverse": True, "fg": "red"},
    "bold green underline": {"bold": True, "fg": "green", "underscore": True},
    "color(196) on color(21)": {"fg": "ff0000", "bg": "0000ff"},
    "dim on color(21)": {"italics": True, "bg": "0000ff"},
    "bold color(196) on blue": {"bold": True, "fg": "ff0000", "bg": "blue"},
}
spans = st.tuples(st.text("ab   ─迷", max_size=3), st.sampled_from(list(STYLES)))
frames = st.lists(st.lists(spans, max_size=3), min_size=HEIGHT, max_size=HEIGHT)


def encoded(frame_differ, *rows, width=80):
    return frame_differ.encode(
        [[(text, Style.parse(style)) for text, style in row] for row in rows], width
    )


def shown(*row, **capabilities):
    screen = Screen(WIDTH, 1)
    Stream(screen).feed(encoded(FrameDiffer(Capabilities(**capabilities)), row, width=WIDTH))
    return [screen.buffer[0][x].data for x in range(WIDTH)]


def looks(cell):
    return cell.bg if cell.data == " " and not (cell.reverse or cell.underscore) else cell


@given(st.lists(frames, min_size=1, max_size=5))
@example([[[("迷迷", "none")], [], []], [[("a迷", "none")], [], []], [[("ab", "none")], [], []]])
def test_each_diff_leaves_the_terminal_showing_its_frame(sequence):
    frame_differ, screen = FrameDiffer(Capabilities()), Screen(WIDTH + 2, HEIGHT)
    for frame in sequence:
        Stream(screen).feed(encoded(frame_differ, *frame, width=screen.columns))
        for y, row in enumerate(frame):
            wanted = [
                screen.default_char._replace(data=half, **STYLES[style])
                for text, style in row
                for letter in text
                for half in [letter, ""][: 1 + (letter == "迷")]
            ]
            wanted += [screen.default_char] * (screen.columns - len(wanted))
            seen = [screen.buffer[y][x] for x in range(screen.columns)]
            assert [*map(looks, seen)] == [*map(looks, wanted)]
        assert encoded(frame_differ, *frame, width=screen.columns) == ""


def test_one_changed_digit_costs_only_its_address():
    frame_differ = FrameDiffer(Capabilities())
    encoded(frame_differ, [("episode 214", "none")], [], [("q quit", "none")])
    assert (
        encoded(frame_differ, [("episode 215", "none")], [], [("q quit", "none")]) == "\x1b[1;11H5"
    )


@pytest.mark.parametrize(
    ("colours", "codes"),
    [(256, ["1;38;5;196;48;5;21m", "31m"]), (16, ["1;31;44m", ""]), (0, ["1m", ""])],
)
def test_colours_suit_the_terminal_and_only_what_changes_is_sent(colours, codes):
    row = [("a", "bold #ff0000 on color(21)"), ("b", "bold red on color(21)")]
    first, second = (f"\x1b[{code}" if code else "" for code in codes)
    assert encoded(FrameDiffer(Capabilities(colours=colours)), row).endswith(f"H{first}a{second}b")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("e\u0301", ["é"]),
        ("か\u3099", ["が", ""]),  # as macOS writes file names
        ("q\u0307", ["q\u0307"]),
        ("迷\u0301", ["迷", ""]),
        ("\u0301", []),
        ("a\u202e\x1b\x07", ["a"]),
        ("\u2764\ufe0f", ["\u2764", " "]),
    ],
)
def test_marks_and_controls_move_nothing_after_them(name, cells):
    assert shown((name, "none"), ("|", "bold"))[: len(cells) + 2] == [*cells, "|", " "]


def test_where_shapes_are_wide_they_give_way_and_japanese_stays():
    assert "".join(shown(("┌─方策●┐", "none"), wide_shapes=True)).rstrip() == "+-方策@+"
    assert shown(("┌方┐", "none"), ascii=True)[:4] == ["+", "?", " ", "+"]
