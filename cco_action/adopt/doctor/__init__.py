"""cco doctor: all the checks that fit this kind of repository."""

from cco_action.adopt.doctor import protection
from cco_action.adopt.doctor.misspelt_keys import misspelt_keys
from cco_action.adopt.doctor.tasks import Check, project_checks, unless
from cco_action.adopt.doctor.typos import probable_typos
from cco_action.engine.trust import find_trust
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.tasks.project import Project


def examine(repo: Repo, project_only: bool, linked: bool) -> list[Check]:
    if repo.is_bare:
        return list(protection.server_checks(find_trust(repo)))
    project = Project(repo)
    policy, errors = project.load()
    if errors:
        return [Check("fail", "policy_invalid", error.cause, error.fix) for error in errors]
    return [
        Check("ok", "policy", "every file loads"),
        *unless(
            [*probable_typos(policy, repo.work_tree, worktree.visible_files(repo))],
            "patterns",
            "none looks like a typo",
        ),
        *misspelt_keys(policy),
        *project_checks(project, policy, linked and not project_only),
        *(() if project_only else protection.clone_checks(project.trust, policy)),
    ]
