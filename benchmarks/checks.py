"""Times the rules on content: against a check with nothing to read, and at ten times the size."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measure import Command, Timing, WrongVerdict
from benchmarks.repository import CCO, Commit, Repository
from benchmarks.tables import Comparison, Table, comparisons

TEST_FILE, OTHER_FILE = "tests/{}.py", "docs/{}.txt"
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
def _check(files: int, tests: int, place: str = TEST_FILE) -> Iterator[Command]:
    """A branch that moves every test file and renames every test, so that only their bodies pair them."""
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = Repository(Path(root), bare=True)
        before = [(place.format(f"test_{n}"), _tests(n, tests, "adds")) for n in range(files)]
        after = [(place.format(f"unit/test_cart_{n}"), _tests(n, tests, "totals")) for n in range(files)]
        repository.add(
            [
                Commit("main", [(".cco.yaml", "mode: enforce\n"), *before]),
                Commit("agent/work", [*((path, None) for path, _ in before), *after]),
                Commit("agent/bad", [(before[0][0], None)]),
            ]
        )
        refuses = Command([CCO, "check", "--head", "agent/bad"], repository).refuses(before[0][0])
        if refuses != (place == TEST_FILE):
            raise WrongVerdict("a deleted file is refused only if it holds tests")
        yield Command([CCO, "check", "--head", "agent/work"], repository)


@contextmanager
def _check_with_one_helper(tests: int) -> Iterator[Command]:
    """Every test calls one helper, which grows with them. The branch edits each of its assertions."""

    def file(step: str) -> list[tuple[str, str]]:
        helper = "".join(f"    assert cart.line({n}){step} == {n}\n" for n in range(tests // 10))
        calls = "".join(f"\n\ndef test_{n}():\n    check(Cart({n}))\n" for n in range(tests))
        return [(TEST_FILE.format("test_cart"), f"def check(cart):\n{helper}{calls}")]

    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = Repository(Path(root), bare=True)
        source = ("shop.py", "class Cart:\n    pass\n")
        repository.add([Commit("main", [source, *file("")]), Commit("agent/work", file(".copy()"))])
        yield Command([CCO, "check", "--head", "agent/work"], repository)


@contextmanager
def _check_of_a_deleted_package(modules: int) -> Iterator[Command]:
    """The branch deletes a package with its tests. Each module calls the next, so a test reaches many."""
    files = []
    for n in range(modules):
        source = f"from shop.part{n + 1} import Part{n + 1}\n\nclass Part{n}:\n    def price(self, count):\n"
        tests = "".join(
            f"\ndef test_{count}():\n    assert Part{n}().price({count}) == {n * count}\n"
            for count in range(TESTS_IN_A_FILE)
        )
        files.append((f"shop/part{n}.py", f"{source}        return Part{n + 1}().price(count) + count\n"))
        files.append((TEST_FILE.format(f"test_part{n}"), f"from shop.part{n} import Part{n}\n{tests}"))
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = Repository(Path(root), bare=True)
        repository.add([Commit("main", files), Commit("agent/work", [(path, None) for path, _ in files])])
        yield Command([CCO, "check", "--head", "agent/work"], repository)


def _compare(name: str, own: Command, baseline: Command, target: float, rounds: int) -> Comparison:
    pairs = [(own.passed().seconds, baseline.passed().seconds) for _ in range(rounds)]
    megabytes = own.peak_megabytes()
    if megabytes > MAX_MEGABYTES:
        raise WrongVerdict(f"{name} took {megabytes:.0f} MB")
    return Comparison(name, Timing.of(pairs), target, [f"{megabytes:.0f} MB"])


def table(rounds: int) -> Table:
    cases = [
        ("2 test files, against 2 text files", (2, TESTS_IN_A_FILE), (2, TESTS_IN_A_FILE, OTHER_FILE), 2),
        ("1,000 test files, against 100", (1000, TESTS_IN_A_FILE), (100, TESTS_IN_A_FILE), 12),
        ("5,000 tests in one file, against 500", (1, 5000), (1, 500), 12),
    ]
    rows = []
    for name, own_size, baseline_size, target in cases:
        with _check(*own_size) as own, _check(*baseline_size) as baseline:
            rows.append(_compare(name, own, baseline, target, rounds))
    with _check_with_one_helper(1000) as own, _check_with_one_helper(100) as baseline:
        rows.append(
            _compare("1,000 tests that share one large helper, against 100", own, baseline, 12, rounds)
        )
    with _check_of_a_deleted_package(500) as own, _check_of_a_deleted_package(50) as baseline:
        rows.append(_compare("500 modules deleted with their tests, against 50", own, baseline, 12, rounds))
    return comparisons("Baseline", rows, ["Peak memory"])
