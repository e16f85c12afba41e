"""The rules on content: what each stage compares, and what the policy makes of a finding."""

import json
from importlib.resources import files

import pytest
from support import assert_shows
from support.approvals import Key
from support.memory import approval_by, found, judge

from cco_action.content.comparison import Reading
from cco_action.content.inventory import review
from cco_action.model.finding import Finding
from cco_action.rules.registry import RULES, rules_on_results

TESTS = "tests/test_cart.py"
TOTAL = "def test_total():\n    assert cart.total([1, 3]) == 4\n"
EMPTY = "def test_empty():\n    with pytest.raises(ValueError):\n        cart.first([])\n"
SKIP = "@pytest.mark.skip\n"
SKIPPED, REMOVED = ("test_skipped", TESTS), ("test_removed", TESTS)


def main(settings=""):
    return {".cco.yaml": f"version: 2\n{settings}", TESTS: TOTAL + EMPTY}


@pytest.mark.parametrize(
    ("response", "alone", "approved"),
    [
        ("refuse", "fail", "fail"),
        ("approve", "fail", "pass"),
        ("warn", "warn", "warn"),
        ("off", "pass", "pass"),
    ],
)
def test_the_policy_chooses_what_a_finding_does(response, alone, approved):
    base = main(f"findings: {{test_skipped: {response}}}")
    assert judge({TESTS: SKIP + TOTAL + EMPTY}, main=base).outcome == alone
    assert judge({TESTS: SKIP + TOTAL + EMPTY}, main=base, approvers=[approval_by("ana")]).outcome == approved


@pytest.mark.parametrize("stage", ["merge", "push"])
@pytest.mark.parametrize("policy", [{}, {".cco.yaml": "version: 1"}])
def test_the_tests_are_guarded_with_any_policy_or_none(policy, stage):
    assert judge({TESTS: TOTAL}, main={TESTS: TOTAL + EMPTY, **policy}, stage=stage).outcome == "fail"


def test_the_policys_schema_has_each_kind_whose_response_can_be_chosen():
    schema = json.loads(files("cco_action.policy").joinpath("schemas/cco.json").read_text())
    rules = [rule for rule in (*RULES, *rules_on_results()) if rule.is_configurable]
    assert set(schema["$defs"]["findings"]["properties"]) == {rule.kind for rule in rules}


@pytest.mark.parametrize("subject", ["test_total", None])
@pytest.mark.parametrize("response", ["refuse", "approve"])
def test_a_readers_warning_stays_one_and_hides_no_error(monkeypatch, response, subject):
    warning = Finding("test_removed", TESTS, subject=subject, severity="warning")
    error = Finding("test_skipped", TESTS, subject=subject)
    policy = main(f"findings: {{test_removed: {response}}}")

    monkeypatch.setattr(review, "read", lambda comparison: Reading([warning]))
    verdict = judge({TESTS: TOTAL}, main=policy)
    assert (verdict.outcome, verdict.approval_id) == ("warn", None)

    monkeypatch.setattr(review, "read", lambda comparison: Reading([warning, error]))
    assert judge({TESTS: TOTAL}, main=policy).outcome == "fail"


def test_only_the_net_change_counts():
    assert judge({TESTS: TOTAL}, {TESTS: TOTAL + EMPTY}, main=main()).outcome == "pass"
    added = {"tests/test_new.py": "def test_new():\n    assert cart.new()\n"}
    assert judge(added, dict.fromkeys(added), main=main()).outcome == "pass"


def test_a_path_may_have_several_findings_and_no_command_undoes_them():
    verdict = judge({TESTS: SKIP + TOTAL}, main=main())
    assert (found(verdict), verdict.undo) == ([REMOVED, SKIPPED], "")


def test_the_approval_id_changes_when_a_moved_test_vanishes():
    moved = judge({TESTS: SKIP + TOTAL, "tests/test_empty.py": EMPTY}, main=main())
    assert found(moved) == [SKIPPED]
    assert judge({TESTS: SKIP + TOTAL}, main=main()).approval_id != moved.approval_id


def test_the_commit_hook_reports_only_what_this_commit_brings(project):
    project.start(main()).stage({TESTS: SKIP + TOTAL + EMPTY})
    project.check("--staged").expect(SKIPPED)
    project.commit()
    project.stage({TESTS: f"import pytest\n{SKIP}{TOTAL}{EMPTY}"})
    project.check("--staged").expect()
    project.stage({TESTS: SKIP + TOTAL})
    project.check("--staged").expect(REMOVED, verdict="warn")


def test_the_commit_hook_accounts_for_this_commit_and_speaks_only_of_a_loss(project):
    project.start(main("findings: {test_removed: off}")).stage({TESTS: TOTAL})
    assert "Tests: 0 added, 0 changed, 1 removed." in project.cco("hook", "pre-commit").ok().stderr
    project.commit()
    project.stage({"tests/test_new.py": "def test_new():\n    assert shop.is_open()\n"})
    assert project.cco("hook", "pre-commit").ok().stderr == ""
    account = project.check("--staged")["tests"]
    assert (account["added"], account["removed"]) == (1, 0)


def test_the_account_is_given_for_an_agents_change_to_tests():
    assert judge({"README.md": "x\n"}, main=main()).tests is None
    assert judge({TESTS: TOTAL}, main=main(), stage="write").tests is None
    assert judge({"tests/test_new.py": TOTAL}, main=main()).tests.added == 1


def test_the_action_comments_on_a_removed_test_that_gives_no_finding(project):
    project.start(main("findings: {test_removed: off}")).commit({TESTS: TOTAL})
    assert "1 removed." in project.action(inputs={"comment": "true"}).summary
    assert ["1 removed." in body for body in project.github.api.own_comments()] == [True]


def test_on_a_persons_branch_every_entry_judges_only_the_agents_files(project, sandbox):
    key = Key(sandbox)
    mine = {"tests/test_mine.py": "def test_mine():\n    assert shop.is_open()\n"}
    project.start({**main(), **mine, **key.policy("version: 2\n")}, "fix").commit(dict.fromkeys(mine))
    project.commit({TESTS: SKIP + TOTAL + EMPTY}, "Get green\n\nMade-with: Cursor")

    assert project.check().expect(SKIPPED).finding["subject"] == "test_total"
    assert f"file={TESTS},line=1" in project.action().verdict.expect(SKIPPED).result.output
    (result,) = json.loads(project.cco("check", "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 1}
    assert_shows(project.push(actor="ana"), SKIPPED)
    audit = json.loads(project.cco("audit", "--head", "fix", "--agents-only", "--json").stdout)
    assert [finding["kind"] for change in audit["changes"] for finding in change["findings"]] == [
        "test_skipped"
    ]

    key.approve(project).ok()
    assert_shows(project.push(actor="ana"))


def test_a_change_with_nothing_to_read_imports_no_parser(project):
    project.start(main()).stage({"README.md": "x\n", "src/cart.py": "ITEMS = [1]\n"})
    project.cco("hook", "pre-commit").ok()
    log = project.cco("hook", "pre-commit", env={"PYTHONPROFILEIMPORTTIME": "1"}).ok().stderr
    assert "cco_action.rules.registry" in log
    assert "tree_sitter" not in log
