"""The target: this move's reward, once, and γ ≤ 1 times the value of the state reached."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from maze_tui.debugger.algorithms import ONE_STEP, share
from maze_tui.debugger.checks.subject import ENOUGH, OWN_STATE, Subject, first
from maze_tui.debugger.findings import BUG, NOTE, Finding
from maze_tui.debugger.updates import GAMMA_NAME, Read, Update, is_near
from maze_tui.language import N_


def check(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    algorithm = subject.algorithm
    updates = [update for update in updates if update.eta > 0 and not update.is_clipped]
    if any(len(update.subject) > 1 for update in updates):  # as in true online TD(λ)
        return
    yield from check_index(subject, updates)
    if looking := [update for update in updates if update.gamma]:
        yield from _check_weights(subject, looking)
        yield from _check_state(subject, looking)
        if algorithm.has_actions:
            yield from _check_entries(subject, looking)
            yield from _check_pick(subject, looking)
        if algorithm.rule in ONE_STEP and len(looking) >= ENOUGH:
            yield from _check_reward(subject, looking)
    if algorithm.rule != "monte-carlo":
        yield from _check_looks_ahead(subject, updates)
        yield from _check_ends(subject, updates)


def _wrong(subject: Subject, update: Update, said: str, **fields: object) -> Finding:
    """Return a bug in what `update` looks ahead to."""
    return subject.finding("wrong-target", update.ahead[0].site, update, said, BUG, **fields)


def check_index(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    """It is shown where the number and the value differ, which at first they do not."""
    found = [(u, other) for u in updates for other in u.others if other.op == "index"]
    plain = ((u, other) for u, other in found if u.ahead and 0 != other.value != u.ahead[0].value)
    for update, other in [*islice(plain, 1), *found[:1]]:
        said = N_("`{code}` is the number of an action, not its value. Use max for argmax.")
        yield subject.finding("wrong-target", other.site, update, said)


def _check_weights(subject: Subject, looking: list[Update]) -> Iterator[Finding]:
    algorithm = subject.algorithm
    if negative := first(looking, lambda u: u.gamma < -1e-9):
        # In a game of two, the other side's value is negative, and only the last move pays.
        is_game = not subject.has_environment and not any(update.reward for update in looking)
        said = N_("`{code}` has the weight {weight:.4g} in the target, which should be γ.")
        level, at = NOTE if is_game else BUG, negative.ahead[0].site
        yield subject.finding("wrong-target", at, negative, said, level, weight=negative.gamma)
    for update in looking:
        read = update.ahead[0]
        gamma = algorithm.named(read.factors, GAMMA_NAME)
        is_mean = len(update.ahead) > 1 and len(set(map(algorithm.state, update.ahead))) == 1
        if (
            is_mean
            and gamma
            and algorithm.rule in ONE_STEP
            and not is_near(update.gamma, gamma.value)
        ):
            said = N_("the weights of the next actions add up to {total:.4g}, and not to 1.")
            yield _wrong(subject, update, said, total=update.gamma / gamma.value)
        elif update.gamma > 1 + 1e-6:
            said = N_("the discount is {gamma:.6g}, by way of `{code}`. It must be at most 1.")
            large = (
                f.site for f in read.factors[::-1] if f.value > 1 and f not in update.step_factors
            )
            yield subject.finding(
                "wrong-target", next(large, read.operation), update, said, gamma=update.gamma
            )
    if algorithm.rule in ONE_STEP and all(is_near(u.gamma, 1) and u.others for u in looking):
        others = [update for update in algorithm.looking if 0 < update.gamma < 0.9999]
        if len(others) > ENOUGH and not algorithm.named(looking[0].ahead[0].factors, GAMMA_NAME):
            said = N_(
                "`{code}` is not discounted, though the script's other update has γ {gamma:g}."
            )
            yield _wrong(subject, looking[0], said, gamma=others[0].gamma)


def _check_state(subject: Subject, looking: list[Update]) -> Iterator[Finding]:
    """An agent that gets about does not always look ahead to the state that it updates."""
    algorithm = subject.algorithm
    for place in sorted({update.place for update in looking}):
        some = [update for update in looking if update.place == place]
        gets_about = len(some) > 4 * ENOUGH and len(set(map(algorithm.state, some))) > 1
        if not gets_about or not all(algorithm.joins(update, update) for update in some):
            continue
        yield from subject.reused_state(some[0])
        moved = [(u, m) for u, m, _last in subject.with_moves(some) if m.state != m.next_state]
        reached = {(move.next_state, algorithm.state(update)) for update, move in moved}
        left = {(move.state, algorithm.state(update)) for update, move in moved}
        update = moved[0][0] if moved else some[0]
        if len(reached) == len(dict(reached)) and len(left) > len(dict(left)) > 1:
            said = N_("{entry} is of the state just reached. It should be of the state just left.")
            yield subject.finding("wrong-entry", update.site, update, said)
        yield _wrong(subject, update, OWN_STATE)


def _check_entries(subject: Subject, looking: list[Update]) -> Iterator[Finding]:
    """What is looked ahead to may be any action of one state, in a table that learns."""
    algorithm = subject.algorithm
    for update in looking:
        if contest := update.ahead[0].contest:
            count = len({algorithm.address(entry).state for entry, _value in contest.members})
            if count > 1:
                said = N_(
                    "`{code}` compares entries of {count} states. Only the next state's count."
                )
                yield subject.finding("wrong-target", contest.site, update, said, count=count)
    table = algorithm.address(looking[0].ahead[0].entry).table
    written = {algorithm.address(update.entry).table for update in algorithm.updates}
    if isinstance(table, tuple) and table not in written:
        yield _wrong(subject, looking[0], N_("`{code}` is of a table that is never written to."))
    actions = {algorithm.action(read) for update in looking for read in update.ahead}
    is_fixed = len(actions) == 1 < len(set(map(algorithm.action, looking)))
    is_picked = any(update.ahead[0].contest or update.ahead[0].choice for update in looking)
    if is_fixed and not is_picked and len(looking) > 10 * ENOUGH:
        said = N_("`{code}` looks ahead to the same action in every update, and to no other.")
        yield _wrong(subject, looking[0], said)


def _check_pick(subject: Subject, looking: list[Update]) -> Iterator[Finding]:
    """The action that is looked ahead to is picked in the next state, and is not the worst."""
    algorithm = subject.algorithm
    picks = [
        (update, choice, algorithm.address(choice.contest.members[0][0]).state)
        for update in looking
        if (choice := update.ahead[0].choice) and choice.contest and choice.contest.members
        if choice.action == algorithm.action(update.ahead[0])
    ]
    elsewhere = [(u, choice) for u, choice, state in picks if state != algorithm.next_state(u)]
    if len(elsewhere) >= max(ENOUGH, 0.2 * len(picks)):
        update, choice = elsewhere[0]
        if share(elsewhere, lambda pair: pair[0].choice == pair[1]) > 0.9:
            said = N_(
                "`{code}` looks ahead with the action just taken. It should use the next one."
            )
            yield _wrong(subject, update, said)
        said = N_("`{code}` picks the next action in another state than the one looked ahead to.")
        yield subject.finding("wrong-target", choice.outer_site, update, said)
    decided = [(u, c) for u in looking if (c := u.ahead[0].contest) and c.is_decided]
    is_worst = len(decided) >= ENOUGH and all(_is_least(u.ahead[0]) for u, _contest in decided)
    acts_on_best = sum(u.choice.contest.sign for u in looking if u.choice and u.choice.contest) > 0
    if is_worst and acts_on_best and not any(map(_pays_cost, looking)):
        said = N_("`{code}` looks ahead to the worst action, but the script acts on the best.")
        yield subject.finding("wrong-target", decided[0][1].site, decided[0][0], said)


def _pays_cost(update: Update) -> bool:
    return any(other.move and other.weight < 0 for other in update.others)


def _is_least(read: Read) -> bool:
    contest = read.contest
    return bool(contest and contest.is_decided and contest.side_of(read.value) < 0)


def _check_reward(subject: Subject, looking: list[Update]) -> Iterator[Finding]:
    algorithm = subject.algorithm
    pairs = algorithm.consecutive(looking)
    again = [update for earlier, update in pairs if _counts_again(earlier, update)]
    if len(again) > max(ENOUGH, 0.5 * len(pairs)):
        said = N_(
            "the target has the rewards of earlier moves too. It should have only this move's."
        )
        yield subject.finding("wrong-target", again[0].ahead[0].operation, again[0], said)
    paid = [(update, move) for update, move, _last in subject.with_moves(looking) if move.reward]
    if paid and not any(update.others for update in looking):
        said = N_("the move paid {reward:g}, but the target has no reward in it.")
        yield _wrong(subject, paid[0][0], said, reward=paid[0][1].reward)
    maximised = [u for u in looking if (contest := u.ahead[0].contest) and contest.sign > 0]
    if sum(_pays_cost(u) and not _is_least(u.ahead[0]) for u in maximised) == len(looking):
        said = N_("the reward is taken away, yet the largest value counts as the best.")
        yield _wrong(subject, looking[0], said)
    changed = [update for update, move in paid if not is_near(abs(update.reward), abs(move.reward))]
    if changed and not any(update.rewards for update in algorithm.updates):
        said = N_("the script learns from rewards of its own, not from those that are paid.")
        yield subject.finding("wrong-target", changed[0].site, changed[0], said, NOTE)


def _counts_again(earlier: Update, update: Update) -> bool:
    """Whether a reward of the last update is in this one too, with a newer one beside it."""
    known = {other.serial for other in earlier.others}
    kept = {other.site for other in update.others if other.serial in known}
    return any(other.site in kept and other.serial not in known for other in update.others)


def _check_looks_ahead(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    """An update has its reward, and looks ahead unless its move has ended the episode."""
    algorithm, blind = subject.algorithm, [update for update in updates if not update.gamma]
    for update in (each for each in blind if len(each.others) == 1):
        reward = update.others[0]
        if reward.value and not (reward.weight or reward.outer_weight):
            said = N_(
                "the move paid {reward:g}, but that has the weight 0. Only the next value ends "
                "with the episode."
            )
            at = next((factor.site for factor in reward.factors if not factor.value), update.site)
            yield subject.finding("wrong-target", at, update, said, reward=reward.value)
    moves = [(update, last) for update, _first, last in subject.with_moves(blind) if not last.ended]
    going_on = [update for update, move in moves if not subject.is_last(move.number)]
    if not subject.with_moves(updates):  # by the chain alone
        pairs = algorithm.consecutive(updates)
        going_on = [one for one, other in pairs if not one.gamma and algorithm.joins(one, other)]
    is_usual = len(going_on) > max(ENOUGH, 0.5 * len(algorithm.updates))
    if is_usual and not _is_gamma_zero(subject, update := going_on[0]):
        said = N_(
            "the episode goes on, but the target is the reward alone. The test for the episode's "
            "end may be the wrong way round."
        )
        at = (update.ahead and update.ahead[0].operation) or update.site
        yield subject.finding("wrong-target", at, update, said)
    if cut := next((update for update, move in moves if move.is_cut_off), None):
        said = N_(
            "the episode was only cut off, but the target treats it as ended. It should still "
            "look ahead."
        )
        yield subject.finding("timeout-as-end", cut.site, cut, said, NOTE)


def _is_gamma_zero(subject: Subject, update: Update) -> bool:
    zeros = [factor for read in update.ahead for factor in read.factors if factor.value == 0]
    is_literal = any(subject.trace.sites[factor.site].role == "constant" for factor in zeros)
    return is_literal or bool(subject.algorithm.named(zeros, GAMMA_NAME))


def _check_ends(subject: Subject, updates: list[Update]) -> Iterator[Finding]:
    """A terminal state's value is 0."""
    if linked := subject.with_moves(updates):
        ends = [update for update, _first, last in linked if last.ended]
    else:
        ends = _arrivals_at_ends(subject, updates)
    written = set(np.unique(subject.trace.writes["entry"]).tolist())
    for update in ends:
        for read in (each for each in update.ahead if each.weight * each.value):
            if read.entry not in written and _is_arbitrary(subject, read):
                said = N_(
                    "the episode has ended, but `{code}` still adds {value:.4g}, which is only the "
                    "table's first value. A terminal state's value is 0."
                )
                yield subject.finding(
                    "terminal-bootstrap", read.site, update, said, value=read.value
                )


def _arrivals_at_ends(subject: Subject, updates: list[Update]) -> list[Update]:
    """Return the updates that look ahead to a state that is often reached, and never left."""
    algorithm, trace = subject.algorithm, subject.trace
    entries = np.unique(trace.writes["entry"][algorithm.writes]).tolist()
    left = {algorithm.address(entry).state for entry in entries}
    arrivals = Counter(algorithm.next_state(update) for update in algorithm.online)
    ends = {state for state, count in arrivals.items() if count >= 2 * ENOUGH and state not in left}
    return [update for update in updates if algorithm.next_state(update) in ends]


def _is_arbitrary(subject: Subject, read: Read) -> bool:
    """Whether a first value is like the others. One that stands out was put there on purpose."""
    trace = subject.trace
    values = trace.first_values[trace.table_of == trace.table_of[read.entry]]
    values = values[np.isfinite(values)]
    is_random = len(np.unique(values)) > 0.5 * len(values) > 4
    return bool(is_random or np.mean(values == read.value) > 0.5)
