"""Wall time and peak memory of one command."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import psutil

from benchmarks.repository import Repository

RSS_UNIT = 1 if sys.platform == "darwin" else 1024
# Linux starts a child's peak at its parent's size, so a parent far smaller than this process reads it.
_PEAK_READER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    file.write(str(usage.ru_maxrss))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class WrongVerdict(Exception):
    """A command's figures are void because it did not do the job."""


class OverLimit(Exception):
    """A command was stopped at its time limit."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    baseline_seconds: float
    ratio: float
    ratio_range: tuple[float, float]
    rounds: int

    @classmethod
    def of(cls, pairs: Sequence[tuple[float, float]]) -> "Timing":
        """From each round's time and that of its baseline."""
        own, baseline = zip(*pairs, strict=True)
        ratios = [a / b for a, b in pairs]
        return cls(median(own), median(baseline), median(ratios), (min(ratios), max(ratios)), len(pairs))


@dataclass
class Outcome:
    seconds: float = 0
    status: int = 0
    output: str = ""


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    repository: Repository
    stdin: str = ""

    def run(self, limit: float | None = None) -> Outcome:
        with self._started(self.argv, limit) as (_, outcome):
            return outcome

    def passed(self, limit: float | None = None) -> Outcome:
        return self._insist(self.run(limit))

    def refuses(self, path: str) -> bool:
        """Whether it refuses and names the path. Anything but that or a pass is an error."""
        outcome = self.run()
        if outcome.status == 1 and path in outcome.output:
            return True
        self._insist(outcome)
        return False

    def peak_megabytes(self) -> float:
        """The most resident memory that the command and its children held at once.

        Sampling can miss a brief peak, so the kernel's exact peak of the largest process is the lower bound.
        """
        peak = 0
        with tempfile.NamedTemporaryFile() as largest:
            argv = [sys.executable, "-I", "-S", "-c", _PEAK_READER, largest.name, *self.argv]
            with self._started(argv, None) as (process, outcome):
                reader = psutil.Process(process.pid)
                while process.poll() is None:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        peak = max(peak, sum(p.memory_info().rss for p in reader.children(recursive=True)))
                    time.sleep(0.002)
            self._insist(outcome)
            return max(peak, int(largest.read()) * RSS_UNIT) / 1e6

    def _insist(self, outcome: Outcome) -> Outcome:
        if outcome.status:
            raise WrongVerdict(f"{self.argv[0]} exited {outcome.status}\n{outcome.output[-2000:]}")
        return outcome

    @contextlib.contextmanager
    def _started(
        self, argv: Sequence[str], limit: float | None
    ) -> Iterator[tuple["subprocess.Popen[bytes]", Outcome]]:
        """Leaving the block waits for the process and fills in the outcome."""
        outcome, where = Outcome(), self.repository
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output:
            stdin.write(self.stdin.encode())
            stdin.seek(0)
            begin = time.perf_counter()
            process = subprocess.Popen(
                argv,
                cwd=where.path,
                env=where.env,
                stdin=stdin,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            # wait(timeout) polls, which would round the times up.
            timer = threading.Timer(limit or 0, _stop, [process])
            try:
                if limit:
                    timer.start()
                yield process, outcome
                outcome.status = process.wait()
                outcome.seconds = time.perf_counter() - begin
            finally:
                timer.cancel()
                _stop(process)
                process.wait()
            if limit and outcome.seconds >= limit:
                raise OverLimit
            output.seek(0)
            outcome.output = output.read().decode(errors="replace")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
