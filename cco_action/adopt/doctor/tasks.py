"""What `cco doctor` checks of a project's tasks and routes."""

from collections.abc import Iterator
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.evidence import layout, pins
from cco_action.git.porcelain import Porcelain
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.tasks import OPEN_STATUSES, STATUSES, Route
from cco_action.runner import verify
from cco_action.tasks import outputs, postflight
from cco_action.tasks.project import Project

ORDER = (
    "run-task", "context-pack", "plan-task", "phase-task", "eval-task", "verify-context", "verify-lifecycle",
    "verify-effects", "complete-task",
)  # fmt: skip


class Check(NamedTuple):
    status: str  # ok, warn or fail
    label: str
    detail: str
    fix: str | None = None


def unless(problems: list[Check], label: str, detail: str) -> list[Check]:
    return problems or [Check("ok", label, detail)]


def project_checks(project: Project, policy: Policy, linked: bool) -> Iterator[Check]:
    routes = [route for name in policy.route_names if (route := policy.route(name))]
    if routes:
        yield from unless(
            [each for route in routes for each in _route(policy, route)], "routes", f"{len(routes)} complete"
        )
    if policy.tasks:
        yield from unless(
            [*_tasks(project, policy)], "tasks", "each has a route, and verify commands that may run"
        )
        yield from _ignore_rules(project)
    if policy.active_spec and not any(pins.spec_texts(policy, project.files.read)):
        yield Check(
            "fail",
            "active_spec",
            f"{names.SPEC_FOLDER}/{policy.active_spec} holds no spec.",
            f"Correct active_spec in {names.SPECS}.",
        )
    effects = policy.document(names.EFFECT_POLICY)
    if effects.get("effect_policy", "strictness") == "off" and not effects.get(
        "effect_policy", "downgrade_reason"
    ):
        yield Check(
            "fail",
            "effect_policy",
            f"{effects.source('effect_policy', 'strictness')}: strictness is off with no reason.",
            "Add downgrade_reason.",
        )
    link = policy.document(names.FABRIC_LINK)
    if linked and link.get("runtime_contract", "postflight_required"):
        problem = postflight.hook_problem(project.root, link.get("shared_fabric", "governance_root"))
        yield (
            Check("fail", "postflight", problem, "Add the hook, or set postflight_required to false.")
            if problem
            else Check("ok", "postflight", "the hook is executable")
        )


def _route(policy: Policy, route: Route) -> Iterator[Check]:
    at = f"{route.source}: The route {route.name}"
    if policy.eval_profile(route.eval_profile) is None:
        named = (
            f"the eval_profile {route.eval_profile}, which is not in {names.EVALS}"
            if route.eval_profile
            else "no eval_profile"
        )
        yield Check("fail", "eval_profile", f"{at} has {named}.", f"Name a profile of {names.EVALS}.")
    if not route.allowed_outputs:
        yield Check(
            "fail",
            "allowed_outputs",
            f"{at} has no allowed_outputs, so it allows nothing.",
            "List the folders that it may change.",
        )
    fix = f"Give it a route_order with, in this order: {', '.join(ORDER)}."
    lines = route.record.get("route_order")
    if lines is None:
        yield Check("warn", "route_order", f"{at} has no route_order.", fix)
        return
    text, at_least = "\n".join(lines), 0
    for step in ORDER:
        at_least = text.find(step, at_least)
        if at_least < 0:
            yield Check(
                "fail",
                "route_order",
                f"{at} has {step} {'out of order' if step in text else 'nowhere'} in its route_order.",
                fix,
            )
            return


def _tasks(project: Project, policy: Policy) -> Iterator[Check]:
    for task in policy.tasks.all():
        at = f"{task.source}: The task {task.id}"
        if not policy.route(task.type) and policy.route_names:
            yield Check(
                "fail",
                "task_type",
                f"{at} has the type '{task.type}', which has no route.",
                f"Add that route to {names.ROUTER}.",
            )
        elif not policy.route_names and task.status in OPEN_STATUSES:
            yield Check(
                "fail",
                "task_type",
                f"{at} has no route, so no run of it can start.",
                f"Add the route '{task.type}' to {names.ROUTER}.",
            )
        if task.status not in STATUSES:
            yield Check(
                "fail",
                "task_status",
                f"{at} has the status '{task.status}'.",
                f"Use one of: {', '.join(STATUSES)}.",
            )
        if task.status in OPEN_STATUSES:
            try:
                verify.check_allowed(pins.verify_commands(pins.task_pins(policy, task)), policy)
            except CcoError as error:
                yield Check("fail", "verify_commands", f"{at}: {error.cause}", error.fix)
        for output in (
            outputs.missing(project.root, task.listed("outputs")) if task.status == "completed" else ()
        ):
            yield Check(
                "warn",
                "task_outputs",
                f"{at} is completed, but its output {output} is missing.",
                "Restore it, or correct the task.",
            )


def _ignore_rules(project: Project) -> Iterator[Check]:
    git = Porcelain(str(project.root))
    if git.is_ignored(f"{layout.RUNS}/RUN/{layout.LEDGER}"):
        yield Check(
            "warn",
            "evidence_ignored",
            f"git ignores {layout.RUNS}/, so the gate sees no evidence.",
            "Remove that line from .gitignore.",
        )
    shared = [path for path in layout.LATEST if not git.is_ignored(path)]
    if shared:
        yield Check(
            "warn",
            "latest_files",
            f"Parallel branches will conflict in {' and '.join(shared)}.",
            "Add them to .gitignore.",
        )
