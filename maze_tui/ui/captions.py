"""The main screen's words: its status, its message, and the few keys that matter now."""

import math

from maze_tui.drawing.sheet import BAD, GOOD, PLAIN, Span
from maze_tui.language import N_, _, ngettext
from maze_tui.learners.policy_gradient import PolicyGradient
from maze_tui.training.judging.verdict import Verdict
from maze_tui.training.report import is_solved, outcome
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline
from maze_tui.ui import findings
from maze_tui.ui.keys import Hint
from maze_tui.ui.pacer import Pacer
from maze_tui.ui.viewpoint import Viewpoint

QUESTION = N_("Why is Δθ added, not subtracted? Press")
LOCAL_NAMES = {
    "policy-gradient": N_("policy gradient"),
    "random-walk": N_("random walk"),
    "monte-carlo": N_("Monte Carlo"),
    "q-learning": N_("Q-learning"),
    "value-iteration": N_("value iteration"),
    "policy-iteration": N_("policy iteration"),
}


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
    if pacer.lapse and not pacer.paused:
        return word, _training_speed(pacer)
    if viewpoint.steering:
        return word, _("you steer")
    if pacer.paused and pacer.is_automatic:
        return word, ""
    speed = _speed(pacer.speed, timeline.plans)
    return word, _("under {speed}", speed=speed) if pacer.is_falling_behind else speed


def _is_solved(timeline: Timeline, final: Verdict) -> bool:
    return is_solved(timeline, final) if isinstance(timeline, Run) else final.solved


def _training_speed(pacer: Pacer) -> str:
    if pacer.timeline.plans or pacer.episodes_a_second < 2:
        return _("training speeds up")
    rate = float(f"{pacer.episodes_a_second:.1g}")  # finer, it would flicker
    return _("training speeds up: {rate:,.0f} episodes/s", rate=rate)


def _speed(speed: float, plans: bool) -> str:
    if speed == math.inf:
        return _("full speed")
    count, shown = 1 if speed == 1 else 2, f"{speed:,g}"
    if plans:
        return ngettext("{speed} backup/s", "{speed} backups/s", count, speed=shown)
    return ngettext("{speed} move/s", "{speed} moves/s", count, speed=shown)


def local_title(run: Run) -> str:
    """What a built-in learner is called in the reader's language, unless that is English."""
    name = LOCAL_NAMES.get(run.title, "") if run.spec.is_built_in else ""
    return _(name) if _(name) != name else ""


def asks_why_add(timeline: Timeline) -> bool:
    """Whether `w` opens the page on the book's rule."""
    return isinstance(timeline, Run) and timeline.spec.kind is PolicyGradient


def message(pacer: Pacer, viewpoint: Viewpoint, final: Verdict | None) -> Span:
    run = pacer.timeline
    if pacer.is_jumping or viewpoint.history:
        return "", PLAIN
    if not isinstance(run, Run):
        text, is_bug = findings.caption(run, viewpoint.finding)
        return text, BAD if is_bug else PLAIN
    if final and not viewpoint.why:
        return outcome(run, final), GOOD if is_solved(run, final) else PLAIN
    return "", PLAIN


def went_wrong(timeline: Timeline, final: Verdict | None) -> bool:
    return bool(final and timeline.stopped_by in ("stall", "limit"))


def hints(pacer: Pacer, viewpoint: Viewpoint, final: Verdict | None) -> list[Hint]:
    """For the footer: the three core keys, then the most useful. The last give way first."""
    is_over = pacer.timeline.stopped_by
    pause: Hint = ("pause", N_("resume")) if pacer.paused and not is_over else "pause"
    if pacer.is_jumping:
        pause = ("pause", N_("stop"))
    return [pause, "step", "reset", *_hints_for_now(pacer, viewpoint, final)]


def _hints_for_now(pacer: Pacer, viewpoint: Viewpoint, final: Verdict | None) -> list[Hint]:
    timeline = pacer.timeline
    episode: Hint = ("episode", N_("sweep")) if timeline.plans else "episode"
    if viewpoint.history:
        return [("go_there", N_("go there")), "close", ("point", N_("write, action"))]
    if viewpoint.steering:
        steer = [("point", N_("steer")), ("steer", N_("stop steering"))]
        return [*steer, ("go_there", N_("any action")), "why", "back"]
    if not isinstance(timeline, Run):
        finding: list[Hint] = [("go_there", N_("next finding"))] * bool(findings.of(timeline))
        return [*finding, "back", "why", "until", "history"]
    if went_wrong(timeline, final):
        return [("go_there", N_("where it went wrong")), "options", "why"]
    if viewpoint.why:
        return [("why", N_("close")), "point", "idea", episode, "history", "back"]
    if timeline.stopped_by:
        return ["why", "back", "mazes", "new_seed", "options", "export"]
    return [episode, "fast_forward", "why", "speed", "back", "mazes", "options"]
