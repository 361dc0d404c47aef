"""The program's own screen on stock Textual, written with care: the cell diff's baseline.

The controller, the panes and the pacing are ours, so both draw the same frames. Here each pane
refreshes only the stretch of each line that changed, and Textual's own driver sends it.
With --plain first, a pane that changed is refreshed whole, as `Static.update` does.
"""

import sys
from itertools import zip_longest

from rich.cells import cell_len
from textual import events
from textual.geometry import Region

from maze_tui.cli.main import main
from maze_tui.ui.terminal import Pane, TerminalApp, base


def cells(line):
    return [
        (letter, style) for text, style in line for letter in text for _ in range(cell_len(letter))
    ]


def show_what_changed(pane, lines):
    regions = []
    for y, (old, new) in enumerate(zip_longest(pane.lines, lines, fillvalue=[])):
        if old != new:
            pairs = zip_longest(cells(old), cells(new), fillvalue=(" ", ""))
            if changed := [x for x, (was, now) in enumerate(pairs) if was != now]:
                regions.append(Region(changed[0], y, changed[-1] - changed[0] + 1, 1))
    pane.lines = list(lines)
    if regions:
        pane.refresh(*regions)


async def give_way_to_keys(app, event, on_event=TerminalApp.on_event):
    if isinstance(event, events.Key):
        app.give_way()
    await on_event(app, event)


if __name__ == "__main__":
    base.Terminal = None  # so Textual picks its own driver
    TerminalApp.on_event = give_way_to_keys
    if sys.argv[1:2] == ["--plain"]:
        del sys.argv[1]
    else:
        Pane.show = show_what_changed
    sys.exit(main())
