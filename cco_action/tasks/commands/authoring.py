"""create-task and create-spec: add a task or a spec to the work tree's policy."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from cco_action.errors import InvalidFile, UsageError
from cco_action.evidence.ledger import line_of
from cco_action.policy import names
from cco_action.policy.editing import YamlText
from cco_action.policy.reader import read_document
from cco_action.policy.tasks import OPEN_STATUSES
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.project import Project
from cco_action.tasks.record.recorder import now

RecordFields = Mapping[str, str | Sequence[str]]

_NUMBERED_ID = re.compile(r"(?P<prefix>KOS-)?T(?P<number>[0-9]+)", re.IGNORECASE)
_PUSH_IT = "Commit this and push it to the default branch, where the gate reads it"
_AFTER_DRY_RUN = "Run it again without --dry-run."


class Spec(NamedTuple):
    """What the user gives create-spec."""

    title: str
    intent: str
    acceptance: Sequence[str]
    non_goals: Sequence[str]


def create_task(project: Project, fields: RecordFields, dry_run: bool) -> CommandAnswer:
    with project.files.locked():
        task_id = next_task_id(task.id for task in project.policy.tasks.all())
        content = _with_record(project, names.TASKS, "tasks", {"id": task_id, **fields})
        created = {"task_id": task_id, "file": names.TASKS}
        if dry_run:
            return CommandAnswer({"status": "dry_run", **created}, _AFTER_DRY_RUN)
        project.files.write({names.TASKS: content})

    steps = []
    if not project.policy.route(str(fields["type"])):
        steps.append(f"Add a route '{fields['type']}' to {names.ROUTER}.")
    if fields["status"] not in OPEN_STATUSES:
        steps.append("Set its status to ready when work may begin.")
    steps.append(f"{_PUSH_IT}; then: {project.command('run', task_id)}")
    return CommandAnswer({"status": "created", **created}, " ".join(steps))


def next_task_id(existing: Iterable[str]) -> str:
    """One above the highest number. A project whose ids begin with KOS- keeps that prefix."""
    prefix = ""
    highest = 0
    for task_id in existing:
        match = _NUMBERED_ID.fullmatch(task_id)
        if match:
            highest = max(highest, int(match["number"]))
            if match["prefix"]:
                prefix = "KOS-"
    return f"{prefix}T{highest + 1:03}"


def create_spec(project: Project, spec: Spec, activate: bool, dry_run: bool) -> CommandAnswer:
    with project.files.locked():
        spec_id = _next_spec_id(project)
        folder = f"{names.SPEC_FOLDER}/{spec_id}"
        status = "active" if activate else "draft"
        record = {"id": spec_id, "title": spec.title, "status": status, "created_at": now(), "path": folder}
        index = _with_record(project, names.SPECS, "specs", record)
        if activate:
            index = YamlText(names.SPECS, index).with_value("active_spec", spec_id)

        created = {"spec_id": spec_id, "path": folder, "active": activate}
        if dry_run:
            return CommandAnswer({"status": "dry_run", **created}, _AFTER_DRY_RUN)
        project.files.write({**_spec_files(spec, spec_id, folder), names.SPECS: index})
    return CommandAnswer({"status": "created", **created}, f"Edit the files in {folder}. {_PUSH_IT}.")


def _next_spec_id(project: Project) -> str:
    listed = {spec.get("id") for spec in project.policy.document(names.SPECS).get("specs", default=())}
    number = 1
    while True:
        spec_id = f"SPEC-{datetime.now():%Y%m%d}-{number:03}"
        if spec_id not in listed and not (project.root / names.SPEC_FOLDER / spec_id).exists():
            return spec_id
        number += 1


def _spec_files(spec: Spec, spec_id: str, folder: str) -> dict[str, bytes]:
    texts = {
        "spec.md": f"# {spec.title}\n\n{spec.intent}",
        "acceptance.md": f"# Acceptance\n\n{_bullets(spec.acceptance)}",
        "non-goals.md": f"# Non-goals\n\n{_bullets(spec.non_goals)}",
        "alignment.md": "# Alignment",
    }
    files = {}
    for name, text in texts.items():
        files[f"{folder}/{name}"] = f"{text.rstrip()}\n".encode(errors="replace")
    first_event = {"timestamp": now(), "event_type": "create-spec", "spec_id": spec_id}
    files[f"{folder}/change-log.ndjson"] = line_of(first_event)
    return files


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _with_record(project: Project, file: str, key: str, record: RecordFields) -> bytes:
    """The file with one more record in its list `key`. The result is read back, to be sure of that."""
    old_records = project.policy.document(file).get(key, default=[])
    content = YamlText(file, project.files.read(file) or b"").with_record(key, record)
    try:
        new_records = read_document(file, content).get(key, default=[])
    except InvalidFile as error:
        raise UsageError(f"The new entry would make {file} invalid. {error.problem}", error.fix) from None
    if new_records[:-1] != old_records or len(new_records) != len(old_records) + 1:
        problem = "cco cannot add to this file as it is laid out."
        raise InvalidFile(file, 1, problem, f"Write it as '{key}:' and a list below that.")
    return content
