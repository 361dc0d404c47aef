"""One contender on one seed: the job that a study's workers do."""

import math
import pickle
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from maze_tui.errors import InputError
from maze_tui.language import chosen, english, set_language
from maze_tui.learners.options import GAMMA, Settings
from maze_tui.studies.contender import Contender
from maze_tui.studies.workers import watched_files
from maze_tui.training.curve import Curve, even_edges, metric_column
from maze_tui.training.engine import take_hint
from maze_tui.training.evaluation.stop_rule import HELD_EPISODES
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.training.report import is_solved
from maze_tui.training.run import Run
from maze_tui.training.setting_labels import setting_labels_of
from maze_tui.user_learners.sources import files_of
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World

CURVE_POINTS = 50


class Trial(NamedTuple):
    """The figures of one finished run."""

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


class LocalizedText(NamedTuple):
    """A text from a worker. JSON and CSV need it in English, whatever the user reads."""

    local: str
    english: str

    def __str__(self) -> str:
        return self.english if chosen() == "en" else self.local


class ContenderProfile(NamedTuple):
    """What a contender is, whatever the seed."""

    settings: Settings
    setting_labels: list[LocalizedText]  # what the user or the maze chose, unless its name shows it
    gamma: float
    plans: bool
    judged_as_acting: bool


class TrialResult(NamedTuple):
    """What a worker sends back from a run that finished."""

    trial: Trial
    profile: ContenderProfile
    curve: Curve | None  # only where all runs have the same length
    hint: str


class TrialError(NamedTuple):
    """What a worker sends back from a run that failed, or a learner that did not load."""

    reason: LocalizedText
    was_loaded: bool

    @classmethod
    def of(cls, reason: str, was_loaded: bool) -> "TrialError":
        return cls(LocalizedText(reason, reason), was_loaded)


def curve_edges(episodes: int, is_fixed: bool) -> list[int]:
    """Return the bins' edges: even for a fixed count, and otherwise ever wider."""
    if is_fixed:
        return even_edges(episodes, CURVE_POINTS)
    edges = [0]
    while (edge := edges[-1] + 1 + edges[-1] // 8) <= episodes:
        edges.append(edge)
    return edges


@dataclass(frozen=True)
class StudyConfig:
    """What all the runs of a study share."""

    world: World
    episodes: int | None
    changes: dict[int, World]
    engine: str

    def new_run(self, spec: LearnerSpec, seed: int) -> Run:
        run = Run(
            self.world,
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
    """The function that each worker gets. Contenders are pickled apart, to fail alone."""

    config: StudyConfig
    pickled: list[bytes]
    language: str
    _loaded: dict[int, tuple[Contender, LearnerSpec]] = field(default_factory=dict)

    def __call__(self, job: tuple[int, int]) -> TrialResult | TrialError:
        set_language(self.language)
        result = self._try(*job)
        if isinstance(result, TrialError) and self.language != "en":
            with english():  # a seed gives one run, so it fails again in the same way
                again = self._try(*job)
            if isinstance(again, TrialError):
                return result._replace(
                    reason=LocalizedText(result.reason.local, again.reason.english)
                )
        return result

    def _try(self, index: int, seed: int) -> TrialResult | TrialError:
        try:
            contender, spec = self._loaded[index] = self._loaded.get(index) or self._load(index)
        except InputError as error:
            return TrialError.of(str(error), was_loaded=False)
        try:
            run = self.config.new_run(spec, seed)
            run.replayer.recovers_at_once = False  # a run that fails is not used again
            watched_files.update(run.user_files)
            return self._judge(contender, run, _play(run))
        except (InputError, KeyboardInterrupt) as error:
            return TrialError.of(str(error) or type(error).__name__, was_loaded=True)

    def _load(self, index: int) -> tuple[Contender, LearnerSpec]:
        try:
            contender: Contender = pickle.loads(self.pickled[index])
        except Exception as error:  # unpickling a user's class runs their imports
            raise InputError(f"{type(error).__name__}: {error}") from error
        if contender.file:
            watched_files.add(str(contender.file))
        spec = contender.spec()
        spec.settings_on(self.config.world)
        watched_files.update(files_of(spec.learner_class))
        return contender, spec.isolated()  # so that nothing leaks from one seed into the next

    def _judge(self, contender: Contender, run: Run, needed: tuple[int, int] | None) -> TrialResult:
        verdict, is_fixed = run.verdict(), bool(self.config.episodes)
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
                metric_column(self.config.world), curve_edges(run.episodes, is_fixed)
            ),
        )
        options = [each for each in run.spec.options if each.name != GAMMA.name]  # it has a field
        unnamed = setting_labels_of(contender.unnamed(options), run.settings, given={})
        with english():
            in_english = setting_labels_of(contender.unnamed(options), run.settings, given={})
        setting_labels = [
            LocalizedText(label.text, other.text)
            for label, other in zip(unnamed, in_english, strict=True)
            if label.is_unusual
        ]
        profile = ContenderProfile(
            run.settings, setting_labels, run.maze.gamma, run.plans, verdict.judged_as_acting
        )
        return TrialResult(trial, profile, curve if is_fixed else None, take_hint())


def _play(run: Run) -> tuple[int, int] | None:
    """Returns what it needed. A run with a count makes no checks, so the count is set last."""
    count, learner, needed = run.count, run.spec.learner_class, None
    if count and learner.learns and (count > HELD_EPISODES or learner.settles or learner.plans):
        run.set_count(None)
        run.advance(until_episode=count)
        needed = run.needed
        run.set_count(count)
    run.advance()
    return needed or run.needed
