"""Why a script with no bug has not solved its world: our own learner tries its settings."""

from typing import Any

import numpy as np

from maze_tui.debugger.findings import RULES
from maze_tui.debugger.learnt import Learnt
from maze_tui.language import N_, _, ngettext
from maze_tui.training.run import Run

SEEDS = 3
FREE_MOVES = 350_000  # in all, or a few for each of the script's, whose moves cost far more
_LEARNERS = ("q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q")


def experiment(learnt: Learnt) -> str:
    """Return what came of it, or nothing if the script's settings are not known."""
    algorithm, training, rule = learnt.algorithm, learnt.training, learnt.algorithm.rule
    if rule not in _LEARNERS or not (learnt.epsilons and algorithm.etas) or learnt.sign < 0:
        return ""
    (eta, last_eta), episodes = algorithm.etas, len(training.episode_starts) - 1
    if eta != last_eta or not 0 < eta <= 1:
        return ""
    first, last = learnt.epsilons[0], learnt.epsilons[-1]
    settings: dict[str, Any] = {
        "eta": eta,
        "epsilon": first,
        "episodes": episodes,
        "textbook": True,
    }
    if last < first:
        settings |= _decay(learnt)
    values = training.history.initial[np.isfinite(training.history.initial)]
    settings["initial_value"] = float(values[0]) if len(np.unique(values)) == 1 else "random"
    settings["max_moves"] = training.moves.limit or 100_000
    trials = _Trials(learnt)
    solved = trials.solved(settings)
    if solved is None:
        return ""
    fields = {"rule": RULES[rule], "solved": solved, "seeds": trials.seeds}
    if solved > trials.seeds / 2:
        said = N_(
            "With the script's settings, our own {rule} solves it in {solved} of {seeds} runs. So "
            "the settings can work: the cause is in the code, or it was bad luck."
        )
        ties = _("Ours breaks ties at random, and the script takes the first.")
        return " ".join([_(said, **fields), ties] if learnt.takes_first else [_(said, **fields)])
    said = N_("With the script's settings, our own {rule} also fails in {failed} of {seeds} runs.")
    sentence = _(said, failed=trials.seeds - solved, **fields)
    for change, words in _changes(learnt, settings):
        if trials.solved(settings | change, needs_all=True) == trials.seeds:
            return f"{sentence} " + _("With {change} it solves it in all of them.", change=words)
    return sentence


def _decay(learnt: Learnt) -> dict[str, float]:
    """Return the decay by episode that gets ε as far as the script's, as soon."""
    training, last = learnt.training, learnt.epsilons[-1]
    writes = (
        u.write
        for u in training.algorithm.updates
        if u.choice
        and u.choice.draw
        and min(u.choice.draw.threshold, 1 - u.choice.draw.threshold) <= last + 1e-9
        and last in (u.choice.draw.threshold, 1 - u.choice.draw.threshold)
    )
    step = training.step_of(next(writes, 0)) or len(training)
    episodes = max(1, int(np.searchsorted(training.episode_starts, step)))
    decay = (max(last, 1e-3) / learnt.epsilons[0]) ** (1 / episodes)
    return {"epsilon_decay": min(1.0, decay), "epsilon_min": last}


def _changes(learnt: Learnt, settings: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    episodes, optimism = settings["episodes"], float(learnt.world.optimism)
    longer = _longer(4 * episodes)
    changes = [longer]
    if settings["eta"] > 0.1 and (learnt.world.slips or "sarsa" in str(learnt.algorithm.rule)):
        changes.insert(0, ({"eta": 0.1}, "η 0.1"))
        changes.append((longer[0] | {"eta": 0.05}, f"η 0.05, {longer[1]}"))
    elif settings["eta"] < 0.5:
        changes.insert(0, ({"eta": 0.5}, "η 0.5"))
    if settings.get("epsilon_min", settings["epsilon"]) < 0.2:
        changes.append(({"epsilon": 0.3, "epsilon_decay": 1}, "ε 0.3"))
    if optimism > 0:
        words = _("a table that starts at {value:g}", value=optimism)
        changes.append(({"initial_value": optimism}, words))
    changes.append(_longer(20 * episodes))
    return changes


def _longer(episodes: int) -> tuple[dict[str, Any], str]:
    return {"episodes": episodes}, ngettext("{count:,} episode", "{count:,} episodes", episodes)


class _Trials:
    """Runs of our own learner, within one budget of moves."""

    def __init__(self, learnt: Learnt) -> None:
        self.learnt, moves = learnt, len(learnt.training)
        self.seeds = SEEDS if moves <= FREE_MOVES else 2
        self.moves_left = max(FREE_MOVES, int(1.3 * self.seeds * moves))

    def solved(self, settings: dict[str, Any], needs_all: bool = False) -> int | None:
        """Return how many seeds end solved, or None if the budget does not last."""
        count = 0
        for seed in range(self.seeds):
            run = Run(
                self.learnt.world,
                str(self.learnt.algorithm.rule),
                seed=seed,
                engine="python",  # Numba would take more memory than the whole recording
                **settings,
            )
            run.advance(max(0, self.moves_left))
            self.moves_left -= run.steps
            if not run.stopped_by:
                return None
            count += run.verdict().solved
            if needs_all and count <= seed:
                break
        return count
