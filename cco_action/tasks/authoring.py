"""create-task and create-spec."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import count

from cco_action.errors import InvalidFile, UsageError
from cco_action.evidence.ledger import line_of
from cco_action.policy import names
from cco_action.policy.editing import YamlText
from cco_action.policy.reader import read_document
from cco_action.policy.tasks import OPEN_STATUSES
from cco_action.tasks.answer import Answer
from cco_action.tasks.project import Project
from cco_action.tasks.record import now

Fields = Mapping[str, str | Sequence[str]]
_PUSH = "Commit this and push it to the default branch, where the gate reads it"


def _appended(project: Project, file: str, key: str, record: Fields) -> bytes:
    old = project.policy.document(file).get(key, default=[])
    data = YamlText(file, project.files.read(file) or b"").with_record(key, record)
    try:
        new = read_document(file, data).get(key, default=[])
    except InvalidFile as error:
        raise UsageError(f"The new entry would make {file} invalid. {error.problem}", error.fix) from None
    if new[:-1] != old or len(new) != len(old) + 1:
        raise InvalidFile(
            file,
            1,
            "cco cannot add to this file as it is laid out.",
            f"Write it as '{key}:' and a list below that.",
        )
    return data


def create_task(project: Project, fields: Fields, dry_run: bool) -> Answer:
    with project.files.locked():
        ids = [
            found
            for task in project.policy.tasks.all()
            if (found := re.fullmatch(r"(KOS-)?T([0-9]+)", task.id, re.IGNORECASE))
        ]
        prefix = "KOS-" if any(found[1] for found in ids) else ""
        task_id = f"{prefix}T{max((int(found[2]) for found in ids), default=0) + 1:03}"
        data = _appended(project, names.TASKS, "tasks", {"id": task_id, **fields})
        if not dry_run:
            project.files.write({names.TASKS: data})
    steps = [f"{_PUSH}; then: {project.command('run', task_id, '--commit')}"]
    if fields["status"] not in OPEN_STATUSES:
        steps.insert(0, "Set its status to ready when work may begin.")
    if not project.policy.route(str(fields["type"])):
        steps.insert(0, f"Add a route '{fields['type']}' to {names.ROUTER}.")
    next_step = "Run it again without --dry-run." if dry_run else " ".join(steps)
    return Answer(
        {"status": "dry_run" if dry_run else "created", "task_id": task_id, "file": names.TASKS}, next_step
    )


def create_spec(
    project: Project,
    title: str,
    intent: str,
    acceptance: Sequence[str],
    non_goals: Sequence[str],
    activate: bool,
    dry_run: bool,
) -> Answer:
    with project.files.locked():
        taken = {spec.get("id") for spec in project.policy.document(names.SPECS).get("specs", default=())}
        ids = (f"SPEC-{datetime.now():%Y%m%d}-{n:03}" for n in count(1))
        spec_id = next(
            each
            for each in ids
            if each not in taken and not (project.root / names.SPEC_FOLDER / each).exists()
        )
        folder = f"{names.SPEC_FOLDER}/{spec_id}"
        record = {
            "id": spec_id,
            "title": title,
            "status": "active" if activate else "draft",
            "created_at": now(),
            "path": folder,
        }
        index = _appended(project, names.SPECS, "specs", record)
        texts = {
            "spec.md": f"# {title}\n\n{intent}",
            "acceptance.md": "# Acceptance\n\n" + "\n".join(f"- {item}" for item in acceptance),
            "non-goals.md": "# Non-goals\n\n" + "\n".join(f"- {item}" for item in non_goals),
            "alignment.md": "# Alignment",
        }
        files = {
            f"{folder}/{name}": (text.rstrip() + "\n").encode(errors="replace")
            for name, text in texts.items()
        }
        files[f"{folder}/change-log.ndjson"] = line_of(
            {"timestamp": now(), "event_type": "create-spec", "spec_id": spec_id}
        )
        files[names.SPECS] = (
            YamlText(names.SPECS, index).with_value("active_spec", spec_id) if activate else index
        )
        if not dry_run:
            project.files.write(files)
    next_step = "Run it again without --dry-run." if dry_run else f"Edit the files in {folder}. {_PUSH}."
    return Answer(
        {
            "status": "dry_run" if dry_run else "created",
            "spec_id": spec_id,
            "path": folder,
            "active": activate,
        },
        next_step,
    )
