"""The main screen's dialogs: options, go to an episode, and save."""

from collections.abc import Callable
from pathlib import Path

from maze_tui.learners import LEARNERS
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.run import EPISODES, Run
from maze_tui.training.saved import save_run
from maze_tui.ui.dialogs import Field, Form, file_form
from maze_tui.ui.run_screen import RunScreen


class OptionsForm(Form):
    """Changed options fork the run. Another learner starts a new one."""

    def __init__(self, main: RunScreen, learner: str) -> None:
        self.main = main
        self.specs = {name: LearnerSpec.of(name) for name in LEARNERS}
        for spec in main.app.first_spec, main.run.current_spec:
            self.specs[spec.name] = spec
        self.spec = self.specs[learner]
        super().__init__("Options", self._fields(), self._apply)

    def _fields(self) -> list[Field]:
        spec, settings = self.spec, self.spec.settings_on(self.main.run.maze)
        summary = f"{spec.kind.summary or 'your own'}. Another learner starts a new run."
        return [Field("learner", spec.name, summary, list(self.specs))] + [
            Field(
                option.name,
                str(settings[option.name]),
                f"{option.help or option.name}. "
                + (
                    "A change starts a new run."
                    if option.only_at_start
                    else "The run goes on from here."
                ),
                option.choices,
            )
            for option in spec.options
        ]

    async def choice_changed(self) -> None:
        if (learner := self.values["learner"]) != self.spec.name:
            await self.give_way_to(OptionsForm(self.main, learner))

    def _apply(self, values: dict[str, str]) -> None:
        run = self.main.run
        spec = LearnerSpec.of(self.specs[values.pop("learner")], **values)
        settings = spec.settings_on(run.maze)
        if spec.name != run.spec.name or run.needs_restart(settings):
            self.main.restart(run.maze, spec, run.seed)
        elif settings != run.now.settings:
            self.main.fork(settings)


def episode_form(run: Run, go_to: Callable[[int], None]) -> Form:
    name, known = run.learner.episode_name, len(run.curve.moves)
    hint = f"To its end; 0 is the start. {known:,} are done, and a later one is trained first."
    return Form(
        "Go to",
        [Field(name, str(run.episodes), hint)],
        lambda values: go_to(int(EPISODES.parse(values[name].replace(",", "")))),
    )


def save_form(main: RunScreen) -> Form:
    def write(path: Path) -> None:
        save_run(main.run, path)
        main.tell(f"Saved. To open it: maze-tui --resume {path}")

    hint = "The app saves by itself too: maze-tui --resume opens the latest run."
    return file_form("Save the run", f"run-{main.run.seed}.mazerun", hint, write)
