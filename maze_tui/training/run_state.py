"""All that can be read from a run at its playhead. Nothing here moves it or changes its course."""

from collections.abc import Sequence

from maze_tui.learners.base import Learner
from maze_tui.learners.options import Settings
from maze_tui.learners.spec import LearnerSpec
from maze_tui.learners.updates import Explanation, Table, Update
from maze_tui.training.curve import Curve
from maze_tui.training.facts import facts_of
from maze_tui.training.journal import Journal
from maze_tui.training.judging.stopping import EPISODE_LIMIT, StopRule, move_limit
from maze_tui.training.judging.verdict import Verdict, verdict_on
from maze_tui.training.moment import Moment
from maze_tui.training.playhead import Playhead
from maze_tui.training.storage.archive import Archive
from maze_tui.training.storage.run_format import archive_of
from maze_tui.training.tables import shown_tables
from maze_tui.training.timeline import Fact
from maze_tui.world.exact import Floats
from maze_tui.world.mdp import World


class RunState:
    first_maze: World
    spec: LearnerSpec
    count: int | None  # of episodes, in place of the stop rule

    def attach(self, playhead: Playhead) -> None:
        self.playhead, self._journal = playhead, Journal(playhead)
        self.history, self.engine = playhead.history, playhead.engine
        playhead.may_stop = self.count is None
        self._verdict: Verdict | None = None

    def to_archive(self) -> Archive:
        return archive_of(self.playhead, self.count, self.stopped_by)

    # Where it stands

    @property
    def now(self) -> Moment:
        return self.playhead.now

    @property
    def maze(self) -> World:
        """The world in force."""
        return self.now.maze

    @property
    def learner(self) -> Learner:
        """Its tables are lists, whichever engine has run."""
        self.now.use_lists()
        return self.now.learner

    @property
    def steps(self) -> int:
        return self.playhead.steps

    @property
    def episodes(self) -> int:
        """How many are finished."""
        return self.playhead.episodes

    @property
    def frontier(self) -> int:
        return max(self.history.frontier, self.steps)

    @property
    def curve(self) -> Curve:
        """After a rewind, it reaches past the present."""
        return self.history.curve

    @property
    def stopped_by(self) -> str | None:
        if self.count is not None:
            return "episodes" if self.episodes >= self.count else None
        return self.history.ending_at(self.steps)

    @property
    def needed(self) -> tuple[int, int] | None:
        """The episodes and moves after which it stayed solved, once it has stopped by its rule."""
        rule = self.playhead.rule
        return (rule.since_episode, rule.since_step) if rule and self.stopped_by == "rule" else None

    @property
    def share_of_limit(self) -> float:
        rule = self.playhead.rule or StopRule()
        episodes, steps = self.episodes - rule.first_episode, self.steps - rule.first_step
        return min(1.0, max(0.0, episodes / EPISODE_LIMIT, steps / move_limit(self.first_maze)))

    @property
    def stamp(self) -> object:
        """Equal to an earlier stamp only if the run has not changed since."""
        return self.playhead, self.playhead.edition, self.steps, self.stopped_by

    @property
    def diverged(self) -> bool:
        """Whether a replay has gone another way than the first time."""
        return bool(self.playhead.diverged)

    @diverged.setter
    def diverged(self, has_diverged: bool) -> None:
        self.playhead.diverged = self.playhead.diverged if has_diverged else []

    # What it is

    @property
    def title(self) -> str:
        return self.spec.title

    @property
    def plans(self) -> bool:
        return self.spec.kind.plans

    @property
    def own_files(self) -> set[str]:
        return self.playhead.origin.files

    @property
    def settings(self) -> Settings:
        return dict(self.now.settings)

    @property
    def threshold(self) -> float:
        return self.now.stepper.threshold

    @property
    def facts(self) -> list[Fact]:
        return facts_of(self.spec.options, self.now.settings, self.current_spec.given)

    @property
    def current_spec(self) -> LearnerSpec:
        """The learner, with each setting that now differs from its default."""
        return self.spec.with_settings(self.now.settings, self.first_maze)

    @property
    def changes(self) -> dict[int, World]:
        return dict(self.history.changes)

    @property
    def event_episodes(self) -> list[int]:
        return [self.curve.episodes_by(step) for step in self.history.turns(self.steps) if step]

    # What it has learnt

    @property
    def pi(self) -> Floats:
        """π, or a value learner's greedy policy: a row for each cell, a column for each action."""
        return self.verdict().pi.copy()

    def verdict(self) -> Verdict:
        """The exact check of the policy as it is now."""
        self._verdict = verdict_on(self.now, unless_as=self._verdict)
        return self._verdict

    def tables(self) -> dict[str, Table]:
        return shown_tables(self.now, self.last_update)

    def last_update(self) -> Sequence[Update]:
        """What the latest move that wrote anything wrote."""
        lesson = self._journal.latest()
        return lesson.updates if lesson else ()

    def prepare_updates(self, effort: int) -> bool:
        return self._journal.prepare(effort)

    def updates(self) -> Sequence[Update]:
        """What the last move wrote."""
        return [update for update in self.last_update() if update.step == self.steps]

    def explain(self, state: int) -> Explanation:
        self._journal.catch_up()
        with self.now.looking():
            return self.now.learner.explain(state)

    def caution(self) -> str:
        with self.now.looking():
            return self.now.learner.caution()
