"""Wall time and peak memory of one command."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import psutil

from benchmarks.workloads import Case

RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class WrongVerdict(Exception):
    """A command's figures are void because it did not do the job."""


@contextlib.contextmanager
def started(argv: list[str], case: Case, status: int) -> Iterator["subprocess.Popen[bytes]"]:
    """Run a command as the case's hook, and insist on its exit status."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(case.stdin.encode())
        stdin.seek(0)
        where = case.repository
        with subprocess.Popen(
            argv, cwd=where.path, env=where.env, stdin=stdin, stdout=subprocess.DEVNULL, stderr=stderr
        ) as process:
            yield process
        if process.returncode != status:
            stderr.seek(0)
            said = stderr.read().decode(errors="replace")
            raise WrongVerdict(f"{argv[0]} exited {process.returncode}, not {status}\n{said}")


def seconds(argv: list[str], case: Case, status: int = 0) -> float:
    begin = time.perf_counter()
    with started(argv, case, status) as process:
        process.wait()
        return time.perf_counter() - begin


def peak_bytes(argv: list[str], case: Case) -> int:
    """The most resident memory that the command and its children held at once.

    Sampling can miss a brief peak, so the kernel's exact peak of the largest process is the lower bound.
    """
    peak = 0
    with started(argv, case, 0) as process:
        root = psutil.Process(process.pid)
        while True:
            finished, status, usage = os.wait4(process.pid, os.WNOHANG)
            if finished:
                process.returncode = os.waitstatus_to_exitcode(status)
                return max(peak, usage.ru_maxrss * RSS_UNIT)
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [root, *root.children(recursive=True)]))
            time.sleep(0.002)
