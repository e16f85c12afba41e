"""Whether the workflows that run cco gate pull requests."""

from collections.abc import Iterator
from pathlib import Path

from cco_action.adopt import starter
from cco_action.adopt.doctor.check import Check, problems_or_ok, warning
from cco_action.adopt.workflow_file import Workflow
from cco_action.engine.trust import Trust

PUSH_IT = "Commit it and push it to the default branch."
_LABEL = "workflow"
_GITEA_FOLDER = ".gitea/workflows"
# On these, GitHub runs the workflow file of the branch that it judges.
_EDITABLE_EVENTS = {"pull_request", "push"}


def workflow_checks(trust: Trust, workflow: Workflow) -> list[Check]:
    sound = f"{workflow.file} is sound; whether cco/gate is a required status cannot be seen from here"
    if workflow.is_fallback:
        sound = (
            f"{workflow.file} uses the pull_request fallback; whether cco/gate and a code owner's review "
            "of .github/ are required cannot be seen from here"
        )
    events = set(workflow.events)
    if "workflow_run" in events:
        events.add("pull_request_review")  # which starts the run that it waits for
    if workflow.waits_for_results:
        events.add("pull_request")
    sound += f". An Actions event policy, if there is one, must allow all of: {', '.join(sorted(events))}"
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
    yield from publication_problems(trust, workflow, _LABEL)
    gitea_folder = Path(trust.repo.work_tree, _GITEA_FOLDER)
    if gitea_folder.is_dir() and not (gitea_folder / Path(file).name).exists():
        detail = f"Gitea does not run {file}, because {_GITEA_FOLDER} exists."
        yield warning(_LABEL, detail, f"Move the files of {_GITEA_FOLDER} to .github/workflows.")
    if trust.policy.approves_by_review and _published(trust, file):
        yield from _wake_up_problems(trust, workflow)


def publication_problems(trust: Trust, workflow: Workflow, label: str) -> Iterator[Check]:
    published = _published(trust, workflow.file)
    if not published:
        yield warning(label, f"{workflow.file} is not on the default branch, so it does not run.", PUSH_IT)
    elif published.text.splitlines() != workflow.text.splitlines():
        detail = f"{workflow.file} differs from the one on the default branch, which is the one that runs."
        yield warning(label, detail, PUSH_IT)


def _published(trust: Trust, file: str) -> Workflow | None:
    data = trust.repo.files(trust.commit).read(file)
    return None if data is None else Workflow.parse(file, data)


def _wake_up_problems(trust: Trust, gate: Workflow) -> Iterator[Check]:
    """Without the wake-up a review still counts, but only from the next run."""
    file = starter.REVIEW_WORKFLOW
    consequence = "so a review changes cco/gate only after a /cco comment."
    published = _published(trust, file)
    if not published:
        fix = f"Run cco init --github, which writes it. {PUSH_IT}"
        yield warning(_LABEL, f"{file} is not on the default branch, {consequence}", fix)
        return
    name = published.name
    if "pull_request_review" not in published.events:
        fix = f"Move the file away, and run cco init --github. {PUSH_IT}"
        yield warning(_LABEL, f"{file} does not run on pull_request_review, {consequence}", fix)
    elif name not in gate.awaited:
        fix = f"Move {gate.file} away, and run cco init --github for one that does. {PUSH_IT}"
        if "workflow_run" in gate.events:
            fix = f"Add '{name}' to the workflows under its workflow_run. {PUSH_IT}"
        yield warning(_LABEL, f"{gate.file} does not run after the workflow '{name}', {consequence}", fix)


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
