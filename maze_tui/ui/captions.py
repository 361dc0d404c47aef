"""The main screen's words: its status, its message, and the few keys that matter now."""

import math

from maze_tui.drawing.text_buffer import BAD, FAINT, GOOD, PLAIN, Span
from maze_tui.language import N_, _, ngettext
from maze_tui.learners.policy_gradient import PolicyGradient
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.training.report import is_solved, outcome
from maze_tui.training.run import Run
from maze_tui.training.timeline import Timeline
from maze_tui.ui.keys import FooterHint
from maze_tui.ui.pacer import Pacer
from maze_tui.ui.view_state import ViewState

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


def status(pacer: Pacer, view_state: ViewState, final: Verdict | None) -> tuple[str, str]:
    """The status, and the words that follow it. `final` is a finished run's verdict."""
    timeline = pacer.timeline
    if pacer.is_jumping:
        return "running", _("jumping")
    if final:
        done = episode_count(timeline.episodes, timeline.plans)
        return "solved" if is_solved(timeline, final) else "stopped", (
            done if pacer.replayed is None else _("replay")
        )
    if timeline.stopped_by:
        return ("running", _("checking")) if timeline.can_change else ("paused", _("the end"))
    word = "paused" if pacer.paused else "running"
    if pacer.lapse and not pacer.paused:
        return word, _training_speed(pacer)
    if view_state.steering:
        return word, _("you steer")
    if pacer.paused and pacer.is_automatic:
        return word, ""
    speed = _speed(pacer.speed, timeline.plans) if not timeline.counts_updates else ""
    return word, _("under {speed}", speed=speed) if speed and pacer.is_falling_behind else speed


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


def local_title(timeline: Timeline) -> str:
    """What a built-in learner is called in the reader's language, unless that is English."""
    name = LOCAL_NAMES.get(timeline.title, "")
    return _(name) if _(name) != name else ""


def asks_why_add(timeline: Timeline) -> bool:
    """Whether `w` opens the page on the book's rule."""
    return timeline.learner_class is PolicyGradient


def verdict_message(run: Run, final: Verdict) -> Span:
    return outcome(run, final), GOOD if is_solved(run, final) else PLAIN


def script_message(timeline: Timeline, opened: int | None) -> Span:
    """Return what was found at this step. The `opened` finding comes first."""
    bookmarks = timeline.bookmarks
    here = [index for index, each in enumerate(bookmarks) if each.step == timeline.steps]
    if not here and timeline.is_growing:
        said = N_("The script is still running: {count:,} moves so far.")
        return _(said, count=timeline.frontier), FAINT
    if not here:
        return timeline.summary if timeline.stopped_by else "", PLAIN
    index = opened if opened is not None and opened in here else here[0]
    text = _(
        "Finding {number} of {count}. {message}",
        number=index + 1,
        count=len(bookmarks),
        message=bookmarks[index].message,
    )
    return text, BAD if bookmarks[index].is_bug else PLAIN


def went_wrong(timeline: Timeline, final: Verdict | None) -> bool:
    return bool(final and timeline.stopped_by in ("stall", "limit"))


def hints(
    pacer: Pacer, view_state: ViewState, final: Verdict | None, has_script: bool = False
) -> list[FooterHint]:
    """Return the footer's keys: the three core ones, then the most useful. The last give way."""
    is_over = pacer.timeline.stopped_by
    pause: FooterHint = ("pause", N_("resume")) if pacer.paused and not is_over else "pause"
    if pacer.is_jumping:
        pause = ("pause", N_("stop"))
    reset: FooterHint = ("reset", N_("run again")) if has_script else "reset"
    return [pause, "step", reset, *_hints_for_now(pacer, view_state, final)]


def _hints_for_now(pacer: Pacer, view_state: ViewState, final: Verdict | None) -> list[FooterHint]:
    timeline = pacer.timeline
    episode: FooterHint = ("episode", N_("sweep")) if timeline.plans else "episode"
    if view_state.history:
        return [("go_there", N_("go there")), "close", ("point", N_("write, action"))]
    if view_state.steering:
        steer = [("point", N_("steer")), ("steer", N_("stop steering"))]
        return [*steer, ("go_there", N_("any action")), "why", "back"]
    if timeline.bookmarks:
        return [("go_there", N_("next finding")), "back", "why", "until", "history"]
    if not timeline.can_change:
        longer = [] if timeline.counts_updates else [episode]
        return ["back", *longer, "fast_forward", "why", "until", "history"]
    if went_wrong(timeline, final):
        return [("go_there", N_("where it went wrong")), "options", "why"]
    if view_state.why:
        return [("why", N_("close")), "point", "idea", episode, "history", "back"]
    if timeline.stopped_by:
        return ["why", "back", "mazes", "new_seed", "options", "export"]
    return [episode, "fast_forward", "why", "speed", "back", "mazes", "options"]
