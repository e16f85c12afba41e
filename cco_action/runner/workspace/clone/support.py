"""What a repository must be like for an isolated run, and what the user should know before one starts."""

from collections.abc import Collection, Sequence

from cco_action.engine.actor import Actor
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import HEADS, Trust
from cco_action.errors import CcoError
from cco_action.git import worktree
from cco_action.git.clone import lacks_files
from cco_action.git.repo import Repo
from cco_action.runner.contract import Limits
from cco_action.runner.workspace.clone.naming import BRANCH_FOLDER
from cco_action.text import counted, listed


def start_commit(repo: Repo) -> str:
    """HEAD, if a clone can be made of it."""
    head = repo.head
    if not head:
        raise _unsupported(
            "An isolated run starts from HEAD, which has no commit yet.", "Make a first commit."
        )
    if HEADS + BRANCH_FOLDER in repo.refs:
        cause = f"While a branch is named '{BRANCH_FOLDER}', git can make none below {BRANCH_FOLDER}/."
        raise _unsupported(cause, f"Rename it: `git branch -m {BRANCH_FOLDER} {BRANCH_FOLDER}-old`.")
    if lacks_files(repo, head):
        cause = "This partial clone lacks some files of HEAD, as it does with a sparse checkout."
        raise _unsupported(cause, "Fetch them with `git sparse-checkout disable`, or run with --in-place.")
    return head


def missing_submodules_warning(paths: Sequence[str]) -> str | None:
    if not paths:
        return None
    return (
        f"These submodules are empty in the run: {listed(paths)}. `git submodule update --init` fetches them."
    )


def _unsupported(cause: str, fix: str) -> CcoError:
    return CcoError("isolation_unsupported", cause, fix)


def uncommitted_work_warning(
    repo: Repo, limits: Limits, start: str, dependencies: Collection[str]
) -> str | None:
    scratch = limits.policy.runner.scratch_patterns
    carried_folders = tuple(f"{folder}/" for folder in dependencies)
    paths = []
    for path, code in worktree.status(repo).items():
        is_contract = f"{repo.work_tree}/{path}" == limits.contract.file
        is_carried = path.startswith(carried_folders)
        is_expected = code == worktree.UNTRACKED and (is_contract or is_carried or scratch.match(path))
        if not is_expected:
            paths.append(path)
    if not paths:
        return None
    return f"The run starts from {start}, without your uncommitted changes: {listed(paths)}."


def refused_history_warning(trust: Trust, limits: Limits, branch: str, start: str) -> str | None:
    """A warning if the gate would refuse the run's branch for commits that HEAD already has.

    On an agent's branch, the gate takes the user's own unmerged commits for the agent's.
    """
    commits = limits.position.commits
    if not commits or not trust.commit:
        return None
    request = BranchRequest(branch, Actor(), "merge", head=start)
    task = limits.contract.scope.task
    if task:  # at the merge, the gate would also ask for the evidence that this run has yet to make
        request = request._replace(stage="push", task_id=task.id)
    [verdict] = judge_branches(trust, [request])
    reasons = {finding.path or finding.kind for finding in verdict.findings if finding.severity == "error"}
    if not reasons:
        return None
    return (
        f"HEAD has {counted(len(commits), 'commit')} that the default branch lacks, and the gate would refuse "
        f"the run's branch for that: {listed(sorted(reasons))}. "
        "Take the work into your own branch with `cco runs apply`."
    )
