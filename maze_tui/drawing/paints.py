"""The colours of a map, for terminals with 256, 16 or none."""

from typing import NamedTuple


class Paint(NamedTuple):
    """A cell's background, with an ink that shows on it whatever the terminal's theme."""

    style: str
    trail: str = "bold magenta"
    texture: str = " "  # stands in for a colour
    soft: str = "dim"  # for a large shape, which many terminals would not dim
    seam: str = ""  # the style of the fine line between two cells, if there is one

    @property
    def faint(self) -> str:
        return f"dim {self.style}"

    @property
    def paper(self) -> str:
        """The background alone."""
        return "".join(self.style.partition(" on ")[1:]).strip()

    @property
    def strong(self) -> str:
        return f"bold {self.style}"


class Palette(NamedTuple):
    shades: tuple[Paint, ...]  # from the worst value to the best
    goal: Paint
    hazard: Paint
    block: Paint
    agent: str
    bar: str  # behind a number of the table
    track: str = ""  # the rest of the bar's way
    curve: str = "cyan"

    @property
    def alarm(self) -> str:
        return self.hazard.strong if self.hazard.style else "bold reverse"


BARE = Paint("")
CURSOR = "reverse"
# Each is lighter than the one before, so the order needs no colour vision.
SHADES_256 = (17, 24, 30, 36, 78, 157)
_FIRST_LIGHT = 3


def _dark(colour: int) -> Paint:
    return _painted("color(231)", f"color({colour})", "color(219)", "color(152)")


def _light(colour: int) -> Paint:
    return _painted("color(16)", f"color({colour})", "color(126)", "color(23)")


def _shade(index: int) -> Paint:
    colour, neighbour = SHADES_256[index], SHADES_256[abs(index - 1)]
    paint = _dark(colour) if index < _FIRST_LIGHT else _light(colour)
    return paint._replace(seam=f"color({neighbour}) on color({colour})")


def _painted(ink: str, paper: str, trail: str = "magenta", soft: str = "") -> Paint:
    styles = (ink, f"bold {trail}", soft or f"dim {ink}")
    style, trail, soft = (f"{each} on {paper}" for each in styles)
    return Paint(style, trail, soft=soft)


PALETTES = {
    256: Palette(
        tuple(map(_shade, range(len(SHADES_256)))),
        goal=_light(220),
        hazard=_dark(88),
        block=_light(245),
        agent="bold color(16) on color(213)",
        bar=_dark(24).style,
        curve="color(31)",
        track=_dark(237).style,
    ),
    16: Palette(
        (
            _painted("bright_white", "black", "bright_magenta"),
            _painted("bright_white", "blue", "bright_magenta"),
            _painted("black", "cyan"),
            _painted("black", "bright_cyan"),
        ),
        goal=_painted("black", "bright_yellow"),
        hazard=_painted("bright_white", "red"),
        block=_painted("black", "bright_black"),
        agent="bright_white on magenta",
        bar="black on cyan",
    ),
    0: Palette(
        tuple(Paint("", "bold", texture) for texture in " ░▒▓"),
        goal=Paint("reverse"),
        hazard=BARE,
        block=Paint("dim", texture="█"),
        agent="bold reverse",
        bar="reverse",
    ),
}
# Between the walls and arrows of one-line cells, anything heavier is noise.
FINE_TEXTURES = PALETTES[0]._replace(shades=tuple(Paint("", "bold", dots) for dots in " .:%"))
UNSHADED = PALETTES[0]._replace(shades=(BARE, BARE))  # for a map in a text file
