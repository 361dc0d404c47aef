"""Scripts with no Gymnasium: the book's functions, and `maze_tui.record`."""

import ast
import functools
import sys
from typing import Any

from .log import plain
from .places import Place, is_own
from .recorder import Recorder, Stream
from .tables import is_array

DECORATOR = "__maze_tui_book__"
_ARGUMENTS = {"update_theta": 3, "Sarsa": 8, "Q_learning": 7}
TRACED_CALLS = 2


def mark_functions(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name in _ARGUMENTS:
            node.decorator_list.append(ast.copy_location(ast.Name(DECORATOR, ast.Load()), node))
    return tree


class OwnEnvironment:
    """Moves that come one by one, with no reset: an episode is over when they no longer join up."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.stream: "Stream | None" = None
        self.is_over = True

    def record(
        self,
        state: Any,
        action: Any,
        reward: float,
        next_state: Any,
        terminated: bool,
        truncated: bool = False,
    ) -> None:
        recorder, frame = self.recorder, sys._getframe(1)
        if not (recorder.has_gym or recorder.stopped_by):  # gym's move is there already
            self.stream = self.stream or recorder.new_stream(name=None, actions=None, world=None)
            recorder.look(frame)
            self.add(frame, state, action, reward, next_state, terminated, truncated)
            recorder.tracer.consider(frame)

    def add(self, frame: Any, state: Any, action: Any, reward: float, *outcome: Any) -> None:
        recorder, stream = self.recorder, self.stream
        assert stream
        number = recorder.states.of(state)
        if self.is_over or number != stream.state:
            stream.episode, stream.state = None, number
        if not recorder.stopped_by:
            recorder.prepare(stream, frame)
        recorder.move(stream, action, float(reward), *outcome)
        self.is_over = bool(outcome[1] or outcome[2])


class Book:
    """The book's functions are handed their table, so nothing has to be searched for."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.moves = OwnEnvironment(recorder)
        self.held: "dict[str, Any]" = {}
        self.calls = self.result_line = 0

    def decorate(self, function: Any) -> Any:
        code = function.__code__
        names = code.co_varnames[: code.co_argcount]
        if len(names) != _ARGUMENTS[function.__name__]:
            return function
        defaults = dict(zip(names[::-1], (function.__defaults__ or ())[::-1]))
        call = self._update_theta if len(names) == 3 else self._update_q

        @functools.wraps(function)
        def recorded(*arguments: Any, **options: Any) -> Any:
            run = functools.partial(function, *arguments, **options)
            given = dict(defaults, **dict(zip(names, arguments)), **options)
            if self.recorder.has_gym or self.recorder.stopped_by or set(given) != set(names):
                return run()
            return call(run, sys._getframe(1), *(given[name] for name in names))

        return recorded

    def _hand_over(self, frame: Any, **tables: Any) -> None:
        recorder = self.recorder
        if not self.moves.stream:
            theta_0 = frame.f_globals.get("theta_0")
            first = next(iter(tables.values()))
            layout = theta_0 if is_array(theta_0) and theta_0.shape == first.shape else first
            recorder.searches = False
            self.moves.stream = recorder.new_stream(
                name="book", actions=first.shape[1], world=None, open=(layout == layout).tolist()
            )
        for name, table in tables.items():
            if name not in self.held:
                recorder.watcher.add(Place(name, self.held, name), table, is_known=True)
            self.held[name] = table
        recorder.look(frame)

    def _update_q(
        self, run: Any, frame: Any, s: Any, a: Any, r: Any, after: Any, *rest: Any
    ) -> Any:
        table, recorder = rest[-3], self.recorder
        is_own_world = self.moves.stream is None and recorder.streams > 0
        if is_own_world or not (_is_table(table) and all(map(_is_index, (s, a, after)))):
            return run()
        self._hand_over(frame, Q=table)
        self.moves.add(frame, s, a, r, after, after >= len(table), False)  # the goal has no row
        recorder.tracer.consider(frame)
        result = run()
        self._hand_over(frame, Q=result if _is_table(result) else table)
        return result

    def _update_theta(self, run: Any, frame: Any, theta: Any, pi: Any, history: Any) -> Any:
        pairs = [plain(pair) for pair in history] if isinstance(history, list) else []
        is_walk = len(pairs) > 1 and all(type(p) is tuple and len(p) == 2 for p in pairs)
        if not (is_walk and _is_table(theta) and _is_table(pi)):
            return run()
        self._hand_over(frame, theta=theta, pi=pi)
        for number, ((state, action), (after, _)) in enumerate(zip(pairs, pairs[1:]), 2):
            self.moves.add(frame, state, action, -1, after, number == len(pairs), False)
        self.calls += 1
        result = self._traced(run) if self.calls <= TRACED_CALLS and not sys.gettrace() else run()
        self.held["theta"] = result if _is_table(result) else theta
        self.recorder.watcher.look(frame, self.result_line)
        return result

    def _traced(self, run: Any) -> Any:
        """Notes the line that made the new θ: the last one before it had a name and its value."""
        made: "dict[bytes, tuple[str, int]]" = {}
        last = ["", 0]

        def on_line(frame: Any, event: str, returned: Any) -> Any:
            if not is_own(frame.f_code.co_filename) or frame.f_code.co_name != "update_theta":
                return None
            for thing in (*frame.f_locals.values(), returned):
                if _is_table(thing) and last[1]:
                    made.setdefault(thing.tobytes(), (str(last[0]), int(str(last[1]))))
            last[:] = frame.f_code.co_filename, frame.f_lineno
            return on_line

        sys.settrace(on_line)
        try:
            result = run()
        finally:
            sys.settrace(None)
        if _is_table(result) and result.tobytes() in made:
            self.result_line = self.recorder.tracer.number_of(*made[result.tobytes()])
        return result


def _is_table(thing: Any) -> bool:
    return is_array(thing) and thing.ndim == 2


def _is_index(thing: Any) -> bool:
    return type(plain(thing)) is int
