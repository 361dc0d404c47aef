"""Where a run stands at one instant: its world, its settings, its learner and its stepper."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from numpy.typing import ArrayLike

from maze_tui.learners.options import MAX_MOVES, STOP_EPSILON, Settings
from maze_tui.learners.updates import Entry
from maze_tui.training.compiled import forms
from maze_tui.training.compiled.mirror import Mirror
from maze_tui.training.compiled.sampler import ArraySampler
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.training.sampling import Sampler
from maze_tui.training.stepping import Stepper, Sweeper
from maze_tui.world.mdp import Move, World


class TrainerState:
    """A learner and the loop that drives it, as lists for Python or as arrays for compiled code."""

    def __init__(
        self, spec: LearnerSpec, world: World, settings: Settings, seed: int, user_files: set[str]
    ) -> None:
        self._spec, rng = spec, random.Random(seed)
        self.adapter = spec.instantiate(world, settings, rng, seed, user_files)
        # What it is, is read from the class: a user's learner may have attributes of any name.
        self.learner, self.learner_class = self.adapter.learner, type(self.adapter.learner)
        loop = Sweeper if self.learner_class.plans else Stepper
        self.stepper = loop(world, self.adapter.agent, rng)
        self.is_compiled = False
        self._mirror: Mirror | None = None
        self._sampled: Sequence[Entry] = ()
        self._configure(world, settings)

    def fresh(self) -> "TrainerState":
        """Return one of the same kind that has learnt nothing."""
        return TrainerState(self._spec, self.world, self.settings, 0, set())

    def _configure(self, world: World, settings: Settings) -> None:
        self.world, self.settings = world, settings
        self.signature = (self.learner_class, *map(type, settings.values()))  # of its kernel
        self.stepper.enter(world, int(settings[MAX_MOVES.name]))
        self.stepper.threshold = float(settings[STOP_EPSILON.name])

    def change(self, world: World, settings: Settings) -> None:
        """Go on in another world, or with other settings, and keep what was learnt."""
        self.use_lists()
        old, learner, stepper = self.world, self.learner, self.stepper
        with self.adapter.running():
            if self.current and not self._can_go_on_in(world):
                stepper.close_episode()
            learner.maze = world
            if settings != self.settings:
                learner.configure(settings)
                learner.reconfigured()
            if world is not old:
                learner.world_changed(old)
        self._configure(world, settings)
        stepper.changed_at = stepper.steps
        if not self.current and (world.starts != old.starts or self.learner_class.plans):
            stepper.state = stepper.first_state()

    def _can_go_on_in(self, world: World) -> bool:
        """Whether the episode under way still makes sense there."""
        if self.learner_class.plans:
            return world.states == self.world.states
        has_lost_none = all(
            set(a) <= set(b) for a, b in zip(self.world.actions, world.actions, strict=True)
        )
        return has_lost_none and self.state in world.states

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
        """Return the moves between two steps of the last two episodes, or of the last segment."""
        kept_from = self.stepper.first_kept_step
        moves: Any = self.stepper.moves[first - kept_from : last - kept_from]
        return forms.RecordedMoves(moves.copy()) if self.is_compiled else moves

    def move_field(self, field: str, first: int) -> ArrayLike:
        """Return one field of each move since step `first`."""
        moves: Any = self.stepper.moves[first - self.stepper.first_kept_step :]
        return moves[field] if self.is_compiled else [getattr(move, field) for move in moves]

    @contextmanager
    def sampling(self, entries: Sequence[Entry]) -> Iterator[None]:
        """Read `entries` after each move of the block. Call `take_samples` afterwards."""
        if entries and (entries != self._sampled or not self.is_compiled):
            self._sampled = entries
            self._make_sampler()
        self.stepper.is_sampling = bool(entries)
        try:
            yield
        finally:
            self.stepper.is_sampling = False

    def take_samples(self) -> ArrayLike:
        """Return the values of those entries, for each move in turn, until the next `play`."""
        log = self.stepper.sampler.values
        values: ArrayLike = log[:]
        del log[:]
        return values

    def _make_sampler(self) -> None:
        self._mirror = None
        if self.is_compiled:
            self.stepper.sampler = ArraySampler(self.learner, self._sampled)
        else:
            self.stepper.sampler = Sampler(self.adapter, self._sampled)

    def forget_old_moves(self) -> None:
        stepper = self.stepper
        old = stepper.previous_began - stepper.first_kept_step
        if 2 * old > len(stepper.moves):  # so that no move is shifted twice
            del stepper.moves[:old]
            stepper.first_kept_step += old

    def play(self, halt: int, until_episode: int) -> None:
        self.use_lists()
        with self.adapter.running():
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
        room = max(moves + self.steps - self.stepper.began, moves * len(self._sampled), 16_384)
        while not (self._mirror and self._mirror.make_room(room)):
            self._mirror = Mirror(self.stepper)
        return self._mirror

    def use_arrays(self) -> None:
        if not self.is_compiled:
            forms.use_arrays(self.stepper)
            self.is_compiled = True
            self._make_sampler()

    def use_lists(self) -> None:
        if self.is_compiled:
            forms.use_lists(self.stepper)
            self.is_compiled = False
            self._make_sampler()
