"""The event loop's selector."""

import os
import selectors
from pathlib import Path

from maze_tui.ui.terminal.watchdog import Watchdog


def test_the_event_loop_can_wait_on_a_device_that_kqueue_and_epoll_refuse():
    with Watchdog(None, set) as selector, Path(os.devnull).open() as device:
        selector.register(device, selectors.EVENT_READ)
        assert len(selectors.SelectSelector.select(selector, 0)) == 1
