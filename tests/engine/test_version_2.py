"""What version 2 adds to the rules, and that version 1 only warns of it."""

import pytest
from support import APP
from support.memory import change_of, found, judge, policy_of

from cco_action.engine import authorship
from cco_action.engine.actor import Actor
from cco_action.engine.approvals.ids import Approval
from cco_action.engine.evaluate import HOW_TO_ENFORCE, evaluate
from cco_action.rules.context import Context

WORKFLOW = {".github/workflows/test.yml": "name: newer\n"}
LIMITS = "limits:\n  copilot: {allow: [docs/]}\n  '*': {allow: [docs/, src/]}\n"


def version_2(settings=""):
    return {".cco.yaml": f"version: 2\n{settings}"}


def ana(request):
    return Approval("ana")


@pytest.mark.parametrize(
    ("path", "lifted"),
    [("AGENTS.md", True), (".git/config", False), (".context/.git/x", False), ("a/../b", False)],
)
def test_a_protected_path_can_be_made_approvable_but_not_git_itself(path, lifted):
    main = version_2("findings: {protected_path: approve}")
    assert judge({path: "x"}, main=main).outcome == "fail"
    assert (judge({path: "x"}, main=main, approvers=[ana]).outcome == "pass") == lifted


@pytest.mark.parametrize(("response", "outcome"), [("approve", "pass"), ("refuse", "fail")])
def test_an_immutable_path_can_be_made_approvable(response, outcome):
    main = version_2(f"write_once: [README.md]\nfindings: {{immutable_path: {response}}}")
    assert judge({"README.md": "x"}, main=main, approvers=[ana]).outcome == outcome


def test_an_approval_that_lifts_a_part_leaves_the_id_for_the_rest():
    def partly(request):
        return Approval("ben", lambda finding: finding.path == "CLAUDE.md")

    verdict = judge({"CLAUDE.md": "x", "GEMINI.md": "x"}, approvers=[partly])
    assert (found(verdict), verdict.approved_by) == ([("human_gate_required", "GEMINI.md")], "ben")
    assert verdict.approval_id


@pytest.mark.parametrize(
    "path", ["pkg/.claude/settings.json", "CLAUDE.local.md", "lefthook.yml", ".github/hooks/a.json"]
)
def test_further_gated_files(path):
    assert judge({path: "x"}, main=version_2()).outcome == "fail"
    verdict = judge({path: "x"})
    assert (verdict.outcome, verdict.notes, verdict.approval_id) == ("warn", [HOW_TO_ENFORCE], None)
    assert judge({path: "x"}, main={".cco.yaml": f'human_gated: ["!{path}"]'}).outcome == "pass"


def test_a_warning_of_version_2_changes_no_approval_of_version_1():
    gated = {"CLAUDE.md": "x"}
    assert judge({**gated, "lefthook.yml": "x"}).approval_id == judge(gated).approval_id
    assert judge(gated, approvers=[ana]).outcome == "pass"


def judge_marked(branch, *commits, settings=LIMITS):
    """Each commit is its message's last line and its edits."""
    change = change_of(*(edits for _, edits in commits), main=version_2(settings))
    made = [
        commit._replace(message=f"Change\n\n{line}")
        for commit, (line, _) in zip(change.commits, commits, strict=True)
    ]
    policy = policy_of(change.base)
    whose = authorship.with_marks(authorship.of_branch(policy, branch, Actor()), policy, made)
    return evaluate(change._replace(commits=made), Context(policy, "merge", whose, branch))


@pytest.mark.parametrize(
    ("branch", "line", "path", "outcome"),
    [
        ("copilot/x", "", "docs/a.md", "pass"),
        ("copilot/x", "", "src/a.py", "fail"),
        ("copilot/x", "Made-with: Cursor", "src/a.py", "fail"),
        ("claude/x", "", "src/a.py", "pass"),
        ("claude/x", "", "tools/a.sh", "fail"),
        ("agent/x", "", "tools/a.sh", "fail"),
        ("agent/x", "Assisted-by: Copilot", "src/a.py", "fail"),
        ("fix", "Assisted-by: Copilot", "src/a.py", "fail"),
        ("fix", "Assisted-by: Copilot", "docs/a.md", "pass"),
        ("fix", "", "tools/a.sh", "skipped"),
    ],
)
@pytest.mark.parametrize("history", ["commits", "net"])
def test_limits(history, branch, line, path, outcome):
    assert (
        judge_marked(branch, (line, {path: "x"}), settings=f"{LIMITS}history: {history}").outcome == outcome
    )


def test_each_agent_answers_for_its_own_commits():
    verdict = judge_marked(
        "fix",
        ("Made-with: Cursor", {"src/a.py": "x"}),
        ("Assisted-by: Copilot", {"src/b.py": "x"}),
        ("", WORKFLOW),
    )
    assert (found(verdict), verdict.agents) == ([("route_output_denied", "src/b.py")], ["copilot", "cursor"])


def test_an_agents_edit_that_a_person_takes_back_can_be_approved():
    (finding,) = judge_marked(
        "fix", ("Made-with: Cursor", WORKFLOW), ("", {path: APP[path] for path in WORKFLOW})
    ).findings
    assert (finding.seen, finding.approvable) == ("history", True)
