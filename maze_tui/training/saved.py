"""Saving and opening runs. A save never takes the place of anything but its own past."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from maze_tui.errors import InputError
from maze_tui.files import OverwriteError, check_output
from maze_tui.language import _
from maze_tui.learners import LEARNERS
from maze_tui.learners.base import Learner
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.training.run import Run
from maze_tui.training.storage import version_1
from maze_tui.training.storage.archive import Archive, damage_reported, read_archive, write_archive
from maze_tui.training.storage.run_format import load_into, world_in
from maze_tui.training.timeline import Timeline

Relation = Literal["past", "further", "other"]


class SavedInfo(NamedTuple):
    """What a list shows of a saved run or recording."""

    kind: str  # "run" or "recording"
    maze: str
    learner: str
    is_built_in: bool
    seed: int | None
    episodes: int
    steps: int
    stopped_by: str | None


def peek(path: Path) -> SavedInfo:
    head = read_archive(path, with_arrays=False).head
    with damage_reported(path):
        info = version_1.info_of(head) if head["version"] == 1 else head["info"]
        return SavedInfo(head.get("kind", "run"), **info)


def check_save(run: Timeline, path: Path, force: bool = False) -> None:
    """Raise OverwriteError if `path` holds anything but the past of `run`."""

    def is_its_past(file: object) -> bool:
        found = relation(run, path)
        if found == "further":
            raise OverwriteError(path, is_further=True)
        return found == "past"

    check_output(path, is_its_past, force)


def save_run(run: Timeline, path: str | Path, force: bool = False) -> None:
    """Write `run` to `path`. Without `force`, only its own past may be replaced."""
    check_save(run, path := Path(path), force)
    archive = run.to_archive()
    try:
        write_archive(archive, path)
    finally:
        archive.arrays.clear()  # a traceback would hold on to them


def relation(run: Timeline, path: Path) -> Relation:
    """Return what the file `path` holds: this run's past, its future, or anything else."""
    try:
        old, new = _read(path), run.to_archive()
        with damage_reported(path):
            if not _are_one_run(old, new):
                return "other"
            is_further = old.head["info"]["steps"] > new.head["info"]["steps"]
            return "further" if is_further else "past"
    except InputError:
        return "other"


def _are_one_run(old: Archive, new: Archive) -> bool:
    if old.head["kind"] != "run" or new.head["kind"] != "run":
        return bool(old.head.get("identity") == new.head.get("identity"))
    reach = old.head["info"]["steps"]
    shared = min(reach, new.head["info"]["steps"])

    def course(head: dict[str, Any]) -> Any:
        log = head["history"]
        return (
            (head["class"], head["info"]["seed"], world_in(head["maze"])),
            [(step, action) for step, action in log["steered"] if step < reach],
            [(step, world_in(world)) for step, world in log["changes"] if step < reach],
            [step for step, settings in log["forks"] if step < reach],
        )

    def settings(head: dict[str, Any]) -> list[dict[str, Any]]:
        return [
            head["settings"],
            *(each for step, each in head["history"]["forks"] if step < reach),
        ]

    # A later version may have more options than the one that wrote the file.
    pairs = zip(settings(old.head), settings(new.head), strict=False)
    if course(old.head) != course(new.head) or any(a.items() - b.items() for a, b in pairs):
        return False
    lengths = [each.arrays["curve/moves"] for each in (old, new)]
    episodes = min(np.searchsorted(each.cumsum(), shared, side="right") for each in lengths)
    return np.array_equal(lengths[0][:episodes], lengths[1][:episodes])


def _read(path: Path) -> Archive:
    archive = read_archive(path)
    with damage_reported(path):
        return version_1.migrated(archive) if archive.head["version"] == 1 else archive


def load_run(
    path: str | Path, learner: str | type[Learner] | LearnerSpec | None = None, engine: str = "auto"
) -> Run:
    """Open a saved run. A user's learner must be given as `learner`: a file never names code."""
    path = Path(path)
    archive = _read(path)
    with damage_reported(path):
        head = archive.head
        if head["kind"] != "run":
            raise InputError(_("{path} is the recording of a script, not a run", path=path))
        spec = LearnerSpec.of(_spec_for(path, head, learner), **head["settings"])
        seed = int(head["info"]["seed"])
        run = Run(world_in(head["maze"]), spec, seed=seed, episodes=head["count"], engine=engine)
        load_into(run.replayer, archive)
    _replay(run, int(head["step"]), path)
    return run


def _replay(run: Run, step: int, path: Path) -> None:
    """Bring the run to `step`. A user's learner is not stored, so all its moves are replayed."""
    run.replayer.apply_events()
    while not (run.replayer.seek(step, 10_000) or run.diverged or run.stopped_by):
        pass
    if run.diverged:
        raise InputError(
            _(
                "{path} does not replay as it was saved: {what} came out differently. {learner} "
                "has been edited, or depends on more than its seed. The file is unchanged.",
                path=path,
                what=", ".join(run.replayer.diverged[:3]),
                learner=run.title,
            )
        )


def _spec_for(
    path: Path, head: dict[str, Any], given: str | type[Learner] | LearnerSpec | None
) -> LearnerSpec:
    name = head["info"]["learner"]
    if given is None and name not in LEARNERS:
        raise InputError(
            _(
                "{path} was made with {learner}, and a saved run never imports code. "
                "Pass --learner FILE.py:{name} again.",
                path=path,
                learner=name,
                name=head["class"],
            )
        )
    spec = LearnerSpec.of(given or name)
    is_same_class = name not in LEARNERS and spec.title == head["class"]
    if not (spec.name == name if spec.is_built_in else is_same_class):
        raise InputError(
            _(
                "{path} was made with {learner}, not {other}",
                path=path,
                learner=name,
                other=spec.name,
            )
        )
    return replace(spec, given={})
