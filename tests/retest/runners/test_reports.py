"""Reading what the runners report, whole and damaged."""

import json
import os
import random
from typing import NamedTuple, get_args

import pytest
from support.checkouts import Tree

from cco_action.model.results import MAX_CASES, MAX_MESSAGE_LENGTH, Outcome, Report
from cco_action.retest.runners.base import NoReport
from cco_action.retest.runners.reports import MAX_REPORT_BYTES, gist


def lines(*entries):
    return "".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in entries)


def go(action, test="", output="", package="shop.test/api/cart", **more):
    return {"Action": action, "Package": package, "Test": test, "Output": output, **more}


def program(name, source):
    return {"reason": "compiler-artifact", "target": {"src_path": source}, "executable": f"/build/{name}"}


def compile_error(source):
    return {"target": {"src_path": source}, "message": {"level": "error", "message": "cannot find `due`"}}


class Sample(NamedTuple):
    command: str
    file: str  # where the report lies, from the folder around the tree
    text: str
    files: dict
    cases: list
    unloaded: dict

    def tree(self, folder):
        return Tree(folder, self.files)

    def read(self, tree):
        return tree.read(self.command, ["*.xml"] if self.file.endswith(".xml") else ())


REPORTER = Sample(
    "mocha",
    "reports/report.jsonl",
    lines(
        {"file": "test/a.js", "scope": ["cart"], "name": "adds \ud83d", "outcome": "failed", "message": "\x1b[31mno\x1b[0m"},
        {"file": "/elsewhere/b.js", "scope": [], "name": "b", "outcome": "skipped"},
        {"file": "test/c.js", "outcome": "unloaded", "message": "TypeError: boom"},
        {"outcome": "end"},
    ),
    {},
    [("test/a.js", ("cart",), "adds ?", "", "failed", "no"), ("", (), "b", "", "skipped", "")],
    {"test/c.js": "TypeError: boom"},
)  # fmt: skip
GO = Sample(
    "go test ./...",
    "stdout",
    lines(
        go("run", "TestRows"), go("run", "TestRows/a"), go("pass", "TestRows/a"), go("run", "TestRows/b/c"),
        go("output", "TestRows/b/c", "    cart_test.go:9: got 4, want 7\n"), go("fail", "TestRows/b/c"), go("fail", "TestRows"),
        go("pass", "TestAlone/a"), go("output", "TestAlone", "    cart_test.go:9: leak\n"), go("fail", "TestAlone"),
        go("run", "TestHangs"),
        {"ImportPath": "new [new.test]", "Action": "build-output", "Output": "new/a_test.go:3:1: undefined: Due\n"},
        go("fail", package="shop.test/api/new", FailedBuild="new [new.test]"),
        "# shop.test/api/old [shop.test/api/old.test]", "old/a_test.go:3:1: undefined: Old",
        "FAIL\tshop.test/api/old [build failed]",
    ),
    {
        "api/go.mod": "module shop.test/api\n",
        "api/cart/cart_test.go": "package cart\nfunc TestRows(t *testing.T) {}\nfunc TestAlone(t *testing.T) {}\n",
        "api/cart/slow_test.go": "package cart\nfunc TestHangs(t *testing.T) {}\n",
        "api/cart/slow_windows_test.go": "package cart\nfunc TestHangs(t *testing.T) {}\n",
        "api/new/a_test.go": "", "api/new/b_test.go": "", "api/old/a_test.go": "",
    },
    [
        ("api/cart/cart_test.go", (), "TestRows", "a", "passed", ""),
        ("api/cart/cart_test.go", (), "TestRows", "b/c", "failed", "got 4, want 7"),
        ("api/cart/cart_test.go", (), "TestAlone", "a", "passed", ""),
        ("api/cart/cart_test.go", (), "TestAlone", "", "failed", "leak"),
        ("api/cart/slow_test.go", (), "TestHangs", "", "failed", "The test never ended."),
    ],
    {"api/new/a_test.go": "undefined: Due", "api/new/b_test.go": "undefined: Due", "api/old/a_test.go": "undefined: Old"},
)  # fmt: skip
CARGO = Sample(
    "cargo test",
    "stdout",
    lines(
        program("shop-1", "shop/src/lib.rs"), program("old-2", "shop/tests/old.rs"), program("exit-3", "shop/tests/exit.rs"),
        compile_error("shop/tests/old.rs"), {"reason": "build-finished", "success": True},
        "     Running unittests src/lib.rs (/build/shop-1)",
        "test cart::tests::adds ... FAILED", "test cart::tests::rows::case_1 ... ok", "test tests::slow ... ignored, too slow",
        "---- cart::tests::adds stdout ----", "test printed ... ok", "thread 'adds' panicked at src/cart.rs:3:5:",
        "assertion `left == right` failed", "  left: 4", " right: 7",
        "     Running tests/old.rs (/build/old-2)", "test cco_this_crate_does_not_compile ... FAILED",
        "     Running tests/exit.rs (/build/exit-3)", "test exits ...    Doc-tests shop",
        "test src/lib.rs - due (line 1) ... ok",
    ),
    {
        "shop/src/lib.rs": "mod cart; mod tests { #[test] fn slow() {} }",
        "shop/src/cart.rs": "mod tests { #[test] fn adds() {} #[rstest] fn rows() {} }",
        "shop/tests/old.rs": "mod more; #[test] fn a() {}", "shop/tests/more/mod.rs": "#[test] fn b() {}",
        "shop/tests/exit.rs": "#[test] fn exits() {}",
    },
    [
        ("shop/src/cart.rs", ("tests",), "adds", "", "failed", "assertion `left == right` failed left: 4 right: 7"),
        ("shop/src/cart.rs", ("tests",), "rows", "case_1", "passed", ""),
        ("shop/src/lib.rs", ("tests",), "slow", "", "skipped", ""),
        ("shop/tests/exit.rs", (), "exits", "", "failed", "The test never ended."),
    ],
    dict.fromkeys(["shop/tests/old.rs", "shop/tests/more/mod.rs"], "cannot find `due`"),
)  # fmt: skip
JUNIT = Sample(
    "make test",
    "tree/report.xml",
    """<?xml version="1.0"?><testsuites><testsuite name="all">
    <testcase classname="shop.CartTest$Empty" name="adds(int)[2]"><failure message="expected: 7"/></testcase>
    <testcase classname="shop.CartTest" name="retried"><flakyFailure/></testcase>
    <testcase classname="tests.test_a.TestA" name="test_a" file="api/tests/mixin.py"/>
    <testcase classname="tests.test_a.TestA" name="test_a"><error message="failed on teardown"/></testcase>
    <testcase classname="tests.test_a" name="test_parked"><skipped type="pytest.xfail"/></testcase>
    <testcase classname="" name="tests.test_b"><error message="collection failure">...\nE   ImportError: x</error></testcase>
    <testcase classname="" name="tests.test_a"><skipped message="collection skipped"/></testcase>
    <testcase time="0.0"/>
    <testsuite file="checks/cap.sh"><testcase name="is capped"/><testcase name="is capped"/></testsuite>
    <testcase classname="shop.test/cart" name="TestDue"><skipped/></testcase>
    <testcase classname="Nowhere" name="lost"/>
    </testsuite></testsuites>""",
    {
        "src/test/java/shop/CartTest.java": "", "api/tests/test_a.py": "", "api/tests/test_b.py": "",
        "api/tests/mixin.py": "", "checks/cap.sh": "", "cart/a_test.go": "package cart\nfunc TestDue(t *testing.T) {}\n",
    },
    [
        ("src/test/java/shop/CartTest.java", ("CartTest", "Empty"), "adds", "2", "failed", "expected: 7"),
        ("src/test/java/shop/CartTest.java", ("CartTest",), "retried", "", "passed", ""),
        ("api/tests/test_a.py", ("TestA",), "test_a", "", "failed", "failed on teardown"),
        ("api/tests/test_a.py", (), "test_parked", "", "expected_failure", ""),
        ("cart/a_test.go", (), "TestDue", "", "skipped", ""),
        ("", ("Nowhere",), "lost", "", "passed", ""),
        *[("checks/cap.sh", (), "is capped", "", "passed", "")] * 2,
    ],
    {"api/tests/test_b.py": "ImportError: x"},
)  # fmt: skip
each_sample = pytest.mark.parametrize("sample", [REPORTER, GO, CARGO, JUNIT], ids=lambda each: each.command)


@each_sample
def test_a_whole_report(tmp_path, sample):
    tree = sample.tree(tmp_path)
    (tmp_path / sample.file).write_text(sample.text)
    assert sample.read(tree) == (sample.cases, sample.unloaded)


@each_sample
def test_what_is_no_report(tmp_path, sample):
    tree, path = sample.tree(tmp_path), tmp_path / sample.file
    (tmp_path / "good").write_text(sample.text)

    def make_huge():
        path.write_text(sample.text)
        os.truncate(path, MAX_REPORT_BYTES + 1)

    for make, reason in [
        (lambda: None, "wrote no"),
        (path.touch, "cut short|no package|did not build"),
        (lambda: path.symlink_to(tmp_path / "good"), "plain file"),
        (lambda: os.mkfifo(path), "plain file"),
        (make_huge, "too large"),
        (lambda: path.write_text("<a/>\n" * (10 * MAX_CASES + 1)), "too large"),
    ]:
        path.unlink(missing_ok=True)
        make()
        with pytest.raises(NoReport, match=reason):
            sample.read(tree)


@pytest.mark.parametrize(("sample", "text", "reason"), [
    (REPORTER, REPORTER.text[:-1], "cut short"),
    (REPORTER, REPORTER.text.removesuffix(lines({"outcome": "end"})), "cut short"),
    (REPORTER, lines("[" * 100_000, {"outcome": "end"}), "malformed"),
    (REPORTER, lines({"outcome": "stopped", "message": "bad conftest.py"}, {"outcome": "end"}), "bad conftest.py"),
    (JUNIT, JUNIT.text[:-1], "cut short"),
    (JUNIT, "<html/>", "not JUnit XML"),
    (JUNIT, '<!DOCTYPE a [<!ENTITY b "c">]><testsuite name="&b;"/>', "document type"),
], ids=range(7))  # fmt: skip
def test_a_damaged_report(tmp_path, sample, text, reason):
    tree = sample.tree(tmp_path)
    (tmp_path / sample.file).write_text(text)
    with pytest.raises(NoReport, match=reason):
        sample.read(tree)


@pytest.mark.parametrize(("sample", "text"), [
    (REPORTER, lines({"outcome": "end"})),
    (GO, lines('go: warning: "./..." matched no packages')),
    (JUNIT, "\ufeff<testsuites/>"),
], ids=range(3))  # fmt: skip
def test_no_tests_is_a_report(tmp_path, sample, text):
    tree = sample.tree(tmp_path)
    (tmp_path / sample.file).write_text(text)
    assert sample.read(tree) == Report([], {})


def test_no_rust_test_loads_if_the_code_does_not_compile(tmp_path):
    tree = CARGO.tree(tmp_path)
    tree.stdout.write_text(
        lines(compile_error("shop/src/lib.rs"), {"reason": "build-finished", "success": False})
    )
    assert CARGO.read(tree) == ([], dict.fromkeys(CARGO.files, "cannot find `due`"))


def test_stale_junit_reports_are_deleted_only_inside_the_tree(tmp_path):
    tree = Tree(tmp_path, {"out/a/old.xml": "", "out/notes.txt": ""})
    mine = tmp_path / "reports/mine.xml"
    mine.touch()
    (tree.root / "linked").symlink_to(mine.parent)
    (tree.root / "out/link.xml").symlink_to(mine)
    tree.invocation("make", report=["out/", "linked/*.xml", "../reports/*.xml"])
    assert ({path.name for path in (tree.root / "out").rglob("*")}, mine.exists()) == (
        {"a", "notes.txt"},
        True,
    )


@pytest.mark.parametrize(("failure", "expected"), [
    ("expect(a).toBe(b)\n\nExpected: 7\nReceived: 4\n    at run (a.js:1:2)", "expect(a).toBe(b) Expected: 7 Received: 4"),
    ("Not equal:\n+ actual - expected\n\n  {\n+   a: 1\n+   b: 1\n-   a: 2", "Not equal: + a: 1 - a: 2"),
    ("Expected values to be equal:\n\n4 !== 7\n", "Expected values to be equal: 4 !== 7"),
    ("x" * 10**6, "x" * MAX_MESSAGE_LENGTH),
], ids=range(4))  # fmt: skip
def test_a_message_shows_the_values(tmp_path, failure, expected):
    assert gist(failure, Tree(tmp_path, {}).checkout) == expected


PIECES = [
    b"\n",
    b'"',
    b"{",
    b"[]",
    b"null",
    b"1e999",
    b"\\ud800",
    b"\\u0000",
    b"\xff",
    b"\0",
    b"::",
    b"/..",
    b"<",
    b" ",
]


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), data[other : other + rng.randint(1, 80)]])
        data = data[:start] + piece + data[start + rng.choice([0, 0, 1, 8, 200]) :]
    return data


def assert_usable_or_refused(sample, tree):
    try:
        report = sample.read(tree)
    except NoReport:
        return
    json.dumps(report, ensure_ascii=False).encode()
    for case in report.cases:
        assert case.outcome in get_args(Outcome) and len(case.message) <= MAX_MESSAGE_LENGTH
        assert not case.path.startswith(("/", "../"))


@each_sample
def test_random_damage_gives_a_report_or_a_reason(tmp_path, sample):
    tree, rng = sample.tree(tmp_path), random.Random(sample.command)
    for _ in range(150):
        (tmp_path / sample.file).write_bytes(damaged(sample.text.encode(), rng))
        assert_usable_or_refused(sample, tree)
