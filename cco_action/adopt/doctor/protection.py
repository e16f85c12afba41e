"""Whether the gate really protects this repository. A gap is a warning: the project's files are still sound."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cco_action.adopt import starter
from cco_action.adopt.doctor.tasks import Check, unless
from cco_action.engine.trust import Trust, short_name
from cco_action.errors import CcoError
from cco_action.escape import shell_word
from cco_action.git.repo import Repo
from cco_action.hooks import agent_settings, install
from cco_action.policy import names, yaml_tree
from cco_action.policy.model import Policy

_USES_CCO = re.compile(r"""^[^#\n]*(?:uses:\s*["']?\S*\bcco\b|\bcco (?:check|action)\b)""", re.MULTILINE)
_PUSH = "Commit it and push it to the default branch."


class Workflow(NamedTuple):
    file: str
    text: str
    events: set[str]


def clone_checks(trust: Trust, policy: Policy) -> Iterator[Check]:
    """`policy` is the work tree's."""
    repo = trust.repo
    yield hook_check(repo, "pre-commit")
    yield from _agent_hook_checks(repo)
    yield _policy_check(trust, policy)
    yield from _mode_check(policy)
    workflows = list(_workflows(repo))
    for workflow in workflows:
        yield from _workflow_checks(trust, workflow)
    if not workflows:
        yield _other_enforcement(repo)
    yield _approvers_check(policy, any("issue_comment" in workflow.events for workflow in workflows))


def server_checks(trust: Trust) -> Iterator[Check]:
    yield hook_check(trust.repo, "pre-receive")
    try:
        policy = trust.require_policy()
    except CcoError as error:
        yield Check("fail", error.kind, error.cause, error.fix)
    else:
        yield from _mode_check(policy)
        yield _approvers_check(policy, reads_comments=False)


def _mode_check(policy: Policy) -> Iterator[Check]:
    if policy.warn_only:
        detail = f"{policy.config.source('mode')}: mode is warn, so nothing is blocked."
        yield Check("warn", "mode", detail, "Set mode: enforce.")


def _agent_hook_checks(repo: Repo) -> Iterator[Check]:
    for agent, file in agent_settings.FILES.items():
        if not agent_settings.is_installed(repo, agent):
            continue
        if obstacle := agent_settings.obstacle(repo, agent):
            yield Check("warn", f"{agent}_hook", *obstacle)
        else:
            unseen = "; whether codex trusts it cannot be seen from here" if agent == "codex" else ""
            yield Check("ok", f"{agent}_hook", f"it is in {file}{unseen}")


def hook_check(repo: Repo, hook: str) -> Check:
    label, again = f"{hook.replace('-', '_')}_hook", f"cco install {hook}"
    places = install.installed(repo, hook)
    for place in places:
        if not os.access(place, os.X_OK):
            return Check("warn", label, f"{place} is not executable, so git passes it over.", again)
        if not install.can_start(place):
            return Check("warn", label, f"{place} cannot start cco, so it refuses everything.", again)
    script = Path(repo.path("hooks"), hook)
    if places == [script.with_suffix(".legacy")] and not os.access(script, os.X_OK):
        detail = f"{places[0]} is cco's, but no hook manager is left to run it."
        return Check("warn", label, detail, f"cco uninstall {hook} && {again}")
    if places:
        return Check("ok", label, "installed, and it starts")
    text = _text(script) if os.access(script, os.X_OK) else ""
    by_framework = re.search("pre-commit.com|prek", text) and re.search(
        r"(?m)^[^#\n]*id:\s*[\"']?cco\b", _text(Path(repo.work_tree, ".pre-commit-config.yaml"))
    )
    if by_framework or re.search(rf"(?m)^[^#\n]*cco\S* hook {hook}", text):
        return Check("ok", label, f"started by {script}")
    return Check("warn", label, "It is not installed.", again)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""


def _policy_check(trust: Trust, policy: Policy) -> Check:
    label = "default_branch"
    try:
        trusted = trust.require_policy()
    except CcoError as error:
        return Check("warn", label, f"Every check stops: {error.cause}", error.fix)
    differing = [
        file for file in names.POLICY_FILES if policy.document(file).data != trusted.document(file).data
    ]
    if differing:
        fix = f"{_PUSH} If this branch is just behind, bring it up to date."
        return Check(
            "warn",
            label,
            f"The gate does not use {', '.join(differing)} as here: it is not on the default branch.",
            fix,
        )
    return Check("ok", label, f"{short_name(trust.ref or 'it')} has the policy of this work tree")


def _workflows(repo: Repo) -> Iterator[Workflow]:
    root = Path(repo.work_tree)
    for path in sorted(root.glob(".github/workflows/*.y*ml")):
        file, text = path.relative_to(root).as_posix(), _text(path)
        if _USES_CCO.search(text) or file == starter.WORKFLOW:
            yield Workflow(file, text, _events(file, text))


def _events(file: str, text: str) -> set[str]:
    try:
        top = yaml_tree.parse(file, text).value
    except CcoError:
        return set()
    on = top["on"].value if isinstance(top, dict) and "on" in top else None
    if isinstance(on, list):
        return {str(each.value) for each in on}
    if isinstance(on, dict):
        return set(on)
    return {on} if isinstance(on, str) else set()


def _workflow_checks(trust: Trust, workflow: Workflow) -> list[Check]:
    problems = [Check("warn", "workflow", *problem) for problem in _workflow_problems(trust, workflow)]
    sound = f"{workflow.file} is sound; whether cco/gate is a required status cannot be seen from here"
    return unless(problems, "workflow", sound)


def _workflow_problems(trust: Trust, workflow: Workflow) -> Iterator[tuple[str, str]]:
    file, text, events = workflow
    removal = "Move the file away" if file == starter.WORKFLOW else "Take cco out of it"
    supported = f"{removal}, and run cco init --github for a workflow on pull_request_target."
    if not events:
        yield f"{file} is not valid YAML, or names no event.", supported
    elif editable := " and ".join(sorted(events & {"pull_request", "push"})):
        yield f"{file} runs on {editable}, where a branch can edit the workflow that gates it.", supported
    elif "pull_request_target" not in events:
        yield f"{file} does not run on pull_request_target, so it gates no pull request.", supported
    if starter.PLACEHOLDER in text:
        yield (
            f"{file} still has {starter.PLACEHOLDER}.",
            "Put in the repository and commit where you host cco.",
        )
    published = trust.repo.files(trust.commit).read(file)
    if published is None:
        yield f"{file} is not on the default branch, so it does not run.", _PUSH
    elif published.decode("utf-8-sig", "replace").splitlines() != text.splitlines():
        yield f"{file} differs from the one on the default branch, which is the one that runs.", _PUSH


def _other_enforcement(repo: Repo) -> Check:
    label = "enforcement"
    if re.search(r"(?m)^[^#\n]*\bcco check\b", _text(Path(repo.work_tree, ".gitlab-ci.yml"))):
        return Check(
            "ok",
            label,
            ".gitlab-ci.yml runs cco check; a branch can edit that file unless GitLab reads it from elsewhere",
        )
    server = Path(repo.work_tree, (repo.setting("remote.origin.url") or "-").removeprefix("file://"))
    if (server / "objects").is_dir():
        with Repo.open(str(server)) as origin:
            check = hook_check(origin, "pre-receive")
        return check._replace(fix=check.fix and f"{check.fix} --project-root {shell_word(str(server))}")
    detail = "No workflow runs cco, and a server's hook cannot be seen from here. A local hook alone can be skipped."
    return Check(
        "warn",
        label,
        detail,
        "Run cco init --github, or run cco install pre-receive and cco doctor on the server.",
    )


def _approvers_check(policy: Policy, reads_comments: bool) -> Check:
    logins = policy.approver_logins
    people = logins is None or any(
        not login.endswith("[bot]") and not policy.agent_actor(login) for login in logins
    )
    ways = ["an SSH signature"] if policy.approver_keys else []
    ways += ["a pull request comment"] if reads_comments and people else []
    if ways:
        return Check("ok", "approvers", f"people can approve with {' or '.join(ways)}")
    fix = "Add a key to approvers.ssh in .cco.yaml; or, on GitHub, run on issue_comment with a person in approvers.logins."
    return Check("warn", "approvers", "Nobody is able to approve a gated change.", fix)
