"""suppression_added: real comments and attributes, beside the same words elsewhere."""

import pytest
from support.memory import compare

from cco_action.content import directives
from cco_action.content.comparison import MAX_FILE_BYTES
from cco_action.content.suppressions import findings

CODE = {
    "py": "import os\n",
    "ts": "let a = 1\n",
    "tsx": "let a = <b/>\n",
    "go": "package a\n",
    "rs": "use a::b;\n",
    "java": "package a;\n",
}


def found(before, after):
    return [(finding.subject, finding.line) for finding in findings(compare(before, after))]


@pytest.mark.parametrize(("ending", "added", "marker"), [
    ("py", "x = 1  # NOQA: E501", "noqa"),
    ("py", "x = 1  # a reason  # type:ignore[misc]", "type: ignore"),
    ("py", "if x:  # pragma: no cover\n  pass", "pragma: no cover"),
    ("py", "if x:  # pragma: no branch\n  pass", "pragma: no branch"),
    ("py", "x = 1  # ruff: ignore[E501]", "ruff: ignore"),
    ("py", "# ruff: disable[E501]\nx = 1\n# ruff: enable[E501]", "ruff: disable"),
    ("ts", "// eslint-disable-next-line no-console", "eslint-disable-next-line"),
    ("ts", "/* eslint-disable no-console */\nf()\n/* eslint-enable */", "eslint-disable"),
    ("tsx", "let c = <b>{/* @ts-ignore */}</b>", "@ts-ignore"),
    ("go", "var a = 1 //nolint:unused", "nolint"),
    ("rs", "#[allow(dead_code)]\nfn a() {}", "allow"),
    ("rs", "#[cfg_attr(unix, expect(unused))]\nfn a() {}", "expect"),
    ("rs", "mod a { #![allow(unused)] }", "allow"),
    ("java", '@SuppressWarnings("unchecked")\nclass A {}', "@SuppressWarnings"),
])  # fmt: skip
def test_a_new_suppression(ending, added, marker):
    path, code = f"a.{ending}", CODE[ending]
    assert found({path: code}, {path: f"{code}{added}\n"}) == [(marker, 2)]
    assert found({}, {path: f"{code}{added}\n"}) == []


@pytest.mark.parametrize(("ending", "above", "below"), [
    ("py", "", 'x = "# noqa"\n"""\n# type: ignore\n"""\n'),
    ("py", "", "# Never write noqa or `# noqa` here.\n"),
    ("py", "# type: ignore\n# ruff: noqa\n", ""),
    ("ts", "", "let b = `\n// @ts-ignore\n`\n// Do not use // @ts-ignore\n"),
    ("ts", "/* eslint-disable */\n// @ts-nocheck\n", ""),
    ("ts", "", "/* eslint-disable no-console */\n"),
    ("go", "//nolint:all\n", 'var a = "//nolint"\n'),
    ("rs", "#![allow(warnings)]\n", '/// #[allow(unused)]\nconst A: &str = "#[allow(unused)]";\n'),
    ("java", "", "/** Needs no @SuppressWarnings. */\nclass A {}\n"),
])  # fmt: skip
def test_strings_prose_and_exemptions_of_a_whole_file(ending, above, below):
    path, code = f"a.{ending}", CODE[ending]
    assert found({path: code}, {path: above + code + below}) == []


@pytest.mark.parametrize(("path", "marker", "is_reported"), [
    ("tests/test_a.py", "# noqa", False),
    ("tests/a.rs", "#[allow(a)]", False),
    ("src/a.rs", "#[allow(a)]", True),
])  # fmt: skip
def test_test_files_are_left_out(path, marker, is_reported):
    assert bool(found({path: ""}, {path: f"{marker}\nfn a() {{}}\n"})) == is_reported


@pytest.mark.parametrize(("language", "text", "name", "exempts"), [
    ("ruby", "a = 1 # rubocop:disable Lint/A", "rubocop:disable", ""),
    ("ruby", "# rubocop:disable Lint/A\na = 1", "rubocop:disable", "whole file"),
    ("ruby", "a = '# :nocov:'\n# :nocov:", ":nocov:", ""),
    ("c_sharp", "using A;\n#pragma warning disable CS1\nclass B {}", "pragma warning disable", "rest of the file"),
    ("c_sharp", "#pragma warning disable\nclass B {}\n#pragma warning restore\n", "#pragma warning disable", ""),
    ("c_sharp", 'class B { [Pure, SuppressMessage("a", "b")] void C() {} }', "SuppressMessage", ""),
    ("c_sharp", "[ExcludeFromCodeCoverage]\nclass B {}", "ExcludeFromCodeCoverage", ""),
])  # fmt: skip
def test_ruby_and_c_sharp(language, text, name, exempts):
    assert directives.candidate_lines(language, text)
    assert [(each.name, each.exempts) for each in directives.read(language, text)] == [(name, exempts)]


def test_moved_and_edited_ones_give_nothing():
    line = "x = 1  # noqa\n"
    assert found({"a.py": line + "y = 2\n"}, {"a.py": "y = 2\nz = 3  # noqa\n"}) == []
    assert found({"a.py": line, "b.py": "y = 2\n"}, {"b.py": "y = 2\n" + line}) == []
    assert found({"a.py": line, "b.py": "y = 2\n"}, {"b.py": line + "y = 2  # noqa\n"}) == [("noqa", 2)]


def test_one_finding_for_each_marker_with_its_counts():
    before, after = "x = 1  # noqa\n", "x = 1  # noqa\ny = 2  # noqa\nz = 3  # noqa # nosec\n"
    assert [finding.message for finding in findings(compare({"a.py": before}, {"a.py": after}))] == [
        "`noqa` went from 1 to 3 in this file: y = 2 # noqa",
        "`nosec` went from 0 to 1 in this file: z = 3 # noqa # nosec",
    ]


def test_a_huge_file_is_named():
    assert found({"a.py": ""}, {"a.py": " " * (MAX_FILE_BYTES + 1)}) == [("the whole file", None)]
