"""The status line, and the counters beside the maze."""

import math

from maze_tui.drawing.old.scene import Scene
from maze_tui.drawing.sheet import ACCENT, BAD, FAINT, GOOD, PLAIN, STRONG, Line, Sheet, width_of
from maze_tui.learners.options import Setting
from maze_tui.text import brief
from maze_tui.training.run import Run
from maze_tui.world.maze import ACTION_NAMES, CLIFF

_STATUS_STYLES = {"running": ACCENT, "paused": "reverse", "solved": GOOD, "stopped": BAD}


def _shown(value: Setting) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def run_facts(run: Run) -> list[str]:
    """The maze, the learner, its notable settings (those changed come first), and the seed."""
    changed = run.current_spec.given
    notable = [option for option in run.spec.options if option.symbol or option.name in changed]
    notable.sort(key=lambda option: option.name not in changed)
    settings = [f"{o.symbol or o.name} {_shown(run.now.settings[o.name])}" for o in notable]
    return [run.maze.name, run.spec.title, *settings, f"seed {run.seed}"]


def draw_status(sheet: Sheet, scene: Scene) -> None:
    """Where room is short, the seed and the status word are the last to go."""
    word = sheet.line((scene.status, f"bold {_STATUS_STYLES[scene.status]}"))
    right = word + sheet.line((f" · {scene.pace}", FAINT))
    *facts, seed = map(sheet.spell, run_facts(scene.run))
    kept = 2 + len(scene.run.current_spec.given)

    def left() -> Line:
        spans = [(fact, PLAIN if index else STRONG) for index, fact in enumerate(facts)]
        return sheet.line(*(s for span in spans for s in [span, (" · ", FAINT)]), seed)

    while facts and (excess := width_of(left()) + 2 + width_of(right) - sheet.width) > 0:
        if len(facts) > kept:
            facts.pop()
        elif len(facts[0]) > 16:
            facts[0] = sheet.spell(facts[0][: max(13, len(facts[0]) - excess - 3)] + "…")
        elif right is not word and len(facts) <= 3:
            right = word
        else:
            facts.pop()
    sheet.add_apart(left(), right)


def draw_counters(sheet: Sheet, scene: Scene) -> None:
    run, maze, learner, verdict = scene.run, scene.run.maze, scene.run.learner, scene.verdict
    last = run.episodes - 1

    def facts(*pairs: tuple[str, str]) -> Line:
        spans = [
            span
            for index, (name, value) in enumerate(pairs)
            for span in [(f"{' · ' if index else ''}{name} ", FAINT), (value, PLAIN)]
        ]
        return sheet.line(*spans)

    place = [
        (learner.episode_name, f"{scene.episode:,}"),
        (learner.move_name, f"{scene.move_count:,}"),
    ]
    took = f"{run.curve.moves[last]:,}" if last >= 0 else "-"
    sheet.add_first_that_fits(
        facts(*place, *([] if scene.plans else [("last took", took)])),
        facts(*place, ("last", took)),
        facts(("ep.", place[0][1]), place[1], ("last", took)),
    )
    expected = brief(verdict.expected_steps) if verdict else "…"
    sheet.add(*facts(("expected moves", expected), ("shortest", f"{maze.shortest_steps:,}")))
    change = run.curve.changes[last] if last >= 0 else math.nan
    threshold = f"{run.now.threshold:.1e}".replace(".0e", "e")
    shown = "-" if math.isnan(change) else f"{change:.1e}"
    sheet.add(*facts((learner.change_name, shown), *[("stop below", threshold)] * learner.settles))
    if not maze.counts_moves:
        value, best = map(brief, (verdict.value, verdict.optimal_value)) if verdict else "……"
        sheet.add(*facts(("value", value), ("optimal", best)))
    if maze.rules.slip or maze.has_hazards:
        sheet.add(*_mishap(sheet, scene))


def _mishap(sheet: Sheet, scene: Scene) -> Line:
    """Slipping looks like a bug, unless both the choice and what came of it are shown."""
    move, maze = scene.last_move, scene.run.maze
    if move is None or scene.plans or scene.blurred:
        return []
    slipped = move.direction != move.action
    result = f"{'slipped' if slipped else 'went'} {ACTION_NAMES[move.direction]}"
    if maze.tiles[maze.exits[move.state][move.direction]] == CLIFF:
        result += ": cliff!"
    elif move.ended and not move.at_goal:
        result += ": hole!"
    elif not maze.rules.slip:
        return []
    chose = (f"chose {ACTION_NAMES[move.action]}, ", FAINT)
    return sheet.line(chose, (result, f"bold {BAD}" if slipped or "!" in result else FAINT))
