"""The replayer at a run's present. It alone goes past the end of the history, and adds to it."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

from maze_tui.errors import LearnerError
from maze_tui.training.checkpoints import Checkpoints
from maze_tui.training.curve import metric_column
from maze_tui.training.engine import Engine
from maze_tui.training.evaluation.stop_rule import StopRule
from maze_tui.training.evaluation.verdict import verdict_on
from maze_tui.training.history import History
from maze_tui.training.replayer import Replayer
from maze_tui.training.run_config import RunConfig
from maze_tui.training.stepping import NOT_STEERED, UNLIMITED
from maze_tui.user_learners.muting import muted


class LiveReplayer(Replayer):
    """A replayer that records new episodes, keeps checkpoints and applies the stop rule."""

    def __init__(
        self, config: RunConfig, history: History, checkpoints: Checkpoints, engine: Engine
    ) -> None:
        super().__init__(config, history, checkpoints, engine)
        self.rule = StopRule()
        self.may_stop = True  # by the rule
        self.diverged: list[str] = []  # what a replay found different, since this was last emptied
        self.revision = 0  # goes up whenever a step comes to mean another state
        self.pending_step: int | None = None  # where the run stands, until `recover` is done
        self.recovers_at_once = True  # otherwise the caller does that, or has no need to
        self._is_trainer_broken = False
        self._snapshot_due = UNLIMITED
        self._spare: tuple[int, Replayer] | None = None  # and the revision that it belongs to

    def copy(self) -> "LiveReplayer":
        """Return an independent one at the same step."""
        twin = LiveReplayer(
            self.config, self.history.copy(), self.checkpoints.copy(), copy.copy(self.engine)
        )
        twin.rule, twin.may_stop = copy.copy(self.rule), self.may_stop
        twin.checkpoints.keep_recent(self.trainer, unless_within=0)
        twin.pending_step, twin._is_trainer_broken = self.steps, True
        twin.recover()
        return twin

    @property
    def steps(self) -> int:
        return self.trainer.steps if self.pending_step is None else self.pending_step

    @property
    def episodes(self) -> int:
        if self.pending_step is None:
            return self.trainer.episodes
        return self.history.curve.episodes_by(self.pending_step)

    @contextmanager
    def spare(self, step: int) -> Iterator[Replayer]:
        """Lend a second replayer, for a look at `step`. It is kept for the next look."""
        (revision, spare), self._spare = self._spare or (None, None), None
        if spare is None or revision != self.revision:
            spare = Replayer(self.config, self.history, self.checkpoints, self.engine)
            spare.restore(step)
        yield spare
        self._spare = (self.revision, spare)  # after an error it is not fit to keep

    # Adding to the history

    def play(self, target: int, until_episode: int = UNLIMITED, max_steps: int = UNLIMITED) -> None:
        trainer, history, step = self.trainer, self.history, self.trainer.steps
        is_new = step >= history.frontier
        self.rule.instruct(trainer, is_new and self.may_stop and not history.awaits_change(step))
        taken = history.fingerprints or self.checkpoints.kept
        self._snapshot_due = max(step + 1, self.checkpoints.next_due(trainer, taken))
        super().play(target, until_episode, min(max_steps, self._snapshot_due - step))

    def commit(self) -> None:
        trainer, history = self.trainer, self.history
        self._take_episodes()
        history.frontier = max(history.frontier, trainer.steps)
        if self.apply_events():
            return
        if trainer.stepper.wants_check:
            self._check_stop_rule()
        if trainer.steps >= self._snapshot_due and not history.ending_at(trainer.steps):
            self.checkpoints.keep(self.trainer)
            self.take_fingerprint()

    def apply_events(self) -> bool:
        has_changed = super().apply_events()
        if has_changed and self.trainer.steps == self.history.frontier and not self.history.ending:
            self._restart_rule()
        return has_changed

    def take_fingerprint(self) -> None:
        history, step = self.history, self.trainer.steps
        if self.pending_step is not None or step in history.fingerprints:
            return
        if fingerprint := self.trainer.adapter.fingerprint():
            history.fingerprints[step] = fingerprint
            history.events_changed()

    def _add_episodes(self, columns: list[list[float]]) -> None:
        self.history.curve.extend(*columns)

    def _diverge(self, episodes: int, what: list[str]) -> None:
        self.diverged = what
        self.abandon_future(episodes)
        self.checkpoints.forget_after(self.history.curve.steps_in(episodes))

    def abandon_future(self, episodes: int) -> None:
        """Begin a new branch at this step, with so many episodes finished."""
        trainer = self.trainer
        column = metric_column(trainer.world, trainer.learner_class.plans)
        self.history.abandon(trainer.steps, episodes, column)
        self.checkpoints.forget_after(trainer.steps)
        self.revision += 1
        self._restart_rule()

    def apply_config_change(self) -> None:
        """Apply the fork, or the change of world, that the history has just got at this step."""
        history, step = self.history, self.steps
        history.fingerprints.pop(step, None)
        history.events_changed()
        self.revision += 1
        with self.recoverable():
            try:
                self.apply_events()
            except BaseException:
                history.forks.pop(step, None)
                history.changes.pop(step, None)
                history.events_changed()
                self.pending_step = step
                raise
        self._restart_rule()

    # The stop rule

    def _restart_rule(self) -> None:
        first = max(self.history.config_changes(self.trainer.steps), default=0)
        first_episode = self.history.curve.episodes_by(first)
        self.rule = StopRule(first, first_episode, next_check=self.trainer.episodes + 1)

    def _check_stop_rule(self) -> None:
        ending = self.rule.check(self.trainer)
        if ending == "rule" and self.trainer.stepper.steered != NOT_STEERED:
            return  # the user walked this episode to see what it teaches
        self.history.ending = ending
        if ending == "rule" and self.trainer.learner_class.settles:
            self.set_ending(ending, drops_update=True)
            if not verdict_on(self.trainer).solved:
                self.set_ending(None)

    def set_ending(self, ending: str | None, drops_update: bool = False) -> None:
        """Set why the run stops. To drop its last update, or make it after all, takes a replay."""
        history = self.history
        history.ending = ending
        if history.drops_update != drops_update:
            history.drops_update = drops_update
            history.fingerprints.pop(history.frontier, None)
            self.checkpoints.forget_after(history.frontier - 1)
            self.revision += 1
            if self.steps == history.frontier:
                self.pending_step, self._is_trainer_broken = history.frontier, True
                self.recover()

    def allow_stop(self, may_stop: bool) -> None:
        """Turn the stop rule on or off. The checks that it missed while off are made now."""
        was_off, self.may_stop = not self.may_stop, may_stop
        learner = self.trainer.learner_class
        if not may_stop:
            self.set_ending(None)
        elif was_off and learner.learns and not (learner.settles or learner.plans):
            curve, rule, here = self.history.curve, self.rule, self.steps
            with self.recoverable():
                for episode in rule.missed_checks(len(curve.moves)):
                    if episode != rule.next_check:
                        rule.held_checks = 0
                    self.seek(curve.steps_in(episode))
                    rule.record(self.trainer)
                self.seek(here)

    # Failures

    @contextmanager
    def recoverable(self) -> Iterator[None]:
        """Wrap whatever moves the trainer, so that an error leaves it before the broken move."""
        try:
            yield
        except BaseException as error:
            self._is_trainer_broken = True
            if self.pending_step is None:
                self.pending_step = self.trainer.stepper.step_under_way() - 1
            self.history.curve.cut(len(self.history.curve.changes))
            # Whoever interrupts a user's learner does not want it to be called again.
            is_safe = isinstance(error, LearnerError) or self.trainer.adapter.can_checkpoint
            if self.recovers_at_once and is_safe:
                self.recover()
            raise

    def recover(self, max_steps: int = UNLIMITED) -> bool:
        """Replay toward `pending_step`, by at most `max_steps`. Return whether that is done."""
        while (step := self.pending_step) is not None:
            if self._is_trainer_broken:
                self.restore(step)
            self._is_trainer_broken = True
            try:
                with muted():
                    self.advance(min(step, self.trainer.steps + max_steps))
            except LearnerError:  # this time it failed sooner
                self.pending_step = max(0, min(self.trainer.stepper.step_under_way(), step) - 1)
                continue
            self._is_trainer_broken = False
            if self.trainer.steps < step and not self.history.ending_at(self.trainer.steps):
                return False
            self.pending_step = None
        return True
