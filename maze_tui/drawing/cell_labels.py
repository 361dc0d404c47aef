"""What is painted on each cell of a map before any learning: names, rewards and landmarks."""

from string import ascii_uppercase
from typing import NamedTuple

from maze_tui.language import N_, _
from maze_tui.text import compact
from maze_tui.world.layout import Layout
from maze_tui.world.maze import CLIFF, EXIT, GOAL, HOLE, JUMP, REWARD
from maze_tui.world.mdp import World

NAMES = {GOAL: N_("GOAL"), HOLE: N_("HOLE"), CLIFF: N_("CLIFF"), EXIT: N_("EXIT")}


class CellLabel(NamedTuple):
    """What is written on a special cell."""

    tile: str
    names: tuple[str, ...] = ()  # ever shorter ways to say the same
    pays: str = ""
    is_prize: bool = False


def signed(amount: float) -> str:
    return f"+{compact(amount)}" if amount > 0 else compact(amount)


def cell_labels_of(world: World, layout: Layout, state: int) -> dict[int, CellLabel]:
    """Return the label of each special cell. Taxi's depend on the `state` on show."""
    grid, labels = layout.grid, {}
    goals = set(grid.goals)
    for cell, tile in enumerate(grid.tiles):
        if tile in NAMES or tile == REWARD:
            amount = layout.pays(cell) or 0.0
            pays = "" if tile == GOAL and amount == grid.rules.move_reward else signed(amount)
            if tile == REWARD:
                labels[cell] = CellLabel(
                    tile, (pays, "+" if amount > 0 else "-"), is_prize=amount > 0
                )
            else:
                labels[cell] = CellLabel(tile, (_(NAMES[tile]), tile), pays, cell in goals)

    for cell, (is_terminal, is_good, reward, is_cliff) in layout.special_cells.items():
        pays = "" if reward is None else signed(reward)
        if is_cliff:
            labels[cell] = CellLabel(CLIFF, (_(NAMES[CLIFF]), CLIFF), pays)
        elif is_terminal:
            labels[cell] = CellLabel(EXIT, (_("END"), "E"), pays, is_good)
        else:
            labels[cell] = CellLabel(REWARD, (pays, "+" if is_good else "-"), is_prize=is_good)

    def name(cell: int, *names: str, is_prize: bool = False) -> None:
        labels.setdefault(cell, CellLabel(grid.tiles[cell], names, is_prize=is_prize))

    jumps = [
        (ascii_uppercase[index % len(ascii_uppercase)], payout)
        for index, payout in enumerate(p for p in grid.payout_at.values() if p.target is not None)
    ]
    for letter, (cell, amount, _target) in jumps:
        pays = signed(amount)
        labels[cell] = CellLabel(
            JUMP, (f"{letter} {pays}", letter + pays, letter), is_prize=amount > 0
        )
    if len(world.starts) == 1:
        name(layout.cell_of(world.start), _("START"), "S")
    for letter, payout in jumps:
        name(payout.target or 0, f"{letter}′", letter.lower())
    taxi_task = layout.taxi_task(state)
    for cell, letter in layout.landmarks.items():
        waits = taxi_task is not None and taxi_task.passenger == cell
        names = (_("{stand} passenger", stand=letter), f"{letter}+P", "P") if waits else (letter,)
        name(cell, *names, is_prize=taxi_task is not None and taxi_task.destination == cell)
    return labels
