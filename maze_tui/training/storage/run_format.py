"""A run as an archive, and back. docs/command-line.md gives the format."""

import copy
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maze_tui.errors import InputError
from maze_tui.learners.options import Settings, settle
from maze_tui.training.checkpoints import Checkpoint
from maze_tui.training.curve import Curve
from maze_tui.training.history import Branch, History
from maze_tui.training.judging.stopping import StopRule
from maze_tui.training.moment import Moment
from maze_tui.training.origin import Origin
from maze_tui.training.own import plain_data
from maze_tui.training.playhead import Playhead
from maze_tui.training.stepping import Stepper
from maze_tui.training.storage.archive import Archive
from maze_tui.world.arrays import MOVE, as_records
from maze_tui.world.mdp import World
from maze_tui.world.storage import world_data, world_from_data

SAVED_CHECKPOINTS, SAVED_BYTES = 16, 4_000_000


def archive_of(playhead: Playhead, count: int | None, stopped_by: str | None) -> Archive:
    """It calls none of a user's learner's methods, so a stuck one can be saved."""
    origin, history, spec = playhead.origin, playhead.history, playhead.origin.spec
    if spec.is_built_in or playhead.is_settled:
        playhead.take_fingerprint()
    # Views, to spare memory. The curve cannot grow until they are let go.
    arrays = {f"curve/{name}": np.asarray(c) for name, c in history.curve._asdict().items()}
    head = {
        "kind": "run",
        "info": {
            "maze": origin.maze.name,
            "learner": spec.name,
            "is_built_in": spec.is_built_in,
            "seed": origin.seed,
            "episodes": len(history.curve.moves),
            "steps": max(history.frontier, playhead.steps),
            "stopped_by": stopped_by,
        },
        "class": spec.kind.__name__,
        "maze": world_data(origin.maze),
        "settings": origin.settings,
        "count": count,
        "step": playhead.steps,
        "rule": asdict(playhead.rule or StopRule()),
        "history": {
            "frontier": history.frontier,
            "ending": history.ending,
            "drops_update": history.drops_update,
            "steered": sorted(map(list, history.steered.items())),
            "forks": [[step, each] for step, each in sorted(history.forks.items())],
            "changes": [[step, world_data(each)] for step, each in sorted(history.changes.items())],
            "prints": list(history.prints.items()),
            "branches": history.branches,
        },
        "checkpoints": [_stored(each, playhead, arrays) for each in _worth_saving(playhead)],
    }
    return Archive(head, arrays)


def _worth_saving(playhead: Playhead) -> list[Checkpoint]:
    checkpoints = playhead.checkpoints
    if not playhead.origin.spec.is_built_in:
        return [each for each in checkpoints.kept.values() if each.plain is not None]
    now = Checkpoint.of(playhead.now)
    chosen = checkpoints.thinned(max(1, min(SAVED_CHECKPOINTS, SAVED_BYTES // now.size)))
    # One that lies a little way back lets Why open at once.
    chosen |= {each.step: each for each in checkpoints.before(now.step - 1000)[:1]}
    return list((chosen | {now.step: now}).values())


def _stored(checkpoint: Checkpoint, playhead: Playhead, arrays: dict[str, NDArray[Any]]) -> Any:
    """Its arrays are added to `arrays`."""
    origin, changes, moves = playhead.origin, playhead.history.changes, checkpoint.moves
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
        if origin.discounted(changes[at], checkpoint.settings) == checkpoint.maze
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


def load_into(playhead: Playhead, archive: Archive) -> None:
    """Raises a standard error, such as ValueError, if the archive contradicts itself."""
    origin, head, log = playhead.origin, archive.head, archive.head["history"]
    curve = Curve.empty()
    curve.extend(*(archive.arrays[f"curve/{name}"] for name in Curve._fields))
    history = playhead.history = History(
        curve,
        {int(step): int(action) for step, action in log["steered"]},
        {int(step): _settings(origin, each) for step, each in log["forks"]},
        {int(step): world_in(each) for step, each in log["changes"]},
        {int(step): dict(each) for step, each in log["prints"]},
        [Branch(list(map(int, ends)), list(map(float, means))) for ends, means in log["branches"]],
        int(log["frontier"]),
        log["ending"] and str(log["ending"]),
        bool(log["drops_update"]),
    )
    playhead.rule = StopRule(**{name: int(number) for name, number in head["rule"].items()})
    _require(
        len(curve.moves) == len(curve.returns) == len(curve.changes)
        and curve.steps_in(len(curve.moves)) <= history.frontier
    )
    _require(0 <= head["step"] <= head["info"]["steps"] and 0 not in curve.moves)
    fresh = playhead.now
    for stored in head["checkpoints"]:
        checkpoint = _checkpoint(stored, archive, playhead, fresh)
        playhead.checkpoints.kept[checkpoint.step] = checkpoint
    _require(not origin.spec.is_built_in or head["step"] in playhead.checkpoints.kept)
    playhead.due_at = int(head["step"])


def _settings(origin: Origin, given: Settings) -> Settings:
    return settle(origin.spec.title, origin.spec.options, given, origin.maze)


def _checkpoint(stored: Any, archive: Archive, playhead: Playhead, fresh: Moment) -> Checkpoint:
    """Compiled code checks no index, so everything is checked here."""
    origin, history = playhead.origin, playhead.history
    settings = _settings(origin, stored["settings"])
    world = origin.maze if stored["change"] is None else history.changes[stored["change"]]
    maze, folder = (
        origin.discounted(world, settings),
        f"checkpoints/{stored['numbers']['stepper/steps']}/",
    )
    values = stored["numbers"] | {
        name.removeprefix(folder): array
        for name, array in archive.arrays.items()
        if name.startswith(folder)
    }
    names = fresh.learner.saved if origin.spec.is_built_in else ()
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
        plain_data.unpack(packed, maze)
    rng = (3, values["rng"], values["spare"])
    fresh.stepper.rng.setstate((3, tuple(rng[1].tolist()), rng[2]))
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
