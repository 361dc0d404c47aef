"""Exits, reward cells, jumps and wind: what they do, and that they can be kept."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from maze_tui import DOWN, LEFT, RIGHT, UP, InputError, Maze, Rules, load_maze
from maze_tui.world.catalog import BUILT_IN, BUILT_IN_FOLDER
from maze_tui.world.formats import parse_maze
from maze_tui.world.formats.writing import maze_text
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
    assert parse_maze(maze_text(maze)).settled() == maze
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


def test_an_unknown_rule_is_named():
    with pytest.raises(InputError, match="noize is not a rule"):
        load_maze("book", noize=0.1)
    assert Rules(wind=[0, 1]) == Rules(wind=(0, 1))
