"""Run a program, follow its output, and leave none of its descendants alive."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from cco_action.errors import CcoError
from cco_action.execution import descendants
from cco_action.execution.logs import LogFollower
from cco_action.execution.memory import bytes_used_by
from cco_action.execution.sandbox.access import FOR_TESTS, Access
from cco_action.git.process import user_environment
from cco_action.report.progress import Progress
from cco_action.text import encode

_POLL_SECONDS = 0.1
_MOST_WAITS_FOR_A_REPORT = 10
_SECONDS_TO_REPORT = 3
_COULD_NOT_START = 127  # the status that a shell gives


class Interrupted(CcoError):
    """A signal asked cco to stop."""

    def __init__(self) -> None:
        super().__init__("interrupted", "The run was interrupted.", "Start it again.")


class ProgramEnd(NamedTuple):
    """How a program ended."""

    status: int | None  # None when it ran out of time, or was stopped
    seconds: float


class ProgramStart(NamedTuple):
    """The command line and the environment with which a program is really started."""

    argv: Sequence[str]
    variables: Mapping[str, str]


def plain_launch(argv: Sequence[str], variables: Mapping[str, str], access: Access) -> ProgramStart:
    """Start a program as it is, with the user's whole environment and rights."""
    return ProgramStart(argv, {**user_environment(), **variables})


def status_text(status: int) -> str:
    if status < 0:
        return f"signal {-status}"
    return f"status {status}"


def require_supported_system() -> None:
    if sys.platform not in ("linux", "darwin"):
        raise CcoError(
            "unsupported_platform",
            f"This command works on Linux and macOS, not on {sys.platform}.",
            "On Windows, use WSL.",
        )


def _stop_signals() -> list[signal.Signals]:
    """The signals that stop a run. Not a constant: this module must load on Windows, which has no SIGHUP."""
    signals = [signal.SIGINT, signal.SIGTERM]
    is_under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    if not is_under_nohup:
        signals.append(signal.SIGHUP)
    return signals


class Supervisor:
    """Runs programs in `folder`. In its `with` block, a signal is noted, and acted on at the next safe point."""

    def __init__(self, folder: str, progress: Progress) -> None:
        require_supported_system()
        self.folder = folder
        self.progress = progress
        self.mark = os.urandom(12).hex()
        self.on_start: Callable[[psutil.Process], None] | None = None
        # A private clone puts each program in its sandbox here. It is given only the variables that cco sets.
        self.launch: Callable[[Sequence[str], Mapping[str, str], Access], ProgramStart] = plain_launch
        self.is_interrupted = False

    def __enter__(self) -> "Supervisor":
        descendants.adopt_orphans()
        self._old_handlers = {number: signal.signal(number, self._on_signal) for number in _stop_signals()}
        return self

    def __exit__(self, *error: object) -> None:
        self.progress.clear()
        for number, handler in self._old_handlers.items():
            signal.signal(number, handler)

    def _on_signal(self, *_: object) -> None:
        self.is_interrupted = True

    def stop_if_interrupted(self) -> None:
        if self.is_interrupted:
            raise Interrupted

    @contextlib.contextmanager
    def undisturbed(self) -> Iterator[None]:
        """Hold signals back. Ctrl-C reaches git as well as cco, and git inherits the block."""
        old_mask = signal.pthread_sigmask(signal.SIG_BLOCK, _stop_signals())
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, old_mask)

    def run(
        self,
        argv: Sequence[str],
        timeout: float,
        stdout: Path,
        stderr: Path,
        stdin: Path | None = None,
        env: Mapping[str, str] | None = None,
        on_line: Callable[[Path, str], None] | None = None,
        access: Access = FOR_TESTS,
        should_stop: Callable[[], bool] = lambda: False,
        interrupts_first: bool = False,
    ) -> ProgramEnd:
        """Run a program to its end. Output goes straight to files, so no pipe can fill up or be held open.

        With `interrupts_first`, a program that is stopped gets a Ctrl-C and a moment to write its report.
        """
        self.stop_if_interrupted()
        started = time.monotonic()
        bystanders = descendants.current()
        # OpenCode, for one, trusts PWD over its real folder.
        variables = {"PWD": self.folder, descendants.MARK: self.mark, **(env or {})}
        process = self._start(self.launch(argv, variables, access), stdin, stdout, stderr)
        if not process:
            return ProgramEnd(_COULD_NOT_START, 0.0)
        followers = []
        try:
            if on_line:
                followers = [LogFollower(stdout, on_line), LogFollower(stderr, on_line)]
            status = self._wait(process, started + timeout, followers, should_stop)
            if status is None and interrupts_first and not self.is_interrupted:
                _interrupt_and_wait(process, descendants.current() - bystanders)
        finally:
            descendants.end_all(lambda: descendants.left_by(process.pid, self.mark) - bystanders)
            process.poll()
            for follower in followers:
                follower.close()
        self.stop_if_interrupted()
        return ProgramEnd(status, round(time.monotonic() - started, 2))

    def _start(
        self, launch: ProgramStart, stdin: Path | None, stdout: Path, stderr: Path
    ) -> "subprocess.Popen[bytes] | None":
        """Start the program, or write the reason to `stderr` and return None."""
        with open(stdin or os.devnull, "rb") as source, stdout.open("ab") as out, stderr.open("ab") as err:
            try:
                return subprocess.Popen(
                    launch.argv,
                    cwd=self.folder,
                    env=launch.variables,
                    stdin=source,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                err.write(encode(f"{launch.argv[0]} could not be started: {error}\n"))
                return None

    def _wait(
        self,
        process: "subprocess.Popen[bytes]",
        deadline: float,
        followers: list[LogFollower],
        should_stop: Callable[[], bool],
    ) -> int | None:
        """The exit status, or None if the deadline or a signal came first."""
        if self.on_start:
            self.on_start(psutil.Process(process.pid))
        # In a thread, since `wait` with a time limit would poll, and be late.
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        while waiter.is_alive():
            if self.is_interrupted or time.monotonic() >= deadline or should_stop():
                return None
            waiter.join(_POLL_SECONDS)
            for follower in followers:
                follower.poll()
            self.progress.tick()
        return process.returncode


def _interrupt_and_wait(process: "subprocess.Popen[bytes]", family: set[psutil.Process]) -> None:
    """A test that ate gigabytes takes long to give them back, so it gets more time while its memory shrinks."""
    used = bytes_used_by(family)
    descendants.interrupt(family)
    for _ in range(_MOST_WAITS_FOR_A_REPORT):
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_REPORT)
            return
        used, before = bytes_used_by(family), used
        if used >= before:
            return
