"""The map: every wall, arrow, shade, number and name is where the tables and the world say."""

import re
from dataclasses import replace
from itertools import islice, pairwise, product

import numpy as np
import pytest
from rich.style import Style

from maze_tui.drawing.maze import MapPicture, draw_world
from maze_tui.drawing.scales import Scale, Window
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.drawing.views import beside
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.run import Run
from maze_tui.world.catalog import load_maze
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import Maze
from tests.helpers import TAXI, needs
from tests.pictures import Picture, cells_of, scene_of, scene_with, text_of

UP, RIGHT, DOWN, LEFT = range(4)
ROOM = Maze(3, "........G", name="room")  # all four ways are open from S4, its middle
NOTHING = [0, 0, 0, 0]
NO_POLICY = {"π": {"*": NOTHING}}
SIZES = [(28, 28), (12, 12), (8, 8), (8, 6), (6, 4), (4, 4), (3, 4), (2, 2)]  # in half characters
TERMINALS = [{}, {"colours": 16}, {"colours": 0}, {"ascii": True}, {"ascii": True, "colours": 0}]


class Map:
    """The whole map with cells of `size`. `inside` has no frame and no legend."""

    def __init__(self, scene, size=(12, 12), progress=1.0, **terminal):
        ground, self.size = layout_of(scene.world).grid, size
        self.shape = rows, cols = ground.rows, ground.cols
        window = Window(Scale(*size, bool(ground.walls)), range(rows), range(cols), self.shape)
        buffer = TextBuffer(200, **{"colours": 256} | terminal)
        lines = [cells_of(line) for line in MapPicture(buffer, scene, window).lines(progress)]
        width = cols * size[0] - bool(ground.walls)
        self.inside = [line[-1 - width : -1] for line in lines[1 : 1 + rows * size[1] // 2]]
        self.text = text_of(lines)

    def cell(self, cell):
        (row, col), width, height = divmod(cell, self.shape[1]), self.size[0], self.size[1] // 2
        return [line[col * width :][:width] for line in self.inside[row * height :][:height]]

    def places(self, cell, letters):
        lines = enumerate(self.cell(cell))
        return [(y, x) for y, line in lines for x, (c, _) in enumerate(line) if c and c in letters]

    def floor(self, cell):
        return colours_of(self.cell(cell)[0][0])[0]

    def where(self, is_colour, letters):
        """The half characters in such a colour or, with no colour, inked by one of `letters`."""
        found = set()
        for y, x, half in product(range(len(self.inside)), range(len(self.inside[0])), (0, 1)):
            character = letter, style = self.inside[y][x]
            is_inked = letter in letters and letter not in ("▄_", "▀-")[half]
            if is_colour(*colours_of(character)[half]) if style.count("on ") else is_inked:
                found.add((2 * y + half, x))
        return found


def colours_of(character):
    """Of its upper and its lower half."""
    letter, style = character[0], Style.parse(character[1])
    halves = (style.color if letter in inked else style.bgcolor for inked in ("▀|-", "▄|_"))
    return [colour.get_truecolor() for colour in halves]


def lightness(colour):
    return 0.2126 * colour.red + 0.7152 * colour.green + 0.0722 * colour.blue


def is_green(red, green, blue):
    return green > red + blue + 50


def only(action, chance=1.0):
    return [chance * (each == action) for each in range(4)]


def middle_policy(row):
    return scene_with(ROOM, {"π": {4: row, "*": NOTHING}}, shows_agent=False)


def shaded(values):
    tables = {"V": {state: [value] for state, value in enumerate(values)} | {"*": [0]}} | NO_POLICY
    return scene_with(Maze(len(values) + 1, "." * len(values) + "G"), tables, shows_agent=False)


@pytest.mark.parametrize(("size", "terminal"), list(product(SIZES, TERMINALS)), ids=str)
def test_the_walls_and_the_goal_are_those_of_the_book(size, terminal):
    board, (w, h) = Map(scene_with("book", NO_POLICY, shows_agent=False), size, **terminal), size
    walls = board.where(lambda red, green, blue: red > green + blue, "█▀▄|-_")
    assert [s for s in range(6) if (s // 3 * h + h - 1, s % 3 * w + w // 2 - 1) in walls] == [1, 5]
    assert [s for s in range(9) if (s // 3 * h + h // 2 - 1, s % 3 * w + w - 1) in walls] == [4, 6]
    assert [cell for cell in range(9) if board.places(cell, "G")] == [8]
    assert board.text.isascii() or not terminal.get("ascii")


@pytest.mark.parametrize(("size", "terminal"), list(product(SIZES, TERMINALS)), ids=str)
def test_the_agent_is_green_and_fills_a_good_part_of_its_own_cell(size, terminal):
    def solid(scene):
        return Map(scene, size, **terminal).where(is_green, "█▀▄@●")

    for state in 0, 4, 8:
        scene = scene_with("book", NO_POLICY, state=state)
        disc = solid(scene) - solid(replace(scene, shows_agent=False))
        assert {y // size[1] * 3 + x // size[0] for y, x in disc} == {state}
        assert len(disc) >= size[0] * size[1] / 8


def test_the_agent_glides_along_its_move_and_leaves_a_trail():
    (run := Run(Maze(3, "..G"), seed=1)).advance(1)
    boards = [Map(scene_of(run), progress=progress) for progress in (0, 0.5, 1)]
    lefts = [min(x for _, x in board.where(is_green, "")) for board in boards]
    assert [left - lefts[0] for left in lefts] == [0, 6, 12]
    trail = boards[-1].where(lambda red, green, blue: green > red == blue, "")
    assert {x for _, x in trail} >= set(range(6, lefts[-1]))


@pytest.mark.parametrize("colours", [256, 16])
@pytest.mark.parametrize("world", ["book", "cliff", "frozen-lake", TAXI])
def test_the_board_sets_all_its_own_colours_and_no_letter_is_lost_in_them(world, colours):
    (run := Run(world, "q-learning", seed=1)).advance(300)
    for size in SIZES[1:]:
        characters = {c for line in Map(scene_of(run), size, colours=colours).inside for c in line}
        for letter, style in ((letter, Style.parse(style)) for letter, style in characters):
            assert style.bgcolor.number < colours
            assert letter == " " or style.bgcolor.number != style.color.number < colours


@pytest.mark.parametrize("action", range(4))
def test_an_arrow_points_the_way_of_its_action_at_any_size(action):
    scene, way = middle_policy(only(action)), [(-1, 0), (0, 1), (1, 0), (0, -1)][action]
    for size in SIZES[:3]:
        board = Map(scene, size)
        (head,), (middle,) = board.places(4, "▲▶▼◀"[action]), board.places(4, "·")
        assert tuple(np.sign(np.subtract(head, middle))) == way
        assert len(re.findall("[▲▶▼◀]", board.text)) == 1
    for size, ascii in product([*SIZES[3:], (3, 2)], [False, True]):
        arrows, board = "^>v<" if ascii else "↑→↓←", Map(scene, size, ascii=ascii)
        assert len(board.places(4, arrows)) == len(board.places(4, arrows[action])) == 1


def test_a_likelier_move_has_a_longer_and_heavier_arrow():
    boards = [Map(middle_policy(only(RIGHT, p))) for p in (0.1, 0.5, 0.75, 0.98)]
    assert [re.search("·━*[▸▶]", b.text)[0] for b in boards] == ["·▸", "·━▶", "·━━▶", "·━━━▶"]
    assert re.search("◀─+·━+▶", Map(middle_policy([0, 0.6, 0, 0.4])).text)
    assert len(Map(middle_policy([0.6, 0.3, 0.08, 0.02])).places(4, "▲▶▼◀▴▸▾◂")) == 4


def test_a_tie_is_not_drawn_as_a_choice():
    near_tie = middle_policy([0, 0.501, 0, 0.499])
    assert "◀━·━▶" in Map(near_tie).text
    assert "←→" in Map(near_tie, (6, 4)).text
    assert not Map(near_tie, (2, 2)).places(4, "↑→↓←")
    assert not Map(middle_policy([0.25] * 4), (6, 4)).places(4, "↑→↓←")


@pytest.mark.parametrize("size", [(12, 12), (6, 4), (2, 2)])
@pytest.mark.parametrize("values", [[0, 1e-9, 0.4, 0.7, 1], [-60, -45, -30, -15, 0]], ids=str)
def test_a_cell_that_is_worth_more_is_darker_so_that_no_colour_vision_is_needed(size, values):
    shades = [lightness(Map(shaded(values), size).floor(state)) for state in range(5)]
    assert all(lighter > darker + 5 for lighter, darker in pairwise(shades))
    assert min(shades) > 150


def test_with_no_colour_the_numbers_tell_the_values():
    text = Map(shaded([0, 0.3, 0.6, 1]), (8, 6), colours=0).text
    assert re.search(r" 0 +0\.30 +0\.60 +1 ", text)
    assert "numbers: V" in text


def test_the_shade_is_the_best_q_of_the_moves_that_exist_and_none_where_never_visited():
    tables = {"Q": {0: [99, -3, -7, 99], "*": [-1] * 4}} | NO_POLICY
    board = Map(scene_with(ROOM, tables, visits=[1, 0, *[1] * 7], shows_agent=False))
    assert text_of(board.cell(0)).split()[-1] == "-3"
    assert [len(set(board.floor(state))) == 1 for state in range(3)] == [False, True, False]
    assert "-1" in text_of(board.cell(2)) and "-1" not in text_of(board.cell(1))


@pytest.mark.parametrize(
    ("learner", "view", "legend"),
    [("policy-gradient", "", ""), ("policy-gradient", "values", "expected moves"),
     ("actor-critic", "", ""), ("q-learning", "", "max Q"), ("value-iteration", "", "V")],
)  # fmt: skip
def test_a_policy_learner_opens_with_arrows_alone_and_a_value_learner_with_heat(
    learner, view, legend
):
    (run := Run("book", learner, seed=7)).advance(until_episode=1)
    board = Map(scene_of(run, view=view))
    is_grey = all(len(set(board.floor(state))) == 1 for state in range(8))
    assert is_grey == (not re.search(r"(?<!S)\d", board.text)) == (not legend)
    assert board.text.splitlines()[-1].startswith(legend)


def test_the_exact_moves_left_are_those_of_the_even_policy():
    board = Map(scene_of(Run("book", seed=7), view="values"))
    assert [text_of(board.cell(state)).count(n) for state, n in enumerate(["46", "51"])] == [1, 1]


@pytest.mark.parametrize("size", SIZES[:5])
def test_a_number_or_a_name_is_whole_or_absent_as_the_agent_passes_and_joins_no_other(size):
    run, whole = Run(ROOM, "random-walk", seed=1), {"-13.7", "S", *(f"S{n}" for n in range(9))}
    tables = scene_with(ROOM, {"V": {"*": [-13.7]}} | NO_POLICY).tables
    for progress in (fifths / 5 for _move in islice(run, 12) for fifths in range(6)):
        board = Map(replace(scene_of(run), tables=tables, visits=[1] * 9), size, progress)
        words = re.findall(r"[-S\d.]+", text_of(board.inside).replace("START", ""))
        assert set(words) <= whole and words.count("-13.7") >= 6


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cliff", ["cliff: -100", "GOAL", "START"]),
        ("frozen-lake", ["HOLE", "GOAL", "+1"]),
        ("russell-norvig", ["EXIT", "+1", "-1", "▒▒▒▒"]),
        ("gridworld", ["A +10", "A′", "B +5", "B′"]),
        ("windy", ["↑1", "↑2"]),
    ],
)
def test_special_cells_say_what_they_are_and_pay(name, words):
    text = Map(scene_with(name, NO_POLICY, shows_agent=False), (14, 14), colours=0).text
    assert [word for word in words if word not in text] == []


def test_where_cells_are_too_small_for_rewards_the_legend_has_them():
    assert "HOLE" not in text_of((board := Map(scene_with("cliff", NO_POLICY), (2, 2))).inside)
    assert board.text.endswith("CLIFF -100")


@needs("gymnasium")
def test_gymnasiums_order_of_actions_is_drawn_the_right_way_round():
    left_down_right_up = {"π": {0: [0, 1, 0, 0], "*": NOTHING}}
    board = Map(scene_with(load_maze("gym:FrozenLake-v1"), left_down_right_up, shows_agent=False))
    assert re.findall("[▲▶▼◀]", board.text) == ["▼"]


@needs("gymnasium")
def test_taxi_is_its_map_with_six_named_actions():
    taxi, waiting_at_r = load_maze("gym:Taxi-v4"), 1  # taxi at 0,0, the passenger at R, going to G
    tables = {"π": {waiting_at_r: [0, 0, 0, 0, 1, 0], "*": [0] * 6}}
    picture = Picture(scene := scene_with(taxi, tables, state=waiting_at_r + 20), 160, 42)
    assert "taxi at 0,1, passenger at R, going to G" in picture.text
    assert re.search("south +north +east +west +pickup +dropoff", picture.panes["table"])
    assert "pickup" in text_of(Map(scene).cell(0)) and Map(scene).places(4, "G")
    assert beside(taxi, waiting_at_r, DOWN) == waiting_at_r + 100


@needs("gymnasium")
def test_taxi_is_not_one_colour():
    (run := Run("gym:Taxi-v4", "q-learning", seed=1)).advance(5000)
    board = Map(scene_of(run))
    assert len({board.floor(cell) for cell in range(25)}) >= 4


@pytest.mark.parametrize("name", ["random:20x20", "random:30x30"])
def test_a_large_maze_is_whole_at_80x24_with_its_agent_and_its_goal(name):
    lines = Picture(scene_of(Run(name, "q-learning", seed=7))).panes["map"].rstrip().splitlines()
    lines = [line for line in lines if line.strip() and "max Q" not in line]
    assert re.match(" *0 ●", lines[1]) and lines[-1].rstrip(" ⣿").endswith("G")
    assert "cropped" not in "".join(lines)


def test_a_maze_that_is_too_large_says_that_it_is_cropped_and_keeps_the_agent_in_sight():
    text = Picture(scene_with("random:64x64", NO_POLICY, state=50 * 64 + 30)).panes["map"]
    assert re.search(r"cropped: \d+x\d+ of 64x64 cells", text)
    assert re.search("^50 .*●", text, re.MULTILINE)


def test_a_cell_that_the_verdict_names_is_marked_and_brought_into_sight():
    corridor = Maze(200, "." * 199 + "G")
    pi = np.array([only(LEFT if state == 151 else RIGHT) for state in range(200)], dtype=float)
    scene = scene_with(corridor, NO_POLICY, verdict=Verdict(corridor, pi))
    assert "!" not in Picture(scene).panes["map"]
    cells, _, legend = Picture(replace(scene, status="stopped")).panes["map"].rpartition("! ")
    assert cells.count("!") == 2
    assert legend.split() == ["S150", "S151"]


def test_the_editors_camera_keeps_its_cursor_in_sight():
    camera = draw_world(buffer := TextBuffer(40, 12), load_maze("random:64x64"), (0, 0), 4000, ())
    assert camera[0] <= 62 < camera[0] + 10
    assert any("reverse" in style for line in buffer.lines for _, style in line)
