"""What to try after a run that ended unsolved. The tests follow each piece on every built-in."""

from maze_tui.language import _
from maze_tui.world.mdp import World

SLIPPERY_ETA = 0.02  # with the default, 0.1, Q-learning never settles on the 8x8 lake


def try_q_learning(world: World, reason: str = "") -> str:
    """`reason`, and then the Q-learning that solves such a world."""
    if world.slips:
        advice = _("Try q-learning with η {eta:g}.", eta=SLIPPERY_ETA)
    else:
        advice = _("Try q-learning.")
    return f"{reason} {advice}".strip()
