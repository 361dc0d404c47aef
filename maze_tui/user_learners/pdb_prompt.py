"""pdb for a user's learner, on a terminal that it borrows from the screen."""

import pdb
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from types import FrameType
from typing import Any

from maze_tui.user_learners.interrupting import user_frames


class PdbPrompt(pdb.Pdb):
    """A pdb that stops only in the user's code."""

    def __init__(
        self,
        user_files: Collection[str],
        prompting: Callable[[], AbstractContextManager[None]],
        on_quit: Callable[[], None],
    ) -> None:
        super().__init__(stdin=sys.__stdin__, stdout=sys.__stdout__, nosigint=True)
        # No line editor: some builds of readline never return once the link has dropped.
        self.use_rawinput, self.pyrepl_input = False, None
        self._own_files, self._prompting, self._on_quit = user_files, prompting, on_quit

    def stop_here(self, frame: FrameType) -> bool:
        """Stop only in the learner and in what it calls, but never in the screen's own code."""
        if not super().stop_here(frame):
            return False
        if not user_frames(frame, self._own_files):  # a step off the learner's end goes on
            self.set_continue()
            return False
        call = frame
        while call.f_back and call.f_code.co_filename not in self._own_files:
            if call.f_globals.get("__name__", "").startswith(("maze_tui.ui.", "textual.")):
                return False
            call = call.f_back
        return True

    def interaction(self, frame: FrameType | None, traceback: Any) -> None:
        with self._prompting():
            try:
                super().interaction(frame, traceback)
            except TimeoutError:  # a signal came while the prompt was waiting
                self.message("")
                raise

    def set_quit(self) -> None:
        super().set_quit()
        self._on_quit()
