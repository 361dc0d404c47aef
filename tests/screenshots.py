"""Makes the pictures in docs/images from the real program: python -m tests.screenshots"""

import os
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import matplotlib
from PIL import Image, ImageColor, ImageDraw, ImageFont

from tests.terminal import Terminal

FONTS = Path(matplotlib.get_data_path()) / "fonts/ttf"
IMAGES = Path(__file__).parent.parent / "docs/images"
WIDTH, HEIGHT, MARGIN = 10, 20, 10
NAMES = ("background", "default", "red", "green", "brown", "blue", "magenta", "cyan")
DARK = ("#16181d", "#d8dee9", "#f07178", "#8fd675", "#e5c07b", "#61afef", "#d78bf0", "#56c8d8")
LIGHT = ("#ffffff", "#1c1c1c", "#c91b00", "#008a00", "#a68a00", "#0225c7", "#b51bb5", "#008f9a")
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


@cache
def font(bold):
    return ImageFont.truetype(FONTS / f"DejaVuSansMono{'-Bold' * bold}.ttf", 17)


def picture(screen, theme=DARK):
    colours = dict(zip(NAMES, map(ImageColor.getrgb, theme), strict=True))
    size = (screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, colours["background"])
    pen = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for col, cell in screen.buffer[row].items():
            x, y = MARGIN + col * WIDTH, MARGIN + row * HEIGHT
            ink = colours.get(cell.fg) or ImageColor.getrgb(cell.fg.removeprefix("bright"))
            paper = colours["background" if cell.bg == "default" else cell.bg]
            if cell.italics:
                ink = tuple((3 * a + 2 * b) // 5 for a, b in zip(ink, paper, strict=True))
            if cell.reverse:
                ink, paper = paper, ink
            if paper != colours["background"]:
                pen.rectangle((x, y, x + WIDTH - 1, y + HEIGHT - 1), paper)
            if "\u2800" <= cell.data <= "\u28ff":  # the font has no Braille
                for bit, (across, down) in enumerate(BRAILLE_DOTS):
                    if ord(cell.data) >> bit & 1:
                        left, top = x + 1 + 5 * across, y + 1 + 5 * down
                        pen.ellipse((left, top, left + 2, top + 2), ink)
            else:
                pen.text((x, y), cell.data, ink, font(cell.bold))
            if cell.underscore:
                pen.line((x, y + HEIGHT - 1, x + WIDTH - 1, y + HEIGHT - 1), ink)
    return image


def animation():
    """The first moves at the book's pace, then the time-lapse to the stop."""
    frames = []
    with Terminal("--seed", 7) as terminal:
        terminal.wait_for("quit")
        while "solved · 4" not in terminal.text:
            if len(frames) == 20:
                terminal.send("f")
            terminal.watch(0.2)
            frames.append(picture_later(terminal))
    images = [picture(frame) for frame in frames]
    # With one palette for all, each frame stores only its changes.
    palette = images[-1].quantize(96, Image.Quantize.MAXCOVERAGE)
    images = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
    durations = [200] * (len(images) - 1) + [4000]
    images[0].save(
        IMAGES / "learning.gif", save_all=True, append_images=images[1:], duration=durations, loop=0
    )


def picture_later(terminal):
    """Drawing takes longer than a frame lasts, so keep a copy of the screen."""
    screen = terminal.screen
    buffer = {y: dict(screen.buffer[y]) for y in range(screen.lines)}
    return SimpleNamespace(columns=screen.columns, lines=screen.lines, buffer=buffer)


def still(name, arguments, keys, until):
    with Terminal("--seed", 7, "--paused", *arguments) as terminal:
        terminal.wait_for("quit")
        terminal.press(keys, until)
        terminal.wait_until_quiet()
        picture(terminal.screen).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        IMAGES.mkdir(exist_ok=True)
        animation()
        still("why", [], "ew", "N(s,a)")
        still("race", ["--maze", "cliff", "--learner", "q-learning"], "c", "finished")
