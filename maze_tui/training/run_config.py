"""What a run begins from, and can begin from again."""

from maze_tui.learners.options import GAMMA, Settings
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.training.trainer_state import TrainerState
from maze_tui.world.mdp import World


class RunConfig:
    """A run's first world, its learner and its seed."""

    def __init__(self, world: World, spec: LearnerSpec, seed: int) -> None:
        self.world, self.spec, self.seed = world, spec, seed
        self.settings = spec.settings_on(world)
        self.user_files: set[str] = set()  # it grows as a user's learner imports more
        self._isolated = spec.isolated()  # taken now, before the run has changed any global
        self._has_begun = False
        self._discounted: dict[tuple[int, float], tuple[World, World]] = {}

    def discounted(self, world: World, settings: Settings) -> World:
        """Return `world` with the γ of `settings`, which the learner and the exact check share."""
        key = (id(world), float(settings[GAMMA.name]))
        if key not in self._discounted:
            self._discounted[key] = (world, world.with_gamma(key[1]))  # holding it keeps its id
        return self._discounted[key][1]

    def new_trainer(
        self, world: World | None = None, settings: Settings | None = None
    ) -> TrainerState:
        """Return a trainer at step 0. Only the first uses the very class that a program gave."""
        spec = self._isolated if self._has_begun else self.spec
        self._has_begun, settings = True, settings or self.settings
        world = world or self.discounted(self.world, settings)
        return TrainerState(spec, world, settings, self.seed, self.user_files)
