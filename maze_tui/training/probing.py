"""Reads probes at every step of a run, while a replayer plays it on either engine."""

from collections.abc import Collection

import numpy as np

from maze_tui.learners.updates import Entry
from maze_tui.training.probes import Columns, Probe, Samples
from maze_tui.training.replayer import Replayer
from maze_tui.training.trainer_state import TrainerState


def play_sampled(
    replayer: Replayer, probes: Collection[Probe], target: int, max_steps: int, until_episode: int
) -> Samples:
    """Play one segment toward `target`. It is not yet committed: see `commit_sampled`."""
    trainer, stepper = replayer.trainer, replayer.trainer.stepper
    first, began, episodes = trainer.steps, stepper.began, trainer.episodes
    opening, entries = _read(trainer, probes), [p for p in probes if isinstance(p, Entry)]
    with trainer.sampling(entries):
        replayer.play(target, until_episode, max_steps)
    values = np.asarray(trainer.take_samples() if entries else (), dtype=float)

    columns: Columns = {}
    for probe in probes:
        column = columns[probe] = np.empty(trainer.steps - first + 1)
        column[0] = opening[probe]
        if isinstance(probe, Entry):
            column[1:] = values[entries.index(probe) :: len(entries)]
        elif probe == "move":
            column[:] = np.arange(first, trainer.steps + 1)
        elif probe == "episode":
            ends = began + np.cumsum(stepper.lengths[:], dtype=int)
            spans = np.diff(ends, prepend=first, append=trainer.steps + 1)
            column[:] = np.arange(episodes, trainer.episodes + 1).repeat(spans)
        else:
            column[1:] = trainer.move_field(probe, first)
    return Samples(first, trainer.steps, columns)


def commit_sampled(replayer: Replayer, samples: Samples) -> None:
    """Commit the segment. A fork, a new world or a dropped update may change its last values."""
    replayer.commit()
    for probe, value in _read(replayer.trainer, samples.columns).items():
        samples.columns[probe][-1] = value


def _read(trainer: TrainerState, probes: Collection[Probe]) -> dict[Probe, float]:
    """Return the present value of each probe."""
    values: dict[Probe, float] = {"move": trainer.steps, "episode": trainer.episodes}
    moves = trainer.moves_between(max(0, trainer.steps - 1), trainer.steps)
    for probe in probes:
        if isinstance(probe, Entry):
            with trainer.adapter.inspecting():
                values[probe] = trainer.adapter.tables()[probe.table].row(probe.state)[probe.action]
        elif probe not in values:
            values[probe] = getattr(moves[0], probe) if moves else np.nan
    return {probe: values[probe] for probe in probes}
