"""Keeps Matplotlib from opening a window, and leaves its figures as a closed window would."""

import os
import sys
from typing import Any

_FILE_BACKENDS = ("agg", "cairo", "pdf", "pgf", "ps", "svg", "template")


class Windows:
    """Whether plain Python would show a figure in a window, or a notebook under its cell."""

    def __init__(self, is_notebook: bool) -> None:
        has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        self.shows_figures = is_notebook or bool(has_display)
        backend = os.environ.get("MPLBACKEND", "")
        if backend.lower() in _FILE_BACKENDS and not is_notebook:
            self.shows_figures = False
        else:
            os.environ["MPLBACKEND"] = "Agg"

    def patch_matplotlib(self, matplotlib: Any) -> None:
        use = matplotlib.use

        def use_unless_window(backend: str, *arguments: Any, **options: Any) -> None:
            self.shows_figures = backend.lower() not in _FILE_BACKENDS
            if not self.shows_figures:
                use(backend, *arguments, **options)

        matplotlib.use = use_unless_window

    def patch_pyplot(self, pyplot: Any) -> None:
        def show(*arguments: Any, block: "bool | None" = None, **options: Any) -> None:
            is_inline = "inline" in pyplot.get_backend()
            blocks = not pyplot.isinteractive() if block is None else block
            if is_inline or (self.shows_figures and blocks):
                pyplot.close("all")

        pyplot.show = show
        pyplot.pause = lambda interval: show(block=False)
        pyplot.waitforbuttonpress = lambda *arguments, **options: None
