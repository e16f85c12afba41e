"""cco doctor: all the checks that fit this kind of repository."""

from cco_action.adopt.doctor import protection
from cco_action.adopt.doctor.check import Check, failure, ok, problems_or_ok
from cco_action.adopt.doctor.idle_entries import idle_entries
from cco_action.adopt.doctor.ignored_files import ignored_in_commit, ignored_in_work_tree
from cco_action.adopt.doctor.languages import unread_test_languages
from cco_action.adopt.doctor.misspelt_keys import misspelt_keys
from cco_action.adopt.doctor.retest import command_problems, retest_checks
from cco_action.adopt.doctor.tasks import postflight_checks, task_checks
from cco_action.adopt.doctor.typos import probable_typos
from cco_action.engine.trust import find_trust
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.tasks.project import Project


def examine(repo: Repo, project_only: bool, linked: bool) -> list[Check]:
    """`project_only` leaves out everything beyond the work tree's files. `linked` adds the postflight hook."""
    if repo.is_bare:
        trust = find_trust(repo)
        return [*protection.server_checks(trust), *ignored_in_commit(trust, already_named=[])]
    project = Project(repo)
    policy, errors = project.load()
    if errors:
        return [failure("policy_invalid", error.cause, error.fix) for error in errors]

    checks = [ok("policy", "every file loads")]
    paths = worktree.visible_files(repo)
    ignored = ignored_in_work_tree(project.root, paths)
    checks += ignored
    typos = probable_typos(policy, repo.work_tree, paths)
    checks += problems_or_ok(typos, "patterns", "none looks like a typo")
    checks += idle_entries(policy, paths)
    checks += misspelt_keys(policy)
    checks += unread_test_languages(policy, paths)
    checks += command_problems(policy, project.root)
    checks += task_checks(project, policy)
    if project_only:
        return checks
    if linked:
        checks += postflight_checks(project, policy)
    checks += ignored_in_commit(project.trust, already_named=ignored)
    checks += protection.clone_checks(project.trust, policy)
    checks += retest_checks(project.trust, policy, paths)
    return checks
