"""check-write and check-route-write: the gate's rules for one path, under the work tree's policy."""

import os

from cco_action.engine.collect.writes import names_in
from cco_action.engine.judge.tasks import judge_task
from cco_action.engine.judge.writes import judge_paths
from cco_action.errors import CcoError
from cco_action.model.finding import Finding
from cco_action.policy.model import Policy
from cco_action.rules.context import Scope
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.project import Project

# The rules judge files, so a folder is judged as a file of this name inside it.
_SAMPLE_FILE = "any-file"

# The released JSON has narrower words for these approvable findings. A new rule needs no entry.
_NARROWER_DECISIONS = {
    "unclassified_path": "unclassified",
    "route_output_denied": "route_output_denied",
    "outside_allowed": "route_output_denied",
}


def decision_for(finding: Finding) -> str:
    if not finding.approvable:
        return "deny"
    return _NARROWER_DECISIONS.get(finding.kind, "human_gate_required")


def check_write(project: Project, path: str, strict: bool) -> CommandAnswer:
    answer = _judge(project, Scope(), path)
    if answer.fields["decision"] == "unclassified" and not strict:
        return answer._replace(ok=True)
    return answer


def check_route_write(project: Project, task_id: str, path: str) -> CommandAnswer:
    policy = project.policy  # a broken policy is an error, not a matter for triage
    try:
        task = project.task(task_id)
        route = project.route(task.type)
    except CcoError as error:
        kind = "task_unbound" if error.kind == "unknown_task" else error.kind
        return _triage_answer(Finding(kind, message=error.cause, advice=error.fix), task_id, path)
    scope, findings = judge_task(policy, task)
    if findings:
        return _triage_answer(findings[0], task_id, path)

    answer = _judge(project, scope, path)
    pattern = route.allowed_outputs.match(answer.fields["path"])
    route_fields = {
        "task_id": task.id,
        "route_status": _route_status(answer.fields["decision"]),
        "route_output_match": pattern.text if pattern else None,
    }
    return answer._replace(fields=answer.fields | route_fields)


def _route_status(decision: str) -> str:
    if decision == "allow":
        return "allowed_by_route"
    if decision == "route_output_denied":
        return decision
    return "blocked_by_write_policy"


def _judge(project: Project, scope: Scope, path: str) -> CommandAnswer:
    policy = project.policy
    target = os.path.join(project.root, os.path.expanduser(path))
    is_folder = path.endswith("/") or os.path.isdir(target)
    if is_folder:
        target = os.path.join(target, _SAMPLE_FILE)
    # Through links, one path has several names. The last is where the write would land.
    names = names_in(str(project.root), target)
    if not names:
        return _outside_answer(path)

    base = project.trust.commit or project.repo.head
    findings = judge_paths(project.repo, policy, scope, base, names)
    name = names[-1]
    if findings and findings[0].path:
        name = findings[0].path
    shown_path = name.removesuffix(_SAMPLE_FILE) if is_folder else name
    if findings:
        return _refused_answer(findings[0], shown_path)
    return _allowed_answer(policy, name, shown_path)


def _allowed_answer(policy: Policy, name: str, shown_path: str) -> CommandAnswer:
    receipt_pattern = policy.receipt_required.match(name)
    fields = {
        "decision": "allow",
        "kind": None,
        "path": shown_path,
        "inside_project": True,
        "reason": "No rule objects.",
        "receipt_required": bool(receipt_pattern),
        "receipt_pattern": receipt_pattern.text if receipt_pattern else None,
    }
    return CommandAnswer(fields, "Write the file.")


def _refused_answer(finding: Finding, shown_path: str) -> CommandAnswer:
    fields = {
        "decision": decision_for(finding),
        "kind": finding.kind,
        "path": shown_path,
        "inside_project": True,
        "reason": finding.message,
        "rule": finding.rule,
        "source": finding.source,
    }
    return CommandAnswer(fields, finding.advice, ok=False)


def _outside_answer(path: str) -> CommandAnswer:
    fields = {
        "decision": "deny",
        "kind": "outside_repository",
        "path": path,
        "inside_project": False,
        "reason": "The path is outside the repository.",
    }
    return CommandAnswer(fields, "Write inside the repository.", ok=False)


def _triage_answer(finding: Finding, task_id: str, path: str) -> CommandAnswer:
    """The answer for a task that may not be worked on, whatever the path."""
    fields = {
        "decision": "human_triage_required",
        "kind": finding.kind,
        "path": path,
        "reason": finding.message,
        "task_id": task_id,
        "route_status": "human_triage_required",
    }
    return CommandAnswer(fields, finding.advice, ok=False)
