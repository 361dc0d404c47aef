"""A run as an archive, and back. docs/command-line.md gives the format."""

import copy
from dataclasses import asdict
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maze_tui.errors import InputError
from maze_tui.learners.options import Settings, resolve_settings
from maze_tui.training import version_1_values
from maze_tui.training.checkpoints import NEARBY, Checkpoint
from maze_tui.training.curve import Curve
from maze_tui.training.evaluation.stop_rule import StopRule
from maze_tui.training.history import Branch, History
from maze_tui.training.live_replayer import LiveReplayer
from maze_tui.training.run_config import RunConfig
from maze_tui.training.stepping import Stepper
from maze_tui.training.storage.archive import Archive
from maze_tui.training.trainer_state import TrainerState
from maze_tui.world.arrays import MOVE, as_records
from maze_tui.world.mdp import World
from maze_tui.world.storage import world_data, world_from_data

SAVED_CHECKPOINTS, SAVED_BYTES = 16, 4_000_000


def archive_of(replayer: LiveReplayer, count: int | None, stopped_by: str | None) -> Archive:
    """Return a run's archive. A user's learner is not called, so a stuck one can be saved."""
    config, history, spec = replayer.config, replayer.history, replayer.config.spec
    replayer.take_fingerprint()
    checkpoints = _worth_saving(replayer)
    # Views, to spare memory. The curve cannot grow until they are let go.
    arrays = {f"curve/{name}": np.asarray(c) for name, c in history.curve._asdict().items()}
    head = {
        "kind": "run",
        "info": {
            "maze": config.world.name,
            "learner": spec.name,
            "is_built_in": spec.is_built_in,
            "seed": config.seed,
            "episodes": len(history.curve.moves),
            "steps": max(history.frontier, replayer.steps),
            "stopped_by": stopped_by,
        },
        "class": spec.learner_class.__name__,
        "maze": world_data(config.world),
        "settings": config.settings,
        "count": count,
        "step": replayer.steps,
        "rule": asdict(replayer.rule),
        "history": {
            "frontier": history.frontier,
            "ending": history.ending,
            "drops_update": history.drops_update,
            "steered": sorted(map(list, history.steered.items())),
            "forks": [[step, each] for step, each in sorted(history.forks.items())],
            "changes": [[step, world_data(each)] for step, each in sorted(history.changes.items())],
            "prints": list(history.fingerprints.items()),
            "branches": history.branches,
        },
        "checkpoints": [_stored(each, replayer, arrays) for each in checkpoints],
    }
    return Archive(head, arrays)


def _worth_saving(replayer: LiveReplayer) -> list[Checkpoint]:
    checkpoints = replayer.checkpoints
    if not replayer.trainer.adapter.can_checkpoint:
        return list(checkpoints.kept.values())  # from a version 1 file, if any
    replayer.recover()
    present = Checkpoint.of(replayer.trainer)
    chosen = checkpoints.thinned(max(1, min(SAVED_CHECKPOINTS, SAVED_BYTES // present.size)))
    if nearby := checkpoints.latest(present.step - NEARBY):  # it lets Why open at once
        chosen[nearby.step] = nearby
    return list((chosen | {present.step: present}).values())


def _stored(checkpoint: Checkpoint, replayer: LiveReplayer, arrays: dict[str, NDArray[Any]]) -> Any:
    """Return a checkpoint as JSON's types, and add its arrays to `arrays`."""
    config, changes, moves = replayer.config, replayer.history.changes, checkpoint.moves
    values = {
        **{f"stepper/{name}": value for name, value in checkpoint.stepper.items()},
        **{f"learner/{name}": value for name, value in checkpoint.learner.items()},
        "moves": as_records(moves) if isinstance(moves, list) else moves,
        "rng": checkpoint.rng[1],
        "spare": checkpoint.rng[2],
    }
    numbers = {}
    for name, value in values.items():
        if isinstance(value, np.ndarray):
            arrays[f"checkpoints/{checkpoint.step}/{name}"] = value
        else:
            numbers[name] = value
    in_force = (
        at
        for at in changes
        if config.discounted(changes[at], checkpoint.settings) == checkpoint.world
    )
    return {
        "settings": checkpoint.settings,
        "change": next(in_force, None),
        "numbers": numbers,
        "plain": checkpoint.plain,
    }


def world_in(data: dict[str, Any]) -> World:
    try:
        return world_from_data(data)
    except InputError as error:
        raise ValueError(str(error)) from None


def load_into(replayer: LiveReplayer, archive: Archive) -> None:
    """Load the history and checkpoints. A contradiction raises an error such as ValueError."""
    config, head, log = replayer.config, archive.head, archive.head["history"]
    curve = Curve.empty()
    curve.extend(*(archive.arrays[f"curve/{name}"] for name in Curve._fields))
    history = replayer.history = History(
        curve,
        {int(step): int(action) for step, action in log["steered"]},
        {int(step): _settings(config, each) for step, each in log["forks"]},
        {int(step): world_in(each) for step, each in log["changes"]},
        {int(step): dict(each) for step, each in log["prints"]},
        [Branch(list(map(int, ends)), list(map(float, means))) for ends, means in log["branches"]],
        int(log["frontier"]),
        log["ending"] and str(log["ending"]),
        bool(log["drops_update"]),
    )
    replayer.rule = StopRule(**{name: int(number) for name, number in head["rule"].items()})
    _require(
        len(curve.moves) == len(curve.returns) == len(curve.changes)
        and curve.steps_in(len(curve.moves)) <= history.frontier
    )
    _require(0 <= head["step"] <= head["info"]["steps"] and 0 not in curve.moves)
    fresh = replayer.trainer
    for stored in head["checkpoints"]:
        checkpoint = _checkpoint(stored, archive, replayer, fresh)
        replayer.checkpoints.kept[checkpoint.step] = checkpoint
    _require(not fresh.adapter.can_checkpoint or head["step"] in replayer.checkpoints.kept)


def _settings(config: RunConfig, given: Settings) -> Settings:
    return resolve_settings(config.spec.title, config.spec.options, given, config.world)


def _checkpoint(
    stored: Any, archive: Archive, replayer: LiveReplayer, fresh: TrainerState
) -> Checkpoint:
    """Return a stored checkpoint. Compiled code checks no index, so all are checked here."""
    config, history = replayer.config, replayer.history
    settings = _settings(config, stored["settings"])
    world = config.world if stored["change"] is None else history.changes[stored["change"]]
    maze, folder = (
        config.discounted(world, settings),
        f"checkpoints/{stored['numbers']['stepper/steps']}/",
    )
    values = stored["numbers"] | {
        name.removeprefix(folder): array
        for name, array in archive.arrays.items()
        if name.startswith(folder)
    }
    names = fresh.learner.saved if fresh.adapter.can_checkpoint else ()
    stepper = _like(fresh.stepper, Stepper.saved, values, "stepper")
    learner, moves = _like(fresh.learner, names, values, "learner"), values["moves"]
    _require(moves.dtype == MOVE and len(moves) == stepper["steps"] - stepper["previous_began"])
    _require(stepper["previous_began"] <= stepper["began"] <= stepper["steps"] <= history.frontier)
    _require(
        stepper["episodes"] <= len(history.curve.moves) and bool(maze.actions[stepper["state"]])
    )
    _require(history.curve.steps_in(stepper["episodes"]) == stepper["began"])
    for field, limit in (
        ("state", maze.cells),
        ("next_state", maze.cells),
        ("action", maze.action_count),
    ):
        _require(((moves[field] >= 0) & (moves[field] < limit)).all())
    for packed in (stored["plain"] or {}).values():
        version_1_values.unpack(packed, maze)
    rng = (3, values["rng"], values["spare"])
    Random(0).setstate((3, tuple(rng[1].tolist()), rng[2]))
    if names:
        restored = copy.copy(fresh.learner)
        vars(restored).update(learner)
        _require(restored.is_sound())
    return Checkpoint(maze, settings, stepper, moves, rng, learner, stored["plain"])


def _like(
    fresh: object, names: tuple[str, ...], values: dict[str, Any], prefix: str
) -> dict[str, Any]:
    """The stored `values`, which must be of the kinds and shapes that a `fresh` object has."""
    found = {name: values[f"{prefix}/{name}"] for name in names}
    for name, value in found.items():
        model, array = np.asarray(getattr(fresh, name)), np.asarray(value)
        is_alike = (array.shape, array.dtype.kind) == (model.shape, model.dtype.kind)
        if (
            not is_alike
            or np.isnan(array).any()
            or (model.dtype.kind == "i" and array.min() < min(0, model.min()))
        ):
            raise ValueError(f"the {prefix}'s {name} is not as it should be")
    return found


def _require(is_consistent: object) -> None:
    if not is_consistent:
        raise ValueError("its curve and its state disagree")
