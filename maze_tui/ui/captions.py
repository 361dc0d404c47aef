"""The main screen's words: its status, its message, and the few keys that matter now."""

import math

from maze_tui.drawing.old.scene import Scene
from maze_tui.drawing.sheet import FAINT, GOOD, PLAIN, Span
from maze_tui.text import counted
from maze_tui.training.report import outcome
from maze_tui.training.verdict import Verdict
from maze_tui.ui.pacer import Pacer

WHY, BACK, RESET = ("w", "why"), ("b", "back"), ("r", "reset")
OPTIONS, NEW_SEED, FAST = ("o", "options"), ("n", "new seed"), ("f", "fast")


def status(scene: Scene, pacer: Pacer, final: Verdict | None) -> tuple[str, str]:
    """The status word, and what follows it. `final` is a finished run's verdict."""
    run, learner = scene.run, scene.run.learner
    if final:
        done = counted(run.episodes, learner.episode_name)
        return "solved" if final.solved else "stopped", done if scene.replayed is None else "replay"
    if pacer.is_seeking or run.stopped_by:
        return "running", "seeking" if pacer.is_seeking else "checking"
    word = "paused" if pacer.paused else "running"
    if pacer.lapse:
        return word, "time-lapse"
    if scene.steering:
        return word, "you steer"
    if pacer.speed == math.inf:
        return word, "flat out"
    return word, f"{pacer.speed:,g} {learner.move_name}{'s' * (pacer.speed != 1)}/s"


def message(scene: Scene, final: Verdict | None, needs_hint: bool) -> Span:
    run = scene.run
    if final and not scene.why:
        return outcome(run, final), GOOD if final.solved else PLAIN
    is_busy = scene.why or scene.steering or run.stopped_by
    if needs_hint and run.episodes and run.learner.learns and not is_busy:
        return "Too slow? Press f to fast-forward, or w to ask why.", FAINT
    return "", PLAIN


def footer(scene: Scene) -> list[tuple[str, str]]:
    """The most useful first: the later ones give way in a narrow terminal."""
    step, episode = ("s", "step"), ("e", scene.run.learner.episode_name)
    if scene.steering:
        return [("↑↓←→", "steer"), ("t", "give the wheel back"), WHY, BACK]
    if scene.why:
        return [("↑↓←→", "cell"), ("i", "the idea"), ("w", "close"), episode, BACK, OPTIONS]
    if scene.went_wrong:
        return [("enter", "rewind to where it went wrong"), OPTIONS, WHY, RESET]
    if scene.run.stopped_by:
        return [WHY, BACK, RESET, NEW_SEED, OPTIONS, ("m", "mazes")]
    if scene.status == "paused":
        return [("space", "resume"), step, episode, BACK, WHY, RESET, FAST, NEW_SEED]
    return [("space", "pause"), step, episode, FAST, ("+/-", "speed"), RESET, NEW_SEED, WHY]
