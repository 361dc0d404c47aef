"""The docs' examples work, and print what the docs say."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from maze_tui import Run
from maze_tui.cli.main import COMMANDS
from maze_tui.learners import LEARNERS
from tests.helpers import ROOT, cli, needs
from tests.terminal import Terminal

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXTRAS = {"gym": "gymnasium", "--plot": "matplotlib"}  # by a word that shows that one is used
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_command(command, shown):
    arguments = shlex.split(command)[1:]
    if arguments and arguments[0] in COMMANDS:
        ran = cli(arguments)
        assert ran.status == 0, ran.err
        printed = [line.split() for line in ran.out.splitlines()]
        for line in shown:
            assert line.split() in printed, ran.out
    else:
        with Terminal(*arguments) as terminal:
            terminal.wait_for("q quit")
            terminal.send("eq")
            assert terminal.wait_for_exit() == 0


def with_its_needs(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    examples = "".join(body for language, _, body in blocks if language in ("python", "console"))
    used = [module for word, module in EXTRAS.items() if word in examples]
    return pytest.param(page, id=page.name, marks=needs(*used))


@pytest.mark.parametrize("page", [with_its_needs(page) for page in PAGES])
def test_examples_run_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for language, file, body in BLOCK.findall(text):
        if file:
            Path(file).write_text(body)
        elif language == "python":
            Path("example.py").write_text(body)
            subprocess.run([sys.executable, "example.py"], check=True, capture_output=True)
        elif language == "console":
            for example in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                command, *shown = example.splitlines()
                run_command(command, shown)
    for target in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_table_of_defaults_is_true(learner):
    text = (ROOT / "docs/learners.md").read_text(encoding="utf-8").partition("\n## ")[0]
    rows = dict(re.findall(r"^\| `([a-z-]+)` \|.*?\|(.*)\|$", text, re.MULTILINE))
    row = rows[learner].replace("those of `q-learning`", rows["q-learning"])
    run = Run(learner=learner)
    listed = re.findall(r"`([a-z-]+)` ?([\w.]*)", row)
    shown = {option.name: option.show(run.settings[option.name]) for option in run.spec.options}
    assert [name for name, _ in listed] == [option.name for option in run.learner.options]
    for name, value in listed:
        assert not value or shown[name] == value
