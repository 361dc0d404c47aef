"""The errors that are shown as one line, with no traceback."""

import traceback
from collections.abc import Collection
from pathlib import Path

from maze_tui.language import _


class InputError(ValueError):
    """Something the user gave is wrong. The message says where, what, and what to do."""


class LearnerError(InputError):
    """A learner's own code failed."""

    @classmethod
    def at_line(cls, error: BaseException, files: Collection[str]) -> "LearnerError | None":
        """Point at the innermost line of the user's `files` that led to `error`, if any did."""
        own = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in files]
        if not own:
            return None
        return cls(
            _(
                "{file}:{number}: {problem}, in: {line}",
                file=Path(own[-1].filename).name,
                number=own[-1].lineno,
                problem=f"{type(error).__name__}: {error}",
                line=own[-1].line,
            )
        )
