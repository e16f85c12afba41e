"""Whether the GitHub workflows that run cco gate pull requests."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cco_action.adopt import starter
from cco_action.adopt.doctor.check import Check, problems_or_ok, text_of, warning
from cco_action.engine.trust import Trust
from cco_action.errors import CcoError
from cco_action.policy import yaml_tree
from cco_action.text import file_text

PUSH_IT = "Commit it and push it to the default branch."
_LABEL = "workflow"
_USES_CCO = re.compile(r"""^[^#\n]*(?:uses:\s*["']?\S*\bcco\b|\bcco (?:check|action)\b)""", re.MULTILINE)
# On these, GitHub runs the workflow file of the branch that it judges.
_EDITABLE_EVENTS = {"pull_request", "push"}


class Workflow(NamedTuple):
    file: str
    text: str
    events: set[str]

    @property
    def is_fallback(self) -> bool:
        """It has `pull_request` in place of `pull_request_target`, which a repository may not be allowed."""
        return "pull_request" in self.events and "pull_request_target" not in self.events


def workflows_with_cco(root: Path) -> list[Workflow]:
    found = []
    for path in sorted(root.glob(".github/workflows/*.y*ml")):
        file = path.relative_to(root).as_posix()
        text = text_of(path)
        if _USES_CCO.search(text) or file == starter.WORKFLOW:
            found.append(Workflow(file, text, _events(file, text)))
    return found


def _top_level(file: str, text: str, key: str) -> object:
    try:
        top = yaml_tree.parse(file, text).value
    except CcoError:
        return None
    if not isinstance(top, dict) or key not in top:
        return None
    return top[key].value


def _events(file: str, text: str) -> set[str]:
    """`on` is one name, a list of names or a mapping from names."""
    on = _top_level(file, text, "on")
    if isinstance(on, str):
        return {on}
    if isinstance(on, list):
        return {str(each.value) for each in on}
    if isinstance(on, dict):
        return set(on)
    return set()


def workflow_checks(trust: Trust, workflow: Workflow) -> list[Check]:
    sound = f"{workflow.file} is sound; whether cco/gate is a required status cannot be seen from here"
    if workflow.is_fallback:
        sound = (
            f"{workflow.file} uses the pull_request fallback; whether cco/gate and a code owner's review "
            "of .github/ are required cannot be seen from here"
        )
    return problems_or_ok(_problems(trust, workflow), _LABEL, sound)


def _problems(trust: Trust, workflow: Workflow) -> Iterator[Check]:
    file = workflow.file
    if problem := _trigger_problem(workflow):
        removal = "Move the file away" if file == starter.WORKFLOW else "Take cco out of it"
        fix = f"{removal}, and run cco init --github for a workflow on pull_request_target."
        yield warning(_LABEL, problem, fix)
    if starter.PLACEHOLDER in workflow.text:
        fix = "Put in the repository and commit where you host cco."
        yield warning(_LABEL, f"{file} still has {starter.PLACEHOLDER}.", fix)
    published = trust.repo.files(trust.commit).read(file)
    if published is None:
        yield warning(_LABEL, f"{file} is not on the default branch, so it does not run.", PUSH_IT)
    elif file_text(published, errors="replace").splitlines() != workflow.text.splitlines():
        detail = f"{file} differs from the one on the default branch, which is the one that runs."
        yield warning(_LABEL, detail, PUSH_IT)
    if trust.policy.approves_by_review and published is not None:
        yield from _wake_up_problems(trust, workflow)


def _wake_up_problems(trust: Trust, gate: Workflow) -> Iterator[Check]:
    """Without the wake-up a review still counts, but only from the next run."""
    file = starter.REVIEW_WORKFLOW
    consequence = "so a review changes cco/gate only after a /cco comment."
    published = trust.repo.files(trust.commit).read(file)
    if published is None:
        fix = f"Run cco init --github, which writes it. {PUSH_IT}"
        yield warning(_LABEL, f"{file} is not on the default branch, {consequence}", fix)
        return
    text = file_text(published, errors="replace")
    name = str(_top_level(file, text, "name") or file)
    if "pull_request_review" not in _events(file, text):
        fix = f"Move the file away, and run cco init --github. {PUSH_IT}"
        yield warning(_LABEL, f"{file} does not run on pull_request_review, {consequence}", fix)
    elif name not in _awaited_workflows(gate):
        fix = f"Move {gate.file} away, and run cco init --github for one that does. {PUSH_IT}"
        if "workflow_run" in gate.events:
            fix = f"Add '{name}' to the workflows under its workflow_run. {PUSH_IT}"
        yield warning(_LABEL, f"{gate.file} does not run after the workflow '{name}', {consequence}", fix)


def _awaited_workflows(gate: Workflow) -> list[str]:
    """The names at on.workflow_run.workflows."""
    value = _top_level(gate.file, gate.text, "on")
    for key in ("workflow_run", "workflows"):
        if not isinstance(value, dict) or key not in value:
            return []
        value = value[key].value
    if isinstance(value, list):
        return [str(each.value) for each in value]
    return [str(value)]


def _trigger_problem(workflow: Workflow) -> str | None:
    if not workflow.events:
        return f"{workflow.file} is not valid YAML, or names no event."
    trigger = "pull_request" if workflow.is_fallback else "pull_request_target"
    editable = " and ".join(sorted((workflow.events & _EDITABLE_EVENTS) - {trigger}))
    if editable:
        return f"{workflow.file} runs on {editable}, where a branch can edit the workflow that gates it."
    if trigger not in workflow.events:
        return f"{workflow.file} does not run on pull_request_target, so it gates no pull request."
    return None
