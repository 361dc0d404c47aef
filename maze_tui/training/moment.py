"""Where a run stands at one instant, and the moves that take it to the next."""

import random
from collections.abc import Callable
from copy import copy
from typing import Any

from maze_tui.errors import LearnerError
from maze_tui.learners.base import Learner
from maze_tui.learners.options import MAX_MOVES, STOP_EPSILON, Settings, settle
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.plain_data import move_number, numbered_move, pack, unpack
from maze_tui.world.maze import Maze
from maze_tui.world.mdp import Move, sample

_COUNTERS = ("began", "episodes", "changed_at", "forked_at", "forked_in", "visits")


class Moment:
    def __init__(self, maze: Maze, spec: LearnerSpec, settings: Settings, seed: int) -> None:
        self.maze = maze
        self.rng = random.Random(seed)
        self.learner = spec.kind(maze, self.rng, settings)
        self._observe = None if spec.kind.observe is Learner.observe else self.learner.observe
        self.began = 0  # the step at which the current episode began
        self.episodes = 0  # finished ones
        self.current: list[Move] = []
        self.previous: list[Move] = []
        self.visits = [0] * maze.cells
        self.changed_at = 0  # the step at which an episode last changed the table
        self.forked_at = self.forked_in = 0  # the step and the episode of the last fork
        self._take(settings)

    def _take(self, settings: Settings) -> None:
        self.settings = settings
        self.threshold = float(settings[STOP_EPSILON.name])
        self.max_moves = int(settings[MAX_MOVES.name])

    def fork(self, settings: Settings) -> None:
        self._take(settings)
        self.learner.configure(settings)
        self.learner.reconfigured()
        self.changed_at = self.forked_at = self.steps
        self.forked_in = self.episodes

    @property
    def steps(self) -> int:
        return self.began + len(self.current)

    @property
    def latest(self) -> list[Move]:
        """This episode or, until it has a move, the one before."""
        return self.current or self.previous

    @property
    def state(self) -> int:
        """Where the next move starts."""
        return self.current[-1].next_state if self.current else self.maze.start

    def walk(self, count: int, choose: Callable[[int], int]) -> bool:
        """Make up to `count` moves of this episode. Returns whether it is over."""
        episode, table, visits = self.current, self.maze.table, self.visits
        observe, slips = self._observe, self.maze.rules.slip
        state = episode[-1].next_state if episode else self.maze.start
        room = self.max_moves - len(episode)
        for _ in range(count if count < room else room if room > 0 else 1):
            action = choose(state)
            try:
                outcomes = table[state][action]
            except (KeyError, TypeError):
                raise self._illegal(action, state) from None
            move = sample(outcomes, self.rng.random()) if slips else outcomes[0]
            if observe:
                observe(move)
            episode.append(move)
            visits[state] += 1
            if move.ended:
                return True
            state = move.next_state
        return count >= room

    def sweep(self, count: int, back_up: Callable[[int], int]) -> bool:
        """A planner's `walk`. Each backup is recorded as the best move from its state."""
        done, states = len(self.current), self.maze.states
        for state in states[done : done + count]:
            self.current.append(self.maze.table[state][back_up(state)][0])
            self.visits[state] += 1
        return len(self.current) == len(states)

    def _illegal(self, action: object, state: int) -> LearnerError:
        return LearnerError(
            f"{type(self.learner).__name__}.choose returned {action!r} in S{state}, where the "
            f"actions are {self.maze.actions[state]}. Pick from self.maze.actions[state]."
        )

    def to_data(self) -> dict[str, Any]:
        return {
            **{name: copy(getattr(self, name)) for name in _COUNTERS},
            "settings": self.settings,
            "rng": self.rng.getstate()[1:],
            "current": list(map(move_number, self.current)),
            "previous": list(map(move_number, self.previous)),
            "learner": self._learner_data(),
        }

    @property
    def learnt(self) -> dict[str, Any]:
        """The learner's attributes, but for those that it was given and has left alone."""
        given: dict[str, object] = {"maze": self.maze, "rng": self.rng}
        given |= {option.attribute: self.settings[option.name] for option in self.learner.options}
        return {
            name: value
            for name, value in vars(self.learner).items()
            if not (callable(value) or (name in given and given[name] is value))
        }

    def _learner_data(self) -> dict[str, Any]:
        data = {}
        for name, value in self.learnt.items():
            try:
                data[name] = pack(value)
            except (TypeError, RecursionError) as error:
                raise LearnerError(
                    f"{type(self.learner).__name__} cannot rewind or save self.{name}: {error}. "
                    "Keep numbers, lists, tuples, dicts and arrays, and draw from self.rng."
                ) from None
        return data

    @classmethod
    def from_data(cls, data: dict[str, Any], maze: Maze, spec: LearnerSpec, seed: int) -> "Moment":
        moment = cls(maze, spec, settle(spec.title, spec.options, data["settings"], maze), seed)
        for name in _COUNTERS:
            setattr(moment, name, type(getattr(moment, name))(data[name]))
        words, spare = data["rng"]
        moment.rng.setstate((3, tuple(words), spare))
        moves = {n: numbered_move(n, maze) for n in {*data["current"], *data["previous"]}}
        moment.current = [moves[number] for number in data["current"]]
        moment.previous = [moves[number] for number in data["previous"]]
        for name, packed in data["learner"].items():
            value, fresh = unpack(packed, maze), getattr(moment.learner, name, None)
            if isinstance(value, dict) and isinstance(fresh, dict) and type(fresh) is not dict:
                fresh.clear()  # refilled in place, so that a defaultdict stays one
                fresh.update(value)
            else:
                setattr(moment.learner, name, value)
        return moment
