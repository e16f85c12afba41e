"""What the gate decides about a run that the task commands really wrote, with no git."""

import pytest
from support import APP, Link
from support.finished import (
    CURRENT,
    EVALS,
    FINISHED,
    LATEST,
    LEDGER,
    LENIENT,
    OPEN_ON_MAIN,
    SHOP,
    SPEC,
    TASKS,
)
from support.memory import found, judge

GATED_TASKS, MISSING = ("human_gate_required", TASKS), ("completion_missing", None)
STALE, DRIFT = ("evidence_stale", None), ("spec_drift", None)
NOT_REQUIRED = {".cco.yaml": LENIENT}
ORCHESTRATOR = {
    ".agent-os/dispatch-policy.yaml": "default_order: [orchestrator]\n",
    ".agent-os/tool-registry.yaml": "- {id: boss, kind: orchestrator, status: enabled}\n",
}


class Run:
    def __init__(self, folder, files):
        self.folder, self.files = folder, files

    def path(self, name):
        return f"{self.folder}/{name}"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return Run(*FINISHED.files(tmp_path_factory))


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    return Run(*OPEN_ON_MAIN.files(tmp_path_factory))


def on_branch(*commits, main=None, **options):
    return judge(*commits, main=SHOP | (main or {}), branch="agent/T1", **options)


def at_push(*commits, **options):
    return on_branch(*commits, stage="push", **options)


def test_completion_is_needed_only_before_merge_and_only_when_required(done):
    work = {"src/T1.txt": "done\n"}
    assert found(on_branch(work)) == [MISSING]
    assert found(at_push(work)) == found(on_branch(work, main=NOT_REQUIRED)) == []
    assert found(on_branch(done.files)) == []


@pytest.mark.parametrize("files", [{"src/more.txt": "new\n"}, {"src/T1.txt": None}, {"src/cart.py": None}])
def test_any_later_work_is_stale_until_it_is_taken_back(done, files):
    (path,) = files
    verdict = on_branch(done.files, files)
    assert found(verdict) == [STALE] and path in verdict.findings[0].message
    before = (APP | done.files).get(path)
    assert found(on_branch(done.files, files, {path: before})) == []


@pytest.mark.parametrize(
    ("main", "finding"),
    [
        ({EVALS: SHOP[EVALS].replace("-q Shop", "-qi Shop")}, STALE),
        ({".agent-os/phase-policy.yaml": "required_phases: {feature: [design, execute]}\n"}, STALE),
        ({".agent-os/effect-policy.yaml": "strictness: enforce\n"}, STALE),
        ({".agent-os/fabric-link.yaml": "runtime_contract: {postflight_required: true}\n"}, STALE),
        (ORCHESTRATOR, STALE),
        ({".agent-os/specs.yaml": "specs: []\n"}, DRIFT),
        ({SPEC: "Prices are in euros.\n"}, DRIFT),
    ],
)
def test_a_default_branch_that_asks_for_something_else_blocks_a_merge_or_else_warns(done, main, finding):
    for policy, severity in (({}, "error"), (NOT_REQUIRED, "warning")):
        verdict = on_branch(done.files, main=main | policy)
        assert (found(verdict), verdict.findings[0].severity) == ([finding], severity)
    assert found(at_push(done.files, main=main)) == []


def test_a_default_branch_that_asks_for_less_outdates_nothing(done):
    main = {
        ".agent-os/phase-policy.yaml": "required_phases: {default: [plan, execute]}\n",
        ".agent-os/effect-policy.yaml": "strictness: off\ndowngrade_reason: A trial\n",
    }
    assert found(on_branch(done.files, main=main)) == []


def test_a_rebase_does_not_hide_that_the_task_has_changed(done):
    old, new = "-q done", "-qx done"
    rebased = done.files | {TASKS: done.files[TASKS].replace(old, new)}
    assert found(on_branch(rebased, main={TASKS: SHOP[TASKS].replace(old, new)})) == [STALE]


def test_evidence_counts_only_for_its_own_task(done):
    verdict = on_branch(done.files, task_id="T2")
    assert {("evidence_forged", done.path(LEDGER)), GATED_TASKS, MISSING} <= set(found(verdict))


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("step-events.ndjson", "{}\n", "evidence_forged"),
        ("old/eval.md", "Status: passed\n", "evidence_forged"),
        ("eval.md", Link("receipt.md"), "evidence_forged"),
        ("prompt.md", "Do less.\n", "route_output_denied"),
        ("notes.md", "Mine.\n", "route_output_denied"),
    ],
)
def test_a_ledger_vouches_for_nothing_else_in_its_folder(done, name, content, kind):
    assert (kind, done.path(name)) in found(at_push(done.files, {done.path(name): content}))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("status: in_progress", "status: completed"),
        ("grep -q done", "grep -qv done"),
        ("# agreed", "# disputed"),
        ("status: completed", "status: cancelled"),
    ],
)
def test_only_the_tasks_own_status_may_change(done, old, new):
    assert found(at_push(done.files, {TASKS: done.files[TASKS].replace(old, new, 1)})) == [GATED_TASKS]


def test_the_latest_receipt_and_handoff_must_be_a_runs(done):
    receipt, handoff = done.files[done.path("receipt.md")], done.files[done.path("handoff.md")]
    copies = {LATEST: receipt, CURRENT: handoff}
    assert found(on_branch(done.files, copies)) == []
    verdict = on_branch(done.files, copies, {LATEST: handoff, CURRENT: handoff + "All is well.\n"})
    assert set(found(verdict)) == {("route_output_denied", LATEST), ("route_output_denied", CURRENT)}


def test_deleting_the_branchs_evidence_needs_an_approval(done):
    verdict = at_push(done.files, {path: SHOP.get(path) for path in done.files})
    assert ("evidence_tampered", done.path("eval.md")) in found(verdict)
    assert all(finding.approvable for finding in verdict.findings)


def test_a_run_that_is_completed_on_the_base_is_frozen_and_completes_nothing_more(done):
    main = done.files | {TASKS: SHOP[TASKS]}
    notes, plan = done.path("notes.md"), done.path("plan.md")
    edits, revert = {notes: "More.\n", plan: None}, {notes: None, plan: main[plan]}
    expected = {("evidence_tampered", notes), ("evidence_tampered", plan), MISSING}
    assert set(found(on_branch(edits, main=main))) == expected
    assert set(found(on_branch(edits, revert, main=main))) == expected


@pytest.mark.parametrize("name", ["plan.md", LEDGER])
@pytest.mark.parametrize("how", ["edit", "delete", "cut"])
def test_an_open_run_on_the_base_may_not_be_rewritten_even_for_one_commit(begun, name, how):
    path = begun.path(name)
    text = begun.files[path]
    cut = "".join(text.splitlines(keepends=True)[:-1])
    rewrite = {path: {"edit": text.replace("plan", "idea"), "delete": None, "cut": cut}[how]}
    for commits, is_approvable in (([rewrite], False), ([rewrite, {path: text}], True)):
        verdict = at_push(*commits, main=begun.files)
        assert found(verdict) == [("evidence_tampered", path)]
        assert verdict.findings[0].approvable == is_approvable


def test_evidence_that_is_committed_with_crlf_still_counts(done):
    evidence = {path: text for path, text in done.files.items() if path.startswith(done.folder)}
    crlf = {path: text.replace("\n", "\r\n") for path, text in evidence.items()}
    assert found(on_branch(done.files, crlf)) == []
