"""Checks that there is something to learn in a world."""

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world.exact import solver_for
from maze_tui.world.maze import EXIT, Maze
from maze_tui.world.mdp import World


def check_playable(maze: Maze, advice: str = "") -> None:
    """Refuse a maze with nothing to learn. `advice` is a likely cause of a missing route."""
    if maze.goals and not maze.shortest_route:
        problem = _(
            "no route leads from the start, {place}, to a goal.", place=maze.place(maze.start)
        )
        raise InputError(f"{problem} {advice or _('Open a wall, or move the start or the goal.')}")
    for cell in maze.states if maze.payouts else [maze.start]:
        if not maze.ways(cell):
            raise InputError(
                _("the agent cannot leave {place}. Open a wall.", place=maze.place(cell))
            )
    if maze.gamma < 1:
        return
    if not maze.goals and not any(
        maze.tiles[move.next_state] == EXIT for s in maze.states for move in maze.moves_from(s)
    ):
        raise InputError(_("no goal or exit can be reached. Add one, or set gamma below 1."))
    if any(each.amount > 0 and maze.tiles[each.cell] != EXIT for each in maze.payouts):
        check_finite(maze)


def check_finite(world: World) -> None:
    """With γ 1, refuse a world in which a loop pays for ever."""
    moves = (move for state in world.states for move in world.moves_from(state))
    if world.gamma == 1 and any(move.reward > 0 and not move.ended for move in moves):
        solver_for(world).optimal_value  # noqa: B018 - the solver raises InputError
