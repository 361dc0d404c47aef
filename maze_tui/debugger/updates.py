"""A traced write, as new = (1 − η)·old + η·(r + γ·Σ w·table[key])."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from maze_tui.debugger.trace import Trace, frozen

ETA_NAME = re.compile(r"alpha|(?<![a-z])(eta|lr)|learn|step_?size|[ηα]", re.IGNORECASE)
GAMMA_NAME = re.compile("gamma|discount|γ", re.IGNORECASE)


class Factor(NamedTuple):
    """A number by which a part of the sum is multiplied or divided. Sites go by number."""

    site: int
    value: float
    origin: int  # where that number was set


class Contest(NamedTuple):
    """Entries that were compared, to find the largest (`sign` 1) or the least."""

    site: int
    sign: int
    is_plain: bool  # the entries themselves, and not something worked out from them
    members: list[tuple[int, float]]  # each entry, and the value that stood for it

    @property
    def winners(self) -> list[int]:
        best = max(self.sign * value for _entry, value in self.members)
        return [entry for entry, value in self.members if not self.sign * value < best]

    def side_of(self, value: float | None) -> int:
        """Return 1 if `value` is the largest, -1 if it is the least, and 0 if neither or both."""
        values = [each for _entry, each in self.members]
        return (value == max(values)) - (value == min(values))

    @property
    def is_decided(self) -> bool:
        return len({value for _entry, value in self.members}) > 1


class Draw(NamedTuple):
    """A test of a random number against a threshold."""

    site: int
    threshold: float
    is_below: bool
    origin: int


class Choice(NamedTuple):
    """How the last key of an entry was picked: by a contest, or else by chance."""

    action: Any
    site: int
    caller: int | None
    contest: Contest | None
    draw: Draw | None
    takes_first: bool
    is_weighted: bool

    @property
    def outer_site(self) -> int:
        """The call that it was returned to, or else its own."""
        return self.caller or self.site


class Read(NamedTuple):
    """A table's entry in the sum."""

    entry: int
    weight: float
    value: float
    site: int
    operation: int | None  # the site that used it
    factors: list[Factor]
    contest: Contest | None  # that it won
    choice: Choice | None


class Other(NamedTuple):
    """A number in the sum that is no table's entry. It is usually a reward."""

    op: str
    weight: float
    value: float
    site: int
    outer_weight: float  # of the largest part around it that has no entry in it
    factors: list[Factor]
    serial: int  # when it was worked out
    stored_at: int  # when it was put in a list, or 0
    move: int  # counted from 1, if it is just what Gymnasium paid; or 0


class Option(NamedTuple):
    """What a backup would have written, had one action won."""

    rest: float
    reads: list[tuple[int, float]]  # each entry, and its weight
    value: float = math.nan


@dataclass(eq=False)
class Update:
    """One write. Its reads are sorted by the part that they play."""

    write: int
    entry: int
    place: int
    site: int  # its statement
    serial: int
    value: float  # before the table rounded it
    reads: list[Read]
    others: list[Other]
    lines: list[list[tuple[int, Any]]]  # of each statement on the way: its sites' values
    choice: Choice | None
    stored_at: int  # when its keys were put in a list, or 0
    policy: list[Other] | None  # chances that the table itself gives, if it depends on any
    options: list[Option]
    mean_weight: float | None  # of the newest return, if it is a mean
    sum_sites: list[int]  # the outermost and the innermost addition of rewards or of values
    policy_site: int | None  # where π was taken away
    test_site: int | None  # the `if` around it, or around the call that led to it
    own: list[Read] = field(default_factory=list)  # of the old value
    subject: list[Read] = field(default_factory=list)  # another entry, whose error it shares
    ahead: list[Read] = field(default_factory=list)

    @property
    def parts(self) -> list[Read | Other]:
        return [*self.reads, *self.others]

    @property
    def target(self) -> list[Read | Other]:
        """Its parts but the old value."""
        return [*self.ahead, *self.others]

    @property
    def keeps(self) -> float:
        """The weight of the old value."""
        return math.fsum(read.weight for read in self.own)

    @property
    def eta(self) -> float:
        if self.subject:
            return -math.fsum(read.weight for read in self.subject)
        return 1 - self.keeps if self.mean_weight is None else self.mean_weight

    @property
    def gamma(self) -> float:
        """The weight of all that the target looks ahead to."""
        return math.fsum(read.weight for read in self.ahead) / self.eta if self.eta else 0.0

    @property
    def is_terminal(self) -> bool:
        """Whether its target gives no weight to the next state, not even to an argmax of it."""
        return not (self.gamma or any(each.op == "index" and each.weight for each in self.others))

    @property
    def rewards(self) -> list[Other]:
        """Those whose time is known, in order."""
        timed = (each for each in self.others if each.move or each.stored_at)
        return sorted(timed, key=lambda each: each.serial if each.move else each.stored_at)

    @property
    def step_factors(self) -> list[Factor]:
        """The numbers by which the old value is multiplied."""
        return [factor for read in (*self.own, *self.subject) for factor in read.factors]

    @property
    def backups(self) -> list[Option]:
        """What each action would have given. With no maximum there is just the one."""
        reads = [(read.entry, read.weight) for read in (*self.own, *self.subject, *self.ahead)]
        rest = sum(other.weight * other.value for other in self.others)
        return self.options or [Option(rest, reads)]

    @property
    def alternatives(self) -> list[Option]:
        """Its `backups`, with one for each entry where it takes a maximum of plain entries."""
        contest = len(self.ahead) == 1 and not self.options and self.ahead[0].contest
        if not contest:
            return self.backups
        rest, weight = self.backups[0].rest, self.ahead[0].weight
        return [Option(rest, [(e, weight)], rest + weight * value) for e, value in contest.members]

    @property
    def is_clipped(self) -> bool:
        """Whether a bound has taken the place of its error."""
        return bool(self.options) and not self.ahead

    @property
    def reward_site(self) -> int:
        """The call of `step` that paid it, or else its own statement."""
        return next((other.site for other in self.others if other.move), self.site)

    @property
    def is_idle(self) -> bool:
        """Whether it adds nothing, as to an entry whose trace is 0."""
        is_kept = len(self.own) == 1 and self.keeps == 1 and not self.subject
        return is_kept and self.policy is None and not any(part.weight for part in self.target)

    @property
    def is_partial(self) -> bool:
        """Whether some of its rewards were put by while nothing was traced."""
        untimed = (each for each in self.others if not (each.move or each.stored_at))
        is_return = len(self.others) > 1
        return any(
            each.op in ("unknown", "read") or (is_return and each.op == "multiply" and each.value)
            for each in untimed
        )

    @property
    def reward(self) -> float:
        """What the target has beside the table's entries."""
        paid = (each for each in self.others if each.weight and each.op != "index")
        rest = math.fsum(each.weight * each.value for each in paid)
        return rest / self.eta if self.eta else math.nan


def is_near(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-4, abs_tol=1e-9)


def _contest(listed: Any) -> Contest | None:
    return listed and Contest(*listed)


def _choice(listed: Any) -> Choice | None:
    if not listed:
        return None
    action, site, caller, contest, draw, *rest = listed
    return Choice(frozen(action), site, caller, _contest(contest), draw and Draw(*draw), *rest)


def _other(listed: list[Any]) -> Other:
    other = Other(*listed)
    return other._replace(factors=list(map(Factor._make, other.factors)))


def _read(listed: list[Any]) -> Read:
    read = Read(*listed)
    return read._replace(
        factors=list(map(Factor._make, read.factors)),
        contest=_contest(read.contest),
        choice=_choice(read.choice),
    )


def updates_in(trace: Trace) -> list[Update]:
    updates = []
    for event in trace.all("update"):
        if event["write"] >= len(trace.writes):  # the script was killed before that was sent
            break
        _move, entry, _value, place, *_rest = trace.writes[event["write"]].tolist()
        updates.append(
            Update(
                event["write"],
                entry,
                place,
                trace.all("place")[place]["site"],
                event["serial"],
                event["value"],
                list(map(_read, event["reads"])),
                list(map(_other, event["others"])),
                event["lines"],
                _choice(event["choice"]),
                event["stored_at"],
                list(map(_other, event["policy"])) if "policy" in event else None,
                [Option(*each) for each in event.get("options", ())],
                event.get("mean_weight"),
                event["sum_sites"],
                event.get("policy_site"),
                event["test_site"],
            )
        )
    followed = Counter(update.site for update in updates)
    opaque = Counter(event["writer"] for event in trace.all("opaque"))
    updates = [each for each in updates if followed[each.site] > 4 * opaque[each.site]]
    _sort_reads(updates)
    return [update for update in _joined(updates) if not update.is_idle]


def _joined(updates: list[Update]) -> list[Update]:
    """`Q[s, a] *= 1 - alpha`, and then `Q[s, a] += alpha * target`, are one update."""
    for earlier, update in pairwise(updates):
        is_next = (earlier.write + 1, earlier.entry) == (update.write, update.entry)
        if is_next and len(earlier.own) == 1 and not (earlier.others or earlier.ahead):
            update.own = earlier.own if update.keeps == 1 else update.own
    return updates


def _sort_reads(updates: list[Update]) -> None:
    """A move into a wall looks ahead to its own entry. So a read's part is that of its site."""
    is_own: dict[Any, bool] = defaultdict(lambda: True)
    for update in updates:
        for read in update.reads:
            is_chosen = read.contest is not None and len(read.contest.members) > 2
            is_old = read.entry == update.entry and not is_chosen
            is_own[update.site, read.site, read.operation] &= is_old
    for update in updates:
        for read in update.reads:
            role = update.own if is_own[update.site, read.site, read.operation] else update.ahead
            role.append(read)
        if update.keeps == 1 and any(read.weight < 0 for read in update.ahead):
            update.subject = [read for read in update.ahead if read.weight < 0]
            update.ahead = [read for read in update.ahead if read not in update.subject]
        update.ahead = [read for read in update.ahead if read.weight] or update.ahead
    shared = {u.site for u in updates if any(read.entry != u.entry for read in u.subject)}
    for update in (each for each in updates if each.site not in shared):
        update.own, update.subject = update.own + update.subject, []
