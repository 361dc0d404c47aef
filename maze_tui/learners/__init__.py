"""One short file for each algorithm. A line in `LEARNERS` makes it available everywhere."""

from maze_tui.learners.actor_critic import ActorCritic
from maze_tui.learners.base import Learner
from maze_tui.learners.double_q import DoubleQ
from maze_tui.learners.dyna_q import DynaQ
from maze_tui.learners.expected_sarsa import ExpectedSarsa
from maze_tui.learners.monte_carlo import MonteCarlo
from maze_tui.learners.policy_gradient import PolicyGradient
from maze_tui.learners.policy_iteration import PolicyIteration
from maze_tui.learners.q_learning import QLearning
from maze_tui.learners.random_walk import RandomWalk
from maze_tui.learners.reinforce import Reinforce
from maze_tui.learners.sarsa import Sarsa
from maze_tui.learners.value_iteration import ValueIteration

DEFAULT_LEARNER = "policy-gradient"
LEARNERS: dict[str, type[Learner]] = {
    "policy-gradient": PolicyGradient,
    "random-walk": RandomWalk,
    "reinforce": Reinforce,
    "actor-critic": ActorCritic,
    "monte-carlo": MonteCarlo,
    "sarsa": Sarsa,
    "expected-sarsa": ExpectedSarsa,
    "q-learning": QLearning,
    "double-q": DoubleQ,
    "dyna-q": DynaQ,
    "value-iteration": ValueIteration,
    "policy-iteration": PolicyIteration,
}
