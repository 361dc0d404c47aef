"""The jumps back and forth in time. A key can stop each of them."""

from collections.abc import Callable
from functools import partial

from maze_tui.drawing.scene import HistoryView, Scene
from maze_tui.drawing.text_buffer import FAINT, GOOD
from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.learners.updates import Entry
from maze_tui.training.report import turning_point
from maze_tui.training.timeline import Timeline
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
    """Go where a newly opened timeline is first to be seen. A saved one stays where it stands."""
    timeline = controller.timeline
    if condition is not None:
        if not timeline.can_change:
            to_step(controller, lambda timeline: 0)
        until(controller, condition)
    elif timeline.bookmarks and timeline.steps:
        controller.pacer.pause()
    elif timeline.bookmarks:
        to_next_finding(controller)


def to_turning_point(controller: Controller) -> None:
    episode = turning_point(controller.run)
    if episode is None:
        controller.show_notice(
            _("Nothing went wrong. It was still getting better. It is only slow.")
        )
        return
    to_step(controller, lambda run: run.curve.steps_in(episode) - 1)
    text = _(
        "It went wrong from episode {episode:,}, which ends with the next move. Press s to make "
        "that move and w to see why. Or first press o to change the settings.",
        episode=episode,
    )
    controller.show_notice(text)


def to_next_finding(controller: Controller) -> None:
    """Go to the next finding. After the last comes the first."""
    view_state, found = controller.view_state, controller.timeline.bookmarks
    if not found:
        raise InputError(_("This recording has no findings."))
    view_state.finding = 0 if view_state.finding is None else (view_state.finding + 1) % len(found)
    finding = found[view_state.finding]
    view_state.cursor = None
    to_step(controller, lambda timeline: finding.step)


def until(controller: Controller, text: str, backward: bool = False) -> None:
    from maze_tui.training.search.conditions import parse_condition
    from maze_tui.training.search.until import Search

    timeline = controller.timeline
    condition = parse_condition(text, timeline)
    controller.view_state.condition = (text, backward)

    def begin() -> Work:
        search, total = Search(timeline, condition, backward), timeline.steps if backward else 0

        def go(max_steps: int) -> bool:
            if not search.go(max_steps):
                _show_progress(controller, search.searched, total)
                return False
            if search.found:
                said = _("At move {step:,}: {condition}", step=timeline.steps, condition=text)
                controller.show_notice(said, GOOD)
            elif backward:
                controller.show_notice(_("Not found before this move: {condition}", condition=text))
            else:
                controller.show_notice(_("Not found before the end: {condition}", condition=text))
            return True

        return go

    controller.pacer.jump(begin)


def _show_progress(controller: Controller, done: int, total: int) -> None:
    """Say how far a search has come. A `total` of 0 is not known."""
    text = _("Searched {done:,} moves…", done=done)
    if total:
        text = _("Searched {done:,} of {total:,} moves…", done=done, total=total)
    controller.show_notice(text, FAINT)


def open_history(controller: Controller, entry: Entry) -> None:
    """Find the entry's writes, and select the last one before the present."""
    from maze_tui.training.search.entry_history import EntryHistory

    timeline, view_state = controller.timeline, controller.view_state
    controller.pacer.pause()
    step, writes = timeline.steps, EntryHistory(timeline, entry)
    view_state.cursor, view_state.history = entry.state, HistoryView(entry, writes)

    def go(max_steps: int) -> bool:
        if not writes.go(max_steps):
            _show_progress(controller, writes.searched, writes.total)
            return False
        view_state.history = HistoryView(entry, writes, max(0, writes.count_by(step) - 1))
        controller.show_notice("" if writes else _("Nothing has changed this entry yet."), FAINT)
        return True

    controller.pacer.jump(lambda: go)


def move_in_history(
    controller: Controller, history: HistoryView, writes: int, actions: int
) -> None:
    """Move the selection by so many writes, or turn to another action of the same state."""
    if writes:
        selected = max(0, min(history.selected + writes, len(history.writes) - 1))
        controller.view_state.history = history._replace(selected=selected)
        return
    entry = history.entry
    columns = entry_columns(controller.timeline, entry.table, entry.state)
    if len(columns) > 1 and entry.action in columns:
        action = columns[(columns.index(entry.action) + actions) % len(columns)]
        open_history(controller, entry._replace(action=action))


def entry_columns(timeline: Timeline, table: str, state: int) -> tuple[int, ...]:
    """The actions for which the table has an entry in this state. In V that is just 0."""
    actions = timeline.maze.actions[state]
    if not actions:
        raise InputError(_("The agent never moves from here, so it has nothing to learn here."))
    return actions if len(timeline.tables()[table].row(state)) > 1 else (0,)


def open_history_at(controller: Controller, scene: Scene) -> None:
    """Open the history at the cursor: of the action just taken there, or the largest entry."""
    table = scene.view if scene.view in scene.tables else next(iter(controller.timeline.tables()))
    state, move = controller.view_state.subject(controller.timeline, scene), scene.last_move
    columns = entry_columns(controller.timeline, table, state)
    if move and move.state == state and move.action in columns:
        action = move.action
    else:
        action = max(columns, key=controller.timeline.tables()[table].row(state).__getitem__)
    open_history(controller, Entry(table, state, action))
