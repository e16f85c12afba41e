"""Run a program, follow its output, and leave none of its descendants alive."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from cco_action.errors import CcoError
from cco_action.git.process import user_environment
from cco_action.report.progress import Progress
from cco_action.runner import descendants
from cco_action.runner.logs import Follower
from cco_action.text import encode

_POLL_SECONDS = 0.1
_COULD_NOT_START = 127  # the status that a shell gives


class Interrupted(CcoError):
    def __init__(self) -> None:
        super().__init__("interrupted", "The run was interrupted.", "Start it again.")


class Ended(NamedTuple):
    status: int | None  # None when it ran out of time
    seconds: float


class Launch(NamedTuple):
    argv: Sequence[str]
    variables: Mapping[str, str]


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
    """Not a constant, because this module must load on Windows, which has no SIGHUP."""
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
        # An isolated run puts each program in its sandbox here.
        self.launch: Callable[[Sequence[str], Mapping[str, str]], Launch] = Launch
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
    ) -> Ended:
        """Output goes straight to files, so no pipe can fill up or be held open."""
        self.stop_if_interrupted()
        started = time.monotonic()
        bystanders = descendants.current()
        process = self._start(argv, stdin, stdout, stderr, env or {})
        if not process:
            return Ended(_COULD_NOT_START, 0.0)
        followers = []
        try:
            if on_line:
                followers = [Follower(stdout, on_line), Follower(stderr, on_line)]
            status = self._wait(process, started + timeout, followers)
        finally:
            descendants.end_all(lambda: descendants.left_by(process.pid, self.mark) - bystanders)
            process.poll()
            for follower in followers:
                follower.close()
        self.stop_if_interrupted()
        return Ended(status, round(time.monotonic() - started, 2))

    def _start(
        self, argv: Sequence[str], stdin: Path | None, stdout: Path, stderr: Path, env: Mapping[str, str]
    ) -> "subprocess.Popen[bytes] | None":
        """None if the program could not be started. The reason is then in `stderr`."""
        # OpenCode, for one, trusts PWD over its real folder.
        variables = {**user_environment(), "PWD": self.folder, descendants.MARK: self.mark, **env}
        launch = self.launch(argv, variables)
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
                err.write(encode(f"{argv[0]} could not be started: {error}\n"))
                return None

    def _wait(
        self, process: "subprocess.Popen[bytes]", deadline: float, followers: list[Follower]
    ) -> int | None:
        """The exit status, or None if the deadline or a signal came first."""
        if self.on_start:
            self.on_start(psutil.Process(process.pid))
        while process.returncode is None:
            if self.is_interrupted or time.monotonic() >= deadline:
                return None
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            for follower in followers:
                follower.poll()
            self.progress.tick()
        return process.returncode
