"""A script's own grid is drawn from its moves, and other worlds get no map."""

import re

import pytest

from maze_tui.debugger.recording import Recording
from maze_tui.debugger.report import as_data
from maze_tui.errors import InputError
from maze_tui.training.search.conditions import parse_condition
from maze_tui.training.search.until import Search
from maze_tui.world.layout import NOWHERE, layout_of
from maze_tui.world.maze import BLOCK, DOWN, LEFT, RIGHT, UP
from tests.debugger import grids
from tests.debugger.agents import diagnosed, kinds, messages, summary_of
from tests.helpers import needs

PICTURE = ["...E", ".#..", "...."]
BOOK = """\
import numpy as np
np.random.seed(0)
N = np.nan
Q = np.random.rand(8, 4) * 0.1 * np.array([[N, 1, 1, N], [N, 1, N, 1], [N, N, 1, 1], [1, 1, 1, N],
    [N, N, 1, 1], [1, N, N, N], [1, N, N, N], [1, 1, N, N]])
for episode in range(60):
    s, history = 0, []
    while s != 8:
        a = np.random.choice(np.flatnonzero(Q[s] == Q[s]))
        history.append([s, a])
        s_next = s + [-3, 1, 3, -1][a]
        if s_next == 8:
            Q[s, a] = Q[s, a] + 0.1 * (1 - Q[s, a])
        else:
            Q[s, a] = Q[s, a] + 0.1 * (0 + 0.9 * np.nanmax(Q[s_next]) - Q[s, a])
        s = s_next
"""


def picture_of(found):
    layout = layout_of(found.shown.learnt.world)
    ends = {cell for cell, special in layout.special_cells.items() if special.is_terminal}
    letters = "".join(
        "#" if tile == BLOCK else "E" if cell in ends else " " if state == NOWHERE else "."
        for cell, (tile, state) in enumerate(
            zip(layout.grid.tiles, layout.states_with(0), strict=True)
        )
    )
    return [letters[at : at + layout.grid.cols] for at in range(0, len(letters), layout.grid.cols)]


def keyed(expression):
    """Q-learning whose table calls the cell (row, col) by `expression`."""
    source = grids.Q_LEARNING.replace(
        "Q = {cell:", f"key = lambda row, col: {expression}\nQ = {{key(*cell):"
    )
    return source.replace("Q[s]", "Q[key(*s)]").replace("Q[s2]", "Q[key(*s2)]")


@pytest.mark.parametrize(
    "name", ["Q_LEARNING", "PANDAS", "MONTE_CARLO", "ACTOR_CRITIC", "VALUE_ITERATION"]
)
def test_each_method_draws_the_same_grid(name):
    found = diagnosed(getattr(grids, name))
    assert (as_data(found)["grid"], picture_of(found)) == ([3, 4], PICTURE)


@pytest.mark.parametrize(
    "expression",
    [
        "row * 4 + col",
        "row * 4 + col + 1",
        "col * 3 + row",
        "(col, 2 - row)",
        "(col + 1, row + 1)",
        "str([col * 40 + 5.0, row * 40 + 5.0, col * 40 + 35.0, row * 40 + 35.0])",
    ],
)
def test_the_grid_stands_as_the_script_names_its_ways_however_it_names_its_cells(expression):
    found = diagnosed(keyed(expression))
    assert picture_of(found) == PICTURE
    assert layout_of(found.shown.learnt.world).headings == (DOWN, LEFT, RIGHT, UP)


def test_with_no_actions_no_wall_is_claimed():
    assert picture_of(diagnosed(grids.OBJECTS)) == ["...E", ". ..", "...."]


def test_the_books_maze_has_its_thin_walls_and_its_episodes():
    found = diagnosed(BOOK)
    assert layout_of(found.shown.learnt.world).grid.walls == {(1, 4), (4, 5), (5, 8), (6, 7)}
    assert (found.episodes, picture_of(found)) == (60, ["...", "...", "..E"])


@needs("gymnasium")
def test_our_own_environment_gets_its_maze():
    source = (
        grids.Q_LEARNING[: grids.Q_LEARNING.index("MOVES")]
        + """
import gymnasium
env = gymnasium.make("maze_tui.world.gym:maze_tui/Maze-v0", maze="S.#\\n#..\\n..G")
Q = np.zeros((9, 4))
for episode in range(30):
    s, done = env.reset()[0], False
    while not done:
        s2, r, done, *rest = env.step(a := random.randrange(4))
        Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() - Q[s, a])
        s = s2
"""
    )
    assert picture_of(diagnosed(source)) == ["..#", "#..", "..E"]


ROOMS = """\
import numpy as np
np.random.seed(0)
R = np.array([[-1, -1, -1, -1, 0, -1], [-1, -1, -1, 0, -1, 100], [-1, -1, -1, 0, -1, -1],
              [-1, 0, 0, -1, 0, -1], [0, -1, -1, 0, -1, 100], [-1, 0, -1, -1, 0, 100]])
Q = np.zeros((6, 6))
for episode in range(100):
    s = np.random.randint(5)
    while s != 5:
        a = np.random.choice(np.flatnonzero(R[s] >= 0))
        Q[s, a] = R[s, a] + 0.8 * Q[a].max()
        s = a
"""


@pytest.mark.parametrize(
    "source",
    [
        ROOMS,
        keyed("(row * 4 + col) * 5 % 12"),
        grids.Q_LEARNING.replace(
            "s2, r, done = step(s, a)", "s2, r, done = step(s, random.choice('URDL'))"
        ),
    ],
    ids=["rooms", "shuffled numbers", "actions that go no way"],
)
def test_a_world_that_is_no_grid_gets_no_map(source):
    assert as_data(diagnosed(source))["grid"] is None


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        (
            "after = after if",
            "after = after[0] % 3, after[1]\n    after = after if",
            "edge-wraps",
            "over the edge",
        ),
        ('"L": (0, -1)', '"L": (0, 0)', "idle-action", "Action L changed nothing"),
        ('"L": (0, -1)', '"L": (0, 1)', "idle-action", "Actions L and R go the same way"),
        ("(row, col) != (1, 1)", "col != 2", "goal-unreached", "No way seems to lead to one"),
        ("else -1, after", "else 2, after", "paid-to-wander", "pays 2"),
        (
            "s2, r, done = step(s, a)",
            "s2, r, done = step(s2 if episode else s, a)",
            "no-reset",
            "goes on from (0, 3)",
        ),
    ],
)
def test_what_looks_unmeant_in_the_world_gets_a_note_on_the_map(old, new, kind, words):
    found = diagnosed(grids.Q_LEARNING.replace(old, new))
    assert kinds(found) == kinds(found, "note") == [kind] and words in messages(found)[0]
    (bookmark,) = Recording(found).bookmarks
    assert bookmark.is_of_world and bookmark.state is not None


def test_an_action_that_is_never_tried_is_named():
    source = grids.Q_LEARNING.replace("random.choice(list(MOVES))", "random.choice('URD')")
    source = source.replace("for cell in CELLS}", "| {'L': -99.0} for cell in CELLS}")
    assert "never tried: L." in messages(diagnosed(source.replace("range(120)", "range(200)")))[0]


def test_episodes_that_are_cut_off_where_they_began_are_counted():
    found = diagnosed(grids.Q_LEARNING.replace("(row, col) != (1, 1)", "col != 1"))
    assert (found.episodes, found.moves) == (120, 120 * 60)


@pytest.mark.parametrize(
    "text",
    [
        "state == (0, 2) and action == 'R'",
        "Q[(0, 2), R] changes",
        "Q[0, 2]['r'] changes",
        "q[0][2][R] > 0",
    ],
)
def test_conditions_take_the_scripts_own_names(text):
    recording = Recording(diagnosed(grids.Q_LEARNING))
    assert Search(recording, parse_condition(text, recording)).go()
    assert recording.episodes == 1 and not recording.position.current  # the first way to the goal
    with pytest.raises(InputError, match=r"are \(0, 0\) to \(2, 3\)"):
        parse_condition("state == (1, 1)", recording)


def test_a_verdict_names_the_scripts_own_states():
    found = diagnosed(grids.Q_LEARNING.replace("else -1, after", "else 2, after"))
    assert re.search(r"It (loops|walks).* \(\d, \d\)", summary_of(found))


def test_an_actors_moves_have_the_actions_that_it_took():
    source = grids.ACTOR_CRITIC.replace("        s = s2", "        s = s2; print(a)")
    recording = Recording(diagnosed(source))
    taken = recording.diagnosis.training.action.tolist()
    assert list(map(str, taken)) == recording.diagnosis.trace.output


def test_a_negative_index_is_a_move_over_the_edge():
    source = grids.Q_LEARNING.replace("if after in CELLS", "if after in [*CELLS, (-1, 1)]")
    source = source.replace(
        "{cell: dict.fromkeys(MOVES, 0.0) for cell in CELLS}", "np.zeros((3, 4, 4))"
    )
    source = source.replace("random.choice(list(MOVES))", "random.randrange(4)")
    source = source.replace("max(Q[s], key=Q[s].get)", "Q[s].argmax()").replace(".values()", "")
    found = diagnosed(source.replace("step(s, a)", "step(s, 'URDL'[a])"))
    assert (as_data(found)["grid"], kinds(found)) == ([3, 4], ["edge-wraps"])


def test_an_agent_that_never_leaves_its_start_is_not_accused_of_looking_at_its_own_row():
    source = grids.Q_LEARNING.replace("0.5, 0.9, 0.3", "0.5, 0.9, 0").replace(
        "else -1, after", "else 0, after"
    )
    found = diagnosed(source.replace("START, GOAL = (2, 0)", "START, GOAL = (0, 0)"))
    assert kinds(found, "bug") == ["never-rewarded"]


def test_a_target_that_looks_nowhere_still_gives_the_map_but_no_verdict():
    found = diagnosed(grids.Q_LEARNING.replace("max(Q[s2]", "max(Q[s]"))
    assert (picture_of(found), as_data(found)["solved"]) == (PICTURE, None)
    assert found.episodes == pytest.approx(120, abs=10)


def test_a_policy_that_is_paid_to_wander_has_not_solved_the_task():
    source = grids.Q_LEARNING.replace("else -1, after", "else 2, after")
    data = as_data(diagnosed(source.replace("range(120)", "range(600)")))
    assert (
        not data["solved"] and "best for these rewards, but it reaches no goal" in data["summary"]
    )


def test_a_planners_copies_of_its_table_are_no_sweeps():
    assert len(Recording(diagnosed(grids.VALUE_ITERATION)).curve.moves) == 40


def test_a_cell_that_a_policy_never_leaves_is_no_end():
    source = grids.POLICY_EVALUATION.replace(
        '(0.8, a), (0.2, "U")', '[(1.0, "R" if s[0] == 0 else "U" if s[1] else "L")]'
    )
    assert "".join(picture_of(diagnosed(source))).count("E") == 1


def test_a_cliff_is_neither_an_end_nor_a_wall():
    fall = (
        "    if after in [(2, 1), (2, 2)]:\n        return START, -100, False\n    after = after if"
    )
    source = grids.Q_LEARNING.replace("    after = after if", fall).replace(
        "(row, col) != (1, 1)", "True"
    )
    layout = layout_of(diagnosed(source.replace("0.9, 0.3", "0.9, 0.8")).shown.learnt.world)
    cliffs = {cell: each.reward for cell, each in layout.special_cells.items() if each.is_cliff}
    assert cliffs == {9: -100, 10: -100} and BLOCK not in layout.grid.tiles


def test_a_wall_that_the_target_looks_into_ends_no_episode():
    source = grids.Q_LEARNING.replace("    after = after if after in CELLS else cell\n", "")
    source = source.replace(
        "{cell: dict.fromkeys(MOVES, 0.0) for cell in CELLS}",
        "defaultdict(lambda: dict.fromkeys(MOVES, 0.0))",
    )
    assert diagnosed(source.replace("s = s2", "s = s2 if s2 in CELLS else s")).episodes == 120
