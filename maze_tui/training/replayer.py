"""Replay: from a checkpoint, or from the start, through a run's history."""

import numpy as np

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.training.checkpoints import NEARBY, Checkpoints
from maze_tui.training.engine import Engine
from maze_tui.training.history import History
from maze_tui.training.run_config import RunConfig
from maze_tui.training.stepping import NOT_STEERED, UNLIMITED
from maze_tui.training.trainer_state import TrainerState
from maze_tui.user_learners.muting import muted


class Diverged(InputError):
    """A replay went another way than the run did."""


class Replayer:
    """A trainer that moves within a run's history, and never changes that history.

    It moves in segments: stretches in which only plain moves are due. `play` makes a segment's
    moves, and `commit` then checks them against the history and applies what is due next.
    """

    trainer: TrainerState  # a new one takes its place at each `restore`

    def __init__(
        self, config: RunConfig, history: History, checkpoints: Checkpoints, engine: Engine
    ) -> None:
        self.config, self.history = config, history
        self.checkpoints, self.engine = checkpoints, engine

    def restore(self, step: int) -> None:
        """Go to the last checkpoint at or before `step`, or else to the start."""
        with muted():
            if checkpoint := self.checkpoints.latest(step):
                trainer = self.config.new_trainer(checkpoint.world, checkpoint.settings)
                checkpoint.restore(trainer)
            else:
                trainer = self.config.new_trainer()
            self.trainer = trainer
            self.apply_events()

    def seek(self, step: int, max_steps: int = UNLIMITED, until_episode: int = UNLIMITED) -> bool:
        """Replay toward `step` in silence, by at most `max_steps`. Return whether it is there."""
        if not self.checkpoints.latest_step(step) <= self.trainer.steps <= step:
            self.restore(step)
        last, nearby = self.trainer.steps + max_steps, step - NEARBY
        with muted():
            if self.trainer.steps < nearby:
                self.advance(min(last, nearby), until_episode)
            if self.trainer.steps == nearby:  # it makes the next step back, and Why, quick
                self.checkpoints.keep_recent(self.trainer)
            self.advance(min(last, step), until_episode)
        return self.trainer.steps == step

    def advance(self, target: int, until_episode: int = UNLIMITED) -> None:
        """Go on to step `target`, or until that episode is finished, or to the run's end."""
        while self.trainer.steps < target and self.trainer.episodes < until_episode:
            if self.history.ending_at(self.trainer.steps):
                return
            self.play(target, until_episode)
            self.commit()

    def play(self, target: int, until_episode: int = UNLIMITED, max_steps: int = UNLIMITED) -> None:
        """Make the moves of one segment, on the way to `target`."""
        trainer, history = self.trainer, self.history
        stepper, step = trainer.stepper, trainer.steps
        steered = history.steered.get(step)
        is_possible = steered in trainer.world.actions[trainer.state]
        stepper.steered = steered if steered is not None and is_possible else NOT_STEERED
        stepper.drops_update = history.drops_update and step + 1 == history.frontier
        halt = min(target, step + max_steps, history.next_event_step(step))
        episode_length = (step + 1) / (trainer.episodes + 1)
        moves_ahead = min(target - step, (until_episode - trainer.episodes) * episode_length)
        is_known = moves_ahead < UNLIMITED / 2
        self.engine.play(trainer, halt, until_episode, moves_ahead if is_known else 0)

    def commit(self) -> None:
        self._take_episodes()
        self.apply_events()

    def apply_events(self) -> bool:
        """Apply what the history has at this step. Return whether the world or settings changed."""
        trainer, history, step = self.trainer, self.history, self.trainer.steps
        has_changed = False
        if step in history.forks or step in history.changes:
            settings = history.forks.get(step, trainer.settings)
            world = self.config.discounted(history.world_at(step) or self.config.world, settings)
            has_changed = (world, settings) != (trainer.world, trainer.settings)
            if has_changed:
                trainer.change(trainer.world if world == trainer.world else world, settings)
                self._take_episodes()
        recorded = history.fingerprints.get(step)
        if recorded and (differing := trainer.adapter.differences(recorded)):
            self._diverge(trainer.episodes, differing)
        return has_changed

    def _take_episodes(self) -> None:
        """Take the finished episodes from the stepper, and check those that the curve has."""
        trainer, stepper, curve = self.trainer, self.trainer.stepper, self.history.curve
        logs = (stepper.lengths, stepper.returns, stepper.changes)
        if len(stepper.lengths):
            first, played = trainer.episodes - len(stepper.lengths), [log[:] for log in logs]
            known = min(len(curve.moves), trainer.episodes) - first
            if known and (differs := self._first_difference(first, known, played)) is not None:
                self._diverge(first + differs, ["episodes"])
                known = differs
            if known < len(played[0]):
                self._add_episodes([column[known:] for column in played])
            for log in logs:
                del log[:]
            trainer.forget_old_moves()
        elif trainer.episodes < len(curve.moves):
            is_overdue = trainer.steps - stepper.began >= curve.moves[trainer.episodes]
            if is_overdue and trainer.steps not in self.history.changes:  # which may truncate it
                self._diverge(trainer.episodes, ["episodes"])

    def _first_difference(self, first: int, count: int, played: list[list[float]]) -> int | None:
        moves, returns, changes = (np.array(c[first : first + count]) for c in self.history.curve)
        lengths, earned, changed = (np.array(column[:count]) for column in played)
        differs = (moves != lengths) | (abs(returns - earned) > 1e-5 * abs(earned) + 1e-30)
        if not self.trainer.stepper.drops_update:
            differs |= abs(changes - changed) > 1e-3 * abs(changed) + 1e-6
        return int(differs.argmax()) if differs.any() else None

    def _add_episodes(self, columns: list[list[float]]) -> None:
        """Deal with episodes that the curve does not have."""
        self._diverge(len(self.history.curve.moves), ["episodes"])

    def _diverge(self, episodes: int, what: list[str]) -> None:
        """Deal with a replay in which `what` came out differently, after so many episodes."""
        raise Diverged(_("A replay went another way than the run did, so its past is not known."))
