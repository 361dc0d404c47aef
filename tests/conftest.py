import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from maze_tui.language import LOCALE_VARIABLES, set_language

# Here and not in a fixture, so that processes started by wider fixtures speak English too.
for variable in LOCALE_VARIABLES:
    os.environ.pop(variable, None)
os.environ["LANG"] = "C.UTF-8"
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


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    """Every test has a folder and a state directory of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in "NO_COLOR", "COLUMNS":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def back_to_english():
    yield
    set_language("en")
