"""A learner in a world. The screen, `train`, `compare` and the library all drive a `Run`."""

import copy
import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.learners import DEFAULT_LEARNER
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option, Setting, Settings, settle
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.checkpoints import Checkpoint, Checkpoints
from maze_tui.training.engine import Engine
from maze_tui.training.history import History
from maze_tui.training.judging.stopping import MAX_EPISODES, StopRule
from maze_tui.training.origin import Origin
from maze_tui.training.playhead import Playhead
from maze_tui.training.run_state import RunState
from maze_tui.training.timeline import ENDLESS
from maze_tui.world.catalog import load_maze
from maze_tui.world.maze import Maze
from maze_tui.world.mdp import Move, World
from maze_tui.world.playable import check_playable

SEED = Option("seed", 0, high=2**53 - 1)
EPISODES = Option("episodes", 0, high=MAX_EPISODES)
CHANGE_STEP = Option("the move of a change", 1, low=1)


def new_seed(unlike: int | None = None) -> int:
    """Short enough to read off the screen and type."""
    seed = random.SystemRandom().randrange(10_000)
    return seed + (seed == unlike)


class Run(RunState):
    """However it is stepped, paused or rewound, a seed gives one run."""

    def __init__(
        self,
        maze: World | str | Path = "book",
        learner: str | type[Learner] | LearnerSpec = DEFAULT_LEARNER,
        *,
        seed: int | None = None,
        episodes: int | None = None,
        engine: str = "auto",
        changes: Mapping[int, World | str] | None = None,
        **options: Setting,
    ) -> None:
        self.first_maze = _playable(maze)
        self.spec = LearnerSpec.of(learner, **options)
        self.seed = new_seed() if seed is None else int(SEED.parse(seed))
        self.count = None if episodes is None else int(EPISODES.parse(episodes))
        origin = Origin(self.first_maze, self.spec, self.seed)
        planned = {int(CHANGE_STEP.parse(at)): _playable(to) for at, to in (changes or {}).items()}
        for world in planned.values():
            self._check_fits(origin.discounted(world, origin.settings))
        history, checkpoints = History(changes=planned), Checkpoints(self.first_maze)
        self.attach(Playhead(origin, history, checkpoints, Engine(engine), StopRule()))
        self.playhead.stand_at(None)

    def copy(self) -> "Run":
        """An independent run that stands at the same moment."""
        old, twin = self.playhead, copy.copy(self)
        checkpoints, rule = old.checkpoints.copy(), copy.copy(old.rule)
        if self.spec.is_built_in:
            checkpoints.keep_passing(Checkpoint.of(self.now))
        origin = old.origin.apart()
        twin.spec = origin.spec
        twin.attach(Playhead(origin, old.history.copy(), checkpoints, copy.copy(old.engine), rule))
        twin.playhead.due_at = self.steps
        return twin

    # Going forward and back

    def __iter__(self) -> Iterator[Move]:
        """Run to the stop, one move at a time."""
        while not self.stopped_by:
            self.advance(1)
            yield self.now.moves_between(self.steps - 1, self.steps)[0]

    def finish_episode(self) -> None:
        self.advance(until_episode=self.episodes + 1)

    def advance(self, moves: int = ENDLESS, until_episode: int = ENDLESS) -> None:
        """Go on for `moves`, or until `until_episode` is finished, or to the stop."""
        playhead, target = self.playhead, min(self.steps + moves, ENDLESS)
        until_episode = min(until_episode, ENDLESS if self.count is None else self.count)
        if self._journal.can_follow(target):
            self._journal.follow(target, until_episode)
        elif moves > 1:
            playhead.keep_passing_if_due()
        playhead.advance(target, until_episode)

    def seek(self, step: int, effort: int = ENDLESS) -> bool:
        """Go back or forward to just after `step` moves of the run, or to its stop if sooner.

        At most `effort` moves are replayed: if it returns False, call it again.
        """
        step = max(step, 0)
        if self.count is not None and self.count <= len(self.curve.moves):
            step = min(step, self.curve.steps_in(self.count))
        known = min(step, self.history.frontier)
        if step == self.steps + 1 or known <= self.steps <= step:
            self.advance(min(effort, step - self.steps))
        else:
            self.playhead.replay(known, effort)
            if self.steps == known and effort == ENDLESS:
                self.advance(step - known)
        return self.steps == step or (self.steps >= known and bool(self.stopped_by))

    def seek_episode(self, episodes: int, effort: int = ENDLESS) -> bool:
        """Like `seek`, to the end of an episode. 0 is the start of the run."""
        episodes = max(0, min(episodes, ENDLESS if self.count is None else self.count))
        known = min(episodes, len(self.curve.moves))
        if self.episodes < known - 1 or (self.episodes, self.steps) > (
            episodes,
            self.curve.steps_in(known),
        ):
            self.playhead.replay(self.curve.steps_in(known), effort, known or ENDLESS)
            if effort < ENDLESS:
                return self.episodes >= episodes
        self.advance(effort, until_episode=episodes)
        return self.episodes >= episodes or bool(self.stopped_by)

    # Changing its course

    def steer(self, action: int) -> None:
        """Make this move in the learner's place. It learns from the move like any other."""
        names, state = self.maze.action_names, self.now.state
        if self.plans:
            raise InputError(
                _("{learner} plans from the map: it has no moves to steer", learner=self.title)
            )
        if action not in self.maze.actions[state]:
            way = _(names[action]) if action in range(len(names)) else repr(action)
            raise InputError(
                _("cannot go {way} from S{state}: there is a wall", way=way, state=state)
            )
        self._branch()
        self.history.steered[self.steps] = int(action)
        self.history.events_changed()
        self.advance(1)

    def play_episode(self, moves: str) -> None:
        """Steer one whole episode, written with the first letter of each action."""
        letters, episodes = "".join(moves.lower().replace(",", " ").split()), self.episodes
        initials = [name[0].lower() for name in self.maze.action_names]
        for number, letter in enumerate(letters, 1):
            if letter not in initials:
                raise InputError(
                    _(
                        "move {number} is {letter!r}. Write moves as {letters}.",
                        number=number,
                        letter=letter,
                        letters=", ".join(initials),
                    )
                )
            if self.episodes > episodes:
                raise InputError(
                    _(
                        "the episode is over after move {number} of {count}",
                        number=number - 1,
                        count=len(letters),
                    )
                )
            try:
                self.steer(initials.index(letter))
            except InputError as error:
                raise type(error)(_("move {number}: {error}", number=number, error=error)) from None
        if self.episodes == episodes:
            raise InputError(
                _("the moves end at S{state}, before the goal. Add the rest.", state=self.now.state)
            )

    def fork(self, **options: Setting) -> None:
        """Change settings from here on. What came after this moment becomes an old branch."""
        given = LearnerSpec.of(replace(self.spec, given=self.settings), **options).given
        settings = settle(self.title, self.spec.options, given, self.maze)
        if name := self.needs_restart(settings):
            raise InputError(
                _("{name} only matters at the start. Begin a new run to change it.", name=name)
            )
        if self.spec.is_built_in:
            copy.copy(self.now.learner).configure(settings)  # it may refuse them
        for world in self.history.changes.values():
            self.playhead.origin.discounted(world, settings)
        self._branch()
        self.history.forks[self.steps] = settings
        self.playhead.turn()

    def change_world(self, maze: World | str | Path) -> None:
        """Go on in another world of the same size, and keep what was learnt."""
        world = _playable(maze)
        self._check_fits(self.playhead.origin.discounted(world, self.settings))
        self._branch()
        self.history.changes[self.steps] = world
        self.playhead.turn()

    def _check_fits(self, world: World) -> None:
        first = self.first_maze
        shapes = [(w.cells, w.action_names, getattr(w, "cols", None)) for w in (first, world)]
        if shapes[0] != shapes[1]:
            raise InputError(
                _(
                    "{new} cannot take the place of {old}: it needs the same size and actions",
                    new=world.name,
                    old=first.name,
                )
            )

    def needs_restart(self, settings: Settings) -> str | None:
        """The name of a changed setting that a fork cannot bring about."""
        fixed = (option.name for option in self.spec.options if option.only_at_start)
        return next((name for name in fixed if settings[name] != self.now.settings[name]), None)

    def _branch(self) -> None:
        if self.stopped_by:
            self.count, self.playhead.may_stop = None, True
        if self.now.steps < self.history.frontier:
            self.playhead.abandon_future(self.episodes)
        self.playhead.set_ending(None)

    def set_count(self, episodes: int | None) -> None:
        """Stop after exactly `episodes` from the run's start; with None, by the stop rule."""
        self.count = None if episodes is None else int(EPISODES.parse(episodes))
        self.playhead.allow_stop(self.count is None)
        if self.count is not None and (self.episodes, len(self.now.current)) > (self.count, 0):
            self.seek_episode(self.count)

    def make_finite(self) -> None:
        """With nothing to learn there is no stop rule, so unwatched it gets one episode."""
        if self.count is None and not self.spec.kind.learns:
            self.set_count(max(1, self.episodes + bool(self.now.current)))


def _playable(maze: World | str | Path) -> World:
    if not isinstance(maze, World):
        return load_maze(maze)
    if isinstance(maze, Maze):
        check_playable(maze)
    return maze


def train(
    maze: World | str | Path = "book",
    learner: str | type[Learner] | LearnerSpec = DEFAULT_LEARNER,
    *,
    seed: int | None = None,
    episodes: int | None = None,
    engine: str = "auto",
    changes: Mapping[int, World | str] | None = None,
    **options: Setting,
) -> Run:
    """Run to the stop, and return the finished run."""
    run = Run(
        maze, learner, seed=seed, episodes=episodes, engine=engine, changes=changes, **options
    )
    run.make_finite()
    run.advance()
    return run
