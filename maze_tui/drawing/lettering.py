"""The text of Matplotlib figures: users' names stay text, and Japanese needs a font."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from maze_tui.language import english
from maze_tui.text import spelled

JAPANESE_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans JP", "IPAexGothic", "IPAGothic", "TakaoGothic", "VL Gothic"),
    *("Hiragino Sans", "Hiragino Maru Gothic Pro", "Yu Gothic", "Meiryo", "MS Gothic"),
)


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
