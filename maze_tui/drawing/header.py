"""The bars at the top and the bottom of a screen."""

from collections.abc import Iterator, Sequence

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import Line, TextBuffer, cropped, width_of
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


def draw_bar(buffer: TextBuffer, left: Line, right: Line | None = None) -> None:
    """Draw a bar across the screen. `left` gives way to `right`."""
    right = right or []
    left = cropped([(" ", BAR), *left], max(0, buffer.width - width_of(right)))
    buffer.add(*left, (" " * (buffer.width - width_of(left + right)), BAR), *right)


def draw_title(
    buffer: TextBuffer, title: str, details: str = "", right: Line | None = None
) -> None:
    draw_bar(buffer, buffer.line((title, BAR_TITLE), (f"  {details}", BAR)), right)


def status_chip(buffer: TextBuffer, status: str, word: str = "") -> Line:
    """Return the coloured status. All have one width, so that a pause moves nothing."""
    width = max(cells_in(buffer.spell(_(each))) for each, _style in _STATUSES.values()) + 2
    usual, style = _STATUSES[status]
    return [(padded(buffer.spell(word or _(usual)), width, "^"), style)]


def draw_keys(buffer: TextBuffer, keys: Sequence[tuple[str, str]]) -> None:
    """A footer. Where it is too long, the keys before the last two give way."""
    keys = list(keys)
    while True:
        line = buffer.line(*(s for key, use in keys for s in [(key, BAR_KEY), (f" {use}  ", BAR)]))
        if width_of(line) - 1 <= buffer.width or len(keys) <= 2:
            return draw_bar(buffer, line)
        del keys[-3 if len(keys) > 5 else -1]


def draw_header(buffer: TextBuffer, scene: Scene) -> None:
    """Draw the header. An unusual setting is never left out, even if it needs a second line."""
    chip, counter = status_chip(buffer, scene.status), _counter(buffer, scene)
    room = _room_beside(buffer, counter, chip)
    if buffer.height == 1:
        details = next(_fitting(buffer, scene, room), "")
        unusual = [label.text for label in scene.setting_labels if label.is_unusual]
        return draw_title(
            buffer,
            counter if details else counter.strip(),
            details or _joined([*unusual, _seed(scene)]),
            chip,
        )
    draw_title(buffer, counter, _joined(_names(buffer, scene, max(4, room // 2 - 2))), chip)
    for line in _settings_lines(buffer, scene):
        draw_bar(buffer, [(line, BAR)])
    return None


def header_height(buffer: TextBuffer, scene: Scene) -> int:
    """Return its lines. Status and counter do not matter, so the picture holds still."""
    if not any(label.is_unusual for label in scene.setting_labels):
        return 1
    counter = buffer.spell(_counter_text(scene, 9_999, 999))
    room = _room_beside(buffer, counter, status_chip(buffer, "paused"))
    return 1 if any(_fitting(buffer, scene, room)) else 1 + len(_settings_lines(buffer, scene))


def _room_beside(buffer: TextBuffer, counter: str, chip: Line) -> int:
    return buffer.width - cells_in(counter) - width_of(chip) - 4


def _settings_lines(buffer: TextBuffer, scene: Scene) -> list[str]:
    (text := buffer.part(buffer.width - 2)).wrap(
        _joined([*(f.text for f in scene.setting_labels), _seed(scene)])
    )
    return text.text.splitlines()


def _counter_text(scene: Scene, episode: int, move: int) -> str:
    if scene.counts_updates:
        return _("Update {count:,}", count=episode if move else 0)
    if scene.plans:
        return _("Sweep {episode:,} · backup {move:,}", episode=episode, move=move)
    return _("Episode {episode:,} · move {move:,}", episode=episode, move=move)


def _counter(buffer: TextBuffer, scene: Scene) -> str:
    """Return the episode and move, padded so that what follows seldom has to move."""
    text = _counter_text(scene, scene.episode, scene.move_count)
    if scene.recent_episode:  # the moves on show are of an earlier episode
        text = _("Episode {episode:,}", episode=scene.episode)
    return padded(buffer.spell(text), cells_in(buffer.spell(_counter_text(scene, 999, 99))))


def _fitting(buffer: TextBuffer, scene: Scene, room: int) -> Iterator[str]:
    """Ever shorter texts that fit `room`, each with the seed and every unusual setting."""
    every = [label.text for label in scene.setting_labels]
    unusual = [label.text for label in scene.setting_labels if label.is_unusual]
    world, title = _names(buffer, scene, room)
    choices = [[world, title, *every]]
    if world == "book":
        choices += [[title, *every], [scene.local_title or title, *every]]
    choices.append([world, title, *unusual])
    if world == "book":
        choices.append([title, *unusual])
    choices += [[*_names(buffer, scene, most), *unusual] for most in range(24, SHORT_NAME - 1, -4)]
    texts = (buffer.spell(_joined([*parts, _seed(scene)])) for parts in choices)
    return (text for text in texts if cells_in(text) <= room)


def _names(buffer: TextBuffer, scene: Scene, most: int) -> list[str]:
    """Return the world's name and the learner's, shortened."""
    title = f"{scene.local_title} {scene.title}".strip()
    title = title if cells_in(title) <= most + most // 2 else scene.local_title or scene.title
    pairs = [(scene.world.name, most), (title, most + most // 2)]
    return [shortened(buffer.spell(name), room, buffer.spell("…")) for name, room in pairs]


def _seed(scene: Scene) -> str:
    return "" if scene.seed is None else _("seed {seed}", seed=scene.seed)


def _joined(parts: list[str]) -> str:
    return " · ".join(filter(None, parts))
