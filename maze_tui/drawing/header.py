"""The top of the screen: what is being run, and how it is going."""

from collections.abc import Iterator

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import ACCENT, BAD, FAINT, GOOD, PLAIN, STRONG, Line, Sheet, width_of
from maze_tui.language import N_, _
from maze_tui.text import shortened

SHORT_NAME = 16  # cells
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
    for left in _ever_shorter(sheet, scene):
        if width_of(left) + 2 + width_of(with_pace) <= sheet.width:
            return sheet.add_apart(left, with_pace)
    unusual = [fact.text for fact in scene.facts if fact.is_unusual]
    if width_of(left) + 2 + width_of(status) <= sheet.width and sheet.height == 1:
        return sheet.add_apart(left, status)
    for most in range(2 * SHORT_NAME, 0, -2):
        left = _line(sheet, scene, [], most)
        right = with_pace if most > SHORT_NAME // 2 and sheet.width >= 60 else status
        if width_of(left) + 2 + width_of(right) <= sheet.width:
            break
    else:
        left = sheet.line((_seed(scene), PLAIN))
    sheet.add_apart(left, right)
    return sheet.wrap(" · ".join(unusual))


def header_height(scene: Scene, width: int, is_spelled_out: bool = False) -> int:
    """It leaves the status word a fixed room, so that a pause does not move the picture."""
    sheet = Sheet(width, wide_shapes=is_spelled_out)
    *_longer, shortest = _ever_shorter(sheet, scene)
    if width_of(shortest) + 2 + max(len(word) for word in _STATUSES) + 1 <= width:
        return 1
    sheet.wrap(" · ".join(fact.text for fact in scene.facts if fact.is_unusual))
    return 1 + len(sheet.lines)


def _ever_shorter(sheet: Sheet, scene: Scene) -> Iterator[Line]:
    facts = list(scene.facts)
    yield _line(sheet, scene, [fact.text for fact in facts], sheet.width)
    for fact in [fact for fact in reversed(facts) if not fact.is_unusual]:
        facts.remove(fact)
        yield _line(sheet, scene, [fact.text for fact in facts], sheet.width)
    for most in 2 * SHORT_NAME, SHORT_NAME:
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
