"""Moves a moment along a run's history: forward by playing, back by checkpoint and replay."""

import time
from contextlib import nullcontext

import numpy as np

from maze_tui.errors import LearnerError
from maze_tui.learners.own_code import muted
from maze_tui.learners.updates import Witness
from maze_tui.training.checkpoints import Checkpoint, Checkpoints
from maze_tui.training.curve import telling_column
from maze_tui.training.engine import Engine
from maze_tui.training.history import History
from maze_tui.training.judging.stopping import StopRule
from maze_tui.training.judging.verdict import verdict_on
from maze_tui.training.moment import Moment
from maze_tui.training.origin import Origin
from maze_tui.training.own.fingerprint import differences, fingerprint
from maze_tui.training.stepping import NEVER, NOT_STEERED

NEARBY = 1000  # how far behind a rewind's target a passing checkpoint is left


class Diverged(Exception):
    """A replay went another way than the run did."""


class Playhead:
    """With no `rule` it only replays: it changes neither the history nor the checkpoints."""

    def __init__(
        self,
        origin: Origin,
        history: History,
        checkpoints: Checkpoints,
        engine: Engine,
        rule: StopRule | None = None,
    ) -> None:
        self.origin, self.history, self.checkpoints = origin, history, checkpoints
        self.engine, self.rule = engine, rule
        self.may_stop = True  # by the rule
        self.witness: Witness | None = None
        self.is_watched = False
        self._passing_due = 0.0
        self.diverged: list[str] = []  # what a replay found different, since this was last emptied
        self.edition = 0  # goes up whenever a step comes to mean another moment
        self._now: Moment | None = None
        self.due_at: int | None = 0  # the step to stand at, if `_now` cannot be trusted

    @property
    def now(self) -> Moment:
        """After a failure the tables may be half changed, so this replays up to the broken move."""
        while self.due_at is not None:
            step = self.due_at
            self._restore(step)
            try:
                with muted():
                    self.advance(step)
            except LearnerError:  # this time it failed sooner
                self.due_at = max(0, min(self.steps, step - 1))
            except BaseException:
                self.due_at = step
                raise
        assert self._now
        return self._now

    @property
    def steps(self) -> int:
        return self.now.steps if self.due_at is None else self.due_at

    @property
    def episodes(self) -> int:
        return (
            self.now.episodes
            if self.due_at is None
            else self.history.curve.episodes_by(self.due_at)
        )

    @property
    def is_settled(self) -> bool:
        """Whether the learner stands between two moves."""
        return self.due_at is None and not (self.now.own_code and self.now.own_code.is_running)

    def replayer(self) -> "Playhead":
        return Playhead(self.origin, self.history, self.checkpoints, self.engine)

    def advance(self, target: int, until_episode: int = NEVER) -> None:
        now, history = self.now, self.history
        try:
            while now.steps < target and now.episodes < until_episode:
                if history.ending_at(now.steps):
                    break
                self._play(now, target, until_episode)
                now = self.now
        except BaseException:
            self.due_at = now.stepper.step_under_way() - 1
            history.curve.cut(len(history.curve.changes))
            raise

    def _play(self, now: Moment, target: int, until_episode: int) -> None:
        """One stretch in which nothing but plain moves is due."""
        history, stepper, rule, step = self.history, now.stepper, self.rule, now.steps
        is_new = step >= history.frontier
        steered = history.steered.get(step)
        stepper.steered = steered if steered in now.maze.actions[now.state] else NOT_STEERED
        stepper.drops_update = history.drops_update and step + 1 == history.frontier
        (rule or StopRule()).instruct(
            now, is_new and self.may_stop and not history.awaits_change(step)
        )
        checkpoint_due = max(step + 1, self.checkpoints.next_due(now)) if rule else NEVER
        halt = min(target, history.next_halt(step), checkpoint_due)
        ahead = min(target - step, (until_episode - now.episodes) * (step + 1) / (now.episodes + 1))
        now.learner.is_watched = self.is_watched
        try:
            self.engine.play(now, halt, until_episode, ahead if ahead < NEVER / 2 else 0)
        finally:
            now.learner.is_watched = False
        self._take_episodes(now)
        history.frontier = max(history.frontier, now.steps)
        if self.apply_events() or not rule:
            return
        if is_new and stepper.wants_check:
            self._check(now, rule, was_steered=steered is not None)
        if now.steps >= checkpoint_due and not history.ending_at(now.steps):
            self.checkpoints.keep(Checkpoint.of(now))
            self.take_fingerprint()

    def _check(self, now: Moment, rule: StopRule, was_steered: bool) -> None:
        ending = rule.check(now)
        if ending == "rule" and was_steered:  # the user walked this episode to see what it teaches
            return
        self.history.ending = ending
        if ending == "rule" and now.kind.settles:
            self.set_ending(ending, drops_update=True)
            if not verdict_on(self.now).solved:
                self.set_ending(None)

    def set_ending(self, ending: str | None, drops_update: bool = False) -> None:
        """Dropping the last update, or taking it after all, is a replay of the last move."""
        history = self.history
        history.ending = ending
        if history.drops_update != drops_update:
            history.drops_update = drops_update
            history.prints.pop(history.frontier, None)
            self.checkpoints.forget_after(history.frontier - 1)
            if self.steps == history.frontier:
                self.due_at, self.edition = history.frontier, self.edition + 1

    def _take_episodes(self, now: Moment) -> None:
        """Add the finished episodes to the curve or, in a replay, hold them against it."""
        stepper, history, curve = now.stepper, self.history, self.history.curve
        logs = (stepper.lengths, stepper.returns, stepper.changes)
        if len(stepper.lengths):
            first, played = now.episodes - len(stepper.lengths), [log[:] for log in logs]
            known = min(len(curve.moves), now.episodes) - first
            if known and (differs := self._first_difference(first, known, played)) is not None:
                self._branch_off(now, first + differs, ["episodes"])
                known = differs
            if known < len(played[0]):
                curve.extend(*(column[known:] for column in played))
            for log in logs:
                del log[:]
            now.forget_old_moves()
        elif now.episodes < len(curve.moves):
            is_overdue = now.steps - stepper.began >= curve.moves[now.episodes]
            if is_overdue and now.steps not in history.changes:  # which may be about to cut it off
                self._branch_off(now, now.episodes, ["episodes"])

    def _first_difference(self, first: int, count: int, played: list[list[float]]) -> int | None:
        moves, returns, changes = (np.array(c[first : first + count]) for c in self.history.curve)
        lengths, earned, changed = (np.array(column[:count]) for column in played)
        is_same = (moves == lengths) & ~(abs(returns - earned) > 1e-5 * abs(earned) + 1e-30)
        if not self.now.stepper.drops_update:
            is_same &= ~(abs(changes - changed) > 1e-3 * abs(changed) + 1e-6)
        return None if is_same.all() else int(is_same.argmin())

    def _branch_off(self, now: Moment, episodes: int, what: list[str]) -> None:
        if not self.rule:
            raise Diverged
        self.diverged = what
        self.abandon_future(episodes)
        self.checkpoints.forget_after(self.history.curve.steps_in(episodes))

    def abandon_future(self, episodes: int) -> None:
        now = self.now
        self.history.abandon(now.steps, episodes, telling_column(now.maze, now.kind.plans))
        self.checkpoints.forget_after(now.steps)
        self.edition += 1
        self._begin_rule()

    def _begin_rule(self) -> None:
        if self.rule:
            turn = max(self.history.turns(self.steps), default=0)
            self.rule = StopRule(turn, self.history.curve.episodes_by(turn), self.episodes + 1)

    def turn(self) -> None:
        """The user has just logged a fork or a change of world at this step."""
        self.history.prints.pop(self.steps, None)
        self.history.events_changed()
        self.edition += 1
        try:
            self.apply_events()
        except BaseException:
            self.history.forks.pop(self.steps, None)
            self.history.changes.pop(self.steps, None)
            self.due_at = self.steps
            raise
        self._begin_rule()

    def allow_stop(self, may_stop: bool) -> None:
        """No checks are made under a count, so those that would have been are made now."""
        was_counted, self.may_stop = not self.may_stop, may_stop
        kind, rule = self.origin.spec.kind, self.rule
        if not may_stop:
            self.set_ending(None)
        elif was_counted and rule and kind.learns and not (kind.settles or kind.plans):
            here, missed = self.steps, rule.missed_checks(len(self.history.curve.moves))
            for episode in missed:
                if episode != rule.next_check:
                    rule.held_checks = 0
                self.replay(self.history.curve.steps_in(episode), NEVER)
                rule.record(self.now)
            self.replay(here, NEVER)

    def take_fingerprint(self) -> None:
        if self.now.own_code and self.steps not in self.history.prints:
            self.history.prints[self.steps] = fingerprint(self.now)
            self.history.events_changed()

    def apply_events(self) -> bool:
        """Bring about what the history has at this step. Returns whether that changed anything."""
        now, history = self.now, self.history
        has_turned = False
        if now.steps in history.forks or now.steps in history.changes:
            settings = history.forks.get(now.steps, now.settings)
            changed_at = max((at for at in history.changes if at <= now.steps), default=None)
            world = self.origin.maze if changed_at is None else history.changes[changed_at]
            maze = self.origin.discounted(world, settings)
            if has_turned := (maze, settings) != (now.maze, now.settings):
                now.change(now.maze if maze == now.maze else maze, settings)
                self._take_episodes(now)
                if now.steps == history.frontier and not history.ending:
                    self._begin_rule()
        recorded = history.prints.get(now.steps)
        if recorded and (differing := differences(recorded, now)):
            self._branch_off(now, now.episodes, differing)
        return has_turned

    def approach(self, step: int) -> None:
        """Stand at or before `step`, as near as is free."""
        is_on_the_way = self.due_at is None and self.steps <= step
        if not (is_on_the_way and self.steps >= self.checkpoints.latest_step(step)):
            self._restore(step, self.steps if is_on_the_way else -1)

    def replay(
        self, step: int, effort: int, until_episode: int = NEVER, is_hidden: bool = True
    ) -> None:
        """Toward `step`, by at most `effort` moves."""
        self.approach(step)
        last = self.steps + effort
        with muted() if is_hidden and self.now.own_code else nullcontext():
            if self.steps < step - NEARBY <= self.history.frontier and self.rule:
                self.advance(min(last, step - NEARBY), until_episode)
                if self.steps == step - NEARBY:
                    self.keep_passing()
            self.advance(min(last, step), until_episode)

    def keep_passing(self) -> None:
        """It makes the next step back, and Why, quick."""
        self.checkpoints.keep_passing(Checkpoint.of(self.now))

    def keep_passing_if_due(self) -> None:
        """As often as a twentieth of the time allows."""
        began = time.perf_counter()
        if (
            began > self._passing_due
            and self.steps > self.checkpoints.latest_step(self.steps) + NEARBY
        ):
            self.keep_passing()
            self._passing_due = began + 20 * (time.perf_counter() - began)

    def _restore(self, step: int, unless_before: int = -1) -> None:
        usable = (each for each in self.checkpoints.before(step) if each.can_restore)
        checkpoint = next(usable, None)
        if (checkpoint.step if checkpoint else 0) > unless_before:
            self.stand_at(checkpoint)

    def stand_at(self, checkpoint: Checkpoint | None) -> None:
        """With None, at the beginning."""
        with (
            muted() if self.history.frontier and not self.origin.spec.is_built_in else nullcontext()
        ):
            if checkpoint and checkpoint.in_place:
                now = checkpoint.in_place[0]
            else:
                now = self.origin.moment(
                    *(checkpoint.maze, checkpoint.settings) if checkpoint else ()
                )
        if checkpoint:
            checkpoint.restore(now)
        if self.witness:
            now.learner._witness = self.witness
        self._now, self.due_at = now, None
        if now.own_code and self.rule and not checkpoint:
            self.checkpoints.keep(Checkpoint.of(now))
        self.apply_events()
