"""Show what was read from a maze, with its shortest route."""

from argparse import ArgumentParser, Namespace

from maze_tui.cli.arguments import (
    MAZE_HELP,
    add_maze_options,
    check_outputs,
    maze_from,
    output_sheet,
)
from maze_tui.cli.output import json_line
from maze_tui.files import user_path
from maze_tui.text import counted
from maze_tui.training.report import finite
from maze_tui.world.exact import solver_for
from maze_tui.world.formats.rule_lines import write_rules
from maze_tui.world.formats.writing import picture, write_maze

USAGE = "NAME|FILE [options]"
EXAMPLES = """examples:
  maze-tui maze my-maze.txt
  maze-tui maze frozen-lake --json
  maze-tui maze random:8x12 --maze-seed 3 --loops 0.1 --out my-maze.txt
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("maze", metavar="NAME|FILE", help=MAZE_HELP)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--out", type=user_path, metavar="FILE", help="write the maze to FILE")
    parser.add_argument("--gamma", type=float, metavar="X", help="discount (default: the maze's)")
    add_maze_options(parser, by_option=False)


def run(arguments: Namespace) -> int:
    maze = maze_from(arguments, **({} if arguments.gamma is None else {"gamma": arguments.gamma}))
    if arguments.out:
        check_outputs(arguments, [arguments.out])
        write_maze(maze, arguments.out)
    optimal_value = solver_for(maze).optimal_value
    if arguments.json:
        facts = {
            "rows": maze.rows,
            "cols": maze.cols,
            "start": maze.position(maze.start),
            "goals": [maze.position(goal) for goal in maze.goals],
            "shortest_steps": maze.shortest_steps,
            "optimal_value": finite(optimal_value),
        }
        print(json_line(facts), end="")
        return 0
    sheet = output_sheet(arguments)
    sheet.wrap(
        " · ".join([maze.name, f"{maze.rows}x{maze.cols}", *write_rules(maze.rules).splitlines()])
    )
    print(sheet.text, picture(maze, dict.fromkeys(maze.shortest_route[1:-1], "*")), sep="\n")
    print(f"Shortest route (*): {counted(maze.shortest_steps, 'move')}.")
    print(f"Optimal value of the start: {optimal_value:.6g} (gamma {maze.rules.gamma:g}).")
    return 0
