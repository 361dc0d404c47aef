"""Several learners on one maze, each over many seeds."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from maze_tui import language
from maze_tui.errors import InputError
from maze_tui.language import _, english
from maze_tui.learners.options import GAMMA, Option, Setting
from maze_tui.studies.contender import ContenderSource, Vary, list_contenders
from maze_tui.studies.contender_result import ContenderResult
from maze_tui.studies.trial import StudyConfig, TrialError, TrialResult, TrialRunner
from maze_tui.studies.workers import Workers, core_count
from maze_tui.training.engine import Engine
from maze_tui.training.run import EPISODES, SEED, Run
from maze_tui.world.catalog import load_maze
from maze_tui.world.mdp import World

DEFAULT_SEEDS, DEFAULT_TIMEOUT = 20, 15.0
SEEDS = Option("seeds", DEFAULT_SEEDS, low=1, high=100_000)
WORKERS = Option("workers", 1, low=1, high=1024)
TIMEOUT = Option("timeout", DEFAULT_TIMEOUT, low=1, high=1e6)

TrialKey = tuple[int, int]  # a contender's place in the list, and a seed


class Study:
    """A comparison of learners over many seeds. `run` plays it on every core."""

    def __init__(
        self,
        contenders: Sequence[ContenderSource],
        maze: World | str | Path = "book",
        *,
        seeds: int | str = DEFAULT_SEEDS,
        first_seed: int | str = 0,
        episodes: int | str | None = None,
        vary: str | Mapping[str, Iterable[Setting]] | None = None,
        changes: Mapping[int, World] | None = None,
        engine: str = "auto",
        workers: int | str | None = None,
        timeout: float | str = DEFAULT_TIMEOUT,
        **options: Setting,
    ) -> None:
        """Check the input. `options` go to every contender that does not set them for itself.

        `timeout` is how many seconds one call into a user's learner may take.
        """
        gamma: dict[str, Any] = (
            {"gamma": GAMMA.parse(options["gamma"])} if "gamma" in options else {}
        )
        self.maze = maze if isinstance(maze, World) and not gamma else load_maze(maze, **gamma)
        first = int(SEED.parse(first_seed))
        self.seeds = range(first, first + int(SEEDS.parse(seeds)))
        SEED.parse(self.seeds[-1])
        self.episodes = None if episodes is None else int(EPISODES.parse(episodes))
        if self.episodes == 0 or not contenders:
            raise InputError(_("a comparison needs at least one contender and one episode"))
        self.vary = None if vary is None else Vary.of(vary)
        self.config = StudyConfig(
            self.maze, self.episodes, dict(changes or {}), Engine(engine).choice
        )
        listed = list_contenders(contenders, options, self.vary)
        self.results = [ContenderResult(each, self.seeds, self.episodes) for each in listed]
        self.hint = ""  # how to make it faster, once a worker has found it slow
        self._timeout = float(TIMEOUT.parse(timeout))
        self._is_built_in = [self._check(result) for result in self.results]
        self._worker_count = None if workers is None else int(WORKERS.parse(workers))
        self._workers: Workers[TrialKey, TrialResult | TrialError] | None = None
        self._is_stopped = False

    def _check(self, result: ContenderResult) -> bool:
        """Refuse bad input before any worker starts. Returns whether the learner is one of ours."""
        if result.contender.file:
            return False  # running it could hang or end this process
        spec = result.contender.spec()
        if spec.is_built_in:
            self.config.new_run(spec, self.seeds.start)
        else:
            spec.settings_on(self.maze)
        return spec.is_built_in

    @property
    def size(self) -> int:
        return len(self.seeds) * len(self.results)

    @property
    def finished(self) -> int:
        return sum(result.finished for result in self.results)

    @property
    def done(self) -> bool:
        return self.finished == self.size

    @property
    def is_running(self) -> bool:
        return not (self.done or self._is_stopped)

    @property
    def was_interrupted(self) -> bool:
        return self._is_stopped and not self.done

    @property
    def last_world(self) -> World:
        """The world in force once every change has been made."""
        changes = self.config.changes
        return changes[max(changes)] if changes else self.maze

    def summary(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        with english():
            return {
                "maze": self.maze.name,
                "seeds": len(self.seeds),
                "episodes": self.episodes,
                "vary": self.vary and self.vary.name,
                "interrupted": self.was_interrupted,
                "contenders": [result.summary() for result in self.results],
            }

    def replay(self, result: ContenderResult) -> Run:
        """The run of a contender's worst seed, not yet begun."""
        if not result.has_results:
            raise InputError(result.problem or _("None of its seeds has finished yet."))
        return self.config.new_run(result.contender.spec(), result.worst.seed)

    def collect(self, timeout: float) -> None:
        """Take in the trials that end within `timeout` seconds. The first call starts them."""
        workers = self._workers = self._workers or self._start()
        for (index, seed), result in workers.collect(timeout):
            if isinstance(result, TrialResult):
                self.results[index].add(result)
                self.hint = self.hint or result.hint
            else:
                self.results[index].fail(seed, result)
                workers.cancel(lambda job: not self._is_wanted(job))
        if self.done:
            workers.stop()

    def stop(self) -> None:
        """End the workers at once. The seeds that are finished stay."""
        self._is_stopped = True
        if self._workers:
            self._workers.stop()
        for result in self.results:
            result.close()

    def run(self, on_progress: Callable[[], object] = lambda: None) -> "Study":
        try:
            while self.is_running:
                self.collect(0.1)
                on_progress()
        finally:
            self.stop()
        return self

    def _start(self) -> Workers[TrialKey, TrialResult | TrialError]:
        runner = TrialRunner(self.config, list(self._pickled()), language.chosen())
        jobs = ((index, seed) for seed in self.seeds for index in range(len(self.results)))
        return Workers(
            runner,
            filter(self._is_wanted, jobs),
            min(self._worker_count or core_count(), self.size),
            timeout_of=lambda job: math.inf if self._is_built_in[job[0]] else self._timeout,
        )

    def _is_wanted(self, job: TrialKey) -> bool:
        return job[1] < self.results[job[0]].end_seed

    def _pickled(self) -> Iterator[bytes]:
        import cloudpickle  # it sends a class from a notebook whole, as no worker could import it

        for result in self.results:
            try:
                yield cloudpickle.dumps(result.contender)
            except Exception as error:  # a user's objects may raise anything
                reason = f"{type(error).__name__}: {error}"
                result.fail(self.seeds.start, TrialError.of(reason, was_loaded=False))
                yield b""
