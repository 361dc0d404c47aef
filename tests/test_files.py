"""No file is lost to a mistyped name, and a failure to write is known before the work."""

import os
import subprocess
from pathlib import Path

import pytest

from maze_tui import Run, load_maze, load_run
from tests.helpers import cli, cli_json, needing, needs, refusal
from tests.terminal import PROGRAM

QUICK = "train --seed 7 --episodes 5"
ENDLESS = "--seed 1 --episodes 10000000"  # a refusal that came after the work would never come
WRITERS = [
    f"train {ENDLESS} --save",
    f"train {ENDLESS} --csv",
    needing("matplotlib", f"train {ENDLESS} --plot"),
    f"compare sarsa {ENDLESS} --csv",
    needing("matplotlib", f"compare sarsa {ENDLESS} --plot"),
]
PRECIOUS = {
    "a maze": b"1,0,1\n1,0,1\n",
    "a script": b"import matplotlib  # Matplotlib\n",
    "a photo": b"\x89PNG\r\n\x1a\n" + bytes(100),
    "a thesis": b"%PDF-1.4 on Matplotlib",
}


@pytest.mark.parametrize("writer", WRITERS)
def test_what_is_not_ours_is_never_overwritten(writer):
    cli(f"{QUICK} --save other")
    for contents in *PRECIOUS.values(), Path("other").read_bytes():
        Path("it.png").write_bytes(contents)
        assert "--force" in refusal(f"{writer} it.png")
        assert Path("it.png").read_bytes() == contents


def test_force_overwrites():
    for name in "run", "table":
        Path(name).write_text("S.G")
    assert cli(f"{QUICK} --save run --csv table --force").status == 0
    assert load_run("run").episodes == 5 and Path("table").read_text().count("\n") == 6


@pytest.mark.parametrize(
    "output",
    ["--csv a.csv", *(needing("matplotlib", f"--plot a.{kind}") for kind in ("png", "svg", "pdf"))],
)
def test_a_new_table_or_figure_replaces_an_old_one(output):
    assert cli(f"train --seed 1 --episodes 50 {output}").status == 0
    before = Path(output.split()[1]).read_bytes()
    assert cli(f"{QUICK} {output}").status == 0
    assert Path(output.split()[1]).read_bytes() != before


@needs("matplotlib")
def test_a_table_and_a_figure_do_not_replace_each_other():
    cli(f"{QUICK} --csv table.svg --plot figure.svg")
    assert "--force" in refusal(f"{QUICK} --plot table.svg")
    assert "--force" in refusal(f"{QUICK} --csv figure.svg")


def test_the_same_run_replaces_itself_if_it_goes_as_far():
    for count in "--episodes 5", "--episodes 5", "--episodes 9", "", "":
        episodes = cli_json(f"train --seed 7 {count} --save run")["episodes"]
        assert load_run("run").episodes == episodes
    assert "further on" in refusal(f"{QUICK} --save run")
    assert "holds something else" in refusal("train --seed 7 --eta 0.2 --save run")
    assert load_run("run").episodes == 4216


def test_a_run_that_turns_out_to_stop_sooner_leaves_the_file():
    cli("train --seed 7 --episodes 4300 --save run")
    ran = cli("train --seed 7 --save run")
    assert ran.status == 2 and "further on" in ran.err and "4,216" in ran.out
    assert load_run("run").episodes == 4300


def test_a_resumed_run_may_be_forked_into_its_own_file():
    cli(f"{QUICK} --save run")
    cli_json("train --resume run --save run --alpha 0.2 --episodes 8")
    assert (load_run("run").episodes, load_run("run").settings["eta"]) == (8, 0.2)


@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("name", ["/dev/stdout", "log"])
def test_a_table_sent_to_stdout_erases_nothing(mode, name):
    with Path("log").open(mode) as log:
        print("earlier", file=log, flush=True)
        subprocess.run([*PROGRAM, *QUICK.split(), "--csv", name], stdout=log, check=True)
    earlier, heading, *rest = Path("log").read_text().splitlines(keepends=True)
    assert (earlier, heading) == ("earlier\n", "episode,steps,return,change\n")
    assert "".join(rest[5:]) == cli(QUICK).out


def test_a_descriptor_from_the_shell_is_added_to():
    with Path("log").open("a") as log:
        print("earlier", file=log, flush=True)
        assert cli(f"{QUICK} --csv /dev/fd/{log.fileno()}").status == 0
    assert Path("log").read_text().startswith("earlier\nepisode,steps")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_in_a_read_only_folder_is_refused_before_the_work(writer, monkeypatch):
    Path("shut").mkdir()
    Path("shut/it.png").touch()
    Path("shut").chmod(0o555)
    if os.access("shut", os.W_OK):  # root may write anywhere

        def refuse(path, exist_ok):
            raise PermissionError(13, "Permission denied")

        monkeypatch.setattr(Path, "touch", refuse)
    assert "no new file can be made in the folder shut" in refusal(f"{writer} shut/it.png")


@pytest.mark.parametrize("command", [*WRITERS, "train --resume", "train --maze"])
def test_a_loop_of_links_gets_one_line(command):
    Path("loop.png").symlink_to("loop.png")
    assert "loop.png" in refusal(f"{command} loop.png")


def test_a_link_is_followed_and_kept():
    Path("link").symlink_to("run")
    cli(f"{QUICK} --save link")
    assert Path("link").is_symlink() and isinstance(load_run("run"), Run)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
@pytest.mark.parametrize(
    "command", [f"{QUICK} --save", f"{QUICK} --csv", "compare sarsa --seeds 1 --episodes 5 --csv"]
)
def test_a_failed_write_keeps_the_result_and_fails_the_command(command):
    ran = cli(f"{command} /dev/full")
    assert ran.status == 2 and "No space left" in ran.err and "5 episodes" in ran.out


@needs("matplotlib")
def test_a_figure_that_matplotlib_drew_for_the_user_is_not_ours():
    from matplotlib.figure import Figure

    for name in "mine.png", "mine.svg", "mine.pdf":
        Figure().savefig(name)
        assert "--force" in refusal(f"{QUICK} --plot {name}")


@needs("matplotlib")
@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_nor_is_one_of_ours_once_it_has_been_edited(name):
    cli(f"{QUICK} --plot {name}")
    if name == "a.png":
        from PIL import Image

        Image.open(name).verify()  # which checks each chunk's checksum
    Path(name).write_bytes(Path(name).read_bytes() + b"\n")
    assert "--force" in refusal(f"{QUICK} --plot {name}")


@pytest.mark.parametrize(
    "command", [QUICK, "compare sarsa q-learning:eta=0.5,epsilon=0.2 --seeds 1"]
)
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", ",note\n"),
        lambda text: text + "total,,,\n",
        lambda text: text[:-1] + "a note\n",
        lambda text: "episode,steps,return,change\n2,5,-5,0\n",
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "episode,steps,return\n1,5,-5\n",
        lambda text: "episode,steps,return,change\n1,5,-5.0,0.0\n",
    ],
    ids=[
        "a column",
        "a row",
        "a note",
        "a row less",
        "a spreadsheet",
        "a shorter heading",
        "other numbers",
    ],
)
def test_only_a_csv_that_is_as_we_wrote_it_is_replaced(command, edit):
    cli(f"{command} --csv it.csv")
    assert cli(f"{QUICK} --csv it.csv").status == 0
    cli(f"{command} --csv it.csv")
    Path("it.csv").write_bytes(edit(Path("it.csv").read_text()).encode())
    assert "--force" in refusal(f"{command} --csv it.csv")


def test_out_replaces_another_file_only_by_force():
    Path("mine.txt").write_text("S.G\n")
    assert "--force" in refusal("maze book --out mine.txt")
    assert "named twice" in refusal("maze mine.txt --slip 0.5 --out mine.txt --force")
    assert Path("mine.txt").read_text() == "S.G\n"
    assert cli("maze book --out mine.txt --force").status == 0
    assert cli("maze book --out mine.txt").status == 0
    assert load_maze("mine.txt") == load_maze("book")
