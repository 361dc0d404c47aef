"""A user's learner, kept apart from every other: its own modules, and its own global generators."""

import inspect
import random
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from maze_tui.errors import InputError, LearnerError
from maze_tui.language import _
from maze_tui.learners.base import Learner
from maze_tui.learners.options import Option
from maze_tui.user_learners.muting import replaced
from maze_tui.user_learners.sources import LearnerSource, PickledClass, SourceFile, files_of

# What fails in these, while the user's code runs, fails on what that code has given it.
_BASES = Path(inspect.getfile(Learner)).parent
_READERS = {Path(__file__).with_name(f"{name}.py") for name in ("checking", "found_tables", "ties")}


class UserCode:
    """One fresh load of a user's learner class. The source files that it uses go into `files`."""

    def __init__(self, source: LearnerSource, seed: int, files: set[str]) -> None:
        self.files = files
        self.modules: dict[str, ModuleType] = {}  # the file, and what it imported from beside it
        # Other streams than that of `self.rng`, or exploring would follow the slips.
        global_random = random.Random(f"global {seed}")
        numpy_state = np.random.RandomState(
            divmod(global_random.getrandbits(64), 2**32)
        ).get_state()
        self._generators: tuple[Any, Any] = (global_random.getstate(), numpy_state)
        self._depth = 0
        self._path = source.path if isinstance(source, SourceFile) else None
        self._search_path = [str(self._path.parent), *sys.path] if self._path else []
        if isinstance(source, SourceFile):
            self.learner_class = self._load(source)
        else:
            self.learner_class = source.load() if isinstance(source, PickledClass) else source
        self.files |= files_of(self.learner_class)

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
    def running(self, keeps_generators: bool = True) -> Iterator[None]:
        """Wrap every call into the learner. A failure there names the learner's own line.

        Unless it `keeps_generators`, what the call draws from the global ones is drawn again later.
        """
        self._depth += 1
        try:
            with ExitStack() as stack:
                if self._depth == 1:
                    stack.enter_context(self._own_generators())
                    stack.enter_context(self._own_modules())
                if not keeps_generators:
                    stack.callback(_set_generators, _generator_states())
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
        """Return the error to blame on the learner's data. A failure elsewhere is ours."""
        places = [Path(each.filename) for each in traceback.extract_tb(error.__traceback__)]
        in_a_base = any(place.parent == _BASES or place in _READERS for place in places)
        if not (in_a_base or isinstance(error, SyntaxError)):
            return None
        name = self._path.name if self._path else self.learner_class.__name__
        if isinstance(error, BdbQuit):
            return LearnerError(_("{name}: it stopped at breakpoint(), and pdb quit", name=name))
        return LearnerError(f"{name}: {type(error).__name__}: {error}")

    @contextmanager
    def _own_generators(self) -> Iterator[None]:
        """Swap in the run's global generators. An unseeded one gets its seed from the run."""
        seed = random.Random.seed

        def seeded(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed(generator, random.getrandbits(128) if a is None else a, version)

        outside = _generator_states()
        _set_generators(self._generators)
        try:
            with (
                replaced(random.Random, "seed", seeded),
                replaced(np.random.bit_generator, "randbits", random.getrandbits),
            ):
                yield
        finally:
            self._generators = _generator_states()
            _set_generators(outside)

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
                replaced(sys, "path", self._search_path),
                replaced(sys, "dont_write_bytecode", True),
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


def _generator_states() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state(legacy=False)


def _set_generators(states: tuple[Any, Any]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])
