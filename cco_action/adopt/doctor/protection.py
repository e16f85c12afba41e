"""Whether the gate really protects this repository. A gap is a warning: the project's files are still sound."""

import re
from collections.abc import Iterator
from pathlib import Path

from cco_action.adopt.doctor.agent_work import agent_work_checks
from cco_action.adopt.doctor.check import Check, failure, ok, text_of, warning
from cco_action.adopt.doctor.hooks import agent_hook_checks, git_hook_check
from cco_action.adopt.doctor.idle_entries import idle_entries
from cco_action.adopt.doctor.workflows import PUSH_IT, workflow_checks
from cco_action.adopt.workflow_file import workflows_with_cco
from cco_action.engine.trust import Trust, short_name
from cco_action.errors import CcoError
from cco_action.escape import shell_word
from cco_action.git.repo import Repo
from cco_action.policy import names
from cco_action.policy.model import Policy

_RUNS_CCO_CHECK = re.compile(r"^[^#\n]*\bcco check\b", re.MULTILINE)


def clone_checks(trust: Trust, policy: Policy) -> Iterator[Check]:
    """`policy` is the work tree's."""
    repo = trust.repo
    yield git_hook_check(repo, "pre-commit")
    yield from agent_hook_checks(repo)
    yield _default_branch_check(trust, policy)
    yield from _mode_checks(policy)
    yield from agent_work_checks(trust, policy)
    workflows = workflows_with_cco(Path(repo.work_tree))
    for workflow in workflows:
        yield from workflow_checks(trust, workflow)
    if not workflows:
        yield _enforcement_without_a_workflow(repo)
    reads_comments = any("issue_comment" in workflow.events for workflow in workflows)
    yield _approvers_check(policy, reads_comments)


def server_checks(trust: Trust) -> Iterator[Check]:
    yield git_hook_check(trust.repo, "pre-receive")
    try:
        policy = trust.require_policy()
    except CcoError as error:
        yield failure(error.kind, error.cause, error.fix)
        return
    yield from _mode_checks(policy)
    yield from agent_work_checks(trust, policy)
    yield from idle_entries(policy, paths=())
    yield _approvers_check(policy, reads_comments=False)


def _mode_checks(policy: Policy) -> Iterator[Check]:
    if policy.warn_only:
        blocked = "only what the floor sets is" if policy.floors else "nothing is"
        detail = f"{policy.config.source('mode')}: mode is warn, so {blocked} blocked."
        yield warning("mode", detail, "Set mode: enforce.")


def _default_branch_check(trust: Trust, policy: Policy) -> Check:
    """The gate reads its policy from the default branch, so the work tree's counts only if it is the same."""
    label = "default_branch"
    try:
        trusted = trust.require_policy()
    except CcoError as error:
        return warning(label, f"Every check stops: {error.cause}", error.fix)
    differing = [
        file for file in names.POLICY_FILES if policy.document(file).data != trusted.document(file).data
    ]
    if differing:
        detail = f"The gate does not use {', '.join(differing)} as here: it is not on the default branch."
        return warning(label, detail, f"{PUSH_IT} If this branch is just behind, bring it up to date.")
    return ok(label, f"{short_name(trust.ref or 'it')} has the policy of this work tree")


def _enforcement_without_a_workflow(repo: Repo) -> Check:
    label = "enforcement"
    if _RUNS_CCO_CHECK.search(text_of(Path(repo.work_tree, ".gitlab-ci.yml"))):
        caveat = "a branch can edit that file unless GitLab reads it from elsewhere"
        return ok(label, f".gitlab-ci.yml runs cco check; {caveat}")
    if server := _origin_on_this_machine(repo):
        return _server_hook_check(server)
    return warning(
        label,
        "No workflow runs cco, and a server's hook cannot be seen from here. A local hook alone can be skipped.",
        "Run cco init --github, or run cco install pre-receive and cco doctor on the server.",
    )


def _origin_on_this_machine(repo: Repo) -> Path | None:
    url = repo.setting("remote.origin.url")
    if not url:
        return None
    folder = Path(repo.work_tree, url.removeprefix("file://"))
    return folder if (folder / "objects").is_dir() else None


def _server_hook_check(server: Path) -> Check:
    with Repo.open(str(server)) as origin:
        check = git_hook_check(origin, "pre-receive")
    if not check.fix:
        return check
    return check._replace(fix=f"{check.fix} --project-root {shell_word(str(server))}")


def _approvers_check(policy: Policy, reads_comments: bool) -> Check:
    ways = []
    if policy.approver_keys:
        ways.append("an SSH signature")
    if reads_comments and _a_person_may_comment(policy):
        ways.append("a pull request comment")
        if policy.approves_by_review:
            ways.append("a review")
    if ways:
        return ok("approvers", f"people can approve with {' or '.join(ways)}")
    return warning(
        "approvers",
        "Nobody is able to approve a gated change.",
        "Add a key to approvers.ssh in .cco.yaml; or, on GitHub, run on issue_comment with a person in approvers.logins.",
    )


def _a_person_may_comment(policy: Policy) -> bool:
    if policy.approver_logins is None:
        return True  # anyone with write access
    return any(
        not login.endswith("[bot]") and not policy.agent_actor(login) for login in policy.approver_logins
    )
