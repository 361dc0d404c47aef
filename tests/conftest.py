import compileall
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

import maze_tui
from maze_tui.language import LOCALE_VARIABLES, set_language

# Here and not in a fixture, so that processes started by wider fixtures speak English too.
for variable in LOCALE_VARIABLES:
    os.environ.pop(variable, None)
os.environ["LANG"] = "C.UTF-8"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads spin, on cores that other tests need
# A shell's background job ignores SIGINT, and the programs that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 100)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Hundreds of processes import the package. Where they may not keep bytecode, each compiles."""
    compileall.compile_dir(maze_tui.__path__[0], quiet=2)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, as many tests spend their time waiting."""
    return (yield) + 1


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("first"))


@pytest.fixture(autouse=True, scope="session")
def one_font_list(tmp_path_factory):
    """Matplotlib would make it anew in each test's home."""
    os.environ["MPLCONFIGDIR"] = str(tmp_path_factory.mktemp("matplotlib"))


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    """Every test has a folder and a state directory of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in "NO_COLOR", "COLUMNS":
        monkeypatch.delenv(name, raising=False)
    # Without Numba, a process gives one hint on stderr, in whichever test it has grown slow.
    monkeypatch.setattr("maze_tui.training.engine._has_hinted", True)


@pytest.fixture(autouse=True)
def back_to_english():
    yield
    set_language("en")
