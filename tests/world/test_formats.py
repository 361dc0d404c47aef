"""Maze files as people have them."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import InputError, Rules, load_maze
from maze_tui.world.formats import parse_maze
from maze_tui.world.formats.writing import maze_text
from tests.helpers import cli, cli_json, refusal
from tests.strategies import mazes

MATRIX = [[2, 1, 3], [0, 1, 0], [0, 0, 0]]


def saved_by_numpy(**options):
    np.savetxt(text := io.StringIO(), MATRIX, **options)
    return text.getvalue()


# Each is the same U: down two, across two, and up two.
U_TURNS = {
    "thin": "+--+--+--+\n|S |  | G|\n+  +--+  +\n|  |  |  |\n+  +--+  +\n|        |\n+--+--+--+\n",
    "posts": "o-o-o-o\n|A| |B|\no o-o o\n| | | |\no o-o o\n|     |\no-o-o-o\n",
    "thin gaps": "+ +-+ +\n| | | |\n+ +-+ +\n| | | |\n+ +-+ +\n|     |\n+-+-+-+\n",
    "side gaps": "+-+-+-+\n  | |\n+ +-+ +\n| | | |\n+ +-+ +\n|     |\n+-+-+-+\n",
    "border letters": "+-+-+E+\ns | | |\n+ +-+ +\n| | | |\n+ +-+ +\n|     |\n+-+-+-+\n",
    "tall": "+-+-+-+\n|S| | |\n| | |G|\n+ +-+ +\n| | | |\n| | | |\n+ +-+ +\n"
    "|     |\n|     |\n+-+-+-+\n",
    "block": "S#G\n.#.\n...\n",
    "full block": "^█E\n █.\n  .\n",
    "block cells": "S,#,G\n.,#,.\n.,.,.\n",
    "lake": "SHG\nFHF\nFFF\n",
    "lake list": 'desc = [\n  "SHG",\n  "FHF",\n  "FFF",\n]\n',
    "lake line": '["SHG", "FHF", "FFF"]',
    "lake cells": "S,H,G\nF,H,F\nF,F,F\n",
    "spaces": "2 1 3\n0 1 0\n0 0 0\n",
    "digits": "213\n010\n000\n",
    "commas": "2,1,3,\n0,1,0,\n0,0,0,\n",
    "tabs": "S\t1\tG\n0\t1\t0\n0\t0\t0\n",
    "quoted": '"2","1","3"\n"0","1","0"\n"0","0","0"\n',
    "decimal commas": "2,0;1,0;3,0\n0,0;1,0;0,0\n0,0;0,0;0,0\n",
    "offset": ",,,\n,2,1,3\n,0,1,0\n,0,0,0\n",
    "sized": "3 3\n2 1 3\n0 1 0\n0 0 0\n",
    "headed": "a,b,c\n2,1,3\n0,1,0\n0,0,0\n",
    "list": str(MATRIX),
    "array": repr(np.array(MATRIX)),
    "savetxt": saved_by_numpy(),
    "savetxt csv": saved_by_numpy(delimiter=",", header="my maze"),
}
HABITS = {
    "as is": str,
    "CRLF and BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "lower case": str.lower,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n"),
    "trailing spaces": lambda text: text.replace("\n", "   \n"),
    "indented": lambda text: "".join(f"   {line}" for line in text.splitlines(True)),
    "title": lambda text: "# Maze 1, for the 2nd class\n======\n" + text,
    "short title": lambda text: "Maze 1\n" + text,
    "fenced": lambda text: f"```text\n{text}\n```\n",
    "note below": lambda text: text + "\n\nDrawn on Tuesday\n",
}


def file(text, name="maze.txt"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("form", U_TURNS)
def test_every_form_reads_as_the_same_maze(form, habit):
    maze = load_maze(file(HABITS[habit](U_TURNS[form])))
    assert (maze.rows, maze.cols, maze.shortest_route) == (3, 3, [0, 3, 6, 7, 8, 5, 2])


def test_a_lake_has_gymnasiums_rewards_and_slips_only_if_asked():
    assert cli_json(f"maze {file(U_TURNS['lake'])}") == {
        "rows": 3,
        "cols": 3,
        "start": [0, 0],
        "goals": [[0, 2]],
        "shortest_steps": 6,
        "optimal_value": pytest.approx(0.99**5),
    }
    assert cli_json("maze maze.txt --gamma 0.5")["optimal_value"] == 0.5**5
    assert cli_json("maze maze.txt --slip 0.5")["optimal_value"] < 0.9


def test_two_gaps_in_a_border_are_the_start_and_the_goal():
    for text in "# ###\n#   #\n### #", "1,0,1,1,1\n1,0,0,0,1\n1,1,1,0,1":
        assert load_maze(file(text)).shortest_route == [1, 6, 7, 8, 13]


def test_options_place_or_move_the_ends():
    file("0 0 0\n0 1 0")
    read = cli_json("maze maze.txt --start 1,0 --goal 1,2 --goal 0,2")
    assert (read["start"], read["goals"], read["shortest_steps"]) == ([1, 0], [[0, 2], [1, 2]], 3)
    assert cli_json("maze book --goal 0,2")["goals"] == [[0, 2]]


def test_cells_that_cannot_be_reached_are_normal():
    assert load_maze(file("S.G#.#.\n######G")).shortest_steps == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S.#\n.?G\n", ":2: unknown character '?'"),
        ("#x##\nS..G\n", ":1: unknown character 'x'"),
        ("TTTT\nS..G\n", ":1: unknown character 'T'"),
        ("S..G\nwall\n", ":2: unknown characters 'w', 'l'."),
        ("FTFF\nSFFG\n", ":1: unknown character 'T'"),
        ("2 0\n7 3\n", ":2: unknown character '7'"),
        (",0,1,2\n0,2,0,0\n1,0,0,3\n", ":1: a cell is empty"),
        ("0,1,2\n0,0,0\n0,0,3\n", ":1: this row counts 0, 1, 2"),
        ("+-+-+\n|S|x|\n+-+-+\n", ":2: unknown character 'x'"),
        ("+--+--+\n|S  |G|\n+--+--+\n", ":2: a | is not in line"),
        ("+--+--+\n|S    |\n+---+-+\n|    G|\n+--+--+\n", ":3: the corners do not line up"),
        ("+-+-+\n|S G|\n", ":2: the bottom wall is missing"),
        ("S..\n.S.\n..G\n", ":2: a second start, at 1,1"),
        ("\nS#G\n", ":2: no route leads from the start"),
        ("S..\n...\n", "no goal in this maze"),
        ("0 0\n0 0\n", "--start ROW,COL and --goal ROW,COL"),
        ("S#G\n.#.\n.    \n###\n", "rows are uneven (line 3"),
        ("2 0 0\n0 3\n", ":2: this row has 2 cells"),
        ("2,,3\n0,0,0\n", ":1: a cell is empty"),
        ("slip: lots\nS.G\n", ":1: slip must be a number"),
        ("slip: 0.1\nslip: 0.2\nS.G\n", ":2: slip is set twice"),
        ("slpi: 0.2\nS.G\n", ":1: 'slpi' is not a rule. Did you mean slip?"),
        ("", "no maze in this file"),
        ("Dear reader,\nhello.\n", "not a maze"),
        ("S.G".encode("utf-16"), "not UTF-8"),
        pytest.param("S" + "." * 100_000 + "G", "limit of 100,000 cells", id="wide"),
        pytest.param("S" + ".\n" * 2001, "limit of 2,000 cells a side", id="tall"),
        pytest.param("\n" * 30_000, "limit of 20,000 lines", id="long"),
        pytest.param("#" * 5_000_000, "limit of 4,000,000 bytes", id="huge"),
    ],
)
def test_a_bad_file_gets_one_line_that_says_where_and_why(text, message):
    assert message in refusal(f"maze {file(text)}")


@given(mazes())
def test_what_is_written_reads_back_the_same(maze):
    for each in maze, replace(maze, rules=Rules()):
        assert parse_maze(maze_text(each)).playable() == each


@given(
    st.text()
    | st.text("+-| oSG\n")
    | st.text("#. SGHC\n,\t")
    | st.text("0123 ,;.e[]\n")
    | st.text('SFHG\n"[], ')
)
def test_any_text_is_a_solvable_maze_or_a_clear_error(text):
    try:
        assert parse_maze(text).playable().shortest_steps > 0
    except InputError as error:
        assert str(error).startswith("maze:")


@given(st.sampled_from(list(U_TURNS.values())), st.data())
def test_a_typing_slip_is_a_solvable_maze_or_a_clear_error(text, data):
    at = data.draw(st.integers(0, len(text)))
    typed = text[:at] + data.draw(st.text("+-| #SG01,\nx", max_size=2)) + text[at + 1 :]
    try:
        assert parse_maze(typed).playable().shortest_steps > 0
    except InputError as error:
        assert str(error).startswith("maze:")


@pytest.mark.parametrize("name", ["book", "cliff", "frozen-lake", "dyna", "random:9x4"])
def test_out_keeps_a_world_and_its_rules(name):
    assert cli(f"maze {name} --out copy.txt").status == 0
    assert load_maze("copy.txt") == load_maze(name)


def test_the_maze_command_draws_the_shortest_route():
    assert "S#G\n*#*\n***\n" in cli(f"maze {file(U_TURNS['spaces'])}").out


def test_a_128_by_128_maze_is_read_and_solved():
    cli("maze random:128x128 --out large.txt")
    read = cli_json("maze large.txt")
    assert read["optimal_value"] == -read["shortest_steps"] <= -254


@pytest.mark.parametrize(
    ("text", "tiles"),
    [
        ("B \n# \nA \n", "G.#..."),  # the only route is through the last column
        ("S#G\n.#.\n.  \n###\n", ".#G.#....###"),
        ("S. \n#  \n#.G\n", "...#..#.G"),  # there is a route either way
        ("S.G  \n#..  \n", "..G#.."),  # an editor's padding adds no column
        ("# #  \n# ###\n#   #\n### #\n", "#.####.####...####G#"),  # nor a gap in the border
    ],
)
def test_trailing_spaces_are_floor_in_rows_of_equal_length(text, tiles):
    assert load_maze(file(text)).tiles == tiles
