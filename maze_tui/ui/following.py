"""Keeps the screen up to date with a script that is running, or that is run again."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from maze_tui.drawing.text_buffer import BAD, FAINT, GOOD
from maze_tui.errors import InputError
from maze_tui.language import _, ngettext
from maze_tui.ui import captions, navigation
from maze_tui.ui.controller import Controller

if TYPE_CHECKING:
    from maze_tui.debugger.diagnosis import Diagnosis
    from maze_tui.debugger.script_run import Result, ScriptRun


class Follower:
    """The link between a script's latest result and the controller."""

    def __init__(self, controller: Controller, script: "ScriptRun") -> None:
        self.controller, self.script = controller, script
        self._taken: Result | None = None
        self._earlier: Diagnosis | None = None  # of the run before, until this one has ended
        self._shown = script.result and script.result.diagnosis
        self._is_new_run = False

    @property
    def is_done(self) -> bool:
        script = self.script
        is_behind = script.error or script.result is not self._taken
        return self.controller.script is not script or not (script.is_running or is_behind)

    def run_again(self) -> None:
        self.script.start()
        self._taken, self._is_new_run = self.script.result, True
        self._earlier = self._earlier or self._shown
        self.controller.pacer.pause()
        name = self.controller.timeline.title
        self.controller.show_notice(_("Running {name} again…", name=name), FAINT)

    def catch_up(self) -> bool:
        """Show any newer result, unless the user is in the middle of a search. Return whether."""
        controller, result = self.controller, self.script.result
        if error := self.script.error:
            self.script.error = None
            if not isinstance(error, InputError):
                raise error
            controller.show_notice(str(error), BAD)
            return True
        is_busy = controller.pacer.is_jumping or controller.view_state.history
        if result is None or result is self._taken or (is_busy and not self._is_new_run):
            return False
        self._taken = result
        if result.recording is not controller.timeline:
            self._show(result)
        return True

    def _show(self, result: "Result") -> None:
        from maze_tui.debugger import report

        controller, known = self.controller, len(self.controller.timeline.bookmarks)
        if not result.recording:
            controller.show_notice(report.why_nothing_is_shown(result.diagnosis), BAD)
            return
        self._shown = result.diagnosis
        if self._is_new_run:
            self._is_new_run, known = False, 0
            controller.start_over(result.recording)
            controller.show_notice("")
        else:
            controller.extend(result.recording)
        self._point_out(len(result.recording.bookmarks) - known)
        if result.is_final and self._earlier:
            gone = report.findings_gone(self._earlier, result.diagnosis)
            self._earlier = None
            self._tell(gone, len(result.recording.bookmarks))

    def _point_out(self, new: int) -> None:
        """Go to the first finding, unless the user has taken over."""
        controller = self.controller
        if new > 0 and controller.pacer.is_automatic and not controller.pacer.paused:
            navigation.to_next_finding(controller)
        elif new > 0:
            said = ngettext(
                "There is {count} new finding. Press enter.",
                "There are {count} new findings. Press enter.",
                new,
            )
            controller.show_notice(said, BAD)

    def _tell(self, gone: Sequence[str], left: int) -> None:
        controller = self.controller
        said = _("Gone: {findings}.", findings=", ".join(gone)) if gone else ""
        if not left:
            controller.show_notice(f"{said} {_('There are no findings now.')}".strip(), GOOD)
            return
        here, style = captions.script_message(controller.timeline, controller.view_state.finding)
        controller.show_notice(f"{said or _('No finding went away.')} {here}", style)
