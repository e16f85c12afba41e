"""The work done so far: the branch, with everything in the work tree committed on top."""

from typing import NamedTuple

from cco_action.engine.collect.ancestry import locate
from cco_action.engine.collect.index import being_merged
from cco_action.evidence import pins
from cco_action.git import history, trial
from cco_action.model.tree import FileTree
from cco_action.tasks.project import Project


class BranchWork(NamedTuple):
    """What the branch and the work tree hold. `changed` and `uncommitted` leave out what the task commands write."""

    commit: str  # a trial commit, to which no ref points
    base_name: str | None  # as the user gave it; None for the nearest trusted branch
    base: str | None
    files: FileTree
    changed: list[str]  # since the branch left its base
    uncommitted: list[str]  # since HEAD


def current_work(project: Project, base_name: str | None = None) -> BranchWork:
    repo = project.repo
    tree = _tree_without_scratch(project)
    head = repo.resolve("HEAD", "The head")
    commit = trial.commit(repo, tree, [head, *being_merged(repo)])
    base = repo.resolve(base_name, "The base") if base_name else None

    forks = locate(repo, project.trust.tips.values(), base, [[commit]])[0].forks
    since_head = (commit, head)
    if forks:
        since_base = (commit, *forks)
    else:  # the branch shares no history with a trusted one, so every file is its work
        since_base = (repo.empty_tree, tree)
    on_the_branch, not_committed = history.stream_diffs(repo, [since_base, since_head])
    changed = [path for path in on_the_branch if pins.is_work(path)]
    uncommitted = [path for path in not_committed if pins.is_work(path)]
    return BranchWork(commit, base_name, base, repo.files(commit), changed, uncommitted)


def _tree_without_scratch(project: Project) -> str:
    scratch = project.trust.require_policy().runner.scratch_patterns
    return trial.tree_of_work_tree(project.repo, lambda path: bool(scratch.match(path)))
