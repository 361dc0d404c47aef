"""Legends, the words of other courses, and mazes from strings and arrays."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui import InputError, Maze, Rules, load_maze
from maze_tui.world.formats.legend import legend_option, parse_legend
from maze_tui.world.maze import Payout
from tests.helpers import cli, cli_json, refusal

TWO_EXITS = Maze(3, "..E.#E", 3, payouts=frozenset({Payout(2, 7), Payout(5, -3)}))
LETTERS = "a: exit 7\nb = exit -3\n"
NUMBERS = "7: exit 7\n-3: exit -3\n"


def file(text):
    Path("maze.txt").write_text(text, encoding="utf-8")
    return "maze.txt"


@pytest.mark.parametrize(
    "text",
    [
        LETTERS + "..a\nS#b\n",
        "..a\nPXb\n\n" + LETTERS,
        LETTERS + ". . a\nS # b\n",
        LETTERS + ".,.,a\nS,@,b\n",
        LETTERS + "+-+-+-+\n|    a|\n+ + + +\n|S % b|\n+-+-+-+\n",
        "o: exit 7\nO: exit -3\n+-+-+-+\n|    o|\n+ + + +\n|S # O|\n+-+-+-+\n",
        "'#': exit 7\nG: exit -3\nW: wall\n-: floor\n>: start\n--#\n>WG\n",
        "道: floor\n壁: wall\n始: start\n宝: exit 7\n罠: exit −3\n道道宝\n始壁罠\n",
        "1: exit 7\n2: exit -3\n..1\nS#2\n",
        NUMBERS + "0\t0\t7\nS\tX\t-3\n",
        NUMBERS + "0.0 0.0 7.000e+00\n2.0 1.0 -3.0\n",
        NUMBERS + "0,0,7\n2,1,(3)\n",
        '"7: exit 7",,\n-3: exit -3,,\n0,0,7\n2,1,-3\n',
        NUMBERS + "0: wall\n1 1 7\n2 0 -3\n",
        "+1: exit 7\n-1: exit -3\n0 0 +1\n2 1 -1\n",
        "+1: exit 7\n-1: exit -3\ngrid = [[' ', ' ', +1],\n        ['S', '#', -1]]\n",
        "_: floor\n1: exit 7\n-1: exit -3\n_ _ 1\nS # -1\n",
        "ice: floor\ngold: exit 7\npit: exit -3\nice,ice,gold\nS,X,pit\n",
    ],
)
def test_a_legend_gives_any_token_its_meaning_in_any_format(text):
    assert load_maze(file(text)) == TWO_EXITS


def test_a_lake_with_a_legend_keeps_the_lakes_rules():
    maze = load_maze("a: exit 7\nb: reward 2\nSFaab\nXFFaa\n")
    assert (maze.tiles, maze.gamma, maze.rules.bump) == ("..EER#..EE", 0.99, True)


def test_the_option_overrides_the_file_and_case_matters():
    file("a: exit 1\nS.a.A\n")
    assert cli_json("maze maze.txt --legend A=wall")["optimal_value"] == -2 + 1
    assert cli_json("maze maze.txt --legend A=wall --legend 'a=exit 5'")["optimal_value"] == -2 + 5
    assert "a second start" in refusal("maze maze.txt")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("S?.\n.~G\n.'.\n", ["'?'", "'~'", '"\'"']),
        ("0\t0\t7\nS\tX\t-3\n", ["'7'", "'-3'"]),
        ("2 0 -1\n0 0 3\n", ["'-1'"]),
        ("S=,G\n....\n", ["'='", "','"]),
        ("+--+--+--+\n|S  ?   G|\n+  +  +  +\n|    ~   |\n+--+--+--+\n", ["'?'", "'~'"]),
        ("■■■■■\n■Ｓ□Ｇ■\n■■■■■\n", ["'■'", "'Ｓ'", "'□'", "'Ｇ'"]),
        ("SOOW\nWWOG\n", ["'O'", "'W'"]),
    ],
)
def test_an_error_names_every_unknown_token_with_a_legend_that_can_be_pasted(text, named):
    message = refusal(f"maze {file(text)}")
    assert ", ".join(named) in message
    pasted = cli(["maze", "maze.txt", *shlex.split(message[message.index("--legend") :])])
    assert "unknown" not in pasted.err and (pasted.status == 0 or "no route" in pasted.err)


def test_dots_are_offered_as_goals_where_spaces_are_the_floor():
    file("%%%%%\n%P .%\n%%%%%\n")
    assert "--legend '.=goal'" in refusal("maze maze.txt")
    assert cli_json("maze maze.txt --legend .=goal")["shortest_steps"] == 2
    file("#####\n#S..#\n#####\n")
    assert "--legend" not in refusal("maze maze.txt")


def test_a_matrix_that_works_either_way_is_not_guessed():
    file("0 0 0 0 0\n0 2 1 1 0\n0 0 0 1 0\n0 3 1 1 0\n0 0 0 0 0\n")
    assert "either 0 or 1 may be the wall" in refusal("maze maze.txt")
    assert cli_json("maze maze.txt --legend 0=wall,1=floor")["shortest_steps"] == 6
    assert cli_json("maze maze.txt --legend 1=wall")["shortest_steps"] == 2


def test_a_matrix_that_works_only_inside_out_says_how_to_read_it():
    file("2 1 3\n0 1 0\n")
    assert "--legend '0=wall,1=floor'" in refusal("maze maze.txt")
    assert load_maze("0 0 0\n2 1 3\n0 0 0\n").shortest_steps == 4


def test_the_words_of_cs188_are_rules():
    maze = load_maze("noise: 0.2\nlivingReward = -0.04\nDiscount: 0.9\nS.G\n")
    assert maze.rules == Rules(slip=0.2, move_reward=-0.04, gamma=0.9)


def test_an_option_can_make_a_files_rules_valid():
    file("move-reward: 1\nS.G\n")
    assert "pays for ever" in refusal("maze maze.txt")
    assert load_maze("maze.txt", gamma=0.5).rules.move_reward == 1


@pytest.mark.parametrize(
    "title",
    ["ESCAPE", "PAGE 1", "HEX", "X,Y,Z", "count: 3", "wins: 3", "E: exit", "#: walls"],
)
def test_a_title_is_not_taken_for_a_row_a_rule_or_a_legend(title):
    assert load_maze(f"{title}\nS#E\n...\n") == Maze(3, ".#G...")


def test_lines_that_were_passed_over_are_listed_as_plain_text():
    file("My \x1b[31mmaze\n2 3\nq: wall\n2 0 0\n1 1 3\n\nby me\n")
    listed = re.findall(r"Passed over line (\d+): (.*)", cli("maze maze.txt").out)
    assert listed == [("1", r"My \x1b[31mmaze"), ("2", "2 3"), ("3", "q: wall"), ("7", "by me")]
    assert [each["line"] for each in cli_json("maze maze.txt")["passed_over"]] == [1, 2, 3, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b: exit ten\nS.b\n", ":1: 'exit ten' is not a meaning"),
        ("b: exti 1\nS.b\n", ":1: 'exti 1' is not a meaning"),
        ("b: jump 1\nS.b\n", ":1: 'jump 1' is not a meaning"),
        ("b: exit nan\nS.b\n", ":1: exit must be a number"),
        ("b: exit 1\nb: exit 2\nS.b\n", ":2: the legend gives 'b' two meanings"),
        ("j: jump 0 3 1\nSjG\n", ":2: a jump leads to 0,3, outside this 1x3 maze"),
        ("j: jump 0 3 0\nSjG#\n", "a jump leads to 0,3, where the agent cannot stand"),
        ("j: jump 0 5 0\nG.Sj#.\n", "the agent cannot leave 0,5"),
        ("wind: 0 1\nS.G\n", "wind needs one number for each column: 3, not 2"),
        ("wind: 0 0.5 1\nS.G\n", ":1: wind must be whole numbers"),
        ("wind: 0 21 1\nS.G\n", ":1: wind must be whole numbers from -20 to 20"),
        ("wnd: 0 0 1\nS.G\n", ":1: 'wnd' is not a rule. Did you mean wind?"),
        ("noise: 0.1\nslip: 0.2\nS.G\n", ":2: slip is set twice"),
        ("gamma: 0.9\nslip: 2\nS.G\n", ":2: slip must be at least 0"),
        ("r: reward -2\nS.r\n", "With gamma below 1, a world needs no goal"),
        ("SFF\nFHF\n", "no goal in this maze"),
        ("x: exit -1\nS.#x\n", "no goal or exit can be reached"),
    ],
)
def test_a_bad_legend_or_rule_gets_one_line(text, message):
    assert message in refusal(f"maze {file(text)}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("book --legend wall", "write a legend as in"),
        ("book --legend X=lava", "'lava' is not a meaning"),
        ("random:3x3 --legend X=wall", "only applies to a maze that is read from text"),
    ],
)
def test_a_bad_legend_option_gets_one_line(arguments, message):
    assert message in refusal(f"maze {arguments}")


meanings = st.sampled_from(["wall", "start", "exit -1.5", "reward 1e-07", "jump 4 1 10"])


@given(st.dictionaries(st.sampled_from([*"aX,= '\"$:", "-3", "+1"]), meanings, min_size=1))
def test_a_legend_survives_the_shell(entries):
    legend = parse_legend(entries)
    _option, text = shlex.split(legend_option(legend))
    assert parse_legend(text) == legend and (" " in text or not text.startswith("-"))


@given(
    st.lists(
        st.sampled_from(
            [*"SG.#ab01 ,\n\n", "\na: ", "\n1=", "exit ", "jump 0 ", "reward ", "\nwind: ", "-1"]
        ),
        max_size=30,
    ),
    st.sampled_from([None, "a=exit 1,b=jump 0 0 1", "1=reward -1, =wall", "-1=goal,0=wall"]),
    st.sampled_from([0.5, 1.0]),
)
def test_any_text_and_legend_give_a_world_or_a_clear_error(pieces, legend, gamma):
    try:
        maze = load_maze("".join(pieces) + "\n", legend=legend, gamma=gamma)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(maze.table[state] for state in maze.states)


@pytest.mark.parametrize(
    ("array", "legend"),
    [
        ([[0, 0, 7], [2, 1, -3]], "7=exit 7,-3=exit -3"),
        (np.array([[0, 0, 0.1], [2, 1, -3]], np.float32), {0.1: "exit 7", -3: "exit -3"}),
        ([[" ", " ", 1], ["S", "#", -1]], {1: "exit 7", -1: "exit -3"}),
        (["..a", "S#b"], {"a": "exit 7", "b": "exit -3"}),
        (np.array([list("..a"), list("S#b")]), "a=exit 7,b=exit -3"),
    ],
)
def test_an_array_is_a_maze(array, legend):
    assert load_maze(array, legend=legend) == TWO_EXITS


def test_an_array_keeps_every_cell():
    assert load_maze(np.eye(2, dtype=bool)[[0, 0]], start=(0, 1), goals=[(1, 1)]).tiles == "#.#G"
    assert load_maze([[0, 1, 2], [0, 0, 0], [3, 0, 0]]).rows == 3
    assert load_maze([["S", " ", " "], [" ", " ", " "], ["#", "G", " "]]) == Maze(3, "......#G.")


def test_gymnasiums_map_is_a_lake():
    desc = pytest.importorskip("gymnasium").make("FrozenLake-v1").unwrapped.desc
    assert load_maze(desc, slip=2 / 3) == load_maze("frozen-lake")


@pytest.mark.parametrize("array", [[], 5, [1, 2], [[None]], [[2, 3], [0]], np.zeros((2, 2, 2))])
def test_a_bad_array_is_an_input_error(array):
    with pytest.raises(InputError):
        load_maze(array)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_beside_rewards_the_suggested_legend_keeps_a_small_number_a_reward(number):
    name = file(f"0 0 0 5\n0 {number} 0 -2\nS 0 0 0\n")
    problem = refusal(f"maze {name}")
    assert f"{number}={['wall', 'start', 'goal'][number - 1]} may be wrong" in problem
    legend = shlex.split(problem.partition("--legend")[2])[0]
    assert Payout(5, number) in load_maze(name, legend=legend).payouts
