"""The settings that a run's header shows. None that the user or the maze chose is hidden."""

from collections.abc import Sequence
from typing import NamedTuple

from maze_tui.language import _
from maze_tui.learners.options import Option, Setting, Settings


class SettingLabel(NamedTuple):
    """A setting, as the header shows it."""

    text: str
    is_unusual: bool  # the user or the world chose it, so it must not be left out


def setting_labels_of(
    options: Sequence[Option], settings: Settings, given: Settings
) -> list[SettingLabel]:
    """Return a label for each setting that is shown. Those that were `given` come first."""
    setting_labels = []
    for option in sorted(options, key=lambda option: option.name not in given):
        value = settings[option.name]
        is_unusual = option.name in given or not option.is_usual(value)
        if is_unusual or option.symbol:
            setting_labels.append(SettingLabel(_text(option, value), is_unusual))
    return setting_labels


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
