"""The dialogs that ask for a place in the run, or for the next move."""

from maze_tui.language import N_, _
from maze_tui.text import half_width
from maze_tui.training.run import EPISODES
from maze_tui.training.timeline import Timeline
from maze_tui.ui.dialogs.form import Field, Form, Values
from maze_tui.ui.dialogs.menu import Menu, MenuItem

CONDITION, DIRECTION = N_("condition"), N_("direction")
FORWARD, BACK = N_("forward"), N_("back")


def episode_form(timeline: Timeline) -> Form[int]:
    name = N_("sweep") if timeline.plans else N_("episode")
    name = N_("update") if timeline.counts_updates else name
    hint = _(
        "To its end; 0 is the start. So far there are {count:,}.", count=len(timeline.curve.moves)
    )
    return Form(
        _("Go to"),
        [Field(name, str(timeline.episodes), hint)],
        lambda values: int(EPISODES.parse(half_width(values[name]).replace(",", ""))),
    )


def condition_form(timeline: Timeline, text: str, backward: bool) -> Form[tuple[str, bool]]:
    from maze_tui.training.search.conditions import EXAMPLE_CONDITIONS, parse_condition

    def parse(values: Values) -> tuple[str, bool]:
        parse_condition(typed := half_width(values[CONDITION]), timeline)
        return typed, values[DIRECTION] == BACK

    hint = _("For example: {examples}", examples=" · ".join(EXAMPLE_CONDITIONS))
    fields = [
        Field(CONDITION, text, hint),
        Field(DIRECTION, BACK if backward else FORWARD, hint, (FORWARD, BACK)),
    ]
    return Form(_("Run until"), fields, parse)


def action_menu(timeline: Timeline) -> Menu:
    """Return a menu whose answer is an action."""
    world, state = timeline.maze, timeline.position.state
    entries = [
        MenuItem(_(world.action_names[action]), "", action) for action in world.actions[state]
    ]
    return Menu(_("The move from S{state}", state=state), entries)
