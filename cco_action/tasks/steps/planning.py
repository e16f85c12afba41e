"""context-pack and plan-task: the pages that are written before the work."""

from cco_action.evidence import layout, pins
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.record import guidance
from cco_action.tasks.record.pages import page
from cco_action.tasks.record.recorder import Recorder

_SPEC_SECTIONS = ("spec", "acceptance", "non_goals")  # in the order of pins.SPEC_FILES


def context_pack(recorder: Recorder, summary: str | None) -> CommandAnswer:
    project = recorder.project
    spec = pins.spec_pin(project.policy, project.files.read)
    spec_texts = pins.spec_texts(project.policy, project.files.read)  # none without an active spec
    spec_sections = dict(zip(_SPEC_SECTIONS, spec_texts, strict=False))
    facts = recorder.facts | {"Spec ID": spec["id"], "Spec Fingerprint": spec["fingerprint"]}
    files = {
        layout.CONTEXT_PACK: _context_page(recorder, facts, summary),
        layout.SPEC_SNAPSHOT: page("Spec snapshot", "context-pack", facts, **spec_sections),
    }
    spec_fields = {"spec_id": spec["id"], "spec_fingerprint": spec["fingerprint"]}
    recorder.add_event("context-pack", spec_fields, files)

    fields = {
        "status": "written",
        **spec_fields,
        "context_pack": recorder.path(layout.CONTEXT_PACK),
        "spec_snapshot": recorder.path(layout.SPEC_SNAPSHOT),
    }
    return CommandAnswer(fields, guidance.next_step(recorder))


def _context_page(recorder: Recorder, facts: dict[str, str], summary: str | None) -> bytes:
    task = recorder.run.pins["task"]
    return page(
        "Context pack",
        "context-pack",
        facts | {"Title": task.get("title"), "Type": task.get("type")},
        summary=summary,
        acceptance=task.get("acceptance"),
        outputs=task.get("outputs"),
        allowed_outputs=recorder.run.pins["allowed_outputs"],
        allowed_files=task.get("allowed_files"),
        forbidden_files=task.get("forbidden_files"),
        verify_commands=pins.verify_commands(recorder.run.pins),
    )


def plan_task(recorder: Recorder, summary: str | None) -> CommandAnswer:
    plan = page(
        "Plan",
        "plan-task",
        recorder.facts,
        summary=summary,
        outputs=recorder.declared_outputs,
        phases=recorder.run.pins["phases"],
    )
    recorder.add_event("plan-task", {"status": "written"}, {layout.PLAN: plan})
    return CommandAnswer(
        {"status": "written", "plan": recorder.path(layout.PLAN)}, guidance.next_step(recorder)
    )
