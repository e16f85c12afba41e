"""artifact-assert and verify-effects: what a run says that it did to files, checked for real."""

import os
from typing import Any, NamedTuple

from cco_action.errors import Refused
from cco_action.evidence import layout
from cco_action.tasks import guidance, outputs
from cco_action.tasks.answer import Answer, Failure
from cco_action.tasks.assertions import Assertion
from cco_action.tasks.notes import event_id, noted
from cco_action.tasks.record import Recorder


def artifact_assert(recorder: Recorder, assertion: Assertion, link: str = "") -> Answer:
    assertion.require_options()
    recorder.require_open()
    given = recorder.project.root / assertion.path
    # The folder may be reached through a link, as the repository itself often is.
    path = os.path.relpath(os.path.join(os.path.realpath(given.parent), given.name), recorder.project.root)
    assertion = assertion._replace(
        path=path if os.path.isabs(assertion.path) else os.path.normpath(assertion.path)
    )
    if link and not _is_completed_event(recorder, link):
        fix = "Give the capability_event_id that `cco capability-event` printed for this run, or leave the option out."
        raise Refused(
            "effect_missing_capability_event", f"This run has no completed capability event {link}.", fix
        )
    problem = assertion.problem(recorder.project, recorder.run.pins["commit"])
    evidence = f"{assertion.path} {problem or 'was checked'}"
    fields = {
        "assertion_id": event_id("EFFECT", assertion.kind),
        **assertion._asdict(),
        "capability_event_id": link,
    }
    fields |= {"status": "failed" if problem else "passed", "evidence": evidence}
    entry = recorder.add_entry(
        "artifact-assert", layout.EFFECTS, fields, "assertion_id", "kind", "path", "capability_event_id"
    )
    if problem:
        return Answer(
            {"status": "failed", "reason": f"{evidence}.", "record": entry},
            "Put the file right, then assert again.",
            False,
        )
    return noted(
        recorder,
        layout.EFFECTS,
        entry,
        "EFFECT_OK",
        kind=assertion.kind,
        target=assertion.path,
        evidence=evidence,
    )


def _is_completed_event(recorder: Recorder, link: str) -> bool:
    return any(
        each["capability_event_id"] == link and each["status"] == "completed"
        for each in recorder.entries(layout.CAPABILITIES)
    )


class Effects(NamedTuple):
    status: str
    strictness: str
    assertions: int
    errors: list[Failure]
    warnings: list[Failure]
    observations: list[Failure]

    @property
    def marker(self) -> str | None:
        counts = f"assertions={self.assertions} warnings={len(self.warnings)} errors={len(self.errors)}"
        return (
            None
            if self.errors
            else f"EFFECT_VERIFY_OK status={self.status} strictness={self.strictness} {counts}"
        )

    def as_fields(self) -> dict[str, Any]:
        return {
            key: [each._asdict() for each in value] if isinstance(value, list) else value
            for key, value in self._asdict().items()
        }


def examine(recorder: Recorder) -> Effects:
    """Forged evidence fails at every strictness."""
    rules = recorder.run.pins["effects"]
    strictness, errors = rules["strictness"], recorder.tampering()
    passed = (
        Assertion(*(entry[key] for key in Assertion._fields))
        for entry in recorder.entries(layout.EFFECTS)
        if entry["status"] == "passed"
    )
    latest = {assertion.subject: assertion for assertion in passed}
    if strictness == "off":
        if not rules.get("downgrade_reason"):
            fix = "Have a person give downgrade_reason in .agent-os/effect-policy.yaml, then start a new run."
            errors.append(
                Failure(
                    "missing_downgrade_reason", "Effect checks are off, and the policy gives no reason.", fix
                )
            )
        return Effects("failed" if errors else "disabled", strictness, len(latest), errors, [], [])
    problems = _problems(
        recorder, list(latest.values()), "declared_outputs" in rules.get("required_for", ["declared_outputs"])
    )
    errors += problems if strictness == "enforce" else []
    warnings, observations = (problems if strictness == level else [] for level in ("warn", "observe"))
    return Effects(
        "failed" if errors else "warning" if warnings else "passed",
        strictness,
        len(latest),
        errors,
        warnings,
        observations,
    )


def _problems(recorder: Recorder, assertions: list[Assertion], covers_outputs: bool) -> list[Failure]:
    project, held = recorder.project, recorder.run.pins
    problems = []
    for assertion in assertions:
        problem = assertion.problem(project, held["commit"])
        if problem:
            detail = f"The {assertion.kind} assertion no longer holds: {assertion.path} {problem}."
            fix = (
                "Put the file right, or assert its new value with cco artifact-assert."
                if assertion.kind in ("file_sha256", "json_key_equals")
                else f"Put the file right, or start again: {recorder.start_again}"
            )
            problems.append(Failure("effect_no_longer_holds", detail, fix))
    for output in held["task"].get("outputs", ()) if covers_outputs else ():
        files = outputs.files_of(project.root, output)
        if {os.path.normpath(output.lstrip("/")), *files}.isdisjoint(each.path for each in assertions):
            fix = recorder.command(
                "artifact-assert", "--kind", "file_exists", "--path", next(iter(files), output)
            )
            problems.append(
                Failure("missing_declared_output_effect", f"No assertion covers the output {output}.", fix)
            )
    return problems


def record_effects(recorder: Recorder, effects: Effects) -> None:
    problems = [each.detail for each in (*effects.errors, *effects.warnings, *effects.observations)]
    recorder.add(
        "verify-effects",
        {
            "status": effects.status,
            "strictness": effects.strictness,
            "marker": effects.marker,
            "problems": problems,
        },
    )


def verify_effects(recorder: Recorder) -> Answer:
    effects = examine(recorder)
    if not recorder.run.problems and not recorder.run.is_completed:
        record_effects(recorder, effects)
    next_step = effects.errors[0].fix if effects.errors else guidance.next_step(recorder)
    return Answer(effects.as_fields(), next_step, not effects.errors, effects.marker)
