"""The one loop that joins a world and a learner. It runs as it stands, or compiled."""

import sys
from random import Random
from typing import Any

from maze_tui.learners.base import Learner
from maze_tui.learners.checked import Checked
from maze_tui.world.mdp import Move, World, sample

STALL_MOVES = 1_000_000
NEVER = sys.maxsize
NOT_STEERED = -1


class Stepper:
    """Time is counted in steps: the moves made since the run began."""

    saved = ("steps", "began", "previous_began", "episodes", "state", "changed_at", "visits")

    def __init__(self, maze: World, learner: Learner | Checked, rng: Random) -> None:
        self.learner, self.rng = learner, rng
        self.steps = self.episodes = 0
        self.began = self.previous_began = 0  # the steps at which the last two episodes began
        self.changed_at = 0  # the step at which an episode last changed the table
        self.visits = [0] * maze.cells
        self.moves: list[Move] = []  # since step `forgotten`
        self.forgotten = 0
        self.lengths: list[float] = []  # of the episodes finished since these were last emptied
        self.returns: list[float] = []
        self.changes: list[float] = []
        self.is_closing = False
        # What the run sets:
        self.longest, self.threshold = 1, 0.0
        self.steered = NOT_STEERED
        self.drops_update = False
        self.next_check = self.last_episode = self.last_step = NEVER
        self.waits_for_calm = False
        # What the stop rule reads:
        self.is_calm = self.wants_check = False
        self.enter(maze, 1)
        self.state = self.first_state()

    def enter(self, maze: World, max_moves: int) -> None:
        self.maze, self.longest = maze, max_moves
        self.starts = [state for state, chance in maze.starts]
        self.start_chances = [float(chance) for state, chance in maze.starts]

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
            room = max(1, self.began + self.longest - self.steps)
            count = min(room, halt - self.steps)
            has_ended = self.walk(count)
            self.steps = self.forgotten + len(self.moves)
            if has_ended or count == room:
                self.close_episode()

    def walk(self, count: int) -> bool:
        """Make up to `count` moves. Returns whether the last of them ended the episode."""
        learner, moves, visits = self.learner, self.moves, self.visits
        table, slips, state, steered = self.maze.table, self.maze.slips, self.state, self.steered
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
        episode = self.moves[self.began - self.forgotten :]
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
        self.is_calm = change < self.threshold and self.counts_for_calm(episode[-1])
        is_ripe = self.is_calm or not self.waits_for_calm or self.has_stalled()
        self.wants_check = (is_ripe and self.episodes >= self.next_check) or self.is_at_limit()

    def step_under_way(self) -> int:
        """While the learner is being called: the number of the move that it is learning from."""
        return self.forgotten + len(self.moves) + (not self.is_closing)

    def counts_for_calm(self, last: Move) -> bool:
        return last.at_goal

    def has_stalled(self) -> bool:
        return self.steps - self.changed_at >= STALL_MOVES

    def is_at_limit(self) -> bool:
        return self.episodes >= self.last_episode or self.steps >= self.last_step


class Sweeper(Stepper):
    """A planner's episode is a sweep. Each backup is recorded as the best move from its state."""

    learner: Any

    def enter(self, maze: World, max_moves: int) -> None:
        super().enter(maze, len(maze.states))

    def first_state(self) -> int:
        return self.maze.states[0]

    def walk(self, count: int) -> bool:
        done, states = self.steps - self.began, self.maze.states
        for state in states[done : done + count]:
            self.moves.append(self.maze.table[state][self.learner.back_up(state)][0])
            self.visits[state] += 1
        self.state = states[(done + count) % len(states)]
        return False

    def counts_for_calm(self, last: Move) -> bool:
        return True
