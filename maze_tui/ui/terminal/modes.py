"""What we change in a POSIX terminal, and how it is put back."""

import copy
import os
import termios
import tty
from contextlib import suppress

STDIN, STDOUT = 0, 1
# The alternate screen, no cursor, no wrapping, and pasted text marked as such.
ENTER = b"\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"
# It erases first, because GNU screen and mosh have no other screen to go back to.
LEAVE = b"\x1b[m\x1b[H\x1b[J\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l"


class Modes:
    """The terminal's termios modes, as they were found."""

    def __init__(self) -> None:
        self._found = termios.tcgetattr(STDIN)

    def take_keys(self) -> bool:
        """Get each key at once and unechoed, ctrl+c too. Return False if the terminal has gone."""
        modes = copy.deepcopy(self._found)
        modes[tty.IFLAG] &= ~(termios.IXON | termios.IXOFF | termios.ICRNL | termios.INLCR)
        modes[tty.OFLAG] &= ~termios.ONLCR  # a line feed keeps its column
        modes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
        modes[tty.CC][termios.VMIN], modes[tty.CC][termios.VTIME] = 1, 0
        try:
            termios.tcsetattr(STDIN, termios.TCSANOW, modes)
        except termios.error:
            return False
        return True

    def restore(self) -> None:
        with suppress(termios.error):
            termios.tcflush(STDIN, termios.TCIFLUSH)
            termios.tcsetattr(STDIN, termios.TCSANOW, self._found)


def in_background() -> bool:
    try:
        return os.tcgetpgrp(STDIN) != os.getpgrp()
    except OSError:  # not our controlling terminal, so there is no job control
        return False
