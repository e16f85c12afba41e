"""Every key is allowed under every version, and a mistake in one says how to mend it."""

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
def test_the_version_changes_nothing(setting):
    plain = read_document(".cco.yaml", setting.encode()).data
    for version in (1, 2):
        data = read_document(".cco.yaml", f"version: {version}\n{setting}\n".encode()).data
        assert data == {"version": version, **plain}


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
