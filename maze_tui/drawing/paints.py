"""The colours of a map, for terminals with 256, 16 or none."""

from typing import NamedTuple


class Paint(NamedTuple):
    """A cell's background, with an ink that shows on it whatever the terminal's theme."""

    style: str
    trail: str = "bold magenta"
    texture: str = " "  # stands in for a colour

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


BARE = Paint("")
CURSOR = "reverse"
# Each is lighter than the one before, so the order needs no colour vision.
SHADES_256 = (17, 18, 24, 30, 36, 78, 157)
_FIRST_LIGHT = 4


def _dark(colour: int) -> Paint:
    return Paint(f"color(231) on color({colour})", f"bold color(219) on color({colour})")


def _light(colour: int) -> Paint:
    return Paint(f"color(16) on color({colour})", f"bold color(126) on color({colour})")


def _named(ink: str, paper: str, trail: str = "magenta") -> Paint:
    return Paint(f"{ink} on {paper}", f"bold {trail} on {paper}")


PALETTES = {
    256: Palette(
        (*map(_dark, SHADES_256[:_FIRST_LIGHT]), *map(_light, SHADES_256[_FIRST_LIGHT:])),
        goal=_light(220),
        hazard=_dark(88),
        block=_light(245),
        agent="bold color(16) on color(213)",
        bar=_dark(24).style,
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
