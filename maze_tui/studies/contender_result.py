"""How one contender has done over its seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from maze_tui.language import _
from maze_tui.studies.contender import Contender
from maze_tui.studies.trial import ContenderProfile, Trial, TrialError, TrialResult, curve_edges
from maze_tui.studies.workers import WorkerDied, WorkerHung
from maze_tui.training.evaluation.stop_rule import MAX_EPISODES
from maze_tui.training.report import finite
from maze_tui.world.exact import Floats

LATE_SHARE = 5  # the last fifth of the episodes
SPREADS = (
    "episodes_needed",
    "moves_needed",
    "gap",
    "value",
    "optimal_value",
    "acting_value",
    "best_acting_value",
)


class Band(NamedTuple):
    """The quartiles, over seeds, of a learning curve."""

    episodes: list[int]
    low: Floats
    median: Floats
    high: Floats


def quartiles(table: Floats) -> Floats:
    """Return each column's, without NaNs. Unlike np.nanquantile, it is quick and takes infinity."""
    table = np.sort(table, axis=0)  # NaNs go last
    places = np.outer([0.25, 0.5, 0.75], (~np.isnan(table)).sum(axis=0) - 1)
    below, above = (
        np.take_along_axis(table, rounded(places).astype(int), axis=0)
        for rounded in (np.floor, np.ceil)
    )
    with np.errstate(invalid="ignore"):
        between = below + (above - below) * (places % 1)
    return np.where(np.isinf(below) | (below == above), below, between)


@dataclass
class ContenderResult:
    """A contender's trials. They count in the order of their seeds, whichever ends first."""

    contender: Contender
    seeds: range
    episodes: int | None
    trials: list[Trial] = field(default_factory=list)
    profile: ContenderProfile | None = None
    failure: TrialError | WorkerDied | WorkerHung | None = None

    def __post_init__(self) -> None:
        self.end_seed = self.seeds.stop  # or the first on which it failed
        self._early: dict[int, TrialResult] = {}
        self._totals: Floats | None = None  # of the moves and the return of each episode

    @property
    def name(self) -> str:
        return self.contender.name

    def add(self, finished: TrialResult) -> None:
        self._early[finished.trial.seed] = finished
        while (seed := self.seeds.start + len(self.trials)) in self._early:
            self._count(self._early.pop(seed))

    def fail(self, seed: int, failure: TrialError | WorkerDied | WorkerHung) -> None:
        if seed < self.end_seed:
            self.end_seed, self.failure = seed, failure

    def close(self) -> None:
        """Count the trials that wait for an earlier seed, since no more will come."""
        for seed in sorted(self._early):
            self._count(self._early.pop(seed))

    def _count(self, finished: TrialResult) -> None:
        self.trials.append(finished.trial)
        self.profile = self.profile or finished.profile
        if finished.curve:
            columns = np.array([finished.curve.moves, finished.curve.returns], dtype=float)
            self._totals = columns if self._totals is None else self._totals + columns

    @property
    def finished(self) -> int:
        """How many of its seeds need no more work."""
        waiting = sum(seed < self.end_seed for seed in self._early)
        return min(len(self.seeds), len(self.trials) + waiting + self.seeds.stop - self.end_seed)

    @property
    def has_results(self) -> bool:
        """Whether it has trials and no failure. The seeds before a failure would flatter it."""
        return bool(self.trials) and self.failure is None

    @property
    def walks(self) -> bool:
        """Whether it has episodes to show. A planner has none."""
        return self.has_results and not (self.profile and self.profile.plans)

    @property
    def problem(self) -> str:
        """Why it has no results, if it failed."""
        seed = self.end_seed
        match self.failure:
            case TrialError(reason, was_loaded=False):
                return _("failed to load: {reason}", reason=reason)
            case TrialError(reason):
                return _("failed on seed {seed}: {reason}", seed=seed, reason=reason)
            case WorkerDied(status):
                return _(
                    "failed on seed {seed}: its worker process died, with status {status}",
                    seed=seed,
                    status=status,
                )
            case WorkerHung(""):
                return _("hung on seed {seed}: it timed out", seed=seed)
            case WorkerHung(place):
                return _("hung on seed {seed}: it timed out at {place}", seed=seed, place=place)
        return ""

    @property
    def solved_share(self) -> float:
        return sum(trial.solved for trial in self.trials) / len(self.trials)

    @property
    def never_finish(self) -> int:
        return sum(not trial.finishes for trial in self.trials)

    def _numbers(self, name: str) -> Sequence[float]:
        return [number for trial in self.trials if (number := getattr(trial, name)) is not None]

    def spread(self, name: str) -> list[float] | None:
        """The quartiles of one of `Trial`'s numbers, over the seeds that have it."""
        numbers = np.array(self._numbers(name), dtype=float)
        return quartiles(numbers[:, None]).ravel().tolist() if len(numbers) else None

    def median(self, name: str) -> float | None:
        spread = self.spread(name)
        return spread[1] if spread else None

    def mean(self, name: str) -> float | None:
        numbers = self._numbers(name)
        return float(np.mean(numbers)) if numbers else None

    @property
    def worst(self) -> Trial:
        """The unsolved trial that falls furthest short or, if all are solved, the slowest."""
        unsolved = [trial for trial in self.trials if not trial.solved]
        if unsolved:
            return max(unsolved, key=lambda trial: trial.shortfall)
        return max(self.trials, key=lambda trial: trial.moves_needed or 0)

    @property
    def late_return(self) -> float | None:
        if self._totals is None or not self.walks:
            return None
        late = self._totals[1, -max(1, self._totals.shape[1] // LATE_SHARE) :]
        return float(late.mean()) / len(self.trials)

    @property
    def band(self) -> Band:
        """The quartiles of its learning curves, for as long as half of the seeds go on."""
        lengths = sorted(len(trial.points) for trial in self.trials)
        length = lengths[len(lengths) // 2]
        points = np.full((len(self.trials), length), np.nan)
        for row, trial in zip(points, self.trials, strict=True):
            row[: len(trial.points)] = trial.points[:length]
        edges = curve_edges(self.episodes or MAX_EPISODES, bool(self.episodes))
        return Band(edges[1 : length + 1], *quartiles(points))

    def summary(self) -> dict[str, Any]:
        """Return its part of the JSON. Without results it has the same keys, with nulls."""
        profile = self.profile if self.has_results else None
        seeds = len(self.trials) if profile else 0
        totals = self._totals if profile else None
        steps, returns = (None, None) if totals is None else (totals / seeds).tolist()
        spreads = {name: profile and self.spread(name) for name in SPREADS}
        return {
            "name": self.name,
            "error": self.problem or None,
            "seeds": seeds,
            "settings": profile and profile.settings,
            "gamma": profile and profile.gamma,
            "judged_as_acting": profile and profile.judged_as_acting,
            "solved_share": profile and self.solved_share,
            "never_finish": profile and self.never_finish,
            "worst_seed": profile and self.worst.seed,
            **{name: each and list(map(finite, each)) for name, each in spreads.items()},
            "mean_steps": steps,
            "mean_return": returns and list(map(finite, returns)),
        }
