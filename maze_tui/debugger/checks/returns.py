"""A return is the discounted sum of the rewards that followed, each counted once."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from maze_tui.debugger.algorithms import ONE_STEP
from maze_tui.debugger.checks.subject import ENOUGH, Linked, Subject
from maze_tui.debugger.findings import BUG, NOTE, Finding
from maze_tui.debugger.updates import GAMMA_NAME, Update, is_near
from maze_tui.language import N_

MOST_EPISODES = 200
_NOT_POWERS = N_("the rewards in the return of {entry} weigh {weights}, and not 1, γ, γ², ….")


def check(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    algorithm = subject.algorithm
    if algorithm.rule in (*ONE_STEP, "td-lambda", "actor-critic"):
        return
    for update in (each for each in updates if not each.is_partial):
        yield from _check_weights(subject, update)
    linked = subject.with_moves(each for each in updates if each.rewards)
    for update in (u for u, first, last in linked if first.episode != last.episode):
        said = N_("the return of {entry} has rewards of another episode. Is the list emptied?")
        yield _wrong(subject, update, said)
    if algorithm.rule == "monte-carlo":
        yield from _check_whole(subject, linked)
        if algorithm.has_actions:
            yield from _check_visits(subject, linked)


def _wrong(subject: Subject, update: Update, said: str, **fields: object) -> Finding:
    """Return a bug at the place where the rewards were added up."""
    at = update.sum_sites[-1] if update.sum_sites else update.site
    return subject.finding("wrong-target", at, update, said, BUG, **fields)


def _check_whole(subject: Subject, linked: Linked) -> Iterator[Finding]:
    """A Monte Carlo return runs to the episode's end."""
    short = [
        (u, last) for u, _first, last in linked if not (u.ahead or subject.is_last(last.number))
    ]
    if len(short) <= max(ENOUGH, 0.2 * len(linked)):
        return
    update, last = short[0]
    if last.number + 1 == subject.trace.writes["move"][update.write]:
        said = N_("this learns from a return before its episode has ended.")
        yield subject.finding("wrong-target", subject.caller_of(update), update, said)
    elif any(len(each.rewards) > 1 for each, _first, _last in linked):
        said = N_("the return of {entry} leaves out the episode's last rewards.")
        yield _wrong(subject, update, said)
    else:
        said = N_("the target of {entry} is one reward, and not the sum of those that followed.")
        yield _wrong(subject, update, said)


def _check_weights(subject: Subject, update: Update) -> Iterator[Finding]:
    rewards = update.rewards
    by_time: dict[int, float] = defaultdict(float)
    for reward in rewards:
        by_time[reward.move or reward.stored_at] += reward.weight
    weights = [abs(weight) for weight in by_time.values()]
    if len(weights) > 1 and min(weights) < 1e-200:
        if not weights[0] and all(weights[1:]) and len(weights) > 2:
            yield _wrong(subject, update, _NOT_POWERS, weights=_listed(weights, update.eta))
        return
    repeated = [
        move for move, count in Counter(r.move for r in rewards).items() if move and count > 1
    ]
    ratios = [later / earlier for earlier, later in pairwise(weights)]
    if repeated:
        said = N_("the reward of move {move:,} is in the return of {entry} twice.")
        yield _wrong(subject, update, said, move=repeated[0])
    elif ratios and min(ratios) > 1 + 1e-6:
        said = N_(
            "the latest reward weighs most in the return of {entry}. Add the rewards up from the "
            "episode's end backward, so that each is discounted by its delay."
        )
        yield _wrong(subject, update, said)
    elif sum(0 < each.stored_at < update.stored_at for each in rewards) > 1:
        # One may be earlier, as a list may have a state beside the reward that led to it.
        said = N_("the return of {entry} has rewards that came before that move.")
        yield _wrong(subject, update, said)
    elif not all(is_near(ratio, ratios[0]) for ratio in ratios):
        is_importance_weighted = len(rewards[0].factors) > len(rewards) + 2
        # A reward that is kept in a table of the world's may seem older than it is.
        steps = [less / more for less, more in pairwise(sorted(weights))]
        is_reordered = steps[0] < 1 and all(is_near(step, steps[0]) for step in steps)
        if not (is_importance_weighted or is_reordered):
            yield _wrong(subject, update, _NOT_POWERS, weights=_listed(weights, weights[0]))
    elif ratios and update.eta > 0 and not update.policy:
        yield from _check_first_and_last(subject, update, weights, ratios[0])


def _listed(weights: list[float], unit: float) -> str:
    return ", ".join(f"{weight / unit:.4g}" for weight in weights[:4])


def _check_first_and_last(
    subject: Subject, update: Update, weights: list[float], gamma: float
) -> Iterator[Finding]:
    """The first reward is not discounted, and what follows the last is, once for each."""
    first = weights[0] / update.eta
    named = subject.algorithm.named((f for r in update.rewards for f in r.factors), GAMMA_NAME)
    if named and is_near(gamma, 1) and is_near(named.value, first):
        gamma = named.value
    if 0 < gamma < 1 and 0 < first < 1 and not is_near(first, 1):
        power = math.log(first, gamma)
        if is_near(power, round(power)):
            said = N_("the first reward in the return of {entry} is discounted, to {weight:.4g}.")
            yield _wrong(subject, update, said, weight=first)
    count = len(weights)
    if update.gamma and is_near(first, 1) and not is_near(update.gamma, gamma**count):
        said = N_(
            "after {count} rewards, the next value has the weight {weight:.4g}. It should be "
            "γ to the power {count}, which is {expected:.4g}."
        )
        fields = {"count": count, "weight": update.gamma, "expected": gamma**count}
        yield subject.finding(
            "wrong-target", update.ahead[0].operation, update, said, BUG, **fields
        )


def _check_visits(subject: Subject, linked: Linked) -> Iterator[Finding]:
    """Each pair of an episode is learnt from: at its first visit, or at every one."""
    episodes: dict[int, dict[int, Update]] = defaultdict(dict)
    for update, move, _last in linked:
        episodes[move.episode][move.number] = update
    log, writes = subject.trace.moves, subject.trace.writes
    missed, late = [], []
    for episode, learnt in islice(episodes.items(), MOST_EPISODES):
        begin, end = np.searchsorted(log["episode"], [episode, episode + 1]).tolist()
        pairs, update = log[["state", "action"]][begin:end].tolist(), next(iter(learnt.values()))
        after = writes[slice(*np.searchsorted(writes["move"], [end, end + 1]))]
        is_all_traced = np.count_nonzero(after["place"] == update.place) == len(learnt)
        if is_all_traced and -1 not in pairs[0]:
            if len(learnt) < len(set(pairs)):
                missed.append(update)
            firsts = {number: begin + pairs.index(pairs[number - begin]) for number in learnt}
            late += [learnt[number] for number in learnt if firsts[number] not in learnt]
    if len(missed) >= ENOUGH:
        entries, at = (
            writes["entry"][subject.algorithm.writes],
            missed[0].test_site or missed[0].site,
        )
        if len(np.unique(entries)) == len(entries):
            said = N_("each entry learns from one episode only. Is the record of visits emptied?")
            yield subject.finding("wrong-step", at, missed[0], said)
        said = N_("some actions of an episode are not learnt from. Test for state and action.")
        yield subject.finding("wrong-step", at, missed[0], said, NOTE)
    elif len(late) >= ENOUGH:
        said = N_("{entry} learns from its last visit in the episode, and not from its first.")
        yield subject.finding(
            "wrong-target", late[0].test_site or late[0].site, late[0], said, NOTE
        )
