"""Makes the pictures in docs/images from the real program: python -m tests.screenshots"""

import os
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import numpy as np
from matplotlib import font_manager
from PIL import Image, ImageColor, ImageDraw, ImageFont
from rich.cells import cell_len

from maze_tui.drawing.figure import notebook_png
from maze_tui.training.run import train
from tests.terminal import Terminal

FONTS = Path(matplotlib.get_data_path()) / "fonts/ttf"
IMAGES = Path(__file__).parent.parent / "docs/images"
WIDTH, HEIGHT, MARGIN = 10, 20, 10
NAMES = ("black", "red", "green", "brown", "blue", "magenta", "cyan", "white")
NAMES = ("background", "default", *NAMES, *(f"bright{name}" for name in NAMES))
DARK = """16181d d8dee9 1d2027 f07178 8fd675 e5c07b 3b6fd4 d78bf0 56c8d8 c8ccd4
    6b7280 ff8b92 b0f090 ffe08a 82aaff f0a8ff 9ff0ff ffffff"""
LIGHT = """ffffff 1c1c1c 000000 c91b00 008a00 a68a00 0225c7 b51bb5 009aa6 c7c7c7
    686868 ff6e67 5ffa68 fffc67 6871ff ff77ff 60fdff ffffff"""
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
# Terminals draw these themselves, to fill the cell: left, top, right and bottom, in eighths.
BLOCKS = {letter: (0, 7 - index, 8, 8) for index, letter in enumerate("▁▂▃▄▅▆▇█")}
BLOCKS |= {"▀": (0, 0, 8, 4), "▌": (0, 0, 4, 8), "▐": (4, 0, 8, 8), "▕": (7, 0, 8, 8)}

FAULTY_AGENT = """import numpy as np

WAYS = [(-1, 0), (0, 1), (1, 0), (0, -1)]
FREE = {(row, col) for row in range(4) for col in range(5)} - {(1, 1), (1, 3), (2, 3)}
q, rng = np.zeros((4, 5, 4)), np.random.default_rng(0)
alpha, gamma = 0.5, 0.9
for episode in range(100):
    state = (0, 0)
    for move in range(200):
        action = rng.integers(4) if rng.random() < 0.3 else np.argmax(q[state])
        ahead = state[0] + WAYS[action][0], state[1] + WAYS[action][1]
        next_state = ahead if ahead in FREE else state
        reward = 10 if next_state == (3, 4) else -1
        best_next = np.argmax(q[next_state])
        td_target = reward + gamma * best_next
        q[state][action] += alpha * (td_target - q[state][action])
        state = next_state
        if reward == 10:
            break
"""


@cache
def font(bold, is_wide):
    if is_wide:
        return ImageFont.truetype(font_manager.findfont("Noto Sans CJK JP"), 18)
    return ImageFont.truetype(FONTS / f"DejaVuSansMono{'-Bold' * bold}.ttf", 17)


@cache
def glyph(letter, bold):
    is_wide = cell_len(letter) == 2
    mask = Image.new("L", (WIDTH * (1 + is_wide) + 1, HEIGHT))
    pen = ImageDraw.Draw(mask)
    if letter in BLOCKS:
        left, top, right, bottom = BLOCKS[letter]
        box = (
            left * WIDTH // 8,
            top * HEIGHT // 8,
            right * WIDTH // 8 - 1,
            bottom * HEIGHT // 8 - 1,
        )
        pen.rectangle(box, 255)
    elif "\u2800" <= letter <= "\u28ff":  # the font has no Braille
        for bit, (across, down) in enumerate(BRAILLE_DOTS):
            if ord(letter) >> bit & 1:
                left, top = 1 + 5 * across, 1 + 5 * down
                pen.ellipse((left, top, left + 2, top + 2), 255)
    else:
        pen.text((0, -4 * is_wide), letter, 255, font(bold, is_wide))
    return mask


def picture(screen, theme=DARK):
    codes = dict(zip(NAMES, theme.split(), strict=True))
    codes["bfightmagenta"] = codes["brightmagenta"]  # as pyte spells it for a background

    def colour(name):
        return ImageColor.getrgb(f"#{codes.get(name, name)}")

    size = (screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, colour("background"))
    letters = []
    for row in range(screen.lines):
        for col, cell in screen.buffer[row].items():
            x, y = MARGIN + col * WIDTH, MARGIN + row * HEIGHT
            ink, paper = colour(cell.fg), colour("background" if cell.bg == "default" else cell.bg)
            if cell.italics:
                ink = tuple((3 * a + 2 * b) // 5 for a, b in zip(ink, paper, strict=True))
            if cell.reverse:
                ink, paper = paper, ink
            image.paste(paper, (x, y, x + WIDTH, y + HEIGHT))
            if cell.underscore:
                image.paste(ink, (x, y + HEIGHT - 2, x + WIDTH, y + HEIGHT))
            letters.append((ink, (x, y), glyph(cell.data or " ", cell.bold)))
    for ink, place, mask in letters:  # after the backgrounds, since a wide letter spans two
        image.paste(ink, place, mask)
    return image


def animation():
    """The first minute, with no key pressed: its first moves, and then three times as fast."""
    frames = []
    with Terminal("--seed", 7) as terminal:
        terminal.wait_for("quit")
        while "Solved after" not in terminal.text:
            terminal.watch(0.1 if len(frames) < 50 else 0.6)
            frames.append(picture_later(terminal))
    images = [picture(frame) for frame in frames]
    # With one palette for all, each frame stores only its changes.
    palette = Image.fromarray(np.vstack(images[::10] + images[-1:])).quantize(
        128, Image.Quantize.MAXCOVERAGE
    )
    images = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
    durations = [100] * 50 + [200] * (len(images) - 51) + [4000]
    images[0].save(
        IMAGES / "learning.gif", save_all=True, append_images=images[1:], duration=durations, loop=0
    )


def picture_later(terminal):
    """Drawing takes longer than a frame lasts, so keep a copy of the screen."""
    screen = terminal.screen
    buffer = {y: dict(screen.buffer[y]) for y in range(screen.lines)}
    return SimpleNamespace(columns=screen.columns, lines=screen.lines, buffer=buffer)


def still(name, arguments, keys, until, size=(80, 24)):
    with Terminal(*arguments, size=size) as terminal:
        terminal.wait_for("quit")
        for key in keys:
            terminal.send(key)
            terminal.wait_until_quiet()
        terminal.wait_for(until)
        terminal.wait_until_quiet()
        picture(terminal.screen).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        os.chdir(folder)
        IMAGES.mkdir(exist_ok=True)
        animation()
        paused, cliff = ["--seed", 7, "--paused"], ["--maze", "cliff", "--learner", "q-learning"]
        still("why", paused, "ew", "median of 9")
        still("race", [*paused, *cliff], "c", "finished")
        planner = ["--maze", "russell-norvig", "--learner", "value-iteration"]
        still("lecture", [*paused, *planner], "eeesssw", "sweep 4", size=(200, 50))
        Path("agent.py").write_text(FAULTY_AGENT)
        still("debug", ["debug", "agent.py"], "", "agent.py:", size=(110, 32))
        run = train("dyna", "value-iteration")
        (IMAGES / "slide.png").write_bytes(notebook_png(run))
        os.chdir(IMAGES)
