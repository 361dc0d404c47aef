"""The bars at the top and the bottom of a screen."""

from collections.abc import Iterator, Sequence

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.sheet import Line, Sheet, cropped, width_of
from maze_tui.language import N_, _
from maze_tui.text import cells_in, padded, shortened

# They have their own background, so they read the same on dark and light themes.
BAR = "color(250) on color(237)"
BAR_TITLE, BAR_KEY = "bold color(231) on color(237)", "bold color(117) on color(237)"
GOOD_CHIP, BAD_CHIP = "bold reverse color(35)", "bold reverse color(167)"
SHORT_NAME = 12  # cells
_STATUSES = {
    "running": (N_("▶ running"), GOOD_CHIP),
    "paused": (N_("paused"), "bold reverse color(172)"),
    "solved": (N_("solved"), GOOD_CHIP),
    "stopped": (N_("stopped"), BAD_CHIP),
}


def draw_bar(sheet: Sheet, left: Line, right: Line | None = None) -> None:
    """`left` gives way to `right`."""
    right = right or []
    left = cropped([(" ", BAR), *left], max(0, sheet.width - width_of(right)))
    sheet.add(*left, (" " * (sheet.width - width_of(left + right)), BAR), *right)


def draw_title(sheet: Sheet, title: str, details: str = "", right: Line | None = None) -> None:
    draw_bar(sheet, sheet.line((title, BAR_TITLE), (f"  {details}", BAR)), right)


def status_chip(sheet: Sheet, status: str, word: str = "") -> Line:
    """All have one width, so that a pause moves nothing."""
    width = max(cells_in(sheet.spell(_(each))) for each, _style in _STATUSES.values()) + 2
    usual, style = _STATUSES[status]
    return [(padded(sheet.spell(word or _(usual)), width, "^"), style)]


def draw_keys(sheet: Sheet, keys: Sequence[tuple[str, str]]) -> None:
    """A footer. Where it is too long, the keys before the last two give way."""
    keys = list(keys)
    while True:
        line = sheet.line(*(s for key, use in keys for s in [(key, BAR_KEY), (f" {use}  ", BAR)]))
        if width_of(line) - 1 <= sheet.width or len(keys) <= 2:
            return draw_bar(sheet, line)
        del keys[-3 if len(keys) > 5 else -1]


def draw_header(sheet: Sheet, scene: Scene) -> None:
    """An unusual setting is never left out: if it does not fit, the settings get a second line."""
    chip, counter = status_chip(sheet, scene.status), _counter(sheet, scene)
    room = _room_beside(sheet, counter, chip)
    if sheet.height == 1:
        details = next(_fitting(sheet, scene, room), "")
        unusual = [fact.text for fact in scene.facts if fact.is_unusual]
        return draw_title(
            sheet,
            counter if details else counter.strip(),
            details or _joined([*unusual, _seed(scene)]),
            chip,
        )
    draw_title(sheet, counter, _joined(_names(sheet, scene, max(4, room // 2 - 2))), chip)
    for line in _settings_lines(sheet, scene):
        draw_bar(sheet, [(line, BAR)])
    return None


def header_height(sheet: Sheet, scene: Scene) -> int:
    """It does not depend on the status or the counter, so the picture under it holds still."""
    if not any(fact.is_unusual for fact in scene.facts):
        return 1
    counter = sheet.spell(_counter_text(scene, 9_999, 999))
    room = _room_beside(sheet, counter, status_chip(sheet, "paused"))
    return 1 if any(_fitting(sheet, scene, room)) else 1 + len(_settings_lines(sheet, scene))


def _room_beside(sheet: Sheet, counter: str, chip: Line) -> int:
    return sheet.width - cells_in(counter) - width_of(chip) - 4


def _settings_lines(sheet: Sheet, scene: Scene) -> list[str]:
    (text := sheet.part(sheet.width - 2)).wrap(
        _joined([*(f.text for f in scene.facts), _seed(scene)])
    )
    return text.text.splitlines()


def _counter_text(scene: Scene, episode: int, move: int) -> str:
    if scene.plans:
        return _("Sweep {episode:,} · backup {move:,}", episode=episode, move=move)
    return _("Episode {episode:,} · move {move:,}", episode=episode, move=move)


def _counter(sheet: Sheet, scene: Scene) -> str:
    """Padded, so that what follows it seldom has to move."""
    text = _counter_text(scene, scene.episode, scene.move_count)
    if scene.recent_episode:  # the moves on show are of an earlier episode
        text = _("Episode {episode:,}", episode=scene.episode)
    return padded(sheet.spell(text), cells_in(sheet.spell(_counter_text(scene, 999, 99))))


def _fitting(sheet: Sheet, scene: Scene, room: int) -> Iterator[str]:
    """Ever shorter texts that fit `room`, each with the seed and every unusual setting."""
    every = [fact.text for fact in scene.facts]
    unusual = [fact.text for fact in scene.facts if fact.is_unusual]
    world, title = _names(sheet, scene, room)
    choices = [[world, title, *every]]
    if world == "book":
        choices += [[title, *every], [scene.local_title or title, *every]]
    choices += [[world, title, *unusual]] + [[title, *unusual]] * (world == "book")
    choices += [[*_names(sheet, scene, most), *unusual] for most in range(24, SHORT_NAME - 1, -4)]
    texts = (sheet.spell(_joined([*parts, _seed(scene)])) for parts in choices)
    return (text for text in texts if cells_in(text) <= room)


def _names(sheet: Sheet, scene: Scene, most: int) -> list[str]:
    """The world's and the learner's."""
    title = f"{scene.local_title} {scene.title}".strip()
    title = title if cells_in(title) <= most + most // 2 else scene.local_title or scene.title
    pairs = [(scene.world.name, most), (title, most + most // 2)]
    return [shortened(sheet.spell(name), room, sheet.spell("…")) for name, room in pairs]


def _seed(scene: Scene) -> str:
    return "" if scene.seed is None else _("seed {seed}", seed=scene.seed)


def _joined(parts: list[str]) -> str:
    return " · ".join(filter(None, parts))
