"""The main screen's words: its status, its message, and the few keys that matter now."""

import math

from maze_tui.drawing.sheet import BAD, FAINT, GOOD, PLAIN, Span
from maze_tui.language import N_, _, ngettext
from maze_tui.learners.updates import Explanation
from maze_tui.training.judging.verdict import Verdict
from maze_tui.training.report import is_solved, outcome
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline
from maze_tui.ui import findings
from maze_tui.ui.keys import Hint
from maze_tui.ui.pacer import BOOK_SPEED, Pacer
from maze_tui.ui.viewpoint import Viewpoint


def episode_count(count: int, plans: bool = False) -> str:
    if plans:
        return ngettext("{count:,} sweep", "{count:,} sweeps", count)
    return ngettext("{count:,} episode", "{count:,} episodes", count)


def status(pacer: Pacer, viewpoint: Viewpoint, final: Verdict | None) -> tuple[str, str]:
    """The status, and the words that follow it. `final` is a finished run's verdict."""
    timeline = pacer.timeline
    if pacer.is_jumping:
        return "running", _("jumping")
    if final:
        done = episode_count(timeline.episodes, timeline.plans)
        return "solved" if _is_solved(timeline, final) else "stopped", (
            done if pacer.replayed is None else _("replay")
        )
    if timeline.stopped_by:
        is_checking = isinstance(timeline, Run)
        return ("running", _("checking")) if is_checking else ("paused", _("the end"))
    word = "paused" if pacer.paused else "running"
    if pacer.lapse:
        return word, _("fast-forward")
    if viewpoint.steering:
        return word, _("you steer")
    return word, _speed(pacer.speed, timeline.plans)


def _is_solved(timeline: Timeline, final: Verdict) -> bool:
    return is_solved(timeline, final) if isinstance(timeline, Run) else final.solved


def _speed(speed: float, plans: bool) -> str:
    if speed == math.inf:
        return _("full speed")
    count, shown = 1 if speed == 1 else 2, f"{speed:,g}"
    if plans:
        return ngettext("{speed} backup/s", "{speed} backups/s", count, speed=shown)
    return ngettext("{speed} move/s", "{speed} moves/s", count, speed=shown)


def message(pacer: Pacer, viewpoint: Viewpoint, final: Verdict | None, is_new_user: bool) -> Span:
    run = pacer.timeline
    if pacer.is_jumping or viewpoint.history:
        return "", PLAIN
    if not isinstance(run, Run):
        text, is_bug = findings.caption(run, viewpoint.finding)
        return text, BAD if is_bug else PLAIN
    if final and (viewpoint.has_room_for_why or not viewpoint.why):
        return outcome(run, final), GOOD if is_solved(run, final) else PLAIN
    is_busy = viewpoint.wants_why or viewpoint.steering or run.stopped_by
    is_slow = pacer.speed <= BOOK_SPEED and run.episodes and run.spec.kind.learns
    if is_new_user and is_slow and not is_busy:
        if viewpoint.why:
            return _("Too slow? Press f to fast-forward."), FAINT
        return _("Too slow? Press f to fast-forward, or w to ask why."), FAINT
    return "", PLAIN


def went_wrong(timeline: Timeline, final: Verdict | None) -> bool:
    return bool(final and timeline.stopped_by in ("stall", "limit"))


def hints(
    pacer: Pacer, viewpoint: Viewpoint, final: Verdict | None, explanation: Explanation | None
) -> list[Hint]:
    """For the footer, the most useful first: the later ones give way in a narrow terminal."""
    timeline = pacer.timeline
    episode: Hint = ("episode", N_("sweep")) if timeline.plans else "episode"
    pause: Hint = "pause" if pacer.is_running else ("pause", N_("resume"))
    rivals: list[Hint] = []
    if explanation and explanation.rivals:
        rivals = [("compare", N_("race add/subtract"))]
    if pacer.is_jumping:
        return [("pause", N_("stop"))]
    if viewpoint.history:
        return [("point", N_("write, action")), ("go_there", N_("go to this write")), "close"]
    if viewpoint.steering:
        steer = [("point", N_("steer")), ("go_there", N_("any action"))]
        return [*steer, ("steer", N_("stop steering")), "why", "back"]
    if not isinstance(timeline, Run):
        finding: list[Hint] = [("go_there", N_("next finding"))] * bool(findings.of(timeline))
        if timeline.stopped_by:
            return [*finding, "back", "until", "history", "why", ("reset", N_("to the start"))]
        return [*finding, "step", "back", "until", "history", "why", pause]
    if went_wrong(timeline, final):
        return [("go_there", N_("rewind to where it went wrong")), "options", "why", "reset"]
    if viewpoint.wants_why and not timeline.episodes:  # it may have nothing to explain yet
        return [episode, ("why", N_("close")), "point", *rivals, "idea", "history", "back"]
    if viewpoint.wants_why:
        return ["point", ("why", N_("close")), *rivals, "idea", episode, "history", "back"]
    if timeline.stopped_by:
        return ["why", *rivals, "back", "reset", "new_seed", "options", "mazes", "export"]
    if pacer.paused:
        return [pause, "step", episode, "why", *rivals, "back", "fast_forward", "reset", "new_seed"]
    return [pause, "step", episode, "why", *rivals, "fast_forward", "speed", "reset", "new_seed"]
