"""check-write and check-route-write."""

import pytest
from support import Link
from support.tasks import TASKS

from cco_action.model.finding import Finding
from cco_action.tasks.commands.writes import decision_for


@pytest.mark.parametrize(
    ("path", "decision", "kind"),
    [
        ("src/price.py", "allow", None),
        ("src/new/", "allow", None),
        ("docs/guide.md", "route_output_denied", "route_output_denied"),
        ("src/../docs/guide.md", "route_output_denied", "route_output_denied"),
        ("src/vendor/lib.py", "deny", "immutable_path"),
        ("src/link/lib.py", "deny", "immutable_path"),
        ("AGENTS.md", "deny", "protected_path"),
        ("../elsewhere", "deny", "outside_repository"),
        ("src/KEY.PEM", "human_gate_required", "human_gate_required"),
        (TASKS, "human_gate_required", "human_gate_required"),
        (".agent-os/runs/RUN-1/step-events.ndjson", "human_gate_required", "evidence_forged"),
        ("notes.txt", "unclassified", "unclassified_path"),
    ],
)
def test_route_write_decisions(fresh, path, decision, kind):
    fresh.write({"src/link": Link("vendor"), "src/vendor/lib.py": ""})
    answer = fresh.ask("check-route-write --task-id T001 --path", path)
    assert (answer["decision"], answer["kind"], answer.code) == (decision, kind, int(decision != "allow"))
    assert answer["next"]


@pytest.mark.parametrize(("approvable", "decision"), [(True, "human_gate_required"), (False, "deny")])
def test_a_new_rule_gets_its_decision_from_its_finding(approvable, decision):
    assert decision_for(Finding("a_new_rule", approvable=approvable)) == decision


@pytest.mark.parametrize(
    ("path", "decision", "kind"),
    [
        ("src/price.py", "allow", None),
        ("src/notes.txt", "route_output_denied", "outside_allowed"),
        ("src/cart.py", "deny", "forbidden_path"),
    ],
)
def test_the_tasks_own_limits_apply(fresh, path, decision, kind):
    limits = "allowed_files: [src/*.py]\n    forbidden_files: [src/cart.py]"
    fresh.edit(TASKS, "outputs: [src/price.py]", limits)
    answer = fresh.ask("check-route-write --task-id T001 --path", path)
    assert (answer["decision"], answer["kind"]) == (decision, kind)


def test_an_allowed_write_names_its_patterns_and_logs_nothing(fresh):
    before = fresh.files
    answer = fresh.ask("check-route-write --task-id t001 --path", fresh.path / "src/a.py").ok()
    assert (answer["path"], answer["route_status"]) == ("src/a.py", "allowed_by_route")
    assert (answer["route_output_match"], answer["receipt_pattern"]) == ("src/", "src/**")
    assert fresh.files == before


def test_check_write_refuses_an_unclassified_path_only_if_strict(fresh):
    assert fresh.ask("check-write --path notes.txt").ok()["decision"] == "unclassified"
    assert fresh.ask("check-write --path notes.txt --strict").code == 1
    assert fresh.ask("check-write --path src/vendor/a").code == 1
