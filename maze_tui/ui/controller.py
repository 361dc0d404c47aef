"""Owns all the state of the main screen, and turns it into scenes. It knows nothing of Textual."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from maze_tui.drawing.scene import Scene, Source, StopRule
from maze_tui.drawing.sheet import BAD, CAUTION, FAINT, PLAIN
from maze_tui.errors import InputError, LearnerError
from maze_tui.language import _
from maze_tui.training.autosave import DraftSaver, RunSaver
from maze_tui.training.engine import take_hint
from maze_tui.training.judging.verdict import Verdict
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline
from maze_tui.ui import captions, findings
from maze_tui.ui.checker import Checker
from maze_tui.ui.explainer import Explainer
from maze_tui.ui.output import Output
from maze_tui.ui.pacer import AT_ONCE_SECONDS, Pacer
from maze_tui.ui.viewpoint import Viewpoint

LARGE_WORLD = 100  # states; a smaller one is not worth the compiler's memory


class Controller:
    def __init__(
        self, timeline: Timeline, saver: RunSaver, speed: float | None, paused: bool
    ) -> None:
        self.saver, self.drafts = saver, DraftSaver()
        self.viewpoint, self.output = Viewpoint(), Output()
        self.notice = ("", PLAIN)  # text and style; it stays until the next key
        self.save_problems: list[str] = []  # of the last save
        self.losses: list[str] = []  # failed saves of runs that are no longer on show
        # It stays on offer among the learners, should it be the user's own.
        self.first_spec = timeline.current_spec if isinstance(timeline, Run) else None
        self._take(timeline, speed, paused)

    def _take(self, timeline: Timeline, speed: float | None, paused: bool) -> None:
        self.timeline, self.pacer = timeline, Pacer(timeline, speed, paused)
        self.checker, self.explainer = Checker(timeline), Explainer(timeline)
        self._failed_at: object = None  # a stamp; a learner that failed is not asked again there
        self._problem = ""  # why its tables could not be read
        self._was_over = False
        self._caution: str | None = None  # that the learner does not suit the world, once asked
        self._let_compile()

    @property
    def run(self) -> Run:
        """For all that changes the course of things."""
        if not isinstance(self.timeline, Run):
            raise InputError(_("This is a recording. You can look at it, but not change it."))
        return self.timeline

    @property
    def final(self) -> Verdict | None:
        """The verdict on a finished run, once it is known."""
        is_known = self.timeline.stopped_by and self.checker.is_current
        return self.checker.verdict if is_known else None

    @property
    def cursor(self) -> int | None:
        """The user's or, without one, the state of the finding on show."""
        own = self.viewpoint.cursor
        return findings.state_of(self.timeline, self.viewpoint.finding) if own is None else own

    def show(self, make: Callable[[], Timeline], paused: bool, slot: Path | None = None) -> None:
        """Save the timeline on show, and turn to another. `slot` is where that is read from."""
        problems, self.output = self.save(), Output()
        timeline = make()
        self.losses += problems
        self.saver.follow(timeline, slot)
        self.viewpoint = self.viewpoint.carried_over(
            self.timeline, timeline, captions.asks_why_add(timeline)
        )
        speed = None if self.pacer.is_automatic else self.pacer.speed
        self._take(timeline, speed, paused or self.viewpoint.steering)

    def save(self) -> list[str]:
        self.save_problems = self.saver.save() + self.drafts.save()
        if self.save_problems:
            self.tell(self.save_problems[0], BAD)
        return self.save_problems

    def tell(self, text: str, style: str = PLAIN) -> None:
        self.notice = (text, style)

    def remark(self, text: str) -> None:
        """An aside. It gives way to any other notice, and to a verdict."""
        if not self.notice[0]:
            self.tell(text, FAINT)

    def failed(self, error: InputError) -> None:
        self.tell(str(error), BAD)
        if isinstance(error, LearnerError) or self.pacer.is_jumping:
            self.pacer.take_over()
            self.pacer.pause()

    def tick(self, now: float) -> float:
        """Do one slice of work. Returns the seconds until more is due."""
        pacer, checker = self.pacer, self.checker
        self._let_compile()
        try:
            if self.awaits_replay(now):
                pacer.frame_due |= self.explainer.prepare()
                return 0.0
            delay = pacer.tick(now)
            if not (checker.is_instant or self._failed_at == self.timeline.stamp):
                verdict = checker.verdict
                delay = min(delay, checker.update(pacer.is_running or pacer.is_jumping))
                pacer.frame_due |= verdict is not checker.verdict and not pacer.is_blurred
        except InputError as error:
            self.failed(error)
            self._failed_at, pacer.frame_due, delay = self.timeline.stamp, True, 0.0
        return delay

    def awaits_replay(self, now: float) -> bool:
        """For ▲▼ and Why. The run holds still meanwhile."""
        pacer, explainer = self.pacer, self.explainer
        if pacer.is_jumping or self._failed_at == self.timeline.stamp:
            return False
        is_due = not pacer.is_blurred or (self.viewpoint.why and now >= explainer.rest_until)
        return is_due and not explainer.is_ready

    def _let_compile(self) -> None:
        if isinstance(run := self.timeline, Run):
            is_long = self.pacer.is_at_full_speed and len(run.maze.states) > LARGE_WORLD
            run.engine.in_background = True
            run.engine.may_load = is_long or self.pacer.is_jumping_far

    def scene(self, is_quick: bool = False) -> Scene:
        """A quick one leaves out all that needs a replay or a solve, and keeps what it had."""
        timeline, pacer, viewpoint = self.timeline, self.pacer, self.viewpoint
        if self._problem and self._failed_at == timeline.stamp:
            raise LearnerError(self._problem)
        self._problem = ""
        if self.checker.is_instant and not is_quick:
            self.checker.update(is_moving=False)
        self._notice_events()
        is_still = not (is_quick or pacer.is_blurred)
        status, pace = captions.status(pacer, viewpoint, self.final)
        shows_changes = is_still and self.explainer.prepare(AT_ONCE_SECONDS)
        scene = Scene.of(
            timeline,
            pacer.replayed,
            verdict=self.checker.verdict,
            shows_changes=shows_changes,
            blurred=pacer.is_blurred and not pacer.walk,
            follows=pacer.is_followable,
            status=status,
            pace=pace,
            message=self._message(),
            view=viewpoint.view,
            cursor=self.cursor,
            why=viewpoint.why,
            history=viewpoint.history,
            camera=viewpoint.camera,
            first_row=viewpoint.first_row,
            **self._particulars(),
        )
        if walk := pacer.walk:
            scene = replace(
                scene, moves=walk.moves, move_count=walk.shown, recent_episode=walk.episode
            )
        elif pacer.replayed == 0 and not timeline.stopped_by:  # the next episode is about to begin
            scene = replace(scene, moves=(), episode=timeline.episodes + 1)
        elif shows_changes and pacer.replayed is None and scene.last_move:
            scene = replace(scene, chosen_from=_chosen_from(timeline, scene))
        if not viewpoint.why:
            self.explainer.forget()
        elif not (is_quick or pacer.is_jumping):
            self.explainer.explain(
                viewpoint.subject(timeline, scene, pacer.is_blurred), pacer.is_blurred
            )
        return replace(scene, explanation=self.explainer.explanation)

    def broken_scene(self, error: LearnerError) -> Scene:
        """For when the learner fails to give its tables."""
        self.pacer.pause()
        self._failed_at, self._problem = self.timeline.stamp, str(error)
        return Scene.of(
            self.timeline, problem=self._problem, pace=_("error"), output=self.output.lines
        )

    def close(self) -> None:
        """Give up a jump, and close what is open."""
        if self.pacer.is_jumping:
            self.pacer.pause()
        self.viewpoint.close()
        self._problem = ""  # it may have come from Why

    def _particulars(self) -> dict[str, Any]:
        """What only a live run has, or only a recording."""
        run = self.timeline
        if not isinstance(run, Run):
            recording = findings.recording(run)
            source = recording.source_at()
            return {"output": recording.output, "source": source and Source(*source)}
        learner = run.spec.kind
        return {
            "output": self.output.lines,
            "stop_rule": StopRule(_(learner.change_name), run.threshold)
            if learner.settles
            else None,
            "is_steered": run.steps - 1 in run.history.steered and self.pacer.replayed is None,
            "local_title": captions.local_title(run),
            "invitation": _(captions.QUESTION) if captions.asks_why_add(run) else "",
            "branches": run.history.branches,
            "events": run.event_episodes,
        }

    def _notice_events(self) -> None:
        if self.final and not self._was_over and self.notice[1] == FAINT:
            self.tell("")
        self._was_over = bool(self.final)
        if not isinstance(run := self.timeline, Run):
            return
        if run.diverged:
            run.diverged = False
            text = _(
                "The replay went another way, so this is a new branch. The learner's code has "
                "changed, or it depends on something outside the run, such as the clock."
            )
            self.tell(text, BAD)
        elif run.engine.may_load and not self.notice[0]:
            self.remark(take_hint())

    def _message(self) -> tuple[str, str]:
        if self.notice[0]:
            return self.notice
        run = self.timeline
        if self._caution is None:
            self._caution = run.caution() if isinstance(run, Run) else ""
        text, style = captions.message(self.pacer, self.viewpoint, self.final)
        return (text, style) if text or self.viewpoint.why else (self._caution, CAUTION)


def _chosen_from(timeline: Timeline, scene: Scene) -> tuple[str, list[float]]:
    """The learner's own table, and the last move's row of it as it was before that move."""
    assert scene.last_move
    (name, table), state = next(iter(scene.tables.items())), scene.last_move.state
    row = list(table.row(state))
    for update in reversed(timeline.updates()):
        if (update.table, update.state) == (name, state):
            row[update.action] = update.before
    return name, row
