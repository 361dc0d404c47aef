"""Going back and forth in time. Each journey is a jump, which a key can stop."""

from collections.abc import Callable
from functools import partial

from maze_tui.drawing.scene import Entry, Scene
from maze_tui.drawing.sheet import FAINT, GOOD
from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.training.report import turning_point
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline
from maze_tui.ui import findings
from maze_tui.ui.controller import Controller
from maze_tui.ui.pacer import Work

Aim = Callable[[Timeline], int]  # worked out when its turn comes, so that quick keys add up


def to_step(controller: Controller, step: Aim) -> None:
    timeline = controller.timeline
    controller.pacer.jump(lambda: partial(timeline.seek, step(timeline)))


def to_episode(controller: Controller, episodes: Aim) -> None:
    timeline = controller.timeline
    controller.pacer.jump(lambda: partial(timeline.seek_episode, episodes(timeline)))


def open_at(controller: Controller, condition: str | None = None) -> None:
    """Go where a newly opened timeline is first to be seen. A run stays where it stands."""
    timeline = controller.timeline
    if condition is not None:
        if not isinstance(timeline, Run):
            to_step(controller, lambda now: 0)
        until(controller, condition)
    elif findings.of(timeline):
        to_next_finding(controller)
    elif not isinstance(timeline, Run):
        to_step(controller, lambda now: now.frontier)
        controller.tell(" ".join(findings.recording(timeline).summary))


def to_turning_point(controller: Controller) -> None:
    episode = turning_point(controller.run)
    if episode is None:
        controller.tell(_("Nothing went wrong. It was still getting better. It is only slow."))
        return
    to_step(controller, lambda run: run.curve.steps_in(episode) - 1)
    text = _(
        "It went wrong from episode {episode:,}, which ends with the next move. Press s to make "
        "that move and w to see why. Or first press o to change the settings.",
        episode=episode,
    )
    controller.tell(text)


def to_next_finding(controller: Controller) -> None:
    """After the last comes the first."""
    viewpoint, found = controller.viewpoint, findings.of(controller.timeline)
    if not found:
        raise InputError(_("This recording has no findings."))
    viewpoint.finding = 0 if viewpoint.finding is None else (viewpoint.finding + 1) % len(found)
    finding = found[viewpoint.finding]
    viewpoint.cursor = None
    if finding.state is not None and finding.line is not None:  # it is about one write
        viewpoint.why = True
    to_step(controller, lambda timeline: findings.step_of(timeline, finding))


def until(controller: Controller, text: str, backward: bool = False) -> None:
    from maze_tui.training.searching.conditions import Search, parse_condition

    timeline = controller.timeline
    condition = parse_condition(text, timeline)
    controller.viewpoint.condition = (text, backward)

    def begin() -> Work:
        search = Search(timeline, condition, backward)

        def go(effort: int) -> bool:
            if not search.go(effort):
                return False
            if search.found:
                said = _("At move {step:,}: {condition}", step=timeline.steps, condition=text)
                controller.tell(said, GOOD)
            elif backward:
                controller.tell(_("Not found before this move: {condition}", condition=text))
            else:
                controller.tell(_("Not found before the end: {condition}", condition=text))
            return True

        return go

    controller.pacer.jump(begin)


def open_history(controller: Controller, table: str, state: int, action: int) -> None:
    """The last write before this moment is selected."""
    from maze_tui.training.searching.entry_history import EntryHistory

    timeline, viewpoint = controller.timeline, controller.viewpoint
    controller.pacer.pause()
    step, history = timeline.steps, EntryHistory(timeline, table, state, action)
    viewpoint.cursor, viewpoint.history = state, Entry(table, state, action, history.writes)

    def go(effort: int) -> bool:
        if not history.go(effort):
            return False
        earlier = sum(write.step <= step for write in history.writes)
        viewpoint.history = Entry(table, state, action, history.writes, max(0, earlier - 1))
        if not history.writes:
            controller.tell(_("Nothing has changed this entry yet."), FAINT)
        return True

    controller.pacer.jump(lambda: go)


def move_in_history(controller: Controller, entry: Entry, writes: int, actions: int) -> None:
    """By so many writes, or to another action of the same state."""
    if writes:
        selected = max(0, min(entry.selected + writes, len(entry.writes) - 1))
        controller.viewpoint.history = entry._replace(selected=selected)
        return
    columns = entry_columns(controller.timeline, entry.table, entry.state)
    if len(columns) > 1 and entry.action in columns:
        action = columns[(columns.index(entry.action) + actions) % len(columns)]
        open_history(controller, entry.table, entry.state, action)


def entry_columns(timeline: Timeline, table: str, state: int) -> tuple[int, ...]:
    """The actions for which the table has an entry in this state. In V that is just 0."""
    actions = timeline.maze.actions[state]
    if not actions:
        raise InputError(_("The agent never moves from here, so it has nothing to learn here."))
    return actions if len(timeline.tables()[table].row(state)) > 1 else (0,)


def open_history_at(controller: Controller, scene: Scene) -> None:
    """Of the table on show, at the cursor: the action just taken there, or the largest entry."""
    table = scene.view if scene.view in scene.tables else next(iter(controller.timeline.tables()))
    state, move = controller.viewpoint.subject(controller.timeline, scene), scene.last_move
    columns = entry_columns(controller.timeline, table, state)
    if move and move.state == state and move.action in columns:
        action = move.action
    else:
        action = max(columns, key=controller.timeline.tables()[table].row(state).__getitem__)
    open_history(controller, table, state, action)
