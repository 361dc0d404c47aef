"""The page that answers the question of the book's readers: why is Δθ added, not subtracted?"""

import asyncio
import time
from collections.abc import Iterator
from typing import ClassVar

from maze_tui.drawing.adding import AddingEvidence, draw_evidence
from maze_tui.drawing.header import draw_keys
from maze_tui.drawing.text_buffer import TextBuffer
from maze_tui.language import N_, _
from maze_tui.learners.why.adding import BACKGROUND
from maze_tui.studies.adding import COMPARED_RULES, exact_mean_updates, last_update, try_rules
from maze_tui.training.run import Run
from maze_tui.ui.keys import QUIT, UP_AND_DOWN, Asking, Key, footer
from maze_tui.ui.screens.base import BufferScreen, bindings
from maze_tui.ui.screens.pages import text_page

PAGE_REDRAW_SECONDS, SLICE_MOVES = 0.3, 500


class AddingScreen(BufferScreen[Run]):
    """The page, on a copy of the run. Its answer, if any, is a run picked in a race."""

    KEYS: ClassVar = [
        Key("left,h right,l", "cell", "←→", label=N_("cell"), arguments=(-1, 1)),
        Key(UP_AND_DOWN, "scroll_by", "↑↓", label=N_("scroll"), arguments=(-1, 1)),
        Key("e", "episode", "e", label=N_("next episode")),
        Key("c", "compare", "c", label=N_("compare")),
        Key("i", "idea", "i", label=N_("the maths")),
        Key("escape,w", "close", "esc", label=N_("back")),
        QUIT,
    ]
    BINDINGS = bindings(KEYS)

    def __init__(self, run: Run, cursor: int | None) -> None:
        super().__init__()
        self.run, self.first_line = run.copy(), 0
        states = run.maze.states
        self.evidence = AddingEvidence(run.maze, cursor if cursor in states else run.maze.start)
        self._episodes_wanted = max(1, run.episodes)
        self._is_state_picked = cursor is not None
        self._wake = asyncio.Event()

    def on_mount(self) -> None:
        self.run_worker(self._work_out())

    async def _work_out(self) -> None:
        """Work out the evidence in slices, so that keys are answered meanwhile."""
        experiments, drawn_at = self._experiments(), 0.0
        while True:
            is_done = self._play_episode() and not next(experiments, False)
            if is_done or time.monotonic() > drawn_at + PAGE_REDRAW_SECONDS:
                drawn_at = time.monotonic()
                self.redraw()
            if is_done:
                self._wake.clear()
                await self._wake.wait()
            await asyncio.sleep(max(0.0, self.app.busy_until - time.monotonic()))

    def _play_episode(self) -> bool:
        """A slice of the way to the episode that is wanted. Returns whether it is on show."""
        run = self.run
        if run.episodes < self._episodes_wanted and not run.stopped_by:
            run.advance(SLICE_MOVES, self._episodes_wanted)
            return False
        if self.evidence.episodes != run.episodes and run.prepare_updates(SLICE_MOVES):
            self.evidence.episodes, self.evidence.update = run.episodes, last_update(run)
            self.evidence.has_reached_goal = any(
                move.at_goal for move in run.position.previous[-1:]
            )
            self._find_a_change()
            self.redraw()
        return self.evidence.episodes == run.episodes

    def _find_a_change(self) -> None:
        """Unless the user has picked a state, show one at which θ moved."""
        writes = self.evidence.update.writes if self.evidence.update else []
        changed = [each.state for each in writes if each.after != each.before]
        if changed and not self._is_state_picked and self.evidence.state not in changed:
            self.evidence.state = changed[0]

    def _experiments(self) -> Iterator[bool]:
        self.evidence.mean_updates = exact_mean_updates()
        self.redraw()
        for self.evidence.trials in try_rules(SLICE_MOVES):
            yield True

    def draw(self, buffer: TextBuffer) -> None:
        draw_evidence(page := buffer.part(height=buffer.height - 1), self.evidence)
        hidden = max(0, len(page.lines) - page.height)
        self.first_line = max(0, min(self.first_line, hidden))
        buffer.lines += [page.lines[0], *page.lines[1 + self.first_line :]]
        buffer.fill_to(buffer.height - 1)
        hints = ["cell", "episode", "compare", "idea", "close", "quit"]
        if hidden:
            hints.insert(0, "scroll_by")
        draw_keys(buffer, footer(self.KEYS, hints))

    def action_cell(self, by: int) -> None:
        states, self._is_state_picked = self.run.maze.states, True
        self.evidence.state = states[(states.index(self.evidence.state) + by) % len(states)]

    def action_scroll_by(self, lines: int) -> None:
        self.first_line += lines

    def action_episode(self) -> None:
        run, is_last_update_dropped = self.run, self.run.history.drops_update
        if run.stopped_by:
            run.set_count(run.episodes + 1)
        if is_last_update_dropped:  # as the book does; going on makes it after all
            self.evidence.episodes = None
        else:
            self._episodes_wanted = max(self._episodes_wanted, run.episodes) + 1
        self._wake.set()

    def action_idea(self) -> Asking[None]:
        yield text_page(self.run.title, _(BACKGROUND))

    def action_compare(self) -> Asking[None]:
        from maze_tui.ui.screens.race import RaceScreen

        rivals = [f"policy-gradient:rule={rule}" for rule in COMPARED_RULES]
        self.dismiss((yield RaceScreen(self.run, rivals)))
