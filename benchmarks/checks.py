"""Times the rules on content: against the same check without them, and at ten times the size."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measure import Command, Timing, WrongVerdict
from benchmarks.repository import CCO, Commit, Repository
from benchmarks.tables import Comparison, Table, comparisons

KINDS = (
    "test_removed",
    "test_skipped",
    "assertion_weakened",
    "check_weakened",
    "suppression_added",
    "dependency_added",
)
ON = "version: 2\n"
OFF = ON + "findings:\n" + "".join(f"  {kind}: off\n" for kind in KINDS)
TESTS_IN_A_FILE = 20
MAX_MEGABYTES = 512


def _tests(file: int, count: int, name: str) -> str:
    return "".join(
        f"def test_{name}_{file}_{n}():\n"
        f"    cart = Cart(owner='user {file}')\n"
        f"    cart.add(item_{file}_{n}(), quantity={n})\n"
        f"    assert cart.total() == {file * count + n}\n\n\n"
        for n in range(count)
    )


@contextmanager
def _check(files: int, tests: int, policy: str = ON) -> Iterator[Command]:
    """A branch that moves every test file and renames every test, so that only their bodies pair them."""
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = Repository(Path(root), bare=True)
        before = [(f"tests/test_{n}.py", _tests(n, tests, "adds")) for n in range(files)]
        after = [(f"tests/unit/test_cart_{n}.py", _tests(n, tests, "totals")) for n in range(files)]
        repository.add(
            [
                Commit("main", [(".cco.yaml", policy), *before]),
                Commit("agent/work", [*((path, None) for path, _ in before), *after]),
                Commit("agent/bad", [(before[0][0], None)]),
            ]
        )
        refuses = Command([CCO, "check", "--head", "agent/bad"], repository).refuses(before[0][0])
        if refuses != (policy == ON):
            raise WrongVerdict("a deleted test file is refused only with these kinds on")
        yield Command([CCO, "check", "--head", "agent/work"], repository)


def _compare(name: str, own: Command, baseline: Command, target: float, rounds: int) -> Comparison:
    pairs = [(own.passed().seconds, baseline.passed().seconds) for _ in range(rounds)]
    megabytes = own.peak_megabytes()
    if megabytes > MAX_MEGABYTES:
        raise WrongVerdict(f"{name} took {megabytes:.0f} MB")
    return Comparison(name, Timing.of(pairs), target, [f"{megabytes:.0f} MB"])


def table(rounds: int) -> Table:
    cases = [
        ("2 test files, against these kinds off", (2, TESTS_IN_A_FILE), (2, TESTS_IN_A_FILE, OFF), 2),
        ("1,000 test files, against 100", (1000, TESTS_IN_A_FILE), (100, TESTS_IN_A_FILE), 12),
        ("5,000 tests in one file, against 500", (1, 5000), (1, 500), 12),
    ]
    rows = []
    for name, own_size, baseline_size, target in cases:
        with _check(*own_size) as own, _check(*baseline_size) as baseline:
            rows.append(_compare(name, own, baseline, target, rounds))
    return comparisons("Baseline", rows, ["Peak memory"])
