"""What REINFORCE and actor-critic share: state values V beside the policy."""

from maze_tui.learners.options import GAMMA, Option
from maze_tui.learners.rows import Row
from maze_tui.learners.softmax import BETA, ETA, SoftmaxLearner
from maze_tui.learners.updates import Table


class CriticLearner(SoftmaxLearner):
    options = (
        ETA,
        BETA,
        GAMMA,
        Option("critic-eta", 0.1, "step size of the state values V", high=1),
    )
    gamma: float
    critic_eta: float

    def setup(self) -> None:
        super().setup()
        self.v = [0.0] * self.maze.cells

    def value_before(self, state: int) -> float:
        """V(state) before the last update, which covered that state."""
        raise NotImplementedError

    def tables(self) -> dict[str, Table]:
        def before(state: int) -> Row | None:
            return [self.value_before(state)] if state in self.steps else None

        return super().tables() | {"V": Table(lambda state: [self.v[state]], before)}
