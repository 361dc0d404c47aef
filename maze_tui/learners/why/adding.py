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
    "This is section 2.3 of Yutaro Ogawa's book, Deep Reinforcement Learning with PyTorch.\n\n"
    "Why add Δθ? Moves that were taken many times belong to long episodes. So should they not "
    "go down?\n\n"
    "First: Δθ can be negative. N(s,a) − π(s,a)·N(s) means: taken, minus expected. It is negative "
    "for a move that was taken less than expected. So adding Δθ also subtracts.\n\n"
    "Second: every episode, good or bad, pulls π toward what it did. If all pulled equally hard, "
    "the pulls would cancel on average. But Δθ is divided by T, the episode's length. So short "
    "episodes pull harder, and they win.\n\n"
    "This is REINFORCE with a return of 1/T. By the policy gradient theorem, Δθ is on average "
    "the gradient of the expected 1/T (up to the factor β).\n\n"
    "The doubt is half right: a long episode does pull the wrong way. Press o and try the "
    'rules. "subtract" punishes short episodes most, and fails. "unweighted" learns nothing. '
    '"baseline" subtracts only the episodes that were worse than usual, and that works.'
)
RIVALS = ("policy-gradient:rule=add", "policy-gradient:rule=subtract")
_WEIGHTS = {"add": "1/T", "subtract": "−1/T", "unweighted": "1/10", "baseline": "1/T − b"}


def explain_adding(
    maze: World, state: int, lessons: Sequence[Lesson], pi: Row, rule: str
) -> Explanation:
    lead = _("Δθ is negative for a move taken less than expected. Adding it also subtracts.")
    if not lessons:
        sentence = _("No update yet: θ changes when an episode reaches the goal.")
        return Explanation(f"S{state}", sentence, lead=lead, rivals=RIVALS)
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
        return Explanation(title, sentence, lead=lead, rivals=RIVALS)
    policy, visits = was_and_now(maze, "π", updates, pi), next(iter(pulls.values())).visits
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
    return Explanation(title, sentence, columns, maze.actions[state], lead, bars, RIVALS)


def _sentence(maze: World, state: int, columns: dict[str, Row], pull: Pull, rule: str) -> str:
    actions, diff = maze.actions[state], columns["diff"]
    if len(actions) == 1:
        return _(
            "S{state} has one way out, so taken equals expected. Nothing changes.", state=state
        )
    if not any(diff[action] for action in actions):
        return _("Each move was taken exactly as often as π expected, so nothing changed here.")
    was, now = columns["π was"], columns["π now"]
    wrong = [a for a in actions if now[a] > was[a] and not solver_for(maze).is_best[state, a]]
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
        sentence = N_(
            "This episode pulls with weight 1/{length}. The shortest route pulls harder, with "
            "1/{shortest}."
        )
    else:
        sentence = N_("This was a shortest route, so it pulls hardest: with weight 1/{length}.")
    return _(sentence, weight=pull.weight, length=pull.length, shortest=maze.shortest_steps)
