"""run-checks: the default branch's verify commands for a task, on the current checkout."""

import os

from cco_action.engine.actor import ci_branch, current_actor, current_branch
from cco_action.engine.judge.tasks import judge_task, judge_task_of_head
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import no_default_branch
from cco_action.errors import CcoError
from cco_action.evidence import pins
from cco_action.policy import names
from cco_action.rules.context import Scope
from cco_action.tasks.answer import Answer, Failure, checked
from cco_action.tasks.evaluation import run_commands
from cco_action.tasks.project import Project


def run_checks(project: Project, task_id: str | None) -> Answer:
    if os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        cause = "run-checks runs the branch's code, and a pull_request_target job has the repository's secrets and a write token."
        raise CcoError("privileged_job", cause, "Run it in a job of its own under pull_request.")
    policy = project.trust.require_policy()
    if not project.trust.commit:
        raise no_default_branch(project.repo)
    scope = _scope(project, task_id)
    task, route = scope.task, scope.route
    profile = policy.eval_profile(route.eval_profile) if route else None
    if route and route.eval_profile and profile is None and names.EVALS in policy.documents:
        cause = f"{route.source}: The eval profile '{route.eval_profile}' is not in {names.EVALS}."
        raise CcoError("unknown_route", cause, "Ask a person to add it, or to correct the route.")
    commands = pins.verify_commands(
        {"task": task.record if task else {}, "eval_profile": {"settings": profile}}
    )
    results = run_commands(project.root, commands, policy)
    fields = {
        "task_id": task.id if task else None,
        "verify": [{"command": each.command, "status": each.status} for each in results],
    }
    if not commands:
        why = (
            "The default branch gives it no verify commands."
            if task or route
            else "The change names no task."
        )
        return Answer({"status": "skipped", **fields, "reason": why, "errors": []})
    fix = "Put the work right, then push again."
    failures = [Failure("verify_failed", each.summary, fix) for each in results if not each.passed]
    return checked(failures, None, **fields)


def _scope(project: Project, task_id: str | None) -> Scope:
    repo, trust = project.repo, project.trust
    branch = current_branch(repo) or ci_branch()
    # A task that is named outright needs no history, so a shallow checkout will do.
    task = trust.policy.tasks.get(task_id) if task_id else None
    if task:
        scope, findings = judge_task(trust.policy, task)
    else:
        scope, findings = judge_task_of_head(trust, branch, task_id)
    needs_a_task = task_id or not branch or BranchRequest(branch, current_actor(), "push").agent_reason(trust)
    for finding in findings:
        # With an unknown route, some of the checks would be left out without a word.
        if finding.kind == "unknown_route" or (finding.kind == "task_unbound" and needs_a_task):
            raise CcoError(finding.kind, finding.message, finding.advice)
    return scope
