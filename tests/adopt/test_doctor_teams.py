"""What doctor says of areas that can have no effect, and of settings that a floor overrides."""

import pytest

from cco_action.adopt.doctor.idle_entries import idle_entries
from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document

PATHS = [".cco.yaml", "billing/a.py", "billing/web/a.py", "examples/test_a.py", "infra/main.tf"]
OFF = "{findings: {test_skipped: off}}"
KEY = "approvers: {ssh: ['ana@example.org ssh-ed25519 AAAA']}\n"


def warnings(own, floor=None):
    floors = [read_document("the floor", floor.encode(), "floor")] if floor else []
    policy = Policy({".cco.yaml": read_document(".cco.yaml", own.encode())}, floors=floors)
    return " ".join(check.detail for check in idle_entries(policy, PATHS) if check.status == "warn")


@pytest.mark.parametrize(("own", "expected"), [
    (f"areas: {{examples/: {OFF}}}", ""),
    (f"areas: {{examples: {OFF}}}", "must match exactly"),
    ("areas: {examples: {findings: {test_skipped: refuse}}}", ""),
    (f"areas: {{exmaples/: {OFF}}}", "matches no file"),
    ("areas: {billing/: {approvers: ['*']}}", "no wildcards"),
    ("areas: {billing/: {findings: {tests_unknown: warn}}}", "has no path"),
    ("areas: {billing/: {findings: {test_skipped: approve}}}", "the level everywhere"),
    (f"areas: {{billing/: {OFF}, billing/web/: {{findings: {{test_skipped: approve}}}}}}", ""),
    ("areas: {billing/: }", "neither approvers nor findings"),
    ("areas: {billing/: {approvers: [ana]}, billing/web/: {approvers: [ben]}}", ""),
    ("areas: {billing/web/: {approvers: [ben]}, billing/: {approvers: [ana]}}", "the last match decides its approvers"),
    (f"areas: {{billing/web/: {{approvers: [ben]}}, billing/: {OFF}}}", ""),
    ("areas: {billing/: {approvers: []}}", "Nobody can approve"),
    ("areas: {billing/: {approvers: [ana@example.org]}}", "no key in approvers.ssh"),
    (KEY + "areas: {billing/: {approvers: [ana@example.org]}}", ""),
    ("areas: {billing/: {approvers: [Copilot]}}", "only a person can approve"),
    ("areas: {.cco.yaml: {findings: {protected_path: approve}}}", "no area loosens the policy files"),
])  # fmt: skip
def test_areas(own, expected):
    assert expected in warnings(own) and bool(warnings(own)) == bool(expected)


@pytest.mark.parametrize(("own", "expected"), [
    ("protected: [billing/]\nfindings: {test_skipped: refuse, test_removed: off}", ""),
    ("mode: warn", "overrides 'mode: warn'"),
    ("history: net", "overrides 'history: net'"),
    ("trusted_branches: [develop]", "overrides trusted_branches"),
    ("protected: ['*.tf', '!infra/dev.tf']", "overrides '!infra/dev.tf'"),
    ("protected: ['*.tf', '!billing/dev.tf']", ""),
    ("findings: {test_skipped: warn}", "it is approve by the floor:2"),
    ("findings: {protected_path: approve}", "it is refuse for the paths of the floor"),
    (f"areas: {{examples/: {OFF}}}", "overrides 'test_skipped: off'"),
    ("areas: {infra/: {findings: {protected_path: approve}}}", "for the paths of the floor"),
    ("areas: {billing/: {findings: {protected_path: approve}}}", ""),
    ("agents: {branches: ['!codex/']}", "overrides '!codex/'"),
    ("agents: {actors: ['!Copilot']}", "overrides '!Copilot'"),
    ("agents: {branches: [bots/, '!bots/ana']}", ""),
])  # fmt: skip
def test_what_a_floor_overrides(own, expected):
    said = warnings(own, "protected: [infra/]\nfindings: {test_skipped: approve}\n")
    assert expected in said and bool(said) == bool(expected)


@pytest.mark.parametrize(("own", "floor", "expected"), [
    ("", "findings: {test_skipped: off}", "a floor only tightens"),
    ("", "agents:\n  actors: ['*-bot']", "the floor:2: '*-bot' has no effect"),
    ("approvers: {logins: [ana, ben]}", "agents: {actors: [ben]}", "overrides 'ben'"),
    ("trusted_branches: [bots/stable]", "agents: {branches: [bots/]}", "overrides 'bots/stable'"),
    ("agents: {branches: ['!codex/']}\nmode: warn", "agents: {branches: [bots/]}", ""),
])  # fmt: skip
def test_a_floors_own_settings(own, floor, expected):
    assert expected in warnings(own, floor) and bool(warnings(own, floor)) == bool(expected)


@pytest.mark.parametrize(("name", "can_sign"), [("ana", False), ("ana@example.org", True)])
def test_on_a_server_each_area_needs_a_key(name, can_sign):
    policy = Policy(
        {".cco.yaml": read_document(".cco.yaml", f"{KEY}areas: {{web/: {{approvers: [{name}]}}}}".encode())}
    )
    assert (idle_entries(policy, paths=()) == []) == can_sign
