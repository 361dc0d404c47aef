"""The explanations of REINFORCE and actor-critic."""

from collections.abc import Sequence

from maze_tui.language import N_, _
from maze_tui.learners.causes import AdvantageUpdate
from maze_tui.learners.updates import Explanation, Row, StepUpdates
from maze_tui.learners.why.writes import entry_name, shift, unchanged, was_and_now
from maze_tui.world.mdp import World


def explain_actor_critic(
    world: World, state: int, recent: Sequence[StepUpdates], pi: Row
) -> Explanation:
    title = f"S{state} · δ = r + γ·V(s′) − V(s) · θ ← θ + η·γ^t·δ·∇ln π"
    if not recent:
        return unchanged(state, title)
    (cause,) = _causes(recent[-1])
    columns = _columns(world, recent[-1], pi)
    gradient = [cause.beta * ((a == cause.action) - p) for a, p in enumerate(columns["π was"])]
    reason = _(
        "The last move from here, {action}, gave r + γ·V(s′) = {target:.5g}. The critic had "
        "predicted {predicted:.5g}, so δ = {error:.5g}.",
        action=_(world.action_names[cause.action]),
        target=cause.target,
        predicted=cause.target - cause.error,
        error=cause.error,
    )
    sentence = f"{reason} {_shift_in_pi(world, state, cause.action, columns)}"
    return Explanation(title, sentence, {"∇ln π": gradient, **columns}, world.actions[state])


def explain_reinforce(
    world: World, state: int, recent: Sequence[StepUpdates], pi: Row, is_textbook: bool
) -> Explanation:
    title = _("S{state} · at each visit, θ ← θ + η·γ^t·(G − V)·∇ln π", state=state)
    if not recent:
        return unchanged(state, title)
    causes, columns = _causes(recent[-1]), _columns(world, recent[-1], pi)
    first = causes[0]
    sentences = [
        _(
            "Visits: {visits:,}. At the first it went {action}, and the return G was "
            "{target:.5g}. V was {predicted:.5g}.",
            visits=len(causes),
            action=_(world.action_names[first.action]),
            target=first.target,
            predicted=first.target - first.error,
        ),
        _shift_in_pi(world, state, first.action, columns),
    ]
    if clipped := [cause for cause in causes if cause.used != cause.error]:
        departure = N_(
            "Unlike the textbook, G − V was clipped from {error:.5g} to {used:g}. To stop that, "
            "turn on textbook."
        )
        sentences.append(_(departure, error=clipped[0].error, used=clipped[0].used))
    elif not (recent[-1].move.ended or is_textbook):
        sentences.append(
            _(
                "Unlike the textbook, G includes V of where the episode was cut off. To stop that, "
                "turn on textbook."
            )
        )
    return Explanation(title, " ".join(sentences), columns, world.actions[state])


def _causes(step_updates: StepUpdates) -> list[AdvantageUpdate]:
    """Return one cause for each visit, though each visit writes a whole row."""
    causes = {id(update.cause): update.cause for update in step_updates.updates}
    return [cause for cause in causes.values() if isinstance(cause, AdvantageUpdate)]


def _columns(world: World, step_updates: StepUpdates, pi: Row) -> dict[str, list[float]]:
    return was_and_now(world, "θ", step_updates.updates) | was_and_now(
        world, "π", step_updates.updates, pi
    )


def _shift_in_pi(world: World, state: int, action: int, columns: dict[str, list[float]]) -> str:
    entry = entry_name(world, "π", state, action)
    return shift(entry, columns["π was"][action], columns["π now"][action])
