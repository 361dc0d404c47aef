"""What the terminal sends, read as keys, wherever the link has cut it."""

import codecs
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events
from textual.widgets import Input

from maze_tui.ui.terminal import TerminalApp
from maze_tui.ui.terminal.key_reader import LONGEST_PASTE, KeyReader

SENT = {  # by xterm, rxvt and the Linux console
    "q": "q",
    "B": "B",
    " ": "space",
    "\r": "enter",
    "迷": "迷",
    "\x1b[B": "down",
    "\x1bOA": "up",
    "\x1b[1;2C": "shift+right",
    "\x1b[b": "shift+down",
    "\x1b[6~": "pagedown",
    "\x1b[[A": "f1",
    "\x1b[12;40R": (39, 11),
    "\x1b[200~q\x1b[Ar 迷\x1b[201~": ["qr 迷"],
}


def meaning(event):
    if isinstance(event, events.Key):
        return event.key
    return [event.text] if isinstance(event, events.Paste) else (event.x, event.y)


def read(*pieces, reader=None):
    reader = reader or KeyReader()
    return [meaning(event) for piece in pieces for event in reader.feed(piece)]


@given(st.lists(st.sampled_from(list(SENT)), max_size=6), st.sets(st.integers(1, 40)))
def test_however_it_is_cut_it_means_the_same(sent, cuts):
    text, ends = "".join(sent), [0, *sorted(cuts), None]
    pieces = [text[start:end] for start, end in itertools.pairwise(ends)]
    assert read(*pieces) == [SENT[each] for each in sent]


@pytest.mark.parametrize("after", list(SENT))
def test_esc_and_a_key_together_are_both_read(after):
    assert read("\x1b" + after, "s") == ["escape", SENT[after], "s"]


def test_only_a_lone_esc_is_timed():
    for text, is_timed in ("\x1b", True), ("\x1b[", False), ("\x1b[200~a\x1b", False):
        read(text, reader=(reader := KeyReader()))
        assert reader.holds_escape == is_timed


def test_an_arrow_cut_after_its_esc_is_still_an_arrow():
    read("\x1b", reader=(reader := KeyReader()))
    assert reader.take_escape().key == "escape"
    assert read("[", "B", "[", "B", reader=reader) == ["down", "left_square_bracket", "B"]


@given(st.lists(st.text("\x1b[O;0129~<?$uRMt") | st.sampled_from(["\x1b[200~", "\x1b[48;"])))
def test_ctrl_c_gets_through_after_anything(noise):
    reader = KeyReader()
    for piece in noise:
        reader.feed(piece)
    assert reader.feed("\x03")[-1].key == "ctrl+c"


def test_an_answer_inside_a_paste_is_still_an_answer():
    assert read("\x1b[200~a\x1b[2;3Rb\x1b[201~") == [(2, 1), ["ab"]]


def test_a_huge_paste_is_cut_short_and_none_of_it_is_keys():
    assert read("\x1b[200~", *["q" * 4096] * 9, "\x1b[201~") == [["q" * LONGEST_PASTE]]


async def test_full_width_keys_are_commands_except_in_a_text_field():
    class App(TerminalApp):
        def on_key(self, event):
            heard.append(event.key)

    async def type_in(text):
        for event in KeyReader().feed(text):
            app.post_message(event.set_sender(app))
            await pilot.pause()

    heard, app = [], App()
    async with app.run_test() as pilot:
        await type_in("ｑ？\u3000Ｂーえ")
        assert heard == ["q", "question_mark", "space", "B", "minus", "e"]
        await app.mount(field := Input())
        field.focus()
        await pilot.pause()
        await type_in("迷路\u3000データ１。ｑえ")
        assert field.value == "迷路\u3000データ１。ｑえ"


@pytest.mark.parametrize("cut", range(7))
def test_an_old_style_mouse_report_is_no_key_in_any_column(cut):
    for column in range(1, 224):
        report = b"\x1b[M " + bytes([32 + column, 32 + 5]) + b"s"
        reader, decode = (
            KeyReader(),
            codecs.getincrementaldecoder("utf-8")("surrogateescape").decode,
        )
        heard = reader.feed(decode(report[:cut])) + reader.feed(decode(report[cut:]))
        assert [event.key for event in heard] == ["s"]
