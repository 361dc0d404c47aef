"""What a run begins from, and can begin from again."""

from dataclasses import replace

from maze_tui.learners.options import GAMMA, Settings
from maze_tui.learners.own_code import OwnCode
from maze_tui.learners.spec import LearnerSpec
from maze_tui.training.moment import Moment
from maze_tui.training.own.sandbox import outside_state, restoring
from maze_tui.world.mdp import World


class Origin:
    def __init__(self, maze: World, spec: LearnerSpec, seed: int) -> None:
        self.spec, self.seed, self.maze = spec, seed, maze
        self.settings = spec.settings_on(maze)
        self.files: set[str] = set()  # of a user's learner
        self._outside = outside_state(spec)
        self._discounted: dict[tuple[int, float], tuple[World, World]] = {}

    def apart(self) -> "Origin":
        """One for a copy of the run. A class that cannot be loaded afresh is cloned."""
        if not self._outside:
            return self
        from maze_tui.training.own.cloning import cloned

        with restoring(self.spec):
            self._outside.restore()  # as it was before the run
            kind = cloned(self.spec.kind, self.files)
        return Origin(self.maze, replace(self.spec, kind=kind), self.seed)

    def discounted(self, maze: World, settings: Settings) -> World:
        """There is one discount, for the learner and the exact check alike."""
        key = (id(maze), float(settings[GAMMA.name]))
        if key not in self._discounted:
            self._discounted[key] = (maze, maze.with_gamma(key[1]))  # holding it keeps its id
        return self._discounted[key][1]

    def moment(self, maze: World | None = None, settings: Settings | None = None) -> Moment:
        """With a learner that has learnt nothing."""
        spec, settings = self.spec, settings or self.settings
        maze = maze or self.discounted(self.maze, settings)
        if spec.is_built_in:
            return Moment(maze, spec.kind, settings, self.seed)
        if self._outside:
            self._outside.restore()
        code = OwnCode(spec.file or spec.kind, self.seed, self.files)
        return Moment(maze, code, settings, self.seed)
