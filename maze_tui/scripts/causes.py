"""Why a script with no bug has not solved its world."""

import numpy as np

from maze_tui.language import _
from maze_tui.scripts.diagnosis import Learnt
from maze_tui.training.evaluation.verdict import Verdict
from maze_tui.world.exact import solver_for

SETTLING = 3  # an entry has mostly forgotten its first value after this many times 1/η updates
_UNLIKE_THE_RULE = ("wrong-step", "wrong-target", "unexplained")  # kinds of note
MANY_VISITS = 100  # to a state: enough for an agent that explores to try each action
LOOKS_BACK = 8  # checks, over the last third of the training


def likely_cause(learnt: Learnt, verdict: Verdict) -> str:
    training, reading, world = learnt.training, learnt.reading, learnt.world
    if training.is_policy:
        return _("Likely cause: too few episodes. π is not yet sure of the shortest route.")
    goals = [m.next_state for state in world.states for m in world.moves_from(state) if m.at_goal]
    if goals and not np.isin(training.next[training.ended], goals).any():
        return _("Likely cause: no episode reached the goal.")
    if any(finding.kind in _UNLIKE_THE_RULE for finding in reading.findings):
        return _("No cause is given, because the script differs from the rule. See the note.")
    steps = np.linspace(len(training) * 2 / 3, len(training), LOOKS_BACK, endpoint=False)
    earlier = (learnt.verdict(int(step)) for step in steps)
    is_noisy = world.slips or verdict.judged_as_acting  # if not, a smaller η only learns slower
    if is_noisy and any(each and each.solved for each in earlier):
        return _(
            "Likely cause: the values keep moving. The policy was solved a little earlier, and "
            "was lost again. Use a smaller η, and more episodes."
        )
    tries = np.bincount(training.entry % training.size, minlength=training.size)
    best = solver_for(world).optimal_actions
    missed = [
        (int(tries[state * training.width + best[state]]), state)
        for state in _on_best_routes(learnt, best)
        if verdict.pi[state, best[state]] < 1 and _loses(learnt, verdict, state)
    ]
    eta = reading.last_eta or reading.eta or 0.1
    recent = np.bincount(
        training.entry[len(training) // 2 :] % training.size, minlength=training.size
    ).reshape(-1, training.width)
    for _count, state in sorted(missed):
        if recent[state].sum() >= MANY_VISITS and not recent[state, best[state]]:
            return _(
                "Likely cause: too little exploring. In S{state} the best action is {action}, and "
                "it was not tried in the second half of the training.",
                state=state,
                action=_(world.action_names[best[state]]),
            )
    if missed and min(missed)[0] < SETTLING / max(eta, 0.01):
        count, state = min(missed)
        return _(
            "Likely cause: too little practice. In S{state} the best action is {action}, and the "
            "number of times it was tried is {count:,}.",
            state=state,
            action=_(world.action_names[best[state]]),
            count=count,
        )
    if reading.last_eta is None and eta >= 0.2 and is_noisy:
        return _(
            "Likely cause: η is {eta:g}. The targets are random here, so the values never settle.",
            eta=eta,
        )
    return _("Likely cause: too few episodes. The values are not yet near the true ones.")


def _on_best_routes(learnt: Learnt, best: dict[int, int]) -> list[int]:
    queue = [state for state, _chance in learnt.world.starts]
    found = set(queue)
    for state in queue:
        for move in learnt.world.table[state][best[state]]:
            if not move.ended and move.next_state not in found:
                found.add(move.next_state)
                queue.append(move.next_state)
    return queue


def _loses(learnt: Learnt, verdict: Verdict, state: int) -> bool:
    """Whether the policy may take an action there that is worse than the best."""
    world, values = learnt.world, solver_for(learnt.world).optimal_values
    return any(
        sum(
            m.probability * (m.reward + (0 if m.ended else world.gamma * values[m.next_state]))
            for m in moves
        )
        < values[state] - 1e-9
        for action, moves in world.table[state].items()
        if verdict.pi[state, action] > 0
    )
