"""The colours of a map, for terminals with 256, 16 or none."""

from typing import NamedTuple


class Paint(NamedTuple):
    """A cell's background, with an ink that shows on it whatever the terminal's theme."""

    style: str
    trail: str = "bold magenta"
    texture: str = " "  # stands in for a colour
    seam: str = ""  # the style of the fine line between two cells, if there is one

    @property
    def faint(self) -> str:
        return f"dim {self.style}"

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


BARE = Paint("")
CURSOR = "reverse"
# Each is lighter than the one before, so the order needs no colour vision.
SHADES_256 = (17, 24, 30, 36, 78, 157)
_FIRST_LIGHT = 3


def _dark(colour: int) -> Paint:
    return Paint(f"color(231) on color({colour})", f"bold color(219) on color({colour})")


def _light(colour: int) -> Paint:
    return Paint(f"color(16) on color({colour})", f"bold color(126) on color({colour})")


def _shade(index: int) -> Paint:
    colour, neighbour = SHADES_256[index], SHADES_256[abs(index - 1)]
    paint = _dark(colour) if index < _FIRST_LIGHT else _light(colour)
    return paint._replace(seam=f"color({neighbour}) on color({colour})")


def _named(ink: str, paper: str, trail: str = "magenta") -> Paint:
    return Paint(f"{ink} on {paper}", f"bold {trail} on {paper}")


PALETTES = {
    256: Palette(
        tuple(map(_shade, range(len(SHADES_256)))),
        goal=_light(220),
        hazard=_dark(88),
        block=_light(245),
        agent="bold color(16) on color(213)",
        bar=_dark(24).style,
        track=_dark(237).style,
    ),
    16: Palette(
        (
            _named("bright_white", "black", "bright_magenta"),
            _named("bright_white", "blue", "bright_magenta"),
            _named("black", "cyan"),
            _named("black", "bright_cyan"),
        ),
        goal=_named("black", "bright_yellow"),
        hazard=_named("bright_white", "red"),
        block=_named("black", "bright_black"),
        agent="bright_white on magenta",
        bar="black on cyan",
    ),
    0: Palette(
        tuple(Paint("", "bold", texture) for texture in " ░▒▓"),
        goal=Paint("reverse"),
        hazard=BARE,
        block=Paint("", texture="█"),
        agent="bold reverse",
        bar="reverse",
    ),
}
UNSHADED = PALETTES[0]._replace(shades=(BARE, BARE))  # for a map in a text file
