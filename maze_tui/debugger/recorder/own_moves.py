"""Finds the moves of a script that has its own world, so that every one of them is logged.

An update names its own move, but only a traced update can be read. So this looks for the
variables that held the next state and the reward in those, and reads them at every write. A
learner that waits for the episode's end keeps a list of its moves, and that is read instead.
"""

import math
from collections import defaultdict
from functools import partial
from operator import itemgetter
from typing import Any, Callable

from .containers import KINDS, SCALAR, has_finalizer, is_number
from .log import ENDED, MOVE, Log, Numbering, atoms, plain
from .terms import INDEX

NOT_KNOWN = (-1, math.nan)
SAMPLES, MOST_ATOMS, MOST_OUTCOMES = 30, 64, 100_000
END = "end"  # stands for the state in which an episode ended, where the script does not keep that


def variables_of(frame: Any) -> "dict[str, Any]":
    used = (name for name in frame.f_code.co_names if name in frame.f_globals)
    found = {**{name: frame.f_globals[name] for name in used}, **frame.f_locals}
    attributes = getattr(found.get("self"), "__dict__", {})
    found.update(("self." + name, value) for name, value in attributes.items())
    found.pop("self", None)
    return {name: value for name, value in found.items() if not has_finalizer(value)}


def _variable(frame: Any, own: Any, name: str) -> Any:
    """Return one of `variables_of(frame)`. `own` are the frame's locals."""
    if name in own:
        return own[name]
    if name.startswith("self."):
        return getattr(own.get("self"), "__dict__", {}).get(name[5:])
    return frame.f_globals.get(name)


def _is_fixed(value: Any) -> bool:
    """Whether it can be a dict's key, and will always stand for the same."""
    return all(map(_is_fixed, value)) if type(value) is tuple else KINDS[type(value)] == SCALAR


def _spelling(value: Any, is_text: bool) -> Any:
    if len(value) > MOST_ATOMS if isinstance(value, (list, tuple, dict, str)) else False:
        return None
    if (
        callable(value)
        or isinstance(value, (dict, set))
        or getattr(value, "size", 1) not in range(65)
    ):
        return None
    if is_text:
        return (str(value),) if isinstance(value, (list, tuple, int)) else None
    return None if type(value).__name__ == "module" else atoms(plain(value))


class Reader:
    """Which variables hold the next state and the reward, `depth` calls above the write."""

    def __init__(self) -> None:
        self.depth = 0
        self.state: "list[tuple[str, bool]]" = []  # each name, and whether its `str` is the key
        self.reward, self.looks_ahead = "", False
        self.numbers: "dict[Any, int]" = {}  # of states, by the variables' values
        self.outcomes: "dict[Any, tuple[int, float]]" = {}


class History:
    """A list to which the script appends a record of each move."""

    def __init__(self) -> None:
        self.list: Any = None
        self.length = 0
        self.records: "list[Any]" = []  # not yet logged
        self.fields: Any = None  # where a record has the entry's keys, and the reward


class OwnMoves:
    """The finder and logger of a script's own moves."""

    def __init__(self, log: Log, states: Numbering, actions: Numbering, sites: Any) -> None:
        self.log, self.states, self.actions, self.sites = log, states, actions, sites
        self.readers: "dict[Any, Reader]" = {}  # by statement
        self.histories: "dict[Any, History]" = defaultdict(History)  # by the statement that appends
        self.chosen: "dict[Any, History]" = {}  # by family
        self.looking: "set[Any]" = set()  # families whose updates name their next state
        self.begin_episode: "Callable[[], int]" = lambda: 0
        self.has_environment: "Callable[[], bool]" = lambda: False

    def learn(self, described: "list[tuple[Any, dict[Any, Any]]]") -> None:
        samples: "dict[Any, list[Any]]" = defaultdict(list)
        for write, updates in described:
            for cell in list(updates)[:1] if write.variables else ():
                samples[write.root.table.family, write.site.statement].append((write, cell))
        for (family, statement), found in samples.items():
            ahead = [pair for pair in found if self._next_state(family, pair[1]) is not None]
            reader = self.readers.setdefault(statement, Reader())
            if ahead:
                self._find_state(reader, family, ahead[:: 1 + len(ahead) // SAMPLES])
                self.looking.add(family)
            self._find_reward(reader, found[:: 1 + len(found) // SAMPLES])
            reader.looks_ahead, reader.outcomes = reader.looks_ahead or bool(ahead), {}
        for family in {family for family, _ in samples} - self.looking - set(self.chosen):
            if not self.has_environment():
                self._find_history(family, described)
        for statement, reader in self.readers.items():  # the branch for an episode's end
            near = [
                (abs(other.line - statement.line), other.number, each)
                for other, each in self.readers.items()
                if each.looks_ahead and other.scopes[0] is statement.scopes[0]
            ]
            if near and not reader.looks_ahead:
                nearest = min(near)[2]
                reader.depth, reader.state, reader.numbers = nearest.depth, nearest.state, {}
                reader.outcomes = {}

    # Variables

    def _next_state(self, family: Any, cell: Any) -> Any:
        reads = [part.term.path for part in cell.found.reads if part.family is family]
        path = next((each for each in reads if each != cell.path), None)
        path = path or (cell.path if len(reads) > 2 else None)
        return path and atoms([part for at, part in enumerate(path) if at != family.action_part])

    def _find_state(self, reader: Reader, family: Any, samples: "list[Any]") -> None:
        states = [self._next_state(family, cell) for _, cell in samples]
        for depth in range(min(len(write.variables) for write, _ in samples)):
            frames = [write.variables[depth] for write, _ in samples]
            known = reader.state if reader.depth == depth else []
            others = [(name, is_text) for is_text in (False, True) for name in frames[-1]]
            others = [each for each in others if not each[0].startswith("_@")]
            found, done = [], 0
            while done < len(states[0]):
                rest = [state[done:] for state in states]
                fitting = (each for each in known + others if self._fit(each, frames, rest))
                name = next(fitting, None)
                if not name:
                    break
                found.append(name)
                done += len(_spelling(frames[0][name[0]], name[1]))
            if done == len(states[0]):
                if (depth, found) != (reader.depth, reader.state):
                    reader.depth, reader.state, reader.numbers = depth, found, {}
                return
        reader.state = []

    def _fit(self, variable: "tuple[str, bool]", frames: Any, states: Any) -> bool:
        name, is_text = variable
        spellings = (name in frame and _spelling(frame[name], is_text) for frame in frames)
        return all(each and each == state[: len(each)] for each, state in zip(spellings, states))

    def _find_reward(self, reader: Reader, samples: "list[Any]") -> None:
        """The reward is the one number beside the entries. It may have had several names."""
        names: Any = None
        for write, cell in samples:
            lines = cell.found.lines.values()
            others = [part for part in cell.found.others if part.term.op != INDEX]
            scale = next((part.outer_weight for part in others), 1) or math.inf
            reward = sum(part.weight / scale * float(part.term.value) for part in others)
            frame = write.variables[min(reader.depth, len(write.variables) - 1)]
            used = {self.sites[number].dotted_name for term in lines for number in term.values}
            same = {n for n in used if is_number(frame.get(n)) and abs(frame[n] - reward) < 1e-9}
            names = same if names is None else names & same
        named = sorted(names, key=lambda name: not name.rpartition(".")[2].lower().startswith("r"))
        is_clear = len(named) == 1 or (named and named[0].rpartition(".")[2].lower()[0] == "r")
        reader.reward = named[0] if is_clear else ""

    def outcome_in(self, statement: Any, frames: Any) -> "tuple[int, float]":
        reader = self.readers.get(statement)
        is_there = reader and reader.depth < len(frames)
        return self._read(reader, frames[reader.depth].get) if reader and is_there else NOT_KNOWN

    def reader_for(self, statement: Any, family: Any) -> Any:
        """Return a function that gives the outcome of a write's move, from the write's frame."""
        reader, history = self.readers.get(statement), self.chosen.get(family)

        def log_episode(frame: Any) -> "tuple[int, float]":
            if history and history.records:
                self._log_episode(history)
            return NOT_KNOWN

        if history or self.log.has_states or not (reader and (reader.state or reader.reward)):
            return history and log_episode
        names = [name for name, _ in reader.state]
        get, known = itemgetter(*names, *filter(None, [reader.reward])), reader.outcomes

        def read(frame: Any) -> "tuple[int, float]":
            frame = frame.f_back if reader.depth else frame
            try:
                return known[get(frame.f_locals)]
            except (KeyError, TypeError):
                own = frame.f_locals
                outcome = self._read(reader, partial(_variable, frame, own))
                values = [own.get(name, own) for name in (*names, *filter(None, [reader.reward]))]
                if len(known) < MOST_OUTCOMES and all(map(_is_fixed, values)):
                    known[get(own)] = outcome
                return outcome

        return read

    def _read(self, reader: Reader, get: "Callable[[str], Any]") -> "tuple[int, float]":
        values = tuple([get(name) for name, _ in reader.state])
        reward: Any = get(reader.reward) if reader.reward else None
        try:
            state = reader.numbers[values]
        except (KeyError, TypeError):
            parts = [str(v) if is_text else v for v, (_, is_text) in zip(values, reader.state)]
            state = self.states.of(atoms(plain(parts))) if values else -1
            if all(map(_is_fixed, values)):
                reader.numbers[values] = state
        return state, reward if type(reward) in (int, float) or is_number(reward) else math.nan

    # Lists of moves

    def note_records(self, statement: Any, records: Any, length: int, last_two: Any) -> None:
        history = self.histories[statement]
        if records is not history.list or length != history.length + 1:
            self._log_episode(history)
            history.records = list(last_two[-length:] if length <= 2 else last_two[-1:])
        else:
            history.records.append(last_two[-1])
        history.list, history.length = records, length

    def _find_history(self, family: Any, described: Any) -> None:
        """Find the list whose records have, side by side, the keys of what is then written."""
        cells = [
            (w, c) for w, updates in described for c in updates if w.root.table.family is family
        ]
        written = {atoms(cell.path) for _, cell in cells if cell.old != cell.new} or None
        entries = {atoms(cell.path) for write, _ in cells for cell in write.cells}
        recorded: "dict[Any, list[Any]]" = defaultdict(list)
        for write, _ in described:
            if write.records:
                recorded[write.site.statement].append(write.records[1][-1])
        for statement, records in recorded.items():
            width = min(map(len, records))
            spans = [slice(a, b) for a in range(width) for b in range(a + 1, width + 1)]
            for span in spans:
                keys = [atoms(plain(list(record)[span])) for record in records[:2_000]]
                is_known = sum(key in entries for key in keys) > 0.5 * len(keys)
                if is_known and written and 2 * len(set(keys)) >= min(len(written), len(keys) / 2):
                    history = self.chosen[family] = self.histories[statement]
                    field, delay = self._reward_field(cells)
                    is_key = field in range(width)[span]
                    history.fields = (span, None, 0) if is_key else (span, field, delay)
                    return

    def _reward_field(self, cells: "list[Any]") -> "tuple[int | None, int]":
        """Return where a record has its reward, and 1 if that is the reward of the move before."""
        for write, cell in cells:
            stored = [part.term for part in cell.found.others if part.term.stored_at]
            keys = [key.inherited("stored_at") for key in write.keys if key.inherited("stored_at")]
            if stored:
                first = min(stored, key=lambda term: term.stored_at)
                return first.field, int(bool(keys) and first.stored_at > max(keys))
        return None, 0

    def before_write(self, family: Any, moves: int) -> int:
        """Log the episode that is being learnt from. Return how many moves have been logged."""
        history = self.chosen.get(family)
        if history and history.records:
            self._log_episode(history)
        return self.log.moves if history else moves

    def _log_episode(self, history: History) -> None:
        records, history.records = history.records, []
        if not (history.fields and records):
            return
        span, reward_field, delay = history.fields
        keys = [plain(list(record)[span]) for record in records]
        rewards = [math.nan if reward_field is None else r[reward_field] for r in records][delay:]
        has_end = delay or any(each is None or each != each for each in atoms(keys[-1]))
        states = [self.states.of(key) for key in (keys if has_end else [*keys, END])]
        episode = self.begin_episode()
        for at, (state, after, reward) in enumerate(zip(states, states[1:], rewards), 2):
            reward = reward if is_number(reward) else math.nan
            flags = ENDED if at == len(states) else 0
            self.log.add_move(MOVE.pack(episode, state, -1, after, reward, flags))
            self.log.moves += 1
