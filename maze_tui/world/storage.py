"""A world as JSON's types, and back."""

from dataclasses import asdict
from typing import Any

from maze_tui.world.maze import Maze, Payout
from maze_tui.world.mdp import World
from maze_tui.world.rules import Rules
from maze_tui.world.table_world import Outcome, TableWorld


def world_data(world: World) -> dict[str, Any]:
    if isinstance(world, TableWorld):
        return {
            "outcomes": [[[list(o) for o in listed] for listed in row] for row in world.outcomes],
            "starts": [list(start) for start in world.starts],
            "actions": list(world.action_names),
            "gamma": world.gamma,
            "ground": world.grid and world_data(world.grid),
            "name": world.name,
        }
    assert isinstance(world, Maze)
    return {
        "cols": world.cols,
        "tiles": world.tiles,
        "start": world.start,
        "walls": [list(wall) for wall in sorted(world.walls)],
        "rules": asdict(world.rules) | {"wind": list(world.rules.wind)},
        "name": world.name,
        "payouts": [list(payout) for payout in sorted(world.payouts)],
    }


def world_from_data(data: dict[str, Any]) -> World:
    if "outcomes" not in data:
        return _maze_from_data(data)
    return TableWorld(
        tuple(
            tuple(tuple(Outcome(*each) for each in listed) for listed in row)
            for row in data["outcomes"]
        ),
        tuple((state, chance) for state, chance in data["starts"]),
        tuple(map(str, data["actions"])),
        data["gamma"],
        data["ground"] and _maze_from_data(data["ground"]),
        str(data["name"]),
    )


def _maze_from_data(data: dict[str, Any]) -> Maze:
    return Maze(
        data["cols"],
        data["tiles"],
        data["start"],
        frozenset((cell, other) for cell, other in data["walls"]),
        Rules(**data["rules"]),
        str(data["name"]),
        frozenset(Payout(*each) for each in data.get("payouts", ())),
    )
