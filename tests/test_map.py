"""The map: every arrow, shade, number and name is where the tables and the world say."""

import math
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from rich.style import Style

from maze_tui.drawing.digits import enlarged
from maze_tui.drawing.maze import camera_on, draw_maze, draw_world
from maze_tui.drawing.paints import SHADES_256
from maze_tui.drawing.sheet import Sheet
from maze_tui.drawing.views import beside
from maze_tui.training.judging.verdict import Verdict
from maze_tui.training.run import Run
from maze_tui.world.catalog import load_maze
from maze_tui.world.maze import Maze
from tests.pictures import Picture, cells_of, scene_of, scene_with

UP, RIGHT, DOWN, LEFT = range(4)
ROOM = Maze(3, "........G", name="room")  # all four ways are open from S4, its middle
WALLED = replace(ROOM, walls=frozenset({(0, 1)}))
EVEN, NOTHING = [0.25] * 4, [0, 0, 0, 0]


def only(action, chance=1.0, rest=0.0):
    return [chance if each == action else rest for each in range(4)]


def drawn(scene, width, height, **terminal):
    """The map's cells, with no legend."""
    draw_maze(sheet := Sheet(width, height + 1, **{"colours": 256} | terminal), scene)
    return [cells_of(line) for line in sheet.lines[:-1]]


def text_of(cells):
    return "\n".join("".join(letter for letter, _ in row) for row in cells)


def places(cells, letters):
    """Relative to the middle of the map: (down, right)."""
    top, left = len(cells) // 2, len(cells[0]) // 2
    return [
        (y - top, x - left)
        for y, row in enumerate(cells)
        for x, (letter, _) in enumerate(row)
        if letter and letter in letters
    ]


def middle_policy(row, world=WALLED, **fields):
    return scene_with(world, {"π": {4: row, "*": NOTHING}}, shows_agent=False, **fields)


def lightness(style):
    red, green, blue = Style.parse(style).bgcolor.get_truecolor()
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize(
    ("action", "head", "place"),
    [(UP, "▲", (-2, 0)), (RIGHT, "▶", (0, 4)), (DOWN, "▼", (2, 0)), (LEFT, "◀", (0, -4))],
)
def test_an_arrow_points_the_way_of_its_action(action, head, place):
    cells = drawn(middle_policy(only(action)), 37, 19)
    assert places(cells, "▲▶▼◀") == places(cells, head) == [place]


@pytest.mark.parametrize("size", [(31, 10), (13, 7), (7, 4)])
@pytest.mark.parametrize(("action", "arrow"), list(enumerate("↑→↓←")))
def test_a_small_cell_has_the_same_arrow(action, arrow, size):
    cells = drawn(middle_policy(only(action)), *size)
    assert len(places(cells, "↑→↓←")) == len(places(cells, arrow)) == 1


@pytest.mark.parametrize(("action", "axis", "sign"), [(0, 0, -1), (1, 1, 1), (2, 0, 1), (3, 1, -1)])
def test_a_solid_arrow_in_a_large_cell_has_its_head_at_the_far_end(action, axis, sign):
    inside = [
        place
        for place in places(drawn(middle_policy(only(action)), 91, 43), "█▀▄")
        if abs(place[0]) <= 6 and abs(place[1]) <= 14
    ]
    along = [sign * place[axis] for place in inside]
    head = [sign * place[axis] for place in inside if place[1 - axis]]
    assert min(along) > 0
    assert min(head) > max(along) / 2


def test_a_likelier_move_has_a_longer_and_heavier_arrow():
    pictures = [drawn(middle_policy([0, p, 0, 0]), 37, 19) for p in (0.1, 0.3, 0.58, 0.98)]
    assert [places(cells, "▸▶")[0][1] for cells in pictures] == [1, 2, 3, 4]
    assert "──▶" in text_of(pictures[2])
    assert "━━━▶" in text_of(pictures[3])


def test_all_four_chances_show_and_a_near_tie_looks_like_a_tie():
    assert len(places(drawn(middle_policy([0.6, 0.3, 0.08, 0.02]), 37, 19), "▲▶▼◀▴▸▾◂")) == 4
    cells = drawn(middle_policy([0, 0.501, 0, 0.499]), 37, 19)
    assert "◀──·──▶" in text_of(cells)


@pytest.mark.parametrize(
    ("row", "sign"), [([0, 0.5, 0, 0.5], "↔"), ([0.5, 0, 0.5, 0], "↕"), (EVEN, "+")]
)
def test_a_tie_in_a_one_character_cell_is_not_drawn_as_a_choice(row, sign):
    scene = scene_with(WALLED, {"Q": {"*": NOTHING}, "π": {4: row, "*": NOTHING}})
    cells = drawn(scene, 7, 4)
    assert len(places(cells, sign)) == 1
    assert not places(cells, "↑→↓←")


def test_the_walls_are_those_of_the_book():
    draw_world(sheet := Sheet(13, 7), load_maze("book"))
    assert sheet.text.splitlines() == [
        "┏━━━━━━━━━━━┓",
        "┃S          ┃",
        "┃   ╺━━━┓   ┃",
        "┃       ┃   ┃",
        "┃   ╻   ┗━━━┫",
        "┃   ┃     G ┃",
        "┗━━━┻━━━━━━━┛",
    ]


def test_the_smallest_walls_are_underlines_and_edges():
    draw_world(sheet := Sheet(7, 4), load_maze("book"))
    rows = [cells_of(line)[1:] for line in sheet.lines[1:]]
    under = [["underline" in style for _, style in row[::2]] for row in rows]
    right = [[letter == "▕" for letter, _ in row[1::2]] for row in rows]
    assert under == [[False, True, False], [False, False, True], [True, True, True]]
    assert right == [[False, False, True], [False, True, True], [True, False, True]]


@pytest.mark.parametrize("size", [(60, 10), (16, 3), (9, 3)])
@pytest.mark.parametrize("worth", [lambda s: s / 5, lambda s: 10 * s - 60], ids=["prize", "cost"])
def test_a_cell_that_is_worth_more_is_lighter_at_any_size(size, worth):
    values = {state: [worth(state)] for state in range(6)} | {"*": [0]}
    corridor = Maze(7, "......G")
    cells = drawn(
        scene_with(corridor, {"V": values, "π": {"*": NOTHING}}, shows_agent=False), *size
    )
    step = (len(cells[1]) - 1) // 7
    shades = [lightness(cells[1][1 + step * state][1]) for state in range(6)]
    assert shades == sorted(set(shades))


def test_the_shades_differ_in_lightness_so_that_no_colour_vision_is_needed():
    steps = [lightness(f"on color({colour})") for colour in SHADES_256]
    assert all(lighter > darker + 20 for darker, lighter in pairwise(steps))


def test_with_no_colour_a_cell_that_is_worth_more_has_a_heavier_texture():
    values = {0: [0], 1: [0.3], 2: [0.6], 3: [1], "*": [0]}
    scene = scene_with(Maze(5, "....G"), {"V": values, "π": {"*": NOTHING}})
    bottom = text_of(drawn(scene, 51, 7, colours=0)).splitlines()[-2]
    assert bottom.split()[1:] == ["0", "░░░", "0.30", "▒▒▒", "0.60", "▓▓▓", "1", "┃"]


def test_the_least_value_that_has_spread_is_told_from_none():
    values = {0: [0.0], "*": [1e-9], 5: [1.0]}
    scene = scene_with(Maze(7, "......G"), {"V": values, "π": {"*": NOTHING}}, shows_agent=False)
    row = drawn(scene, 9, 3)[1]
    assert lightness(row[1][1]) < lightness(row[2][1]) < lightness(row[6][1])


def test_the_shade_is_the_best_q_of_the_moves_that_exist_and_none_where_never_visited():
    tables = {"Q": {0: [99, -3, -7, 99], "*": [-1] * 4}, "π": {"*": NOTHING}}
    cells = drawn(scene_with(ROOM, tables, visits=[1, 0, *[1] * 7], shows_agent=False), 17, 8)
    assert text_of(cells).splitlines()[2][1:6].strip() == "-3"
    assert " on " in cells[2][1][1]
    assert " on " not in cells[2][6][1]


def test_q_stands_on_the_four_sides_of_a_cell_with_room():
    tables = {"Q": {4: [1, 2, 3, 5], "*": [0.0] * 4}, "π": {"*": NOTHING}}
    cells = drawn(scene_with(WALLED, tables), 37, 19)
    found = {
        digit: [p for p in places(cells, digit) if abs(p[0]) < 3 and abs(p[1]) < 6]
        for digit in "1235"
    }
    assert found == {"1": [(-2, 0)], "2": [(0, 5)], "3": [(2, 0)], "5": [(0, -5)]}


@pytest.mark.parametrize("height", range(18, 28))
def test_the_q_of_two_neighbours_never_run_together(height):
    tables = {"Q": {"*": [0.25] * 4}, "π": {"*": only(UP)}}
    text = text_of(drawn(scene_with("shortcut", tables), 92, height))
    assert ".25" in text and not re.search(r"\.250?\.25", text)


def test_the_first_screen_gives_the_exact_moves_left_with_a_legend():
    picture = Picture(scene_of(Run("book", seed=7)))
    assert picture.find("46")[0] == picture.find("S0")[0] + 4
    assert "moves left  100" in picture.pane("maze")
    assert "Find the shortest way to the GOAL" in picture.text
    assert "π  the chance of each move" in picture.text


@pytest.mark.parametrize(
    "size", [(91, 43), (37, 19), (37, 13), (31, 10), (16, 10), (13, 7), (7, 4)]
)
@pytest.mark.parametrize("state", [0, 4, 8])
def test_the_agent_shows_and_hides_no_name_or_number(size, state):
    tables = {"Q": {"*": [-1.5, -22, -3, -4]}, "π": {"*": only(DOWN)}}
    scene = scene_with(WALLED, tables, state=state)
    shown, hidden = drawn(scene, *size), drawn(replace(scene, shows_agent=False), *size)
    kept = "SGOALTR-.0123456789"
    assert places(shown, kept) == places(hidden, kept)
    assert any("on color(213)" in style for row in shown for _, style in row)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cliff", ["CLIFF", "-100", "GOAL", "START"]),
        ("frozen-lake", ["HOLE", "GOAL", "+1"]),
        ("russell-norvig", ["EXIT", "+1", "-1", "████"]),
        ("gridworld", ["A +10", "A′", "B +5", "B′"]),
        ("windy", ["━↑1━", "━↑2━"]),
    ],
)
def test_special_cells_say_what_they_are_and_pay(name, words):
    draw_world(sheet := Sheet(150, 40), load_maze(name))
    assert [word for word in words if word not in sheet.text] == []


def test_where_cells_are_too_small_for_rewards_the_legend_has_them():
    assert "C -100" in Picture(scene_of(Run("cliff", "sarsa", seed=1)), 70, 24).pane("maze")


def test_gymnasiums_order_of_actions_is_drawn_the_right_way_round():
    left_down_right_up = {"π": {0: [0, 1, 0, 0], "*": NOTHING}}
    scene = scene_with(load_maze("gym:FrozenLake-v1"), left_down_right_up, shows_agent=False)
    cells = drawn(scene, 49, 25)
    assert len(places(cells, "▲▶▼◀")) == len(places(cells, "▼")) == 1


def test_taxi_is_its_map_with_six_named_actions():
    taxi = load_maze("gym:Taxi-v4")
    waiting_at_r = 1  # taxi at 0,0, the passenger at R, going to G
    tables = {"π": {waiting_at_r: [0, 0, 0, 0, 1, 0], "*": [0] * 6}}
    picture = Picture(scene_with(taxi, tables, state=waiting_at_r + 20), 160, 42)
    assert "taxi at 0,1, passenger at R, going to G" in picture.text
    assert picture.find("pickup")[1] < picture.find("●")[1] < picture.find("G")[1]
    headings = picture.pane("table").splitlines()[1].split()
    assert headings[:6] == ["south", "north", "east", "west", "pickup", "dropoff"]
    assert beside(taxi, waiting_at_r, DOWN) == waiting_at_r + 100


def test_a_cell_that_the_verdict_names_is_marked_and_brought_into_sight():
    corridor = Maze(200, "." * 199 + "G")
    pi = np.array([only(LEFT if state == 151 else RIGHT) for state in range(200)], dtype=float)
    scene = scene_with(corridor, {"π": {"*": NOTHING}}, verdict=Verdict(corridor, pi))
    assert "!" not in Picture(scene).pane("maze")
    _top, cells, _bottom, legend = (
        Picture(replace(scene, status="stopped")).pane("maze").split("\n")
    )
    assert cells.count("!") == 2
    assert "! S150 S151" in legend


def test_the_editors_camera_keeps_its_cursor_in_sight():
    maze, sheet = load_maze("random:64x64"), Sheet(40, 12)
    camera = camera_on(sheet, maze, (0, 0), 4000)
    draw_world(sheet, maze, camera, cursor=4000)
    assert camera[0] <= 62 < camera[0] + 11
    assert any("reverse" in style for line in sheet.lines for _, style in line)


def test_large_digits_have_the_strokes_of_a_seven_segment_display():
    strokes = {"0": "abcdef", "2": "abdeg", "4": "bcfg", "5": "acdfg", "6": "acdefg", "7": "abc"}
    strokes |= {"3": "abcdg", "8": "abcdefg", "9": "abcdfg"}
    middles = dict(
        zip("abcdefg", [(0, 1), (1, 2), (3, 2), (4, 1), (3, 0), (1, 0), (2, 1)], strict=True)
    )
    for digit, lit in strokes.items():
        dots = [[c in half for c in line] for line in enlarged(digit) for half in ("█▀", "█▄")]
        assert "".join(name for name, (y, x) in middles.items() if dots[y][x]) == lit
    scene = scene_with(ROOM, {"V": {4: [0.65], "*": [math.nan]}, "π": {"*": NOTHING}})
    assert all(line in text_of(drawn(scene, 91, 43)) for line in enlarged("0.65"))
