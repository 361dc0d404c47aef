"""The panes beside the map, and the layout that holds them all."""

import math
import re
from array import array
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.style import Style

from maze_tui.drawing.chart import Series, draw_chart
from maze_tui.drawing.result import draw_result
from maze_tui.drawing.scene import Entry, Source, StopRule
from maze_tui.drawing.sheet import Sheet, width_of
from maze_tui.drawing.why import draw_explanation
from maze_tui.learners.updates import Explanation, Table, Update
from maze_tui.training.curve import Curve
from maze_tui.training.run import Run
from maze_tui.training.timeline import Fact
from maze_tui.world.gym_worlds import world_from_table
from tests.pictures import Picture, cells_of, scene_of, scene_with

NAMES = ("up", "right", "down", "left")
BARS = " ▁▂▃▄▅▆▇█"
SOURCE = Source("agent.py", 19, [(n, f"\tstatement_{n}()") for n in range(11, 28)])
WRITES = [Update(10 * n + 10, "Q", 0, 1, -n / 4, -(n + 1) / 4) for n in range(30)]
CHAIN = world_from_table(
    "chain",
    {s: {a: [(1.0, s + a, -1.0, s + a == 60)] for a in (0, 1)} for s in range(60)} | {60: {}},
    [1] + [0] * 60,
)


@cache
def trained(maze="book", learner="policy-gradient", episodes=3):
    run = Run(maze, learner, seed=7)
    run.advance(until_episode=episodes)
    return run


def with_curve(moves=(), changes=(), **fields):
    curve = Curve(array("I", moves), array("f", [-m for m in moves]), array("f", changes))
    return replace(scene_of(trained()), curve=curve, episodes=len(moves), **fields)


def bar_heights(lines):
    columns = zip(*(line[6:] for line in lines), strict=True)
    return [sum(BARS.index(letter) for letter in column if letter in BARS) for column in columns]


def test_the_table_has_three_decimals_and_a_bar_as_long_as_each_chance():
    picture = Picture(scene_with("book", {"π": {3: [0.168, 0.832, 0, 0], "*": [0.5] * 4}}))
    y, x = picture.find("S3", "table")
    assert picture.lines[y][x:].split() == ["S3", "0.168", "0.832", "0.000", "-"]
    filled = "".join("#" if "color(24)" in style else " " for _, style in picture.cells[y][x:])
    assert filled.split() == ["#", "#####"]


def test_marks_show_which_way_an_entry_moved_and_cost_no_replay_when_off():
    asked = []
    table = Table(lambda s: [0, 0.4, 0.6, 0], lambda s: asked.append(s) or [0, 0.5, 0.5, 0])
    scene = replace(scene_of(trained()), tables={"π": table})
    assert "0.400" in Picture(replace(scene, shows_changes=False)).text
    assert not asked
    assert re.search(r"S0 +- +0\.400▼ +0\.600▲", Picture(scene).text)


def test_a_long_table_follows_the_cursor_and_reads_only_the_rows_on_show():
    read = set()
    scene = scene_with("random:32x32", {"θ": {"*": [0] * 4}, "π": {"*": [0] * 4}}, cursor=700)
    tables = scene.tables | {"θ": Table(lambda state: read.add(state) or [0] * 4)}
    assert "S700 " in Picture(replace(scene, tables=tables)).pane("table")
    assert len(read) < 15


@pytest.mark.parametrize("width", [60, 80, 120])
@pytest.mark.parametrize("status", ["running", "paused"])
def test_no_unusual_setting_is_left_out_of_the_header(width, status):
    unusual = ["Q starts at 1", "ε 0.01", "η 0.1", "epsilon-decay 0.99", "planning-steps 50"]
    for count in range(len(unusual) + 1):
        facts = [Fact("λ 0", False), *(Fact(text, True) for text in unusual[:count])]
        scene = replace(scene_of(trained()), facts=facts, status=status, pace="5 moves/s")
        header = " ".join(Picture(scene, width).pane("header").split())
        assert all(text in header for text in [*unusual[:count], "seed 7", status])


def test_a_name_with_wide_letters_and_combining_marks_keeps_the_status_in_place():
    world = replace(trained().maze, name="か\u3099め\u0301" * 12 + "e\u0301.txt")
    picture = Picture(replace(scene_of(trained()), world=world))
    assert "がめがめ" in picture.lines[0]
    assert "".join(letter for letter, _ in picture.cells[0][73:]) == "paused "


@pytest.mark.parametrize(
    ("change", "words"),
    [(6.4, "Σ 6.4; stops below 0.0001"), (9.997e-5, "Σ 0.00009997, below 0.0001")],
)
def test_the_change_is_in_plain_digits_on_the_right_side_of_the_threshold(change, words):
    assert words in Picture(with_curve([9], [change], stop_rule=StopRule("Σ", 1e-4))).text


def test_a_slip_is_told_with_what_was_chosen():
    run = Run("frozen-lake", "q-learning", seed=1)
    move = next(move for move in run if move.direction != move.action)
    words = f"chose {NAMES[move.action]}, slipped {NAMES[move.direction]}"
    assert words in Picture(scene_of(run)).pane("counters")


def test_an_exits_reward_is_shown_as_its_discounted_worth():
    run = Run("bridge", "q-learning", seed=1)
    next(move for move in run if move.next_state == 7)
    assert "reward 0.9 = γ × exit 1" in Picture(scene_of(run)).pane("counters")


def test_a_plain_axis_ends_at_zero_and_not_at_a_tiny_number():
    draw_chart(sheet := Sheet(40, 8), [Series([0, 9], [1, 1e-12], "")], 9, None, log_values=False)
    lines = ["".join(text for text, _ in line) for line in sheet.lines]
    assert [line.split("┤")[0].strip() for line in lines if "┤" in line] == ["1", "0.5", "0"]


def test_longer_episodes_have_taller_bars_and_none_covers_the_shortest_line():
    lines = Picture(with_curve([100] * 5 + [20] * 5 + [4] * 10), 120, 35).pane("curve").splitlines()
    heights = bar_heights(lines[1:-2])
    assert heights[0] == 8 * (len(lines) - 3) == 2 * heights[len(heights) * 3 // 8]
    assert heights[-1] == 1
    assert lines[1].startswith("  100┤")
    assert re.fullmatch(r" +4└┄+", lines[-2])
    assert lines[-1].split() == ["0", "episode", "20"]
    assert lines[0].split() == ["moves", "in", "each", "episode", "┄", "shortest", "4"]


@pytest.mark.parametrize("ascii", [False, True])
def test_a_rising_line_ends_at_the_top_under_its_unbroken_ceiling(ascii):
    series = Series([0, 50, 100], [-1000, -100, -13], "cyan")
    draw_chart(sheet := Sheet(46, 9, ascii), [series], 100, -13)
    ceiling, *plot, _axis, _labels = [line.ljust(46) for line in sheet.text.splitlines()]
    assert ceiling == ("  -13+" + "~" * 40 if ascii else "  -13┤" + "┄" * 40)
    assert plot[-1].startswith("-1000")
    assert [row for row, line in enumerate(plot) if line[6] != " "] == [5]
    assert [row for row, line in enumerate(plot) if line[-1] != " "] == [0]


def test_a_level_that_the_curve_passes_still_runs_through_its_bars():
    series = Series([5, 10], [0, 1], "cyan", filled=True)
    draw_chart(sheet := Sheet(26, 9), [series], 10, 0.82)
    assert " 0.82┤" + "┄" * 20 in sheet.text


def test_settings_can_stand_along_the_axis():
    series = Series([0, 1, 2], [1, 2, 3], "cyan")
    draw_chart(
        sheet := Sheet(40, 8), [series], 2, None, x_labels=["0.1", "0.5", "0.9"], x_title="η"
    )
    assert sheet.text.splitlines()[-1].split() == ["η", "0.1", "0.5", "0.9"]


@given(
    st.lists(st.floats(width=32), max_size=6),
    st.none() | st.floats(-1e9, 1e9, width=32, allow_subnormal=False),
    st.booleans(),
)
def test_any_numbers_make_a_chart_that_fits(values, level, filled):
    series = Series(range(1, len(values) + 1), values, "cyan", filled=filled)
    draw_chart(sheet := Sheet(30, 9), [series], 6, level)
    assert [width_of(line) for line in sheet.lines] == [30] * 9


def test_signed_bars_go_their_own_way_on_one_scale():
    bars = {"mine": [0.05, -0.1, 0, 0], "best": [-0.05, 0.2, math.nan, 0]}
    explanation = Explanation("S3", "Last.", {"N": [4, 2, math.nan, 0]}, [0, 1, 2], "First.", bars)
    draw_explanation(sheet := Sheet(110), explanation, NAMES)
    _title, lead, _headings, up, right, down, sentence = sheet.text.splitlines()
    arms = [re.findall("(█*)│(█*)", line) for line in (up, right, down)]
    lengths = [[len(plus) - len(minus) for minus, plus in line] for line in arms]
    assert lengths == [[4, -4], [-8, 16], [0, 0]]
    assert re.findall(r"[-+\d.]+", right) == ["-0.1000", "+0.2000", "2"]
    assert re.findall(r"[-+\w.]+", down) == ["down", "0.0000"]
    assert (lead, sentence) == ("First.", "Last.")


def test_printed_explanations_lose_no_column():
    columns = {f"column {n}": [n + 0.5] * 4 for n in range(12)}
    draw_explanation(sheet := Sheet(60), Explanation("S0", "", columns, [1]), NAMES)
    assert re.findall(r"\d+\.5", sheet.text) == [f"{n}.5" for n in range(12)]


@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize("cursor", range(8))
def test_why_fits_whole_at_80x24_with_the_maze_and_the_table(cursor, ascii):
    scene = scene_of(trained(episodes=1), why=True, cursor=cursor)
    picture, spell = Picture(scene, ascii=ascii), Sheet(0, ascii=ascii).spell
    words = " ".join(picture.pane("why").split())
    assert spell(scene.explanation.lead) in words
    assert spell(scene.explanation.sentence) in words
    assert all(spell(heading) in words for heading in scene.explanation.bars)
    assert f"S{cursor}" in picture.pane("table")
    assert "G" in picture.pane("maze")


@pytest.mark.parametrize("maze", ["book", "cliff", "dyna", "frozen-lake", "russell-norvig"])
def test_a_large_terminal_has_the_maze_the_whole_table_why_and_the_curve(maze):
    scene = scene_of(trained(maze, "q-learning"), why=True)
    picture = Picture(scene, 200, 50)
    rows = re.findall(r"S(\d+)", picture.pane("table"))
    assert sorted(map(int, rows)) == scene.world.states
    assert {"maze", "why", "curve", "counters"} <= picture.rects.keys()


def test_a_world_with_no_map_is_a_table_and_a_curve():
    picture = Picture(scene_of(trained(CHAIN, "q-learning")))
    assert "maze" not in picture.rects
    assert "S59" in picture.pane("table")
    assert "moves in each episode" in picture.pane("curve")


def test_a_scripts_line_and_output_show_beside_why_even_at_80x24():
    scene = scene_of(trained("cliff", "sarsa"), why=True, source=SOURCE, output=["a", "\x1b[2Jb"])
    small, large = Picture(scene), Picture(scene, 200, 50)
    assert small.pane("source").split() == ["agent.py:19", "statement_19()"]
    assert small.pane("output").split() == ["output", r"\x1b[2Jb"]
    assert re.search(r"18  statement_18\(\) *\n▶19  statement_19", large.pane("source"))


def test_an_entrys_history_has_its_chosen_write_and_a_curve_that_falls_with_it():
    scene = scene_of(trained("book", "sarsa"), history=Entry("Q", 0, 1, WRITES, selected=20))
    title, top, *rest = Picture(scene).pane("history").splitlines()
    assert "Q[0, right]: 30 writes" in title
    assert re.search(r"▶ +210 +-5.0000 +-5.2500", "\n".join(rest))
    assert re.search("0┤[\u2800-\u28ff]", top)


WORLDS = [
    ("book", "policy-gradient"),
    ("book", "value-iteration"),
    ("cliff", "sarsa"),
    ("frozen-lake", "actor-critic"),
    ("gridworld", "q-learning"),
    ("random:20x30", "q-learning"),
    ("gym:Taxi-v4", "q-learning"),
    (CHAIN, "q-learning"),
]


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
            "history": st.just(Entry("Q", 0, 1, WRITES)),
        },
    ),
)
def test_at_any_size_the_panes_stay_apart_and_on_the_screen(world, width, height, terminal, fields):
    picture = Picture(scene_of(trained(*world), **fields), width, height, **terminal)
    rects = picture.rects
    assert all(x >= 0 and x + w <= width and 0 <= y <= height - h for x, y, w, h in rects.values())
    for a, b in combinations(rects.values(), 2):
        apart = a.x + a.width <= b.x or b.x + b.width <= a.x
        assert apart or a.y + a.height <= b.y or b.y + b.height <= a.y
    if width >= 80 and height >= 24:
        assert "table" in rects
    if "maze" in rects:
        sheet = picture.sheets["maze"]
        assert len(sheet.lines) <= sheet.height
        assert len({len(cells_of(line)) for line in sheet.lines[:-1]}) == 1
        assert all(width_of(line) <= sheet.width for line in sheet.lines)
    if terminal.get("ascii") or terminal.get("wide_shapes"):
        assert picture.text.isascii()
    styles = [Style.parse(style or "none") for row in picture.cells for _, style in row]
    colours = {colour.number for s in styles for colour in (s.color, s.bgcolor) if colour}
    assert terminal.get("colours", 256) == 256 or max(colours, default=0) < 16


def test_the_result_has_the_learners_own_table_and_a_map_of_arrows():
    draw_result(sheet := Sheet(80), trained("cliff", "value-iteration", 1000), 40)
    assert re.search(r"S36 +-13.000", sheet.text)
    assert "┃" + " → " * 11 + " ↓ ┃\n┃S↑ " + " C " * 10 + " G ┃" in sheet.text


def test_the_result_does_not_list_a_long_episode():
    draw_result(sheet := Sheet(80), run := trained("cliff", "q-learning", 1), 40)
    assert f"\nLast episode, {len(run.now.previous):,} moves\n" in sheet.text


def test_an_old_branch_is_named_and_leaves_the_bars_their_heights():
    plain = with_curve([100] * 5 + [20] * 15)
    branched = replace(plain, branches=[([1, 20], [100, 5])], events=[10])
    before, after = (Picture(scene).pane("curve").splitlines() for scene in (plain, branched))
    assert "old branch" in after[0]
    assert re.search("[\u2800-\u28ff]", "".join(after))
    assert re.findall("[▁-▇]", "".join(after)) == re.findall("[▁-▇]", "".join(before))
    assert after[-2].index("┴") == 6 + 16


def test_noisy_old_branches_are_thin_lines_that_leave_no_holes_in_the_bars():
    noisy = (list(range(1, 501)), [5, 95] * 250)
    one = replace(with_curve([1000] * 500), branches=[noisy])
    lines = Picture(one).pane("curve").splitlines()
    assert sum(bool(re.search("[\u2800-\u28ff]", line)) for line in lines) == 1
    two = Picture(replace(one, branches=[noisy] * 2))
    assert two.sheets["curve"].lines == Picture(one).sheets["curve"].lines


def test_in_a_blur_the_table_stays_where_it_was():
    scene = scene_with("random:32x32", {"π": {"*": [0] * 4}}, state=700, first_row=100)
    assert "▶S700" in Picture(scene).pane("table")
    assert " S100 " in Picture(replace(scene, blurred=True)).pane("table")


@pytest.mark.filterwarnings("error")
@given(st.lists(st.floats(), min_size=4, max_size=4), st.sampled_from([(80, 24), (200, 50)]))
def test_a_broken_learners_numbers_still_make_a_picture(row, size):
    scene = scene_with("book", {"Q": {3: row, "*": [1.0] * 4}, "π": {3: row, "*": [0.25] * 4}})
    explanation = Explanation("S3", "", {"Q": row}, range(4), bars={"change": row[::-1]})
    for view in "Q", "π":
        picture = Picture(replace(scene, view=view, why=True, explanation=explanation), *size)
        assert len({len(cells_of(line)) for line in picture.sheets["maze"].lines[:-1]}) == 1
        assert max(map(width_of, picture.sheets["table"].lines)) <= picture.rects["table"].width


def test_the_source_pane_never_cuts_the_line_that_matters():
    line = "Q[s, a] = " + " + ".join(f"term_{n}" for n in range(12))
    scene = scene_of(trained(), why=True, source=Source("a.py", 2, [(1, "pass"), (2, line)]))
    assert "".join(line.split()) in "".join(Picture(scene, 120, 35).pane("source").split())


def test_the_result_leaves_out_its_map_rather_than_scroll_its_seed_away():
    draw_result(sheet := Sheet(80, 18), trained(), 40)
    assert len(sheet.lines) <= 18
    assert "seed 7" in sheet.text
    assert "┃" not in sheet.text
