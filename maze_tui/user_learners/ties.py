"""How a value learner with its own `choose` breaks ties, as seen from the choices that it made.

Calling `choose` to find out could change the run, so its real choices are counted instead.
"""

from collections import Counter
from typing import Any

from maze_tui.learners.updates import Row
from maze_tui.learners.value import ValueLearner

WINS = "_tie_wins"  # an attribute of the learner
# An action is preferred once it has won this often. Random ties pass 1 time in 2,500.
WINS_PER_LOSS, WINS_TO_SPARE = 3, 12


def breaks_own_ties(learner: object) -> bool:
    """Whether its π is our greedy policy, but its own code picks among the best actions."""
    kind = type(learner)
    if not issubclass(kind, ValueLearner):
        return False
    return kind.choose is not ValueLearner.choose and kind.policy is ValueLearner.policy


def count_choice(learner: Any, state: int, action: int) -> None:
    """Count a win for `action` against each other best action, if it is one of several."""
    values = learner.q[state]
    best = values[action]
    rivals = [a for a in learner.maze.actions[state] if a != action and values[a] >= best]
    if rivals and all(values[a] == best for a in rivals):
        vars(learner).setdefault(WINS, Counter()).update((action, rival) for rival in rivals)


def preferences(learner: object) -> set[tuple[int, int]]:
    """The pairs of actions of which it takes the first when they tie."""
    wins = vars(learner).get(WINS, Counter())
    return {(a, b) for a, b in wins if wins[a, b] > WINS_PER_LOSS * wins[b, a] + WINS_TO_SPARE}


def with_ties_broken(shared: Row, preferred: set[tuple[int, int]]) -> Row:
    """A greedy policy's row, without the tied actions that lose to another."""
    tied = [action for action, chance in enumerate(shared) if chance]
    kept = [b for b in tied if not any((a, b) in preferred for a in tied)]
    return [(action in kept) / len(kept) for action in range(len(shared))] if kept else shared
