"""Entries that can have no effect, each beside a neighbour that has one."""

import pytest

from cco_action.adopt.doctor.idle_entries import idle_entries
from cco_action.policy.model import Policy
from cco_action.policy.names import CONFIG, ROUTER, TASKS, WRITE_POLICY
from cco_action.policy.reader import read_document

OTHER_FILES = {ROUTER: "workflows: {code: {allowed_outputs: [src/]}}"}

# The file, its text with % for the entry, the idle entry, and one that works there.
CASES = [
    (CONFIG, "protected: [.github/, '%']", "!.github/workflows/**", "!.github/README.md"),
    (CONFIG, "protected: ['*.pem', '%']", "!docs/a.md", "!vendor"),
    (CONFIG, "protected: ['*.pem', '%']", "!docs/a.d", "!conf.d"),
    (CONFIG, "protected: ['%', infra/]", "!infra/a.md", "docs/"),
    (CONFIG, "protected: ['%', '!docs/']", "docs/a*.md", "*.md"),
    (CONFIG, "human_gated: ['%']", "!.cco.yaml", "!.husky/"),
    (CONFIG, "human_gated: ['%']", "!/AGENTS.md", "!AGENTS.md"),
    (CONFIG, "human_gated: ['%']", "!docs/a.md", "!opencode.jsonc"),
    (CONFIG, "human_gated: ['%']", ".github/workflows/*.yml", ".github/"),
    (CONFIG, "protected: [a/, '!a/b/c']\nhuman_gated: ['%']", "a/x/", "a/b/"),
    (CONFIG, "protected: ['db/?']\nwrite_once: ['%']", "db/a", "db/*"),
    (CONFIG, "write_once: [logs/]\nappend_only: ['%']", "logs/{a,b}", "{logs,b}/a"),
    (CONFIG, "trusted_branches: ['%']", "claude/main", "*/main"),
    (CONFIG, "trusted_branches: ['%']", "^release/.*", "release/[^a]*"),
    (CONFIG, "agents: {branches: ['%']}", "!bot/", "!codex/"),
    (CONFIG, "agents: {actors: ['%']}", "!clod", "!@copilot"),
    (CONFIG, "agents: {actors: ['%']}", "*[bot]", "ci[bot]"),
    (CONFIG, "version: 2\nagents: {emails: ['%']}", "!ana@example.org", "!NoReply@openai.com"),
    (
        CONFIG,
        "version: 2\nagents: {emails: ['%']}",
        "!1+ana@users.noreply.github.com",
        "!1+Copilot@users.noreply.github.com",
    ),
    (CONFIG, "version: 2\nlimits: {codex: {allow: ['%']}}", ".github/workflows/", ".github/"),
    (CONFIG, "version: 2\nlimits: {'*': {allow: [src/, '%']}}", "!docs/a", "!src/a"),
    (CONFIG, "human_gated: ['%']", "!docs/b.md", "!prek.toml"),
    (CONFIG, "agents: {everyone_except: ['%']}", "Copilot", "ana"),
    (CONFIG, "approvers: {logins: [ana, '%']}", "claude[bot]", "ben"),
    (CONFIG, "routes: {bot/: code, '%': code}", "origin/bot/a*", "bot*"),
    (CONFIG, "routes: {'bot/*': code, '%': code}", "!bot/a", "bot/**"),
    (CONFIG, "routes: {'%': code}", "claude", "claude/"),
    (WRITE_POLICY, "immutable: [a/]\nforbidden_without_human_gate: ['%']", "a/*.py", "*.py"),
    (WRITE_POLICY, "immutable: ['a/*.py', '%']", "!b/c.py", "!a/b/c.py"),
    (ROUTER, "workflows: {ci: {allowed_outputs: ['%']}}", ".github/workflows/", ".github/"),
    (TASKS, "- {id: T1, type: code, status: ready, allowed_files: ['%']}", "docs/", "*.md"),
    (TASKS, "- {id: T1, status: ready, forbidden_files: [a/], allowed_files: ['%']}", "a/b", "b/a"),
]


def said_of(file, text):
    files = {**OTHER_FILES, file: text}
    policy = Policy({name: read_document(name, text.encode()) for name, text in files.items()})
    return [check.detail for check in idle_entries(policy, ["conf.d/a.pem"])]


@pytest.mark.parametrize(("file", "text", "idle", "working"), CASES)
def test_an_idle_entry_is_named(file, text, idle, working):
    said = said_of(file, text.replace("%", idle))
    assert any(each.startswith(file) and f"'{idle}' has no effect" in each for each in said)
    assert said_of(file, text.replace("%", working)) == []


def test_only_what_the_project_wrote_is_named():
    (said,) = said_of(CONFIG, "protected: ['!AGENTS.md']")
    assert "'!AGENTS.md' has no effect" in said


def test_a_protected_path_that_can_be_approved_may_be_in_other_lists():
    text = "version: 2\nfindings: {protected_path: %s}\nwrite_once: [.context/a]"
    assert said_of(CONFIG, text % "refuse") != []
    assert said_of(CONFIG, text % "approve") == []


def test_a_branch_routed_to_nowhere():
    assert "'docs', which is not defined" in said_of(CONFIG, "routes: {bot/: docs}")[0]
