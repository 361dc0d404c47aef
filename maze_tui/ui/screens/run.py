"""What each key does on the main screen. Dialogs and other screens load when first needed."""

import shlex
from functools import partial
from typing import ClassVar

from maze_tui.drawing.panes import LEGEND
from maze_tui.drawing.views import beside, view_caption, view_names
from maze_tui.errors import InputError
from maze_tui.language import N_, _
from maze_tui.training.autosave import option_words
from maze_tui.training.run import Run, new_seed
from maze_tui.training.saved import save_run
from maze_tui.training.stepping import UNLIMITED
from maze_tui.ui import captions, changes, navigation
from maze_tui.ui.following import Follower
from maze_tui.ui.keys import ARROW_KEYS, DIRECTIONS, HELP, PALETTE, QUIT, Asking, Key, grouped
from maze_tui.ui.screens.base import bindings
from maze_tui.ui.screens.live import LiveScreen
from maze_tui.ui.screens.pages import text_page

FOLLOW_SECONDS = 0.1
FOR_RUNS_ONLY = {"new_seed", "idea", "steer", "options", "compare"}
HISTORY_MOVES = {0: (-1, 0), 1: (0, 1), 2: (1, 0), 3: (0, -1)}  # by direction: writes, actions


class RunScreen(LiveScreen):
    """The main screen, with its keys."""

    KEYS: ClassVar = [
        *grouped(
            N_("The main keys"),
            Key("space", "pause", "space", N_("pause or resume"), N_("pause")),
            Key("s", "step", "s", N_("one move"), N_("step")),
            Key("e", "episode", "e", N_("to the end of the episode"), N_("episode")),
            Key("r", "reset", "r", N_("reset, with the same seed"), N_("reset")),
            Key("f", "fast_forward", "f", N_("fast-forward to the end"), N_("fast")),
            Key(
                "plus,equals_sign minus,underscore",
                "speed",
                "+/-",
                N_("faster, slower"),
                N_("speed"),
                arguments=(1, -1),
            ),
            Key(
                "w",
                "why",
                "w",
                N_("why did the numbers change?"),
                N_("why"),
                keywords=captions.QUESTION,
            ),
            Key("b", "back", "b", N_("back a move"), N_("back")),
            Key(
                "m",
                "mazes",
                "m",
                N_("other mazes and methods"),
                N_("mazes"),
                keywords=N_("editor, older runs"),
            ),
            QUIT,
        ),
        *grouped(
            N_("More keys"),
            Key("B", "back_episode", "B", N_("back an episode")),
            Key("g", "go_to", "g", N_("go to any episode")),
            Key("u", "until", "u", N_("run until a condition holds"), N_("until")),
            Key("enter", "go_there", "enter", N_("to what went wrong")),
            Key(
                ARROW_KEYS,
                "point",
                "↑↓←→",
                N_("move the cursor (hjkl too)"),
                N_("cell"),
                arguments=DIRECTIONS,
            ),
            Key("v", "view", "v", N_("heat map and other tables")),
            Key("H", "history", "H", N_("the history of an entry"), N_("history")),
            Key("i", "idea", "i", N_("the idea behind the learner"), N_("the idea")),
            Key("x", "export", "x", N_("export the figure"), N_("export")),
            Key("n", "new_seed", "n", N_("reset, with a new seed"), N_("new seed")),
            Key("o", "options", "o", N_("options and learner"), N_("options")),
            Key("t", "steer", "t", N_("steer the agent, or stop")),
            Key("c", "compare", "c", N_("compare learners in a race")),
            Key("ctrl+s", "save", "ctrl+s", N_("save the run")),
            PALETTE,
            Key("escape", "close", "esc", N_("close"), N_("close")),
            HELP,
        ),
    ]
    BINDINGS = bindings(KEYS)

    def on_mount(self) -> None:
        if script := self.controller.script:
            self._follower = Follower(self.controller, script)
            self._following = self.set_interval(FOLLOW_SECONDS, self._follow)

    def _follow(self) -> None:
        if self._follower.script.wants_input:  # the screen opens again afterwards
            self.app.leave(0)
        elif self._follower.is_done:
            self._following.pause()
        elif self.is_active and self._follower.catch_up():
            self.redraw()

    @property
    def offered_keys(self) -> list[Key]:
        can_change = self.controller.timeline.can_change
        again = N_("run the script again") if self.controller.script else N_("back to the start")
        return [
            key._replace(help=again) if key.action == "reset" and not can_change else key
            for key in self.KEYS
            if can_change or key.action not in FOR_RUNS_ONLY
        ]

    @property
    def legend(self) -> str:
        return _(LEGEND)

    def _check_unfinished(self) -> None:
        if self.controller.timeline.stopped_by and not self.controller.pacer.is_jumping:
            if not self.controller.timeline.can_change:
                raise InputError(_("This is the end. Press b or g to go back."))
            raise InputError(_("The run is over. Press r to reset it, or b to go back."))

    def action_pause(self) -> None:
        pacer = self.controller.pacer
        if pacer.is_jumping and self.controller.view_state.history:
            self.controller.close()  # half a history would mislead
        elif pacer.is_running or pacer.is_jumping:
            pacer.pause()
        else:
            self._check_unfinished()
            pacer.resume()

    def action_speed(self, notches: int) -> None:
        self.controller.pacer.change_speed(notches)

    def action_fast_forward(self) -> None:
        self._check_unfinished()
        self.controller.pacer.toggle_lapse()

    def action_step(self) -> None:
        self._check_unfinished()
        navigation.to_step(self.controller, lambda timeline: timeline.steps + 1)

    def action_episode(self) -> None:
        self._check_unfinished()
        navigation.to_episode(self.controller, lambda timeline: timeline.episodes + 1)

    def action_back(self) -> None:
        navigation.to_step(self.controller, lambda timeline: timeline.steps - 1)

    def action_back_episode(self) -> None:
        navigation.to_episode(
            self.controller, lambda run: run.episodes - (not run.position.current)
        )

    def action_go_to(self) -> Asking[None]:
        from maze_tui.ui.dialogs.moments import episode_form

        episode = yield episode_form(self.controller.timeline)
        navigation.to_episode(self.controller, lambda timeline: episode)

    def action_until(self) -> Asking[None]:
        from maze_tui.ui.dialogs.moments import condition_form

        controller = self.controller
        text, backward = yield condition_form(controller.timeline, *controller.view_state.condition)
        navigation.until(controller, text, backward)

    def action_go_there(self) -> Asking[None]:
        controller, history = self.controller, self.controller.view_state.history
        if history:
            if history.writes:
                navigation.to_step(
                    controller, lambda timeline: history.writes[history.selected].step
                )
        elif controller.view_state.steering:
            yield from self._steer(None)
        elif not controller.timeline.can_change:
            navigation.to_next_finding(controller)
        elif captions.went_wrong(controller.timeline, controller.final):
            navigation.to_turning_point(controller)

    def action_reset(self) -> None:
        if self.controller.timeline.can_change:
            run = self.controller.run
            changes.restart(self.controller, run.current_spec, run.seed)
        elif self.controller.script:
            self._follower.run_again()
            self._following.resume()
        else:
            navigation.to_step(self.controller, lambda timeline: 0)

    def action_new_seed(self) -> None:
        run = self.controller.run
        changes.restart(self.controller, run.current_spec, new_seed(run.seed))

    def action_point(self, direction: int) -> Asking[None]:
        view_state, world = self.controller.view_state, self.controller.timeline.maze
        if view_state.history:
            navigation.move_in_history(
                self.controller, view_state.history, *HISTORY_MOVES[direction]
            )
        elif view_state.steering:
            yield from self._steer(changes.action_toward(world, direction))
        elif (cursor := self.controller.cursor) is None:
            view_state.cursor = self.scene.agent
        else:
            view_state.cursor = beside(world, cursor, direction)

    def _steer(self, action: int | None) -> Asking[None]:
        if action is None:
            from maze_tui.ui.dialogs.moments import action_menu

            self.controller.pacer.show_next_start()
            self.redraw()
            action = yield action_menu(self.controller.timeline)
        changes.steer(self.controller, action)

    def action_steer(self) -> None:
        changes.toggle_steering(self.controller)

    def action_why(self) -> Asking[None]:
        controller = self.controller
        if captions.asks_why_add(controller.timeline):
            from maze_tui.ui.screens.adding import AddingScreen

            self._open((yield AddingScreen(controller.run, controller.cursor)))
        else:
            controller.pacer.take_over()  # so that the move on show is the move just made
            controller.view_state.toggle_why()

    def action_close(self) -> None:
        self.controller.close()

    def action_view(self) -> None:
        view_state, names = self.controller.view_state, view_names(self.controller.timeline)
        shown = names.index(view_state.view) if view_state.view in names else 0
        view_state.view = names[(shown + 1) % len(names)]
        self.controller.remark(view_caption(view_state.view))

    def action_history(self) -> None:
        if self.controller.view_state.history:
            self.controller.close()
        else:
            navigation.open_history_at(self.controller, self.scene)

    def action_idea(self) -> Asking[None]:
        run = self.controller.run
        text = _(run.spec.learner_class.background) or _(
            "This learner has no `background` to show."
        )
        yield text_page(run.title, text)

    def action_options(self) -> Asking[None]:
        from maze_tui.ui.dialogs.options import OptionsForm

        spec = yield OptionsForm(self.controller.run, self.controller.first_spec)
        changes.use_options(self.controller, spec)

    def action_mazes(self) -> Asking[None]:
        from maze_tui.ui.screens.opening import open_something

        yield from open_something(self.controller)

    def action_compare(self) -> Asking[None]:
        from maze_tui.ui.screens.race import RaceScreen

        self._open((yield RaceScreen(self.controller.run, ())))

    def _open(self, worst: Run) -> None:
        """Show a run that was picked in a race, at its end."""
        self.controller.show(lambda: worst, paused=True)
        navigation.to_step(self.controller, lambda timeline: UNLIMITED)

    def action_export(self) -> Asking[None]:
        from maze_tui.drawing.figure import save_figure

        timeline = self.controller.timeline
        subject = timeline if timeline.user_files else timeline.copy()  # as the run may go on
        yield from self.export("policy.png", partial(save_figure, subject), may_move=True)

    def action_save(self) -> Asking[None]:
        from maze_tui.ui.dialogs.files import ask_for_run_file

        controller = self.controller
        if not controller.save() and controller.saver.chosen:
            self.show_notice(_("Saved to {path}.", path=controller.saver.chosen))
            return
        path, force = yield from ask_for_run_file(controller.timeline)
        save_run(controller.timeline, path, force)
        command = shlex.join(["maze-tui", *option_words("--resume", path)])
        self.show_notice(_("Saved. To open it: {command}", command=command))
