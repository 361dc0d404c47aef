"""Records the outermost `reset` and `step` of Gymnasium's and old gym's environments."""

import functools
import sys
import weakref
from typing import Any

from .recorder import Recorder, Stream

MOST_STATES = 100_000
_TRANSPARENT = "OrderEnforcing", "PassiveEnvChecker"  # they change nothing, so save the cost


class Gyms:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.streams: "dict[int, Stream | None]" = {}  # by id; None if its states are not discrete
        self.descriptions: "dict[Any, int]" = {}
        self.is_inside = False  # wrappers call one another, and the script sees only the outermost
        self.passed = 0

    def patch(self, core: Any) -> None:
        """`core` is gym's module of that name. Classes that are defined later are patched too."""
        base, inherited = core.Env, vars(core.Env).get("__init_subclass__")

        def on_subclass(kind: Any, **options: Any) -> None:
            if inherited:
                inherited.__func__(kind, **options)
            else:
                super(base, kind).__init_subclass__(**options)
            self._patch_class(kind)

        base.__init_subclass__ = classmethod(on_subclass)  # type: ignore[arg-type]
        kinds = [base]
        for kind in kinds:
            self._patch_class(kind)
            kinds.extend(each for each in kind.__subclasses__() if each not in kinds)

    def _patch_class(self, kind: Any) -> None:
        if kind.__name__ in _TRANSPARENT:
            return
        for name, wrap in ("reset", self._reset), ("step", self._step), ("render", _unseen):
            method = vars(kind).get(name)
            is_abstract = kind.__name__ == "Env" and name == "reset"  # it only seeds
            if callable(method) and not is_abstract:
                setattr(kind, name, functools.wraps(method)(wrap(method)))

    def _reset(self, original: Any) -> Any:
        def reset(env: Any, *arguments: Any, **options: Any) -> Any:
            if self.is_inside or self.recorder.stopped_by:
                return original(env, *arguments, **options)
            frame = sys._getframe(1)
            self.recorder.look(frame)
            self.is_inside = True
            try:
                result = original(env, *arguments, **options)
            finally:
                self.is_inside = False
            has_info = isinstance(result, tuple) and len(result) == 2 and type(result[1]) is dict
            state = result[0] if has_info else result
            stream = self.streams[id(env)] if id(env) in self.streams else self._meet(env, state)
            if stream:
                self.recorder.reset(stream, state, frame)
            return result

        return reset

    def _step(self, original: Any) -> Any:
        """This runs at every move, so it makes no call that it can spare."""
        recorder = self.recorder
        log, tracer, watcher = recorder.log, recorder.tracer, recorder.watcher

        def step(env: Any, action: Any, *arguments: Any, **options: Any) -> Any:
            if self.is_inside or recorder.stopped_by:
                if arguments or options:
                    return original(env, action, *arguments, **options)
                return original(env, action)
            frame, stream = sys._getframe(1), self.streams.get(id(env))
            if stream:
                watcher.look(frame, tracer.stop() if tracer.frames else 0)
                if stream.episode is None or log.moves >= recorder.next_care:
                    recorder.prepare(stream, frame)
            self.is_inside = True
            try:
                result = original(env, action, *arguments, **options)
            finally:
                self.is_inside = False
            if not stream:
                self._pass_over()
                return result
            if len(result) == 5:
                recorder.move(stream, action, float(result[1]), result[0], result[2], result[3])
            else:
                cut_off = result[2] and _timed_out(env, stream, result[-1])
                ended = result[2] and not cut_off
                recorder.move(stream, action, float(result[1]), result[0], ended, cut_off)
            if watcher.unplaced or tracer.owed[watcher.context]:
                tracer.consider(frame)
            return result

        return step

    def _pass_over(self) -> None:
        self.passed += 1
        if self.passed >= self.recorder.most_moves:
            self.recorder.reach_limit("moves")

    def _meet(self, env: Any, state: Any) -> "Stream | None":
        recorder, inner = self.recorder, getattr(env, "unwrapped", env)
        name = str(getattr(getattr(inner, "spec", None), "id", type(inner).__name__))
        actions = getattr(getattr(env, "action_space", None), "n", None)
        stream = None
        if state is not None and _is_discrete(state):
            recorder.has_gym = True
            recorder.watcher.actions = None if actions is None else int(actions)
            world = self._describe(inner)
            stream = recorder.new_stream(name=name, actions=recorder.watcher.actions, world=world)
        elif state is not None:
            recorder.log.event("continuous", name=name)
        else:
            return None
        self.streams[id(env)] = stream
        weakref.finalize(env, self.streams.pop, id(env), None)
        return stream

    def _describe(self, inner: Any) -> "int | None":
        """Log the transition table, once for all the environments that share it."""
        try:
            table = inner.P
            if len(table) > MOST_STATES or len(self.descriptions) >= 200:
                return None
            rows = tuple(
                tuple(
                    tuple((float(p), int(s), float(r), bool(e)) for p, s, r, e in table[state][a])
                    for a in range(len(table[state]))
                )
                for state in range(len(table))
            )
            starts = getattr(inner, "initial_state_distrib", getattr(inner, "isd", None))
            key = rows, () if starts is None else tuple(map(float, starts))
            cells = [[_letter(cell) for cell in row] for row in getattr(inner, "desc", ())]
        except (AttributeError, LookupError, TypeError, ValueError):
            return None
        if key not in self.descriptions:
            self.descriptions[key] = len(self.descriptions)
            kinds = " ".join(kind.__name__ for kind in type(inner).__mro__)
            self.recorder.log.event("world", P=rows, starts=key[1], desc=cells, env_class=kinds)
        return self.descriptions[key]


def _letter(cell: Any) -> str:
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def _is_discrete(state: Any) -> bool:
    if hasattr(state, "tolist"):
        return getattr(state, "size", 1) in range(65) and _is_discrete(state.tolist())
    if isinstance(state, (tuple, list, dict)):
        return all(map(_is_discrete, state.values() if isinstance(state, dict) else state))
    return not isinstance(state, float) or state.is_integer()


def _timed_out(env: Any, stream: Stream, info: Any) -> bool:
    """Old gym has one flag for both ways in which an episode stops."""
    if isinstance(info, dict) and "TimeLimit.truncated" in info:
        return bool(info["TimeLimit.truncated"])
    return bool(stream.length + 1 == getattr(env, "__dict__", {}).get("_max_episode_steps"))


def _unseen(original: Any) -> Any:
    """Nobody watches the window, and drawing it slows a script to four moves a second."""

    def render(env: Any, *arguments: Any, **options: Any) -> Any:
        if getattr(env, "render_mode", None) == "human":
            return None
        return original(env, *arguments, **options)

    return render
