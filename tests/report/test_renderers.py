"""Each format stays short, and shows names as text."""

import re

import pytest
from markdown_it import MarkdownIt
from support.samples import CONTROL, TRICKY_NAMES

from cco_action.errors import UsageError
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


@pytest.mark.parametrize(
    ("stage", "severity", "signature", "comment"),
    [
        ("merge", "error", True, True),
        ("push", "warning", True, True),
        ("commit", "error", True, False),
        ("commit", "warning", False, False),
    ],
)
def test_only_a_way_to_approve_that_is_open_is_named(stage, severity, signature, comment):
    finding = Finding("human_gate_required", "CLAUDE.md", severity=severity)
    shown = text.render(Verdict(findings=[finding], approval_id=APPROVAL_ID, stage=stage))
    assert ("cco approve --key" in shown, "/cco approve" in shown) == (signature, comment)
