"""A recording's findings, as places in time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from maze_tui.language import _
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline

if TYPE_CHECKING:  # the first screen does not load the script checker
    from maze_tui.scripts.findings import Finding
    from maze_tui.scripts.recording import Recording


def recording(timeline: Timeline) -> "Recording":
    return cast("Recording", timeline)


def of(timeline: Timeline) -> "Sequence[Finding]":
    return () if isinstance(timeline, Run) else recording(timeline).findings


def step_of(timeline: Timeline, finding: "Finding") -> int:
    """One that is about the whole run stands at its end."""
    return timeline.frontier if finding.move is None else min(finding.move, timeline.frontier)


def state_of(timeline: Timeline, opened: int | None) -> int | None:
    """The state that the `opened` finding is about, while the timeline stands at it."""
    finding = None if opened is None else of(timeline)[opened]
    return finding.state if finding and step_of(timeline, finding) == timeline.steps else None


def caption(timeline: Timeline, opened: int | None) -> tuple[str, bool]:
    """What was found at this step, and whether it is a bug. The `opened` finding comes first."""
    found = of(timeline)
    here = [at for at, each in enumerate(found) if step_of(timeline, each) == timeline.steps]
    if not here:
        return "", False
    index = opened if opened is not None and opened in here else here[0]
    text = _(
        "Finding {number} of {count}. {message}",
        number=index + 1,
        count=len(found),
        message=found[index].message,
    )
    return text, found[index].level == "bug"
