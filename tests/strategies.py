from hypothesis import assume
from hypothesis import strategies as st

from maze_tui import Maze, Rules

rewards = st.floats(-9, 0)
any_gamma = st.floats(0, 1)


@st.composite
def mazes(draw, gammas=any_gamma, largest=6):
    """Solvable ones, with every kind of tile, wall and rule."""
    rows, cols = draw(st.integers(1, largest)), draw(st.integers(1, largest))
    cells = rows * cols
    assume(cells > 1)
    tiles = draw(st.lists(st.sampled_from("......#HCG"), min_size=cells, max_size=cells))
    start, goal = draw(st.permutations(range(cells)))[:2]
    tiles[start], tiles[goal] = ".", "G"
    pairs = [(c, c + 1) for c in range(cells) if (c + 1) % cols]
    pairs += [(c, c + cols) for c in range(cells - cols)]
    walls = draw(st.frozensets(st.sampled_from(pairs), max_size=cells // 3))
    rules = Rules(
        move_reward=draw(st.just(-1.0) | rewards),
        goal_reward=draw(st.none() | st.floats(-9, 9)),
        hole_reward=draw(st.none() | rewards),
        slip=draw(st.just(0.0) | st.floats(0.01, 0.9)),
        bump=draw(st.booleans()),
        gamma=draw(gammas),
    )
    maze = Maze(cols, "".join(tiles), start, walls, rules)
    assume(maze.shortest_route)
    return maze
