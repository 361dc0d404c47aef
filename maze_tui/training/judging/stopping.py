"""When a run stops by itself. The exact check may delay a stop, but never brings one forward."""

from dataclasses import dataclass

from maze_tui.training.judging.verdict import Verdict, own_values, verdict_on
from maze_tui.training.moment import Moment
from maze_tui.training.stepping import NEVER
from maze_tui.world.mdp import World

EPISODE_LIMIT = 100_000
MOVE_LIMIT, LARGEST_MOVE_LIMIT = 20_000_000, 1_000_000_000
MAX_EPISODES = 10_000_000  # the most that can be asked for
HELD_EPISODES, HELD_CHECKS = 100, 20


def move_limit(maze: World) -> int:
    """Q-learning needs about as many moves as there are states, times the length of the route."""
    return max(MOVE_LIMIT, min(4 * len(maze.states) ** 2, LARGEST_MOVE_LIMIT))


def check_after(episode: int) -> int:
    """Checks are 1% of the run apart."""
    return episode + max(1, episode // 100)


@dataclass
class StopRule:
    """It begins anew whenever the settings or the world change."""

    first_step: int = 0
    first_episode: int = 0
    next_check: int = 1
    held_checks: int = 0  # in a row, that found it solved
    since_episode: int = 0  # the first of those
    since_step: int = 0

    def __post_init__(self) -> None:
        self._last: Verdict | None = None

    def instruct(self, now: Moment, is_on: bool) -> None:
        """Tell the loop when to come back for a check."""
        stepper = now.stepper
        stepper.waits_for_calm = now.kind.settles or now.kind.plans
        stepper.next_check = stepper.last_step = stepper.last_episode = NEVER
        if is_on and now.kind.learns:
            stepper.next_check = self.next_check
            stepper.last_step = self.first_step + move_limit(now.maze)
            stepper.last_episode = self.first_episode + EPISODE_LIMIT
        elif is_on:
            stepper.last_episode = MAX_EPISODES

    def check(self, now: Moment) -> str | None:
        """Why the run stops with the episode that has just finished, if it does."""
        stepper = now.stepper
        if not now.kind.learns:
            return "limit"
        passes = self.record(now)
        if now.kind.settles or now.kind.plans:
            self.since_episode, self.since_step = now.episodes, now.steps
            has_held = stepper.is_calm
        else:
            has_held = now.episodes - self.since_episode >= HELD_EPISODES
            has_held &= self.held_checks >= HELD_CHECKS
        if passes and has_held:
            return "rule"
        if not passes and stepper.has_stalled():
            return "stall"
        return "limit" if stepper.is_at_limit() else None

    def record(self, now: Moment) -> bool:
        """Check the policy, and count it toward the solved stretch."""
        verdict = self._last = verdict_on(now, unless_as=self._last)
        passes = verdict.confirms(own_values(now)) if now.kind.plans else verdict.solved
        if passes and not self.held_checks:
            self.since_episode, self.since_step = now.episodes, now.steps
        self.held_checks = (self.held_checks + 1) * passes
        self.next_check = check_after(now.episodes)
        return passes

    def missed_checks(self, episodes: int) -> list[int]:
        """Of the checks that were due up to `episodes`, those that could bear on the next stop."""
        due = [self.next_check]
        while due[-1] <= episodes:
            due.append(check_after(due[-1]))
        first = min(episodes - HELD_EPISODES, due[-HELD_CHECKS - 1 :][0])
        return [episode for episode in due[:-1] if check_after(episode) >= first]
