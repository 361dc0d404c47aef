"""What changes the course of a run, or starts another one."""

from collections.abc import Mapping

from maze_tui.drawing.text_buffer import FAINT
from maze_tui.errors import InputError
from maze_tui.language import _, ngettext
from maze_tui.learners import DEFAULT_LEARNER
from maze_tui.training.learner_spec import LearnerSpec
from maze_tui.training.run import Run
from maze_tui.ui.controller import Controller
from maze_tui.world.layout import layout_of
from maze_tui.world.mdp import World


def restart(controller: Controller, spec: LearnerSpec, seed: int | None) -> None:
    """Begin a new run in the same world, which will change at the same moves."""
    run = controller.run
    _begin(controller, run.first_world, spec, seed, run.changes)


def train_on(controller: Controller, world: World, spec: LearnerSpec | None = None) -> None:
    """Begin a run in `world`, by default with the learner that is on show."""
    old = controller.timeline
    if spec is None:
        spec = controller.run.current_spec if old.can_change else LearnerSpec.of(DEFAULT_LEARNER)
    _begin(controller, world, spec, old.seed, {})


def _begin(
    controller: Controller,
    world: World,
    spec: LearnerSpec,
    seed: int | None,
    changes: Mapping[int, World],
) -> None:
    """Show a new run. It waits if the old one was paused, rather than finished."""
    old, count, engine = controller.timeline, None, "auto"
    if old.can_change:
        count, engine = controller.run.count, controller.run.engine.choice

    def new_run() -> Run:
        return Run(
            world, spec.reloaded(), seed=seed, episodes=count, engine=engine, changes=changes
        )

    controller.show(new_run, paused=controller.pacer.paused and not old.stopped_by)


def use_options(controller: Controller, spec: LearnerSpec) -> None:
    """Fork the run with changed options or, for another learner, begin a new one."""
    run = controller.run
    settings = spec.settings_on(run.first_world)
    if spec.name != run.spec.name or run.needs_restart(settings):
        restart(controller, spec, run.seed)
    elif settings != run.settings:
        was_over = bool(run.stopped_by)
        run.fork(**settings)
        _go_on(controller, was_over)
        controller.show_notice(
            _("The run goes on with the new settings. r starts again with them."), FAINT
        )


def change_world(controller: Controller, world: World) -> None:
    was_over = bool(controller.run.stopped_by)
    controller.run.change_world(world)
    _go_on(controller, was_over)
    controller.show_notice(_("The maze has changed. The agent keeps what it has learnt."), FAINT)


def _go_on(controller: Controller, was_over: bool) -> None:
    """Go on into a new future, and drop whatever was planned for the old one."""
    pacer = controller.pacer
    if pacer.is_jumping:
        pacer.pause()
    pacer.end_lapse()
    pacer.replayed = controller.view_state.history = None
    if was_over:
        pacer.resume()


def toggle_steering(controller: Controller) -> None:
    if controller.run.plans:
        raise InputError(_("A planner works from the map. It has no moves to steer."))
    view_state = controller.view_state
    view_state.steering, view_state.history = not view_state.steering, None
    controller.pacer.take_over()
    controller.pacer.pause()
    if view_state.steering:
        controller.pacer.show_next_start()
    if not view_state.why:
        view_state.cursor = None


def action_toward(world: World, direction: int) -> int | None:
    layout = layout_of(world)
    return layout.headings.index(direction) if layout and direction in layout.headings else None


def steer(controller: Controller, action: int) -> None:
    run = controller.run

    def move(max_steps: int) -> bool:
        run.steer(action)
        if not run.position.current:
            text = ngettext(
                "It learnt from your {count:,} move. The next move is from the start again.",
                "It learnt from your {count:,} moves. The next move is from the start again.",
                len(run.position.previous),
            )
            controller.show_notice(text, FAINT)
        return True

    controller.pacer.jump(lambda: move)
