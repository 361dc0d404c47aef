"""The few numbers beside the map, in words."""

import math

from maze_tui.drawing.scene import Scene, StopRule
from maze_tui.drawing.sheet import BAD, FAINT, Sheet
from maze_tui.language import N_, _
from maze_tui.text import brief, significant
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import CLIFF, EXIT, HOLE

_FALLS = {
    (CLIFF, False): N_("went {went}: cliff!"),
    (CLIFF, True): N_("chose {chose}, slipped {went}: cliff!"),
    (HOLE, False): N_("went {went}: hole!"),
    (HOLE, True): N_("chose {chose}, slipped {went}: hole!"),
}


def counter_lines(scene: Scene) -> int:
    return 2 + _has_threshold(scene) + _has_mishaps(scene)


def _has_threshold(scene: Scene) -> bool:
    return scene.stop_rule is not None and scene.stop_rule.threshold is not None


def _has_mishaps(scene: Scene) -> bool:
    return not scene.plans and (scene.world.slips or scene.world.has_hazards)


def draw_counters(sheet: Sheet, scene: Scene) -> None:
    counts = {"episode": scene.episode, "move": scene.move_count}
    if scene.plans:
        sheet.add(_("sweep {episode:,} · backup {move:,}", **counts))
    else:
        sheet.add(_("episode {episode:,} · move {move:,}", **counts))
    _add_fitting(sheet, _standing(scene))
    if _has_mishaps(scene):
        _draw_mishap(sheet, scene)
    if scene.stop_rule and _has_threshold(scene) and scene.episodes:
        _add_fitting(sheet, _change(scene.stop_rule, scene.curve.changes[scene.episodes - 1]))


def _add_fitting(sheet: Sheet, choices: list[str]) -> None:
    sheet.add_first_that_fits(*(sheet.line((text, FAINT)) for text in choices or [""]))


def _standing(scene: Scene) -> list[str]:
    world, verdict = scene.world, scene.verdict
    if verdict is None:
        return []
    if math.isinf(verdict.judged_value) and not world.counts_moves:
        return [_("π may never end; best {best}", best=brief(verdict.best_value))]
    if verdict.judged_as_acting:
        numbers = {"value": brief(verdict.judged_value), "best": brief(verdict.best_value)}
        return [
            _("as it acts, worth {value}; best {best}", **numbers),
            _("with ε: {value}; best {best}", **numbers),
        ]
    if not world.counts_moves:
        numbers = {"value": brief(verdict.value), "best": brief(verdict.optimal_value)}
        return [
            _("π is worth {value}; the best is {best}", **numbers),
            _("worth {value}; best {best}", **numbers),
        ]
    moves, best = brief(verdict.expected_steps), world.shortest_steps
    if math.isinf(verdict.expected_steps):
        return [
            _("π may never arrive; shortest {best:,}", best=best),
            _("may not arrive; shortest {best:,}", best=best),
        ]
    return [
        _("{moves} moves on average; shortest {best:,}", moves=moves, best=best),
        _("mean {moves}; shortest {best:,}", moves=moves, best=best),
    ]


def _change(rule: StopRule, change: float) -> list[str]:
    """With as many digits as it takes to show on which side of the threshold it is."""
    if math.isnan(change) or rule.threshold is None:
        return []
    limit = significant(rule.threshold, 3)
    texts = (significant(change, digits) for digits in range(2, 8))
    shown = next((text for text in texts if text != limit), limit)
    fields = {"name": rule.name, "change": shown, "limit": limit}
    if change < rule.threshold:
        return [_("{name} {change}, below {limit}", **fields), f"{rule.name} {shown} < {limit}"]
    return [_("{name} {change}; stops below {limit}", **fields), f"{rule.name} {shown}"]


def _draw_mishap(sheet: Sheet, scene: Scene) -> None:
    """Slipping looks like a bug, unless both the choice and what came of it are shown."""
    move, world, layout = scene.last_move, scene.world, layout_of(scene.world)
    if move is None or scene.blurred:
        return sheet.add()
    slipped = move.direction != move.action
    tile = layout.ground.tiles[layout.entered(move)] if layout else ""
    chose, went = (_(world.action_names[way]) for way in (move.action, move.direction))
    if mishap := _FALLS.get((tile, slipped), N_("chose {chose}, slipped {went}") * slipped):
        return sheet.add((_(mishap, chose=chose, went=went), f"bold {BAD}"))
    earned = _("went {went}; reward {reward}", went=went, reward=brief(move.reward))
    worth = layout.pays(layout.entered(move)) if layout and tile == EXIT else None
    if worth and world.gamma < 1 and math.isclose(move.reward, world.gamma * worth):
        # Otherwise a reward of 0.9 at an exit marked +1 looks like a bug.
        earned = _(
            "reward {reward} = γ × exit {worth}", reward=brief(move.reward), worth=brief(worth)
        )
    return sheet.add((earned, FAINT))
