"""What would keep a run from passing the gate, said before the work is done."""

from collections.abc import Mapping
from typing import Any

from cco_action.errors import CcoError
from cco_action.evidence import layout, pins
from cco_action.git import batch
from cco_action.git.process import Git
from cco_action.policy.tasks import OPEN_STATUSES, Task
from cco_action.tasks.project import Project
from cco_action.text import decode


def default_branch_warnings(project: Project, task: Task, pinned: Mapping[str, Any]) -> list[str]:
    """Warn of what on the default branch would make the gate refuse this run.

    These are no refusals, since a person may put the default branch right while the run is open.
    """
    try:
        trusted = project.trust.require_policy()
    except CcoError as error:
        return [f"The gate cannot judge this run yet. {error}"]
    trusted_task = trusted.tasks.get(task.id)
    if not trusted_task:
        return [
            f"The default branch has no task {task.id}, so the gate will refuse this run. "
            "Fix: Before the work starts, have a person push the task to the default branch, and fetch it."
        ]
    if trusted_task.status not in OPEN_STATUSES:
        return [
            f"The task {task.id} is {trusted_task.status} on the default branch, so the gate will refuse "
            "this run. Fix: Ask a person to set it to ready there."
        ]
    if not is_as_on_default_branch(project, trusted_task, pinned):
        return [
            f"The task {task.id}, its eval profile or the spec is not here as on the default branch. "
            "Fix: Bring this branch up to date with the default branch, and start again."
        ]
    return []


def is_as_on_default_branch(project: Project, trusted_task: Task, pinned: Mapping[str, Any]) -> bool:
    trusted = project.trust.policy
    trusted_files = project.repo.files(project.trust.commit)
    expected = pins.task_pins(trusted, trusted_task) | {"spec": pins.spec_pin(trusted, trusted_files.read)}
    return all(pinned[key] == value for key, value in expected.items())


def ignored_evidence_warnings(project: Project, run_id: str) -> list[str]:
    rule = _rule_that_hides(project, [f"{layout.RUNS}/{run_id}/{name}" for name in sorted(layout.WRITTEN)])
    if not rule:
        return []
    return [
        f"Git ignores evidence in {layout.RUNS}/ ({rule}), and the gate sees only what is committed. "
        "Fix: Remove that rule, or add the run's folder with `git add --force`, as `cco run --commit` does."
    ]


def _rule_that_hides(project: Project, paths: list[str]) -> str | None:
    """The file, line and pattern of the first rule that makes git ignore one of the paths."""
    options = ("--no-index", "--verbose", "--stdin", "-z")
    git = Git(str(project.root), project.repo.git.env)
    # The status is 1 if nothing is ignored, and 128 for a path through a link, which writing refuses.
    output = git.run("check-ignore", *options, stdin=batch.paths(paths), ok=(0, 1, 128))
    fields = decode(output).split("\0")
    for start in range(0, len(fields) - 1, 4):
        file, line, pattern, _ = fields[start : start + 4]
        if not pattern.startswith("!"):
            return f"{file}:{line}: {pattern}"
    return None
