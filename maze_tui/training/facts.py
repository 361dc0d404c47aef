"""The settings that a run's header shows. None that the user or the maze chose is hidden."""

from collections.abc import Sequence

from maze_tui.language import _
from maze_tui.learners.options import Option, Setting, Settings
from maze_tui.training.timeline import Fact


def facts_of(options: Sequence[Option], settings: Settings, given: Settings) -> list[Fact]:
    """Those that the user `given` come first."""
    facts = []
    for option in sorted(options, key=lambda option: option.name not in given):
        value = settings[option.name]
        is_unusual = option.name in given or not option.is_usual(value)
        if is_unusual or option.symbol:
            facts.append(Fact(_text(option, value), is_unusual))
    return facts


def _text(option: Option, value: Setting) -> str:
    shown = f"{value:g}" if isinstance(value, float) else option.show(value)
    if option.name == "initial-value":
        return (
            _("Q starts at random") if value == "random" else _("Q starts at {value}", value=shown)
        )
    if option.is_flag and value:
        return option.name
    if option.symbol == "η":
        return _("η {value}", value=shown)
    return f"{'γ' if option.name == 'gamma' else option.symbol or option.name} {shown}"
