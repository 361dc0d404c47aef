"""The choice: a line that chooses by the table, and not by chance, picks a best action here."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from maze_tui.debugger.algorithms import share
from maze_tui.debugger.checks.subject import ENOUGH, Subject
from maze_tui.debugger.findings import BUG, NOTE, Finding
from maze_tui.debugger.updates import Choice, Contest, Update
from maze_tui.language import N_

_NOT_UNIFORM = re.compile(r"\b(randn|randint|randrange|integers)\(")
_STARTS_HIGH = N_(
    "the search for the best value starts at {start:g}. In a state whose values are {values}, "
    "none beats that. Start from the first value, or from infinity."
)
_STAYS_LOW = N_(
    "`{code}` stays at {start:g} while the values {values} are compared with it, so the last "
    "action always wins. Set it to each new best value."
)
MOST_WAYS = 9  # more actions than this may be the states of a reward matrix
Picks = list[tuple[Update, Choice]]


class Greedy(NamedTuple):
    """An update whose action won a contest."""

    update: Update
    choice: Choice
    contest: Contest


def picks_of(subject: Subject) -> Picks:
    """Return the updates whose action is known to have been picked in some way."""
    algorithm = subject.algorithm
    updates = algorithm.policy_updates or algorithm.online or algorithm.updates
    return [(u, u.choice) for u in updates if u.choice and u.choice.action == algorithm.action(u)]


def sign_of(subject: Subject) -> int:
    """Return 1 if the script's values are to be maximised, -1 if they are costs, 0 if unknown."""
    updates = subject.algorithm.updates
    for read in (read for update in updates for read in update.ahead):
        if read.contest and read.contest.is_decided:
            return 1 if read.contest.side_of(read.value) > 0 else -1
    paid = (o.weight * u.eta for u in updates for o in u.others if o.move and o.weight * u.eta)
    return next((1 if weight > 0 else -1 for weight in paid), 0)


def check(subject: Subject) -> Iterator[Finding]:
    picks = picks_of(subject)
    greedy = [
        Greedy(update, choice, choice.contest)
        for update, choice in picks
        if choice.contest and choice.contest.members and not choice.is_weighted
    ]
    yield from check_searches(subject)
    yield from _check_state(subject, greedy)
    yield from _check_winner(subject, greedy)
    yield from _check_draws(subject, picks)
    yield from _check_rewarded(subject, picks)
    asks = any(choice.contest or choice.draw or choice.is_weighted for _update, choice in picks)
    if len(picks) > 0.9 * len(subject.algorithm.updates) > ENOUGH and not asks:
        said = N_("`{code}` never asks the table, so the agent does not act on what it learns.")
        yield subject.finding("not-greedy", picks[0][1].site, picks[0][0], said, NOTE)
    yield from _check_untried(subject, picks)


def check_searches(subject: Subject) -> Iterator[Finding]:
    """A maximum that is written out must start below every value, and keep up with the best."""
    tables = {table for run in subject.algorithm.runs for table in run}
    faults = defaultdict(list)
    for search in subject.trace.all("search"):
        (values, wins), start = zip(*search["tries"], strict=True), search["start"]
        if subject.trace.table_of[search["entry"]] not in tables or len(set(values)) < 2:
            continue
        if search["sets_holder"]:
            if not any(wins) and start not in values:
                faults[_STARTS_HIGH, search["start_site"]].append((start, values))
        elif search["sets_other"] and all(wins) and abs(start) > 100 * max(map(abs, values)):
            faults[_STAYS_LOW, search["holder"]].append((start, values))
    for (said, site), ((start, values), *others) in faults.items():
        if len(others) >= 2:
            shown = ", ".join(f"{value:.4g}" for value in values[:6])
            yield subject.finding("not-greedy", site, None, said, start=start, values=shown)


def _check_state(subject: Subject, greedy: list[Greedy]) -> Iterator[Finding]:
    """The values that are compared are those of the state in which the action is taken."""
    algorithm, by_caller = subject.algorithm, defaultdict(list)
    for update, choice, contest in greedy:
        addresses = [algorithm.address(entry) for entry, _value in contest.members]
        if all(each.action is not None for each in addresses):
            is_here = all(each.state == algorithm.state(update) for each in addresses)
            by_caller[choice.site, choice.caller].append((update, is_here))
    sound = {
        site for (site, _caller), some in by_caller.items() if all(is_here for _u, is_here in some)
    }
    for (site, caller), some in by_caller.items():
        wrong = [update for update, is_here in some if not is_here]
        if len(wrong) <= max(ENOUGH, 0.2 * len(some)):
            continue
        if caller and share(pairwise(wrong), lambda pair: pair[0].choice == pair[1].choice) > 0.6:
            said = N_("`{code}` picks an action once, and it is then taken in other states too.")
            yield subject.finding("not-greedy", caller, wrong[0], said)
        said = N_("`{code}` picks the action for {entry} by the values of another state.")
        yield subject.finding("not-greedy", caller if site in sound else site, wrong[0], said)


def _check_winner(subject: Subject, greedy: list[Greedy]) -> Iterator[Finding]:
    """The action that is taken is the best of those that were compared."""
    algorithm, plain = subject.algorithm, [each for each in greedy if each.contest.is_plain]
    direct = [each for each in plain if each.choice.takes_first]
    stray = [each for each in direct if each.update.entry not in each.contest.winners]
    is_same_row = all(
        algorithm.address(contest.winners[0])[:2] == algorithm.address(update.entry)[:2]
        for update, _choice, contest in stray
    )
    if len(stray) > max(ENOUGH, 0.1 * len(direct)) and is_same_row and algorithm.rule != "double-q":
        said = N_("`{code}` is a place in a list, but is used as the action. {entry} was not best.")
        yield subject.finding("not-greedy", stray[0].choice.site, stray[0].update, said)
    sign = sign_of(subject)
    wrong = [each for each in plain if _side_taken(subject, each) == -sign]
    if sign and len(wrong) >= ENOUGH and all(_side_taken(subject, each) != sign for each in greedy):
        said = N_("`{code}` picks the worst action, by the table's own measure.")
        yield subject.finding("not-greedy", wrong[0].contest.site, wrong[0].update, said)


def _side_taken(subject: Subject, pick: Greedy) -> int:
    values = {subject.algorithm.address(e).action: value for e, value in pick.contest.members}
    return pick.contest.side_of(values.get(pick.choice.action))


def _check_draws(subject: Subject, picks: Picks) -> Iterator[Finding]:
    """A small threshold is the share of random moves. One that rises is that of greedy ones."""
    draws = [(u, c.draw, c.contest is None) for u, c in picks if c.draw and not c.is_weighted]
    if len(draws) <= ENOUGH:
        return
    first, (update, last, is_random) = draws[0][1].threshold, draws[-1]
    if is_random and last.is_below and last.threshold > max(1, first):
        said = N_("ε has risen to {epsilon:.3g}, so every move is random.")
        yield subject.finding("not-greedy", last.origin, update, said, epsilon=last.threshold)
    if _NOT_UNIFORM.search(subject.text_at(last.site)):
        said = N_(
            "`{code}` does not draw evenly from 0 to 1, so ε is not the share of random moves."
        )
        yield subject.finding("not-greedy", last.site, update, said)
    above = [(update, draw) for update, draw, _is_random in draws if not draw.is_below]
    is_random_above = all(is_random != draw.is_below for _update, draw, is_random in draws)
    is_epsilon = (last.threshold < 0.5 and last.threshold <= first) or last.threshold < first - 0.1
    if len(above) >= ENOUGH and is_random_above and is_epsilon:
        said = N_(
            "`{code}` is the wrong way round: with ε at {epsilon:.3g}, {share:.0%} of the moves "
            "are random."
        )
        update, draw = above[-1]
        epsilon = draw.threshold
        yield subject.finding(
            "not-greedy", draw.site, update, said, BUG, epsilon=epsilon, share=1 - epsilon
        )


def _check_rewarded(subject: Subject, picks: Picks) -> Iterator[Finding]:
    algorithm, trace = subject.algorithm, subject.trace
    writes = trace.writes[algorithm.writes]
    is_paid = subject.has_environment and trace.moves["reward"].any()
    is_paid = is_paid or (writes["value"] != trace.first_values[writes["entry"]]).any()
    if is_paid or len(writes) < 2 * ENOUGH or any(update.reward for update in algorithm.updates):
        return
    entries = np.unique(writes["entry"]).tolist()
    is_fixed = len({algorithm.address(entry).state for entry in entries}) == len(entries)
    if picks and is_fixed and algorithm.has_actions and len(writes) > 10 * len(entries):
        said = N_(
            "no move is random and every tie goes the same way, so the agent never meets a "
            "reward. Explore, or break ties at random."
        )
        yield subject.finding("never-rewarded", picks[0][1].site, picks[0][0], said)
    else:
        said = N_("no move was ever rewarded, so there was nothing to learn.")
        at = next((choice.draw.origin for _update, choice in picks[::-1] if choice.draw), None)
        yield subject.finding("never-rewarded", at, None, said, NOTE)


def _check_untried(subject: Subject, picks: Picks) -> Iterator[Finding]:
    """Each action that the environment has, or that the script compares, is taken some time."""
    trace, algorithm = subject.trace, subject.algorithm
    counts: set[Any] = {each.get("actions") for each in trace.all("environment")}
    if len(counts) == 1 and None not in counts:
        untried = set(range(counts.pop())) - set(trace.actions)
    else:
        contests = [choice.contest for _update, choice in picks[:100] if choice.contest]
        compared = {algorithm.address(e).action for c in contests for e, _value in c.members}
        written = np.unique(trace.writes["entry"][algorithm.writes]).tolist()
        untried = compared - {algorithm.address(entry).action for entry in written}
        untried = untried if len(compared) <= MOST_WAYS else set()
    if untried and picks and max(len(trace.moves), len(algorithm.writes)) > 1_000:
        said = N_("these actions were never tried: {actions}.")
        update, choice = next((pick for pick in picks if not pick[1].contest), picks[0])
        names = ", ".join(sorted(map(str, untried)))
        yield subject.finding("not-greedy", choice.site, update, said, NOTE, actions=names)
