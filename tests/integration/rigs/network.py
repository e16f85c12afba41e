"""Cuts a test off from every network but its own loopback."""

import ctypes
import os
from contextlib import contextmanager

from .machine import program, set_up

CLONE_NEWNET = 0x40000000
LIBC = ctypes.CDLL(None, use_errno=True)  # os.unshare and os.setns need Python 3.12


def _check(status):
    if status:
        number = ctypes.get_errno()
        raise OSError(number, f"cannot change the network namespace: {os.strerror(number)}")


@contextmanager
def only_loopback():
    """Move this thread to a new network namespace. Threads and programs that it starts are in it too."""
    with open("/proc/thread-self/ns/net", "rb") as outside:
        _check(LIBC.unshare(CLONE_NEWNET))
        try:
            set_up(program("ip"), "link", "set", "lo", "up")
            yield
        finally:
            _check(LIBC.setns(outside.fileno(), CLONE_NEWNET))
