"""artifact-assert and verify-effects: check what a run says that it did to files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.errors import Refused
from cco_action.evidence import layout
from cco_action.evidence.settings import covers_outputs
from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.tasks import outputs
from cco_action.tasks.answer import CommandAnswer, findings_as_json
from cco_action.tasks.record import guidance
from cco_action.tasks.record.recorder import Recorder
from cco_action.tasks.steps.assertions import FileAssertion, check_on_disk, require_options
from cco_action.tasks.steps.notes import entry_answer, marker_line, new_entry_id
from cco_action.tasks.work import BranchWork, current_work

_MISSING_DOWNGRADE_REASON = Finding(
    "missing_downgrade_reason",
    message="Effect checks are off, and the policy gives no reason.",
    advice=f"Have a person give downgrade_reason in {names.EFFECT_POLICY}, then start a new run.",
)


class CheckedEffects(NamedTuple):
    """The result of checking a run's assertions again."""

    strictness: str
    assertions: int
    errors: Sequence[Finding] = ()
    warnings: Sequence[Finding] = ()
    observations: Sequence[Finding] = ()

    @property
    def status(self) -> str:
        if self.errors:
            return "failed"
        if self.strictness == "off":
            return "disabled"
        if self.warnings:
            return "warning"
        return "passed"

    @property
    def marker(self) -> str | None:
        if self.errors:
            return None
        counts = f"assertions={self.assertions} warnings={len(self.warnings)} errors=0"
        return f"EFFECT_VERIFY_OK status={self.status} strictness={self.strictness} {counts}"

    def as_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "strictness": self.strictness,
            "assertions": self.assertions,
            "errors": findings_as_json(self.errors),
            "warnings": findings_as_json(self.warnings),
            "observations": findings_as_json(self.observations),
        }


def artifact_assert(
    recorder: Recorder, assertion: FileAssertion, capability_event_id: str = ""
) -> CommandAnswer:
    require_options(assertion)
    recorder.require_open()
    assertion = assertion._replace(path=_path_from_root(recorder.project.root, assertion.path))
    if capability_event_id:
        _require_completed_event(recorder, capability_event_id)

    problem = check_on_disk(assertion, recorder.project, recorder.run.pins["commit"])
    evidence = f"{assertion.path} {problem or 'was checked'}"
    fields = {
        "assertion_id": new_entry_id("EFFECT", assertion.kind),
        **assertion._asdict(),
        "capability_event_id": capability_event_id,
        "status": "failed" if problem else "passed",
        "evidence": evidence,
    }
    repeat = ["assertion_id", "kind", "path", "capability_event_id"]
    entry = recorder.add_entry("artifact-assert", layout.EFFECTS, fields, repeat)
    if problem:
        failure = {"status": "failed", "reason": f"{evidence}.", "record": entry}
        return CommandAnswer(failure, "Put the file right, then assert again.", ok=False)
    marker = marker_line("EFFECT_OK", kind=assertion.kind, target=assertion.path, evidence=evidence)
    return entry_answer(recorder, layout.EFFECTS, entry, marker)


def _path_from_root(root: Path, path: str) -> str:
    if not os.path.isabs(path):
        return os.path.normpath(path)
    # The folder may be reached through a link, as the repository itself often is.
    file = Path(path)
    return os.path.relpath(os.path.join(os.path.realpath(file.parent), file.name), root)


def _require_completed_event(recorder: Recorder, event_id: str) -> None:
    for event in recorder.entries(layout.CAPABILITIES):
        if event["capability_event_id"] == event_id and event["status"] == "completed":
            return
    raise Refused(
        "effect_missing_capability_event",
        f"This run has no completed capability event {event_id}.",
        "Give the capability_event_id that `cco capability-event` printed for this run, "
        "or leave the option out.",
    )


def verify_effects(recorder: Recorder) -> CommandAnswer:
    effects = check_effects(recorder)
    if not recorder.run.problems and not recorder.run.is_completed:
        record_effects(recorder, effects)
    if effects.errors:
        return CommandAnswer(effects.as_json(), effects.errors[0].advice, ok=False)
    return CommandAnswer(effects.as_json(), guidance.next_step(recorder), marker=effects.marker)


def record_effects(recorder: Recorder, effects: CheckedEffects) -> None:
    findings = [*effects.errors, *effects.warnings, *effects.observations]
    fields = {
        "status": effects.status,
        "strictness": effects.strictness,
        "marker": effects.marker,
        "problems": [finding.message for finding in findings],
    }
    recorder.add_event("verify-effects", fields)


def check_effects(recorder: Recorder, work: BranchWork | None = None) -> CheckedEffects:
    """Check the run's assertions again. The strictness says how much a problem weighs.

    Forged evidence is an error at every strictness. A caller that has just read the work passes it.
    """
    settings = recorder.run.pins["effects"]
    strictness = settings["strictness"]
    assertions = _standing_assertions(recorder)
    errors = recorder.tampering()
    if strictness == "off":
        if not settings.get("downgrade_reason"):
            errors.append(_MISSING_DOWNGRADE_REASON)
        return CheckedEffects(strictness, len(assertions), errors)

    problems = _broken_assertions(recorder, assertions)
    if covers_outputs(settings):
        problems += _uncovered_outputs(recorder, assertions)
    if strictness == "enforce":
        return CheckedEffects(
            strictness, len(assertions), errors + _unchanged_outputs(recorder, work) + problems
        )
    if strictness == "warn":
        return CheckedEffects(strictness, len(assertions), errors, warnings=problems)
    return CheckedEffects(strictness, len(assertions), errors, observations=problems)


def _standing_assertions(recorder: Recorder) -> list[FileAssertion]:
    """For each subject, the latest assertion that passed."""
    latest = {}
    for entry in recorder.entries(layout.EFFECTS):
        if entry["status"] == "passed":
            assertion = FileAssertion(*(entry[key] for key in FileAssertion._fields))
            latest[assertion.subject] = assertion
    return list(latest.values())


def _broken_assertions(recorder: Recorder, assertions: list[FileAssertion]) -> list[Finding]:
    findings = []
    for assertion in assertions:
        problem = check_on_disk(assertion, recorder.project, recorder.run.pins["commit"])
        if not problem:
            continue
        message = f"The {assertion.kind} assertion no longer holds: {assertion.path} {problem}."
        if assertion.kind in ("file_sha256", "json_key_equals"):
            advice = "Put the file right, or assert its new value with cco artifact-assert."
        else:
            advice = f"Put the file right, or start again: {recorder.restart_command}"
        findings.append(Finding("effect_no_longer_holds", message=message, advice=advice))
    return findings


def _unchanged_outputs(recorder: Recorder, work: BranchWork | None) -> list[Finding]:
    """A finding for each declared output that the branch does not change.

    A completed run keeps its verdict: its branch may have landed, or an older cco did not ask.
    """
    if recorder.run.is_completed or not recorder.declared_outputs:
        return []
    if not work:
        evals = recorder.run.events("eval-task")
        work = current_work(recorder.project, evals[-1]["base"] if evals else None)
    advice = f"Change it, or have a person take it out of the task's outputs. Then: {recorder.command('eval-task')}"
    return [
        Finding("unchanged_output", message=f"The branch does not change the output {output}.", advice=advice)
        for output in recorder.declared_outputs
        if not outputs.is_changed(recorder.project.root, output, work.changed)
    ]


def _uncovered_outputs(recorder: Recorder, assertions: list[FileAssertion]) -> list[Finding]:
    """A finding for each declared output that no assertion names, itself or by one of its files."""
    asserted_paths = {assertion.path for assertion in assertions}
    findings = []
    for output in recorder.declared_outputs:
        files = outputs.files_of(recorder.project.root, output)
        if asserted_paths.isdisjoint([os.path.normpath(output.lstrip("/")), *files]):
            example = files[0] if files else output
            message = f"No assertion covers the output {output}."
            advice = recorder.command("artifact-assert", "--kind", "file_exists", "--path", example)
            findings.append(Finding("missing_declared_output_effect", message=message, advice=advice))
    return findings
