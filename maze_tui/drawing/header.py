"""The top of the screen: what is being run, and how it is going."""

from collections.abc import Iterator

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import ACCENT, BAD, FAINT, GOOD, STRONG, Line, Sheet, width_of
from maze_tui.language import N_, _
from maze_tui.text import cells_in, shortened

SHORT_NAME, STATUS_WIDTH = 16, 20  # cells
_STATUSES = {
    "running": (N_("running"), ACCENT),
    "paused": (N_("paused"), "reverse"),
    "solved": (N_("solved"), GOOD),
    "stopped": (N_("stopped"), BAD),
}


def draw_header(sheet: Sheet, scene: Scene) -> None:
    """An unusual setting is never left out: those that do not fit go on to further lines."""
    word, style = _STATUSES[scene.status]
    status = sheet.line((_(word), f"bold {style}"))
    with_pace = status + sheet.line((f" · {scene.pace}" * bool(scene.pace), FAINT))
    lefts = _ever_shorter(sheet, scene)
    if overflow := _overflow(sheet, scene) * (sheet.height > 1):
        lefts = (_line(sheet, scene, [], most) for most in range(2 * SHORT_NAME, 2, -2))
    for left in lefts:
        if width_of(left) + 2 + width_of(with_pace) <= sheet.width:
            sheet.add_apart(left, with_pace)
            break
    else:
        fits = width_of(left) + 2 + width_of(status) <= sheet.width
        sheet.add_apart(left if fits else sheet.line(_seed(scene)), status)
    sheet.wrap(overflow, FAINT)


def header_height(sheet: Sheet, scene: Scene) -> int:
    (rest := sheet.part()).wrap(_overflow(sheet, scene))
    return 1 + len(rest.lines)


def _overflow(sheet: Sheet, scene: Scene) -> str:
    """It does not depend on the status, so that a pause does not move the picture."""
    unusual = [fact.text for fact in scene.facts if fact.is_unusual]
    if not unusual:
        return ""
    if width_of(_line(sheet, scene, unusual, SHORT_NAME)) + 2 + STATUS_WIDTH <= sheet.width:
        return ""
    everything = " · ".join(fact.text for fact in scene.facts)
    return everything if cells_in(sheet.spell(everything)) <= sheet.width else " · ".join(unusual)


def _ever_shorter(sheet: Sheet, scene: Scene) -> Iterator[Line]:
    facts = list(scene.facts)
    yield _line(sheet, scene, [fact.text for fact in facts], sheet.width)
    for fact in [fact for fact in reversed(facts) if not fact.is_unusual]:
        facts.remove(fact)
        yield _line(sheet, scene, [fact.text for fact in facts], sheet.width)
    for most in range(2 * SHORT_NAME, SHORT_NAME - 1, -4):
        yield _line(sheet, scene, [fact.text for fact in facts], most)


def _seed(scene: Scene) -> str:
    return "" if scene.seed is None else _("seed {seed}", seed=scene.seed)


def _line(sheet: Sheet, scene: Scene, settings: list[str], most: int) -> Line:
    ending = sheet.spell("…")
    name, title = (
        shortened(sheet.spell(text), room, ending)
        for text, room in [(scene.world.name, most), (scene.title, most + most // 2)]
    )
    rest = "".join(f" · {text}" for text in [*settings, _seed(scene)] if text)
    return sheet.line((name, STRONG), (" · ", FAINT), title, (rest, FAINT))
