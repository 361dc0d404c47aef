"""The program behind a real OpenSSH server on 127.0.0.1. Opt in with: pytest -m ssh"""

import getpass
import os
import re
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from maze_tui import load_run
from maze_tui.training.autosave import RUNS
from tests.helpers import ROOT
from tests.terminal import PROGRAM, Terminal, descendants, process_stat, wait_until

pytestmark = pytest.mark.ssh


@pytest.fixture
def ssh(tmp_path):
    """The server's process id, and the client's command line."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    assert sshd, "install openssh-server"
    for key in "host", "user":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # as root, sshd will not start without it
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": tmp_path / "host",
        "AuthorizedKeysFile": tmp_path / "user.pub",
        "AuthenticationMethods": "publickey",
        "PidFile": "none",
        "StrictModes": "no",
    }
    Path("config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    server = subprocess.Popen([sshd, "-D", "-E", tmp_path / "log", "-f", tmp_path / "config"])
    try:
        wait_until(lambda: Path("log").exists() and "listening" in Path("log").read_text())
        options = ["-F", "none", "-i", "user", "-p", str(port), "-o", "UserKnownHostsFile=known"]
        yield (
            server.pid,
            ["ssh", *options, "-o", "IdentityAgent=none", f"{getpass.getuser()}@127.0.0.1"],
        )
    finally:
        server.terminate()
        server.wait()


def remote(*arguments):
    state = f"XDG_STATE_HOME={os.environ['XDG_STATE_HOME']}"
    return shlex.join(["env", state, f"PYTHONPATH={ROOT}", "LANG=C.UTF-8", *PROGRAM, *arguments])


def test_watch_press_resize_and_kill_the_client(ssh):
    server, client = ssh
    with Terminal("-t", remote("--seed", "7"), command=client) as terminal:
        terminal.wait_for("move 3")
        terminal.press(" ", "paused")
        terminal.press("ew", "N(s,a)")
        terminal.resize(140, 45)
        terminal.wait_for(lambda: "q quit" in terminal.lines[44])
        terminal.press("wf", "training speeds up")
        terminal.wait_for(lambda: re.search(r"Episode (?!1 )\d", terminal.lines[0]))
        far_end = descendants(server)
        terminal.process.kill()
        wait_until(lambda: not any(map(process_stat, far_end)))
    assert far_end and load_run(RUNS.newest_first()[0]).episodes >= 1
    with Terminal("-t", remote("--resume", "--speed", "max"), command=client) as terminal:
        terminal.wait_for("Solved after 4,216")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
        assert terminal.is_as_found() and terminal.unread_input() == b""


def test_without_a_terminal_it_points_to_ssh_t(ssh):
    ran = subprocess.run([*ssh[1], remote("--seed", "7")], capture_output=True, text=True, input="")
    assert "ssh -t" in ran.stderr and "Solved after 4,216" in ran.stdout
