"""The one loop. The screen, `train`, `compare` and the library all drive a `Run`."""

import copy
import math
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from maze_tui.errors import InputError, LearnerError
from maze_tui.learners import DEFAULT_LEARNER
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option, Setting, Settings, settle
from maze_tui.learners.planner import Planner
from maze_tui.learners.spec import LearnerSpec
from maze_tui.learners.updates import Explanation, Table
from maze_tui.training.curve import Curve, telling_column
from maze_tui.training.history import History, compress, expand
from maze_tui.training.moment import Moment
from maze_tui.training.stopping import MAX_EPISODES, reason_to_stop
from maze_tui.training.timeline import ENDLESS, Fact
from maze_tui.training.verdict import Verdict, policy_table
from maze_tui.world.catalog import load_maze
from maze_tui.world.exact import Floats
from maze_tui.world.maze import ACTION_NAMES, ACTIONS, Maze
from maze_tui.world.mdp import Move

NEARBY = 500  # how far behind a rewind's target a passing checkpoint is left
SEED = Option("seed", 0, high=2**53 - 1)
EPISODES = Option("episodes", 0, high=MAX_EPISODES)


def new_seed(unlike: int | None = None) -> int:
    """Short enough to read off the screen and type."""
    seed = random.SystemRandom().randrange(10_000)
    return seed + (seed == unlike)


class Run:
    """A learner in a maze. However it is stepped, paused or rewound, a seed gives one run."""

    def __init__(
        self,
        maze: Maze | str | Path = "book",
        learner: str | type[Learner] | LearnerSpec = DEFAULT_LEARNER,
        *,
        seed: int | None = None,
        episodes: int | None = None,
        **options: Setting,
    ) -> None:
        self.maze = maze if isinstance(maze, Maze) else load_maze(maze)
        if not self.maze.shortest_route:
            raise InputError(f"{self.maze.name}: no route leads from the start to a goal")
        self.spec = LearnerSpec.of(learner, **options)
        self.seed = new_seed() if seed is None else int(SEED.parse(seed))
        self.count = None if episodes is None else int(EPISODES.parse(episodes))
        self.diverged = False  # a replay went another way than the first time
        settings = self.spec.settings_on(self.maze)
        with self.blaming_learner():
            self.now = Moment(self.maze, self.spec, settings, self.seed)
        self.history = History(gap=max(16_384, 64 * len(self.maze.states)))
        self.history.keep(0, compress(self.now.to_data()))

    @property
    def learner(self) -> Learner:
        return self.now.learner

    @property
    def steps(self) -> int:
        return self.now.steps

    @property
    def episodes(self) -> int:
        """How many are finished."""
        return self.now.episodes

    @property
    def curve(self) -> Curve:
        """After a rewind, it reaches past the present."""
        return self.history.curve

    @property
    def curve_column(self) -> str:
        """The column of the curve that shows progress best."""
        return "changes" if isinstance(self.learner, Planner) else telling_column(self.maze)

    @property
    def current_spec(self) -> LearnerSpec:
        """The learner, with each setting that now differs from its default."""
        defaults = {option.name: option.default_on(self.maze) for option in self.spec.options}
        changed = {name: now for name, now in self.now.settings.items() if now != defaults[name]}
        return LearnerSpec(self.spec.name, self.spec.kind, changed)

    @property
    def stamp(self) -> object:
        """Equal to an earlier stamp only if the run has not changed since."""
        return self.now, self.steps, self.now.settings, self.stopped_by

    @property
    def pi(self) -> Floats:
        """The judged policy: a row for each cell, in the order up, right, down, left."""
        with self.blaming_learner():
            return policy_table(self.maze, self.learner.policy)

    @property
    def title(self) -> str:
        return self.spec.title

    @property
    def facts(self) -> list[Fact]:
        changed, settings = self.current_spec.given, self.now.settings
        return [
            Fact(f"{option.symbol or option.name} {settings[option.name]}", option.name in changed)
            for option in self.spec.options
            if option.symbol or option.name in changed
        ]

    @property
    def plans(self) -> bool:
        return isinstance(self.learner, Planner)

    @property
    def frontier(self) -> int:
        return self.history.frontier

    def tables(self) -> dict[str, Table]:
        tables = self.learner.tables()
        return {self.learner.first_table: tables[self.learner.first_table], **tables}

    def explain(self, state: int) -> Explanation:
        return self.learner.explain(state)

    def verdict(self) -> Verdict:
        """The exact check of the policy as it is now."""
        pi = self.pi
        return Verdict(self.maze, lambda state: pi[state].tolist(), pi)

    @property
    def stopped_by(self) -> str | None:
        if self.count is not None:
            return "episodes" if self.now.episodes >= self.count else None
        return self.history.ending_at(self.now.steps)

    @contextmanager
    def blaming_learner(self) -> Iterator[None]:
        """For calls into the learner: a failure there names the learner's own line."""
        try:
            yield
        except (InputError, BrokenPipeError):
            raise
        except (Exception, SystemExit) as error:
            raise self.spec.blame(error) from error

    def __iter__(self) -> Iterator[Move]:
        """Run to the stop, one move at a time."""
        while not self.stopped_by:
            self.advance(1)
            yield self.now.latest[-1]

    def finish_episode(self) -> None:
        self.advance(until_episode=self.episodes + 1)

    def advance(self, moves: int = ENDLESS, until_episode: int = ENDLESS) -> None:
        """Go on for `moves`, or until `until_episode` is finished, or to the stop."""
        try:
            with self.blaming_learner():
                self._advance(self.steps + moves, until_episode)
        except (LearnerError, KeyboardInterrupt):
            # The broken move may have left the tables half changed, so replay up to it.
            last_whole = self.steps
            self._restore(last_whole)
            with suppress(Exception, SystemExit):
                self._advance(last_whole, ENDLESS)
            if self.steps == self.history.frontier:
                self.curve.cut(self.episodes)
            raise

    def _advance(self, target: int, until_episode: int) -> None:
        now, history = self.now, self.history
        until_episode = min(until_episode, ENDLESS if self.count is None else self.count)
        while now.steps < target and now.episodes < until_episode and not self.stopped_by:
            try:
                self._play(min(target, history.next_halt(now.steps)), until_episode)
            finally:
                history.frontier = max(history.frontier, now.steps)
            if now.steps in history.forks:
                now.fork(history.forks[now.steps])
            if history.wants_checkpoint(now.steps, len(now.current) + len(now.previous)):
                history.keep(now.steps, compress(now.to_data()))

    def _play(self, halt: int, until_episode: int) -> None:
        """The hot loop: episode after episode, with nothing else due before step `halt`."""
        now, learner = self.now, self.now.learner
        play: Callable[[int, Callable[[int], int]], bool] = now.walk
        choose: Callable[[int], int] = learner.choose
        steered = self.history.steered.get(now.steps)
        if isinstance(learner, Planner):
            play, choose = now.sweep, learner.back_up
        elif steered in self.maze.actions[now.state]:
            choose = lambda state: steered  # noqa: E731
        left = halt - now.steps
        while left and now.episodes < until_episode and play(left, choose):
            episode = now.current
            try:
                ending = self._learn_from(episode)
            except BaseException:
                episode.pop()  # a move counts only once all that it sets off has worked
                raise
            now.previous, now.current = episode, []
            now.episodes += 1
            now.began += len(episode)
            left = 0 if ending else halt - now.began

    def _learn_from(self, episode: list[Move]) -> str | None:
        """Close an episode. Returns why the run stops with it, if it does."""
        now, history, learner = self.now, self.history, self.now.learner
        lengths, returns, changes = history.curve
        steps = now.began + len(episode)
        change = learner.finish(episode)
        if change is None:
            change = math.nan
        if not change < now.threshold:
            now.changed_at = steps
        if now.episodes < len(lengths) and lengths[now.episodes] != len(episode):
            self.diverged = True
            history.abandon(now.began, now.episodes, self.curve_column)
        is_new = now.episodes == len(lengths)
        if is_new:
            ending = reason_to_stop(now, steps, change) if self.count is None else None
            if ending == "rule" and steps - 1 in history.steered:
                ending = None  # the user walked this episode to see what it teaches
        else:
            ending = history.ending_at(steps)
        if not (ending == "rule" and learner.settles):  # the book drops its last update
            learner.commit()
        if is_new:
            earned = 0.0
            for move in episode:
                earned += move.reward
            changes.append(change)
            returns.append(earned)
            lengths.append(len(episode))
            history.ending = ending
        return ending

    def seek(self, step: int, effort: int = ENDLESS) -> bool:
        """Go back or forward to just after `step` moves of the run, or to its stop if sooner.

        At most `effort` moves are replayed: if it returns False, call it again.
        """
        step = self._approach(step)
        is_far = self.history.latest_checkpoint(step)[0] < step - 2 * NEARBY
        halt = step - NEARBY if is_far and self.steps < step - NEARBY else step
        self.advance(min(effort, halt - self.steps))
        if self.steps == halt < step and not self.stopped_by:  # makes the next step back quick
            self.history.nearby = {halt: compress(self.now.to_data())}
            self.advance(NEARBY)
        return self.steps == step or bool(self.stopped_by)

    def seek_episode(self, episodes: int, effort: int = ENDLESS) -> bool:
        """Like `seek`, to the end of an episode. 0 is the start of the run."""
        if episodes <= self.episodes or self.episodes < len(self.curve.moves):
            self._approach(self.curve.steps_in(max(episodes, 0)))
        self.advance(effort, until_episode=episodes)
        return self.episodes >= episodes or bool(self.stopped_by)

    def _approach(self, step: int) -> int:
        """Stand at or before `step`, as near as is free. Returns it, kept within the run."""
        step = max(step, 0)
        if self.count is not None and self.count <= len(self.curve.moves):
            step = min(step, self.curve.steps_in(self.count))
        if not self.history.latest_checkpoint(step)[0] <= self.steps <= step:
            self._restore(step)
        return step

    def _restore(self, step: int) -> None:
        at, checkpoint = self.history.latest_checkpoint(step)
        with self.blaming_learner():
            self.now = Moment.from_data(expand(checkpoint), self.maze, self.spec, self.seed)
            if at in self.history.forks:
                self.now.fork(self.history.forks[at])

    def steer(self, action: int) -> None:
        """Make this move in the learner's place. It learns from the move like any other."""
        if isinstance(self.learner, Planner):
            raise InputError(f"{self.spec.title} plans from the map: it has no moves to steer")
        if action not in self.maze.actions[self.now.state]:
            way = ACTION_NAMES[action] if action in ACTIONS else repr(action)
            raise InputError(f"cannot go {way} from S{self.now.state}: there is a wall")
        self._branch()
        self.history.log(self.steps, action)
        self.advance(1)

    def play_episode(self, moves: str) -> None:
        """Steer one whole episode, written with u, r, d and l."""
        letters, episodes = "".join(moves.lower().replace(",", " ").split()), self.episodes
        for number, letter in enumerate(letters, 1):
            if letter not in "urdl":
                raise InputError(f"move {number} is {letter!r}. Write moves as u, r, d and l.")
            if self.episodes > episodes:
                raise InputError(f"the episode is over after move {number - 1} of {len(letters)}")
            try:
                self.steer("urdl".index(letter))
            except InputError as error:
                raise type(error)(f"move {number}: {error}") from None
        if self.episodes == episodes:
            raise InputError(f"the moves end at S{self.now.state}, before the goal. Add the rest.")

    def fork(self, **options: Setting) -> None:
        """Change settings from here on. What came after this moment becomes an old branch."""
        settings = settle(
            self.spec.title, self.spec.options, self.now.settings | options, self.maze
        )
        if name := self.needs_restart(settings):
            raise InputError(f"{name} only matters at the start. Begin a new run to change it.")
        self._branch()
        self.history.log(self.steps, settings)
        with self.blaming_learner():
            self.now.fork(settings)

    def needs_restart(self, settings: Settings) -> str | None:
        """The name of a changed setting that a fork cannot bring about."""
        fixed = (option.name for option in self.spec.options if option.only_at_start)
        return next((name for name in fixed if settings[name] != self.now.settings[name]), None)

    def _branch(self) -> None:
        if self.stopped_by:
            self.count = None
        if self.steps < self.history.frontier:
            self.history.abandon(self.steps, self.episodes, self.curve_column)
        self._reopen()

    def set_count(self, episodes: int | None) -> None:
        """Stop after exactly `episodes` from the run's start; with None, by the stop rule."""
        self.count = None if episodes is None else int(EPISODES.parse(episodes))
        if self.count is not None:
            self._reopen()
            if (self.episodes, len(self.now.current)) > (self.count, 0):
                self.seek_episode(self.count)

    def make_finite(self) -> None:
        """With nothing to learn there is no stop rule, so unwatched it gets one episode."""
        if self.count is None and not self.learner.learns:
            self.set_count(max(1, self.episodes + bool(self.now.current)))

    def _reopen(self) -> None:
        if self.history.ending_at(self.steps) == "rule" and self.learner.settles:
            self.learner.commit()
        self.history.ending = None

    def copy(self) -> "Run":
        """An independent run that stands at the same moment."""
        twin = copy.copy(self)
        twin.history = copy.deepcopy(self.history)
        twin.now = Moment.from_data(self.now.to_data(), self.maze, self.spec, self.seed)
        return twin


def train(
    maze: Maze | str | Path = "book",
    learner: str | type[Learner] | LearnerSpec = DEFAULT_LEARNER,
    *,
    seed: int | None = None,
    episodes: int | None = None,
    **options: Setting,
) -> Run:
    """Run to the stop, and return the finished run."""
    run = Run(maze, learner, seed=seed, episodes=episodes, **options)
    run.make_finite()
    run.advance()
    return run
