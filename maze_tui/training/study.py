"""Several learners on one maze, each over many seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from maze_tui.errors import InputError
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option, Setting
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.curve import Curve, even_edges, telling_column
from maze_tui.training.report import finite
from maze_tui.training.run import EPISODES, SEED, Run
from maze_tui.training.workers import Workers, core_count
from maze_tui.world.catalog import load_maze
from maze_tui.world.exact import Floats
from maze_tui.world.maze import Maze

DEFAULT_SEEDS = 20
SEEDS = Option("seeds", DEFAULT_SEEDS, low=1, high=100_000)
WORKERS = Option("workers", 1, low=1, high=1024)
CURVE_POINTS = 50
LATE_SHARE = 5  # the last fifth of the episodes


class Trial(NamedTuple):
    """One contender on one seed."""

    contender: int
    seed: int
    solved: bool
    episodes_needed: int | None  # until the stop rule was met, if it ever was
    moves_needed: int | None
    gap: float  # the optimal value, less that of the final policy
    points: Floats  # the learning curve, averaged between the study's `curve_edges`


class Band(NamedTuple):
    """The quartiles, over seeds, of a learning curve."""

    episodes: list[int]
    low: Floats
    median: Floats
    high: Floats


def curve_edges(episodes: int, is_fixed: bool) -> list[int]:
    """Even bins for a fixed count. Otherwise they widen, as runs end at all scales."""
    if is_fixed:
        return even_edges(episodes, CURVE_POINTS)
    edges = [0]
    while (edge := edges[-1] + 1 + edges[-1] // 8) <= episodes:
        edges.append(edge)
    return edges


def quartiles(numbers: Sequence[float]) -> list[float] | None:
    """They are among the `numbers`, so that an infinite one does no harm."""
    if not numbers:
        return None
    return [float(each) for each in np.quantile(numbers, [0.25, 0.5, 0.75], method="nearest")]


@dataclass
class Standing:
    """A contender's trials so far. They are added in seed order, whatever order they end in."""

    name: str
    spec: LearnerSpec
    episodes: int | None
    trials: list[Trial] = field(default_factory=list)
    early: dict[int, tuple[Trial, Curve | None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.total_moves, self.total_returns = np.zeros((2, self.episodes or 0))

    def add(self, place: int, trial: Trial, curve: Curve | None) -> None:
        self.early[place] = (trial, curve)
        while len(self.trials) in self.early:
            trial, curve = self.early.pop(len(self.trials))
            self.trials.append(trial)
            if curve:
                self.total_moves += curve.moves
                self.total_returns += curve.returns

    @property
    def solved_share(self) -> float:
        return sum(trial.solved for trial in self.trials) / len(self.trials)

    def spread(self, name: str) -> list[float] | None:
        """The quartiles of one of `Trial`'s numbers, over the seeds that have it."""
        numbers = (getattr(trial, name) for trial in self.trials)
        return quartiles([number for number in numbers if number is not None])

    @property
    def worst(self) -> Trial:
        return max(self.trials, key=lambda t: (not t.solved, t.gap, t.moves_needed or np.inf))

    @property
    def late_return(self) -> float:
        late = self.total_returns[-max(1, len(self.total_returns) // LATE_SHARE) :]
        return float(late.mean()) / len(self.trials)

    @property
    def band(self) -> Band:
        """It goes on for as long as half of the seeds do."""
        lengths = sorted(len(trial.points) for trial in self.trials)
        length = lengths[len(lengths) // 2]
        points = np.full((len(self.trials), length), np.nan)
        for row, trial in zip(points, self.trials, strict=True):
            row[: len(trial.points)] = trial.points[:length]
        points.sort(axis=0)  # NaNs go last; np.nanquantile would loop over columns in Python
        last = np.isfinite(points).sum(axis=0) - 1
        columns = np.arange(length)
        low, median, high = (
            (points[np.floor(at).astype(int), columns] + points[np.ceil(at).astype(int), columns])
            / 2
            for at in (last * 0.25, last * 0.5, last * 0.75)
        )
        edges = curve_edges(self.episodes or int(EPISODES.high), bool(self.episodes))
        return Band(edges[1 : length + 1], low, median, high)

    def summary(self) -> dict[str, Any]:
        seeds, gaps = len(self.trials), self.spread("gap") or []
        return {
            "name": self.name,
            "solved_share": self.solved_share,
            "mean_steps": (self.total_moves / seeds).tolist() if self.episodes else None,
            "mean_return": (self.total_returns / seeds).tolist() if self.episodes else None,
            "episodes_needed": self.spread("episodes_needed"),
            "moves_needed": self.spread("moves_needed"),
            "gap": [finite(gap) for gap in gaps],
            "worst_seed": self.worst.seed,
        }


class Study:
    def __init__(
        self,
        contenders: Sequence[str | type[Learner] | LearnerSpec],
        maze: Maze | str = "book",
        *,
        seeds: int | str = DEFAULT_SEEDS,
        first_seed: int = 0,
        episodes: int | str | None = None,
        workers: int | None = None,
        **options: Setting,
    ) -> None:
        """`options` go to every contender that does not set them for itself."""
        self.maze = maze if isinstance(maze, Maze) else load_maze(maze)
        first = int(SEED.parse(first_seed))
        self.seeds = range(first, first + int(SEEDS.parse(seeds)))
        self.episodes = None if episodes is None else int(EPISODES.parse(episodes))
        if self.episodes == 0 or not contenders:
            raise InputError("a comparison needs at least one contender and one episode")
        self.standings = []
        for contender in contenders:
            own = LearnerSpec.of(contender)
            spec = LearnerSpec.of(LearnerSpec.of(own, **options), **own.given)
            spec.settings_on(self.maze)  # fail before any worker starts
            name = contender if isinstance(contender, str) else own.text
            self.standings.append(Standing(name, spec, self.episodes))
        self.finished = 0
        self._is_stopped = False
        self._worker_count = core_count() if workers is None else int(WORKERS.parse(workers))
        self._workers: Workers[tuple[int, int], tuple[Trial, Curve | None]] | None = None

    @property
    def size(self) -> int:
        return len(self.seeds) * len(self.standings)

    @property
    def done(self) -> bool:
        return self.finished == self.size

    @property
    def is_running(self) -> bool:
        return not (self.done or self._is_stopped)

    def summary(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return {
            "maze": self.maze.name,
            "seeds": len(self.seeds),
            "episodes": self.episodes,
            "contenders": [standing.summary() for standing in self.standings],
        }

    def collect(self, timeout: float) -> None:
        """Take in the trials that end within `timeout` seconds. The first call starts them."""
        if self._workers is None:
            specs = [standing.spec for standing in self.standings]
            jobs = ((index, seed) for seed in self.seeds for index in range(len(specs)))
            work = partial(_run_trial, self.maze, specs, self.episodes)
            self._workers = Workers(work, jobs, min(self._worker_count, self.size))
        for trial, curve in self._workers.collect(timeout):
            self.standings[trial.contender].add(trial.seed - self.seeds.start, trial, curve)
            self.finished += 1

    def stop(self) -> None:
        self._is_stopped = True
        if self._workers:
            self._workers.stop()

    def run(self, on_progress: Callable[[], object] = lambda: None) -> "Study":
        try:
            while not self.done:
                self.collect(0.1)
                on_progress()
        finally:
            self.stop()
        return self


def _run_trial(
    maze: Maze, specs: list[LearnerSpec], episodes: int | None, job: tuple[int, int]
) -> tuple[Trial, Curve | None]:
    contender, seed = job
    run = Run(maze, specs[contender], seed=seed)
    try:
        if episodes is None:
            run.make_finite()
        run.advance(until_episode=episodes or int(EPISODES.high))
        met = run.stopped_by == "rule"
        needed = (run.episodes if met else None, run.steps if met else None)
        if episodes:
            run.set_count(episodes)
            run.advance()
        verdict = run.verdict()
    except InputError as error:
        raise InputError(f"{error} (seed {seed})") from None
    points = run.curve.means(telling_column(maze), curve_edges(run.episodes, bool(episodes)))
    gap = max(0.0, verdict.optimal_value - verdict.value)
    trial = Trial(contender, seed, verdict.solved, *needed, gap, points)
    return trial, run.curve if episodes else None
