"""The panes that a debugger has: printed output, and an entry's history."""

from collections.abc import Sequence

from maze_tui.drawing.chart import Series, columns_in, draw_chart
from maze_tui.drawing.scales import follow
from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import ACCENT, AGENT, FAINT, PLAIN, TextBuffer
from maze_tui.drawing.views import is_by_action
from maze_tui.language import _, ngettext
from maze_tui.learners.updates import Update
from maze_tui.text import fitted, padded

LIST_WIDTH = 36
LONGEST_LINE = 500  # characters that are looked at


def _one_line(text: str) -> str:
    return text[:LONGEST_LINE].rstrip().expandtabs(4)


def draw_output(buffer: TextBuffer, scene: Scene) -> None:
    if buffer.height < 3:
        return buffer.add((_("output") + "  ", FAINT), _one_line("".join(scene.output[-1:])))
    lines = [buffer.line(_one_line(line)) for line in scene.output[2 - buffer.height :]]
    return buffer.add_framed(_("Printed output"), lines)


def draw_history(buffer: TextBuffer, scene: Scene) -> None:
    """The entry's curve, beside a list of its writes."""
    if scene.history is None:
        return
    (table, state, action), writes, selected = scene.history
    place = scene.world.own_names[state] if scene.world.own_names else state
    entry = f"{table}[{place}]"
    if table in scene.tables and is_by_action(scene, table):
        entry = f"{table}[{place}, {_(scene.world.action_names[action])}]"
    title = ngettext(
        "History of {entry}: {count:,} change",
        "History of {entry}: {count:,} changes",
        len(writes),
        entry=entry,
    )
    inside = buffer.inside_frame()
    if writes:
        _draw_writes(inside, writes, selected)
    buffer.add_framed(title, inside.lines)


def _draw_writes(buffer: TextBuffer, writes: Sequence[Update], selected: int) -> None:
    listing = buffer.part(min(LIST_WIDTH, buffer.width), buffer.room)
    headings = (_("move"), _("before"), _("after"))
    listing.add((" " + "".join(padded(buffer.spell(text), 11, ">") for text in headings), FAINT))
    rows = max(1, listing.room)
    first = follow(selected - selected % rows, rows, len(writes), None)
    for index, write in enumerate(writes[first : first + rows], first):
        numbers = (f"{write.step:,}", fitted(write.before, 10, 4), fitted(write.after, 10, 4))
        line = ("▶" if index == selected else " ") + "".join(text.rjust(11) for text in numbers)
        listing.add((line, AGENT if index == selected else PLAIN))
    chart = buffer.part(buffer.width - listing.width - 2, buffer.room)
    some = [*writes[:: 1 + len(writes) // (4 * columns_in(chart))], writes[-1]]
    steps, values = [0, *(w.step for w in some)], [writes[0].before, *(w.after for w in some)]
    ticks = [write.step for write in writes[selected : selected + 1]]
    curve = [Series(steps, values, ACCENT)]
    draw_chart(chart, curve, steps[-1], ticks=ticks, x_title=_("move"), may_be_log=False)
    buffer.paste(listing, chart, gap=2)
