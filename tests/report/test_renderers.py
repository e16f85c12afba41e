"""Each format stays short, and shows names as text."""

import re

import pytest
from markdown_it import MarkdownIt
from support.samples import CONTROL, TRICKY_NAMES

from cco_action.errors import UsageError
from cco_action.model import verdict as verdicts
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.report import annotations, markdown, text

APPROVAL_ID = "a" * 40


def refusal(paths, **fields):
    findings = [Finding("protected_path", path, message="Protected.", advice="Undo it.") for path in paths]
    return Verdict(findings=findings, **fields)


TRICKY = refusal(TRICKY_NAMES, branch="agent/<img>`<img>`")
MANY = refusal([f".claude/{'é_' * 60}{number}.md" for number in range(10_000)], approval_id=APPROVAL_ID)


def test_names_stay_text_in_a_terminal():
    shown = text.render(TRICKY)
    assert not CONTROL.search(shown) and "##[" not in shown
    assert not re.search(r"^\s*(::notice|# injected)", shown, re.MULTILINE)


def test_names_stay_text_in_markdown():
    written = markdown.render(TRICKY)
    html = MarkdownIt("commonmark").enable("table").render(written)
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html and 'href="page"' not in html
    assert not re.search(r"<h\d>injected", html)
    assert not CONTROL.search(written)


def test_names_stay_text_in_annotations():
    lines = annotations.render(TRICKY).splitlines()
    assert [line.split()[0] for line in lines] == ["::error"] * len(TRICKY_NAMES)


def test_an_annotation_escapes_its_file_property():
    assert "file=50%25%2Cline=9%3A%3Ax.md," in annotations.render(refusal(["50%,line=9::x.md"]))


def test_a_findings_line_and_subject_are_shown():
    verdict = Verdict(findings=[Finding("protected_path", "a.py", line=12, subject="<Cart>")])
    assert "(<Cart>, line 12, " in text.render(verdict)
    assert "(&#60;Cart&#62;, line 12, " in markdown.render(verdict)
    assert "file=a.py,line=12," in annotations.render(verdict)


def test_an_annotation_is_cut_to_what_the_runner_takes():
    verdict = Verdict(error=UsageError("x" * 10_000, "Correct it."))
    assert len(annotations.render(verdict)) <= 4096


def test_a_long_list_is_shortened_in_a_terminal():
    shown = text.render(MANY)
    assert shown.count("protected_path") == text.SHOWN_IN_A_GROUP
    assert f"and {10_000 - text.SHOWN_IN_A_GROUP:,} more" in shown and len(shown) < 50_000


def test_the_runner_gets_no_more_annotations_than_it_shows():
    assert len(annotations.render(MANY).splitlines()) == 10


@pytest.mark.parametrize("groups", [1, 1000])
def test_ten_thousand_findings_fit_in_a_comment(groups):
    findings = [each._replace(message=f"Reason {n % groups}.") for n, each in enumerate(MANY.findings)]
    written = markdown.render(MANY._replace(findings=findings), ["A note."])
    assert len(written.encode()) < 65_536 and len(written.splitlines()) < 1000
    assert "10,000 findings" in written and "the JSON verdict lists them all" in written
    assert f"/cco approve {APPROVAL_ID}" in written and written.endswith("A note.\n")


def test_one_cause_is_shown_once_with_a_count():
    skip = Finding("test_skipped", "a.py", message="It is skipped.", cause="A mark turns off `TestCart`.")
    findings = [skip._replace(subject=f"test_{n}") for n in range(32)]
    findings += [skip._replace(path="b.py", subject="test_alone"), skip.as_warning()]
    verdict = Verdict(findings=findings)
    for shown in (text.render(verdict), markdown.render(verdict), annotations.render(verdict)):
        assert shown.count("test_skipped") == 3
        assert shown.count("A mark turns off") == 1
        assert "32 findings: test_0, test_1, test_2 and 29 more" in shown
    assert len(verdict.as_json()["findings"]) == 34


def account(names, **counts):
    explained = [verdicts.ExplainedTest(name, name, "code_removed") for name in names]
    return verdicts.TestAccount(explained=explained, unread=names, **counts)


def test_the_account_is_one_line_in_a_terminal():
    tests = account(["a", "b"], added=7, changed=3, removed=22)
    tests.explained.append(verdicts.ExplainedTest("c", "c", "checked_elsewhere"))
    assert text.render(Verdict(tests=tests)).splitlines()[1:] == [
        "Tests: 7 added, 3 changed, 22 removed (2 with their code, 1 checked elsewhere). "
        "2 files could not be read: a, b."
    ]


@pytest.mark.parametrize("name", [*TRICKY_NAMES, "a|<img>", "a\\|`<img>"])
def test_names_stay_text_in_the_accounts_table(name):
    written = markdown.render(Verdict(tests=account([name])))
    html = MarkdownIt("commonmark").enable("table").render(written)
    assert "<td>Removed with the code" in html and "<td>Changed, and could not be read" in html
    assert "<img" not in html and "href=" not in html and not CONTROL.search(written)


def test_a_large_account_fits_in_a_comment():
    written = markdown.render(MANY._replace(tests=account(["\U000e0001" * 1000] * 1000)))
    assert len(written.encode()) < 65_536 and "1,980 more" in written
