"""A run as an animation, in a notebook and in a file."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest

from maze_tui import Run, train
from tests.helpers import cli, needs, refusal, state_of

pytestmark = needs("matplotlib")


def disc_in(image):
    """The third of the picture, down and across, in which the agent's green lies."""
    pixels = np.array(image.convert("RGB")).astype(int)
    down, across = np.nonzero(abs(pixels - (0, 175, 95)).sum(axis=2) < 20)
    return int(3 * down.mean() / len(pixels)) * 3 + int(3 * across.mean() / len(pixels[0]))


def test_the_player_walks_the_episode_and_leaves_the_run_as_it_was():
    from PIL import Image

    run = Run(seed=7)
    run.play_episode("drdr")
    before, page = state_of(run), run.animate()._repr_html_()
    codes = re.findall(r'base64,([^"]+)"', page.replace("\\\n", ""))
    frames = [Image.open(io.BytesIO(base64.b64decode(code))) for code in codes]
    assert [disc_in(frame) for frame in frames[:-1]] == [0, 3, 4, 7, 8]
    assert state_of(run) == before and "http" not in page


def test_a_long_run_has_a_few_hundred_frames_at_most():
    assert 50 < len(list(train(seed=7).animate().new_frame_seq())) < 300


@pytest.mark.parametrize(("name", "start"), [("a.gif", b"GIF89a"), ("a.HTML", b"<!DOCTYPE html>")])
def test_plot_animates_and_replaces_only_its_own_file(name, start):
    command = f"train --learner value-iteration --episodes 1 --plot {name}"
    assert cli(command).status == cli(command).status == 0
    data = Path(name).read_bytes()
    assert data.startswith(start)
    Path(name).write_bytes(data + b" ")
    assert "--force" in refusal(command)
    assert ".pdf" in refusal(f"compare sarsa --plot b{name}")
