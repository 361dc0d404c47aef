"""A planner's backup: each action's weights on the next states add up to γ."""

import math
from collections.abc import Iterator

from maze_tui.debugger.checks.choices import check_searches
from maze_tui.debugger.checks.subject import OWN_STATE, Subject, first
from maze_tui.debugger.checks.targets import check_index
from maze_tui.debugger.findings import BUG, NOTE, Finding
from maze_tui.debugger.updates import GAMMA_NAME, Update
from maze_tui.language import N_

FEWEST_CAPPED = 5  # sweeps: nobody sets a cap below this
UNSETTLED = 0.02  # of the largest value
ROUNDING = 1e-3


def check(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    yield from check_index(subject, updates)
    yield from check_searches(subject)
    looking = [update for update in updates if any(each.reads for each in update.backups)]
    if not looking:
        return
    yield from _check_states(subject, looking)
    if update := first(updates, lambda u: u.keeps == 1 and u.ahead and u.own[0].value):
        said = N_("the backup is added to the old value of {entry}, and should take its place.")
        yield subject.finding("wrong-step", update.site, update, said)
    yield from _check_weights(subject, [update for update in looking if update.ahead])
    yield from _check_settled(subject, updates)


def _check_states(subject: Subject, looking: list[Update]) -> Iterator[Finding]:
    algorithm = subject.algorithm
    stays = all(
        algorithm.address(entry).state == algorithm.state(update) and update.keeps != 1
        for update in looking
        for backup in update.backups
        for entry, _weight in backup.reads
    )
    update = first(looking, lambda u: u.reads)
    if stays and update and len({each.entry for each in looking}) > 2:
        yield subject.finding("wrong-target", update.reads[0].site, update, OWN_STATE)


def _check_weights(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    totals, named = [], None
    for update in updates:
        read = max(update.ahead, key=lambda each: abs(each.weight))
        named = subject.algorithm.named(read.factors, GAMMA_NAME)
        gamma = min(named.value, 1) if named else 1.0
        # Outcomes that have their chances are rightly added up, so the fault lies further out.
        has_chance = any(0 < factor.value < 1 and factor != named for factor in read.factors)
        at = update.sum_sites[0 if has_chance else -1] if update.sum_sites else read.site
        kept = 0 if update.options else update.keeps
        for backup in update.backups:
            weights = [weight for _entry, weight in backup.reads]
            totals.append(total := (math.fsum(weights) - kept) / ((1 - kept) or 1))
            is_negative = min(weights, default=0) < -1e-9 and not update.own
            if total > gamma * (1 + ROUNDING) or is_negative:
                said = N_(
                    "the weights on the next states add up to {total:.4g} in the backup of "
                    "{entry}. Each is γ times a chance, so together they should be {gamma:g}."
                )
                yield subject.finding("wrong-target", at, update, said, total=total, gamma=gamma)
        on_rewards = {factor.site for other in update.others for factor in other.factors}
        if named and named.site in on_rewards and gamma < 1:
            said = N_("the reward is discounted too. Only the next state's value should be.")
            yield subject.finding("wrong-target", named.site, update, said)
    if named and len(totals) > 20 and max(totals) < gamma * (1 - ROUNDING):
        said = N_(
            "the weights on the next states add up to at most {total:.4g}, and should add up to "
            "γ, which is {gamma:g}. Are all the outcomes added up?"
        )
        yield subject.finding("wrong-target", at, updates[0], said, total=max(totals), gamma=gamma)


def _check_settled(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    """The final values are the fixed point of the model that the backups spell out."""
    trace, algorithm = subject.trace, subject.algorithm
    writes, final = trace.writes[algorithm.writes], trace.first_values.copy()
    final[writes["entry"]] = writes["value"]
    latest = {update.entry: update for update in updates if not update.own}.values()
    is_current = all(update.write >= algorithm.writes[-1] - 2 * len(latest) for update in latest)
    is_of_q = any(read.contest for update in latest for read in update.ahead)
    if trace.ending["how"] != "finished" or is_of_q or not is_current:
        return
    largest = max((abs(final[update.entry]) for update in latest), default=0)
    for update in latest:
        values = [b.rest + sum(weight * final[e] for e, weight in b.reads) for b in update.backups]
        gap = min(abs(best(values) - final[update.entry]) for best in (max, min))
        if gap > UNSETTLED * largest > 0:
            said = N_(
                "the sweeps stopped before the values had settled: one more would change {entry} "
                "by {gap:.4g}. Check the test that ends them."
            )
            tests = [each["site"] for each in trace.all("tolerance") if gap > 10 * each["value"]]
            is_uncapped = len(writes) < FEWEST_CAPPED * len(set(writes["entry"].tolist()))
            at, level = (tests[-1], BUG) if tests and is_uncapped else (update.site, NOTE)
            yield subject.finding("wrong-step", at, update, said, level, gap=gap)
            return
