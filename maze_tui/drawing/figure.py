"""Figures for slides, reports and notebooks. They need the `plot` extra."""

import io
import re
import warnings
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING

from maze_tui.drawing.lettering import lettering
from maze_tui.errors import InputError
from maze_tui.files import check_output, replacing
from maze_tui.language import _
from maze_tui.training.timeline import Timeline
from maze_tui.world.mdp import World

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from maze_tui.drawing.animation import Animation

MAKER_KEYS = {"png": "Software", "pdf": "Creator", "svg": "Creator"}  # in each format's metadata
ANIMATIONS = ("gif", "html")
LARGEST_FIGURE = 50_000_000  # bytes
_UNSIGNED = b"maze-tui " + b"0" * 32


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def check_figure(path: Path, force: bool = False, may_move: bool = False) -> None:
    kinds = [*MAKER_KEYS, *(ANIMATIONS if may_move else ())]
    if path.suffix[1:].lower() not in kinds:
        endings = ", ".join(f".{kind}" for kind in kinds)
        problem = _(
            "cannot draw {path}: end its name in one of {endings}", path=path, endings=endings
        )
        raise InputError(problem)
    _check_matplotlib()
    check_output(path, _is_our_figure, force)


def _check_matplotlib() -> None:
    if not can_draw():
        raise InputError(_("a figure needs matplotlib. Install it: pip install matplotlib"))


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
    """Save the policy over its heat map or, of a world alone, its map. A run may be animated."""
    kind = path.suffix[1:].lower()
    check_figure(path, force, may_move=isinstance(subject, Timeline))
    if not (isinstance(subject, Timeline) and kind in ANIMATIONS):
        write_figure(_slide(subject), path, force)
        return
    data = animate(subject).file(kind)
    if kind == "gif":  # a comment goes before the last byte
        data = data[:-1] + b"!\xfe" + bytes([len(_UNSIGNED)]) + _UNSIGNED + b"\0;"
    else:
        data += b"<!-- " + _UNSIGNED + b" -->\n"
    check_figure(path, force, may_move=True)
    with replacing(path) as file:
        file.write(_with_maker(data, _UNSIGNED, _signature(data)))


def animate(timeline: Timeline) -> "Animation":
    """Return its learning so far as a Matplotlib animation, which a notebook shows as a player."""
    _check_matplotlib()
    from maze_tui.drawing.animation import Animation

    return Animation(timeline)


def notebook_png(subject: Timeline | World) -> bytes | None:
    """Return the picture for `_repr_png_`. With None, a notebook shows the text."""
    return png_of(_slide(subject)) if can_draw() else None


def _slide(subject: Timeline | World) -> "Figure":
    from maze_tui.drawing.slide import slide_of

    with lettering():
        return slide_of(subject)
