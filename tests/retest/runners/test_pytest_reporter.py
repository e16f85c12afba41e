"""cco's plugin, in the real pytest."""

from support.checkouts import Tree

from cco_action.model.results import CaseResult
from cco_action.retest.runners.base import INTERRUPTED, Selection

TESTS = """\
import unittest

import pytest
from shared import Mixin


@pytest.fixture
def leaky():
    yield
    raise ValueError("left open")


def test_wrong(): assert 4 == 7
def test_left_out(): pass
def test_left_out_not(): pass
def test_teardown(leaky): pass

@pytest.mark.parametrize("text", ["a::b[0]"])
def test_rows(text): pytest.skip("not here")

@pytest.mark.xfail
def test_parked(): assert 0

@pytest.mark.xfail(strict=True)
def test_mended(): pass


class TestCart(Mixin, unittest.TestCase):
    @unittest.expectedFailure
    def test_mended(self): pass

    def test_subtests(self):
        for number in (1, 2, 3):
            with self.subTest(number): self.assertEqual(number, 1)


def test_interrupted(): raise KeyboardInterrupt
"""


def test_every_way_that_a_test_can_end(sandbox, tmp_path):
    tree = Tree(tmp_path, {
        "ci/pytest.ini": "[pytest]\naddopts = -x --junitxml=mine.xml\n",
        "tests/shared.py": "class Mixin:\n    def test_inherited(self): pass\n",
        "tests/test_broken.py": "import missing\n",
        "tests/test_cart.py": TESTS,
        "tests/test_aside.py": "def test_aside(): pass\n",
        "tests/test_absent.py": "import unittest\nraise unittest.SkipTest\n",
    })  # fmt: skip
    command = "python -m pytest -c ci/pytest.ini tests"
    left_out = CaseResult("tests/test_cart.py", (), "test_left_out", "", "passed")
    argv, variables = tree.invocation(command, Selection([], ["tests/test_aside.py"], [left_out]))
    sandbox.run(*argv, "--tb=short", cwd=tree.root, env={**variables, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    report = tree.read(command)
    assert report.unloaded == {"tests/test_broken.py": "ModuleNotFoundError: No module named 'missing'"}
    assert {case.path for case in report.cases} == {"tests/test_cart.py"}
    assert [case[1:] for case in report.cases] == [
        ((), "test_wrong", "", "failed", "assert 4 == 7"),
        ((), "test_left_out_not", "", "passed", ""),
        ((), "test_teardown", "", "failed", "ValueError: left open"),
        ((), "test_rows", "a::b[0]", "skipped", "Skipped: not here"),
        ((), "test_parked", "", "expected_failure", "assert 0"),
        ((), "test_mended", "", "passed", ""),
        (("TestCart",), "test_inherited", "", "passed", ""),
        (("TestCart",), "test_mended", "", "passed", ""),
        (("TestCart",), "test_subtests", "", "failed", "AssertionError: 2 != 1"),
        ((), "test_interrupted", "", "failed", INTERRUPTED),
    ]
    assert (tree.root / "mine.xml").exists()
