"""The explanation of the book's policy gradient: its update in words, and why Δθ is added."""

from collections.abc import Sequence
from math import nan

from maze_tui.language import N_, _, ngettext
from maze_tui.learners.causes import PolicyGradientUpdate
from maze_tui.learners.targets import surplus
from maze_tui.learners.updates import Explanation, Row, StepUpdates
from maze_tui.learners.why.writes import entry_name, shift, was_and_now
from maze_tui.world.exact import solver_for
from maze_tui.world.mdp import World

BACKGROUND = N_(
    "# The rule (Ogawa, section 2.3)\n\n"
    "    Δθ(s,a) = ( N(s,a) − π(s,a)·N(s) ) / T        θ ← θ + η·Δθ\n\n"
    "N(s,a) counts how often the episode took a in s. π(s,a)·N(s) is how often π expected that. "
    "T is the episode's length.\n\n"
    "# Adding Δθ also subtracts\n\n"
    "Δθ is negative for a move that was taken less often than expected.\n\n"
    "# Dividing by T does the learning\n\n"
    "Every episode, good or bad, pulls π toward what it did. Equal pulls would cancel on average. "
    "Divided by T, short episodes pull harder, and win.\n\n"
    "# It is REINFORCE, with a return of 1/T\n\n"
    "    E[Δθ] = ∇ E[1/T] / β\n\n"
    "That is the policy gradient theorem. A baseline b, as in 1/T − b, leaves this mean as it is, "
    "but pushes long episodes down."
)
VISIBLE = 0.0005  # a smaller change of π does not show in the table's three decimals
_WEIGHTS = {"add": "1/T", "subtract": "−1/T", "unweighted": "1/10", "baseline": "1/T − b"}


def explain_adding(
    world: World, state: int, recent: Sequence[StepUpdates], pi: Row, rule: str
) -> Explanation:
    lead = _("Δθ < 0 for a move taken less than expected: adding it also subtracts.")
    if not recent:
        sentence = _("No update yet: θ changes when an episode reaches the goal.")
        return Explanation(f"S{state}", sentence, lead=lead)
    episode, _move, everywhere = recent[-1]
    any_cause = next(
        each.cause for each in everywhere if isinstance(each.cause, PolicyGradientUpdate)
    )
    title = _(
        "S{state} · episode {episode:,} · T = {length:,} · Δθ = diff × ({weight}) · "
        "θ ← θ + {eta:g}·Δθ",
        state=state,
        episode=episode,
        length=any_cause.length,
        weight=_WEIGHTS[rule],
        eta=any_cause.eta,
    )
    updates = [each for each in everywhere if each.state == state]
    causes = {
        each.action: each.cause for each in updates if isinstance(each.cause, PolicyGradientUpdate)
    }
    if not causes:
        sentence = _("That episode made no move from S{state}: N(s) = 0, so Δθ = 0.", state=state)
        return Explanation(title, sentence, lead=lead)
    policy, visits = was_and_now(world, "π", updates, pi), sum(p.taken for p in causes.values())
    taken = [causes[a].taken if a in causes else nan for a in range(world.action_count)]
    diff = [surplus(count, p, visits) for count, p in zip(taken, policy["π was"], strict=True)]
    columns: dict[str, Row] = {
        "N(s,a)": [int(causes[a].taken) if a in causes else 0 for a in range(world.action_count)],
        "π·N(s)": [p * visits for p in policy["π was"]],
        N_("diff"): diff,
        "Δθ": [any_cause.weight * each for each in diff],
        **was_and_now(world, "θ", updates),
        **policy,
    }
    bars = {N_("Δθ, this episode"): columns["Δθ"]}
    if rule == "add" and state in world.shortest_route[:-1]:
        best = world.toward_goal(state)
        bars[N_("Δθ, shortest route")] = [
            surplus(1.0 if action == best else 0.0, p, 1.0) / world.shortest_steps
            for action, p in enumerate(policy["π was"])
        ]
    sentence = _sentence(world, state, columns, any_cause, rule)
    return Explanation(title, sentence, columns, world.actions[state], lead, bars)


def _sentence(
    world: World, state: int, columns: dict[str, Row], cause: PolicyGradientUpdate, rule: str
) -> str:
    actions, diff = world.actions[state], columns["diff"]
    if len(actions) == 1:
        return _(
            "S{state} has one way out, so taken equals expected. Nothing changes.", state=state
        )
    if not any(diff[action] for action in actions):
        return _("Each move was taken exactly as often as π expected, so nothing changed here.")
    was, now = columns["π was"], columns["π now"]
    risen = [action for action in actions if now[action] - was[action] >= VISIBLE]
    wrong = [action for action in risen if not solver_for(world).is_best[state, action]]
    top = max(wrong, key=lambda a: now[a] - was[a]) if wrong else max(actions, key=diff.__getitem__)
    name = _(world.action_names[top])
    sentences = [
        ngettext(
            "The agent went {action} {count:,} time, and π expected {expected:.3g}.",
            "The agent went {action} {count:,} times, and π expected {expected:.3g}.",
            int(columns["N(s,a)"][top]),
            action=name,
            expected=columns["π·N(s)"][top],
        ),
        shift(entry_name(world, "π", state, top), was[top], now[top]),
    ]
    if wrong:
        sentences.append(_("But {action} is the wrong way!", action=name))
    return " ".join([*sentences, _pull(world, cause, rule)])


def _pull(world: World, cause: PolicyGradientUpdate, rule: str) -> str:
    if rule == "subtract":
        sentence = N_("The weight is {weight:.2g}: this rule pushes away from what was done.")
    elif rule == "unweighted":
        sentence = N_("Every episode has weight 0.1, so short ones do not pull harder.")
    elif rule == "baseline" and cause.weight > 0:
        sentence = N_("The episode was shorter than usual, so its weight is {weight:.2g}.")
    elif rule == "baseline":
        sentence = N_("The episode was no shorter than usual, so its weight is {weight:.2g}.")
    elif cause.length > world.shortest_steps:
        sentence = N_("Its weight is 1/{length}; a shortest route's is 1/{shortest}.")
    else:
        sentence = N_("This was a shortest route, so it pulls hardest: with weight 1/{length}.")
    return _(sentence, weight=cause.weight, length=cause.length, shortest=world.shortest_steps)
