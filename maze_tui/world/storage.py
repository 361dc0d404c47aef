"""A world as JSON's types, and back."""

from dataclasses import asdict
from typing import Any

from maze_tui.world.maze import Maze
from maze_tui.world.mdp import World
from maze_tui.world.rules import Rules


def world_data(world: World) -> dict[str, Any]:
    assert isinstance(world, Maze)
    return asdict(world) | {"walls": sorted(world.walls)}


def world_from_data(data: dict[str, Any]) -> World:
    walls = frozenset((a, b) for a, b in data["walls"])
    fields: dict[str, Any] = data | {"walls": walls, "rules": Rules(**data["rules"])}
    return Maze(**fields)
