"""The panes beside the map, and the layout that holds them all."""

import math
import re
from array import array
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from textual.geometry import Region

from maze_tui import Run, load_maze, train
from maze_tui.drawing.chart import Series, draw_chart
from maze_tui.drawing.header import header_height
from maze_tui.drawing.maze import MapPicture
from maze_tui.drawing.result import draw_result
from maze_tui.drawing.scales import window_in
from maze_tui.drawing.scene import HistoryView, StopThreshold
from maze_tui.drawing.text_buffer import TextBuffer, width_of
from maze_tui.drawing.why import draw_explanation
from maze_tui.learners.updates import Entry, Explanation, Table, Update
from maze_tui.training.curve import Curve
from maze_tui.training.setting_labels import SettingLabel
from maze_tui.training.timeline import SourceLine, SourceLines
from maze_tui.world.gym_worlds import world_from_table
from maze_tui.world.layout import layout_of
from tests.helpers import TAXI, needs
from tests.pictures import Picture, cells_of, pane, scene_of, scene_with, text_of

NAMES = ("up", "right", "down", "left")
BARS = " ▁▂▃▄▅▆▇█"
SOURCE = SourceLines(
    [
        SourceLine("agent.py", n, [("x", "1.5"), (" = ", ""), (f"\tterm_{n}()", "-2")], n == 12)
        for n in range(11, 20)
    ],
    "caption",
)
WRITES = [Update(10 * n + 10, "Q", 0, 1, -n / 4, -(n + 1) / 4) for n in range(30)]
CHAIN = world_from_table(
    "chain",
    {s: {a: [(1.0, s + a, -1.0, s + a == 60)] for a in (0, 1)} for s in range(60)} | {60: {}},
    [1] + [0] * 60,
)
WORLDS = [("book", "policy-gradient"), ("book", "value-iteration"), ("cliff", "sarsa")]
WORLDS += [("frozen-lake", "actor-critic"), (CHAIN, "q-learning")]
WORLDS += [(name, "q-learning") for name in ("gridworld", "random:20x30")]
WORLDS += [("gym:Taxi-v4", "q-learning")] if find_spec("gymnasium") else []


@cache
def trained(maze="book", learner="policy-gradient", episodes=3):
    run = Run(maze, learner, seed=7)
    run.advance(until_episode=episodes)
    return run


def with_curve(moves=(), changes=(), **fields):
    curve = Curve(array("I", moves), array("f", [-m for m in moves]), array("f", changes))
    return replace(scene_of(trained()), curve=curve, episodes=len(moves), **fields)


def assert_bars_are_true(buffer, values):
    """Each of ten values has four columns that stand on the axis, as tall as its labels say."""
    lines = [line[2:-2] for line in buffer.text.splitlines()[1:-2]]
    columns = ["".join(column) for column in zip(*(line[6:] for line in lines), strict=True)]
    assert all(re.fullmatch(" *[▁-▇]?█*", column) and column.strip() for column in columns)
    warp = (lambda n: math.log(abs(n))) if "log scale" in buffer.text else float
    high, low = (warp(float(lines[row][:5].replace("k", "e3"))) for row in (0, -1))
    wanted = [8 * len(lines) * (warp(n) - low) / (high - low) for n in values for _ in range(4)]
    assert [sum(map(BARS.index, column)) for column in columns] == pytest.approx(wanted, abs=1)


def test_the_table_has_three_decimals_and_a_bar_beside_each_chance():
    text = pane("table", scene_with("book", {"π": {3: [0.2, 0.8, 0, 0], "*": [0.5] * 4}})).text
    assert re.search(r"S3 +0\.200 ━━ +0\.800 ━{8} +0\.000 +· ", text)


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
@pytest.mark.parametrize("maze", ["book", "cliff", "random:20x20", TAXI])
@pytest.mark.parametrize("episodes", [0, 3])
def test_each_row_of_the_table_can_be_found_on_the_map(maze, episodes, size):
    scene = scene_of(trained(maze, "q-learning", episodes))
    panes, cols = Picture(scene, *size).panes, layout_of(scene.world).grid.cols
    rows = re.findall(r"[ ●](?:S(\d+) +)?(?:(\d+),(\d+) )|[ ●]S(\d+) ", panes["table"])
    assert len(set(rows)) == len(rows) > 2, panes["table"]
    for state, row, col, name in rows:
        is_under_the_disc = name == str(scene.agent)
        label = rf"S{name}\b" if name else rf"(?m)^ *{row}\b"
        assert is_under_the_disc or re.search(label, panes["map"])
        cell = int(state or 0) // (20 if "Taxi" in maze else 1)
        assert not state or divmod(cell, cols) == (int(row), int(col))


def test_a_table_can_hold_numpys_numbers():
    rows = {"*": np.array([0.25, 0.75, 0, 0])}
    assert "0.250" in pane("table", scene_with("book", {"Q": rows, "π": rows})).text


def test_marks_show_which_way_an_entry_moved_and_cost_no_replay_when_off():
    asked = []
    table = Table(lambda s: [0, 0.4, 0.6, 0], lambda s: asked.append(s) or [0, 0.5, 0.5, 0])
    scene = replace(scene_of(trained()), tables={"π": table})
    assert "0.400" in pane("table", replace(scene, shows_changes=False)).text
    assert not asked
    assert re.search(r"S0 +· +0\.400▼━+ +0\.600▲", pane("table", scene).text)


def test_a_long_table_follows_the_cursor_and_reads_only_the_rows_on_show():
    read = set()
    scene = scene_with("random:32x32", {"θ": {"*": [0] * 4}, "π": {"*": [0] * 4}}, cursor=700)
    tables = scene.tables | {"θ": Table(lambda state: read.add(state) or [0] * 4)}
    assert "S700 " in pane("table", replace(scene, tables=tables), 40).text
    assert len(read) < 15


@pytest.mark.parametrize("width", [60, 80, 120])
@pytest.mark.parametrize("status", ["running", "paused"])
def test_no_unusual_setting_is_left_out_of_the_header(width, status):
    unusual = ["Q starts at 1", "ε 0.01", "η 0.1", "epsilon-decay 0.99", "planning-steps 50"]
    for count in range(len(unusual) + 1):
        setting_labels = [
            SettingLabel("λ 0", False),
            *(SettingLabel(text, True) for text in unusual[:count]),
        ]
        scene = replace(
            scene_of(trained()), setting_labels=setting_labels, status=status, pace="5 moves/s"
        )
        lines = header_height(TextBuffer(width), scene)
        header = " ".join(pane("header", scene, width, lines).text.split())
        assert all(text in header for text in [*unusual[:count], "seed 7", status])


def test_a_name_with_wide_letters_and_combining_marks_keeps_the_status_in_place():
    world = replace(trained().maze, name="か\u3099め\u0301" * 12 + "e\u0301.txt")
    cells = cells_of(pane("header", replace(scene_of(trained()), world=world), 80, 1).lines[0])
    assert "がめがめ" in text_of([cells])
    assert text_of([cells[69:]]) == "  paused   "


@pytest.mark.parametrize(
    ("change", "words"),
    [(6.4, "Σ 6.4; stops below 0.0001"), (9.997e-5, "Σ 0.00009997, below 0.0001")],
)
def test_the_change_is_in_plain_digits_on_the_right_side_of_the_threshold(change, words):
    assert (
        words
        in pane("table", with_curve([9], [change], stop_threshold=StopThreshold("Σ", 1e-4))).text
    )


def test_a_slip_is_told_with_what_was_chosen():
    run = Run("frozen-lake", "q-learning", seed=1)
    move = next(move for move in run if move.direction != move.action)
    words = f"chose {NAMES[move.action]} · slipped {NAMES[move.direction]}"
    assert words in pane("caption", scene_of(run)).text


def test_an_exits_reward_is_shown_as_its_discounted_worth():
    run = Run("bridge", "q-learning", seed=1)
    next(move for move in run if move.next_state == 7)
    assert "reward 0.9 = γ × exit 1" in pane("caption", scene_of(run)).text


def test_a_plain_axis_ends_at_zero_and_not_at_a_tiny_number():
    draw_chart(buffer := TextBuffer(40, 9), [Series([0, 9], [1, 1e-12], "")], 9, may_be_log=False)
    assert re.findall(r"(\S+)[▔▁]", buffer.text) == ["1", "0.5", "0"]


@given(st.lists(st.integers(4, 9000), min_size=10, max_size=10), st.integers(7, 25))
@example([72, 4, 36, 100, 18, 9, 50, 4, 4, 4], 9)
def test_bars_are_true_to_their_axis_which_says_if_it_is_logarithmic(moves, height):
    assert_bars_are_true(buffer := pane("curve", with_curve(moves), 50, height), moves)
    assert ("log scale" in buffer.text) == (max(moves) >= 50 * min(moves)) != (" 0▁" in buffer.text)
    assert "shortest 4" in buffer.text


@needs("gymnasium")
def test_taxis_bars_of_negative_returns_are_true_too():
    run = trained("gym:Taxi-v4", "q-learning", 10)
    assert_bars_are_true(pane("curve", scene_of(run), 50, 23), run.curve.returns[:10])


@pytest.mark.parametrize("ascii", [False, True])
def test_a_rising_line_ends_at_the_top_on_its_dotted_ceiling(ascii):
    series = Series([0, 50, 100], [-1000, -100, -10], "cyan")
    draw_chart(buffer := TextBuffer(46, 9, ascii), [series], 100, -10)
    *plot, labels = [line.ljust(46) for line in buffer.text.splitlines()]
    assert (plot[0][:5], plot[-1][:5], "log scale" in labels) == ("  -10", "-1500", True)
    assert [row for row, line in enumerate(plot) if line[6] != " "] == [0, 7]
    assert [row for row, line in enumerate(plot) if line[-1] != " "] == [0]


def test_a_level_that_the_curve_passes_still_runs_through_its_bars():
    series = Series([5, 10], [0, 1], "cyan", filled=True)
    draw_chart(buffer := TextBuffer(26, 9), [series], 10, 0.82)
    assert re.fullmatch(" {6}[\u2801-\u28ff]{20}", buffer.text.splitlines()[1])


def test_settings_can_stand_along_the_axis():
    series = Series([0, 1, 2], [1, 2, 3], "cyan")
    draw_chart(
        buffer := TextBuffer(40, 8), [series], 2, x_labels=["0.1", "0.5", "0.9"], x_title="η"
    )
    assert buffer.text.splitlines()[-1].split() == ["η", "0.1", "0.5", "0.9"]


@given(
    st.lists(st.floats(width=32), max_size=6),
    st.none() | st.floats(-1e9, 1e9, width=32, allow_subnormal=False),
    st.booleans(),
)
def test_any_numbers_make_a_chart_that_fits(values, level, filled):
    series = Series(range(1, len(values) + 1), values, "cyan", filled=filled)
    draw_chart(buffer := TextBuffer(30, 9), [series], 6, level)
    assert [width_of(line) for line in buffer.lines] == [30] * 9


def test_signed_bars_go_their_own_way_on_one_scale():
    bars = {"mine": [0.05, -0.1, 0, 0], "best": [-0.05, 0.2, math.nan, 0]}
    explanation = Explanation("S3", "Last.", {"N": [4, 2, math.nan, 0]}, [0, 1, 2], "First.", bars)
    draw_explanation(buffer := TextBuffer(110), explanation, NAMES)
    _title, lead, _headings, up, right, down, sentence = buffer.text.splitlines()
    arms = [re.findall("(█*)│(█*)", line) for line in (up, right, down)]
    lengths = [[len(plus) - len(minus) for minus, plus in line] for line in arms]
    assert lengths == [[4, -4], [-8, 16], [0, 0]]
    assert re.findall(r"[-+\d.]+", right) == ["-0.1000", "+0.2000", "2"]
    assert re.findall(r"[-+\w.]+", down) == ["down", "0.0000"]
    assert (lead, sentence) == ("First.", "Last.")


def test_printed_explanations_lose_no_column():
    columns = {f"column {n}": [n + 0.5] * 4 for n in range(12)}
    draw_explanation(buffer := TextBuffer(60), Explanation("S0", "", columns, [1]), NAMES)
    assert re.findall(r"\d+\.5", buffer.text) == [f"{n}.5" for n in range(12)]


@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize("cursor", range(8))
def test_why_fits_whole_at_80x24_with_the_maze_and_the_table(cursor, ascii):
    scene = scene_of(trained(episodes=1), why=True, cursor=cursor, replayed=0)
    picture, spell = Picture(scene, ascii=ascii), TextBuffer(0, ascii=ascii).spell
    words = " ".join(picture.panes["why"].replace(spell("│"), " ").split())
    texts = [scene.explanation.lead, scene.explanation.sentence, *scene.explanation.bars]
    assert [text for text in texts if spell(text) not in words] == []
    assert f"S{cursor}" in picture.panes["table"] and "G" in picture.panes["map"]


@pytest.mark.parametrize("maze", ["book", "cliff", "dyna", "frozen-lake", "russell-norvig"])
def test_a_large_terminal_has_the_maze_the_whole_table_why_and_the_curve(maze):
    scene = scene_of(trained(maze, "q-learning"), why=True)
    picture = Picture(scene, 200, 50)
    rows = re.findall(r"S(\d+)", picture.panes["table"])
    assert sorted(map(int, rows)) == scene.world.states
    assert {"map", "why", "curve", "caption"} <= picture.panes.keys()


def test_a_world_with_no_map_is_a_table_and_a_curve():
    picture = Picture(scene_of(trained(CHAIN, "q-learning")))
    assert "map" not in picture.panes
    assert "S59" in picture.panes["table"]
    assert "Moves to the goal" in picture.panes["curve"]


def test_output_shows_beside_why_and_so_do_the_finding_and_the_write_given_room():
    scene = scene_of(trained("cliff", "sarsa"), why=True, source=SOURCE, output=["a", "\x1b[2Jb"])
    small, large = Picture(scene), Picture(scene, 200, 50)
    assert "source" not in small.panes  # Why has the formula
    assert small.panes["output"].split() == ["output", r"\x1b[2Jb"]
    assert re.findall(r"(▶?1\d)  x", large.panes["source"])[0] == "▶12"
    assert re.findall(r"(1\d)  x", large.panes["source"])[-1] == "19"


def test_each_value_stands_under_its_term_and_none_runs_into_the_next():
    pieces = [("q", "-0.5 → 0.6"), (" += ", ""), ("a", "0.5"), (" * ", ""), ("error", "2.2")]
    scene = scene_of(trained(), source=SourceLines([SourceLine("a.py", 7, pieces)], ""))
    code, values = pane("source", scene, 60, 4).text.splitlines()[1:3]
    assert values.strip("│ ").split() == ["-0.5", "→", "0.6", "0.5", "2.2"]
    assert [code.index(each) for each in ("q", "a", "error")] == [
        values.index(each) for each in ("-0.5", "0.5 2", "2.2")
    ]


def test_an_entrys_history_has_its_chosen_write_and_a_curve_that_falls_with_it():
    scene = scene_of(
        trained("book", "sarsa"), history=HistoryView(Entry("Q", 0, 1), WRITES, selected=20)
    )
    title, top, *rest = pane("history", scene).text.splitlines()
    assert "Q[0, right]: 30 changes" in title
    assert re.search(r"▶ +210 +-5.0000 +-5.2500", "\n".join(rest))
    assert re.search("0▔[\u2800-\u28ff]", top)


@settings(max_examples=50)
@given(
    st.sampled_from(WORLDS),
    st.integers(1, 220),
    st.integers(1, 60),
    st.sampled_from([{}, {"colours": 16}, {"colours": 0}, {"ascii": True}, {"wide_shapes": True}]),
    st.fixed_dictionaries(
        {},
        optional={
            "why": st.just(True),
            "verdict": st.none(),
            "view": st.sampled_from(["π", "visits", "values", "route"]),
            "message": st.sampled_from([("Short.", ""), ("A long message. " * 20, "")]),
            "source": st.just(SOURCE),
            "output": st.just(["printed"] * 30),
            "history": st.just(HistoryView(Entry("Q", 0, 1), WRITES)),
        },
    ),
)
def test_at_any_size_the_panes_stay_apart_and_on_the_screen(world, width, height, terminal, fields):
    picture = Picture(scene_of(trained(*world), **fields), width, height, **terminal)
    regions, screen = picture.regions, Region(0, 0, width, height)
    assert height == 1 or all(map(screen.contains_region, regions.values()))
    assert not any(a.overlaps(b) for a, b in combinations(regions.values(), 2))
    assert "table" in regions or width < 80 or height < 24
    assert all(picture.panes[name][-1] in "╯+" for name in regions.keys() & {"table", "curve"})
    assert picture.text.isascii() or not (terminal.get("ascii") or terminal.get("wide_shapes"))


def test_the_result_has_the_learners_own_table_and_a_map_of_arrows():
    draw_result(buffer := TextBuffer(80), trained("cliff", "value-iteration", 1000), 40)
    assert re.search(r"S36 +-13.000", buffer.text)
    assert re.search("2█( → ){11} ↓ █\n3█ ↑S░+CLIFF░+ G █", buffer.text)


def test_the_result_does_not_list_a_long_episode():
    draw_result(buffer := TextBuffer(80), run := trained("cliff", "q-learning", 1), 40)
    assert f"\nLast episode, {len(run.position.previous):,} moves\n" in buffer.text


def test_an_old_branch_is_named_and_leaves_the_bars_their_heights():
    plain = with_curve([100] * 5 + [20] * 15)
    branched = replace(plain, branches=[([1, 20], [100, 5])], events=[4])
    before, after = pane("curve", plain, 50, 11).text, pane("curve", branched, 50, 12).text
    assert "old branch" in after and re.search("[\u2800-\u28ff]", after)
    assert re.findall("[▁-▇]", after) == re.findall("[▁-▇]", before)
    assert after.splitlines()[-2].index("▲") == 8 + 8


def test_noisy_old_branches_are_thin_lines_that_leave_no_holes_in_the_bars():
    noisy = (list(range(1, 501)), [5, 95] * 250)
    one = replace(with_curve([1000] * 500), branches=[noisy])
    lines = pane("curve", one).text.splitlines()
    assert sum(bool(re.search("[\u2800-\u28ff]", line)) for line in lines) == 1
    assert pane("curve", replace(one, branches=[noisy] * 2)).lines == pane("curve", one).lines


def test_in_a_blur_the_table_stays_where_it_was():
    scene = scene_with("random:32x32", {"π": {"*": [0] * 4}}, state=700, first_row=100)
    assert "●S700" in pane("table", scene).text
    assert " S100 " in pane("table", replace(scene, is_skipping_frames=True)).text


@pytest.mark.filterwarnings("error")
@given(st.lists(st.floats(), min_size=4, max_size=4), st.sampled_from([(40, 12), (99, 45)]))
def test_a_broken_learners_numbers_still_make_a_picture(row, size):
    scene = scene_with("book", {"Q": {3: row, "*": [1.0] * 4}, "π": {3: row, "*": [0.25] * 4}})
    explanation = Explanation("S3", "", {"Q": row}, range(4), bars={"change": row[::-1]})
    for view in "Q", "π":
        shown = replace(scene, view=view, why=True, explanation=explanation)
        buffer, window = (
            TextBuffer(*size, colours=256),
            window_in(scene.world, *size, has_shapes=True),
        )
        assert len(set(map(width_of, MapPicture(buffer, shown, window).lines()[:-1]))) == 1
        for name in "table", "why":
            assert set(map(width_of, pane(name, shown, *size).lines)) == {size[0]}


def test_the_source_pane_never_cuts_the_line_that_matters():
    line = "Q[s, a] = " + " + ".join(f"term_{n}" for n in range(12))
    scene = scene_of(
        trained(), why=True, source=SourceLines([SourceLine("a.py", 2, [(line, "")])], "")
    )
    assert "".join(line.split()) in re.sub(r"[\s│]", "", Picture(scene, 120, 35).panes["source"])


def test_the_result_leaves_out_its_map_rather_than_scroll_its_seed_away():
    draw_result(buffer := TextBuffer(80, 18), trained(), 40)
    assert len(buffer.lines) <= 18 and "seed 7" in buffer.text and "█" not in buffer.text


@needs("gymnasium")
def test_a_world_with_no_map_gets_its_policy_printed_too():
    lake = load_maze("gym:FrozenLake-v1")
    run = train(replace(lake, grid=None), "value-iteration")
    draw_result(buffer := TextBuffer(100), run, 100)
    policy = buffer.text.partition("π")[2].splitlines()
    assert "V" in buffer.text and policy[2].split() == ["S0", "1.000", "0.000", "0.000", "0.000"]
