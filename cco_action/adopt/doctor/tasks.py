"""Whether a project's tasks, routes and their settings are complete."""

from collections.abc import Iterator

from cco_action.adopt.doctor.check import Check, failure, ok, problems_or_ok, warning
from cco_action.adopt.starter_tasks import ROUTE_ORDER
from cco_action.errors import CcoError
from cco_action.evidence import layout, pins
from cco_action.git.porcelain import Porcelain
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.tasks import OPEN_STATUSES, STATUSES, Route, Task
from cco_action.runner import verify
from cco_action.tasks import outputs, postflight
from cco_action.tasks.project import Project


def task_checks(project: Project, policy: Policy) -> Iterator[Check]:
    routes = [route for name in policy.route_names if (route := policy.route(name))]
    if routes:
        problems = [problem for route in routes for problem in _route_problems(policy, route)]
        yield from problems_or_ok(problems, "routes", f"{len(routes)} complete")
    if policy.tasks:
        problems = [
            problem for task in policy.tasks.all() for problem in _task_problems(project, policy, task)
        ]
        yield from problems_or_ok(problems, "tasks", "each has a route, and verify commands that may run")
        yield from _ignore_problems(project)
    yield from _spec_problems(project, policy)
    yield from _effect_policy_problems(policy)


def postflight_checks(project: Project, policy: Policy) -> Iterator[Check]:
    link = policy.document(names.FABRIC_LINK)
    if not link.get("runtime_contract", "postflight_required"):
        return
    problem = postflight.hook_problem(project.root, link.get("shared_fabric", "governance_root"))
    if problem:
        yield failure("postflight", problem, "Add the hook, or set postflight_required to false.")
    else:
        yield ok("postflight", "the hook is executable")


def _route_problems(policy: Policy, route: Route) -> Iterator[Check]:
    subject = f"{route.source}: The route {route.name}"
    if policy.eval_profile(route.eval_profile) is None:
        detail = f"{subject} has no eval_profile."
        if route.eval_profile:
            detail = f"{subject} has the eval_profile {route.eval_profile}, which is not in {names.EVALS}."
        yield failure("eval_profile", detail, f"Name a profile of {names.EVALS}.")
    if not route.allowed_outputs:
        detail = f"{subject} has no allowed_outputs, so it allows nothing."
        yield failure("allowed_outputs", detail, "List the folders that it may change.")

    fix = f"Give it a route_order with, in this order: {', '.join(ROUTE_ORDER)}."
    lines = route.record.get("route_order")
    if lines is None:
        yield warning("route_order", f"{subject} has no route_order.", fix)
    elif misplaced := _first_misplaced_step(lines):
        yield failure("route_order", f"{subject} has {misplaced} in its route_order.", fix)


def _first_misplaced_step(lines: list[str]) -> str | None:
    """As in "plan-task out of order". A line may hold a whole command, so a step can stand anywhere in it."""
    text = "\n".join(lines)
    position = 0
    for step in ROUTE_ORDER:
        if step not in text:
            return f"{step} nowhere"
        position = text.find(step, position)
        if position < 0:
            return f"{step} out of order"
    return None


def _task_problems(project: Project, policy: Policy, task: Task) -> Iterator[Check]:
    subject = f"{task.source}: The task {task.id}"
    yield from _type_problems(policy, task, subject)
    if task.status not in STATUSES:
        fix = f"Use one of: {', '.join(STATUSES)}."
        yield failure("task_status", f"{subject} has the status '{task.status}'.", fix)
    if task.status in OPEN_STATUSES:
        try:
            verify.check_allowed(pins.verify_commands(pins.task_pins(policy, task)), policy)
        except CcoError as error:
            yield failure("verify_commands", f"{subject}: {error.cause}", error.fix)
    if task.status == "completed":
        for output in outputs.missing(project.root, task.listed("outputs")):
            detail = f"{subject} is completed, but its output {output} is missing."
            yield warning("task_outputs", detail, "Restore it, or correct the task.")


def _type_problems(policy: Policy, task: Task, subject: str) -> Iterator[Check]:
    if policy.route(task.type):
        return
    if policy.route_names:
        detail = f"{subject} has the type '{task.type}', which has no route."
        yield failure("task_type", detail, f"Add that route to {names.ROUTER}.")
    elif task.status in OPEN_STATUSES:
        detail = f"{subject} has no route, so no run of it can start."
        yield failure("task_type", detail, f"Add the route '{task.type}' to {names.ROUTER}.")
    elif task.status not in ("completed", "cancelled"):
        detail = f"{subject} has the type '{task.type}', and no route is defined."
        yield warning("task_type", detail, f"Add that route to {names.ROUTER} before the task starts.")


def _ignore_problems(project: Project) -> Iterator[Check]:
    git = Porcelain(str(project.root))
    if git.is_ignored(f"{layout.RUNS}/RUN/{layout.LEDGER}"):
        detail = f"git ignores {layout.RUNS}/, so the gate sees no evidence."
        yield warning("evidence_ignored", detail, "Remove that line from .gitignore.")
    not_ignored = [path for path in layout.LATEST if not git.is_ignored(path)]
    if not_ignored:
        detail = f"Parallel branches will conflict in {' and '.join(not_ignored)}."
        yield warning("latest_files", detail, "Add them to .gitignore.")


def _spec_problems(project: Project, policy: Policy) -> Iterator[Check]:
    if policy.active_spec and not any(pins.spec_texts(policy, project.files.read)):
        detail = f"{names.SPEC_FOLDER}/{policy.active_spec} holds no spec."
        yield failure("active_spec", detail, f"Correct active_spec in {names.SPECS}.")


def _effect_policy_problems(policy: Policy) -> Iterator[Check]:
    effects = policy.document(names.EFFECT_POLICY)
    is_off = effects.get("effect_policy", "strictness") == "off"
    if is_off and not effects.get("effect_policy", "downgrade_reason"):
        detail = f"{effects.source('effect_policy', 'strictness')}: strictness is off with no reason."
        yield failure("effect_policy", detail, "Add downgrade_reason.")
