"""Reads the book's policy gradient: Δθ = η·(N(s,a) − π(s,a)·N(s)) / T after each episode."""

import numpy as np

from maze_tui.language import N_
from maze_tui.learners.targets import surplus
from maze_tui.scripts.findings import BUG, NOTE, Reading, Stated, Textbook, later
from maze_tui.scripts.rules.differences import at_update, settle_step_size, unexplained
from maze_tui.scripts.rules.step_size import Noise, StepSize, best_step_size
from maze_tui.scripts.tape import Array
from maze_tui.scripts.trainings.training import Training


def read_policy_gradient(training: Training, stated: Stated) -> Reading:
    """An update here is one entry of a state that its episode visited."""
    width, ledger = training.width, training.ledger
    ends = np.flatnonzero(training.is_last) + 1
    lengths = np.diff(ends, prepend=0)
    keys = training.episode.astype(np.int64) * len(training.states) + training.state
    rows, row_of = np.unique(keys, return_inverse=True)
    counts = np.bincount(row_of * width + training.action, minlength=len(rows) * width)
    episode = np.repeat(rows // len(training.states), width)
    entry = ((rows % len(training.states))[:, None] * width + np.arange(width)).ravel()
    visits = np.repeat(counts.reshape(-1, width).sum(axis=1), width)
    exists = np.isfinite(ledger.initial[entry]) & training.ended[ends - 1][episode]
    if not exists.any():
        return Reading()
    episode, entry, taken, visits = (each[exists] for each in (episode, entry, counts, visits))
    step, length = ends[episode], lengths[episode]
    old, new = ledger.at(entry, step - 1), ledger.at(entry, step, wiped=False)
    pi = ledger.at(entry + training.size, step - 1)
    noise = Noise(training.precision, training.precision * (abs(old) + abs(new) + 1e-3))
    gain, count = surplus(taken, pi, visits), int(training.ended.sum())

    def fit(change: Array, direction: Array) -> tuple[StepSize, Array, Array]:
        """η, where it fits, and its value there."""
        clear = noise.tells(change)
        sample = np.flatnonzero(clear)[:3_000]
        size, _share = best_step_size(
            change[sample],
            direction[sample],
            Noise(noise.precision, noise.size[sample]),
            {"time": sample},
        )
        implied = change / direction
        low, high = size.bounds(implied, clear & np.isfinite(implied), step)
        fits = noise.allows(change, direction, low, high)
        return size, fits, np.where(clear & fits & (size.eta is None), implied, (low + high) / 2)

    change = new - old
    readings = {
        "": (change, gain / length),
        N_(
            "All {count:,} updates fit N(s,a) + π·N(s). The sign must be minus. "
            "The book's first edition has this misprint."
        ): (change, (taken + pi * visits) / length),
        N_("All {count:,} updates subtract Δθ. It must be added."): (change, -gain / length),
        N_("All {count:,} updates fit a Δθ that is not divided by T, the number of moves."): (
            change,
            gain,
        ),
        N_("All {count:,} updates fit N(s,a) / T. The term − π·N(s) is missing."): (
            change,
            taken / length,
        ),
        N_("All {count:,} updates fit N(s,a) − π. The factor N(s) is missing."): (
            change,
            (taken - pi) / length,
        ),
        N_("All {count:,} updates fit N(s,a) − π·N(s) / T. The brackets are missing."): (
            change,
            taken - pi * visits / length,
        ),
        N_("All {count:,} updates set θ to η·Δθ. The old θ is missing."): (new, gain / length),
        _ONE_TOO_MANY: (change, gain / (length + 1)),
    }
    results = {diagnosis: fit(*terms) for diagnosis, terms in readings.items()}
    exact = (
        key for key, (size, fits, _etas) in results.items() if size.eta and fits.mean() > 0.999
    )
    diagnosis = next(exact, "")
    size, fits, etas = results[diagnosis]
    if fits[noise.tells(change)].sum() <= 0.5 * noise.tells(change).sum():
        return Reading()
    reading = Reading("policy-gradient", checked=count, explained=len(np.unique(step[fits])))
    settle_step_size(reading, size, etas[fits & noise.tells(change)])
    value = old + etas * gain / length
    reading.textbook = Textbook(step.astype(np.int32), entry, value, np.full(len(step), np.nan))
    differing = np.flatnonzero(noise.tells(value - new))
    if diagnosis and len(differing):
        level, said = NOTE if diagnosis is _ONE_TOO_MANY else BUG, later(diagnosis, count=count)
        reading.findings.append(
            at_update(training, reading, differing[0], "wrong-step", level, said)
        )
    elif not fits.all():
        misfits = np.flatnonzero(~fits)
        firsts = misfits[np.unique(step[misfits], return_index=True)[1]]
        reading.findings.append(unexplained(training, reading, firsts))
    if len(ends) >= 10 and not (ledger.entry >= training.size).any() and not training.forgets:
        said = later(N_("θ changes, but π never does. Work out π again after each update."))
        reading.findings.append(at_update(training, reading, 0, "not-greedy", BUG, said))
    return reading


_ONE_TOO_MANY = N_("All {count:,} updates divide by one move too many. T is len(s_a_history) − 1.")
