"""run-checks: the default branch's verify commands for a task, on the current checkout."""

import os

from cco_action.engine.actor import ci_branch, current_actor, current_branch
from cco_action.engine.judge.tasks import judge_task, judge_task_of_head
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import Trust, no_default_branch
from cco_action.errors import CcoError
from cco_action.evidence import pins
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Route, Task
from cco_action.tasks import verify_commands
from cco_action.tasks.answer import CommandAnswer, pass_or_fail
from cco_action.tasks.project import Project


def run_checks(project: Project, task_id: str | None) -> CommandAnswer:
    _refuse_privileged_job()
    policy = project.trust.require_policy()
    if not project.trust.commit:
        raise no_default_branch(project.repo)
    task, route = _task_and_route(project.trust, task_id)
    results = verify_commands.run_all(project.root, _commands(policy, task, route), policy)

    fields = {"task_id": task.id if task else None, "verify": verify_commands.as_json(results)}
    if results:
        findings = verify_commands.findings(results, "Put the work right, then push again.")
        return pass_or_fail(findings, None, **fields)
    reason = "The change names no task."
    if task or route:
        reason = "The default branch gives it no verify commands."
    return CommandAnswer({"status": "skipped", **fields, "reason": reason, "errors": []})


def _refuse_privileged_job() -> None:
    if os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise CcoError(
            "privileged_job",
            "run-checks runs the branch's code, and a pull_request_target job has "
            "the repository's secrets and a write token.",
            "Run it in a job of its own under pull_request.",
        )


def _task_and_route(trust: Trust, task_id: str | None) -> tuple[Task | None, Route | None]:
    branch = current_branch(trust.repo) or ci_branch()
    named_task = trust.policy.tasks.get(task_id) if task_id else None
    if named_task:  # this needs no history, so a shallow checkout will do
        scope, findings = judge_task(trust.policy, named_task)
    else:
        scope, findings = judge_task_of_head(trust, branch, task_id)

    # To go on after one of these would leave out some of the checks without a word.
    fatal_kinds = ["unknown_route"]
    if task_id or _must_name_a_task(trust, branch):
        fatal_kinds.append("task_unbound")
    for finding in findings:
        if finding.kind in fatal_kinds:
            raise CcoError(finding.kind, finding.message, finding.advice)
    return scope.task, scope.route


def _must_name_a_task(trust: Trust, branch: str | None) -> bool:
    """Whether the branch needs a task. Only one that is known to be a person's may go without."""
    if not branch:
        return True
    return BranchRequest(branch, current_actor(), "push").authorship(trust).is_agent


def _commands(policy: Policy, task: Task | None, route: Route | None) -> list[str]:
    profile = None
    if route:
        verify_commands.require_eval_profile(policy, route, CcoError)
        profile = policy.eval_profile(route.eval_profile)
    record = task.record if task else {}
    return pins.verify_commands({"task": record, "eval_profile": {"settings": profile}})
