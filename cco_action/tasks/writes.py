"""check-write and check-route-write: the gate's rules for one path, under the work tree's policy."""

import os

from cco_action.engine.collect.writes import names_in
from cco_action.engine.judge.tasks import judge_task
from cco_action.engine.judge.writes import judge_paths
from cco_action.errors import CcoError
from cco_action.rules.context import Scope
from cco_action.tasks.answer import Answer
from cco_action.tasks.project import Project

_DECISIONS = {
    "evidence_forged": "human_gate_required",
    "unsafe_symlink": "human_gate_required",
    "human_gate_required": "human_gate_required",
    "unclassified_path": "unclassified",
    "route_output_denied": "route_output_denied",
    "outside_allowed": "route_output_denied",
}  # all other kinds deny


def check_write(project: Project, path: str, strict: bool) -> Answer:
    answer = _decide(project, Scope(), path)
    return answer._replace(ok=answer.ok or (answer.fields["decision"] == "unclassified" and not strict))


def check_route_write(project: Project, task_id: str, path: str) -> Answer:
    policy = project.policy
    try:
        task = project.task(task_id)
        route = project.route(task.type)
        scope, findings = judge_task(policy, task)
        for finding in findings:
            raise CcoError(finding.kind, finding.message, finding.advice)
    except CcoError as error:
        kind = "task_unbound" if error.kind == "unknown_task" else error.kind
        fields = {"decision": "human_triage_required", "kind": kind, "path": path, "reason": error.cause}
        return Answer(
            fields | {"task_id": task_id, "route_status": "human_triage_required"}, error.fix, False
        )
    answer = _decide(project, scope, path)
    decision = answer.fields["decision"]
    status = {"allow": "allowed_by_route", "route_output_denied": decision}.get(
        decision, "blocked_by_write_policy"
    )
    match = route.allowed_outputs.match(answer.fields["path"])
    route_fields = {
        "task_id": task.id,
        "route_status": status,
        "route_output_match": match.text if match else None,
    }
    return answer._replace(fields=answer.fields | route_fields)


def _decide(project: Project, scope: Scope, path: str) -> Answer:
    policy, repo = project.policy, project.repo
    given = os.path.join(project.root, os.path.expanduser(path))
    is_folder = path.endswith("/") or os.path.isdir(given)
    found = names_in(str(project.root), os.path.join(given, "any-file") if is_folder else given)
    if not found:
        fields = {"decision": "deny", "kind": "outside_repository", "path": path, "inside_project": False}
        return Answer(
            fields | {"reason": "The path is outside the repository."}, "Write inside the repository.", False
        )
    base = project.trust.commit or repo.head
    hit = next(iter(judge_paths(repo, policy, scope, base, found)), None)
    name = hit.path if hit and hit.path else found[-1]
    fields = {"path": name.removesuffix("any-file") if is_folder else name, "inside_project": True}
    if hit:
        rule = {"reason": hit.message, "rule": hit.rule, "source": hit.source}
        return Answer(
            {"decision": _DECISIONS.get(hit.kind, "deny"), "kind": hit.kind, **fields, **rule},
            hit.advice,
            False,
        )
    receipt = policy.receipt_required.match(name)
    fields |= {
        "reason": "No rule objects.",
        "receipt_required": bool(receipt),
        "receipt_pattern": receipt.text if receipt else None,
    }
    return Answer({"decision": "allow", "kind": None, **fields}, "Write the file.")
