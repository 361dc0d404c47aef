"""A user's learner, kept apart from every other: its own modules, and its own global generators."""

import builtins
import io
import random
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from importlib import invalidate_caches
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TextIO, cast

import numpy as np

from maze_tui.errors import InputError, LearnerError
from maze_tui.language import _
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option

_BASES = Path(__file__).parent


class SourceFile(NamedTuple):
    path: Path
    text: bytes
    class_name: str


class OwnCode:
    def __init__(
        self, origin: SourceFile | type[Learner], seed: int, files: set[str] | None = None
    ) -> None:
        self.files = set() if files is None else files  # it grows as the learner imports more
        self.modules: dict[str, ModuleType] = {}  # the file, and what it imported from beside it
        # Other streams than that of `self.rng`, or exploring would follow the slips.
        global_random = random.Random(f"global {seed}")
        numpy_state = np.random.RandomState(
            divmod(global_random.getrandbits(64), 2**32)
        ).get_state()
        self.generators: tuple[Any, Any] = (global_random.getstate(), numpy_state)
        self._depth = 0
        self._path = origin.path if isinstance(origin, SourceFile) else None
        self._search_path = [str(self._path.parent), *sys.path] if self._path else []
        self.kind = self._load(origin) if isinstance(origin, SourceFile) else origin
        self.files |= {
            member.__code__.co_filename
            for base in self.kind.__mro__
            for member in vars(base).values()
            if isinstance(member, FunctionType) and not base.__module__.startswith("maze_tui.")
        }

    def _load(self, source: SourceFile) -> type[Learner]:
        module = ModuleType(f"_learner_{id(self)}")
        module.__file__ = str(source.path)
        self.files.add(module.__file__)
        self.modules[module.__name__] = module
        invalidate_caches()
        with self.running():
            exec(compile(source.text, source.path, "exec"), vars(module))
        kind = getattr(module, source.class_name, None)
        if not (isinstance(kind, type) and issubclass(kind, Learner)):
            raise InputError(
                _(
                    "{file} has no class {name!r} that subclasses maze_tui.Learner",
                    file=source.path.name,
                    name=source.class_name,
                )
            )
        if not all(isinstance(option, Option) for option in kind.options):
            raise InputError(
                _("{name}: options must be a tuple of maze_tui.Option", name=source.class_name)
            )
        return kind

    @property
    def is_running(self) -> bool:
        return self._depth > 0

    @contextmanager
    def running(self) -> Iterator[None]:
        """For every call into the learner. A failure there names the learner's own line."""
        self._depth += 1
        try:
            with ExitStack() as stack:
                if self._depth == 1:
                    stack.enter_context(self._own_generators())
                    stack.enter_context(self._own_modules())
                yield
        except (InputError, BrokenPipeError):
            raise
        except (Exception, SystemExit) as error:
            if blamed := LearnerError.at_line(error, self.files) or self._in_its_data(error):
                raise blamed from error
            raise
        finally:
            self._depth -= 1

    def _in_its_data(self, error: BaseException) -> LearnerError | None:
        """A base class fails on what the learner gave it. A failure elsewhere is ours."""
        places = [Path(each.filename) for each in traceback.extract_tb(error.__traceback__)]
        in_a_base = any(place.parent == _BASES and place != Path(__file__) for place in places)
        if not (in_a_base or isinstance(error, SyntaxError)):
            return None
        name = self._path.name if self._path else self.kind.__name__
        if isinstance(error, BdbQuit):
            return LearnerError(_("{name}: it stopped at breakpoint(), and pdb quit", name=name))
        return LearnerError(f"{name}: {type(error).__name__}: {error}")

    @contextmanager
    def _own_generators(self) -> Iterator[None]:
        """A generator that asks the system for its seed gets one from the run instead."""
        seed = random.Random.seed

        def seeded(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed(generator, random.getrandbits(128) if a is None else a, version)

        outside = _swap_generators(self.generators)
        try:
            with (
                _replaced(random.Random, "seed", seeded),
                _replaced(np.random.bit_generator, "randbits", random.getrandbits),
            ):
                yield
        finally:
            self.generators = _swap_generators(outside)

    @contextmanager
    def _own_modules(self) -> Iterator[None]:
        if not self._path:
            yield
            return
        hidden = {name: sys.modules[name] for name in self.modules if name in sys.modules}
        sys.modules.update(self.modules)
        known = set(sys.modules)
        try:
            # Cached bytecode goes by the second, and would hide a quick edit.
            with (
                _replaced(sys, "path", self._search_path),
                _replaced(sys, "dont_write_bytecode", True),
            ):
                try:
                    yield
                finally:
                    self._search_path = sys.path
        finally:
            for name in sys.modules.keys() - known if len(sys.modules) != len(known) else ():
                self._adopt(name)
            for name in self.modules:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def _adopt(self, name: str) -> None:
        """Take a newly imported module for the learner's own, if it lies beside its file or in a
        folder, other than one of installed packages, that it has added to `sys.path`."""
        assert self._path
        added = (each for each in self._search_path if each not in sys.path)
        folders = [
            self._path.parent,
            *(Path(f).resolve() for f in added if "-packages" not in str(f)),
        ]
        module, package = sys.modules[name], name.partition(".")[0]
        file = getattr(module, "__file__", None)
        places = [file] if file else list(getattr(module, "__path__", ()))
        homes = [folder / stem for folder in folders for stem in (package, f"{package}.py")]
        is_own = any(Path(p).resolve().is_relative_to(h) for p in places for h in homes)
        if is_own and package != "maze_tui":
            self.modules[name] = module
            self.files.update(places)


def _swap_generators(states: tuple[Any, Any]) -> tuple[Any, Any]:
    old = random.getstate(), np.random.get_state(legacy=False)
    random.setstate(states[0])
    np.random.set_state(states[1])
    return old


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    old = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, old)


class _Muted(io.TextIOBase):
    """A logging handler may keep this stream, so it passes text on once the muting is over."""

    def __init__(self, name: str) -> None:
        self._name = name

    def write(self, text: str) -> int:
        stream = getattr(sys, self._name)
        return len(text) if isinstance(stream, _Muted) else int(stream.write(text))


@contextmanager
def muted() -> Iterator[None]:
    """For code that the user has seen run once already."""
    with (
        redirect_stdout(cast(TextIO, _Muted("stdout"))),
        redirect_stderr(cast(TextIO, _Muted("stderr"))),
        _replaced(sys, "breakpointhook", lambda *arguments, **options: None),
        _replaced(builtins, "input", lambda prompt="": ""),
    ):
        yield
