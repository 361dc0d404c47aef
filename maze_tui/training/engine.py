"""Decides when a run is worth compiling. Both ways give the same run, bit for bit."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from importlib.util import find_spec
from inspect import isfunction

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.training.trainer_state import TrainerState

ENGINES = ("auto", "python", "compiled")
LONG_SECONDS = 0.6  # about what it costs to load Numba and its cache
HINT_SECONDS = 3.0
PYTHON_MOVES, COMPILED_MOVES = 4096, 1 << 16  # at a time, so that a signal is soon seen
FEWEST_COMPILED = 200  # fewer moves are not worth a change of form

_spent: dict[Hashable, float] = defaultdict(float)  # in Python, on what could have been compiled
_kernels: dict[Hashable, Callable[[int, int, int], None]] = {}
_loading: set[Hashable] = set()
_failure = ""  # why Numba, though installed, does not work
_has_hinted = False


@cache
def _has_numba() -> bool:
    return find_spec("numba") is not None


def _is_as_shipped(trainer: TrainerState) -> bool:
    """Return whether no program has replaced a method of ours, which a kernel would not see."""
    owners = [trainer.learner, *trainer.learner_class.__mro__]
    methods = (each for owner in owners for each in vars(owner).values() if isfunction(each))
    return all(str(each.__module__).startswith("maze_tui.") for each in methods)


def take_hint() -> str:
    """Return, once in a process, how to speed up the long job that has just run."""
    global _has_hinted
    if _has_hinted or sum(_spent.values()) < HINT_SECONDS or (_has_numba() and not _failure):
        return ""
    _has_hinted = True
    if _failure:
        return _(
            "This is slower than it could be, as Numba does not work: {reason}", reason=_failure
        )
    return _('Long jobs run many times faster with Numba. In the clone: pip install ".[fast]"')


class Engine:
    """A run's choice between Python and compiled code, made anew for each segment."""

    def __init__(self, choice: str = "auto") -> None:
        if choice not in ENGINES:
            raise InputError(
                _("engine must be auto, python or compiled, not {choice!r}", choice=choice)
            )
        if choice == "compiled" and not _has_numba():
            raise InputError(
                _('the compiled engine needs Numba. In the clone: pip install ".[fast]"')
            )
        self.choice = choice
        self.may_load = True  # the screen allows it only for long jobs
        self.in_background = False  # Python goes on while a thread loads the kernel
        self.loader: threading.Thread | None = None
        self.is_compiled = False
        self._seconds_a_move = 0.0

    @property
    def is_loading(self) -> bool:
        return bool(self.loader and self.loader.is_alive())

    def play(
        self, trainer: TrainerState, halt: int, until_episode: int, moves_ahead: float
    ) -> None:
        """Play some or all of the way to `halt`. The whole job is known to have `moves_ahead`."""
        is_enough = self.choice == "compiled" or halt > trainer.steps + FEWEST_COMPILED
        can_compile = trainer.adapter.can_compile and not trainer.learner.is_watched
        may_compile = can_compile and self.choice != "python"
        if may_compile and self._is_worth_loading(trainer, moves_ahead):
            self._load(trainer)
        if _failure and may_compile and self.choice == "compiled":
            self.choice = "python"  # on the screen, the run can go on
            raise InputError(_("the compiled engine does not work: {reason}", reason=_failure))
        kernel = _kernels.get(trainer.signature) if may_compile else None
        self.is_compiled |= bool(kernel)
        if kernel and (trainer.is_compiled or (is_enough and _is_as_shipped(trainer))):
            trainer.play_compiled(kernel, min(halt, trainer.steps + COMPILED_MOVES), until_episode)
            return
        began, first = time.perf_counter(), trainer.steps
        most = (
            max(1, PYTHON_MOVES // trainer.learner.writes_per_move())
            if may_compile
            else PYTHON_MOVES
        )
        trainer.play(min(halt, first + most), until_episode)
        if may_compile:
            took = time.perf_counter() - began
            _spent[trainer.signature] += took
            if trainer.steps - first >= min(most, FEWEST_COMPILED):
                self._seconds_a_move = took / (trainer.steps - first)

    def _is_worth_loading(self, trainer: TrainerState, moves_ahead: float) -> bool:
        if _failure or trainer.signature in _kernels or trainer.signature in _loading:
            return False
        is_long = (
            max(_spent[trainer.signature], self._seconds_a_move * moves_ahead / 2) > LONG_SECONDS
        )
        return self.choice == "compiled" or (self.may_load and is_long and _has_numba())

    def _load(self, trainer: TrainerState) -> None:
        signature = trainer.signature

        def load(sample: Callable[[], TrainerState] = trainer.fresh) -> None:
            global _failure
            try:
                from maze_tui.training.compiled.kernel import kernel_for

                _kernels[signature] = kernel_for(sample().mirror().layout)
            except Exception as error:  # a broken installation may raise anything
                _failure = f"{type(error).__name__}: {error}".partition("\n")[0]

        if self.in_background:
            _loading.add(signature)
            self.loader = threading.Thread(target=load, daemon=True)
            self.loader.start()
        else:
            load()
