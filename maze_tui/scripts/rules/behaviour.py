"""How a script chooses its actions, and whether they ever lead to a reward."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from maze_tui.language import N_
from maze_tui.scripts.findings import BUG, NOTE, Finding, Sentence, later
from maze_tui.scripts.tape import Array
from maze_tui.scripts.trainings.training import Training

MOST_CHOICES, LEAST_CHOICES = 20_000, 200
CERTAIN = 30  # a log-likelihood ratio that chance does not give


class Choices:
    """A sample of the moves at which some actions looked better than others."""

    def __init__(self, training: Training) -> None:
        moves = np.arange(0, len(training), -(-len(training) // MOST_CHOICES))
        states, each = training.state[moves], np.arange(len(moves))
        is_tried = training.is_tried[states]
        # Sarsa picks an action before the previous move is learnt from.
        now, earlier = (
            np.where(is_tried, training.worth(states, steps), np.nan)
            for steps in (moves, (moves - 1).clip(0))
        )
        is_best, was_best = (
            rows == np.fmax.reduce(rows, axis=1)[:, None] for rows in (now, earlier)
        )
        is_worst = now == np.fmin.reduce(now, axis=1)[:, None]
        others = (is_tried & ~is_best).sum(axis=1)
        kept = (others > 0) & (is_best == was_best).all(axis=1) & is_best.any(axis=1)
        self.moves = moves[kept]
        self.strays = ~is_best[each, training.action[moves]][kept]
        self.chance = (others / is_tried.sum(axis=1))[kept]  # that a random action strays
        self.is_worst = is_worst[each, training.action[moves]][kept]
        self.worst_chance = (is_worst.sum(axis=1) / is_tried.sum(axis=1))[kept]
        self.spread = (np.fmax.reduce(now, axis=1) - np.fmin.reduce(now, axis=1))[kept]

    def is_blind(self, epsilon: Array) -> bool:
        """Whether even a very bad action is taken as often as ε says. A softmax would shun it."""
        is_wide = self.spread >= np.quantile(self.spread, 0.9)
        expected = float(np.sum((epsilon * self.worst_chance)[is_wide]))
        return bool(self.is_worst[is_wide].sum() >= expected - 3 * expected**0.5)

    def likelihood(self, epsilon: Array | float) -> float:
        chance = np.clip(epsilon * self.chance, 1e-3, 1 - 1e-3)
        return float(np.log(np.where(self.strays, chance, 1 - chance)).sum())

    def agrees(self, epsilon: Array | float) -> bool:
        expected = float(np.sum(epsilon * self.chance))
        return bool(abs(self.strays.sum() - expected) <= 4 * expected**0.5 + 0.03 * len(self.moves))

    @property
    def late_epsilon(self) -> float:
        """The share of random actions in the last third."""
        late = slice(-max(1, len(self.moves) // 3), None)
        return min(1.0, float(self.strays[late].sum() / max(self.chance[late].sum(), 1e-9)))


@lru_cache(maxsize=1)
def choices_of(training: Training) -> Choices:
    return Choices(training)


def picks_lowest(training: Training) -> int | None:
    """The first move that shows it, if the script mostly takes the action of lowest value."""
    choices = choices_of(training)
    is_clear = choices.worst_chance <= 0.5
    if is_clear.sum() < LEAST_CHOICES or choices.is_worst[is_clear].mean() < 0.75:
        return None
    return int(choices.moves[np.argmax(choices.is_worst & is_clear)])


def breaks_ties_by_order(training: Training) -> bool:
    """Whether it acts as ε-greedy `argmax` does on a blank table: the first action, or any."""
    first, *rest = np.bincount(training.action, minlength=training.width).tolist()
    if len(rest) < 2 or not training.epsilons():
        return False
    usual = sum(rest) / len(rest)
    slack = 5 * usual**0.5
    return bool(first > usual + 2 * slack and all(abs(each - usual) < slack for each in rest))


def acting_epsilon(training: Training) -> Array | None:
    """The script's ε at each move, if it has a variable that its actions bear out."""
    choices = choices_of(training)
    agreed = (
        values for _name, values in training.epsilons() if choices.agrees(values[choices.moves])
    )
    return next((values.clip(0, 1) for values in agreed if len(choices.moves)), None)


def _about_choice(training: Training, move: int, kind: str, level: str, *said: Sentence) -> Finding:
    return replace(Finding.at(training, move, kind, level, *said), place=None)


def not_greedy(training: Training, may_be_costs: bool) -> Finding | None:
    choices = choices_of(training)
    repeats = (training.next_action == training.action)[~training.is_last]
    is_long = (
        len(repeats) >= max(LEAST_CHOICES, 2 * training.episode[-1]) and training.episode[-1] > 5
    )
    if is_long and repeats.all() and len(np.unique(training.action)) > 1:
        stuck = N_("Each episode repeats its first action. The action variable is never set again.")
        return _about_choice(
            training, int(training.is_last.argmin()) + 1, "not-greedy", BUG, later(stuck)
        )
    if len(choices.moves) < LEAST_CHOICES:
        return None
    if (move := picks_lowest(training)) is not None:
        lowest = N_(
            "From move {move:,} on, the script mostly takes the action with the lowest value. "
            "Look for `argmin` where `argmax` was meant."
        )
        level = NOTE if may_be_costs else BUG
        return _about_choice(training, move, "not-greedy", level, later(lowest, move=move + 1))
    if acting_epsilon(training) is not None or choices.late_epsilon < 0.5:
        return None
    move = int(choices.moves[choices.strays.argmax()])
    share = later(
        N_("Late in training, about {share:.0%} of the actions are still random."),
        share=choices.late_epsilon,
    )
    for name, values in training.epsilons():
        epsilon = values[choices.moves]
        rivals = max(choices.likelihood(epsilon), choices.likelihood(1.0))
        is_reversed = choices.likelihood(1 - epsilon) > rivals + CERTAIN
        is_reversed &= choices.agrees(1 - epsilon) and choices.is_blind(1 - epsilon)
        if is_reversed and values[-1] < 0.5:
            cause = N_(
                "But {name} is {value:.3g}. The test is reversed: explore if random < {name}."
            )
            said = later(cause, name=name, value=values[-1])
            return _about_choice(training, move, "not-greedy", BUG, share, said)
    doubt = later(N_("If you did not mean that, check how the script uses ε."))
    return _about_choice(training, move, "not-greedy", NOTE, share, doubt)


def never_rewarded(training: Training) -> Finding | None:
    """A bug only if it never explores. A script that does may just need more episodes."""
    known = training.tape.world_of(training.environment)
    pays = not known or any(each[2] > 0 for row in known["P"] for listed in row for each in listed)
    if training.reward.any() or not pays or training.episode[-1] < 1:
        return None
    none = later(
        N_("No reward came in {count:,} moves, so there was nothing to learn."), count=len(training)
    )
    late = slice(len(training) // 2, None)
    pairs = np.unique(training.entry[late] % training.size)
    is_fixed = len(pairs) == len(np.unique(training.state[late]))
    is_one_way = np.bincount(training.action[late]).max() > 0.6 * len(training.action[late])
    level, cause = NOTE, N_("Train for more episodes, or start the table with high values.")
    if is_fixed and is_one_way and training.episode[-1] >= 20:
        level, cause = (
            BUG,
            N_(
                "The script never explores, and every tie goes to the same action. "
                "Use an ε above 0, and break ties at random."
            ),
        )
    elif is_one_way and training.width > 2:
        cause = N_(
            "Every tie goes to the same action, as `argmax` takes the first. Break ties at random."
        )
    return _about_choice(training, 0, "never-rewarded", level, none, later(cause))
