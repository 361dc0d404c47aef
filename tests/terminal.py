"""The real program on a real pty, read through a terminal emulator."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import pyte

PROGRAM = [sys.executable, "-m", "maze_tui"]
TIMEOUT = int(os.environ.get("PTY_TIMEOUT", 30))  # seconds


class Screen(pyte.Screen):
    """Adds what pyte lacks: dim (kept as italics), the alternate screen, and wide shapes."""

    def __init__(self, columns, lines, reply=None, has_alternate=True, wide=""):
        super().__init__(columns, lines)
        self.write_process_input = reply
        self.has_alternate, self.wide = has_alternate, wide
        self.shell_screen = None

    def select_graphic_rendition(self, *codes, **options):
        codes, translated = iter(codes), []
        for code in codes:
            if code in (38, 48):
                translated += [code, next(codes), next(codes)]
            else:
                translated += {2: [3], 22: [22, 23]}.get(code, [code])
        super().select_graphic_rendition(*translated)

    def draw(self, text):
        super().draw("".join(c + " " * (c in self.wide) for c in text) if self.wide else text)

    def set_mode(self, *modes, **options):
        if 1049 in modes and self.has_alternate:
            self.shell_screen = (dict(self.buffer), self.cursor.x, self.cursor.y)
            self.buffer.clear()
        super().set_mode(*modes, **options)

    def reset_mode(self, *modes, **options):
        if 1049 in modes and self.shell_screen:
            lines, self.cursor.x, self.cursor.y = self.shell_screen
            self.buffer.clear()
            self.buffer.update(lines)
            self.shell_screen = None
        super().reset_mode(*modes, **options)


class Terminal:
    """`rate` puts an endless buffer, drained at that many bytes a second, before the screen."""

    def __init__(self, *arguments, command=PROGRAM, size=(80, 24), env=None, **link):
        self.answers, self.rate = link.get("answers", True), link.get("rate")
        self.received, self.buffered = bytearray(), bytearray()
        self.screen = Screen(*size, self._reply, **link.get("screen", {}))
        self.stream = pyte.ByteStream(self.screen)
        self.master, self.slave = os.openpty()
        self.resize(*size)
        self.modes_before = termios.tcgetattr(self.slave)
        inherited = {
            k: v
            for k, v in os.environ.items()
            if k not in ("NO_COLOR", "COLORTERM", "COLUMNS", "LINES", "LC_ALL")
        }
        self.started = self.drained_at = self.read_at = time.perf_counter()
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {}),
            start_new_session=True,
            preexec_fn=link.get("prepare", take_terminal),
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self.hang_up()

    def _reply(self, text):
        if self.answers:
            self.send(text)

    def send(self, keys):
        os.write(self.master, keys.encode() if isinstance(keys, str) else keys)

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))

    def hang_up(self):
        for name in "master", "slave":
            if (fd := vars(self).pop(name, None)) is not None:
                os.close(fd)

    def pump(self, timeout=0.01):
        if select.select([self.master], [], [], timeout)[0]:
            with suppress(OSError):
                data = os.read(self.master, 65536)
                self.received += data
                self.buffered += data
        self.read_at = now = time.perf_counter()
        allowed = (
            len(self.buffered) if self.rate is None else int((now - self.drained_at) * self.rate)
        )
        if allowed or not self.rate:
            self.drained_at = now
            self.stream.feed(bytes(self.buffered[:allowed]))
            del self.buffered[:allowed]

    def watch(self, seconds):
        """Returns how many bytes the program sent meanwhile."""
        before, end = len(self.received), time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.pump(min(left, 0.01))
        return len(self.received) - before

    @property
    def lines(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return ["".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    def wait_for(self, wanted, timeout=TIMEOUT):
        """`wanted` is text or a function. Returns when the bytes that met it were read."""
        deadline = time.perf_counter() + timeout
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.perf_counter() < deadline, f"never saw {wanted!r} in:\n{self.text}"
            if self.process.poll() is not None:  # only what it has already sent can still come
                deadline = min(deadline, time.perf_counter() + 1)
            self.pump()
        return self.read_at

    def press(self, keys, until):
        self.send(keys)
        return self.wait_for(until)

    def wait_until_quiet(self):
        self.wait_for(lambda: self.watch(0.3) == 0)

    def wait_for_exit(self):
        self.wait_for(lambda: self.process.poll() is not None)
        self.watch(0.05)
        return self.process.returncode

    def unread_input(self):
        """What the shell would find typed."""
        modes = termios.tcgetattr(self.slave)
        modes[3] &= ~termios.ICANON
        termios.tcsetattr(self.slave, termios.TCSANOW, modes)
        return os.read(self.slave, 4096) if select.select([self.slave], [], [], 0.1)[0] else b""

    def is_as_found(self):
        screen = self.screen
        return (
            termios.tcgetattr(self.slave) == self.modes_before
            and os.get_blocking(self.slave)
            and screen.shell_screen is None
            and screen.mode == pyte.Screen(1, 1).mode
            and not screen.cursor.hidden
            and screen.cursor.attrs == screen.default_char
        )


def tuned(settings):
    """The program, with some of its waits changed."""
    imports = "from maze_tui.ui.terminal import driver, flow_control, watchdog"
    start = "from maze_tui.cli.main import main; raise SystemExit(main())"
    return [sys.executable, "-c", f"{imports}; {settings}; {start}"]


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


def process_stat(pid):
    """The fields of /proc/PID/stat from the state on, or None once it has ended."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return None if fields[0] == "Z" else fields
    return None


def cpu_seconds(pid):
    return sum(map(int, process_stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def wake_ups(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"^voluntary_ctxt_switches:\s*(\d+)", status, re.MULTILINE)[1])


def descendants(pid):
    pids = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
    children = [each for each in pids if (stat := process_stat(each)) and int(stat[1]) == pid]
    return children + [each for child in children for each in descendants(child)]


def wait_until(condition, timeout=TIMEOUT):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
