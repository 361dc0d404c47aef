"""The dialog under `o`: the learner and its options."""

from textual.containers import Vertical

from maze_tui.language import N_, _
from maze_tui.learners import LEARNERS
from maze_tui.learners.options import Option
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.training.run import Run
from maze_tui.ui.dialogs.form import Field, Form, Values

LEARNER = N_("learner")


class OptionsForm(Form[LearnerSpec]):
    """A form whose fields follow the learner that is picked."""

    def __init__(self, run: Run, also: LearnerSpec | None) -> None:
        self.world, self.spec = run.first_world, run.current_spec
        self.specs = {name: LearnerSpec.of(name) for name in LEARNERS}
        self.specs |= {spec.name: spec for spec in (also, self.spec) if spec}
        super().__init__(_("Options"), self._fields(), self._parse)

    def _fields(self) -> list[Field]:
        spec, settings = self.spec, self.spec.settings_on(self.world)
        summary = _(spec.learner_class.summary) or _("Your own learner")
        hint = _("{summary}. Another learner starts a new run.", summary=summary)
        return [Field(LEARNER, spec.name, hint, list(self.specs))] + [
            Field(option.name, option.show(settings[option.name]), _hint(option), option.choices)
            for option in spec.options
        ]

    async def choice_changed(self) -> None:
        if (learner := self.values[LEARNER]) != self.spec.name:
            self.spec = self.specs[learner]
            self.fields = self._fields()
            box = self.query_one("#box", Vertical)
            with self.app.batch_update():
                await box.remove_children(list(self.query(".row"))[1:])
                await box.mount_all(map(self.row, self.fields[1:]), before="#hint")
                self.hint(self.fields[0].hint)

    def _parse(self, values: Values) -> LearnerSpec:
        given = {name: text for name, text in values.items() if name != LEARNER}
        settings = LearnerSpec.of(self.spec, **given).settings_on(self.world)
        return self.spec.with_settings(settings, self.world)


def _hint(option: Option) -> str:
    about = _(option.help) or option.name
    if option.only_at_start:
        return _("{about}. A change starts a new run.", about=about)
    return _("{about}. The run goes on from here.", about=about)
