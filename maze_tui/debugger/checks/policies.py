"""A policy gradient moves θ along "taken minus expected", the further the better the outcome."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from maze_tui.debugger.checks import returns, steps
from maze_tui.debugger.checks.subject import ENOUGH, Subject
from maze_tui.debugger.findings import Finding
from maze_tui.debugger.recorder.log import atoms
from maze_tui.debugger.updates import Update, is_near
from maze_tui.language import N_

_MOVES_AWAY = N_("θ moves away from the actions that did well. Its change should be added.")


class Gradient(NamedTuple):
    """An update, as Δθ = scale·(taken − π)."""

    update: Update
    scale: float
    pi: float

    @property
    def taken(self) -> float:
        """The share of the visits to its state that took its action."""
        return (self.update.value - self.update.own[0].value) / self.scale + self.pi


def check(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    yield from steps.check_lasts(subject, updates)
    yield from returns.check(subject, updates)
    gradients = [
        Gradient(update, -update.policy[0].weight, update.policy[0].value)
        for update in updates
        if update.policy and len(update.policy) == 1 and abs(update.policy[0].weight) > 1e-7
    ]
    wrong = [each.update for each in gradients if not -1e-3 < each.taken < 1 + 1e-3]
    if len(wrong) > max(ENOUGH, 0.1 * len(gradients)):
        said = N_(
            "the change of {entry} is not in proportion to N(s,a) − π(s,a)·N(s), the times taken "
            "less the times expected. Check its signs."
        )
        yield subject.finding("wrong-step", wrong[0].policy_site or wrong[0].site, wrong[0], said)
    yield from _check_policy_follows(subject, gradients)
    yield from _check_direction(subject, updates, gradients)


def _check_policy_follows(subject: Subject, gradients: list[Gradient]) -> Iterator[Finding]:
    thetas = defaultdict(set)
    for update, _scale, pi in gradients:
        thetas[update.entry, pi].add(update.own[0].value)
    is_fixed = len(thetas) == len({entry for entry, _pi in thetas})
    if is_fixed and max(map(len, thetas.values()), default=0) > 2 * ENOUGH:
        said = N_("θ changes, but the π in this update never does. Work π out anew from each θ.")
        yield subject.finding("wrong-step", gradients[-1].update.site, gradients[-1].update, said)


def _check_direction(
    subject: Subject, updates: list[Update], gradients: list[Gradient]
) -> Iterator[Finding]:
    """θ moves toward what paid or, as in the book, toward what made an episode short."""
    signals = [(each.update, each.taken - each.pi) for each in gradients]
    signals += [(update, 1.0) for update in updates if update.subject and not update.policy]
    directions = [(u, way * signal) for u, signal in signals if (way := _reward_weight(subject, u))]
    signs = [way > 0 for _update, way in directions if way]
    if len(signs) >= ENOUGH and not any(signs):
        yield subject.finding("wrong-step", directions[0][0].site, directions[0][0], _MOVES_AWAY)
    if not directions and not subject.has_environment and len(subject.trace.moves):
        yield from _check_lengths(subject, gradients)


def _reward_weight(subject: Subject, update: Update) -> float:
    """Where no reward is known for one, the critic's value of the state has the opposite sign."""
    if update.rewards:
        return update.rewards[0].weight
    algorithm, state = subject.algorithm, subject.algorithm.state(update)
    values = (
        r for r in update.reads if algorithm.action(r) is None and algorithm.state(r) == state
    )
    is_cost = any(
        "cost" in subject.trace.sites[n].name for line in update.lines for n, _value in line
    )
    return 0.0 if is_cost else -sum(read.weight for read in values)


def _check_lengths(subject: Subject, gradients: list[Gradient]) -> Iterator[Finding]:
    """With no rewards, a visit counts for more in a short episode than in a long one."""
    trace, weights = subject.trace, {}
    for update, scale, _pi in {each.update.serial: each for each in gradients}.values():
        episode = trace.moves["episode"][trace.writes["move"][update.write] - 1]
        keys = trace.moves["state"][trace.moves["episode"] == episode].tolist()
        visits = [atoms(trace.states[key])[:-1] for key in keys].count(
            subject.algorithm.state(update)
        )
        if visits:
            weights[len(keys)] = scale / visits
    ordered = [weights[length] for length in sorted(weights)]
    if len(ordered) < 2:
        return
    update = gradients[0].update
    changes = trace.writes[subject.algorithm.writes]
    if all(is_near(each, ordered[0]) for each in ordered):
        if len(set(changes["move"].tolist())) >= len(trace.episodes) - 1:  # none was passed over
            said = N_(
                "every episode pulls θ equally hard, so on average nothing is learnt. Divide by "
                "the episode's length, T."
            )
            yield subject.finding("wrong-step", update.policy_site, update, said)
    elif all(shorter < longer < 0 for shorter, longer in pairwise(ordered)):
        yield subject.finding("wrong-step", update.site, update, _MOVES_AWAY)
