"""The one log of writes to a learner's tables. It covers the latest moves, and is never saved."""

from maze_tui.errors import LearnerError
from maze_tui.learners.updates import RecentUpdates, StepUpdates, Update
from maze_tui.training.live_replayer import LiveReplayer
from maze_tui.training.replayer import Diverged, Replayer
from maze_tui.training.stepping import UNLIMITED
from maze_tui.training.table_differ import TableDiffer, learns_from_each_move
from maze_tui.training.trainer_state import TrainerState
from maze_tui.user_learners.muting import muted

WRITES = 800  # about how many are looked back over
COMPARED_ROWS = 30_000  # in all, where tables have to be compared whole after each move
FOLLOWED = 64  # so few moves are logged as they are made, which spares the replay
LOGGING_COST = 50  # to log a move takes as long as to replay so many


class UpdateLog:
    """What the latest moves wrote: those since the last finished episode began, and its end.

    Moves that are made a few at a time are logged as they are made. Others are replayed.
    """

    def __init__(self, live: LiveReplayer) -> None:
        self._live, self._revision = live, live.revision
        self._by_step: dict[int, StepUpdates | None] = {}  # None: nothing is known to be written
        self._unverified: set[int] = set()  # steps from a replay that has yet to reach the present
        self._differ: TableDiffer | None = None
        self._prepared: tuple[object, RecentUpdates] = (None, RecentUpdates())  # and for when
        self._has_reader = False

    @property
    def recent(self) -> RecentUpdates:
        """The updates that lead up to the present. There are none until `prepare` is done."""
        prepared_at, recent = self._prepared
        return recent if prepared_at == (self._live.revision, self._live.steps) else RecentUpdates()

    def follow(self, target: int, until_episode: int) -> None:
        """Advance the run and log its moves, if they are few and somebody is reading the log."""
        had_reader, self._has_reader = self._has_reader, False
        if had_reader and target - self._live.steps <= FOLLOWED:
            self._forget_if_revised()
            self._log(self._live, target, until_episode)

    def prepare(self, max_steps: int = UNLIMITED) -> bool:
        """Replay up to `max_steps` of what is missing. Return whether `recent` is ready."""
        live, self._has_reader = self._live, True
        if self._prepared[0] == (live.revision, live.steps):
            return True
        self._forget_if_revised()
        wanted = self._wanted_steps()
        self._unverified.intersection_update(wanted)
        try:
            while missing := [step for step in wanted if step not in self._by_step]:
                self._replay(missing, max_steps)
                if max_steps < UNLIMITED:
                    return False
            if self._unverified and not self._verify(max_steps):
                return False
        except (Diverged, LearnerError):  # then the replay has nothing true to say
            self._by_step |= dict.fromkeys([*self._unverified, *missing])
        self._unverified.clear()
        self._by_step = {step: self._by_step[step] for step in wanted}
        recent = RecentUpdates(filter(None, self._by_step.values()))
        self._prepared = ((live.revision, live.steps), recent)
        return True

    def _forget_if_revised(self) -> None:
        if self._revision != self._live.revision:
            self._revision, self._by_step, self._unverified = self._live.revision, {}, set()

    def _wanted_steps(self) -> list[int]:
        """Return the steps to cover. They do not depend on how the run came to be here."""
        trainer, history = self._live.trainer, self._live.history
        plans, notes_every_write = trainer.learner_class.plans, trainer.adapter.notes_every_write
        most = max(20, WRITES // trainer.learner.writes_per_move())
        if plans:
            most = len(trainer.world.states)
        if not notes_every_write:
            most = max(4, min(most, COMPARED_ROWS // trainer.world.cells))
        began, ended = trainer.stepper.previous_began, trainer.stepper.began
        if history.drops_update and trainer.steps == history.frontier and trainer.episodes > 1:
            began, ended = began - history.curve.moves[trainer.episodes - 2], began
        last_change = max(history.config_changes(trainer.steps), default=0)
        first = max(began, trainer.steps - most, last_change)
        steps = list(range(first + 1, trainer.steps + 1))
        may_learn_at_end = not (plans or (notes_every_write and learns_from_each_move(trainer)))
        return [ended, *steps] if may_learn_at_end and last_change < ended <= first else steps

    def _replay(self, missing: list[int], max_steps: int) -> None:
        """Work toward the first of the `missing` steps, and log those that directly follow it."""
        first = missing[0] - 1
        with self._live.spare(first) as spare, muted():
            if spare.seek(first, max_steps):
                count = sum(step == first + place for place, step in enumerate(missing, 1))
                last = first + min(count, max(1, max_steps // LOGGING_COST))
                self._unverified.update(range(first + 1, last + 1))
                self._log(spare, last, UNLIMITED)

    def _verify(self, max_steps: int) -> bool:
        """Work toward the present, where the replay must have the very same tables as the run."""
        live = self._live
        with live.spare(live.steps) as spare:
            if not spare.seek(live.steps, max_steps):
                return False
            if _table_bytes(spare.trainer) != _table_bytes(live.trainer):
                raise Diverged
        return True

    def _log(self, replayer: Replayer, target: int, until_episode: int) -> None:
        """Advance `replayer`, and log each of its moves."""
        trainer, history = replayer.trainer, replayer.history
        while trainer.steps < target and trainer.episodes < until_episode:
            if replayer.trainer is not trainer or history.ending_at(trainer.steps):
                return
            if not (self._differ and self._differ.is_up_to_date(trainer)):
                self._differ = TableDiffer(trainer)
            first, episode = trainer.steps, trainer.episodes + 1
            with self._differ.listening() as updates:
                replayer.play(target if trainer.adapter.notes_every_write else first + 1, episode)
                moves = trainer.moves_between(first, trainer.steps)
                replayer.commit()
            written: dict[int, list[Update]] = {}
            for update in updates:
                written.setdefault(update.step, []).append(update)
            for step, move in enumerate(moves, first + 1):
                self._by_step[step] = (
                    StepUpdates(episode, move, written[step]) if step in written else None
                )


def _table_bytes(trainer: TrainerState) -> list[bytes]:
    with trainer.adapter.inspecting():
        tables = trainer.adapter.tables().values()
        return [table.array(trainer.world.cells).tobytes() for table in tables]
