"""What is left for a person to do after `cco init`, in order."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cco_action.adopt import starter
from cco_action.adopt.doctor.retest import github_problems
from cco_action.adopt.init import Written
from cco_action.adopt.suites import find_suites, read_start
from cco_action.engine.policies import PolicyReader
from cco_action.engine.trust import find_trust
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.text import decode

_ADD_A_KEY = (
    "On your own server: add your public key to approvers.ssh, as "
    '"NAME ssh-ed25519 AAAA...", or nobody can approve there. Then: cco install pre-receive'
)


def next_steps(repo: Repo, choices: starter.Choices, written: Written) -> list[str]:
    policy, errors = PolicyReader(repo).load_work_tree()
    workflow = Path(repo.work_tree, starter.WORKFLOW)
    steps = [f"Repair {error}" for error in errors]
    if find_trust(repo).is_lost:
        steps.append("Say which branch is the default: git config cco.policyRef BRANCH")
    if names.CONFIG in written.kept and not errors:
        steps += _edits_to_a_kept_policy(policy, choices)
    if workflow.is_file():
        steps += _edits_for_github(decode(workflow.read_bytes()), policy, choices)
    if not errors:
        steps += _edits_for_the_tests(repo, policy, written, on_github=workflow.is_file())
    if names.ROUTER in written.created:
        steps.append(
            "Add a task, which each agent's branch must now name: cco create-task --title TITLE --type code"
        )
    steps.append("Commit these files and push them to the default branch; cco reads policy only from there.")
    steps += _enforcement(policy, on_github=workflow.is_file())
    steps.append("Guard commits in this clone: cco install pre-commit. Then check the set-up: cco doctor")
    return steps


def _edits_to_a_kept_policy(policy: Policy, choices: starter.Choices) -> Iterator[str]:
    """What init would have written, had the file not been there."""
    missing = [login for login in choices.approvers if login.lower() not in (policy.approver_logins or ())]
    if missing:
        yield f"In {names.CONFIG}, add {starter.flow_list(missing)} to approvers.logins; init does not edit it."
    if choices.github and not policy.approvals_at_merge:
        yield f"In {names.CONFIG}, add `approvals_at: merge`, so that an agent can push a change and then ask."


def _edits_for_github(workflow: str, policy: Policy, choices: starter.Choices) -> Iterator[str]:
    if starter.PLACEHOLDER in workflow:
        yield (
            f"In {starter.WORKFLOW}, replace {starter.PLACEHOLDER} with the repository and commit where you host cco."
        )
    if choices.github and "workflow_run" not in workflow:
        yield f"A review does not start your {starter.WORKFLOW}. Move it away and run this command again."
    if policy.approver_logins is None and not choices.approvers:
        yield "If you work alone, put your login in approvers.logins, or you cannot approve your own pull request."


def _edits_for_the_tests(repo: Repo, policy: Policy, written: Written, on_github: bool) -> Iterator[str]:
    root = Path(repo.work_tree)
    if not policy.tests.commands:
        suites = find_suites(worktree.visible_files(repo), partial(read_start, root))
        again = " Then run cco init --github again." if on_github else ""
        yield f"To run the old tests on agents' new code: in {names.CONFIG}, {suites.advice}.{again}"
        return
    if starter.RETEST_WORKFLOW in written.created:
        yield f"In {starter.RETEST_WORKFLOW}, at SET-UP, add the steps that install what your tests need."
    if on_github:
        yield from (str(problem.fix) for problem in github_problems(root, policy))


def _enforcement(policy: Policy, on_github: bool) -> list[str]:
    if on_github:
        return [
            "On GitHub or Gitea, make the status cco/gate required.",
            "On GitHub, a public repository needs an Actions event policy, which blocks what it does not list. List "
            "pull_request_target, issue_comment, workflow_run, merge_group, pull_request_review, pull_request "
            "and the events of your other workflows.",
            "Require code-owner review of .github/: a branch that may edit a workflow can also post that status.",
            "On Gitea, only those in approvers.logins can approve, and the retest job needs another upload-artifact. "
            "See docs/guides/gitea.md in cco's repository.",
        ]
    on_a_server = "On your own server: cco install pre-receive" if policy.approver_keys else _ADD_A_KEY
    return ["Enforce it on GitHub or Gitea: cco init --github", on_a_server]
