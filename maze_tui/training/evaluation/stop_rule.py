"""The rule by which a run stops. The exact check may delay a stop, but never brings one forward."""

from dataclasses import dataclass

from maze_tui.training.evaluation.verdict import Verdict, learnt_values, verdict_on
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.trainer_state import TrainerState
from maze_tui.world.mdp import World

EPISODE_LIMIT = 100_000
MOVE_LIMIT, LARGEST_MOVE_LIMIT = 20_000_000, 1_000_000_000
MAX_EPISODES = 10_000_000  # the most that can be asked for
HELD_EPISODES, HELD_CHECKS = 100, 20


def move_limit(world: World) -> int:
    """Return where a run gives up. Q-learning needs about the states times the route's length."""
    return max(MOVE_LIMIT, min(4 * len(world.states) ** 2, LARGEST_MOVE_LIMIT))


def check_after(episode: int) -> int:
    """Return the episode of the next check. Checks are 1% of the run apart."""
    return episode + max(1, episode // 100)


@dataclass
class StopRule:
    """The stop rule's state. It begins anew whenever the settings or the world change."""

    first_step: int = 0
    first_episode: int = 0
    next_check: int = 1
    held_checks: int = 0  # in a row, that found it solved
    since_episode: int = 0  # the first of those
    since_step: int = 0

    def __post_init__(self) -> None:
        self._last: Verdict | None = None

    def instruct(self, trainer: TrainerState, is_on: bool) -> None:
        """Tell the loop when to come back for a check."""
        stepper = trainer.stepper
        stepper.waits_to_converge = trainer.learner_class.settles or trainer.learner_class.plans
        stepper.next_check = stepper.last_step = stepper.last_episode = UNLIMITED
        if is_on and trainer.learner_class.learns:
            stepper.next_check = self.next_check
            stepper.last_step = self.first_step + move_limit(trainer.world)
            stepper.last_episode = self.first_episode + EPISODE_LIMIT
        elif is_on:
            stepper.last_episode = MAX_EPISODES

    def check(self, trainer: TrainerState) -> str | None:
        """Why the run stops with the episode that has just finished, if it does."""
        stepper = trainer.stepper
        if not trainer.learner_class.learns:
            return "limit"
        passes = self.record(trainer)
        if trainer.learner_class.settles or trainer.learner_class.plans:
            self.since_episode, self.since_step = trainer.episodes, trainer.steps
            has_held = stepper.has_converged
        else:
            has_held = trainer.episodes - self.since_episode >= HELD_EPISODES
            has_held &= self.held_checks >= HELD_CHECKS
        if passes and has_held:
            return "rule"
        if not passes and stepper.has_stalled():
            return "stall"
        return "limit" if stepper.is_at_limit() else None

    def record(self, trainer: TrainerState) -> bool:
        """Check the policy, and count it toward the solved stretch."""
        verdict = self._last = verdict_on(trainer, unless_as=self._last)
        passes = (
            verdict.confirms(learnt_values(trainer))
            if trainer.learner_class.plans
            else verdict.solved
        )
        if passes and not self.held_checks:
            self.since_episode, self.since_step = trainer.episodes, trainer.steps
        self.held_checks = self.held_checks + 1 if passes else 0
        self.next_check = check_after(trainer.episodes)
        return passes

    def missed_checks(self, episodes: int) -> list[int]:
        """Return the checks that were due up to `episodes`, and could bear on the next stop."""
        due = [self.next_check]
        while due[-1] <= episodes:
            due.append(check_after(due[-1]))
        first = min(episodes - HELD_EPISODES, due[-HELD_CHECKS - 1 :][0])
        return [episode for episode in due[:-1] if check_after(episode) >= first]
