"""A learner in a world. The screen, `train`, `compare` and the library all drive a `Run`."""

import copy
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.learners import DEFAULT_LEARNER
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option, Setting, Settings, resolve_settings
from maze_tui.learners.updates import Explanation, Row, Table, Update
from maze_tui.training.checkpoints import Checkpoints
from maze_tui.training.curve import Curve
from maze_tui.training.engine import COMPILED_MOVES, Engine
from maze_tui.training.evaluation.stop_rule import EPISODE_LIMIT, MAX_EPISODES, move_limit
from maze_tui.training.evaluation.verdict import Verdict, verdict_on
from maze_tui.training.history import Branch, History
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.training.live_replayer import LiveReplayer
from maze_tui.training.probes import Condition, Probe, Samples
from maze_tui.training.probing import commit_sampled, play_sampled
from maze_tui.training.run_config import RunConfig
from maze_tui.training.setting_labels import SettingLabel, setting_labels_of
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.storage.archive import Archive
from maze_tui.training.storage.run_format import archive_of
from maze_tui.training.timeline import Timeline
from maze_tui.training.trainer_state import TrainerState
from maze_tui.training.update_log import UpdateLog
from maze_tui.user_learners.muting import muted, replaced
from maze_tui.world.catalog import WorldSource, load_maze
from maze_tui.world.exact import Floats
from maze_tui.world.maze import Maze
from maze_tui.world.mdp import Move, World
from maze_tui.world.playable import check_playable

SEED = Option("seed", 0, high=2**53 - 1)
EPISODES = Option("episodes", 0, high=MAX_EPISODES)
CHANGE_STEP = Option("the move of a change", 1, low=1)


def new_seed(unlike: int | None = None) -> int:
    """Return a seed that is short enough to read off the screen and type."""
    seed = random.SystemRandom().randrange(10_000)
    return seed + (seed == unlike)


class Run(Timeline):
    """A learner in a world. However it is stepped, paused or rewound, a seed gives one run."""

    can_change = True
    seed: int

    def __init__(
        self,
        maze: WorldSource = "book",
        learner: str | type[Learner] | LearnerSpec = DEFAULT_LEARNER,
        *,
        seed: int | None = None,
        episodes: int | None = None,
        engine: str = "auto",
        changes: Mapping[int, World | str] | None = None,
        **options: Setting,
    ) -> None:
        self.first_world = _playable(maze)
        self.spec = LearnerSpec.of(learner, **options)
        self.seed = new_seed() if seed is None else int(SEED.parse(seed))
        self.count = None if episodes is None else int(EPISODES.parse(episodes))
        config = RunConfig(self.first_world, self.spec, self.seed)
        planned = {int(CHANGE_STEP.parse(at)): _playable(to) for at, to in (changes or {}).items()}
        for world in planned.values():
            self._check_fits(config.discounted(world, config.settings))
        history, checkpoints = History(changes=planned), Checkpoints(self.first_world)
        replayer = LiveReplayer(config, history, checkpoints, Engine(engine))
        replayer.trainer, replayer.may_stop = config.new_trainer(), self.count is None
        self._attach(replayer)

    def _attach(self, replayer: LiveReplayer) -> None:
        self.replayer, self.engine, self._log = replayer, replayer.engine, UpdateLog(replayer)
        self._verdict: Verdict | None = None

    def copy(self) -> "Run":
        """Return an independent run that stands at the same step."""
        self.recover()
        twin = copy.copy(self)
        twin._attach(self.replayer.copy())
        return twin

    def lookahead(self) -> "Run | None":
        return self.copy() if self.position.adapter.can_checkpoint else None

    def work_in_slices(self) -> None:
        """Compile in the background, and leave it to the caller to `recover` from an error."""
        self.engine.in_background, self.replayer.recovers_at_once = True, False

    def to_archive(self) -> Archive:
        return archive_of(self.replayer, self.count, self.stopped_by)

    # What it is

    @property
    def title(self) -> str:
        return self.spec.title

    @property
    def maze(self) -> World:
        return self.position.world

    @property
    def learner_class(self) -> type[Learner]:
        return self.spec.learner_class

    @property
    def user_files(self) -> set[str]:
        return self.replayer.config.user_files

    @property
    def settings(self) -> Settings:
        return dict(self.position.settings)

    @property
    def setting_labels(self) -> list[SettingLabel]:
        return setting_labels_of(self.spec.options, self.settings, self.current_spec.given)

    @property
    def current_spec(self) -> LearnerSpec:
        """The learner, with each setting that now differs from its default."""
        return self.spec.with_settings(self.settings, self.first_world)

    @property
    def stop_threshold(self) -> float | None:
        return self.position.stepper.threshold if self.learner_class.settles else None

    # Where it stands

    @property
    def position(self) -> TrainerState:
        return self.replayer.trainer

    @property
    def history(self) -> History:
        return self.replayer.history

    @property
    def steps(self) -> int:
        return self.replayer.steps

    @property
    def episodes(self) -> int:
        return self.replayer.episodes

    @property
    def frontier(self) -> int:
        return max(self.history.frontier, self.steps)

    @property
    def curve(self) -> Curve:
        return self.history.curve

    @property
    def branches(self) -> list[Branch]:
        return self.history.branches

    @property
    def changes(self) -> dict[int, World]:
        return dict(self.history.changes)

    @property
    def event_episodes(self) -> list[int]:
        steps = self.history.config_changes(self.steps)
        return [self.curve.episodes_by(step) for step in steps if step]

    @property
    def is_steered(self) -> bool:
        return self.steps - 1 in self.history.steered

    @property
    def stopped_by(self) -> str | None:
        if self.count is not None:
            return "episodes" if self.episodes >= self.count else None
        return self.history.ending_at(self.steps)

    @property
    def needed(self) -> tuple[int, int] | None:
        """The episodes and moves after which it stayed solved, once it has stopped by its rule."""
        rule = self.replayer.rule
        return (rule.since_episode, rule.since_step) if self.stopped_by == "rule" else None

    @property
    def share_of_limit(self) -> float:
        rule = self.replayer.rule
        episodes, steps = self.episodes - rule.first_episode, self.steps - rule.first_step
        return min(1.0, max(0.0, episodes / EPISODE_LIMIT, steps / move_limit(self.first_world)))

    @property
    def diverged(self) -> bool:
        """Whether a replay has gone another way than the first time, and begun a new branch."""
        return bool(self.replayer.diverged)

    @property
    def needs_recovery(self) -> bool:
        return self.replayer.pending_step is not None

    @property
    def cache_key(self) -> object:
        return self.replayer, self.replayer.revision, self.steps, self.stopped_by

    # What it has learnt

    @property
    def learner(self) -> Learner:
        """The learner. Its tables are lists, whichever engine has run."""
        self.position.use_lists()
        return self.position.learner

    @property
    def pi(self) -> Floats:
        """π, or a value learner's greedy policy: a row for each cell, a column for each action."""
        return self.verdict().pi.copy()

    def verdict(self) -> Verdict:
        self._verdict = verdict_on(self.position, unless_as=self._verdict)
        return self._verdict

    def tables(self) -> dict[str, Table]:
        latest = self._log.recent.latest
        tables = self.position.adapter.safe_tables()
        return {name: _with_before(name, table, latest) for name, table in tables.items()}

    def prepare_updates(self, max_steps: int = UNLIMITED) -> bool:
        return self.recover(max_steps) and self._log.prepare(max_steps)

    def last_update(self) -> Sequence[Update]:
        """Return what the latest move that wrote anything wrote."""
        self.prepare_updates()
        return self._log.recent.latest

    def updates(self) -> Sequence[Update]:
        return [update for update in self.last_update() if update.step == self.steps]

    def explain(self, state: int) -> Explanation:
        self.prepare_updates()
        learner, adapter = self.position.learner, self.position.adapter
        with replaced(learner, "_recent_updates", self._log.recent), adapter.inspecting():
            return learner.explain(state)

    def caution(self) -> str:
        with self.position.adapter.inspecting():
            return self.position.learner.caution()

    def advice(self) -> str:
        with self.position.adapter.inspecting():
            return self.position.learner.advice()

    # Going forward and back

    def __iter__(self) -> Iterator[Move]:
        """Run to the stop, one move at a time."""
        while not self.stopped_by:
            self.advance(1)
            yield self.position.moves_between(self.steps - 1, self.steps)[0]

    @property
    def _last_episode(self) -> int:
        return UNLIMITED if self.count is None else self.count

    def finish_episode(self) -> None:
        self.advance(until_episode=self.episodes + 1)

    def advance(self, moves: int = UNLIMITED, until_episode: int = UNLIMITED) -> None:
        self.recover()
        replayer, target = self.replayer, min(self.steps + moves, UNLIMITED)
        until_episode = min(until_episode, self._last_episode)
        with replayer.recoverable():
            self._log.follow(target, until_episode)
            if moves > 1:
                replayer.checkpoints.keep_recent_if_due(replayer.trainer)
            replayer.advance(target, until_episode)

    def seek(self, step: int, max_steps: int = UNLIMITED) -> bool:
        if not self.recover(max_steps):
            return False
        step = max(step, 0)
        if self._last_episode <= len(self.curve.moves):
            step = min(step, self.curve.steps_in(self._last_episode))
        known = min(step, self.history.frontier)
        if step == self.steps + 1 or known <= self.steps <= step:
            self.advance(min(max_steps, step - self.steps))
        else:
            with self.replayer.recoverable():
                self.replayer.seek(known, max_steps)
            if self.steps == known and max_steps == UNLIMITED:
                self.advance(step - known)
        return self.steps == step or (self.steps >= known and bool(self.stopped_by))

    def seek_episode(self, episodes: int, max_steps: int = UNLIMITED) -> bool:
        if not self.recover(max_steps):
            return False
        episodes = max(0, min(episodes, self._last_episode))
        known = min(episodes, len(self.curve.moves))
        step = self.curve.steps_in(known)
        is_past = self.episodes >= episodes and self.steps > step
        if is_past or self.episodes < known - 1:
            with self.replayer.recoverable():
                self.replayer.seek(step, max_steps, known or UNLIMITED)
            if max_steps < UNLIMITED:
                return self.episodes >= episodes
        self.advance(max_steps, until_episode=episodes)
        return self.episodes >= episodes or bool(self.stopped_by)

    def recover(self, max_steps: int = UNLIMITED) -> bool:
        return self.replayer.recover(max_steps)

    def sample(self, probes: Collection[Probe], first: int, last: int, max_steps: int) -> Samples:
        if self.recover(max_steps):
            with self.replayer.spare(first) as spare, muted():
                if spare.seek(first, max_steps):
                    samples = play_sampled(spare, probes, last, max_steps, UNLIMITED)
                    commit_sampled(spare, samples)
                    return samples
        return Samples(first, first, {})

    def look_for(self, condition: Condition, max_steps: int) -> int | None:
        if not self.recover(max_steps):
            return None
        replayer, trainer = self.replayer, self.position
        # Moves past the answer are taken back, which needs a checkpoint.
        count = min(max_steps, COMPILED_MOVES) if trainer.adapter.can_checkpoint else 1
        with replayer.recoverable():
            replayer.checkpoints.keep_recent_if_due(trainer)
            target = self.steps + count
            samples = play_sampled(replayer, condition.probes, target, count, self._last_episode)
            matches = condition.steps_in(samples)
            if len(matches) and matches[0] < samples.last:
                replayer.restore(int(matches[0]))
                return int(matches[0])
            commit_sampled(replayer, samples)
        return self.steps if len(condition.steps_in(samples.of_last_move())) else None

    # Changing its course

    def steer(self, action: int) -> None:
        """Make this move in the learner's place. It learns from the move like any other."""
        self.recover()
        names, state = self.maze.action_names, self.position.state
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
                _(
                    "the moves end at S{state}, before the goal. Add the rest.",
                    state=self.position.state,
                )
            )

    def fork(self, **options: Setting) -> None:
        """Change settings from here on. What came after this step becomes an old branch."""
        self.recover()
        given = LearnerSpec.of(replace(self.spec, given=self.settings), **options).given
        settings = resolve_settings(self.title, self.spec.options, given, self.maze)
        if name := self.needs_restart(settings):
            raise InputError(
                _("{name} only matters at the start. Begin a new run to change it.", name=name)
            )
        self.position.adapter.check_settings(settings)
        for world in self.history.changes.values():
            self.replayer.config.discounted(world, settings)
        self._branch()
        self.history.forks[self.steps] = settings
        self.replayer.apply_config_change()

    def change_world(self, maze: WorldSource) -> None:
        """Go on in another world of the same size, and keep what was learnt."""
        self.recover()
        world = _playable(maze)
        self._check_fits(self.replayer.config.discounted(world, self.settings))
        self._branch()
        self.history.changes[self.steps] = world
        self.replayer.apply_config_change()

    def _check_fits(self, world: World) -> None:
        first = self.first_world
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
        return next(
            (name for name in fixed if settings[name] != self.position.settings[name]), None
        )

    def _branch(self) -> None:
        if self.stopped_by:
            self.count, self.replayer.may_stop = None, True
        if self.position.steps < self.history.frontier:
            self.replayer.abandon_future(self.episodes)
        self.replayer.set_ending(None)

    def set_count(self, episodes: int | None) -> None:
        """Stop after exactly `episodes` from the run's start; with None, by the stop rule."""
        self.count = None if episodes is None else int(EPISODES.parse(episodes))
        self.recover()
        self.replayer.allow_stop(self.count is None)
        if self.count is not None and (self.episodes, len(self.position.current)) > (self.count, 0):
            self.seek_episode(self.count)

    def make_finite(self) -> None:
        """Give a learner that learns nothing, and so has no stop rule, one episode."""
        if self.count is None and not self.spec.learner_class.learns:
            self.set_count(max(1, self.episodes + bool(self.position.current)))


def _with_before(name: str, table: Table, updates: Sequence[Update]) -> Table:
    """Return `table` with its rows as they were before `updates`, which ▲▼ are drawn from."""
    written: dict[int, dict[int, float]] = {}
    for update in updates:
        if update.table == name:
            written.setdefault(update.state, {}).setdefault(update.action, update.before)

    def before(state: int) -> Row | None:
        old = written.get(state)
        return [old.get(at, now) for at, now in enumerate(table.row(state))] if old else None

    return replace(table, before=before)


def _playable(maze: WorldSource) -> World:
    if not isinstance(maze, World):
        return load_maze(maze)
    if isinstance(maze, Maze):
        check_playable(maze)
    return maze


def train(
    maze: WorldSource = "book",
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
    with replaced(run.replayer, "recovers_at_once", False):  # nobody would get the run
        run.advance()
    return run
