"""eval-task: run the verify commands, look at the outputs, and put the real change to the gate."""

from collections.abc import Mapping, Sequence
from typing import Any

from cco_action.engine.actor import Actor, current_branch
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.request import BranchRequest
from cco_action.evidence import layout, ledger, pins
from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.runner import verify
from cco_action.tasks import outputs, verify_commands
from cco_action.tasks.answer import CommandAnswer, labelled, pass_or_fail
from cco_action.tasks.project import Project
from cco_action.tasks.record import guidance
from cco_action.tasks.record.pages import MAX_LISTED, page
from cco_action.tasks.record.recorder import Recorder, open_run
from cco_action.tasks.work import BranchWork, current_work


def eval_task(
    project: Project, task_id: str, run_id: str, notes: str | None, base_name: str | None
) -> CommandAnswer:
    with open_run(project, task_id, run_id) as recorder:
        recorder.require_open()
    # No lock is held here: the commands may take long, and may call cco themselves.
    commands = pins.verify_commands(recorder.run.pins)
    results = verify_commands.run_all(project.root, commands, project.trust.require_policy())
    with open_run(project, task_id, run_id) as recorder:
        return record_eval(recorder, current_work(project, base_name), results, notes)


def record_eval(
    recorder: Recorder, work: BranchWork, results: Sequence[verify.VerifyResult], notes: str | None = None
) -> CommandAnswer:
    findings = _findings(recorder, work, results)
    status = "failed" if findings else "passed"
    evaluated = {path: work.files.version(path) for path in work.changed}
    files_digest = ledger.digest(ledger.line_of(evaluated))
    report = page(
        "Eval",
        "eval-task",
        recorder.facts | {"Status": status, "Files Digest": files_digest},
        verify_commands=[result.summary for result in results],
        problems=labelled(findings[:MAX_LISTED]),
        files=work.changed[:MAX_LISTED],
        notes=notes,
    )
    fields = {"files_digest": files_digest, "verify": verify_commands.as_json(results)}
    record = {"status": status, "evaluated": evaluated, "base": work.base_name, **fields}
    recorder.add_event("eval-task", record, {layout.EVAL: report})
    return pass_or_fail(findings, guidance.next_step(recorder), eval=recorder.path(layout.EVAL), **fields)


def _findings(recorder: Recorder, work: BranchWork, results: Sequence[verify.VerifyResult]) -> list[Finding]:
    findings = verify_commands.findings(results, f"Put the work right, then: {recorder.command('eval-task')}")
    findings += missing_outputs(recorder)
    reason = why_nothing_is_done(recorder.project, recorder.run.pins, work)
    if reason and not findings:
        advice = f"Do the work, then: {recorder.command('eval-task')}"
        findings.append(Finding("nothing_done", message=reason, advice=advice))
    return findings + _gate_findings(recorder, work)


def missing_outputs(recorder: Recorder) -> list[Finding]:
    advice = f"Write it, then: {recorder.command('eval-task')}"
    return [
        Finding("missing_output", message=f"The output {output} is missing or empty.", advice=advice)
        for output in outputs.missing(recorder.project.root, recorder.declared_outputs)
    ]


def why_nothing_is_done(project: Project, pinned: Mapping[str, Any], work: BranchWork) -> str | None:
    """Why the work does not count as doing the task, or None if it does.

    Verify commands may pass before any work, so only a change shows that the task was done.
    """
    if not work.changed:
        return (
            "The branch holds no work against its base. "
            f"If the task needs none, a person sets its status in {names.TASKS}."
        )
    declared = pinned["task"].get("outputs", ())
    if not declared or pins.verify_commands(pinned):
        return None
    if any(outputs.is_changed(project.root, output, work.changed) for output in declared):
        return None
    return "The task has no verify commands, and the branch changes none of its outputs."


def _gate_findings(recorder: Recorder, work: BranchWork) -> list[Finding]:
    """What would refuse a push of this work to a branch, where it can wait for its completion and approval."""
    project = recorder.project
    branch = current_branch(project.repo)
    actor = Actor(declared="eval-task asks")
    request = BranchRequest(branch, actor, "push", work.commit, work.base, recorder.task_id)
    (verdict,) = judge_branches(project.trust, [request])
    return [finding for finding in verdict.findings if finding.severity == "error"]
