"""One contender on one seed: the job that a study's workers do."""

import inspect
import math
import pickle
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from maze_tui.errors import InputError
from maze_tui.language import chosen, english, set_language
from maze_tui.learners.options import GAMMA, Settings
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.curve import Curve, even_edges, telling_column
from maze_tui.training.engine import take_hint
from maze_tui.training.facts import facts_of
from maze_tui.training.judging.stopping import HELD_EPISODES
from maze_tui.training.own.sandbox import restoring
from maze_tui.training.report import is_solved
from maze_tui.training.run import Run
from maze_tui.training.studies.contender import Contender
from maze_tui.training.studies.workers import watched_files
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World

CURVE_POINTS = 50


class Trial(NamedTuple):
    seed: int
    solved: bool
    episodes_needed: int | None  # until the solved stretch that met the stop rule began
    moves_needed: int | None
    value: float  # of the greedy policy, or of π
    optimal_value: float
    acting_value: float | None  # of a value learner, exploring as it does
    best_acting_value: float | None
    shortfall: float  # of the policy that is judged, from the best of its kind
    finishes: bool  # whether its policy is sure to end an episode, where one can end
    mean_return: float | None  # over all its episodes; a planner has none
    mean_moves: float | None
    points: Floats  # the learning curve, averaged between the study's `curve_edges`

    @property
    def gap(self) -> float:
        return max(0.0, self.optimal_value - self.value)


class Worded(NamedTuple):
    """A text from a worker. JSON and CSV need it in English, whatever the user reads."""

    local: str
    english: str

    def __str__(self) -> str:
        return self.english if chosen() == "en" else self.local


class Profile(NamedTuple):
    """What a contender is, whatever the seed."""

    settings: Settings
    facts: list[Worded]  # what the user or the maze chose, unless its name shows it
    gamma: float
    plans: bool
    judged_as_acting: bool


class Finished(NamedTuple):
    trial: Trial
    profile: Profile
    curve: Curve | None  # only where all runs have the same length
    hint: str


class Refused(NamedTuple):
    reason: Worded
    was_loaded: bool

    @classmethod
    def of(cls, reason: str, was_loaded: bool) -> "Refused":
        return cls(Worded(reason, reason), was_loaded)


def curve_edges(episodes: int, is_fixed: bool) -> list[int]:
    """Even bins for a fixed count. Otherwise they widen, as runs end at all scales."""
    if is_fixed:
        return even_edges(episodes, CURVE_POINTS)
    edges = [0]
    while (edge := edges[-1] + 1 + edges[-1] // 8) <= episodes:
        edges.append(edge)
    return edges


@dataclass(frozen=True)
class Conditions:
    """What all the runs of a study share."""

    maze: World
    episodes: int | None
    changes: dict[int, World]
    engine: str

    def new_run(self, spec: LearnerSpec, seed: int) -> Run:
        run = Run(
            self.maze,
            spec,
            seed=seed,
            episodes=self.episodes,
            engine=self.engine,
            changes=self.changes,
        )
        run.make_finite()
        return run


@dataclass
class TrialRunner:
    """Is sent to each worker once. Contenders are pickled apart, so that each fails alone."""

    conditions: Conditions
    pickled: list[bytes]
    language: str
    _loaded: dict[int, tuple[Contender, LearnerSpec]] = field(default_factory=dict)

    def __call__(self, job: tuple[int, int]) -> Finished | Refused:
        set_language(self.language)
        result = self._try(*job)
        if isinstance(result, Refused) and self.language != "en":
            with english():  # a seed gives one run, so it fails again in the same way
                again = self._try(*job)
            if isinstance(again, Refused):
                return result._replace(reason=Worded(result.reason.local, again.reason.english))
        return result

    def _try(self, index: int, seed: int) -> Finished | Refused:
        try:
            contender, spec = self._loaded[index] = self._loaded.get(index) or self._load(index)
        except InputError as error:
            return Refused.of(str(error), was_loaded=False)
        try:
            with restoring(spec):
                run = self.conditions.new_run(spec, seed)
                watched_files.update(run.own_files)
                return self._judge(contender, run, _play(run))
        except (InputError, KeyboardInterrupt) as error:
            return Refused.of(str(error) or type(error).__name__, was_loaded=True)

    def _load(self, index: int) -> tuple[Contender, LearnerSpec]:
        try:
            contender: Contender = pickle.loads(self.pickled[index])
        except Exception as error:  # unpickling a user's class runs their imports
            raise InputError(f"{type(error).__name__}: {error}") from error
        if contender.file:
            watched_files.add(str(contender.file))
        spec = contender.spec()
        spec.settings_on(self.conditions.maze)
        if not spec.is_built_in:
            methods = filter(inspect.isfunction, vars(spec.kind).values())
            watched_files.update(method.__code__.co_filename for method in methods)
        return contender, spec

    def _judge(self, contender: Contender, run: Run, needed: tuple[int, int] | None) -> Finished:
        verdict, is_fixed = run.verdict(), bool(self.conditions.episodes)
        curve = run.curve
        episodes_needed, moves_needed = needed or (None, None)
        walks = run.episodes and not run.plans
        trial = Trial(
            seed=run.seed,
            solved=bool(is_solved(run, verdict)),
            episodes_needed=episodes_needed,
            moves_needed=moves_needed,
            value=verdict.value,
            optimal_value=verdict.optimal_value,
            acting_value=verdict.acting_value,
            best_acting_value=verdict.best_acting_value,
            shortfall=verdict.best_value - verdict.judged_value,
            finishes=bool(run.maze.horizon) or math.isfinite(verdict.expected_steps),
            mean_return=float(np.mean(curve.returns, dtype=float)) if walks else None,
            mean_moves=float(np.mean(curve.moves)) if walks else None,
            points=curve.means(
                telling_column(self.conditions.maze), curve_edges(run.episodes, is_fixed)
            ),
        )
        options = [each for each in run.spec.options if each.name != GAMMA.name]  # it has a field
        unnamed = facts_of(contender.unnamed(options), run.settings, given={})
        with english():
            in_english = facts_of(contender.unnamed(options), run.settings, given={})
        facts = [
            Worded(fact.text, other.text)
            for fact, other in zip(unnamed, in_english, strict=True)
            if fact.is_unusual
        ]
        profile = Profile(run.settings, facts, run.maze.gamma, run.plans, verdict.judged_as_acting)
        return Finished(trial, profile, curve if is_fixed else None, take_hint())


def _play(run: Run) -> tuple[int, int] | None:
    """Returns what it needed. A run with a count makes no checks, so the count is set last."""
    count, learner, needed = run.count, run.spec.kind, None
    if count and learner.learns and (count > HELD_EPISODES or learner.settles or learner.plans):
        run.set_count(None)
        run.advance(until_episode=count)
        needed = run.needed
        run.set_count(count)
    run.advance()
    return needed or run.needed
