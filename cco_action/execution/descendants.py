"""Find and end the processes that a run has started."""

import contextlib
import ctypes
import os
import signal
import sys
import time
from collections.abc import Callable

import psutil

from cco_action.errors import CcoError

MARK = "CCO_RUN_ID"  # in the environment of all that a run starts
_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 2  # between SIGTERM and SIGKILL
_GIVE_UP_SECONDS = 20


def adopt_orphans() -> None:
    """On Linux, make orphans children of cco, however they left their process group."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def current() -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True))


def left_by(process_group: int, mark: str) -> set[psutil.Process]:
    """The processes that a program may have left running.

    macOS cannot adopt orphans. There, they are reached through their process group or their environment.
    """
    if sys.platform == "linux":
        return current()
    with contextlib.suppress(OSError):
        os.killpg(process_group, signal.SIGTERM)
    return current() | marked(mark)


def marked(mark: str) -> set[psutil.Process]:
    """The live processes, other than this one, that have a run's mark in their environment."""
    found = set()
    for process in psutil.process_iter(["environ"]):
        environment = process.info["environ"] or {}
        if environment.get(MARK) == mark and process.pid != os.getpid() and is_alive(process):
            found.add(process)
    return found


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def interrupt(processes: set[psutil.Process]) -> None:
    """Send Ctrl-C to these processes, but not to the sandbox, which would take them all down at once."""
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.name() != "bwrap":
                process.send_signal(signal.SIGINT)


def end_all(find: Callable[[], set[psutil.Process]]) -> None:
    """End every process that `find` gives.

    SIGTERM first, then SIGKILL. A process may fork at any moment, so look again until none is found.
    """
    started = time.monotonic()
    terminated: set[psutil.Process] = set()
    while processes := find():
        waited = time.monotonic() - started
        for process in processes:
            with contextlib.suppress(psutil.Error):
                if waited > _GRACE_SECONDS:
                    process.kill()
                elif process not in terminated:
                    process.terminate()
            with contextlib.suppress(ChildProcessError):
                os.waitpid(process.pid, os.WNOHANG)  # else it would stay as a zombie
        if waited > _GIVE_UP_SECONDS:
            pids = ", ".join(str(process.pid) for process in processes)
            cause = f"The processes {pids} could not be ended."
            raise CcoError("executor_failed", cause, "End them yourself.")
        terminated |= processes
        time.sleep(0.01)
