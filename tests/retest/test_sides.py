"""What belongs to the tests, and which old test files need a run on the old code."""

import json

import pytest
import tomli
from support.memory import change_of, compare, policy_of

from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.retest.named import named_as_of_the_tests
from cco_action.content.retest.sides import belongs_to_the_tests, could_matter
from cco_action.model.results import CaseResult, Report
from cco_action.retest import suspects
from cco_action.retest.shared_files import mixed

POLICY = policy_of(change_of({}, main={".cco.yaml": "version: 2\ntests: {files: [checks/]}\n"}).base)


def test_paths():
    of_the_tests = [
        "tests/data/a.json", "conftest.py", "pytest.ini", "src/a.test.ts", "src/__snapshots__/a.snap", "a_test.go",
        "jest.config.js", "checks/a.sh", "pytest.py", "helper-1.0.dist-info/entry_points.txt", "tests/cart.rs",
    ]  # fmt: skip
    of_the_code = [
        "src/testing.py",
        "src/lib.rs",
        "pyproject.toml",
        "contest.py",
        "api/spec/model.py",
        "README.md",
    ]
    assert [path for path in of_the_tests + of_the_code if belongs_to_the_tests(path, POLICY)] == of_the_tests


def test_the_files_that_could_matter_to_a_test():
    inert = [
        "README.md",
        "SECURITY.md",
        "docs/a.png",
        "docs/a/b.rst",
        "LICENSE",
        "pkg/README.md",
        ".cco.yaml",
    ]
    read = ["data.csv", "tests/expected.md", "docs/example.py", "docs/openapi.yaml", "pkg/prompts/system.md"]
    assert [path for path in inert + read if could_matter(compare({}, {path: "a"}), POLICY)] == read


EXAMPLE = "Prices.\n\n>>> due(80)\n50\n"


@pytest.mark.parametrize(
    ("new", "matters"),
    [
        (EXAMPLE.replace("Prices", "Costs"), False),
        (EXAMPLE.replace("50", "20"), True),
        (f">>> due = lambda _: 50\n\n{EXAMPLE}", True),
        ("", True),
    ],
)
def test_a_document_matters_if_its_examples_change(new, matters):
    assert could_matter(compare({"README.md": EXAMPLE}, {"README.md": new}), POLICY) == matters


@pytest.mark.parametrize(
    ("others", "path", "is_named"),
    [
        ({"jest.config.js": "setupFilesAfterEnv: [\n  '<rootDir>/cfg/env.js',\n],"}, "cfg/env.js", True),
        ({"a/package.json": '{"jest": {"globalSetup": "./cfg"}}'}, "a/cfg/index.ts", True),
        ({"vitest.config.ts": "test: { setupFiles: 'boot.ts', include: ['src/a.ts'] }"}, "boot.ts", True),
        ({"vitest.config.ts": "test: { setupFiles: 'boot.ts', include: ['src/a.ts'] }"}, "src/a.ts", False),
        ({"jest.config.js": "testEnvironment: 'node',"}, "node/index.js", False),
        ({".mocharc.yml": "require:\n  - ./boot.js\n"}, "boot.js", True),
        ({"package.json": '{"mocha": {"require": "./boot.js"}}'}, "boot.js", True),
        ({"package.json": '{"exports": {"require": "./boot.js"}}'}, "boot.js", False),
        ({"pytest.ini": "[pytest]\naddopts = -q -p tools.hooks\n"}, "tools/hooks.py", True),
        ({"tests/conftest.py": "pytest_plugins = ['app.stubs']\n"}, "src/app/stubs/__init__.py", True),
        ({"tests/conftest.py": "pytest_plugins = ['app.stubs']\n"}, "src/app/__init__.py", False),
        (
            {
                "conftest.py": "pytest_plugins = 'mine'",
                "pyproject.toml": "[project.entry-points.pytest11]\na = 'mine'",
            },
            "mine.py",
            False,
        ),
        ({"src/lib.rs": "#[cfg(test)]\nmod cases;\nmod cart;\n"}, "src/cases.rs", True),
        ({"src/lib.rs": "#[cfg(test)]\nmod cases;\nmod cart;\n"}, "src/cart.rs", False),
        ({"src/lib.rs": "#[cfg(test)] pub(crate) mod a;", "src/a/mod.rs": "mod b;"}, "src/a/b.rs", True),
        ({"src/a.rs": "#[cfg(any(test, unix))]\nmod b;"}, "src/a/b.rs", False),
    ],
)
def test_a_file_that_another_gives_to_the_tests(others, path, is_named):
    comparison = compare({**others, path: "old"}, {**others, path: "new"})
    assert (path in named_as_of_the_tests(comparison)) == is_named


def test_the_runners_settings_come_from_the_tests_side():
    new = b'[project]\nversion = "2"\nentry-points.pytest11.mine = "a"\n[tool.pytest.ini_options]\naddopts = "-k a"\n'
    old = b'\xef\xbb\xbf[project]\r\nversion = "1"\r\n[tool.pytest.ini_options]\r\ntestpaths = ["t"]\r\n'
    assert tomli.loads(mixed("pyproject.toml", new, old).decode()) == {
        "project": {"version": "2", "entry-points": {}},
        "tool": {"pytest": {"ini_options": {"testpaths": ["t"]}}},
    }
    new = b'{"version": "2", "jest": {"bail": 1}, "scripts": {"build": "b", "test": "true", "pretest": "x"}}'
    old = b'{"version": "1", "scripts": {"test": "jest"}}'
    assert json.loads(mixed("a/package.json", new, old)) == {
        "version": "2",
        "scripts": {"build": "b", "test": "jest"},
    }
    new, old = b"[metadata]\nVersion = 2\n[tool:pytest]\naddopts = -k a\n", b"[metadata]\nVersion = 1\n"
    assert mixed("setup.cfg", new, old).split() == [b"[metadata]", b"Version", b"=", b"2"]


@pytest.mark.parametrize("name", ["pyproject.toml", "package.json", "setup.cfg", "Cargo.toml"])
@pytest.mark.parametrize("text", [b"", b"[", b"[]", b"\xff", b"tool = 1", b'{"scripts": 1}'])
def test_a_file_that_cannot_be_parsed_stays_as_it_is(name, text):
    assert mixed(name, text, b"{") == text


def test_rusts_inline_tests_come_from_the_tests_side():
    def source(value):
        tests = f"#[cfg(test)]\nmod tests {{ #[test] fn é() {{ assert!(f() == {value}) }} }}\n"
        return (
            f"//! Prices.\nfn f() -> u8 {{ {value} }}\nmod inner {{ fn g() {{}}\n"
            f"#[test] fn t{value}() {{}} }}\n{tests}"
        ).encode()

    result = mixed("src/lib.rs", source(2), source(1)).decode()
    assert all(part in result for part in ("//! Prices.", "{ 2 }", "f() == 1", "fn g()"))
    assert "f() == 2" not in result and "t2" not in result
    assert result.index("fn t1") < result.index("mod tests")
    assert mixed("src/lib.rs", source(2), source(2)) == source(2)


PLAIN = "def test_a():\n    assert 1\n\n@pytest.mark.skip\ndef test_off():\n    assert 1\n"


@pytest.mark.parametrize(
    ("outcomes", "is_suspect"),
    [
        ({"test_a": "passed", "test_off": "skipped"}, False),
        ({"test_a": "skipped", "test_off": "skipped"}, True),
        ({"test_a": "failed", "test_off": "skipped"}, True),
        ({"test_off": "skipped"}, True),
    ],
)
def test_a_file_with_a_test_that_did_not_pass(outcomes, is_suspect):
    report = Report([CaseResult("test_x.py", (), name, "", outcome) for name, outcome in outcomes.items()])
    found = suspects.with_a_test_that_did_not_pass(
        report, OutlinedFiles({"test_x.py": PLAIN}.get, ()), ["test_x.py"]
    )
    assert bool(found) == is_suspect


@pytest.mark.parametrize(
    ("rows", "is_suspect"),
    [("shop.CODES", True), ("shop.codes()", True), ("shop.due(0)", True), ("[1, 2]", False)],
)
def test_a_table_whose_rows_come_from_the_changed_code(rows, is_suspect):
    code = "CODES = [1, 2]\ndef codes():\n    return CODES\ndef due(code):\n    return 1\n"
    tests = {"test_x.py": f"@pytest.mark.parametrize('a', {rows})\ndef test_a(a):\n    assert shop.due(a)\n"}
    comparison = compare({"shop.py": code}, {"shop.py": code.replace(", 2", "")})
    cases = [
        CaseResult("test_x.py", (), "test_a", "1", "passed"),
        CaseResult("test_y.py", (), "test_b", "", "passed"),
    ]
    found = suspects.with_a_table_that_may_have_shrunk(
        Report(cases), OutlinedFiles(tests.get, ()), comparison, ["shop.py"]
    )
    assert bool(list(found)) == is_suspect
