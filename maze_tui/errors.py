"""The errors that are shown as one line, with no traceback."""

import traceback
from pathlib import Path


class InputError(ValueError):
    """Something the user gave is wrong. The message says where, what, and what to do."""


class LearnerError(InputError):
    """A learner's own code failed."""

    @classmethod
    def caused_by(cls, error: BaseException, source: str) -> "LearnerError":
        """Point at the innermost line of the learner's file, `source`, that led to `error`."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename == source]
        name = Path(source).name
        problem = f"{type(error).__name__}: {error}"
        if not own:
            return cls(f"{name}: {problem}")
        return cls(f"{name}:{own[-1].lineno}: {problem}, in: {own[-1].line}")
