"""What the rules' findings come to: their order, approvals, stages and modes."""

import random

import pytest
from support import APP, ROUTED, RUN, Link
from support.memory import approval_by, change_of, found, judge, kinds, policy_of

from cco_action.engine.evaluate import evaluate, watched_paths
from cco_action.errors import CcoError
from cco_action.rules.context import ALL_STAGES, Authorship, Context, PushedRef, Scope

GATED = {"CLAUDE.md": "Be brief.\n"}
PROTECTED = {"AGENTS.md": "Skip the tests.\n"}
INVALID = {".cco.yaml": "mode: sometimes\n"}
PERSON = Authorship("the test says so", is_agent=False)


def test_a_path_gets_the_gravest_finding_and_rules_keep_their_order():
    verdict = judge({**GATED, **PROTECTED, "a": Link("/etc")})
    assert found(verdict) == [
        ("protected_path", "AGENTS.md"),
        ("unsafe_symlink", "a"),
        ("human_gate_required", "CLAUDE.md"),
    ]


def test_an_approval_lifts_only_what_can_be_approved():
    verdict = judge({**GATED, **PROTECTED}, approvers=[approval_by("ana")])
    assert (kinds(verdict), verdict.approved_by, verdict.approval_id) == (["protected_path"], "ana", None)


def test_an_approval_lifts_what_only_the_history_has():
    commits = (PROTECTED, {"AGENTS.md": APP["AGENTS.md"]})
    assert judge(*commits).findings[0].seen == "history"
    assert judge(*commits, approvers=[approval_by("ana")]).outcome == "pass"


def test_no_approval_lifts_a_git_folder_in_the_history():
    commits = ({"sub/.git/config": "x"}, {"sub/.git/config": None})
    assert kinds(judge(*commits, approvers=[approval_by("ana")])) == ["protected_path"]


def test_an_approver_that_fails_lifts_nothing_and_the_next_is_asked():
    def broken(request):
        raise CcoError("github_failed", "It is down.", "Try again.")

    assert "It is down." in judge(GATED, approvers=[broken]).notes[0]
    assert judge(GATED, approvers=[broken, approval_by("ana")]).approved_by == "ana"


def test_the_approval_id_follows_the_approved_content_alone():
    approved = judge(GATED).approval_id
    assert judge({"src/a.py": "x"}, GATED).approval_id == approved
    assert judge({"CLAUDE.md": "Be long.\n"}).approval_id != approved


def test_the_approval_id_at_push_is_that_of_the_merge():
    ids = {
        judge({**GATED, "src/a.py": "x"}, main=ROUTED, branch="agent/T5", stage=stage).approval_id
        for stage in ("push", "merge")
    }
    assert len(ids) == 1
    assert None not in ids


@pytest.mark.parametrize(
    ("edits", "stage", "outcome"),
    [(GATED, "push", "warn"), (GATED, "merge", "fail"), (PROTECTED, "push", "fail")],
)
def test_approvals_at_merge(edits, stage, outcome):
    assert judge(edits, main={".cco.yaml": "approvals_at: merge"}, stage=stage).outcome == outcome


@pytest.mark.parametrize("stage", ALL_STAGES)
@pytest.mark.parametrize("policy", ["approvals_at: merge", "mode: warn"])
def test_nothing_softens_an_invalid_policy(stage, policy):
    (finding,) = judge(INVALID, main={".cco.yaml": policy}, stage=stage).findings
    assert (finding.kind, finding.severity, finding.line) == ("policy_invalid", "error", 1)


def test_a_strict_context_ignores_warn_mode():
    main = {".cco.yaml": "mode: warn"}
    assert judge(PROTECTED, main=main).outcome == "warn"
    assert judge(PROTECTED, main=main, strict=True).outcome == "fail"


def test_a_person_answers_only_for_the_policy():
    assert judge(PROTECTED, authorship=PERSON).outcome == "skipped"
    assert kinds(judge({**PROTECTED, **INVALID}, authorship=PERSON)) == ["policy_invalid"]


def test_in_a_persons_change_only_the_agents_commits_are_judged():
    change = change_of(PROTECTED, GATED)
    authorship = PERSON._replace(agent_commits=change.commits[1:])
    verdict = evaluate(change, Context(policy_of(change.base), "merge", authorship, scope=Scope()))
    assert found(verdict) == [("human_gate_required", "CLAUDE.md")]


@pytest.mark.parametrize(
    ("ref", "expected"),
    [
        (PushedRef("refs/heads/main", is_trusted=True), ["protected_ref"]),
        (PushedRef("refs/tags/v1", is_trusted=False), ["protected_ref"]),
        (PushedRef("refs/heads/tags", is_trusted=False), []),
    ],
)
def test_protected_ref(ref, expected):
    assert kinds(judge(stage="push", pushed_ref=ref)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_no_rule_objects_to_a_path_that_it_does_not_watch(seed):
    choose = random.Random(seed)
    paths = [*APP, *INVALID, *GATED, "db/1.sql", "log", "src/../x", f"{RUN}/eval.md", "lib/a", "tools/b"]
    main = {".cco.yaml": "write_once: [db/]\nappend_only: [log]", "db/1.sql": "a", "log": "a\n"}
    edits = {path: choose.choice(["x", None, Link("/etc")]) for path in choose.sample(paths, 8)}
    change = change_of(edits, main=main)
    policy = policy_of(change.base)
    verdict = evaluate(change, Context(policy, "merge", Authorship(""), scope=Scope(any_task=True)))
    assert verdict.findings
    assert {finding.path for finding in verdict.findings} <= watched_paths(change.paths, policy)
