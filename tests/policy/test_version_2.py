"""The keys of version 2, and what a mistake in them says."""

import pytest

from cco_action.errors import InvalidFile
from cco_action.policy.reader import read_document

KEYS = [
    "findings: {protected_path: approve}",
    "limits: {'*': {allow: [a]}}",
    "agents: {emails: [a@b.c]}",
    "approvers: {reviews: true}",
]


def error_in(text):
    with pytest.raises(InvalidFile) as raised:
        read_document(".cco.yaml", text.encode())
    return raised.value


@pytest.mark.parametrize("setting", KEYS)
@pytest.mark.parametrize("first_line", ["version: 1", "# no version"])
def test_a_new_key_needs_version_2(first_line, setting):
    error = error_in(f"{first_line}\n{setting}\n")
    assert (error.line, "version: 2" in error.fix) == (2, True)
    assert read_document(".cco.yaml", f"version: 2\n{setting}\n".encode()).data["version"] == 2


@pytest.mark.parametrize(
    ("setting", "hint"),
    [
        ("limits:\n  copilt: {allow: [docs/]}", "'copilot'"),
        ("limits:\n  copilot: {alow: [docs/]}", "'allow'"),
        ("limits:\n  copilot:", "allow"),
        ("findings:\n  protected_paths: approve", "'protected_path'"),
        ("findings:\n  protected_path: aprove", "'approve'"),
        ("findings:\n  protected_path: off", "refuse, approve"),
        ("agents:\n  emails: ['*@example.org']", "whole address"),
    ],
)
def test_a_mistake_gets_its_line_and_the_nearest_word(setting, hint):
    error = error_in(f"version: 2\n{setting}\n")
    assert (error.line, hint in error.fix) == (3, True), error
