"""Run a program, follow its output, and leave none of its descendants alive."""

import contextlib
import ctypes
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

MARK = "CCO_RUN_ID"  # in the environment of all that a run starts
_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 2
_MAX_LINE = 4 * 1024 * 1024


class Interrupted(CcoError):
    def __init__(self) -> None:
        super().__init__("interrupted", "The run was interrupted.", "Start it again.")


class Ended(NamedTuple):
    status: int | None  # None when it ran out of time
    seconds: float


def status_text(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"status {status}"


def require_supported_system() -> None:
    if sys.platform not in ("linux", "darwin"):
        raise CcoError(
            "unsupported_platform",
            f"This command works on Linux and macOS, not on {sys.platform}.",
            "On Windows, use WSL.",
        )


class Supervisor:
    """In its `with` block, a signal is noted and acted on at the next safe point."""

    def __init__(self, folder: str, progress: Progress) -> None:
        require_supported_system()
        self.folder = folder
        self.progress = progress
        self.mark = os.urandom(12).hex()
        self.on_start: Callable[[psutil.Process], None] | None = None
        self.is_interrupted = False

    def __enter__(self) -> "Supervisor":
        if sys.platform == "linux":  # orphans then become our children, however they left the process group
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
        self._handlers = {
            name: signal.signal(getattr(signal, name), self._note)
            for name in _SIGNALS
            if not (under_nohup and name == "SIGHUP")
        }
        return self

    def __exit__(self, *error: object) -> None:
        self.progress.clear()
        for name, handler in self._handlers.items():
            signal.signal(getattr(signal, name), handler)

    def _note(self, *_: object) -> None:
        self.is_interrupted = True

    def stop_if_interrupted(self) -> None:
        if self.is_interrupted:
            raise Interrupted

    @contextlib.contextmanager
    def undisturbed(self) -> Iterator[None]:
        """Ctrl-C reaches git as well as cco; blocking it here blocks it for those children too."""
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [getattr(signal, name) for name in _SIGNALS])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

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
        started, earlier = time.monotonic(), set(psutil.Process().children(recursive=True))
        variables = {**user_environment(), "PWD": self.folder, MARK: self.mark, **(env or {})}
        with open(stdin or os.devnull, "rb") as source, stdout.open("ab") as out, stderr.open("ab") as err:
            try:
                process = subprocess.Popen(
                    argv,
                    cwd=self.folder,
                    env=variables,
                    stdin=source,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                err.write(f"{argv[0]} could not be started: {error}\n".encode(errors="replace"))
                return Ended(127, 0.0)
        with contextlib.ExitStack() as stack:
            followers = [stack.enter_context(_following(log, on_line)) for log in (stdout, stderr) if on_line]
            try:
                if self.on_start:
                    self.on_start(psutil.Process(process.pid))
                while (
                    process.returncode is None
                    and not self.is_interrupted
                    and time.monotonic() - started < timeout
                ):
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(0.1)
                    for follow in followers:
                        follow()
                    self.progress.tick()
                status = process.returncode
            finally:
                end_all(
                    lambda: {*psutil.Process().children(recursive=True), *self._strays(process.pid)} - earlier
                )
                process.poll()
        self.stop_if_interrupted()
        return Ended(status, round(time.monotonic() - started, 2))

    def _strays(self, group: int) -> set[psutil.Process]:
        """macOS has no subreaper, so orphans are found by their process group or their environment."""
        if sys.platform == "linux":
            return set()
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGTERM)
        return marked(self.mark)


@contextlib.contextmanager
def _following(log: Path, on_line: Callable[[Path, str], None]) -> Iterator[Callable[[], None]]:
    rest = b""

    def follow(is_last: bool = False) -> None:
        nonlocal rest
        *lines, rest = (rest[-_MAX_LINE:] + file.read(_MAX_LINE) + b"\n" * is_last).split(b"\n")
        for line in filter(None, lines[-200:]):  # a flood stays in the log
            on_line(log, line.decode(errors="replace").rstrip())

    with log.open("rb") as file:
        yield follow
        follow(is_last=True)


def marked(mark: str) -> set[psutil.Process]:
    found = (
        each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get(MARK) == mark
    )
    return {each for each in found if each.pid != os.getpid() and is_alive(each)}


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def end_all(find: Callable[[], set[psutil.Process]]) -> None:
    """BranchRequest first, then kill. A process may fork at any moment, so look again until a look finds nothing."""
    started = time.monotonic()
    asked: set[psutil.Process] = set()
    while found := find():
        waited = time.monotonic() - started
        for process in found:
            with contextlib.suppress(psutil.Error):
                if waited > _GRACE_SECONDS:
                    process.kill()
                elif process not in asked:
                    process.terminate()
            with contextlib.suppress(ChildProcessError):
                os.waitpid(process.pid, os.WNOHANG)
        if waited > 10 * _GRACE_SECONDS:
            pids = ", ".join(str(process.pid) for process in found)
            raise CcoError(
                "executor_failed", f"The processes {pids} could not be ended.", "End them yourself."
            )
        asked |= found
        time.sleep(0.01)
