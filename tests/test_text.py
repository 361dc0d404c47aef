"""Wrapping, padding and numbers."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.text import (
    brief,
    fitted,
    half_width,
    joined,
    padded,
    short_number,
    shortened,
    spelled,
    wrapped,
)

JAPANESE = "方策（π）は、各マスで行動を選ぶ確率です。短いエピソードほど、Δθ は大きくなります。"


def width(text):
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


@given(st.text("あ確率エー。、（）ab1π ", max_size=80), st.integers(2, 30))
def test_wrapping_loses_nothing_and_never_overflows(text, room):
    lines = wrapped(text, room)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(width(line) <= room for line in lines)


@pytest.mark.parametrize("room", range(8, 41))
def test_a_japanese_line_is_full_and_never_starts_with_punctuation(room):
    (buffer := TextBuffer(room)).wrap(JAPANESE)
    lines = buffer.text.splitlines()
    assert not any(line[0] in "。、）" or line[-1] == "（" for line in lines)
    assert all(room - 5 <= width(line) <= room for line in lines[:-1])


def test_english_breaks_only_at_spaces():
    assert wrapped("policy-gradient takes (a few) steps.", 16) == (
        "policy-gradient",
        "takes (a few)",
        "steps.",
    )


def test_a_paragraph_of_japanese_gains_no_spaces_where_its_lines_ended():
    assert joined("方策を\n  学ぶ and\n more") == "方策を学ぶ and more"


def test_padding_and_shortening_count_cells():
    assert padded("上", 5, ">") == "   上"
    assert padded("上", 6, "^") == "  上  "
    assert shortened("迷路のファイル", 8) == "迷路の…"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("cafe\u0301", "café"),
        ("か\u3099め", "がめ"),
        ("\u0301a", "a"),
        ("迷\u0301", "迷"),
        ("q" + "\u0300" * 50, "q\u0300\u0300"),
        ("a\ufe0f", "a"),
        ("ที่", "ที่"),
    ],
)
def test_combining_marks_stay_only_where_terminals_agree_on_them(name, shown):
    assert spelled(name, ascii=False) == shown


def test_a_terminal_with_wide_shapes_keeps_japanese_and_loses_greek():
    assert spelled("方策 π ─ ▲", ascii=False, wide_shapes=True) == "方策 pi - ^"


@given(st.floats(-1e6, 1e6).filter(lambda x: not 0 < abs(x) < 1e-7))
def test_an_everyday_number_has_no_exponent_and_zero_has_no_sign(number):
    for text in brief(number), fitted(number, 6), short_number(number, 5):
        assert "e" not in text
        assert not re.fullmatch(r"-[0.]+", text)
    assert float(brief(number).replace(",", "")) == pytest.approx(number, rel=0.006)


@pytest.mark.parametrize("width", range(20))
def test_a_line_is_never_cropped_inside_a_number(width):
    buffer = TextBuffer(width)
    buffer.add("seed 1,245 · η 0.25")
    assert set(re.findall(r"[\d.,]+", buffer.text)) <= {"1,245", "0.25"}


def test_a_number_typed_with_an_input_method():
    assert [*map(half_width, ["０．５", "０。５", "ー１", "１、０００"])] == [
        "0.5",
        "0.5",
        "-1",
        "1,000",
    ]
