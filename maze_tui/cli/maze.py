"""The `maze` command."""

from argparse import ArgumentParser, Namespace
from typing import Any

from maze_tui.cli.output import json_line, output_buffer
from maze_tui.cli.world_options import add_maze_options, maze_help, maze_keywords, maze_source
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.errors import InputError
from maze_tui.files import check_distinct, user_path
from maze_tui.language import N_, _, ngettext
from maze_tui.text import padded, shortened
from maze_tui.training.report import finite
from maze_tui.world.catalog import BUILT_IN, load_maze
from maze_tui.world.exact import solver_for
from maze_tui.world.formats.rule_lines import write_rules
from maze_tui.world.formats.token_grid import FileLine
from maze_tui.world.formats.writing import check_maze_output, picture, write_legend, write_maze
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import FLOOR, Maze
from maze_tui.world.mdp import World

SUMMARY = N_("Show what was read from a maze, with its shortest route.")
USAGE = "[NAME|FILE] [options]"
COMMON = ("--legend", "--start", "--goal", "--gamma", "--json", "--out")
EXAMPLES = """examples:
  maze-tui maze my-maze.txt --legend 'T=wall,a=exit 1'
  maze-tui maze frozen-lake --json
  maze-tui maze random:8x12 --maze-seed 3 --loops 0.1 --out my-maze.txt
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("maze", nargs="?", metavar="NAME|FILE", help=maze_help())
    parser.add_argument("--json", action="store_true", help=_("print one JSON object"))
    parser.add_argument("--out", type=user_path, metavar="FILE", help=_("write the maze to FILE"))
    parser.add_argument("--gamma", metavar="X", help=_("discount (default: the maze's)"))
    add_maze_options(parser, by_option=False)


def run(arguments: Namespace) -> int:
    buffer = output_buffer(arguments)
    if arguments.maze is None:
        _list_built_in(arguments, buffer)
        return 0
    passed_over: list[FileLine] = []
    source, keywords = maze_source(arguments.maze), maze_keywords(arguments)
    world = load_maze(source, on_passed_over=passed_over.append, **keywords)
    if arguments.out:
        if not isinstance(world, Maze):
            raise InputError(_("{name} is not a maze, so it has no maze file.", name=world.name))
        check_distinct([arguments.out], [arguments.maze])
        check_maze_output(world, arguments.out, arguments.force)
        write_maze(world, arguments.out)
    if arguments.json:
        print(json_line(_facts(world, passed_over)), end="")
        return 0
    _print_world(world, buffer)
    _print_summary(world, passed_over, output_buffer(arguments))
    return 0


def _list_built_in(arguments: Namespace, buffer: TextBuffer) -> None:
    if arguments.out or maze_keywords(arguments):
        raise InputError(_("name a maze or a file, as in: maze-tui maze book"))
    if arguments.json:
        print(json_line(dict(BUILT_IN)), end="")
        return
    for name, summary in BUILT_IN.items():
        buffer.add(padded(name, 17) + _(summary))
    print(buffer.text, end="")


def _facts(world: World, passed_over: list[FileLine]) -> dict[str, Any]:
    layout, has_one_start = layout_of(world), len(world.starts) == 1
    facts: dict[str, Any] = dict.fromkeys(["rows", "cols", "start"]) | {"goals": []}
    if layout:
        grid = layout.grid
        facts |= {
            "rows": grid.rows,
            "cols": grid.cols,
            "start": grid.position(layout.cell_of(world.start)) if has_one_start else None,
            "goals": [grid.position(goal) for goal in grid.goals],
        }
    facts["shortest_steps"] = world.shortest_steps if _has_route(world) else None
    facts["optimal_value"] = finite(solver_for(world).optimal_value)
    if not isinstance(world, Maze):
        facts |= {"states": world.cells, "actions": world.action_names, "starts": len(world.starts)}
    if passed_over:
        facts["passed_over"] = [{"line": line.number, "text": line.text} for line in passed_over]
    return facts


def _has_route(world: World) -> bool:
    return len(world.starts) == 1 and bool(world.shortest_route)


def _print_world(world: World, buffer: TextBuffer) -> None:
    if isinstance(world, Maze):
        size, rules = f"{world.rows}x{world.cols}", write_rules(world.rules).splitlines()
        buffer.wrap(" · ".join([world.name, size, *rules]))
    else:
        states = ngettext("{count:,} state", "{count:,} states", world.cells)
        starts = ngettext("{count:,} start", "{count:,} starts", len(world.starts))
        buffer.wrap(" · ".join([world.name, states, starts]))
        buffer.wrap(_("Actions: {names}.", names=", ".join(map(_, world.action_names))))
    print(buffer.text)
    if layout := layout_of(world):
        grid = layout.grid
        marks = layout.landmarks
        if not marks:
            route = world.shortest_route[1:] if _has_route(world) else []
            marks = {cell: "*" for cell in route if grid.tiles[cell] == FLOOR}
            marks |= {state: "S" for state, _chance in world.starts}
        print(picture(grid, marks) + write_legend(grid))


def _print_summary(world: World, passed_over: list[FileLine], buffer: TextBuffer) -> None:
    for line in passed_over:
        said = _("Passed over line {number}: {text}", number=line.number, text=line.text.strip())
        buffer.add(shortened(buffer.spell(said[:400]), buffer.width))
    if _has_route(world):
        steps = world.shortest_steps
        buffer.wrap(
            ngettext(
                "Shortest route (*): {count:,} move.", "Shortest route (*): {count:,} moves.", steps
            )
        )
    elif not world.has_goal:
        buffer.wrap(_("There is no goal."))
    if horizon := world.horizon:
        buffer.wrap(_("An episode is cut off after {moves:,} moves.", moves=horizon))
    if len(world.starts) == 1:
        optimum = N_("Optimal value of the start: {value:.6g} (gamma {gamma:g}).")
    else:
        optimum = N_("Mean optimal value of the starts: {value:.6g} (gamma {gamma:g}).")
    buffer.wrap(_(optimum, value=solver_for(world).optimal_value, gamma=world.gamma))
    print(buffer.text, end="")
