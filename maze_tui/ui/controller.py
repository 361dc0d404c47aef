"""Owns all the state of the main screen, and turns it into scenes. It knows nothing of Textual."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from maze_tui.drawing.scene import Scene
from maze_tui.drawing.text_buffer import BAD, CAUTION, FAINT, PLAIN
from maze_tui.errors import InputError, LearnerError
from maze_tui.language import _
from maze_tui.slices import TimeSlicer
from maze_tui.training.autosave import DraftSaver, RunSaver
from maze_tui.training.engine import take_hint
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline
from maze_tui.ui import captions
from maze_tui.ui.evaluator import Evaluator
from maze_tui.ui.explainer import Explainer
from maze_tui.ui.output import Output
from maze_tui.ui.pacer import AT_ONCE_SECONDS, SLICE_SECONDS, Pacer
from maze_tui.ui.view_state import ViewState

if TYPE_CHECKING:
    from maze_tui.debugger.script_run import ScriptRun

LARGE_WORLD = 100  # states; a smaller one is not worth the compiler's memory


class Controller:
    """The main screen's state: the timeline on show, its pace, and what the user looks at."""

    def __init__(
        self,
        timeline: Timeline,
        saver: RunSaver,
        speed: float | None,
        paused: bool,
        script: "ScriptRun | None" = None,
    ) -> None:
        self.script = script  # whose recording is on show, unless that is from a file
        self.saver, self.drafts = saver, DraftSaver()
        self.view_state, self.output = ViewState(), Output()
        self.notice = ("", PLAIN)  # text and style; it stays until the next key
        self.save_problems: list[str] = []  # of the last save
        self.losses: list[str] = []  # failed saves of runs that are no longer on show
        self._take(timeline, speed, paused)
        # It stays on offer among the learners, should it be the user's own.
        self.first_spec = self.run.current_spec if timeline.can_change else None

    def _take(self, timeline: Timeline, speed: float | None, paused: bool) -> None:
        self.timeline, self.pacer = timeline, Pacer(timeline, speed, paused)
        self.evaluator, self.explainer = Evaluator(timeline), Explainer(timeline)
        self._failed_at: object = None  # the cache key at which the learner failed
        self._problem = ""  # why its tables could not be read
        self._was_over = False
        self._caution: str | None = None  # that the learner does not suit the world, once asked
        self._slicer = TimeSlicer(SLICE_SECONDS)
        if timeline.can_change:
            self.run.work_in_slices()
        self._let_compile()

    @property
    def run(self) -> Run:
        """The timeline, for whatever changes its course."""
        if not isinstance(self.timeline, Run):
            raise InputError(_("This is a recording. You can look at it, but not change it."))
        return self.timeline

    @property
    def final(self) -> Verdict | None:
        """The verdict on a finished run, once it is known."""
        is_known = self.timeline.stopped_by and self.evaluator.is_current
        return self.evaluator.verdict if is_known else None

    @property
    def cursor(self) -> int | None:
        """The user's cursor or, without one, the state of the finding on show."""
        cursor, opened = self.view_state.cursor, self.view_state.finding
        if cursor is None and opened is not None:
            bookmark = self.timeline.bookmarks[opened]
            return bookmark.state if bookmark.step == self.timeline.steps else None
        return cursor

    def show(self, make: Callable[[], Timeline], paused: bool, slot: Path | None = None) -> None:
        """Save the timeline on show, and turn to another. `slot` is where that is read from."""
        problems, self.output = self.save(), Output()
        timeline = make()
        self.losses, self.script = self.losses + problems, None
        self.saver.follow(timeline, slot)
        self.view_state = self.view_state.carried_over(
            self.timeline, timeline, captions.asks_why_add(timeline)
        )
        speed = None if self.pacer.is_automatic else self.pacer.speed
        self._take(timeline, speed, paused or self.view_state.steering)

    def extend(self, timeline: Timeline) -> None:
        """Turn to a longer recording of the same run, and stay at the same step."""
        timeline.seek(self.timeline.steps)
        if timeline.maze.own_names != self.timeline.maze.own_names:
            self.view_state.cursor = None
        self.view_state.finding = None
        self.timeline = self.saver.timeline = timeline
        self.pacer.extend(timeline)
        self.evaluator, self.explainer = Evaluator(timeline), Explainer(timeline)

    def start_over(self, timeline: Timeline) -> None:
        """Turn to a new run of the same script, which takes the old one's place in the saves."""
        self.saver.timeline, self.view_state = timeline, ViewState(view=self.view_state.view)
        self._take(timeline, None, paused=False)

    def save(self) -> list[str]:
        self.save_problems = self.saver.save() + self.drafts.save()
        if self.save_problems:
            self.show_notice(self.save_problems[0], BAD)
        return self.save_problems

    def show_notice(self, text: str, style: str = PLAIN) -> None:
        self.notice = (text, style)

    def remark(self, text: str) -> None:
        """Show an aside, which gives way to any other notice, and to a verdict."""
        if not self.notice[0]:
            self.show_notice(text, FAINT)

    def failed(self, error: InputError) -> None:
        self.show_notice(str(error), BAD)
        if isinstance(error, LearnerError) or self.pacer.is_jumping:
            self.pacer.take_over()
            self.pacer.pause()

    def tick(self, now: float) -> float:
        """Do one slice of work. Returns the seconds until more is due."""
        pacer, evaluator = self.pacer, self.evaluator
        self._let_compile()
        try:
            if self.timeline.needs_recovery and not self._problem:
                pacer.frame_due |= self._slicer.run(self.timeline.recover)
                return 0.0
            if self.awaits_replay(now):
                if self.explainer.prepare():
                    pacer.frame_due = True
                elif not self.view_state.why:  # otherwise the run holds still until Why is known
                    pacer.tick(now)
                return 0.0
            delay = pacer.tick(now)
            if not (evaluator.is_instant or self._failed_at == self.timeline.cache_key):
                verdict = evaluator.verdict
                delay = min(delay, evaluator.update(pacer.is_running or pacer.is_jumping))
                pacer.frame_due |= verdict is not evaluator.verdict and not pacer.is_skipping_frames
        except InputError as error:
            self.failed(error)
            self._failed_at, pacer.frame_due, delay = self.timeline.cache_key, True, 0.0
        if self.timeline.can_change and self.run.engine.is_loading:
            return max(delay, 2 * SLICE_SECONDS)  # or its thread would seldom get the GIL
        return delay

    def awaits_replay(self, now: float) -> bool:
        """Return whether ▲▼ or Why need a replay just now."""
        pacer, explainer = self.pacer, self.explainer
        if pacer.is_jumping or self._failed_at == self.timeline.cache_key:
            return False
        is_due = not pacer.is_skipping_frames or (
            self.view_state.why and now >= explainer.rest_until
        )
        return is_due and not explainer.is_ready

    def _let_compile(self) -> None:
        if self.timeline.can_change:
            is_long = self.pacer.is_at_full_speed and len(self.timeline.maze.states) > LARGE_WORLD
            self.run.engine.may_load = is_long or self.pacer.is_jumping_far

    def next_scene(self, is_quick: bool = False) -> Scene:
        """Do the short replays and solves that a scene needs, unless it `is_quick`, and make it."""
        timeline = self.timeline
        if self._problem and self._failed_at == timeline.cache_key:
            raise LearnerError(self._problem)
        self._problem = ""
        if not self._slicer.run_for(AT_ONCE_SECONDS, timeline.recover):
            return self._scene_without_tables(self.notice[0] or _("Replaying the last moves…"))
        if self.evaluator.is_instant and not is_quick:
            self.evaluator.update(is_moving=False)
        self._notice_events()
        is_still = not (is_quick or self.pacer.is_skipping_frames)
        return self._scene(is_quick, is_still and self.explainer.prepare(AT_ONCE_SECONDS))

    def _scene(self, is_quick: bool, shows_changes: bool) -> Scene:
        timeline, pacer, view_state = self.timeline, self.pacer, self.view_state
        status, pace = captions.status(pacer, view_state, self.final)
        scene = Scene.of(
            timeline,
            pacer.replayed,
            verdict=self.evaluator.verdict,
            shows_changes=shows_changes,
            is_skipping_frames=pacer.is_skipping_frames and not pacer.walk,
            follows=pacer.is_followable,
            status=status,
            pace=pace,
            message=self._message(),
            view=view_state.view,
            cursor=self.cursor,
            why=view_state.why,
            history=view_state.history,
            camera=view_state.camera,
            first_row=view_state.first_row,
            source_height=view_state.source_height,
            output=timeline.output or self.output.lines,
            is_steered=timeline.is_steered and pacer.replayed is None,
            local_title=captions.local_title(timeline),
            invitation=_(captions.QUESTION) if captions.asks_why_add(timeline) else "",
        )
        if walk := pacer.walk:
            scene = replace(
                scene, moves=walk.moves, move_count=walk.shown, recent_episode=walk.episode
            )
        elif pacer.replayed == 0 and not timeline.stopped_by:  # the next episode is about to begin
            scene = replace(scene, moves=(), episode=timeline.episodes + 1)
        elif shows_changes and pacer.replayed is None and scene.last_move:
            chosen_from = None if timeline.are_moves_guessed else _chosen_from(timeline, scene)
            scene = replace(scene, chosen_from=chosen_from)
        if scene.source and (walk or pacer.replayed):  # the agent is on an earlier move
            step = timeline.curve.steps_in(scene.walked_episode - 1) + scene.move_count
            scene = replace(scene, source=timeline.source_at(self.cursor, step))
        if not view_state.why:
            self.explainer.forget()
        elif not (is_quick or pacer.is_jumping):
            self.explainer.explain(
                view_state.subject(timeline, scene, pacer.is_skipping_frames),
                pacer.is_skipping_frames,
            )
        return replace(scene, explanation=self.explainer.explanation)

    def broken_scene(self, error: LearnerError) -> Scene:
        """Return the scene for a learner that fails to give its tables."""
        self.pacer.pause()
        self._failed_at, self._problem = self.timeline.cache_key, str(error)
        return self._scene_without_tables(self._problem)

    def _scene_without_tables(self, problem: str) -> Scene:
        return Scene.of(self.timeline, problem=problem, pace=_("error"), output=self.output.lines)

    def close(self) -> None:
        """Give up a jump, and close what is open."""
        if self.pacer.is_jumping:
            self.pacer.pause()
        self.view_state.close()
        self._problem = ""  # it may have come from Why

    def _notice_events(self) -> None:
        if self.final and not self._was_over and self.notice[1] == FAINT:
            self.show_notice("")
        self._was_over = bool(self.final)
        if not self.timeline.can_change:
            return
        if (run := self.run).diverged:
            run.replayer.diverged = []
            text = _(
                "The replay went another way, so this is a new branch. The learner's code has "
                "changed, or it depends on something outside the run, such as the clock."
            )
            self.show_notice(text, BAD)
        elif run.engine.may_load and not self.notice[0]:
            self.remark(take_hint())

    def _message(self) -> tuple[str, str]:
        if self.notice[0]:
            return self.notice
        if self._caution is None:
            self._caution = self.timeline.caution()
        view_state = self.view_state
        if not (self.pacer.is_jumping or view_state.history):
            if not self.timeline.can_change:
                return captions.script_message(self.timeline, view_state.finding)
            if self.final and not view_state.why:
                return captions.verdict_message(self.run, self.final)
        return ("", PLAIN) if view_state.why else (self._caution, CAUTION)


def _chosen_from(timeline: Timeline, scene: Scene) -> tuple[str, list[float]]:
    """The learner's own table, and the last move's row of it as it was before that move."""
    assert scene.last_move
    (name, table), state = next(iter(scene.tables.items())), scene.last_move.state
    row = list(table.row(state))
    if not timeline.can_change:  # a script's π is worked out, and never written
        return name, list(table.before(state) or row)
    for update in reversed(timeline.updates()):
        if (update.table, update.state) == (name, state):
            row[update.action] = update.before
    return name, row
