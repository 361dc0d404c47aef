"""Saving and opening runs. A save never takes the place of anything but its own past."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from maze_tui.errors import InputError
from maze_tui.files import check_writable, holds_data
from maze_tui.language import _
from maze_tui.learners import LEARNERS
from maze_tui.learners.base import Learner
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.run import Run
from maze_tui.training.storage import version_1
from maze_tui.training.storage.archive import Archive, damage_reported, read_archive, write_archive
from maze_tui.training.storage.run_format import load_into, world_in
from maze_tui.training.timeline import Timeline

Relation = Literal["free", "replaceable", "further", "other"]


class SavedInfo(NamedTuple):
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


def save_run(run: Timeline, path: str | Path, force: bool = False) -> None:
    path = Path(path)
    check_writable(path)
    found = "free" if force else relation(run, path)
    if found == "further":
        raise InputError(
            _(
                "will not overwrite {path}: it holds this run, gone further. "
                "Pick another name, or pass --force.",
                path=path,
            )
        )
    if found == "other":
        raise InputError(
            _(
                "will not overwrite {path}: it holds something else. "
                "Pick another name, or pass --force.",
                path=path,
            )
        )
    archive = run.to_archive()
    try:
        write_archive(archive, path)
    finally:
        archive.arrays.clear()  # a traceback would hold on to them


def relation(run: Timeline, path: Path) -> Relation:
    """What `path` holds: nothing, this run's past, its future, or anything else."""
    if not holds_data(path):
        return "free"
    try:
        old, new = _read(path), run.to_archive()
        with damage_reported(path):
            if not _are_one_run(old, new):
                return "other"
            return (
                "further"
                if old.head["info"]["steps"] > new.head["info"]["steps"]
                else "replaceable"
            )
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
    """A run with a learner of one's own needs `learner`: a file never names code to run."""
    path = Path(path)
    archive = _read(path)
    with damage_reported(path):
        head = archive.head
        if head["kind"] != "run":
            raise InputError(_("{path} is the recording of a script, not a run", path=path))
        spec = LearnerSpec.of(_spec_for(path, head, learner), **head["settings"])
        seed = int(head["info"]["seed"])
        run = Run(world_in(head["maze"]), spec, seed=seed, episodes=head["count"], engine=engine)
        run.playhead.checkpoints.forget_after(-1)
        load_into(run.playhead, archive)
    run.attach(run.playhead)
    _replay(run, path)
    return run


def _replay(run: Run, path: Path) -> None:
    """A user's learner is not stored. It is brought back by playing the run again."""
    step = run.steps
    run.playhead.approach(step)
    while run.steps < step and not (run.diverged or run.stopped_by):
        run.playhead.replay(step, 10_000)
    if run.diverged:
        raise InputError(
            _(
                "{path} does not replay as it was saved: {what} came out differently. {learner} "
                "has been edited, or depends on more than its seed. The file is unchanged.",
                path=path,
                what=", ".join(run.playhead.diverged[:3]),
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
    if not (
        spec.name == name
        if spec.is_built_in
        else name not in LEARNERS and spec.title == head["class"]
    ):
        raise InputError(
            _(
                "{path} was made with {learner}, not {other}",
                path=path,
                learner=name,
                other=spec.name,
            )
        )
    return LearnerSpec(spec.name, spec.kind, file=spec.file)
