"""Put the evaluated work and its evidence in one commit, on an agent's branch."""

import shlex
from pathlib import Path, PurePosixPath

from cco_action.engine.judge.tasks import tasks_named_by_head
from cco_action.engine.trust import HEADS, Trust
from cco_action.errors import CcoError
from cco_action.evidence import layout
from cco_action.git.porcelain import Porcelain
from cco_action.policy import names
from cco_action.policy.tasks import Task
from cco_action.runner.workspace.interface import CommitRequest
from cco_action.tasks.project import Project
from cco_action.tasks.record.recorder import Recorder
from cco_action.tasks.steps.start import safe_name
from cco_action.tasks.work import BranchWork


def require_no_other_task(trust: Trust, task: Task) -> None:
    """Refuse a branch that names another open task, since the gate would refuse one that names two."""
    for name in tasks_named_by_head(trust, _current_agent_branch(trust)):
        other = trust.policy.tasks.get(name)
        if other and (other.id == task.id or other.status == "completed"):
            continue
        fix = "Switch to the default branch, and run again there."
        raise CcoError("contract_invalid", f"This branch is for the task {name}.", fix)


def switch_to_agent_branch(project: Project, task: Task) -> str:
    """Stay on an agent's branch, or create one under a name that is free. Returns the name."""
    current = _current_agent_branch(project.trust)
    if current:
        return current
    stem = _branch_for(task)
    name = stem
    number = 1
    while project.repo.commit(HEADS + name):  # asked anew, since another work tree may have added one
        number += 1
        name = f"{stem}-{number}"
    Porcelain(str(project.root)).create_branch(name)
    return name


def _branch_for(task: Task) -> str:
    return f"agent/{safe_name(task.id)}"


def request(recorder: Recorder) -> CommitRequest:
    """The task's commit, for an isolated run to make."""
    task = recorder.project.task(recorder.task_id)
    return CommitRequest(_branch_for(task), _subject(task), {"Task-Id": task.id}, _evidence_paths(recorder))


def _current_agent_branch(trust: Trust) -> str | None:
    branch = trust.repo.branch
    if branch and trust.policy.agent_branches.match(branch):
        return branch
    return None


def stage(recorder: Recorder, work: BranchWork) -> None:
    """Stage the evaluated work and the evidence. A file that the postflight hook added stays out."""
    project = recorder.project
    git = Porcelain(str(project.root))
    exclude_file = Path(project.repo.path("info/exclude"))
    git.ignore(exclude_file, list(layout.LATEST), "cco: branches would conflict in these")
    git.stage(_work_paths(work) + _evidence_paths(recorder))


def _work_paths(work: BranchWork) -> list[str]:
    """The work's paths to stage, without those below a folder that has become a file or a link.

    Git drops those by itself, and refuses to be given them.
    """
    existing = {path for path in work.uncommitted if work.files.version(path)}
    paths = []
    for path in work.uncommitted:
        folders = [str(parent) for parent in PurePosixPath(path).parents]
        if existing.isdisjoint(folders):
            paths.append(path)
    return paths


def _evidence_paths(recorder: Recorder) -> list[str]:
    repo = recorder.project.repo
    head = repo.files(repo.head)
    tracked_copies = [path for path in layout.LATEST if head.entry(path)]
    run_files = [recorder.path(name) for name in layout.WRITTEN]
    written = [path for path in run_files if (recorder.project.root / path).exists()]
    return [names.TASKS, *tracked_copies, *written]


def commit_staged(project: Project, task: Task) -> str:
    return Porcelain(str(project.root)).commit(_subject(task), [("Task-Id", task.id)])


def commit_command(task: Task) -> str:
    """The task's commit, as a command for the user to run."""
    return shlex.join(["git", "commit", "-m", _subject(task), "-m", f"Task-Id: {task.id}"])


def _subject(task: Task) -> str:
    return f"{task.id}: {' '.join(task.title.split())}"
