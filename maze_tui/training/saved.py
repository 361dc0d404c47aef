"""Saved runs: a zip of JSON and numbers. docs/command-line.md gives the format."""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from maze_tui.errors import InputError
from maze_tui.files import check_writable, explained, replacing
from maze_tui.learners import LEARNERS
from maze_tui.learners.base import Learner
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.curve import Curve
from maze_tui.training.history import Branch, History, compress
from maze_tui.training.moment import Moment
from maze_tui.training.run import Run
from maze_tui.world.maze import Maze
from maze_tui.world.rules import Rules

FORMAT = "maze-tui run"
VERSION = 1
MAX_BYTES = 500_000_000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


def check_replaceable(path: Path) -> None:
    """A save may take the place of an earlier run, and of nothing else."""
    check_writable(path)
    if path.is_file() and path.stat().st_size:
        try:
            _open(path)[0].close()
        except InputError as error:
            raise InputError(f"will not overwrite it: {error}") from None


def save_run(run: Run, path: str | Path) -> None:
    maze, history = run.maze, run.history
    head = {
        "format": FORMAT,
        "version": VERSION,
        "maze": asdict(maze) | {"walls": sorted(maze.walls)},
        "learner": {"name": run.spec.name, "class": run.spec.kind.__name__},
        "seed": run.seed,
        "count": run.count,
        "now": run.now.to_data(),
        "history": {
            "gap": history.gap,
            "frontier": history.frontier,
            "ending": history.ending,
            "steered": list(history.steered.items()),
            "forks": list(history.forks.items()),
            "branches": history.branches,
        },
    }
    check_replaceable(Path(path))
    with replacing(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("run.json", json.dumps(head), zipfile.ZIP_DEFLATED, compresslevel=1)
        for name, column in history.curve._asdict().items():
            little_endian = np.asarray(column, dtype=f"<{column.typecode}")
            archive.writestr(f"curve/{name}", little_endian.data.cast("B"))
        for step, checkpoint in history.checkpoints.items():
            archive.writestr(f"checkpoints/{step}.json.gz", checkpoint)


def load_run(path: str | Path, learner: str | type[Learner] | LearnerSpec | None = None) -> Run:
    """A run with a learner of one's own needs `learner`: a file never names code to run."""
    path = Path(path)
    archive, head = _open(path)
    damaged = _damage_is(lambda error: InputError(f"{path} is damaged: {error!r}"))
    with archive, explained("read", path), damaged:
        return _rebuild(archive, head, _spec_for(path, head["learner"], learner))


def _open(path: Path) -> tuple[zipfile.ZipFile, dict[str, Any]]:
    foreign = InputError(f"{path} is not a saved run, or it is truncated or damaged")
    with explained("read", path), _damage_is(lambda error: foreign):
        archive = zipfile.ZipFile(path)
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes for a saved run")
        head = json.loads(archive.read("run.json"))
        if head["format"] != FORMAT:
            raise foreign
        if head["version"] > VERSION:
            raise InputError(
                f"{path} is in format version {head['version']}, newer than this maze-tui's "
                f"{VERSION}. Upgrade maze-tui to open it."
            )
    return archive, head


@contextmanager
def _damage_is(describe: Callable[[Exception], InputError]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise describe(error) from error


def _spec_for(
    path: Path, saved: dict[str, str], given: str | type[Learner] | LearnerSpec | None
) -> LearnerSpec:
    if given is None and saved["name"] not in LEARNERS:
        raise InputError(
            f"{path} was made with {saved['name']}, and a saved run never imports code. "
            f"Pass --learner FILE.py:{saved['class']} again."
        )
    spec = LearnerSpec.of(given or saved["name"])
    is_same = spec.name == saved["name"] if spec.is_built_in else spec.title == saved["class"]
    if not is_same:
        raise InputError(f"{path} was made with {saved['name']}, not {spec.name}")
    return LearnerSpec(spec.name, spec.kind)


def _rebuild(archive: zipfile.ZipFile, head: dict[str, Any], spec: LearnerSpec) -> Run:
    drawn, log = head["maze"], head["history"]
    walls = frozenset((a, b) for a, b in drawn["walls"])
    try:
        maze = Maze(**drawn | {"walls": walls, "rules": Rules(**drawn["rules"])})
    except InputError as error:
        raise ValueError(str(error)) from None
    run = Run(maze, spec, seed=head["seed"], episodes=head["count"])
    if spec.is_built_in and (lost := run.now.learnt.keys() - head["now"]["learner"]):
        raise ValueError(f"it lacks the learner's {', '.join(sorted(lost))}")
    run.now = Moment.from_data(head["now"], maze, spec, run.seed)
    curve = Curve.empty()
    for name, column in curve._asdict().items():
        stored = np.frombuffer(archive.read(f"curve/{name}"), dtype=f"<{column.typecode}")
        column.frombytes(np.asarray(stored, dtype=column.typecode).data.cast("B"))
    checkpoints = {
        int(name.removeprefix("checkpoints/").removesuffix(".json.gz")): archive.read(name)
        for name in archive.namelist()
        if name.startswith("checkpoints/")
    }
    run.history = History(
        gap=log["gap"],
        checkpoints=checkpoints,
        curve=curve,
        steered=dict(log["steered"]),
        forks=dict(log["forks"]),
        branches=[Branch(*branch) for branch in log["branches"]],
        frontier=log["frontier"],
        ending=log["ending"],
    )
    is_whole = 0 in checkpoints and len(curve.moves) == len(curve.returns) == len(curve.changes)
    is_whole &= run.episodes <= len(curve.moves) and curve.steps_in(run.episodes) == run.now.began
    if not (is_whole and log["gap"] > 0):
        raise ValueError("its curve and its state disagree")
    if not run.history.ending_at(run.steps):
        # Should the code have changed, no replay could rebuild this moment.
        run.history.keep(run.steps, compress(head["now"]))
    return run
