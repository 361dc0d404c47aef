"""A notebook runs as Jupyter would run it, or is refused."""

import json
import sys
from pathlib import Path

import pytest

from maze_tui.errors import InputError
from tests.debugger.agents import bugs, diagnosed, kinds, messages, reading_of
from tests.debugger.test_recorder import corridor
from tests.helpers import needing, needs

BUGGY = corridor().replace("+=", "=")  # on its line 10
RIGHT = ("q-learning", 0.5, 0.8)


def run_cells(*cells, name="lab.ipynb", **options):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": "# Lab"}, *code]})
    return diagnosed(notebook, name=name, **options)


@pytest.fixture
def no_ipython(monkeypatch):
    Path("bare").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    Path("bare").chmod(0o755)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return "./bare"


@needs("IPython")
def test_magics_and_shell_commands_take_effect_in_the_notebooks_folder():
    Path("lab").mkdir()
    Path("lab/Q").write_text("old")
    cells = (
        "!cp Q backup\n!mkdir run2\n%cd run2",
        "%%bash\ntouch made",
        "open('Q', 'w').write('new')",
    )
    run_cells(*cells, name="lab/lab.ipynb")
    texts = [Path("lab", name).read_text() for name in ("Q", "backup", "run2/Q", "run2/made")]
    assert texts == ["old", "old", "new", ""]


@needs("IPython")
@pytest.mark.parametrize("loads", ["import lab", "%run lab.py"])
def test_the_file_that_a_cell_writes_is_the_one_that_is_checked(loads):
    Path("lab.py").write_text(corridor())
    assert messages(run_cells(f"%%writefile lab.py\n{BUGGY}", loads))[0].startswith("lab.py:10")


@needs("IPython")
def test_what_only_ipython_can_run_is_no_bug():
    cells = (
        "import asyncio\nawait asyncio.sleep(0)",
        "from __future__ import annotations",
        "ls",
        "%clear\ntask = asyncio.create_task(asyncio.sleep(0))",
        "await task",
        "%time x: Undefined = 1\nfiles = !ls",
        "%matplotlib notebook",
    )
    found = run_cells(*cells, corridor(), "Q", "display(files)")
    assert (reading_of(found), kinds(found, "bug")) == (RIGHT, [])
    assert (found.training.names[0], "lab.ipynb" in found.trace.output[-1]) == ("Q", True)


@pytest.mark.parametrize(
    "top",
    ["# a note\n", "\n"]
    + [
        needing("IPython", top) for top in ("%%time\n", "%%capture\n", "!true\n", "!true \\\n  x\n")
    ],
)
def test_lines_are_counted_through_the_cells(top):
    found = run_cells("a = 1\nb = 2", top + BUGGY)
    within = top.count("\n") + 10
    assert bugs(found) == [("wrong-step", 2 + within)]
    assert messages(found)[0].startswith(f"lab.ipynb:{2 + within} (cell 2, line {within}): ")
    assert "Q[state][action] = " in found.trace.sources[found.trace.script][1 + within]


def test_the_first_cell_that_fails_ends_the_run():
    found = run_cells("x = 1", "y = 2\n1 / 0", "open('later', 'w')")
    assert (found.findings[0].site.line, found.status, Path("later").exists()) == (3, 1, False)


@needs("matplotlib")
@pytest.mark.parametrize("ending", ["; plt.show()", ""])
def test_a_figure_ends_with_its_cell(ending):
    plots = f"import matplotlib.pyplot as plt\nplt.plot([1]){ending}"
    assert "lines 0" in run_cells(plots, "print('lines', len(plt.gca().lines))").trace.output


@needs("matplotlib")
def test_pause_ends_a_figure_too():
    cell = "import matplotlib.pyplot as p\np.plot([1]); p.pause(1); print('n', len(p.gca().lines))"
    assert "n 0" in run_cells(cell).trace.output


def test_without_ipython_plain_python_runs(no_ipython):
    cells = "x = 1", "from __future__ import annotations", "y: Undefined = 1", "x", BUGGY
    assert run_cells(*cells, python=no_ipython).findings[0].site.line == 4 + 10


@pytest.mark.parametrize("cell", ["%cd run2", "ls -l", "await x", "get_ipython().system('ls')"])
def test_and_anything_else_is_refused_before_a_cell_has_run(cell, no_ipython):
    with pytest.raises(InputError, match=r"line 2 .* pip install ipython"):
        run_cells("open('ran', 'w')", cell, python=no_ipython)
    assert not Path("ran").exists()
