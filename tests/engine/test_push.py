"""An agent that pushes to another's branch answers for the commits that it adds."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST, UNBOUND, policy
from support import ROUTED, assert_shows
from support.approvals import EDIT_GATED, GATED, Key

BUMP = {".github/workflows/test.yml": "name: newer\n"}


def start_as_dependabot(project, main=None):
    project.start(main, "dependabot/checkout").commit(BUMP)
    assert_shows(project.push(actor="dependabot[bot]"))


@pytest.mark.parametrize("main", [{}, policy("history: net\n"), ROUTED], ids=["commits", "net", "routes"])
def test_only_the_added_commits_are_judged(project, main):
    start_as_dependabot(project, main)
    project.commit(HONEST)
    assert_shows(project.push(actor="Copilot"))
    project.commit({"src/tax.py": "TAX = 1\n"}, "Change", "--amend")
    assert_shows(project.push(actor="Copilot"))
    project.commit(EDIT_AGENTS)
    assert_shows(project.push(actor="Copilot"), AGENTS)


def test_a_signature_for_the_whole_branch_lifts_the_agents_part(project, sandbox):
    key = Key(sandbox)
    start_as_dependabot(project, key.policy())
    project.commit({"GEMINI.md": "x\n"})
    project.publish("HEAD")
    project.commit(EDIT_GATED)
    assert_shows(project.push(actor="Copilot"), GATED)
    key.approve(project).ok()
    assert_shows(project.push(actor="Copilot"))


def test_a_branch_that_was_pushed_empty_still_needs_a_task(project):
    project.start(ROUTED, "fix")
    assert_shows(project.push(actor="Copilot"))
    project.commit(HONEST)
    assert_shows(project.push(actor="Copilot"), UNBOUND)


@pytest.mark.parametrize(("strategy", "findings"), [("ort", []), ("ours", [AGENTS])])
def test_a_merge_answers_for_the_edits_of_main_that_it_drops(project, strategy, findings):
    start_as_dependabot(project)
    project.advance(EDIT_AGENTS)
    project.git("merge", "--strategy", strategy, "main")
    assert_shows(project.push(actor="Copilot"), *findings)
