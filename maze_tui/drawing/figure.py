"""Figures for slides, reports and notebooks. They need the `plot` extra."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING

from maze_tui.errors import InputError
from maze_tui.files import check_output, replacing
from maze_tui.language import _, english
from maze_tui.text import spelled
from maze_tui.training.timeline import Timeline
from maze_tui.world.mdp import World

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "pdf", "svg")
JAPANESE_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans JP", "IPAexGothic", "IPAGothic", "TakaoGothic", "VL Gothic"),
    *("Hiragino Sans", "Hiragino Maru Gothic Pro", "Yu Gothic", "Meiryo", "MS Gothic"),
)


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def check_figure(path: Path, force: bool = False) -> None:
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(_("cannot draw {path}: end its name in .png, .pdf or .svg", path=path))
    if not can_draw():
        raise InputError(_("a figure needs matplotlib. Install it: pip install matplotlib"))
    check_output(path, "figure", force)


def literal(text: str) -> str:
    """Matplotlib would read what stands between two dollar signs as a formula."""
    return spelled(text, False).replace("$", r"\$")


@contextmanager
def lettering() -> Iterator[None]:
    """A figure made inside can show Japanese or, if no font has it, is in English."""
    from matplotlib import font_manager, rc_context

    installed = font_manager.get_font_names()
    fonts = [name for name in JAPANESE_FONTS if name in installed][:1]
    settings = {"font.family": ["DejaVu Sans", *fonts], "text.usetex": False}
    with rc_context(settings), nullcontext() if fonts else english():  # type: ignore[arg-type]
        yield


def _render(figure: "Figure", file: IO[bytes], kind: str, dots_per_inch: int) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name may be in a script that no font has
        figure.savefig(file, format=kind, dpi=dots_per_inch)


def write_figure(figure: "Figure", path: Path, force: bool = False) -> None:
    check_figure(path, force)
    with replacing(path) as file:
        _render(figure, file, path.suffix[1:].lower(), 200)


def png_of(figure: "Figure") -> bytes:
    """At a size for a notebook."""
    _render(figure, file := io.BytesIO(), "png", 80)
    return file.getvalue()


def save_figure(subject: Timeline | World, path: Path, force: bool = False) -> None:
    """The policy over its heat map or, of a world alone, its map."""
    check_figure(path, force)
    write_figure(_slide(subject), path, force)


def notebook_png(subject: Timeline | World) -> bytes | None:
    """For `_repr_png_`. With None, a notebook shows the text."""
    return png_of(_slide(subject)) if can_draw() else None


def _slide(subject: Timeline | World) -> "Figure":
    from maze_tui.drawing.slide import slide_of

    with lettering():
        return slide_of(subject, literal)
