"""The lines under the picture: the last move in words, the pace, and a message."""

import math

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import (
    ACCENT,
    AGENT,
    BAD,
    FAINT,
    PLAIN,
    Line,
    Span,
    TextBuffer,
    width_of,
)
from maze_tui.language import N_, _
from maze_tui.text import brief
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import CLIFF, EXIT, HOLE
from maze_tui.world.mdp import Move

_FALLS = {CLIFF: N_("fell off the cliff"), HOLE: N_("fell into a hole")}


def draw_caption(buffer: TextBuffer, scene: Scene) -> None:
    """Draw the narration and the message. A long message takes the narration's line too."""
    (message := buffer.part()).wrap(*scene.message)
    if scene.invitation and not message.lines and buffer.height > 1:
        message.add((f"{scene.invitation} ", PLAIN), ("w", f"bold {ACCENT}"))
    if len(message.lines) < buffer.height:
        told, pace = _narration(buffer, scene), buffer.line((scene.pace, FAINT))
        is_crowded = width_of(told) + width_of(pace) >= buffer.width
        if is_crowded and scene.recent_episode:  # the pace is the news
            when = _("in episode {episode:,}", episode=scene.recent_episode)
            told = told[:1] + buffer.line(f"  {when}")
        buffer.add_apart(told, pace)
    buffer.lines += message.lines


def _narration(buffer: TextBuffer, scene: Scene) -> Line:
    move = scene.last_move
    if scene.is_skipping_frames or scene.problem:
        return []
    if move is None:
        return buffer.line((_opening(scene), FAINT))
    action = _(scene.world.action_names[move.action])
    if scene.plans:
        said = _("backed up; its best move is {action}", action=action)
        if scene.counts_updates:
            said = _("updated")
        elif not (action and any(scene.tables["π"].row(move.state))):
            said = _("backed up")
        return buffer.line((_name(scene, move.state), AGENT), f"  {said}")
    outcomes = [span for each in _outcomes(scene, move) for span in [(" · ", FAINT), each]]
    states = (f"{_name(scene, move.state)} → {_name(scene, move.next_state)}", AGENT)
    return buffer.line(states, f"  {_choice(scene, move, action)}" if action else "", *outcomes)


def _name(scene: Scene, state: int) -> str:
    """Return what the map calls `state`."""
    layout = layout_of(scene.world)
    is_placed = layout and scene.has_places and not scene.world.own_names
    return layout.place_of(state) if layout and is_placed else scene.world.state_name(state)


def _opening(scene: Scene) -> str:
    world, layout = scene.world, layout_of(scene.world)
    if layout and layout.taxi_task(scene.focus):
        return layout.describe(scene.focus)
    if scene.counts_updates:
        return _("The script's moves are not known, so this steps through its updates.")
    if scene.plans:
        return _("A planner computes each cell's value from the map, with no walking.")
    start = _name(scene, scene.agent)
    if world.has_goal and not world.has_hazards:
        return _("The agent starts at {start}, and looks for the goal.", start=start)
    return _("The agent starts at {start}, and tries to earn reward.", start=start)


def _choice(scene: Scene, move: Move, action: str) -> str:
    table, row = scene.chosen_from or ("", ())
    if scene.recent_episode:
        return _(
            "chose {action} in episode {episode:,}", action=action, episode=scene.recent_episode
        )
    if scene.is_steered:
        return _("you chose {action}", action=action)
    if table == "π":
        chance = row[move.action]
        shown = f"{chance:.2f}" if 0.01 <= chance <= 0.99 or chance == 1 else f"{chance:.3f}"
        return _("chose {action}, which had a chance of {chance}", action=action, chance=shown)
    if table != "Q":
        return _("chose {action}", action=action)
    values = [row[each] for each in scene.world.actions[move.state]]
    if row[move.action] < max(values):
        return _("chose {action}, though another move had a higher Q", action=action)
    if values.count(max(values)) > 1:
        return _("chose {action}, tied for the highest Q", action=action)
    return _("chose {action}, which had the highest Q", action=action)


def _outcomes(scene: Scene, move: Move) -> list[Span]:
    """Return what came of a move. A slip looks like a bug unless it is told."""
    world, layout, told = scene.world, layout_of(scene.world), []
    tile = layout.tile_entered(move) if layout else ""
    if move.direction != move.action:
        told.append((_("slipped {way}", way=_(world.action_names[move.direction])), BAD))
    if tile in _FALLS:
        told.append((_(_FALLS[tile]), BAD))
    exit_value = layout.pays(layout.entered(move)) if layout and tile == EXIT else None
    reward = "" if math.isnan(move.reward) else brief(move.reward)
    if exit_value and world.gamma < 1 and math.isclose(move.reward, world.gamma * exit_value):
        # Otherwise a reward of 0.9 at an exit marked +1 looks like a bug.
        said = _("reward {reward} = γ × exit {worth}", reward=reward, worth=brief(exit_value))
        told.append((said, PLAIN))
    elif not (world.counts_moves or math.isnan(move.reward)) and (move.reward or not told):
        told.append((_("reward {reward}", reward=reward), PLAIN))
    return told
