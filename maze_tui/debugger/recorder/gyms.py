"""Records the outermost `reset` and `step` of Gymnasium's and old gym's environments."""

import functools
import sys
import weakref
from threading import get_ident
from typing import Any

from .patches import Patches
from .recorder import Recorder, Stream

MOST_STATES = 100_000
_TRANSPARENT = "OrderEnforcing", "PassiveEnvChecker"  # they change nothing, so save the cost


class Gyms:
    def __init__(self, recorder: Recorder, patches: Patches) -> None:
        self.recorder, self.patches = recorder, patches
        self.streams: "dict[int, Stream]" = {}  # by id
        self.descriptions: "dict[Any, int]" = {}
        self.is_inside = False  # wrappers call one another, and the script sees only the outermost

    def patch(self, core: Any) -> None:
        """`core` is gym's module of that name. Classes that are defined later are patched too."""
        base, inherited = core.Env, vars(core.Env).get("__init_subclass__")

        def on_subclass(kind: Any, **options: Any) -> None:
            if inherited:
                inherited.__func__(kind, **options)
            else:
                super(base, kind).__init_subclass__(**options)
            self._patch_class(kind)

        self.patches.set(base, "__init_subclass__", classmethod(on_subclass))  # type: ignore[arg-type]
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
                self.patches.set(kind, name, functools.wraps(method)(wrap(method)))

    def _is_passed_on(self) -> bool:
        is_other = self.recorder.hooks.owner != get_ident() and not self.recorder.hooks.claim()
        return bool(is_other or self.is_inside or self.recorder.stopped_by)

    def _reset(self, original: Any) -> Any:
        def reset(env: Any, *arguments: Any, **options: Any) -> Any:
            if self._is_passed_on():
                return original(env, *arguments, **options)
            self.is_inside = self.recorder.hooks.claim(is_learning=True)
            try:
                result = original(env, *arguments, **options)
            finally:
                self.is_inside = False
            has_info = isinstance(result, tuple) and len(result) == 2 and type(result[1]) is dict
            state = result[0] if has_info else result
            stream = self.streams.get(id(env)) or self._meet(env, state)
            self.recorder.reset(stream, state)
            if has_info:
                self.recorder.hooks.tracer.reset_result = result, None
            return result

        return reset

    def _step(self, original: Any) -> Any:
        """This runs at every move, so it makes no call that it can spare."""
        recorder = self.recorder
        log, hooks = recorder.log, recorder.hooks

        def step(env: Any, action: Any, *arguments: Any, **options: Any) -> Any:
            if self.is_inside or recorder.stopped_by or hooks.owner != get_ident():
                if arguments or options:
                    return original(env, action, *arguments, **options)
                return original(env, action)
            stream, call = self.streams.get(id(env)), hooks.tracer.calling
            if stream and (stream.episode is None or log.moves >= recorder.next_care):
                recorder.prepare(stream, sys._getframe(1))
            self.is_inside = True
            try:
                result = original(env, action, *arguments, **options)
            finally:
                self.is_inside = False
            if stream and not recorder.stopped_by:
                if hooks.tracing and call:
                    hooks.tracer.note_step(result, call, log.moves + 1)
                cut_off = result[3] if len(result) == 5 else _timed_out(env, stream, result)
                ended = result[2] and (len(result) == 5 or not cut_off)
                recorder.move(stream, action, float(result[1]), result[0], ended, cut_off)
            return result

        return step

    def _meet(self, env: Any, state: Any) -> Stream:
        inner = getattr(env, "unwrapped", env)
        actions = getattr(getattr(env, "action_space", None), "n", None)
        self.recorder.has_gym = True
        stream = self.streams[id(env)] = self.recorder.new_stream(
            state is not None and _is_discrete(state),
            name=_name_of(inner),
            actions=None if actions is None else int(actions),
            world=self._describe(inner),
        )
        weakref.finalize(env, self.streams.pop, id(env), None)
        return stream

    def patch_registry(self, registration: Any) -> None:
        """A planner reads an environment's table, and may never reset it."""
        make = registration.make

        @functools.wraps(make)
        def make_and_describe(*arguments: Any, **options: Any) -> Any:
            env = make(*arguments, **options)
            inner = getattr(env, "unwrapped", env)
            if not self._is_passed_on():
                self.recorder.log.event("made", name=_name_of(inner), world=self._describe(inner))
            return env

        for module in registration, sys.modules[registration.__name__.partition(".")[0]]:
            if getattr(module, "make", None) is make:
                self.patches.set(module, "make", make_and_describe)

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


def _name_of(inner: Any) -> str:
    return str(getattr(getattr(inner, "spec", None), "id", type(inner).__name__))


def _letter(cell: Any) -> str:
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def _is_discrete(state: Any) -> bool:
    if hasattr(state, "tolist"):
        return getattr(state, "size", 1) in range(65) and _is_discrete(state.tolist())
    if isinstance(state, (tuple, list, dict)):
        return all(map(_is_discrete, state.values() if isinstance(state, dict) else state))
    return not isinstance(state, float) or state.is_integer()


def _timed_out(env: Any, stream: Stream, result: Any) -> bool:
    """Old gym has one flag for both ways in which an episode stops."""
    info = result[-1]
    if not result[2]:
        return False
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
