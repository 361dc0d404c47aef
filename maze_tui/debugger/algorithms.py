"""Sorts a trace's updates into the algorithms that made them, and names each one's rule."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from maze_tui.debugger.recorder.log import atoms
from maze_tui.debugger.trace import Array, Key, Trace
from maze_tui.debugger.updates import (
    ETA_NAME,
    GAMMA_NAME,
    Factor,
    Read,
    Update,
    is_near,
    updates_in,
)

T = TypeVar("T")
PLANNERS = ("value-iteration", "policy-evaluation")
ONE_STEP = ("q-learning", "sarsa", "expected-sarsa", "double-q", "td0", "dyna-q")
_BY_ACTION = re.compile(r"(^|[._])q|theta|pref|action|polic", re.IGNORECASE)
_OF_STATES = re.compile(r"((new|old|next)_?)?v(_?(new|old|next))?", re.IGNORECASE)


class Address(NamedTuple):
    """What an entry stands for. In a table of V the action is None."""

    table: Any
    state: Key
    action: Any


def share(things: Iterable[T], test: Callable[[T], object]) -> float:
    passed = [bool(test(each)) for each in things]
    return sum(passed) / len(passed) if passed else 0.0


def commonest(things: Iterable[T]) -> T | None:
    return next((thing for thing, _count in Counter(things).most_common(1)), None)


class Algorithm:
    """The updates that one piece of code makes, over all the runs in which it is used."""

    def __init__(self, trace: Trace, runs: list[list[int]], updates: list[Update]) -> None:
        self.trace, self.runs = trace, runs  # each run has its tables
        self.all_updates = sorted(updates, key=lambda update: update.write)
        self._addresses: dict[int, Address] = {}
        self._action_parts: dict[int, int | None] = {}
        is_policy = {
            site: sum(map(self._is_of_policy, some)) > min(10, 0.2 * len(some))
            for site, some in by_site(updates).items()
        }
        self.policy_updates = [u for u in self.all_updates if is_policy[u.site]]
        self.updates = [u for u in self.all_updates if not is_policy[u.site]]  # of values
        if self._sweeps:
            self.updates = self._whole_backups()

    def _is_of_policy(self, update: Update) -> bool:
        table_of = self.trace.table_of
        others = [*update.ahead, *update.subject]
        is_actor = update.subject and len(self.trace.keys[update.subject[0].entry]) < len(
            self.trace.keys[update.entry]
        )
        is_apart = all(table_of[read.entry] != table_of[update.entry] for read in others)
        return bool(update.keeps == 1 and is_apart and (update.policy is not None or is_actor))

    def table_event(self, entry: int) -> dict[str, Any]:
        return self.trace.all("table")[int(self.trace.table_of[entry])]

    def named(self, factors: Iterable[Factor], name: re.Pattern[str]) -> Factor | None:
        """Return the factor that the script calls by such a name."""
        return next((f for f in factors if name.search(self.trace.sites[f.site].name)), None)

    @cached_property
    def writes(self) -> Array:
        """Where the writes to its tables are in the trace."""
        tables = [table for run in self.runs for table in run]
        return np.flatnonzero(np.isin(self.trace.table_of, tables)[self.trace.writes["entry"]])

    @cached_property
    def learning(self) -> list[Update]:
        """The updates of the lines that learn, unlike those that set first values."""
        sites = {update.site for update in self.all_updates if update.reads or update.mean_weight}
        return [update for update in self.all_updates if update.site in sites or not sites]

    @cached_property
    def learning_writes(self) -> Array:
        """All the writes of those lines, traced or not."""
        sites = {update.site for update in self.learning}
        places = np.flatnonzero(np.isin(self.trace.site_of_place, list(sites)))
        is_learning = np.isin(self.trace.writes["place"][self.writes], places)
        return self.writes if is_learning.all() or not sites else self.writes[is_learning]

    # Which state and action an entry stands for

    def address(self, entry: int) -> Address:
        if entry not in self._addresses:
            table, key = int(self.trace.table_of[entry]), list(self.trace.keys[entry])
            part = self._action_part(entry)
            action = None if part is None or part >= len(key) else key.pop(part)
            layer = (table, key.pop(0)) if self._is_stacked else table
            self._addresses[entry] = Address(layer, atoms(key), action)
        return self._addresses[entry]

    def state(self, thing: Update | Read) -> Key:
        return self.address(thing.entry).state

    def action(self, thing: Update | Read) -> Any:
        return self.address(thing.entry).action

    def wrapped(self, state: Key) -> Key:
        """Return a state as an array has it, where a negative index counts from the end."""
        if not any(type(each) is int and each < 0 for each in state):
            return state
        known, sizes = self._table_states
        pairs = zip(state, sizes, strict=False)
        wrapped = tuple(at + size if type(at) is int and at < 0 else at for at, size in pairs)
        return wrapped if state not in known and wrapped in known else state

    @cached_property
    def _table_states(self) -> tuple[set[Key], list[int]]:
        """The first run's states, and their shape if they fill an array."""
        entries = np.flatnonzero(np.isin(self.trace.table_of, self.runs[0])).tolist()
        known = {self.address(entry).state for entry in entries}
        sizes = [len(set(column)) for column in zip(*known, strict=False)]
        is_array = math.prod(sizes) == len(known) and known == set(np.ndindex(*sizes))
        return known, sizes if is_array else []

    def joins(self, update: Update, following: Update) -> bool:
        """Return whether one looks ahead to the state that the other is of."""
        return self.next_state(update) == self.state(following)

    def next_state(self, update: Update) -> Key | None:
        return self.state(update.ahead[0]) if update.ahead else None

    def _action_part(self, entry: int) -> int | None:
        table, key = self.table_event(entry), self.trace.keys[entry]
        if table["family"] not in self._action_parts:
            told = (e for e in self.trace.all("layout")[::-1] if e["family"] == table["family"])
            part = next((event["action_part"] for event in told), None)
            policies = (self.table_event(each.entry) for each in self.policy_updates[:1])
            is_policy = any(each["family"] == table["family"] for each in policies)
            is_named = _BY_ACTION.search(table["name"]) or self.trace.all("untraced")
            if _OF_STATES.fullmatch(table["name"].rpartition(".")[2]):
                part = None
            is_word = type(key[-1]) is str and type(key[0]) is not str
            if part is None and len(key) > 1 and (is_policy or is_named or is_word):
                part = len(key) - 1
            self._action_parts[table["family"]] = part
        return self._action_parts[table["family"]]

    @cached_property
    def _is_stacked(self) -> bool:
        """Whether Double Q's two tables are the halves of one."""
        keys = self.trace.keys
        pairs = {(keys[u.entry][0], keys[r.entry][0]) for u in self.all_updates for r in u.ahead}
        return set() < pairs <= {(0, 1), (1, 0)} and len(keys[self.all_updates[0].entry]) > 2

    @cached_property
    def has_actions(self) -> bool:
        return any(self.address(u.entry).action is not None for u in self.updates[:1])

    # The order of its updates

    @cached_property
    def _sweeps(self) -> bool:
        """Whether it works out each entry afresh from a model, and follows no moves."""
        looking = [u for u in self.updates if u.ahead or u.options or (u.own and u.keeps != 1)]
        if not looking or share(looking, lambda u: any(each.move for each in u.others)) > 0.5:
            return False

        if len({update.entry for update in looking}) < 5 and not self._is_discounted(looking):
            return False
        is_afresh = share(looking, lambda u: not 0 < u.eta < 1 and not u.subject) > 0.8
        is_wide = share(looking, lambda u: u.options or len(set(map(self.state, u.ahead))) > 1)
        entries = self.trace.writes["entry"][self.writes[:20_000]]
        entries = entries[np.diff(entries, prepend=-1) != 0].tolist()
        following = dict(pairwise(entries))
        is_periodic = len(following) > 2 and (
            share(pairwise(entries), lambda pair: following[pair[0]] == pair[1]) > 0.97
        )
        is_chained = self.chain_share(looking) > 0.8
        if share(looking, lambda u: u.options) > 0.5:
            return is_periodic or is_afresh
        is_whole = len({update.serial for update in looking}) < 0.5 * len(looking)
        return is_afresh and (is_whole or is_wide > 0.3 or (is_periodic and not is_chained))

    def _is_discounted(self, updates: list[Update]) -> bool:
        factors = (factor for u in updates[:100] for read in u.reads for factor in read.factors)
        return any(0 < factor.value < 1 for factor in factors)

    def _whole_backups(self) -> list[Update]:
        """A backup that is added up in its own entry, from 0, counts once."""
        backups, entries = [], self.trace.writes["entry"]
        for _entry, run in groupby(self.updates, key=lambda update: update.entry):
            if not (parts := [update for update in run if update.reads]):
                continue
            first = parts[0]
            if any(each.keeps != 1 for each in parts):
                backups += parts
            elif first.own[0].value == 0:
                last = parts[-1]
                last.ahead = [read for each in parts for read in each.ahead]
                last.others, last.own = [other for each in parts for other in each.others], []
                backups.append(last)
            elif entries[first.write - 1] != first.entry:
                backups.append(first)
        return backups

    def consecutive(self, updates: Sequence[Update]) -> list[tuple[Update, Update]]:
        """Return the pairs with no write between them that was made at one of their places."""
        places = self.trace.writes["place"][self.writes]
        among = self.writes[np.isin(places, list({update.place for update in updates}))]
        ranks = np.searchsorted(among, [update.write for update in updates]).tolist()
        pairs = zip(pairwise(updates), pairwise(ranks), strict=True)
        return [pair for pair, (rank, later) in pairs if later == rank + 1]

    def chain_share(self, updates: Sequence[Update]) -> float:
        """Return how often the state that one looks ahead to is the state updated next."""
        pairs = [pair for pair in self.consecutive(updates) if pair[0].ahead]
        return share(pairs, lambda pair: self.joins(*pair))

    @cached_property
    def online(self) -> list[Update]:
        """The updates that follow the agent move by move. Others plan, or replay."""
        places: dict[int, list[Update]] = defaultdict(list)
        for update in self.updates:
            places[update.place].append(update)
        shares = {place: self.chain_share(some) for place, some in places.items()}
        chosen = {place for place in places if shares[place] > max(0.3, 0.7 * max(shares.values()))}
        main = [update for update in self.updates if update.place in chosen]
        for place, some in places.items():
            if place not in chosen and not any(update.ahead for update in some):  # an episode's end
                pairs = self.consecutive(sorted(main + some, key=lambda update: update.write))
                arrivals = [p for p in pairs if p[1].place == place and p[0].place != place]
                if share(arrivals, lambda pair: self.joins(*pair)) > 0.6:
                    chosen.add(place)
        return [update for update in self.updates if update.place in chosen]

    # What it is

    @cached_property
    def looking(self) -> list[Update]:
        """The updates whose target gives weight to the table."""
        return [u for u in self.updates if any(read.weight for read in u.ahead)]

    @cached_property
    def rule(self) -> str | None:
        looking = self.looking or [update for update in self.updates if update.ahead]
        if self.policy_updates:
            is_td = any(update.ahead and update.subject for update in self.policy_updates)
            return "actor-critic" if is_td or (looking and self.online) else "policy-gradient"
        if share(self.updates, self._is_obscure) > 0.6:
            return None
        if self._sweeps:
            maximises = (u.options or any(r.contest for r in u.reads) for u in self.updates)
            return PLANNERS[not any(maximises)]
        if not self.updates or not self._is_learner:
            return None
        if not looking:
            return "q-learning" if self._uses_an_index else "monte-carlo"
        if self._shares_errors:
            return "td-lambda"
        if share(looking, lambda u: len(set(map(self.state, u.ahead))) > 1) > 0.3:
            is_mixture = all(read.weight * u.eta >= 0 for u in looking for read in u.ahead)
            return "td-lambda" if is_mixture else None
        if share(looking, lambda u: len(u.rewards) > 1) > 0.3 and self.chain_share(looking) < 0.95:
            return "n-step"
        places = self.trace.writes["place"][self.writes]
        online = {update.place for update in self.online}
        planned = np.isin(places, list({update.place for update in looking} - online)).mean()
        if online and planned > 0.2:
            return "dyna-q"
        return self.one_step_rule

    def _is_obscure(self, update: Update) -> bool:
        """Whether its error is hidden: by a limit, an unknown function or a running average."""
        keys, reads = self.trace.keys, update.reads
        only_adds = all(
            (keys[read.entry], read.weight) == (keys[update.entry], 1) for read in reads
        )
        is_opaque = bool(reads) and bool(
            update.policy or any(o.op == "opaque" for o in update.others)
        )
        is_bounded = update.is_clipped and any(
            weight < 0 for o in update.options for _e, weight in o.reads
        )
        return (only_adds and (is_opaque or is_bounded)) or len(
            {r.entry for r in update.subject}
        ) > 2

    @property
    def _uses_an_index(self) -> bool:
        return any(other.op == "index" for update in self.updates for other in update.others)

    @cached_property
    def _shares_errors(self) -> bool:
        """Whether one TD error is written to several entries, of which one is its own."""
        sharing = [update for update in self.updates if update.subject]
        errors = {(u.subject[0].entry, u.subject[0].value) for u in sharing}
        owners = {u.subject[0].entry == u.entry for u in sharing if len(u.subject) == 1}
        is_true_online = any(len(u.subject) > 1 for u in sharing) and self._writes_several
        return len(errors) < len(sharing) and (owners == {True, False} or is_true_online)

    @property
    def _writes_several(self) -> bool:
        """Whether updates that follow one another have the same reward, and other entries."""
        rewards = [(u.entry, {other.serial for other in u.others}) for u in self.updates]
        return any(a[0] != b[0] and a[1] and a[1] == b[1] for a, b in pairwise(rewards))

    @cached_property
    def one_step_rule(self) -> str:
        looking = self.looking or [update for update in self.updates if update.ahead]
        if not self.has_actions:
            return "q-learning" if share(looking, lambda u: u.ahead[0].contest) > 0.5 else "td0"
        tables = [
            (self.address(u.entry).table, self.address(u.ahead[0].entry).table) for u in looking
        ]
        if any((other, one) in tables[:200] for one, other in tables[:200] if one != other):
            return "double-q"
        if share(looking, lambda u: len({r.entry for r in u.ahead if r.weight}) > 1) > 0.3:
            return "expected-sarsa"
        picks = [read.choice for update in looking for read in update.ahead[:1]]
        if share(looking, lambda u: u.ahead[0].contest) > 0.5:
            return "q-learning"
        if all(pick and pick.contest for pick in picks):
            pairs = self.consecutive(looking)
            is_taken = share(pairs, lambda pair: pair[0].ahead[0].choice == pair[1].choice) > 0.5
            return (
                "sarsa" if is_taken and any(pick and pick.draw for pick in picks) else "q-learning"
            )
        if any(pick and not pick.contest for pick in picks):
            return "sarsa"
        return "q-learning" if self._always_looks_at_the_best(looking) else "sarsa"

    def _always_looks_at_the_best(self, looking: list[Update]) -> bool:
        """For a maximum that tracing could not see: the rows are rebuilt from the writes."""
        values, rows = self.trace.first_values.copy(), defaultdict(list)
        for entry in np.flatnonzero(np.isin(self.trace.table_of, self.runs[0])).tolist():
            rows[self.address(entry)[:2]].append(entry)
        done, misses = 0, 0
        for update in looking[:3_000]:
            writes, done = self.trace.writes[done : update.write], update.write
            values[writes["entry"]] = writes["value"]
            read = update.ahead[0]
            misses += any(values[each] > read.value for each in rows[self.address(read.entry)[:2]])
        return not misses

    @cached_property
    def _is_learner(self) -> bool:
        """Whether it is more than some other sum that feeds itself, as in a simulation."""
        some = self.updates[:: 1 + len(self.updates) // 200]
        factors = [f for u in some for part in u.parts for f in part.factors]
        return (
            any(u.choice or u.rewards or any(r.contest for r in u.reads) for u in some)
            or bool(self.named(factors, ETA_NAME) or self.named(factors, GAMMA_NAME))
            or (len({u.entry for u in some}) > 2 and share(some, lambda u: u.own and u.eta) > 0.5)
        )

    @property
    def only_adds_up(self) -> bool:
        """Whether it keeps the sums of returns, of which no mean was seen to be taken."""
        return all(update.mean_weight == 1 for update in self.all_updates)

    @property
    def is_auxiliary(self) -> bool:
        """Whether it only averages something, as a model of the rewards does."""
        is_return = any(
            len(u.rewards) > 1 or u.stored_at or (u.choice and u.choice.contest)
            for u in self.updates
        )
        looks = any(update.ahead or update.options for update in self.updates)
        return not (self.policy_updates or self.rule in PLANNERS or looks or is_return) or (
            not self.policy_updates and not looks and not self._is_learner
        )

    @cached_property
    def etas(self) -> tuple[float, float] | None:
        """η at the start and at the end of the first run."""
        updates = [u for u in self.policy_updates or self.updates if u.own or u.mean_weight]
        updates = [u for u in updates if self.trace.table_of[u.entry] in self.runs[0]] or updates
        first, last = (self._eta_of(some[:50]) for some in (updates, updates[::-1]))
        return None if self.rule in PLANNERS or first is None or last is None else (first, last)

    def _eta_of(self, updates: list[Update]) -> float | None:
        """Where the weights do not tell it, it is a factor: by its name, or one that is steady."""
        factors: list[Factor] = []
        for update in updates:
            if not (update.subject or self.policy_updates) and 0 < update.eta <= 1:
                return float(f"{update.eta:.12g}")
            parts: list[Any] = [
                *update.own,
                *update.subject,
                *(update.policy or ()),
                *update.others[:1],
            ]
            factors += [factor for part in parts for factor in part.factors]
        sites = self.trace.sites
        steady = (f for f in factors if sites[f.origin].role == "constant" and f.value != 1)
        factor = self.named(factors, ETA_NAME) or next(steady, None)
        return factor.value if factor else None

    @cached_property
    def gamma(self) -> float | None:
        """The discount of its last updates."""
        found = (
            self._gamma_of(update) for update in (self.looking or self.all_updates)[::-1][:2_000]
        )
        gammas = [float(f"{gamma:.6g}") for gamma in found if gamma is not None]
        return max(gammas[:500]) if self.rule in PLANNERS and gammas else commonest(gammas[:100])

    def _gamma_of(self, update: Update) -> float | None:
        rewards = [each for each in update.rewards if each.weight]
        if len(rewards) > 1 and self.rule not in (*ONE_STEP, *PLANNERS):
            return min(
                abs(rewards[1].weight / rewards[0].weight),
                abs(rewards[0].weight / rewards[1].weight),
            )
        indices = [each for each in update.others if each.op == "index" and each.weight]
        if factor := self.named((f for each in indices for f in each.factors), GAMMA_NAME):
            return factor.value
        if not any(read.weight for read in update.ahead) or self.rule == "n-step":
            return None
        factor = self.named(update.ahead[0].factors, GAMMA_NAME)
        if factor and not (0 < update.eta <= 1 and is_near(update.gamma, factor.value)):
            return factor.value
        if update.eta > 1 and update.step_factors:  # the weights no longer tell it
            return update.gamma * update.eta / update.step_factors[-1].value
        return update.gamma if update.eta else None


def by_site(updates: Iterable[Update]) -> dict[int, list[Update]]:
    found = defaultdict(list)
    for update in updates:
        found[update.site].append(update)
    return found


def algorithms_in(trace: Trace) -> list[Algorithm]:
    """Tables that read one another make a run. Runs that look ahead alike are of one algorithm."""
    updates, tables = updates_in(trace), trace.all("table")
    runs = {table: [table] for table in range(len(tables))}
    pairs = {(u.entry, read.entry) for u in updates for read in (*u.ahead, *u.subject)}
    for one, other in {tuple(trace.table_of[list(pair)].tolist()) for pair in pairs}:
        if runs[one] is not runs[other]:
            merged = sorted(runs[one] + runs[other])
            runs |= dict.fromkeys(merged, merged)
    of_run: dict[int, list[Update]] = defaultdict(list)
    for update in updates:
        of_run[runs[int(trace.table_of[update.entry])][0]].append(update)
    pools: dict[Any, list[int]] = defaultdict(list)
    for first in sorted({run[0] for run in runs.values()}, key=lambda run: -len(of_run[run])):
        families = frozenset(tables[table]["family"] for table in runs[first])
        sites = frozenset((u.site, u.ahead[0].site) for u in of_run[first] if u.ahead)
        alike = (key for key in pools if key[0] >= families and (key[1] & sites or not sites))
        pools[next(alike, (families, sites))].append(first)
    return [
        Algorithm(trace, [runs[n] for n in sorted(pool)], [u for n in pool for u in of_run[n]])
        for pool in sorted(pools.values(), key=min)
    ]
