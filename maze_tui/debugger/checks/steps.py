"""The step: 0 < η ≤ 1, of the way from the entry's own old value to its target."""

from collections.abc import Iterator

from maze_tui.debugger.algorithms import share
from maze_tui.debugger.checks.subject import ENOUGH, OWN_STATE, Subject, first, sample
from maze_tui.debugger.findings import BUG, NOTE, Finding
from maze_tui.debugger.updates import ETA_NAME, GAMMA_NAME, Update, is_near
from maze_tui.language import N_


def check(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    has_traces = subject.algorithm.rule == "td-lambda"
    yield from _check_rounding(subject, updates)
    yield from check_lasts(subject, updates)
    updates = [u for u in updates if any(part.weight for part in u.target) and not u.is_clipped]
    if has_traces:  # a trace may be above 1, and have other terms
        negative = [u for u in updates if len(u.subject) == 1 and u.eta < 0]
        updates = negative + [u for u in updates if u.ahead and not u.subject]
    if wrong := [update for update in updates if not -1e-9 <= update.eta <= 1 + 1e-6]:
        yield _out_of_range(subject, first(wrong, lambda u: u.own and u.own[0].value) or wrong[0])
    if not has_traces:
        yield from _check_old_value(subject, updates)
    is_single = len({update.serial for update in updates}) == len(updates)
    table_of = subject.trace.table_of
    weights = {table_of[update.entry] for update in subject.algorithm.policy_updates}
    is_single &= weights.isdisjoint(table_of[update.entry] for update in updates)  # of a network
    if is_single and share(updates, _never_forgets) > 0.9:
        update = next(filter(_never_forgets, updates))
        said = N_(
            "the old value of {entry} is never taken away, so it grows without limit. The step "
            "should be η·(target − old)."
        )
        is_step = update.ahead or any(other.factors for other in update.others)
        yield subject.finding("wrong-step", update.site, update, said, BUG if is_step else NOTE)
        return
    updates = [update for update in updates if update.eta > 0]
    for update in sample(updates):
        yield from _check_constants(subject, update)
    yield from _check_reward_weight(subject, updates)


def _check_rounding(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    floored = [
        (update, factor.origin)
        for update in updates
        for factor in update.step_factors
        if factor.value == 0 and "//" in subject.text_at(factor.origin)
    ]
    if len(floored) > ENOUGH:
        said = N_("`{code}` rounds the step size down to 0. Divide with `/`.")
        yield subject.finding("wrong-step", floored[0][1], floored[0][0], said)


def check_lasts(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    """What one update writes is there at the next."""
    firsts: dict[int, Update] = {}  # the first to change each entry
    revisits = []
    for update in (each for each in updates if each.own):
        if update.entry in firsts:
            revisits.append(update)
        elif abs(subject.trace.writes["value"][update.write] - update.own[0].value) > 1e-9:
            firsts[update.entry] = update
    is_lost = all(u.own[0].value == firsts[u.entry].own[0].value for u in revisits)
    if len(revisits) > ENOUGH and is_lost:
        said = N_(
            "what is written to {entry} is gone by the next update. It goes to a copy, or the "
            "table is made anew."
        )
        yield subject.finding("table-reset", revisits[0].site, revisits[0], said)


def _check_old_value(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    """The old value is the written entry's own, and is kept once."""
    if update := first(updates, lambda u: u.subject and u.subject[0].entry != u.entry):
        said = N_("`{code}` takes away {other}, but the entry that is written is {entry}.")
        read = update.subject[0]
        other = subject.trace.label(read.entry)
        yield subject.finding("wrong-entry", read.site, update, said, other=other)
    update = first(updates, lambda u: sum(read.weight > 0 for read in u.own) > 1)
    if update and len(updates) > ENOUGH and not subject.algorithm.looking:
        read = min((each for each in update.own if each.weight > 0), key=lambda each: each.weight)
        yield subject.finding("wrong-target", read.site, update, OWN_STATE)


def _never_forgets(update: Update) -> bool:
    return bool(update.own) and update.eta == 0


def _out_of_range(subject: Subject, update: Update) -> Finding:
    taken = next((read for read in update.own if read.factors), None)
    at, eta = update.site, update.eta
    if eta < 0 and any(other.weight < 0 for other in update.others):
        said = N_("the step goes away from the target, as from `-=` for `+=`, or old − target.")
    elif eta < 0:
        said = N_("the old value of {entry} is added where it should be taken away.")
    elif taken and len(update.own) == 1 and taken.factors[-1].value > 0:
        said = N_("the step takes the place of {entry}: `=` where `+=` was meant.")
    else:
        said = N_("the step size is {eta:g}. Above 1, each step overshoots its target.")
    if eta < 0 and taken and taken.operation:  # the error may be worked out above the write
        is_subtracted = "-=" in subject.text_at(update.site) or taken.factors[0].value < 0
        at = update.site if is_subtracted else taken.operation
    return subject.finding("wrong-step", at, update, said, eta=eta)


def _check_constants(subject: Subject, update: Update) -> Iterator[Finding]:
    """η and γ, by their names, play their own parts."""
    named, stepped = subject.algorithm.named, update.step_factors
    ahead = [factor for read in update.ahead for factor in read.factors if factor not in stepped]
    rest = [factor for other in update.others for factor in other.factors]
    eta = named(ahead, ETA_NAME)
    gamma = named(stepped + [factor for factor in ahead if factor in rest], GAMMA_NAME)
    if eta and gamma and is_near(gamma.value, update.eta) and eta.value < gamma.value:
        said = N_("the step size is `{code}`, and the discount is {eta:g}: they are swapped.")
        yield subject.finding("wrong-step", gamma.site, update, said, eta=eta.value)
    is_cancelled = sorted(read.weight for read in update.own) == [-1, 1] and not stepped
    if is_cancelled and (eta := named(rest + ahead, ETA_NAME)) and eta.value != 1:
        said = N_(
            "`{code}` multiplies only a part of the error, so the old value cancels out. The "
            "brackets should hold all of target − old."
        )
        yield subject.finding("wrong-step", eta.site, update, said)


def _check_reward_weight(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    is_batch = any(sum(read.weight < 0 for read in update.own) > 1 for update in updates)
    is_batch |= any(len(update.ahead) > 1 and len(update.others) > 1 for update in updates)
    if is_batch or len(updates) < ENOUGH or share(updates, _misweighs_reward) <= 0.8:
        return
    update = next(filter(_misweighs_reward, updates))
    reward = update.others[0]
    said = N_(
        "the reward has the weight {weight:.4g}, but the old value of {entry} gives up "
        "{eta:.4g}. In old + η·(r + γ·next value − old) both are η."
    )
    gamma = subject.algorithm.named(reward.factors, GAMMA_NAME)
    kind, at = ("wrong-target", gamma.site) if gamma else ("wrong-step", update.site)
    yield subject.finding(kind, at, update, said, weight=reward.outer_weight, eta=update.eta)


def _misweighs_reward(update: Update) -> bool:
    """A reward may be scaled or shaped, but that is done before it meets the table."""
    if update.mean_weight or update.subject or not (update.own or update.ahead):
        return False
    weights = [
        weight
        for other in update.others
        for weight in (other.weight, other.outer_weight, *(f.value for f in other.factors))
    ]
    return bool(weights) and not any(is_near(abs(weight), update.eta) for weight in weights)
