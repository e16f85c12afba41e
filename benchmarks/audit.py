"""Times `cco audit` beside git's listing of the same history."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Command, Timing, WrongVerdict
from benchmarks.repository import CCO, Commit, Repository
from benchmarks.tables import Comparison, Table, comparisons
from benchmarks.tools import POLICY
from benchmarks.workloads import BASE_FILES, VIOLATION, modules

TARGET = 3.0
FILES, REFUSED_EVERY = 5, 20
LOG = ["git", "log", "--first-parent", "-m", "--raw"]


def _history(merges: int) -> Iterator[Commit]:
    yield Commit("main", [*POLICY.items(), *modules("core", BASE_FILES)])
    for n in range(merges):
        files = list(modules("app", FILES, first=n * FILES))
        if n % REFUSED_EVERY == 0:
            files.append((VIOLATION, f"{n}\n"))
        yield Commit(f"agent/work-{n}", files)
        yield Commit("main", files, merges=f"agent/work-{n}")


def _measure(merges: int, rounds: int) -> Comparison:
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = Repository(Path(root), bare=False)
        repository.add(_history(merges))
        repository.drop_branches()
        repository.git(
            "checkout", "main", "--", *POLICY
        )  # the only file that an audit reads from the work tree
        audit = Command([CCO, "audit", "--last", str(merges), "--json"], repository)
        baseline = [Command([*LOG, f"-{merges}"], repository), Command([CCO, "--version"], repository)]
        changes = json.loads(audit.passed().output.splitlines()[-1])["changes"]  # after the progress
        found = [[finding["path"] for finding in change["findings"]] for change in reversed(changes)]
        if found != [[] if n % REFUSED_EVERY else [VIOLATION] for n in range(merges)]:
            raise WrongVerdict(f"the audit of {merges} merges did not find exactly the protected files")
        pairs = [(audit.passed().seconds, sum(c.passed().seconds for c in baseline)) for _ in range(rounds)]
        return Comparison(
            f"{merges:,} merges", Timing.of(pairs), TARGET, [f"{audit.peak_megabytes():.0f} MB"]
        )


def table(rounds: int) -> Table:
    rows = [_measure(1_000, rounds)]
    return comparisons("`git log` and start-up", rows, ["Peak memory"])
