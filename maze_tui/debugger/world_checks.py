"""Notes on what looks unmeant in a script's own world."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import dist

from maze_tui.debugger.algorithms import commonest
from maze_tui.debugger.checks.subject import ENOUGH
from maze_tui.debugger.findings import NOTE, Finding, later
from maze_tui.debugger.learnt import Learnt
from maze_tui.debugger.maps import SeenLayout
from maze_tui.debugger.seen import Seen
from maze_tui.language import N_
from maze_tui.world.exact import solver_for
from maze_tui.world.layout import ScriptWorld

_MEANT_TO_STAY = re.compile("stay|stop|wait|no.?op|idle|none|rest", re.IGNORECASE)


def check_world(learnt: Learnt) -> Iterator[Finding]:
    world, training = learnt.world, learnt.training
    is_unsure = training.is_binned or training.is_only_walked or training.moves.are_guessed
    if is_unsure or not isinstance(world, ScriptWorld):
        return
    layout = world.layout if isinstance(world.layout, SeenLayout) else None
    if layout:
        yield from _check_edges(learnt, layout)
        yield from _check_actions(learnt, layout)
    if not learnt.training.moves.are_backups:
        yield from _check_reset(learnt, layout)
        yield from _check_ending(learnt, layout)
        yield from _check_rewards(learnt)


def _note(learnt: Learnt, kind: str, said: str, move: Seen, **fields: object) -> Finding:
    """Return a note that shows at the first move like `move`."""
    training, world = learnt.training, learnt.world
    is_like = training.state == move.state
    if not training.moves.are_backups:
        is_like &= (training.action == move.action) & (training.next == move.next_state)
    sentence = later(
        said,
        state=world.state_name(move.state),
        action=world.action_names[move.action],
        after=world.state_name(move.next_state),
        **fields,
    )
    return Finding(kind, NOTE, [sentence], state=move.state, step=int(is_like.argmax()) + 1)


def _check_edges(learnt: Learnt, layout: SeenLayout) -> Iterator[Finding]:
    grid = layout.arrangement
    wrapping = [each for each in learnt.seen if grid.wraps(each, layout.headings[each.action])]
    # A jump or a fall may happen to end at the other edge. Those do not depend on the edge.
    steps = {each.reward for each in learnt.seen if grid.heading(each) is not None}
    jumps = {
        (each.state, each.next_state)
        for each in learnt.seen
        if not grid.wraps(each, layout.headings[each.action])
    }
    for each in wrapping:
        is_jump = (each.state, each.next_state) in jumps and each.chance == 1
        is_fall = each.next_state == learnt.world.start and each.reward < min(steps)
        if not (is_jump or is_fall):
            said = N_(
                "action {action} leads from {state} over the edge, to {after} on the other side. "
                "If that is not meant, check the bounds. A negative index counts from the end."
            )
            yield _note(learnt, "edge-wraps", said, each)
            return


def _check_actions(learnt: Learnt, layout: SeenLayout) -> Iterator[Finding]:
    """Where some way is missing, an action may have been meant for it."""
    ways = [way for way in layout.headings if way is not None]
    if not ways or len(set(ways)) == (4 if min(layout.arrangement.shape) > 1 else 2):
        return
    by_action = defaultdict(list)
    for each in learnt.seen:
        by_action[each.action].append(each)
    for action, moves in sorted(by_action.items()):
        is_idle = all(each.next_state == each.state and not each.ended for each in moves)
        is_meant = _MEANT_TO_STAY.search(str(learnt.training.actions[action]))
        if is_idle and len(moves) >= 3 and not is_meant:
            said = N_("action {action} changed nothing, in all {count} states where it was tried.")
            yield _note(learnt, "idle-action", said, moves[0], count=len(moves))
        elif (way := layout.headings[action]) is not None and layout.headings.index(way) < action:
            said = N_("actions {other} and {action} go the same way, and none goes some other way.")
            other = learnt.world.action_names[layout.headings.index(way)]
            moved = next(each for each in moves if layout.arrangement.heading(each) == way)
            yield _note(learnt, "idle-action", said, moved, other=other)


def _check_reset(learnt: Learnt, layout: SeenLayout | None) -> Iterator[Finding]:
    """An episode's first move does not go on from where the last episode stopped."""
    training = learnt.training
    firsts = training.episode_starts[1:-1][:200]
    if not layout or len(firsts) < ENOUGH:
        return
    stale = []
    for first in firsts.tolist():
        states = training.state[first], training.next[first], training.next[first - 1]
        start, after, last = (layout.arrangement.positions.get(int(each)) for each in states)
        is_over = training.moves.environment and training.moves.ended[first - 1]
        is_jump = start and after and last and dist(after, start) > 1 >= dist(after, last)
        if is_jump or (is_over and states[0] == states[2]):
            stale.append(first)
    if len(stale) > len(firsts) / 2:
        state, stop = int(training.state[stale[0]]), int(training.next[stale[0] - 1])
        names = map(learnt.world.state_name, (state, int(training.next[stale[0]]), stop))
        said = N_(
            "an episode's first move, from {state} to {after}, goes on from {last}, where the last "
            "episode stopped. Does the reset put the agent back?"
        )
        sentence = later(said, **dict(zip(("state", "after", "last"), names, strict=True)))
        yield Finding("no-reset", NOTE, [sentence], state=state, step=stale[0] + 1)


def _check_ending(learnt: Learnt, layout: SeenLayout | None) -> Iterator[Finding]:
    training, rewards = learnt.training, [each.reward for each in learnt.seen]
    episodes, usual = len(training.episode_starts) - 1, commonest(rewards) or 0
    if not layout or learnt.world.has_goal or episodes < ENOUGH:
        return
    reached = sorted({each.next_state for each in learnt.seen})
    kind, said = "goal-unreached", N_("none of the {episodes:,} episodes reached a goal.")
    if usual > 0:
        kind = "paid-to-wander"
        said = N_(
            "none of the {episodes:,} episodes reached a goal. An ordinary move pays {reward:g}, "
            "so the agent earns by wandering."
        )
    elif any(reward > 0 for reward in rewards):  # a task that goes on for ever
        return
    elif learnt.tried[reached].all():
        said = N_(
            "none of the {episodes:,} episodes reached a goal, though every action was tried in "
            "each of the {count:,} states that they reached. No way seems to lead to one."
        )
    sentence = later(said, episodes=episodes, count=len(reached), reward=usual)
    yield Finding(kind, NOTE, [sentence], state=learnt.world.start)


def _check_rewards(learnt: Learnt) -> Iterator[Finding]:
    """Some best policy ends its episodes."""
    world = learnt.world
    if not (world.has_goal and (learnt.can_be_solved or learnt.pays_for_ever)):
        return
    best = solver_for(world.with_gamma(0.999999) if learnt.pays_for_ever else world).is_best
    found = world.reachable(lambda move: best[move.state, move.action])
    if any(m.ended and best[state, m.action] for state in found for m in world.moves_from(state)):
        return
    loop = [each for each in learnt.seen if each.state in found and best[each.state, each.action]]
    if loop:
        said = N_(
            "with these rewards and γ {gamma:g}, the best policy never ends its episode: it earns "
            "more by going on. Action {action} in {state}, for one, pays {reward:g}."
        )
        paying = max(loop, key=lambda each: each.reward)
        yield _note(learnt, "paid-to-wander", said, paying, gamma=world.gamma, reward=paying.reward)
