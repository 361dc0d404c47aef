"""The race: a study, with its curves drawn as the seeds come in."""

import shlex
import time
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from maze_tui.drawing.header import draw_keys, draw_title, status_chip
from maze_tui.drawing.study_chart import draw_study_chart
from maze_tui.drawing.study_table import (
    TREND_NOTES,
    draw_study_table,
    judged_note,
    study_notes,
    study_title,
)
from maze_tui.drawing.text_buffer import FAINT, TextBuffer
from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.learners import LEARNERS
from maze_tui.studies.study import Study
from maze_tui.text import cells_in
from maze_tui.training.run import Run
from maze_tui.ui.dialogs.form import Field, Form, Values
from maze_tui.ui.keys import UP_AND_DOWN, Asking, Key, always, footer, grouped
from maze_tui.ui.screens.base import BufferScreen, bindings
from maze_tui.ui.screens.pages import ScreenWithHelp

USUAL_RIVALS = ("q-learning", "sarsa")
SEED_COUNT, RIVAL_SEED_COUNT = 100, 20
FEW_CELLS = 16  # on which rivals finish in Python sooner than a first compilation would
FIXED_EPISODES = 500  # where falls are possible, or a rival may never stop
LEAST_CHART = 6  # lines
WORKER_POLL_SECONDS, RACE_REDRAW_SECONDS = 0.005, 0.4
CONTENDERS_FIELD, SEEDS_FIELD, EPISODES_FIELD = N_("contenders"), N_("seeds"), N_("episodes")


class RaceScreen(BufferScreen[Run], ScreenWithHelp[Run]):
    """The screen of a study. Its answer is a contender's worst seed, as a run at its start."""

    KEYS: ClassVar = [
        *grouped(
            N_("Race"),
            Key(UP_AND_DOWN, "select", "↑↓", N_("pick a contender"), N_("pick"), "", (-1, 1)),
            Key("enter", "open_worst", "enter", N_("open its worst seed"), N_("open worst seed")),
            Key("o", "options", "o", N_("contenders, seeds, episodes"), N_("set up")),
            Key("ctrl+s,x", "export", "x", N_("export the figure"), N_("export")),
        ),
        *always(Key("escape,c", "close", "esc", N_("back to the run"), N_("back"))),
    ]
    BINDINGS = bindings(KEYS)

    def __init__(self, run: Run, rivals: Sequence[str]) -> None:
        """Without `rivals`, the run's own learner races the usual ones."""
        super().__init__()
        self.source = run
        self.has_rivals = bool(rivals)
        if rivals:
            engine = "python" if run.first_world.cells <= FEW_CELLS else ""
            self._begin(self._study(rivals, RIVAL_SEED_COUNT, FIXED_EPISODES, engine))
        else:
            others = [name for name in USUAL_RIVALS if name != run.spec.name]
            episodes = run.count or (FIXED_EPISODES if run.first_world.has_hazards else None)
            self._begin(self._study([run.current_spec.text, *others], SEED_COUNT, episodes))

    def _study(
        self,
        contenders: Sequence[str],
        seeds: int | str,
        episodes: int | str | None,
        engine: str = "",
    ) -> Study:
        run = self.source
        return Study(
            contenders,
            run.first_world,
            seeds=seeds,
            episodes=episodes,
            changes=run.changes,
            engine=engine or run.engine.choice,
        )

    def _begin(self, study: Study) -> None:
        self.study, self.selected, self._drawn = study, 0, (0, 0.0)

    @property
    def shows_trends(self) -> bool:
        return self.has_rivals and bool(self.study.episodes)

    @property
    def legend(self) -> str:
        return _(TREND_NOTES) if self.shows_trends else study_notes(self.study)

    def on_mount(self) -> None:
        self.poller = self.set_interval(WORKER_POLL_SECONDS, self._poll)

    def on_unmount(self) -> None:
        self.study.stop()

    def _poll(self) -> None:
        study, now = self.study, time.monotonic()
        if now < self.app.busy_until:
            return
        try:
            if study.is_running:
                study.collect(0)
        except InputError as error:
            self.failed(error)
            study.stop()
        if not study.is_running:
            self.poller.pause()
        finished, drawn_at = self._drawn
        if not study.is_running or (
            study.finished > finished and now > drawn_at + RACE_REDRAW_SECONDS
        ):
            self._drawn = (study.finished, now)
            self.redraw()

    def draw(self, buffer: TextBuffer) -> None:
        study, page = self.study, buffer.part(buffer.width - 2, 0)
        chip = status_chip(buffer, "running")
        if not study.is_running:
            chip = status_chip(
                buffer, *(("solved", _("finished")) if study.done else ("stopped", ""))
            )
        draw_title(buffer, _("Race"), study_title(study), chip)
        draw_study_table(table := page.inside_frame(), study, self.selected, self.shows_trends)
        count = _("{done:,} of {count:,} runs", done=study.finished, count=study.size)
        page.add_framed(
            _("Median of the seeds"),
            table.lines,
            [count],
            [] if self.shows_trends else [judged_note(study)],
        )
        (notice := buffer.part(page.width)).wrap(
            *(self.notice if self.notice[0] else (study.hint, FAINT))
        )
        notice.fill_to(min(3, len(notice.lines)))
        page.height = buffer.room - 1 - len(notice.lines)
        if page.room >= LEAST_CHART:
            title, legend = draw_study_chart(chart := page.inside_frame(), study)
            page.add_framed(
                title or _("Learning curves"),
                chart.lines,
                [legend],
                [legend] if cells_in(title + legend) + 10 > page.width else [],
            )
        page.fill_to(page.height)
        buffer.paste(page, margin=1)
        buffer.paste(notice, margin=1)
        hints = ("select", "open_worst", "options", "export", "close", "help")
        draw_keys(buffer, footer(self.KEYS, hints))

    def action_select(self, by: int) -> None:
        self.selected = (self.selected + by) % len(self.study.results)

    def action_open_worst(self) -> None:
        result = self.study.results[self.selected]
        if not result.trials:
            raise InputError(_("None of its seeds has finished yet."))
        self.dismiss(self.study.replay(result))

    def action_options(self) -> Asking[None]:
        def parse(values: Values) -> Study:
            seeds, episodes = values[SEEDS_FIELD], values[EPISODES_FIELD]
            return self._study(_words(values[CONTENDERS_FIELD]), seeds, episodes or None)

        study = self.study
        names = _(
            "With spaces between, as in sarsa:eta=0.1,lambda=0.9. The learners: {names}.",
            names=", ".join(LEARNERS),
        )
        fields = [
            Field(CONTENDERS_FIELD, shlex.join(each.name for each in study.results), names),
            Field(SEEDS_FIELD, str(len(study.seeds)), _("How many, counted from 0.")),
            Field(
                EPISODES_FIELD,
                str(study.episodes or ""),
                _("Leave it empty to run each to its stop."),
            ),
        ]
        self._begin((yield Form(_("Set up the race"), fields, parse)))
        study.stop()
        self.poller.resume()

    def action_export(self) -> Asking[None]:
        from maze_tui.drawing.study_figure import save_study_figure

        if not self.study.done:
            raise InputError(_("Let the race finish first."))
        yield from self.export("race.png", partial(save_study_figure, self.study))


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise InputError(_("A quote or a backslash in the contenders is not finished.")) from None
