"""What it costs a person that cco reads each of their commits for an agent's mark."""

import tempfile
from pathlib import Path

from benchmarks.measure import Timing, WrongVerdict
from benchmarks.repository import Commit
from benchmarks.tables import Table, duration, ratio
from benchmarks.tools import POLICY, TOOLS, baseline_of
from benchmarks.workloads import VIOLATION, Case, modules, start

COMMITS, FILES, MAX_RATIO = 1_000, 10, 1.6
BRANCH = "topic"
UNMARKED = "Add modules\n\nSigned-off-by: Bench <bench@example.org>\n"
MARKED = "Add a token\n\nCo-authored-by: Claude <noreply@anthropic.com>\n"


def _measure(root: Path, rounds: int) -> Timing:
    repository = start(root, POLICY, bare=True)
    history = (
        Commit(BRANCH, modules("app", FILES, first=n * FILES), message=UNMARKED) for n in range(COMMITS)
    )
    case = Case(repository, "pre-receive", repository.receive(history), None)
    cco, baseline = TOOLS["cco"](case), baseline_of(case)
    assert cco
    baseline.passed()  # fills the page cache
    cco.passed()  # fills cco's own
    timing = Timing.of([(cco.passed().seconds, baseline.passed().seconds) for _ in range(rounds)])

    (tip,) = case.tips.values()
    marked = repository.receive([Commit(BRANCH, [(VIOLATION, "x\n")], starts_at=tip, message=MARKED)])
    again = TOOLS["cco"](Case(repository, "pre-receive", marked, None))
    if not (again and again.refuses(VIOLATION)):
        raise WrongVerdict(f"cco accepted {VIOLATION} in a marked commit")
    return timing


def table(rounds: int) -> Table:
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        timing = _measure(Path(root), rounds)
    title = f"A person's push of {COMMITS:,} unmarked commits"
    misses = []
    if timing.ratio > MAX_RATIO:
        misses.append(f"{title}: {timing.ratio:.2f} times the baseline is over the target of {MAX_RATIO}")
    row = [title, duration(timing.seconds), duration(timing.baseline_seconds), ratio(timing)]
    return Table(["Workload", "Time", "Baseline", "Times the baseline (range)"], [row], 1, misses)
