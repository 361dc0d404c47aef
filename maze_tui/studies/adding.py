"""The evidence on why Δθ is added: a real update, an exact average, and three rules tried."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

import numpy as np

from maze_tui.learners.causes import PolicyGradientUpdate
from maze_tui.learners.updates import Update
from maze_tui.training.run import Run
from maze_tui.world.catalog import load_maze
from maze_tui.world.exact import solver_for
from maze_tui.world.maze import DOWN

COMPARED_RULES = ("add", "subtract", "baseline")
TRIAL_SEEDS, TRIAL_EPISODES = 9, 500
UNFINISHED = 1e-12  # the share of episodes that are too long to be counted


class EpisodeUpdate(NamedTuple):
    """What the book's rule wrote to θ after one episode. Each cause is a `PolicyGradientUpdate`."""

    episode: int
    rule: str
    weight: float  # of the episode: 1/T, for the book's rule
    writes: list[Update]


class MeanUpdates(NamedTuple):
    """The mean of N(s,a) − π(s,a)·N(s), over the short episodes and over the long ones."""

    state: int
    action: int
    usual_length: int  # the mean; a longer episode is a long one
    plain: tuple[float, float]
    divided: tuple[float, float]  # by T


class RuleResults(NamedTuple):
    """By rule, the median of the expected moves after `TRIAL_EPISODES`, over the seeds so far."""

    seeds: int
    moves: dict[str, float]
    shortest: int


def last_update(run: Run) -> EpisodeUpdate | None:
    """Return the latest update of θ, or None if no recent episode has reached the goal."""
    writes = [each for each in run.last_update() if isinstance(each.cause, PolicyGradientUpdate)]
    if not (writes and isinstance(cause := writes[0].cause, PolicyGradientUpdate)):
        return None
    episode = run.curve.episodes_by(writes[0].step)
    return EpisodeUpdate(episode, str(run.settings["rule"]), cause.weight, writes)


def exact_mean_updates(action: int = DOWN) -> MeanUpdates:
    """Return the exact means for `action` at the start of the book's maze, at first.

    Move by move, it carries forward each state's probability, and its probability-weighted sum of
    that difference. What arrives at the goal with the T-th move belongs to episodes of length T.
    """
    world = load_maze("book")
    solver, start = solver_for(world), world.start
    pi = solver.uniform
    flow, gain = np.zeros((2, world.cells, world.cells))  # by state, and by next state
    for state in world.states:
        for move in world.moves_from(state):
            chance = pi[state, move.action]
            flow[state, move.next_state] += chance
            if state == start:
                gain[state, move.next_state] += chance * (
                    (move.action == action) - pi[state, action]
                )
    usual, goal = round(solver.at_start(solver.expected_steps(pi))), world.shortest_route[-1]
    chances, sums, length = np.eye(world.cells)[start], np.zeros(world.cells), 0
    plain, divided = [0.0, 0.0], [0.0, 0.0]
    while chances.sum() > UNFINISHED:
        chances, sums, length = chances @ flow, sums @ flow + chances @ gain, length + 1
        group = 1 if length > usual else 0
        plain[group] += sums[goal]
        divided[group] += sums[goal] / length
    return MeanUpdates(start, action, usual, (plain[0], plain[1]), (divided[0], divided[1]))


def try_rules(moves_at_a_time: int) -> Iterator[RuleResults | None]:
    """Train each rule on the book's maze. It yields the result so far after every few moves."""
    world, trials = load_maze("book"), None
    results: dict[str, list[float]] = {rule: [] for rule in COMPARED_RULES}
    for seed in range(TRIAL_SEEDS):
        for rule in COMPARED_RULES:
            run = Run(world, seed=seed, episodes=TRIAL_EPISODES, engine="python", rule=rule)
            while not run.stopped_by:
                run.advance(moves_at_a_time)
                yield trials
            results[rule].append(run.verdict().expected_steps)
        medians = {rule: median(moves) for rule, moves in results.items()}
        trials = RuleResults(seed + 1, medians, world.shortest_steps)
    yield trials
