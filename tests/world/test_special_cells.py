"""Exits, reward cells, jumps and wind: what they do, and that they can be edited and kept."""

import json
import pickle
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from maze_tui import DOWN, LEFT, RIGHT, UP, InputError, Maze, Rules, load_maze
from maze_tui.cli.world_options import add_maze_options, changes_from
from maze_tui.world import editing
from maze_tui.world.catalog import BUILT_IN, BUILT_IN_FOLDER
from maze_tui.world.formats import parse_sketch
from maze_tui.world.formats.writing import maze_text
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import EXIT, JUMP, REWARD, Payout
from maze_tui.world.mdp import World
from maze_tui.world.storage import world_data, world_from_data
from tests.helpers import cli, cli_json, refusal
from tests.strategies import mazes


def outcome(maze, state, action):
    [move] = maze.table[state][action]
    return move.next_state, move.reward, move.ended, move.at_goal


def test_an_exit_earns_the_move_and_its_discounted_worth():
    maze = load_maze("gamma: 0.5\na: exit 10\nb: exit -4\nbS.a\n")
    assert outcome(maze, 2, RIGHT) == (3, -1 + 5, True, True)
    assert outcome(maze, 1, LEFT) == (0, -1 - 2, True, False)
    assert outcome(maze.with_gamma(1), 2, RIGHT) == (3, -1 + 10, True, True)
    assert (maze.goals, maze.shortest_route, maze.optimism, maze.has_hazards) == (
        [3],
        [1, 2, 3],
        4,
        True,
    )


def test_a_reward_cell_pays_on_entry_in_place_of_the_move():
    maze = load_maze("bump: yes\nr: reward -5\nS.rG\n")
    assert outcome(maze, 1, RIGHT) == (2, -5, False, False)
    assert outcome(maze, 2, UP) == (2, -1, False, False)
    assert not maze.counts_moves


def test_every_action_on_a_jump_leads_to_its_target_and_never_slips():
    maze = load_maze("slip: 0.5\nj: jump 0 3 -2\nSj#.G\n")
    assert [outcome(maze, 1, action) for action in range(4)] == [(3, -2, False, False)] * 4
    assert (maze.states, maze.shortest_route) == ([0, 1, 3], [0, 1, 3, 4])


def test_a_jump_into_an_exit_earns_its_worth_too():
    maze = load_maze("gamma: 0.5\nj: jump 0 3 1\na: exit 8\nSj#a\n")
    assert outcome(maze, 1, UP) == (3, 1 + 4, True, True)


def test_the_wind_is_that_of_the_textbook():
    maze, wind = load_maze("windy"), [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
    for state in set(range(70)) - {37}:
        row, col = divmod(state, 10)
        for action, (down, right) in enumerate([(-1, 0), (0, 1), (1, 0), (0, -1)]):
            to = 10 * min(max(row + down - wind[col], 0), 6) + min(max(col + right, 0), 9)
            assert outcome(maze, state, action) == (to, -1, to == 37, to == 37)


def test_a_wall_stops_the_wind_and_a_negative_wind_blows_down():
    maze = load_maze("wind: 5 -1\n.#\n.G\n..\nS.\n")
    assert outcome(maze, 6, RIGHT) == (3, -1, True, True)
    assert outcome(maze, 5, LEFT)[0] == 6


def test_a_bump_reward_makes_the_move_into_a_wall_exist():
    maze = load_maze("book", bump_reward=-3)
    assert (outcome(maze, 0, UP), outcome(maze, 0, DOWN)[1]) == ((0, -3, False, False), -1)
    assert load_maze("book", bump_reward=-3, bump=False).actions[0] == (RIGHT, DOWN)


def test_a_world_with_no_goal_needs_a_discount_and_has_a_horizon():
    maze = load_maze("gridworld")
    assert not maze.has_goal and 0.9**maze.horizon <= 1e-3 < 0.9 ** (maze.horizon - 1)
    assert maze.optimism == pytest.approx(10 / (1 - 0.9))
    assert cli_json("maze gridworld")["shortest_steps"] is None
    assert "no goal" in refusal("maze gridworld --gamma 1")
    with pytest.raises(InputError, match="gamma must be below 1"):
        maze.with_gamma(1)


def test_episodes_are_cut_off_where_it_pays_to_stay_away_from_the_goal():
    assert load_maze("gamma: 0.5\nr: reward 5\nSr.G\n").horizon == 10 + 3
    assert load_maze("gamma: 0.5\nr: reward -5\nSr.G\n").horizon is None


def test_a_loop_that_pays_for_ever_is_refused():
    Path("loop.txt").write_text("r: reward 1.5\nSr.G\n")
    assert "for ever" in refusal("maze loop.txt")
    assert cli_json("maze loop.txt --legend 'r=reward 0.5'")["optimal_value"] == -1.5


@st.composite
def rich_mazes(draw):
    maze = draw(mazes(gammas=st.floats(0, 0.99)))
    tiles, payouts = list(maze.tiles), set()
    for cell in draw(st.sets(st.integers(0, maze.cells - 1))) - {maze.start}:
        tiles[cell] = draw(st.sampled_from([EXIT, REWARD, JUMP, "."]))
        if tiles[cell] != ".":
            places = [maze.start, cell, *(c for c in range(maze.cells) if maze.tiles[c] in ".GH")]
            target = draw(st.sampled_from(places)) if tiles[cell] == JUMP else None
            payouts.add(Payout(cell, draw(st.floats(-99, 99)), target))
    wind = draw(st.just(()) | st.tuples(*[st.integers(-2, 2)] * maze.cols))
    rules = replace(maze.rules, wind=wind, bump_reward=draw(st.none() | st.floats(-9, 9)))
    assume(payouts or "G" in tiles or rules.move_reward)
    return replace(maze, tiles="".join(tiles), rules=rules, payouts=frozenset(payouts))


@given(rich_mazes())
def test_what_is_written_or_stored_comes_back_the_same(maze):
    assert parse_sketch(maze_text(maze)).settled() == maze
    assert world_from_data(json.loads(json.dumps(world_data(maze)))) == maze
    assert pickle.loads(pickle.dumps(maze)) == maze


def test_a_maze_with_no_goal_gains_none_from_a_gap_when_it_is_read_back():
    maze = Maze(2, "..##", rules=Rules(gamma=0.9))
    assert load_maze(maze_text(maze)) == maze


def test_a_thousand_different_rewards_read_back():
    payouts = frozenset(Payout(cell, -cell / 7) for cell in range(2, 1000))
    maze = Maze(40, ".G" + REWARD * 998, payouts=payouts)
    assert load_maze(maze_text(maze)) == maze


@given(rich_mazes())
def test_a_mazes_shortcuts_agree_with_its_table(maze):
    steady = replace(maze, rules=replace(maze.rules, slip=0.0))
    assert maze.states == World.states.func(maze)
    assert maze.shortest_steps == len(World.shortest_route.func(steady)) - 1


def test_a_maze_from_the_first_saved_format_still_opens():
    rules = {"move_reward": -1.0, "goal_reward": None, "hole_reward": None, "cliff_reward": -100.0}
    rules |= {"slip": 0.0, "bump": False, "gamma": 1.0}
    walls = [[1, 4], [4, 5], [5, 8], [6, 7]]
    data = {"cols": 3, "tiles": "........G", "start": 0, "walls": walls, "rules": rules}
    assert world_from_data(data | {"name": "book"}) == load_maze("book")


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_is_an_ordinary_file(name):
    assert load_maze(BUILT_IN_FOLDER / f"{name}.txt") == load_maze(name)
    assert cli(f"maze {name} --out copy.txt").status == 0
    assert load_maze("copy.txt") == load_maze(name)
    assert f"\n{name} " in "\n" + cli("maze").out


def test_out_replaces_another_file_only_by_force():
    Path("mine.txt").write_text("S.G\n")
    assert "--force" in refusal("maze book --out mine.txt")
    assert "named twice" in refusal("maze mine.txt --slip 0.5 --out mine.txt --force")
    assert Path("mine.txt").read_text() == "S.G\n"
    assert cli("maze book --out mine.txt --force").status == 0
    assert cli("maze book --out mine.txt").status == 0
    assert load_maze("mine.txt") == load_maze("book")


def test_the_editor_places_and_removes_exits_and_rewards():
    maze = editing.place_reward(editing.place_exit(Maze(4, "...G"), 3, 5), 1, -2)
    assert maze == load_maze("a: exit 5\nr: reward -2\nSr.a\n")
    assert [layout_of(maze).pays(cell) for cell in range(4)] == [None, -2, None, 5]
    assert editing.move_goal(editing.toggle_tile(maze, 1, "#"), 3) == Maze(4, ".#.G")
    assert editing.move_start(maze, 1).payouts == editing.clear(maze, 1).payouts == {Payout(3, 5)}
    for refused in (0, 1), (3, -1), (1, float("inf")):
        with pytest.raises(InputError):
            editing.place_exit(maze, *refused)


def test_the_editor_does_not_block_the_cell_that_a_jump_leads_to():
    with pytest.raises(InputError, match="a jump leads to 4,1"):
        editing.toggle_tile(load_maze("gridworld"), 21, "#")


def changes(text):
    parser = ArgumentParser(exit_on_error=False)
    add_maze_options(parser)
    return changes_from(parser.parse_args(text.split()))


def test_a_change_takes_the_mazes_options():
    assert changes("--slip 0.1 --maze-seed 4 --change 3,000:dyna --change 5:random:6x9") == {
        5: load_maze("random:6x9", maze_seed=4, slip=0.1),
        3000: load_maze("dyna", slip=0.1),
    }


def test_a_change_may_name_a_file_in_the_home_folder():
    Path.home().joinpath("later.txt").write_text("S.G\n")
    assert changes("--change 5:~/later.txt") == {5: Maze(3, "..G")}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("dyna", "write MOVE:MAZE"),
        ("0:dyna", "from move 1 on"),
        ("5:nowhere", "no maze or file called nowhere"),
        ("5:book --change 5:book-value", "move 5 twice"),
    ],
)
def test_a_bad_change_gets_one_line(change, message):
    assert message in refusal(f"train --change {change}")


def test_an_unknown_rule_is_named():
    with pytest.raises(InputError, match="noize is not a rule"):
        load_maze("book", noize=0.1)
    assert Rules(wind=[0, 1]) == Rules(wind=(0, 1))
