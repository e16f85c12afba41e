"""The policy's `findings` and `limits`, and the built-in entries under any policy."""

import pytest
from support import APP
from support.memory import approval_by, change_of, found, judge, policy_of

from cco_action.engine import authorship
from cco_action.engine.actor import Actor
from cco_action.engine.approvals.ids import Approval, Approver
from cco_action.engine.evaluate import evaluate
from cco_action.rules.context import Context

WORKFLOW = {".github/workflows/test.yml": "name: newer\n"}
SIGNER = "approvers: {ssh: [ana ssh-ed25519 AAAA]}\n"
LIMITS = "limits:\n  copilot: {allow: [docs/]}\n  '*': {allow: [docs/, src/]}\n"


def config(settings):
    return {".cco.yaml": settings}


@pytest.mark.parametrize(
    ("path", "lifted"),
    [("AGENTS.md", True), (".git/config", False), (".context/.git/x", False), ("a/../b", False)],
)
def test_a_protected_path_can_be_made_approvable_but_not_git_itself(path, lifted):
    main = config("findings: {protected_path: approve}")
    assert judge({path: "x"}, main=main).outcome == "fail"
    assert (judge({path: "x"}, main=main, approvers=[approval_by("ana")]).outcome == "pass") == lifted


@pytest.mark.parametrize(("response", "outcome"), [("approve", "pass"), ("refuse", "fail")])
def test_an_immutable_path_can_be_made_approvable(response, outcome):
    main = config(f"write_once: [README.md]\nfindings: {{immutable_path: {response}}}")
    assert judge({"README.md": "x"}, main=main, approvers=[approval_by("ana")]).outcome == outcome


def test_an_approval_that_lifts_a_part_leaves_the_id_for_the_rest():
    def partly(request):
        return [Approval(Approver(["ben"]), lambda finding: finding.path == "CLAUDE.md")]

    verdict = judge({"CLAUDE.md": "x", "GEMINI.md": "x"}, approvers=[partly])
    assert (found(verdict), verdict.approved_by) == ([("human_gate_required", "GEMINI.md")], "ben")
    assert verdict.approval_id


@pytest.mark.parametrize(
    "path", ["pkg/.claude/settings.json", "CLAUDE.local.md", "lefthook.yml", ".github/hooks/a.json"]
)
@pytest.mark.parametrize("main", [{}, config("version: 1"), config("version: 2"), config("history: net")])
def test_built_in_entries_hold_under_any_policy(path, main):
    assert found(judge({path: "x"}, main=main)) == [("human_gate_required", path)]
    assert judge({path: "x"}, main=config(f'human_gated: ["!{path}"]')).outcome == "pass"


@pytest.mark.parametrize(
    ("path", "settings", "kind"),
    [
        ("AGENTS.md", "", "protected_path"),
        ("README.md", "write_once: [README.md]", "immutable_path"),
        ("AGENTS.md", "findings: {protected_path: approve}", None),
        (".git/config", "", None),
    ],
)
def test_a_final_refusal_names_the_setting_that_would_let_a_person_approve(path, settings, kind):
    advice = judge({path: "x"}, main=config(settings)).findings[0].advice
    assert f"'findings: {{{kind}: approve}}'" in advice if kind else "findings:" not in advice


@pytest.mark.parametrize(
    ("context", "settings", "said", "unsaid"),
    [
        ({}, "", ["/cco approve", "--key", "approvers: {ssh"], ["approvals_at"]),
        ({}, SIGNER, ["/cco approve", "--key"], ["approvers"]),
        ({"is_trusted": True}, SIGNER, ["--key"], ["/cco approve"]),
        ({"on_server": True}, "", ["--key", "approvers: {ssh", "approvals_at"], ["/cco approve"]),
        ({"on_server": True}, f"{SIGNER}approvals_at: merge", ["--key"], ["/cco approve", "approvals_at"]),
    ],
)
def test_the_way_to_approve_is_one_that_works_there(context, settings, said, unsaid):
    how = judge({"CLAUDE.md": "x"}, main=config(settings), **context).how_to_approve
    assert [words for words in (*said, *unsaid) if words in how] == said


def judge_marked(branch, *commits, settings=LIMITS):
    """Each commit is its message's last line and its edits."""
    change = change_of(*(edits for _, edits in commits), main=config(settings))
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
