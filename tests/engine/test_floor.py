"""A floor: what it sets holds, whatever the repository's policy says."""

import random

import pytest
from support import assert_shows
from support.memory import AGENT, approval_by, change_of, found, policy_of

from cco_action.engine.evaluate import evaluate
from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document
from cco_action.rules.context import Context

FLOOR = "protected: [infra/]\n"
INFRA, EDIT_INFRA = ("protected_path", "infra/main.tf"), {"infra/main.tf": "x\n"}
TEST = "def test_total():\n    assert total([3, 4]) == 7\n"
MAIN = {"tests/test_a.py": TEST, "db/1.sql": "a\n", "LOG": "a\n"}
SKIP = {"tests/test_a.py": "@pytest.mark.skip\n" + TEST}


def judge(*commits, floor=FLOOR, own="", approvers=()):
    change = change_of(*commits, main={**MAIN, ".cco.yaml": own})
    floors = [
        read_document(f"the floor {n}", text.encode(), "floor") for n, text in enumerate(floor.split("---\n"))
    ]
    policy = Policy(policy_of(change.base).documents, floors=floors)
    return evaluate(change, Context(policy, "merge", AGENT, "agent/work"), approvers)


def level(verdict):
    """Of its one finding."""
    if not verdict.findings:
        return "off"
    (finding,) = verdict.findings
    return "warn" if finding.severity == "warning" else "approve" if finding.approvable else "refuse"


@pytest.mark.parametrize(("floor", "own", "edit", "expected", "source"), [
    (FLOOR, "", EDIT_INFRA, "refuse", "the floor 0:1"),
    (FLOOR, "", {"infrastructure.md": "x"}, "off", None),
    (FLOOR, "mode: warn", EDIT_INFRA, "refuse", "the floor 0:1"),
    (FLOOR, "mode: warn", SKIP, "warn", "built-in"),  # the floor says nothing of skips
    (FLOOR, "mode: warn", {"AGENTS.md": "x"}, "warn", "built-in"),
    (FLOOR, "protected: ['!infra/']", EDIT_INFRA, "refuse", "the floor 0:1"),
    (FLOOR, "human_gated: [infra/]", EDIT_INFRA, "refuse", "the floor 0:1"),
    (FLOOR, "findings: {protected_path: approve}", EDIT_INFRA, "refuse", "the floor 0:1"),
    (FLOOR, "findings: {protected_path: approve}", {"AGENTS.md": "x"}, "approve", "built-in"),
    (FLOOR, "areas: {infra/: {findings: {protected_path: approve}}}", EDIT_INFRA, "refuse", "the floor 0:1"),
    (FLOOR + "findings: {protected_path: approve}", "", EDIT_INFRA, "approve", "the floor 0:1"),
    (FLOOR + "findings: {protected_path: approve}", "findings: {protected_path: refuse}", EDIT_INFRA, "refuse", "the floor 0:1"),
    (FLOOR + "findings: {protected_path: approve}", "", {"AGENTS.md": "x"}, "refuse", "built-in"),
    (FLOOR + "---\nfindings: {protected_path: approve}", "", EDIT_INFRA, "refuse", "the floor 0:1"),
    ("findings: {protected_path: refuse}", "findings: {protected_path: approve}", {"AGENTS.md": "x"}, "refuse", "the floor 0:1"),
    ("human_gated: [infra/]", "protected: [infra/]", EDIT_INFRA, "refuse", ".cco.yaml:1"),
    ("human_gated: [infra/]", "protected: [infra/]\nmode: warn", EDIT_INFRA, "approve", "the floor 0:1"),
    ("human_gated: [CLAUDE.md]", "human_gated: ['!CLAUDE.md']", {"CLAUDE.md": "x"}, "approve", "the floor 0:1"),
    ("human_gated: ['!CLAUDE.md']", "", {"CLAUDE.md": "x"}, "approve", "built-in"),  # a floor loosens nothing
    ("write_once: [db/]", "write_once: ['!db/']", {"db/1.sql": "b\n"}, "refuse", "the floor 0:1"),
    ("write_once: [db/]", "", {"db/2.sql": "b\n"}, "off", None),
    ("append_only: [LOG]", "mode: warn", {"LOG": "b\n"}, "refuse", "the floor 0:1"),
    ("append_only: [LOG]", "", {"LOG": "a\nb\n"}, "off", None),
    ("findings: {test_skipped: approve}", "findings: {test_skipped: off}", SKIP, "approve", "the floor 0:1"),
    ("findings: {test_skipped: refuse}", "areas: {tests/: {findings: {test_skipped: off}}}", SKIP, "refuse", "the floor 0:1"),
    ("findings: {test_skipped: warn}", "findings: {test_skipped: off}", SKIP, "warn", "the floor 0:1"),
    ("findings: {test_skipped: approve}", "areas: {tests/: {findings: {test_skipped: refuse}}}", SKIP, "refuse", ".cco.yaml:1"),
    ("findings: {test_skipped: warn}", "", SKIP, "approve", "built-in"),
    ("findings: {test_skipped: off}", "", SKIP, "approve", "built-in"),
])  # fmt: skip
def test_the_graver_of_the_floor_and_the_repository_stands(floor, own, edit, expected, source):
    verdict = judge(edit, floor=floor, own=own)
    assert level(verdict) == expected
    assert [finding.source for finding in verdict.findings] == [source] * bool(source)


OWN_SETTINGS = [
    "mode: warn", "history: net", "protected: ['!infra/', src/]", "human_gated: ['!**', LOG]",
    "findings: {protected_path: approve, test_skipped: off}", "areas: {'**': {findings: {immutable_path: approve}}}",
]  # fmt: skip
FLOOR_SETTINGS = [FLOOR, "human_gated: [src/]", "write_once: [db/]", "findings: {test_skipped: approve}"]


@pytest.mark.parametrize("seed", range(15))
def test_a_floor_and_a_policy_each_only_add_to_the_other(seed):
    chance, order = random.Random(seed), ["off", "warn", "approve", "refuse"]
    own, floor = ("\n".join(chance.sample(settings, 2)) for settings in (OWN_SETTINGS, FLOOR_SETTINGS))
    for edit in (EDIT_INFRA, SKIP, {"src/a.py": "x"}, {"db/1.sql": "b"}, {"LOG": "b"}):
        both = order.index(level(judge(edit, floor=floor, own=own)))
        without_the_floor, floor_alone = (
            judge(edit, floor="", own=own),
            judge(edit, floor=floor, own="mode: warn"),
        )
        assert both >= order.index(level(without_the_floor))
        if floor_alone.outcome == "fail":
            assert both >= order.index(level(floor_alone))


def test_only_the_repositorys_own_rules_forget_a_commit_that_was_taken_back():
    commits = ({**EDIT_INFRA, "CLAUDE.md": "x"}, {"infra/main.tf": None, "CLAUDE.md": None})
    verdict = judge(*commits, own="history: net")
    assert found(verdict) == [INFRA]
    other_content = judge({"infra/main.tf": "y\n"}, {"infra/main.tf": None}, own="history: net")
    assert verdict.approval_id != other_content.approval_id
    assert judge(*commits, own="history: net", approvers=[approval_by("ana")]).outcome == "pass"


def test_a_floor_that_adds_no_finding_leaves_the_approval_id():
    assert (
        judge(SKIP, floor="findings: {test_skipped: approve}").approval_id
        == judge(SKIP, floor="").approval_id
    )


def test_a_refusal_does_not_suggest_a_setting_that_the_floor_overrides():
    assert "protected_path: approve" not in judge(EDIT_INFRA).findings[0].fix


def test_the_undo_also_takes_the_path_out_of_the_history_that_the_floor_reads():
    verdict = judge(EDIT_INFRA, floor="human_gated: [infra/]", own="protected: [infra/]\nhistory: net")
    assert "squash" in verdict.undo


def test_a_server_and_the_action_each_take_a_floor(project, sandbox):
    """integration/sweeps/test_floor_at_every_entry.py has the rest."""
    project.start({".cco.yaml": "mode: warn\n"}).commit(EDIT_INFRA)
    project.action().verdict.expect()
    project.action(inputs={"floor": FLOOR}).verdict.expect(INFRA)
    (sandbox.root / "floor.yaml").write_text(FLOOR)
    project.server.git("config", "cco.floor", sandbox.root / "floor.yaml")
    assert_shows(project.push(), INFRA, refused=True)
