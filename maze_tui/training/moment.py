"""Where a run stands at one instant: its world, its settings, its learner and its stepper."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from maze_tui.learners.base import Learner
from maze_tui.learners.checked import Checked
from maze_tui.learners.options import MAX_MOVES, STOP_EPSILON, Settings
from maze_tui.learners.own_code import OwnCode
from maze_tui.training.compiled import forms
from maze_tui.training.compiled.mirror import Mirror
from maze_tui.training.stepping import Stepper, Sweeper
from maze_tui.world.mdp import Move, World


class Moment:
    def __init__(
        self, maze: World, kind: type[Learner] | OwnCode, settings: Settings, seed: int
    ) -> None:
        self.own_code = kind if isinstance(kind, OwnCode) else None
        # What it is, is read from the class: a user's learner may have attributes of any name.
        self.kind = kind = kind.kind if isinstance(kind, OwnCode) else kind
        rng = random.Random(seed)
        with self.calling():
            self.learner = kind(maze, rng, settings)
        player = Checked(self.learner) if self.own_code else self.learner
        self.stepper = (Sweeper if kind.plans else Stepper)(maze, player, rng)
        self.is_compiled = False
        self._mirror: Mirror | None = None
        self.adopt(maze, settings)

    def fresh(self) -> "Moment":
        return Moment(self.maze, self.kind, self.settings, 0)

    def adopt(self, maze: World, settings: Settings) -> None:
        """Without telling the learner."""
        self.maze, self.settings = maze, settings
        self.signature = (self.kind, *map(type, settings.values()))
        self.stepper.enter(maze, int(settings[MAX_MOVES.name]))
        self.stepper.threshold = float(settings[STOP_EPSILON.name])

    def change(self, maze: World, settings: Settings) -> None:
        """Go on in another world, or with other settings, and keep what was learnt."""
        self.use_lists()
        old, learner, stepper = self.maze, self.learner, self.stepper
        with self.calling():
            if self.current and not self._can_go_on_in(maze):
                stepper.close_episode()
            learner.maze = maze
            if settings != self.settings:
                learner.configure(settings)
                learner.reconfigured()
            if maze is not old:
                learner.world_changed(old)
        self.adopt(maze, settings)
        stepper.changed_at = stepper.steps
        if not self.current and (maze.starts != old.starts or self.kind.plans):
            stepper.state = stepper.first_state()

    def _can_go_on_in(self, maze: World) -> bool:
        """Whether the episode under way still makes sense there."""
        if self.kind.plans:
            return maze.states == self.maze.states
        has_lost_none = all(
            set(a) <= set(b) for a, b in zip(self.maze.actions, maze.actions, strict=True)
        )
        return has_lost_none and self.state in maze.states

    def calling(self) -> AbstractContextManager[None]:
        """For every call into the learner."""
        return self.own_code.running() if self.own_code else nullcontext()

    @contextmanager
    def looking(self) -> Iterator[None]:
        """For calls that only show the learner: what they draw must not change the run."""
        if not self.own_code:
            yield
            return
        rng, state, generators = (
            self.stepper.rng,
            self.stepper.rng.getstate(),
            self.own_code.generators,
        )
        try:
            with self.own_code.running():
                yield
        finally:
            rng.setstate(state)
            self.own_code.generators = generators

    @property
    def steps(self) -> int:
        return self.stepper.steps

    @property
    def episodes(self) -> int:
        return self.stepper.episodes

    @property
    def state(self) -> int:
        return int(self.stepper.state)

    @property
    def visits(self) -> Sequence[int]:
        visits: Any = self.stepper.visits
        return list(visits.tolist() if self.is_compiled else visits)

    @property
    def current(self) -> Sequence[Move]:
        return self.moves_between(self.stepper.began, self.steps)

    @property
    def previous(self) -> Sequence[Move]:
        return self.moves_between(self.stepper.previous_began, self.stepper.began)

    def moves_between(self, first: int, last: int) -> Sequence[Move]:
        """Steps within the last two episodes."""
        moves: Any = self.stepper.moves[
            first - self.stepper.forgotten : last - self.stepper.forgotten
        ]
        return forms.RecordedMoves(moves.copy()) if self.is_compiled else moves

    def forget_old_moves(self) -> None:
        stepper = self.stepper
        old = stepper.previous_began - stepper.forgotten
        if 2 * old > len(stepper.moves):  # so that no move is shifted twice
            del stepper.moves[:old]
            stepper.forgotten += old

    def play(self, halt: int, until_episode: int) -> None:
        self.use_lists()
        with self.calling():
            self.stepper.play(halt, until_episode)

    def play_compiled(
        self, kernel: Callable[[int, int, int], None], halt: int, until_episode: int
    ) -> None:
        mirror = self.mirror(halt - self.steps)
        mirror.push()
        try:
            kernel(mirror.address, halt, until_episode)
        finally:
            mirror.pull()

    def mirror(self, moves: int = 0) -> Mirror:
        """The stepper as compiled code sees it, with room for so many more `moves`."""
        self.use_arrays()
        # A learner may keep a number for each move of an episode.
        room = max(moves + self.steps - self.stepper.began, 16_384)
        while not (self._mirror and self._mirror.make_room(room)):
            self._mirror = Mirror(self.stepper)
        return self._mirror

    def use_arrays(self) -> None:
        if not self.is_compiled:
            forms.use_arrays(self.stepper)
            self.is_compiled = True

    def use_lists(self) -> None:
        if self.is_compiled:
            forms.use_lists(self.stepper)
            self.is_compiled, self._mirror = False, None
