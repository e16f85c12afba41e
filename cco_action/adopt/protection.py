"""Whether the gate really protects this repository. A gap is a warning: the project's files are still sound."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cco_action.adopt import starter
from cco_action.engine.trust import Trust, short_name
from cco_action.errors import CcoError
from cco_action.escape import shell_word
from cco_action.git.repo import Repo
from cco_action.hooks import install
from cco_action.lifecycle.checkup import Check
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
    yield _policy_check(trust, policy)
    if policy.warn_only:
        yield Check(
            "warn",
            "mode",
            f"{policy.config.source('mode')}: mode is warn, so nothing is blocked.",
            "Set mode: enforce.",
        )
    workflows = list(_workflows(repo))
    for workflow in workflows:
        yield from _workflow_checks(trust, workflow)
    if not workflows:
        yield _other_enforcement(repo)
    yield _approvers_check(policy, any("issue_comment" in workflow.events for workflow in workflows))


def server_checks(trust: Trust) -> Iterator[Check]:
    yield hook_check(trust.repo, "pre-receive")
    try:
        yield _approvers_check(trust.require_policy(), reads_comments=False)
    except CcoError as error:
        yield Check("fail", error.kind, error.cause, error.fix)


def hook_check(repo: Repo, hook: str) -> Check:
    label, again = f"{hook} hook", f"cco install {hook}"
    places = install.installed(repo, hook)
    for place in places:
        if not os.access(place, os.X_OK):
            return Check("warn", label, f"{place} is not executable, so git passes it over.", again)
        if not install.can_start(place):
            return Check("warn", label, f"{place} cannot start cco, so it refuses everything.", again)
    if places:
        return Check("ok", label, "installed, and it starts")
    script = Path(repo.path("hooks"), hook)
    text = _text(script) if os.access(script, os.X_OK) else ""
    by_framework = re.search("pre-commit.com|prek", text) and re.search(
        r"id:\s*cco\b", _text(Path(repo.work_tree, ".pre-commit-config.yaml"))
    )
    if by_framework or re.search(rf"cco\S* hook {hook}", text):
        return Check("ok", label, f"started by {script}")
    return Check("warn", label, "It is not installed.", again)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""


def _policy_check(trust: Trust, policy: Policy) -> Check:
    label = "default branch"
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
            try:
                top = yaml_tree.parse(file, text).value
            except CcoError:
                top = None
            on = top["on"].value if isinstance(top, dict) and "on" in top else None
            events = (
                [str(each.value) for each in on]
                if isinstance(on, list)
                else [on]
                if isinstance(on, str)
                else on or ()
            )
            yield Workflow(file, text, set(events))


def _workflow_checks(trust: Trust, workflow: Workflow) -> Iterator[Check]:
    file, text, events = workflow
    supported = "Use pull_request_target and issue_comment: move the file away, and run cco init --github."
    problems = []
    if "pull_request" in events or (events and "pull_request_target" not in events):
        event = "pull_request" if "pull_request" in events else ", ".join(sorted(events))
        problems.append(
            (f"{file} runs on {event}, where a branch can edit the workflow that gates it.", supported)
        )
    if not events:
        problems.append((f"{file} is not valid YAML, or names no event.", supported))
    if starter.PLACEHOLDER in text:
        problems.append(
            (
                f"{file} still has {starter.PLACEHOLDER}.",
                "Put in the repository and commit where you host cco.",
            )
        )
    if not trust.repo.snapshot(trust.commit).entry(file):
        problems.append((f"{file} is not on the default branch, so it does not run.", _PUSH))
    yield from (Check("warn", "workflow", *problem) for problem in problems)
    if not problems:
        yield Check(
            "ok",
            "workflow",
            f"{file} is sound; whether cco/gate is a required status cannot be seen from here",
        )


def _other_enforcement(repo: Repo) -> Check:
    label = "enforcement"
    if re.search(r"\bcco check\b", _text(Path(repo.work_tree, ".gitlab-ci.yml"))):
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
    ways = ["an SSH signature"] * bool(policy.approver_keys) + ["a pull request comment"] * (
        reads_comments and people
    )
    if ways:
        return Check("ok", "approvers", f"people can approve with {' or '.join(ways)}")
    fix = "Add a key to approvers.ssh in .cco.yaml; or run the workflow on issue_comment, with a person in approvers.logins."
    return Check("warn", "approvers", "Nobody is able to approve a gated change.", fix)
