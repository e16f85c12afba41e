"""eval-task: run the verify commands, look at the outputs, and put the real change to the gate."""

from collections.abc import Sequence

from cco_action.engine.actor import Actor, current_branch
from cco_action.engine.judge.local import judge_local
from cco_action.engine.request import BranchRequest
from cco_action.evidence import layout, ledger, pins
from cco_action.model.finding import Finding
from cco_action.runner import verify
from cco_action.tasks import outputs, verify_commands
from cco_action.tasks.answer import Answer, labelled, pass_or_fail
from cco_action.tasks.project import Project
from cco_action.tasks.record import guidance
from cco_action.tasks.record.pages import MAX_LISTED, page
from cco_action.tasks.record.recorder import Recorder, open_run
from cco_action.tasks.work import Work, current_work


def eval_task(
    project: Project, task_id: str, run_id: str, notes: str | None, base_name: str | None
) -> Answer:
    with open_run(project, task_id, run_id) as recorder:
        recorder.require_open()
    # No lock is held here: the commands may take long, and may call cco themselves.
    commands = pins.verify_commands(recorder.run.pins)
    results = verify_commands.run_all(project.root, commands, project.trust.require_policy())
    with open_run(project, task_id, run_id) as recorder:
        return record_eval(recorder, current_work(project, base_name), results, notes)


def record_eval(
    recorder: Recorder, work: Work, results: Sequence[verify.Result], notes: str | None = None
) -> Answer:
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


def _findings(recorder: Recorder, work: Work, results: Sequence[verify.Result]) -> list[Finding]:
    findings = verify_commands.findings(results, f"Put the work right, then: {recorder.command('eval-task')}")
    findings += missing_outputs(recorder)
    if not findings and not results:
        findings += _nothing_done(recorder, work)
    return findings + _gate_findings(recorder, work)


def missing_outputs(recorder: Recorder) -> list[Finding]:
    advice = f"Write it, then: {recorder.command('eval-task')}"
    return [
        Finding("missing_output", message=f"The output {output} is missing or empty.", advice=advice)
        for output in outputs.missing(recorder.project.root, recorder.declared_outputs)
    ]


def _nothing_done(recorder: Recorder, work: Work) -> list[Finding]:
    """Without verify commands, only a change shows that the task was done."""
    if recorder.declared_outputs:
        is_done = _changes_an_output(recorder, work)
        what = "none of its outputs"
    else:
        is_done = bool(work.changed)
        what = "nothing"
    if is_done:
        return []
    message = f"The task has no verify commands, and the branch changes {what}."
    advice = f"Do the work, then: {recorder.command('eval-task')}"
    return [Finding("nothing_done", message=message, advice=advice)]


def _changes_an_output(recorder: Recorder, work: Work) -> bool:
    changed = set(work.changed)
    root = recorder.project.root
    return any(changed.intersection(outputs.files_of(root, output)) for output in recorder.declared_outputs)


def _gate_findings(recorder: Recorder, work: Work) -> list[Finding]:
    """What would refuse a push of this work."""
    project = recorder.project
    branch = current_branch(project.repo)
    actor = Actor(declared="eval-task asks")
    request = BranchRequest(branch, actor, "push", work.commit, work.base, recorder.task_id)
    verdict = judge_local(project.trust, request)
    return [finding for finding in verdict.findings if finding.severity == "error"]
