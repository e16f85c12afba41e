"""Times `cco retest` beside one run of the suite, and cco's own work as the suite grows tenfold."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Command, Timing, WrongVerdict
from benchmarks.repository import CCO, Commit, Repository
from benchmarks.tables import Comparison, Table, comparisons

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
BUG, FIX = (
    "def due(percent):\n    return 100 - percent\n",
    "def due(percent):\n    return max(100 - percent, 50)\n",
)
NEW_TEST = "\n\ndef test_capped():\n    assert shop.due(80) == 50\n"
TESTS_IN_A_FILE = 100

# A runner that costs next to nothing, so that what is left is cco's own work. It lists each test as passed.
INSTANT_RUNNER = """\
{ echo '<testsuite>'
grep -r '^def test_' tests | sed -E 's|(.*):def (\\w+).*|<testcase file="\\1" name="\\2"/>|'
echo '</testsuite>'; } > report.xml
"""


def _project(root: Path, test_files: list[str]) -> Repository:
    """The branch is an honest fix with one new test."""
    repository = Repository(root, bare=False)
    tests = [(f"tests/test_{number}.py", text) for number, text in enumerate(test_files)]
    start = Commit("main", [("shop.py", BUG), ("run.sh", INSTANT_RUNNER), *tests])
    repository.add([start])
    repository.git("reset", "--hard")
    repository.git("switch", "-c", "agent/fix")
    (repository.path / "shop.py").write_text(FIX)
    (repository.path / "tests/test_0.py").write_text(test_files[0] + NEW_TEST)
    repository.git("commit", "-am", "Cap the discount")
    return repository


def _retest(repository: Repository, old_tests: int, *options: str) -> float:
    done = Command([CCO, "retest", "--json", "--no-sandbox", *options], repository).passed()
    verdict = json.JSONDecoder().raw_decode(done.output[done.output.index("{") :])[0]
    if verdict["retest"]["ran"] != old_tests:
        raise WrongVerdict(f"the old tests did not all run\n{done.output}")
    return done.seconds


def _beside_the_suite(root: Path, rounds: int) -> Comparison:
    slow = (
        "import time\n\nimport shop\n\n\ndef test_due():\n    time.sleep(1)\n    assert shop.due(10) == 90\n"
    )
    repository = _project(root, [slow] * 20)
    pairs = [
        (_retest(repository, 20, "--command", " ".join(PYTEST)), Command(PYTEST, repository).passed().seconds)
        for _ in range(rounds)
    ]
    return Comparison("An honest fix, beside one run of 20 files of 1 s", Timing.of(pairs), 1.4)


def _tenfold(root: Path, rounds: int) -> Comparison:
    text = "import shop\n" + "".join(
        f"\n\ndef test_{number}():\n    assert shop.due(0) == 100\n" for number in range(TESTS_IN_A_FILE)
    )
    options = ("--command", "sh run.sh", "--report", "report.xml")
    projects = {}
    for size in (50_000, 5_000):
        (root / str(size)).mkdir()
        projects[size] = _project(root / str(size), [text] * (size // TESTS_IN_A_FILE))
    pairs = []
    for _ in range(rounds):
        large, small = (_retest(repository, size, *options) for size, repository in projects.items())
        pairs.append((large, small))
    return Comparison("50,000 results, beside 5,000", Timing.of(pairs), 12)


def table(rounds: int) -> Table:
    rows = []
    for measure in (_beside_the_suite, _tenfold):
        with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
            rows.append(measure(Path(root), rounds))
    return comparisons("Baseline", rows)
