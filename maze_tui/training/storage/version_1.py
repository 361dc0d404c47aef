"""Turns a saved run of format version 1 into one of version 2."""

import json
from typing import Any

import numpy as np

from maze_tui.learners import LEARNERS
from maze_tui.learners.dyna_q import UNKNOWN
from maze_tui.learners.value import TERMINAL
from maze_tui.training.curve import Curve
from maze_tui.training.storage.archive import Archive
from maze_tui.training.storage.run_format import world_in
from maze_tui.training.version_1_values import numbered_move, unpack
from maze_tui.world.arrays import as_records
from maze_tui.world.mdp import World


def info_of(head: dict[str, Any]) -> dict[str, Any]:
    now, history, name = head["now"], head["history"], head["learner"]["name"]
    has_count = head["count"] is not None and now["episodes"] >= head["count"]
    return {
        "maze": head["maze"]["name"],
        "learner": name,
        "is_built_in": name in LEARNERS,
        "seed": head["seed"],
        "episodes": now["episodes"],
        "steps": history["frontier"],
        "stopped_by": "episodes" if has_count else history["ending"],
    }


def migrated(old: Archive) -> Archive:
    head, log, now, info = old.head, old.head["history"], old.head["now"], info_of(old.head)
    world, name = world_in(head["maze"]), info["learner"]
    arrays = {
        f"curve/{column}": old.arrays[f"curve/{column}"].view(f"<{empty.typecode}")
        for column, empty in Curve.empty()._asdict().items()
    }
    first = json.loads(old.arrays["checkpoints/0.json.gz"].tobytes())
    earlier = (
        json.loads(data.tobytes())
        for member, data in old.arrays.items()
        if member.startswith("checkpoints/") and info["is_built_in"]
    )
    checkpoints = [_checkpoint(each, name, world, arrays) for each in earlier]
    checkpoints.append(_checkpoint(now, name, world, arrays))
    episodes, is_ruled = len(arrays["curve/moves"]), log["ending"] == "rule"
    new = {
        "kind": "run",
        "info": info | {"episodes": episodes},
        "class": head["learner"]["class"],
        "maze": head["maze"],
        "settings": first["settings"],
        "count": head["count"],
        "step": now["began"] + len(now["current"]),
        "rule": {
            "first_step": now["forked_at"],
            "first_episode": now["forked_in"],
            "next_check": episodes + 1,
            "since_episode": episodes,
            "since_step": log["frontier"],
        },
        "history": log
        | {"drops_update": is_ruled and name == "policy-gradient", "changes": [], "prints": []},
        "checkpoints": checkpoints,
    }
    return Archive(new, arrays)


def _checkpoint(moment: dict[str, Any], name: str, world: World, arrays: dict[str, Any]) -> Any:
    numbers = [*moment["previous"], *moment["current"]]
    known = {number: numbered_move(number, world) for number in set(numbers)}
    steps = moment["began"] + len(moment["current"])
    values = {
        "moves": as_records([known[number] for number in numbers]),
        "rng": moment["rng"][0],
        "spare": moment["rng"][1],
        "stepper/steps": steps,
        "stepper/previous_began": moment["began"] - len(moment["previous"]),
        "stepper/state": known[numbers[-1]].next_state if moment["current"] else world.start,
        **{f"stepper/{key}": moment[key] for key in ("began", "episodes", "changed_at", "visits")},
    }
    if kind := LEARNERS.get(name):
        learnt = _learnt(moment["learner"], kind.saved, world)
        values |= {f"learner/{key}": learnt[key] for key in kind.saved}
        if kind.plans:
            values["stepper/state"] = world.states[len(moment["current"])]
    for key in [key for key, value in values.items() if isinstance(value, list | np.ndarray)]:
        arrays[f"checkpoints/{steps}/{key}"] = np.array(values.pop(key))
    plain = None if kind else moment["learner"]
    return {"settings": moment["settings"], "change": None, "numbers": values, "plain": plain}


def _learnt(packed: dict[str, Any], saved: tuple[str, ...], world: World) -> dict[str, Any]:
    """What each built-in learner kept then, as it is kept now."""
    wanted = {*saved, "waiting", "model"}
    learnt = {name: unpack(value, world) for name, value in packed.items() if name in wanted}
    entries, width = world.cells * world.action_count, world.action_count
    if "q" in learnt:
        learnt["has_updated"] = packed["latest"] is not None
    if "v_before" in saved:
        learnt["v_before"] = learnt["v"]
    if "waiting" in learnt:
        move, traces = learnt["waiting"], learnt["traces"]
        spare = entries - len(traces)
        learnt |= {
            "time": int(bool(move)),
            "states": [move.state if move else 0],
            "actions": [move.action if move else 0],
            "rewards": [float(move.reward) if move else 0.0],
            "traced": len(traces),
            "pairs": [state * width + action for state, action in traces] + [0] * spare,
            "traces": [*traces.values()] + [0.0] * spare,
        }
    if "model" in learnt:
        rewards, leads_to = np.zeros((world.cells, width)), np.full((world.cells, width), UNKNOWN)
        for move in learnt["model"]:
            rewards[move.state, move.action] = move.reward
            leads_to[move.state, move.action] = TERMINAL if move.ended else move.next_state
        pairs = [move.state * width + move.action for move in learnt["model"]]
        learnt |= {
            "time": 1,  # a time of 0 would mean that the move was never tried
            "rewards": rewards,
            "leads_to": leads_to,
            "tried_at": np.ones_like(rewards),
            "known": len(pairs),
            "pairs": pairs + [0] * (entries - len(pairs)),
        }
    return learnt
