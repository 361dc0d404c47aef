"""Figures for slides, reports and notebooks. They need the `plot` extra."""

import io
import re
import warnings
import zlib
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

MAKER_KEYS = {"png": "Software", "pdf": "Creator", "svg": "Creator"}  # in each format's metadata
LARGEST_FIGURE = 50_000_000  # bytes
_UNSIGNED = b"maze-tui " + b"0" * 32
JAPANESE_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans JP", "IPAexGothic", "IPAGothic", "TakaoGothic", "VL Gothic"),
    *("Hiragino Sans", "Hiragino Maru Gothic Pro", "Yu Gothic", "Meiryo", "MS Gothic"),
)


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def check_figure(path: Path, force: bool = False) -> None:
    if path.suffix[1:].lower() not in MAKER_KEYS:
        raise InputError(_("cannot draw {path}: end its name in .png, .pdf or .svg", path=path))
    if not can_draw():
        raise InputError(_("a figure needs matplotlib. Install it: pip install matplotlib"))
    check_output(path, _is_our_figure, force)


def literal(text: str) -> str:
    """Escape `text`, or Matplotlib would read what stands between dollar signs as a formula."""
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


def _render(figure: "Figure", kind: str, dots_per_inch: int) -> bytes:
    """Return the figure's file, with a digest in its metadata by which an edit shows."""
    file, metadata = io.BytesIO(), {MAKER_KEYS[kind]: _UNSIGNED.decode()}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name may be in a script that no font has
        figure.savefig(file, format=kind, dpi=dots_per_inch, metadata=metadata)
    return _with_maker(file.getvalue(), _UNSIGNED, _signature(file.getvalue()))


def _signature(unsigned: bytes) -> bytes:
    from hashlib import sha256

    return b"maze-tui " + sha256(unsigned).hexdigest()[:32].encode()


def _with_maker(figure: bytes, old: bytes, new: bytes) -> bytes:
    if figure.startswith(b"\x89PNG"):  # each of its chunks ends in a checksum
        chunks = (b"tEXtSoftware\0" + maker for maker in (old, new))
        old, new = (chunk + zlib.crc32(chunk).to_bytes(4, "big") for chunk in chunks)
    return figure.replace(old, new)


def _is_our_figure(file: IO[bytes]) -> bool:
    figure = file.read(LARGEST_FIGURE)
    maker = re.search(rb"maze-tui [0-9a-f]{32}", figure)
    return maker is not None and maker[0] == _signature(_with_maker(figure, maker[0], _UNSIGNED))


def write_figure(figure: "Figure", path: Path, force: bool = False) -> None:
    check_figure(path, force)
    with replacing(path) as file:
        file.write(_render(figure, path.suffix[1:].lower(), 200))


def png_of(figure: "Figure") -> bytes:
    """Return the figure as a PNG, at a size for a notebook."""
    return _render(figure, "png", 80)


def save_figure(subject: Timeline | World, path: Path, force: bool = False) -> None:
    """Save the policy over its heat map or, of a world alone, its map."""
    check_figure(path, force)
    write_figure(_slide(subject), path, force)


def notebook_png(subject: Timeline | World) -> bytes | None:
    """Return the picture for `_repr_png_`. With None, a notebook shows the text."""
    return png_of(_slide(subject)) if can_draw() else None


def _slide(subject: Timeline | World) -> "Figure":
    from maze_tui.drawing.slide import slide_of

    with lettering():
        return slide_of(subject, literal)
