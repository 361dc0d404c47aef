"""The figure of a policy on its board."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from maze_tui import Run, language, load_maze, train
from maze_tui.drawing import figure, lettering
from maze_tui.errors import InputError
from tests.drawing.test_panes import CHAIN
from tests.helpers import TAXI, needs


@pytest.fixture
def japanese(monkeypatch):
    class Catalog(language.gettext.NullTranslations):
        def gettext(self, message):
            return {"GOAL": "ゴール"}.get(message, message)

    monkeypatch.setattr(language, "_catalog", Catalog())


@needs("matplotlib")
def test_a_slide_has_the_policys_arrows_over_cells_that_deepen_toward_the_goal():
    from matplotlib.quiver import Quiver

    from maze_tui.drawing.slide import slide_of

    axes = slide_of(train("book", "value-iteration")).axes[0]
    (arrows,) = axes.findobj(Quiver)
    ways = {
        3 * round(y) + round(x): (np.sign(v), np.sign(u))
        for x, y, u, v in zip(arrows.X, arrows.Y, arrows.U, arrows.V, strict=True)
    }
    assert axes.yaxis_inverted()
    assert [ways[state] for state in (0, 3, 4, 7)] == [(1, 0), (0, 1)] * 2  # down, then right
    lightness = axes.images[0].get_array().reshape(9, 4)[:, :3].sum(axis=1)
    assert list(np.argsort(-lightness[[5, 2, 1, 0, 3, 4, 7]])) == list(range(7))
    assert {"-1", "-4", "-7", "START", "GOAL"} <= {text.get_text() for text in axes.texts}
    assert len(slide_of(Run("book", seed=1)).axes) == 1  # a policy alone has no colour bar


@needs("matplotlib")
@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_any_name_is_drawn_as_plain_text_in_each_format(kind, start):
    maze = replace(load_maze("book"), name="$\\frac{ 迷路 $\x1b")
    figure.save_figure(Run(maze, seed=1), path := Path(f"slide.{kind}"))
    assert path.read_bytes().startswith(start)


@needs("matplotlib")
def test_a_figure_does_not_replace_another_kind_of_file():
    (path := Path("notes.svg")).write_text("my notes")
    with pytest.raises(InputError, match="will not overwrite"):
        figure.save_figure(load_maze("book"), path)
    assert path.read_text() == "my notes"


@needs("matplotlib")
def test_with_no_japanese_font_a_figure_is_in_english(japanese, monkeypatch):
    from matplotlib import font_manager

    monkeypatch.setattr(font_manager, "get_font_names", lambda: ["DejaVu Sans"])
    figure.save_figure(load_maze("book"), path := Path("slide.svg"))
    assert "<!-- GOAL -->" in path.read_text(encoding="utf-8")


@needs("matplotlib")
def test_with_a_japanese_font_a_figure_uses_it(japanese):
    from matplotlib import font_manager

    if not set(lettering.JAPANESE_FONTS) & set(font_manager.get_font_names()):
        pytest.skip("no Japanese font is installed")
    figure.save_figure(load_maze("book"), path := Path("slide.svg"))
    drawing = path.read_text(encoding="utf-8")
    assert "<!-- ゴール -->" in drawing
    assert "LastResort" not in drawing


@needs("matplotlib")
@pytest.mark.parametrize("world", ["windy", TAXI, CHAIN], ids=["windy", "taxi", "chain"])
def test_a_notebook_shows_a_world_and_a_run_as_figures(world):
    from PIL import Image

    run = train(world, "q-learning", seed=1, episodes=2)
    bare, learnt = run.maze._repr_png_(), run._repr_png_()
    assert Image.open(io.BytesIO(bare)).format == Image.open(io.BytesIO(learnt)).format == "PNG"
    assert bare != learnt


def test_without_matplotlib_a_notebook_falls_back_to_text(monkeypatch):
    monkeypatch.setattr(figure, "find_spec", lambda name: None)
    assert load_maze("book")._repr_png_() is None


@needs("matplotlib")
def test_a_slide_says_that_the_world_it_shows_came_in_mid_run():
    from maze_tui.drawing.slide import slide_of

    run = Run("shortcut", "dyna-q", seed=1, changes={50: load_maze("shortcut-open")})
    run.advance(40)
    assert "changed" not in slide_of(run).axes[0].get_title()
    run.advance(20)
    assert "changed in mid-run" in slide_of(run).axes[0].get_title()
