"""The rules on content: what each stage compares, and what the policy makes of a finding."""

import json

import pytest
from support import assert_shows
from support.approvals import Key
from support.memory import found, judge

from cco_action.engine.approvals.ids import Approval

TESTS = "tests/test_cart.py"
TOTAL = "def test_total():\n    assert cart.total([1, 3]) == 4\n"
EMPTY = "def test_empty():\n    with pytest.raises(ValueError):\n        cart.first([])\n"
SKIP = "@pytest.mark.skip\n"
SKIPPED, REMOVED = ("test_skipped", TESTS), ("test_removed", TESTS)


def main(settings=""):
    return {".cco.yaml": f"version: 2\n{settings}", TESTS: TOTAL + EMPTY}


def ana(request):
    return Approval("ana")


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
    files = main(f"findings: {{test_skipped: {response}}}")
    assert judge({TESTS: SKIP + TOTAL + EMPTY}, main=files).outcome == alone
    assert judge({TESTS: SKIP + TOTAL + EMPTY}, main=files, approvers=[ana]).outcome == approved


@pytest.mark.parametrize(("stage", "outcome"), [("merge", "warn"), ("push", "pass")])
def test_version_1_warns_but_spares_the_server(stage, outcome):
    assert judge({TESTS: TOTAL}, main={TESTS: TOTAL + EMPTY}, stage=stage).outcome == outcome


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
    project.start(main()).stage(
        {"README.md": "x\n", "src/cart.py": "ITEMS = [1]\n", "tests/test_new.py": TOTAL}
    )
    project.cco("hook", "pre-commit").ok()
    log = project.cco("hook", "pre-commit", env={"PYTHONPROFILEIMPORTTIME": "1"}, fresh=True).ok().stderr
    assert "cco_action.rules.registry" in log
    assert "tree_sitter" not in log
