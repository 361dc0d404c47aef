"""Why, for the policy gradient: its update in words, and why Δθ is added."""

from collections.abc import Sequence
from math import nan

from maze_tui.language import N_, _, ngettext
from maze_tui.learners.causes import Pull
from maze_tui.learners.targets import surplus
from maze_tui.learners.updates import Explanation, Lesson, Row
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
    maze: World, state: int, lessons: Sequence[Lesson], pi: Row, rule: str
) -> Explanation:
    lead = _("Δθ < 0 for a move taken less than expected: adding it also subtracts.")
    if not lessons:
        sentence = _("No update yet: θ changes when an episode reaches the goal.")
        return Explanation(f"S{state}", sentence, lead=lead)
    episode, _move, everywhere = lessons[-1]
    any_pull = next(each.cause for each in everywhere if isinstance(each.cause, Pull))
    title = _(
        "S{state} · episode {episode:,} · T = {length:,} · Δθ = diff × ({weight}) · "
        "θ ← θ + {eta:g}·Δθ",
        state=state,
        episode=episode,
        length=any_pull.length,
        weight=_WEIGHTS[rule],
        eta=any_pull.eta,
    )
    updates = [each for each in everywhere if each.state == state]
    pulls = {each.action: each.cause for each in updates if isinstance(each.cause, Pull)}
    if not pulls:
        sentence = _("That episode made no move from S{state}: N(s) = 0, so Δθ = 0.", state=state)
        return Explanation(title, sentence, lead=lead)
    policy, visits = was_and_now(maze, "π", updates, pi), sum(p.taken for p in pulls.values())
    taken = [pulls[a].taken if a in pulls else nan for a in range(maze.action_count)]
    diff = [surplus(count, p, visits) for count, p in zip(taken, policy["π was"], strict=True)]
    columns: dict[str, Row] = {
        "N(s,a)": [int(pulls[a].taken) if a in pulls else 0 for a in range(maze.action_count)],
        "π·N(s)": [p * visits for p in policy["π was"]],
        N_("diff"): diff,
        "Δθ": [any_pull.weight * each for each in diff],
        **was_and_now(maze, "θ", updates),
        **policy,
    }
    bars = {N_("Δθ, this episode"): columns["Δθ"]}
    if rule == "add" and state in maze.shortest_route[:-1]:
        best = maze.toward_goal(state)
        bars[N_("Δθ, shortest route")] = [
            surplus(1.0 * (action == best), p, 1.0) / maze.shortest_steps
            for action, p in enumerate(policy["π was"])
        ]
    sentence = _sentence(maze, state, columns, any_pull, rule)
    return Explanation(title, sentence, columns, maze.actions[state], lead, bars)


def _sentence(maze: World, state: int, columns: dict[str, Row], pull: Pull, rule: str) -> str:
    actions, diff = maze.actions[state], columns["diff"]
    if len(actions) == 1:
        return _(
            "S{state} has one way out, so taken equals expected. Nothing changes.", state=state
        )
    if not any(diff[action] for action in actions):
        return _("Each move was taken exactly as often as π expected, so nothing changed here.")
    was, now = columns["π was"], columns["π now"]
    risen = [action for action in actions if now[action] - was[action] >= VISIBLE]
    wrong = [action for action in risen if not solver_for(maze).is_best[state, action]]
    top = max(wrong, key=lambda a: now[a] - was[a]) if wrong else max(actions, key=diff.__getitem__)
    name = _(maze.action_names[top])
    sentences = [
        ngettext(
            "The agent went {action} {count:,} time, and π expected {expected:.3g}.",
            "The agent went {action} {count:,} times, and π expected {expected:.3g}.",
            int(columns["N(s,a)"][top]),
            action=name,
            expected=columns["π·N(s)"][top],
        ),
        shift(entry_name(maze, "π", state, top), was[top], now[top]),
    ]
    if wrong:
        sentences.append(_("But {action} is the wrong way!", action=name))
    return " ".join([*sentences, _pull(maze, pull, rule)])


def _pull(maze: World, pull: Pull, rule: str) -> str:
    if rule == "subtract":
        sentence = N_("The weight is {weight:.2g}: this rule pushes away from what was done.")
    elif rule == "unweighted":
        sentence = N_("Every episode has weight 0.1, so short ones do not pull harder.")
    elif rule == "baseline" and pull.weight > 0:
        sentence = N_("The episode was shorter than usual, so its weight is {weight:.2g}.")
    elif rule == "baseline":
        sentence = N_("The episode was no shorter than usual, so its weight is {weight:.2g}.")
    elif pull.length > maze.shortest_steps:
        sentence = N_("Its weight is 1/{length}; a shortest route's is 1/{shortest}.")
    else:
        sentence = N_("This was a shortest route, so it pulls hardest: with weight 1/{length}.")
    return _(sentence, weight=pull.weight, length=pull.length, shortest=maze.shortest_steps)
