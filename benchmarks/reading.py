"""Times a check of real-sized test files, beside merely parsing both versions of each."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Command, Timing, WrongVerdict
from benchmarks.repository import CCO, Commit, Repository
from benchmarks.tables import Comparison, Table, comparisons

FILES, TESTS_IN_A_FILE, TARGET = 60, 50, 3.0

_TOP = """\
import pytest

from shop import Cart, Client


@pytest.fixture
def client():
    with Client(timeout=5) as opened:
        yield opened


def assert_paid(receipt, amount):
    assert receipt.status == "paid"
    assert receipt.amount == amount
"""
_TEST = """

@pytest.mark.parametrize("currency", ["EUR", "USD"])
def test_order_{number}(client, currency):
    \"""An order with a voucher is paid in full, and cannot be paid twice.\"""
    cart = Cart(owner="user {number}", currency=currency)
    for quantity in range(1, 4):
        cart.add(name=f"item {{quantity}}", quantity=quantity, price={number})
    cart.redeem("VOUCHER-{number}")
    receipt = client.pay(cart{more})
    assert_paid(receipt, {number} * 6)
    assert [line.quantity for line in receipt.lines] == [1, 2, 3]
    with pytest.raises(ValueError, match="already paid"):
        client.pay(cart)
"""
_PARSER = """
import subprocess, sys, tree_sitter, tree_sitter_python
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
git = subprocess.Popen(["git", "cat-file", "--batch"], stdin=-1, stdout=-1)
for name in sys.argv[1:]:
    git.stdin.write(name.encode() + b"\\n")
    git.stdin.flush()
    parser.parse(git.stdout.read(int(git.stdout.readline().split()[2]) + 1))
"""


def _files(edited: int) -> list[tuple[str, str]]:
    """The first `edited` tests of each file pass one more argument."""
    files = []
    for file in range(FILES):
        tests = (
            _TEST.format(number=file * TESTS_IN_A_FILE + n, more=", retry=False" if n < edited else "")
            for n in range(TESTS_IN_A_FILE)
        )
        files.append((f"tests/test_orders_{file}.py", _TOP + "".join(tests)))
    return files


def _measure(edited: int, rounds: int) -> Comparison:
    before, after = _files(0), _files(edited)
    weakened = after[0][0], after[0][1].replace("== [1, 2, 3]", "!= []", 1)
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = Repository(Path(root), bare=True)
        repository.add(
            [
                Commit("main", [(".cco.yaml", "mode: enforce\n"), *before]),
                Commit("agent/work", after),
                Commit("agent/bad", [weakened], starts_at="refs/heads/agent/work"),
            ]
        )
        if not Command([CCO, "check", "--head", "agent/bad"], repository).refuses(weakened[0]):
            raise WrongVerdict("a weakened assertion was accepted")
        check = Command([CCO, "check", "--head", "agent/work"], repository)
        blobs = [f"{branch}:{path}" for path, _ in before for branch in ("main", "agent/work")]
        parser = Command([sys.executable, "-I", "-c", _PARSER, *blobs], repository)
        timing = Timing.of([(check.passed().seconds, parser.passed().seconds) for _ in range(rounds)])
        title = f"{edited} of the {TESTS_IN_A_FILE} tests edited in each of {FILES} files"
        return Comparison(title, timing, TARGET, [f"{check.peak_megabytes():.0f} MB"])


def table(rounds: int) -> Table:
    return comparisons("Parsing alone", [_measure(edited, rounds) for edited in (1, 10)], ["Peak memory"])
