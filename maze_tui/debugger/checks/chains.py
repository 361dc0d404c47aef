"""The chain: each update is of its own move and begins where the last ended. None is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from maze_tui.debugger.algorithms import ONE_STEP
from maze_tui.debugger.checks.subject import ENOUGH, Linked, Subject
from maze_tui.debugger.findings import NOTE, Finding
from maze_tui.debugger.formulas import key_text
from maze_tui.debugger.recorder.log import ENDED, atoms
from maze_tui.debugger.trace import Key
from maze_tui.debugger.updates import Update
from maze_tui.language import N_

_NOT_ADVANCED = N_("{entry} is not of the state that the last move led to. Is the state advanced?")


def check(subject: Subject) -> Iterator[Finding]:
    algorithm = subject.algorithm
    updates = algorithm.updates
    if algorithm.rule == "td-lambda":
        yield from _check_traces(subject)
        updates = [u for u in updates if [read.entry for read in u.subject] == [u.entry]]
    yield from _check_states(subject, _linked_by_return(subject))
    if linked := subject.with_moves(updates):
        if algorithm.rule in ONE_STEP:
            yield from _check_unlearnt(subject, linked[0][0])
        if algorithm.has_actions:
            yield from _check_actions(subject, linked)
        yield from _check_states(subject, linked)
        yield from _check_stops(subject, linked[0][0])
    elif algorithm.rule in ONE_STEP and algorithm.looking:  # there is no environment to ask
        yield from _check_action_varies(subject)
        yield from _check_progress(subject)
        yield from _check_restart(subject)
    if algorithm.rule == "sarsa":
        yield from _check_next_action(subject)


def _linked_by_return(subject: Subject) -> Linked:
    """Return a policy's updates, unless all those of an episode share its whole return."""
    updates = [u for u in subject.algorithm.policy_updates if u.rewards and len(u.policy or ()) < 2]
    # What a critic looks ahead to is checked with the critic.
    linked = [(u, move, last._replace(ended=True)) for u, move, last in subject.with_moves(updates)]
    is_whole = all(subject.is_last(move.number - 1) for _update, move, _last in linked)
    return [] if is_whole else linked


def _check_traces(subject: Subject) -> Iterator[Finding]:
    """An error is shared only with what has been visited in its episode."""
    algorithm = subject.algorithm
    sharing = [update for update in algorithm.updates if len(update.subject) == 1]
    is_by_row = all(algorithm.state(u) == algorithm.state(u.subject[0]) for u in sharing)
    is_shared = any(update.entry != update.subject[0].entry for update in sharing)
    if is_by_row and is_shared and len({update.eta for update in sharing}) == 1:
        said = N_("every action of the state gets this step. Only the one that was taken should.")
        yield subject.finding("wrong-entry", sharing[0].site, sharing[0], said)
    visited: set[Key] | None = None  # in this episode, if all of it was traced
    last_state, last_move = None, None
    for _error, run in groupby(sharing, key=lambda u: [other.serial for other in u.others]):
        updates = list(run)
        state, moves = algorithm.state(updates[0].subject[0]), subject.moves_of(updates[0])
        move = moves[0].number if moves else None
        if move is None:
            is_first, is_next = updates[0].write == algorithm.writes[0], last_state == state
        else:
            is_first, is_next = subject.is_last(move - 1), last_move == move - 1
        visited = set() if is_first else visited if is_next else None
        last_state, last_move = algorithm.next_state(updates[0]), move
        if visited is None or not updates[0].others:
            continue
        visited.add(state)
        for update in (each for each in updates if algorithm.state(each) not in visited):
            said = N_(
                "{entry} gets a share of this error, though its state has not been visited in "
                "this episode. Each entry needs its own trace, which starts each episode at 0."
            )
            yield subject.finding("wrong-entry", update.site, update, said)


def _check_stops(subject: Subject, update: Update) -> Iterator[Finding]:
    moves = subject.trace.moves
    ends, is_one_stream = moves["flags"] & ENDED > 0, (np.diff(moves["episode"]) >= 0).all()
    if ends.sum() > ENOUGH and subject.last_moves[ends].mean() < 0.2 and is_one_stream:
        said = N_(
            "the episode goes on after `terminated`. `step` returns state, reward, terminated, "
            "truncated, info."
        )
        yield subject.finding("terminal-bootstrap", update.reward_site, update, said)


def _check_unlearnt(subject: Subject, update: Update) -> Iterator[Finding]:
    trace, is_last = subject.trace, subject.last_moves
    made = trace.writes["move"][subject.algorithm.writes]
    delay = subject.delays.get(update.place)
    if delay is None or (made < delay).all():
        return
    is_learnt = np.bincount((made - delay).clip(0), minlength=len(is_last))[: len(is_last)] > 0
    if delay == 2:  # it learns a move late, and from the last one after the loop
        is_learnt |= is_last & (np.bincount(made, minlength=len(is_last) + 1)[1:] > 1)
    is_training = np.isin(trace.moves["episode"], trace.moves["episode"][is_learnt])
    is_training[-1] &= trace.ending["how"] == "finished"
    is_last, is_learnt = is_last[is_training], is_learnt[is_training]
    ends = trace.moves["flags"][is_training] & ENDED > 0
    if (~is_last).sum() > 2 * ENOUGH and not is_learnt[~is_last].any():
        said = N_("only the last move of each episode is learnt from. This belongs in the loop.")
        yield subject.finding("wrong-step", subject.caller_of(update), update, said)
    elif is_learnt.sum() > 2 * ENOUGH and (np.diff(np.flatnonzero(is_learnt)) == 2).mean() > 0.8:
        said = N_("the script makes two moves for each update, so one is not learnt from.")
        yield subject.finding("wrong-step", update.reward_site, update, said)
    elif ends.sum() >= 3 and not is_learnt[ends].any():
        said = N_(
            "the move that ends an episode is never learnt from, so its reward never enters the "
            "table. Update before you leave the loop."
        )
        yield subject.finding("wrong-step", update.test_site or update.site, update, said)


def _check_states(subject: Subject, linked: Linked) -> Iterator[Finding]:
    """A state of the environment always stands for the same state of the table."""
    algorithm = subject.algorithm
    keys: dict[Key | None, set[Key]] = defaultdict(set)
    for update, move, last in linked:
        keys[move.state].add(algorithm.state(update))
        if update.gamma and not (last.ended or last.is_cut_off):
            keys[last.next_state].add(algorithm.state(update.ahead[0]))
    if None not in keys and all(len(each) == 1 for each in keys.values()):
        return
    if None in keys or not set().union(*keys.values()) <= set(map(atoms, subject.trace.states)):
        yield from _check_links(subject, linked)
        return
    for update, move, last in linked:
        if move.state and algorithm.state(update) != move.state:
            yield from subject.reused_state(update)
            said = N_("the move began in state {state}, but the entry that is written is {entry}.")
            state = key_text(move.state)
            yield subject.finding("wrong-entry", update.site, update, said, state=state)
        is_ahead = update.gamma and not last.ended
        if is_ahead and last.next_state and algorithm.next_state(update) != last.next_state:
            said = N_("the move led to state {state}, but `{code}` is of another.")
            at, state = update.ahead[0].site, key_text(last.next_state)
            yield subject.finding("wrong-target", at, update, said, state=state)


def _check_links(subject: Subject, linked: Linked) -> Iterator[Finding]:
    """Where the script numbers its own states, each update begins where the last one ended."""
    algorithm, by_move = subject.algorithm, {move.number: u for u, move, _last in linked}
    pairs = [
        (update, by_move[last.number + 1])
        for update, _move, last in linked
        if update.ahead and last.number + 1 in by_move and not subject.is_last(last.number)
    ]
    broken = [pair[1] for pair in pairs if not algorithm.joins(*pair)]
    if len(broken) > max(ENOUGH, 0.2 * len(pairs)):
        yield subject.finding("wrong-entry", broken[0].site, broken[0], _NOT_ADVANCED)


def _check_actions(subject: Subject, linked: Linked) -> Iterator[Finding]:
    algorithm = subject.algorithm
    wrong = [(u, move) for u, move, _last in linked if algorithm.action(u) != move.action]
    pairs = {(move.action, algorithm.action(u)) for u, move, _last in linked}
    is_renamed = len(pairs) == len(dict(pairs))
    is_same_kind = {action for _taken, action in pairs} <= set(subject.trace.actions)
    if len(wrong) >= ENOUGH and is_same_kind and not is_renamed:
        said = N_("the move's action was {action}, but the entry that is written is {entry}.")
        update, move = wrong[0]
        yield subject.finding("wrong-entry", update.site, update, said, action=move.action)


def _check_action_varies(subject: Subject) -> Iterator[Finding]:
    algorithm, looking = subject.algorithm, subject.algorithm.looking
    contests = (update.ahead[0].contest for update in looking)
    has_choice = algorithm.has_actions and any(c and len(c.members) > 1 for c in contests)
    outcomes = Counter(
        entry for entry, _to in {(u.entry, algorithm.next_state(u)) for u in looking}
    )
    roams = sum(count > 2 for count in outcomes.values()) > 2
    if has_choice and roams and len(set(map(algorithm.action, looking))) == 1:
        said = N_("whatever the move, the entry written is of the same action, as in {entry}.")
        yield subject.finding("wrong-entry", looking[0].site, looking[0], said)


def _check_progress(subject: Subject) -> Iterator[Finding]:
    """One state is not updated again and again, while the agent roams."""
    algorithm, looking = subject.algorithm, subject.algorithm.looking
    most_neighbours = 2 * len(set(map(algorithm.action, looking))) + 2
    runs = (list(run) for _state, run in groupby(looking, key=algorithm.state))
    stuck = [run for run in runs if len(set(map(algorithm.next_state, run))) > most_neighbours]
    if sum(map(len, stuck)) > 0.8 * len(looking):
        yield subject.finding("wrong-entry", stuck[0][1].site, stuck[0][1], _NOT_ADVANCED)


def _check_restart(subject: Subject) -> Iterator[Finding]:
    """An episode does not begin where the last one ended."""
    algorithm, trace = subject.algorithm, subject.trace
    pairs = [pair for pair in algorithm.consecutive(algorithm.online) if not pair[0].gamma]
    numbers = [trace.writes["next"][last.write] for last, _first in pairs]
    ends = [trace.states[number] if number >= 0 else None for number in numbers]
    starts = [algorithm.state(first) for _last, first in pairs]
    going_on = {*map(algorithm.state, algorithm.online[:1])}
    going_on.update(filter(None, map(algorithm.next_state, algorithm.looking)))
    if len(pairs) >= ENOUGH and ends == starts and going_on.isdisjoint(ends):
        said = N_("{entry} is of the state in which the last episode ended. Is the state reset?")
        yield subject.finding("wrong-entry", pairs[0][1].site, pairs[0][1], said)


def _check_next_action(subject: Subject) -> Iterator[Finding]:
    """Sarsa's next action is the one that is taken."""
    algorithm = subject.algorithm
    pairs = [
        (update, following)
        for update, following in algorithm.consecutive(algorithm.online)
        if update.gamma
        and algorithm.joins(update, following)
        and not any(subject.is_last(move.number) for move in subject.moves_of(update) or ())
    ]
    unused = [pair for pair in pairs if pair[0].ahead[0].entry != pair[1].entry]
    if len(unused) < ENOUGH:
        return
    update = unused[0][0]
    choice = next((following.choice for _update, following in unused if following.choice), None)
    if all(algorithm.action(one) == algorithm.action(other) for one, other in pairs):
        said = N_("the action never changes within an episode. The next is picked, but not taken.")
        yield subject.finding(
            "not-greedy", choice.outer_site if choice else update.site, update, said
        )
    elif len(unused) >= 0.01 * len(pairs):
        said = N_(
            "the action is picked anew here, so the one in the last target was not the one taken. "
            "That makes it a noisy Expected Sarsa."
        )
        at = choice.outer_site if choice else update.ahead[0].site
        yield subject.finding("next-action-unused", at, update, said, NOTE)
