"""What each key does on the main screen. Dialogs and other screens load when first needed."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from maze_tui.drawing.old.views import OVERLAYS, view_names
from maze_tui.drawing.sheet import FAINT
from maze_tui.errors import InputError
from maze_tui.learners.options import Settings
from maze_tui.learners.spec import LearnerSpec
from maze_tui.text import counted
from maze_tui.training.report import turning_point
from maze_tui.training.run import Run, new_seed
from maze_tui.training.timeline import ENDLESS
from maze_tui.ui.canvas import ALWAYS, Key, bindings, direction_keys
from maze_tui.ui.live import LiveScreen
from maze_tui.world.maze import Maze


class RunScreen(LiveScreen):
    KEYS: ClassVar = [
        Key("space", "pause", "space", "pause or resume", "run"),
        Key("s", "step", "s", "one move", "run"),
        Key("e", "episode", "e", "to the end of the episode", "run"),
        Key("f", "fast_forward", "f", "fast-forward to the stop", "run"),
        Key("plus,equals_sign", "speed(1)", "+", "faster, up to flat out", "run"),
        Key("minus,underscore", "speed(-1)", "-", "slower", "run"),
        Key("r", "reset", "r", "reset, with the same seed", "run"),
        Key("n", "new_seed", "n", "reset, with a new seed", "run"),
        Key("b", "back", "b", "back a move", "go back"),
        Key("B", "back_episode", "B", "back an episode", "go back"),
        Key("g", "go_to", "g", "go to any episode", "go back"),
        Key("enter", "turning_point", "enter", "to where a run went wrong", "go back"),
        *direction_keys("point", "↑↓←→", "move the cursor (hjkl too)", "look"),
        Key("w", "why", "w", "why did the numbers change?", "look"),
        Key("i", "idea", "i", "the idea behind the learner", "look"),
        Key("v", "view", "v", "next table or overlay", "look"),
        Key("t", "wheel", "t", "take or give back the wheel", "change"),
        Key("o", "options", "o", "options and learner", "change"),
        Key("m", "mazes", "m", "mazes and the editor", "change"),
        Key("c", "compare", "c", "compare learners in a race", "change"),
        Key("ctrl+s", "save", "ctrl+s", "save the run", "change"),
        Key("escape", "close", "esc", "close", "always"),
        *ALWAYS,
    ]
    BINDINGS = bindings(KEYS)
    LEGEND = """
        In the maze, ● is the agent, • its trail, and an arrow a cell's favoured direction. In the
        table, ▶ is its row, [ ] the action just drawn, and ▲ ▼ what the last update moved.
    """

    @property
    def run(self) -> Run:
        return self.scene.run

    def _check_unfinished(self) -> None:
        if self.run.stopped_by:
            raise InputError("The run is over. Press r to reset it, or b to go back.")

    def action_pause(self) -> None:
        if self.pacer.is_running or self.pacer.is_seeking:
            self.pacer.halt()
        else:
            self._check_unfinished()
            self.pacer.resume()

    def action_speed(self, notches: int) -> None:
        self.pacer.change_speed(notches)

    def action_fast_forward(self) -> None:
        self._check_unfinished()
        self.has_fast_forwarded = True
        self.pacer.toggle_lapse()

    def _seek(self, step: Callable[[], int]) -> None:
        self.pacer.send(lambda: partial(self.run.seek, step()))

    def _seek_episode(self, episodes: Callable[[], int]) -> None:
        self.pacer.send(lambda: partial(self.run.seek_episode, episodes()))

    def action_step(self) -> None:
        self._check_unfinished()
        self._seek(lambda: self.run.steps + 1)

    def action_episode(self) -> None:
        self._check_unfinished()
        self._seek_episode(lambda: self.run.episodes + 1)

    def action_back(self) -> None:
        self._seek(lambda: self.run.steps - 1)

    def action_back_episode(self) -> None:
        self._seek_episode(lambda: self.run.episodes - (not self.run.now.current))

    async def action_go_to(self) -> None:
        from maze_tui.ui.run_dialogs import episode_form

        await self.app.push_screen(episode_form(self.run, lambda n: self._seek_episode(lambda: n)))

    def action_turning_point(self) -> None:
        if not self.scene.went_wrong:
            return
        episode = turning_point(self.run)
        if episode is None:
            self.tell("Nothing went wrong: it was at its best when it stopped. It is just slow.")
            return
        self._seek(lambda: self.run.curve.steps_in(episode) - 1)
        self.tell(
            f"It went wrong from episode {episode:,}, which ends with the next move. Press s to "
            "make it and w to see why, or o to change course first."
        )

    def restart(self, maze: Maze, spec: LearnerSpec, seed: int | None) -> None:
        """The new run waits if the old one was paused, rather than finished."""
        paused = self.pacer.paused and not self.run.stopped_by
        self.begin(Run(maze, spec.reloaded(), seed=seed, episodes=self.run.count), paused)

    def train_on(self, maze: Maze) -> None:
        self.restart(maze, self.run.current_spec, self.run.seed)
        self.caution()

    def show_finished(self, run: Run) -> None:
        self.begin(run, paused=True)
        self._seek(lambda: ENDLESS)

    def fork(self, settings: Settings) -> None:
        was_over = bool(self.run.stopped_by)
        if self.pacer.is_seeking or self.pacer.lapse:
            self.pacer.halt()
        self.tell("The run goes on with the new settings. r starts again with them.", FAINT)
        self.run.fork(**settings)
        self.scene.replayed = None
        if was_over:
            self.pacer.resume()

    def action_reset(self) -> None:
        self.restart(self.run.maze, self.run.current_spec, self.run.seed)

    def action_new_seed(self) -> None:
        self.restart(self.run.maze, self.run.current_spec, new_seed(self.run.seed))

    def action_point(self, direction: int) -> None:
        scene = self.scene
        if self.scene.steering:
            self.pacer.send(lambda: lambda effort: self._steer(direction))
        elif scene.cursor is None:
            scene.cursor = scene.agent
        elif (cell := self.run.maze.beside(scene.cursor, direction)) is not None:
            scene.cursor = cell

    def _steer(self, direction: int) -> bool:
        self.run.steer(direction)
        if not self.run.now.current:
            took = counted(len(self.run.now.previous), "move")
            self.tell(f"It learnt from your {took}. The next move is from the start again.", FAINT)
        return True

    def action_wheel(self) -> None:
        if self.scene.plans:
            raise InputError("A planner works from the map: it has no moves to steer.")
        self.scene.steering = not self.scene.steering
        self.pacer.pause()
        if not self.scene.why:
            self.scene.cursor = None

    def action_why(self) -> None:
        scene = self.scene
        scene.why = not scene.why
        if not scene.why:
            scene.cursor = None
        elif scene.cursor is None:
            scene.cursor = self.run.maze.start

    def action_close(self) -> None:
        self.scene.why, self.scene.cursor = False, None
        if self.pacer.is_seeking:
            self.pacer.halt()

    def action_view(self) -> None:
        with self.run.blaming_learner():
            names = view_names(self.scene)
        after = names.index(self.scene.view) + 1 if self.scene.view in names else 0
        self.scene.view = names[after % len(names)]
        self.tell(OVERLAYS.get(self.scene.view, ""), FAINT)

    async def action_idea(self) -> None:
        from maze_tui.ui.pages import text_page

        text = self.run.learner.background or "This learner has no `background` to show."
        await self.app.push_screen(text_page(self.run.spec.title, text))

    async def action_options(self) -> None:
        from maze_tui.ui.run_dialogs import OptionsForm

        await self.app.push_screen(OptionsForm(self, self.run.spec.name))

    async def action_mazes(self) -> None:
        from maze_tui.ui.picker import maze_menu

        await self.app.push_screen(maze_menu(self))

    async def action_compare(self) -> None:
        from maze_tui.ui.race import RaceScreen

        await self.app.push_screen(RaceScreen(self))

    async def action_save(self) -> None:
        from maze_tui.ui.run_dialogs import save_form

        saved, chosen = self.app.save(), self.app.keeper.chosen
        if saved and chosen:
            self.tell(f"Saved to {chosen}.")
        else:
            await self.app.push_screen(save_form(self))
