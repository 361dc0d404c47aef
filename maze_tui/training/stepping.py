"""The one loop that joins a world and a learner. It runs as it stands, or compiled."""

import sys
from random import Random
from typing import Any

from maze_tui.world.mdp import Move, World, sample

STALL_MOVES = 1_000_000
UNLIMITED = sys.maxsize
NOT_STEERED = -1


class Stepper:
    """The loop of choose, move, observe and finish. Its time is in steps: the moves made so far."""

    saved = ("steps", "began", "previous_began", "episodes", "state", "changed_at", "visits")

    def __init__(self, world: World, learner: Any, rng: Random) -> None:
        self.learner, self.rng = learner, rng
        self.steps = self.episodes = 0
        self.began = self.previous_began = 0  # the steps at which the last two episodes began
        self.changed_at = 0  # the step at which an episode last changed the table
        self.visits = [0] * world.cells
        self.moves: list[Move] = []  # since step `first_kept_step`
        self.first_kept_step = 0
        self.lengths: list[float] = []  # of the episodes finished since these were last emptied
        self.returns: list[float] = []
        self.changes: list[float] = []
        self.is_closing = False
        # What the run sets:
        self.max_moves, self.threshold = 1, 0.0
        self.steered = NOT_STEERED
        self.drops_update = False
        self.next_check = self.last_episode = self.last_step = UNLIMITED
        self.waits_to_converge = False
        self.sampler: Any = None
        self.is_sampling = False  # whether to call `sampler.sample()` after each move
        # What the stop rule reads:
        self.has_converged = self.wants_check = False
        self.enter(world, 1)
        self.state = self.first_state()

    def enter(self, world: World, max_moves: int) -> None:
        self.world, self.max_moves = world, max_moves
        self.starts = [state for state, chance in world.starts]
        self.start_chances = [float(chance) for state, chance in world.starts]

    def first_state(self) -> int:
        uniform = self.rng.random() if len(self.starts) > 1 else 0.0
        for place in range(len(self.starts)):
            uniform -= self.start_chances[place]
            if uniform < 0:
                break
        return self.starts[place]

    def play(self, halt: int, until_episode: int) -> None:
        """Go on to step `halt`, or until that episode is finished, or the stop rule is due."""
        self.wants_check = False
        while self.steps < halt and self.episodes < until_episode and not self.wants_check:
            room = max(1, self.began + self.max_moves - self.steps)
            count = 1 if self.is_sampling else min(room, halt - self.steps)
            has_ended = self.walk(count)
            self.steps = self.first_kept_step + len(self.moves)
            if has_ended or count == room:
                self.close_episode()
            if self.is_sampling:
                self.sampler.sample()

    def walk(self, count: int) -> bool:
        """Make up to `count` moves. Returns whether the last of them ended the episode."""
        learner, moves, visits = self.learner, self.moves, self.visits
        table, slips, state, steered = self.world.table, self.world.slips, self.state, self.steered
        for _move in range(count):
            action = learner.choose(state) if steered == NOT_STEERED else steered
            outcomes = table[state][action]
            move = sample(outcomes, self.rng.random()) if slips else outcomes[0]
            learner.observe(move)
            moves.append(move)
            visits[state] += 1
            if move.ended:
                return True
            state = move.next_state
        self.state = state
        return False

    def close_episode(self) -> None:
        episode = self.moves[self.began - self.first_kept_step :]
        self.is_closing = True
        change: Any = 0.0 if self.drops_update else self.learner.finish(episode)
        self.is_closing = False
        earned = 0.0
        for move in episode:
            earned += move.reward
        self.lengths.append(len(episode))
        self.returns.append(earned)
        self.changes.append(change)
        self.previous_began, self.began = self.began, self.steps
        self.episodes += 1
        self.state = self.first_state()
        if not change < self.threshold:
            self.changed_at = self.steps
        self.has_converged = change < self.threshold and self.can_converge(episode[-1])
        is_check_due = self.has_converged or not self.waits_to_converge or self.has_stalled()
        self.wants_check = (is_check_due and self.episodes >= self.next_check) or self.is_at_limit()

    def step_under_way(self) -> int:
        """Return the number of the move that the learner, if it is being called, is at."""
        return self.first_kept_step + len(self.moves) + (not self.is_closing)

    def can_converge(self, last: Move) -> bool:
        return last.at_goal

    def has_stalled(self) -> bool:
        return self.steps - self.changed_at >= STALL_MOVES

    def is_at_limit(self) -> bool:
        return self.episodes >= self.last_episode or self.steps >= self.last_step


class Sweeper(Stepper):
    """The loop of a planner. An episode is a sweep, and a backup is logged as its best move."""

    def enter(self, world: World, max_moves: int) -> None:
        super().enter(world, len(world.states))

    def first_state(self) -> int:
        return self.world.states[0]

    def walk(self, count: int) -> bool:
        done, states = self.steps - self.began, self.world.states
        for state in states[done : done + count]:
            self.moves.append(self.world.table[state][self.learner.back_up(state)][0])
            self.visits[state] += 1
        self.state = states[(done + count) % len(states)]
        return False

    def can_converge(self, last: Move) -> bool:
        return True
