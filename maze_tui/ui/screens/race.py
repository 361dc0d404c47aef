"""The race: a study, with its curves drawn as the seeds come in."""

import shlex
import time
from pathlib import Path
from typing import ClassVar

from maze_tui.drawing.figure import save_figure
from maze_tui.drawing.sheet import ACCENT, GOOD, STRONG, Sheet
from maze_tui.drawing.standings import draw_medians, draw_standings, study_title
from maze_tui.errors import InputError
from maze_tui.learners import LEARNERS
from maze_tui.training.run import Run
from maze_tui.training.study import Study
from maze_tui.ui.canvas import ALWAYS, CanvasScreen, Key, bindings
from maze_tui.ui.dialogs import Field, Form, file_form
from maze_tui.ui.run_screen import RunScreen

RIVALS = ("q-learning", "sarsa")
SEEDS = 100
HAZARD_EPISODES = 500  # where falls are possible, what counts is the return while exploring
POLL_SECONDS, REDRAW_SECONDS = 0.005, 0.4


class RaceScreen(CanvasScreen[None]):
    KEYS: ClassVar = [
        Key("up,k", "select(-1)"),
        Key("down,j", "select(1)"),
        Key("", "", "↑↓", "pick a contender", "race"),
        Key("enter", "open_worst", "enter", "open its worst seed", "race"),
        Key("o", "options", "o", "contenders, seeds, episodes", "race"),
        Key("ctrl+s,x", "export", "x", "export the figure", "race"),
        Key("escape,c", "close", "esc", "back to the run", "always"),
        *ALWAYS,
    ]
    BINDINGS = bindings(KEYS)
    LEGEND = """
        "Needed" is until the stop rule was met: the median, and the quartiles, of the seeds that
        met it. The gap is the median of the optimal value less that of the final policy. The
        late return is the mean over the last fifth of the episodes.
    """

    def __init__(self, main: RunScreen) -> None:
        super().__init__()
        run = main.run
        self.main, self.selected = main, 0
        contenders = [run.current_spec.text, *(name for name in RIVALS if name != run.spec.name)]
        episodes = run.count or (HAZARD_EPISODES if run.maze.has_hazards else None)
        self.study = Study(contenders, run.maze, seeds=SEEDS, episodes=episodes)
        self._drawn = (0, 0.0)

    def on_mount(self) -> None:
        self.poller = self.set_interval(POLL_SECONDS, self._poll)

    def on_unmount(self) -> None:
        self.study.stop()

    def _poll(self) -> None:
        study, now = self.study, time.monotonic()
        try:
            if study.is_running:
                study.collect(0)
        except InputError as error:
            self.failed(error)
            study.stop()
        if not study.is_running:
            self.poller.pause()
        finished, drawn_at = self._drawn
        if not study.is_running or (study.finished > finished and now > drawn_at + REDRAW_SECONDS):
            self._drawn = (study.finished, now)
            self.redraw()

    def draw(self, sheet: Sheet) -> None:
        study, page = self.study, sheet.part(sheet.width - 2)
        word = (
            ("running", ACCENT)
            if study.is_running
            else ("finished" if study.done else "halted", GOOD)
        )
        page.add_apart(
            page.line(("race", STRONG), f" · {study_title(study)}"),
            page.line(word, f" · {study.finished:,} of {study.size:,} runs"),
        )
        page.add()
        draw_standings(page, study, self.selected)
        page.add()
        (notice := page.part()).wrap(*self.notice)
        notice.fill_to(max(1, min(3, len(notice.lines))))
        draw_medians(chart := page.part(height=page.room - 1 - len(notice.lines)), study)
        page.paste(chart)
        page.fill_to(page.height - 1 - len(notice.lines))
        page.paste(notice)
        page.add_keys(
            [
                ("↑↓", "pick"),
                ("enter", "open worst seed"),
                ("o", "set up"),
                ("x", "export"),
                ("esc", "back"),
                ("?", "help"),
            ]
        )
        sheet.paste(page, margin=1)

    def action_select(self, by: int) -> None:
        self.selected = (self.selected + by) % len(self.study.standings)

    def action_open_worst(self) -> None:
        study = self.study
        standing = study.standings[self.selected]
        if not standing.trials:
            raise InputError("None of its seeds has finished yet.")
        run = Run(study.maze, standing.spec, seed=standing.worst.seed, episodes=study.episodes)
        run.make_finite()
        self.dismiss()
        self.main.show_finished(run)

    async def action_options(self) -> None:
        def restart(values: dict[str, str]) -> None:
            study = Study(
                _words(values["contenders"]),
                self.study.maze,
                seeds=values["seeds"],
                episodes=values["episodes"] or None,
            )
            self.study.stop()
            self.study, self.selected, self._drawn = study, 0, (0, 0.0)
            self.poller.resume()

        study = self.study
        names = f"With spaces between, as in sarsa:eta=0.1,lambda=0.9. {', '.join(LEARNERS)}."
        fields = [
            Field("contenders", shlex.join(each.name for each in study.standings), names),
            Field("seeds", str(len(study.seeds)), "How many, counted from 0."),
            Field("episodes", str(study.episodes or ""), "Leave it empty to run each to its stop."),
        ]
        await self.app.push_screen(Form("Set up the race", fields, restart))

    async def action_export(self) -> None:
        def write(path: Path) -> None:
            save_figure(self.study, path)
            self.tell(f"Saved to {path}.")

        if not self.study.done:
            raise InputError("Let the race finish first.")
        await self.app.push_screen(
            file_form("Export the figure", "race.png", ".png, .pdf or .svg", write)
        )

    def action_close(self) -> None:
        self.dismiss()


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"contenders: {error}") from None
