"""Gymnasium's tables as worlds."""

import json
import pickle
import subprocess
import sys
from collections import Counter

import pytest

from maze_tui import InputError, load_maze
from maze_tui.world.gym_worlds import world_from_table, world_of
from maze_tui.world.layout import layout_of
from maze_tui.world.storage import world_data, world_from_data
from tests.helpers import cli, cli_json, needs, refusal

ENVIRONMENTS = [
    ("Taxi-v4", {}),
    ("Taxi-v4", {"is_rainy": True}),
    ("FrozenLake-v1", {}),
    ("FrozenLake-v1", {"success_rate": 1.0, "reward_schedule": (0, -5, -1)}),
    ("FrozenLake-v1", {"desc": ["SFH", "SFG"], "is_slippery": False}),
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
]


@pytest.fixture
def gymnasium():
    return pytest.importorskip("gymnasium")


def chances(outcomes):
    total = Counter()
    for chance, state, reward, ended in outcomes:
        total[state, reward, ended] += chance
    return {key: pytest.approx(chance) for key, chance in total.items() if chance}


@pytest.mark.parametrize(("name", "options"), ENVIRONMENTS)
def test_a_world_has_its_environments_table_and_map(gymnasium, name, options):
    env = gymnasium.make(name, **options)
    world, inner = world_of(env), env.unwrapped
    layout = layout_of(world)
    assert dict(world.starts) == pytest.approx(
        {state: chance for state, chance in enumerate(inner.initial_state_distrib) if chance}
    )
    for state in world.states:
        assert layout.states_with(state)[layout.cell_of(state)] == state
        for action, moves in world.table[state].items():
            listed = {(m.next_state, m.reward, m.ended): m.probability for m in moves}
            assert len(listed) == len(moves) and listed == chances(inner.P[state][action])
            assert moves[0].direction == action
        for move in world.moves_from(state):
            cell, heading = layout.cell_of(state), layout.headings[move.direction]
            entered = cell if heading is None else layout.grid.neighbours[cell][heading]
            assert layout.entered(move) == entered or (
                options.get("is_rainy") and move.next_state == state
            )
            assert move.at_goal == (move.ended and layout.grid.tiles[entered] != "H")
            assert not (move.ended and world.table[move.next_state])
    assert world_from_data(json.loads(json.dumps(world_data(world)))) == world
    assert pickle.loads(pickle.dumps(world)) == world


def test_taxis_states_are_read_as_gymnasium_reads_them(gymnasium):
    taxi, layout = gymnasium.make("Taxi-v4").unwrapped, layout_of(load_maze("gym:Taxi-v4"))
    stands = [5 * row + col for row, col in taxi.locs]
    for state in range(500):
        row, col, passenger, destination = taxi.decode(state)
        assert layout.cell_of(state) == 5 * row + col
        assert layout.taxi_task(state) == ([*stands, None][passenger], stands[destination])
    assert layout.describe(taxi.encode(3, 1, 2, 0)) == "taxi at 3,1, passenger at Y, going to R"


@needs("gymnasium")
@pytest.mark.parametrize(
    ("name", "gamma", "first", "value"),
    [
        ("FrozenLake-v1", 0.99, "left", 0.542026),
        ("FrozenLake8x8-v1", 0.99, "left", 0.414640),
        ("CliffWalking-v1", 1, "up", -13),
        ("Taxi-v4", 1, "south", 7.93),
    ],
)
def test_gymnasiums_worlds_have_their_usual_discount_and_names(name, gamma, first, value):
    world = load_maze(f"gym:{name}")
    assert (world.gamma, world.action_names[0]) == (gamma, first)
    assert cli_json(f"maze gym:{name}")["optimal_value"] == pytest.approx(value, abs=1e-6)


@needs("gymnasium")
def test_a_stored_world_opens_without_gymnasium():
    script = (
        "import json, sys; sys.modules['gymnasium'] = None\n"
        "from maze_tui.world.storage import world_from_data\n"
        "from maze_tui.world.layout import layout_of\n"
        "print(layout_of(world_from_data(json.load(sys.stdin))).grid.cols)"
    )
    data = json.dumps(world_data(load_maze("gym:Taxi-v4")))
    ran = subprocess.run([sys.executable, "-c", script], input=data, text=True, capture_output=True)
    assert ran.stdout == "5\n", ran.stderr


def test_any_environment_with_a_table_is_a_world(gymnasium, monkeypatch):
    class Chain(gymnasium.Env):
        """Stop for 1, or go on to the end for 10. It lists neither its starts nor a map."""

        observation_space, action_space = map(gymnasium.spaces.Discrete, (4, 2))

        def __init__(self):
            self.P = [
                [[(1.0, 3, 1, True)], [(1.0, s + 1, 10 * (s == 2), s == 2)]] for s in range(3)
            ]
            self.P.append([[(1.0, 3, 0, True)]] * 2)

        def reset(self, *, seed=None, options=None):
            return 1, {}

        def get_action_meanings(self):
            return ["stop", "go"]

    monkeypatch.setitem(
        gymnasium.registry, "Chain-v0", gymnasium.envs.registration.EnvSpec("Chain-v0", Chain)
    )
    world = load_maze("gym:Chain-v0", gamma=0.5)
    assert (world.starts, world.states, layout_of(world)) == (((1, 1.0),), [1, 2], None)
    assert cli_json("maze gym:Chain-v0 --gamma 0.5")["optimal_value"] == 5
    assert "Actions: stop, go." in cli("maze gym:Chain-v0").out


@pytest.mark.parametrize(
    ("table", "starts", "message"),
    [
        ([[[(0.5, 0, 0, True)]]], [1], "add up to 1"),
        ([[[(1.0, 7, 0, True)]]], [1], "states of this world"),
        ([[[(1.0, 0, float("nan"), True)]]], [1], "reward must be a number"),
        ([[[(1.0, 0, 0)]]], [1], "must list"),
        ({(0, 0): {0: []}}, [1], "numbered from 0"),
        ([[[(1.0, 1, 0, False)]], [[]]], [1], "state 1 has no action"),
        ([[[(1.0, 0, 0, True)]]], [0], "start states"),
        ({10**9: {}}, [1], "over the limit"),
    ],
)
def test_a_bad_table_is_refused(table, starts, message):
    with pytest.raises(InputError, match=message):
        world_from_table("mine", table, starts)


@needs("gymnasium")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gym:CartPole-v1", "has no transition table"),
        ("gym:Taxy-v4", "cannot open gym:Taxy-v4"),
        ("gym:Taxi-v4 --slip 0.1", "Only gamma can be changed"),
        ("gym:Taxi-v4 --out taxi.txt", "has no maze file"),
    ],
)
def test_what_gymnasium_cannot_give_gets_one_line(arguments, message):
    assert message in refusal(f"maze {arguments}")


def test_without_gymnasium_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    assert "pip install gymnasium" in refusal("maze gym:Taxi-v4")


def test_an_environment_object_is_a_world_unless_a_wrapper_changes_it():
    import gymnasium

    from maze_tui import train

    env = gymnasium.make("FrozenLake-v1", desc=["SF", "HG"], is_slippery=False)
    assert str(train(env, "value-iteration").verdict()) == (
        "The policy solves the task. Its value is 0.99, and the optimum is 0.99. It reaches the "
        "goal in 2 moves; the shortest is 2."
    )
    with pytest.raises(InputError, match="wrapped in TransformReward"):
        load_maze(gymnasium.wrappers.TransformReward(env, abs))
