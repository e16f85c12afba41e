"""Who is acting, and on which branch, as far as the surroundings tell."""

import contextlib
import os
import re
from typing import NamedTuple

from cco_action.git.repo import Repo
from cco_action.text import decode

# Where git servers name the user who pushes, and last our own variable.
_ACTOR_VARIABLES = (
    "GITHUB_USER_LOGIN",
    "GL_USERNAME",
    "GITEA_PUSHER_NAME",
    "GL_USER",
    "REMOTE_USER",
    "CCO_ACTOR",
)
# How each forge tells a server's hook that it is merging a pull request itself.
_FORGE_MERGES = {
    "GITHUB_VIA": ("pull request merge button", "pull request merge api", "merge"),  # the last is auto-merge
    "GITEA_PUSH_TRIGGER": ("pr-merge-to-base",),
    "GL_PROTOCOL": ("web",),  # GitLab says the same of an edit in its web interface
}
_CI_BRANCHES = (
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH",
    "CI_COMMIT_REF_NAME", "GITHUB_HEAD_REF", "GITHUB_REF", "GITHUB_REF_NAME",
    "CHANGE_BRANCH", "GIT_LOCAL_BRANCH", "BRANCH_NAME", "GIT_BRANCH",
)  # fmt: skip
# What CI puts in those variables when it does not know the source branch either.
_NOT_A_BRANCH = r"refs/.*|\d+/merge|PR-\d+|gh-readonly-queue/.*|HEAD|detached"


class Actor(NamedTuple):
    """The account that commits or pushes, as far as it is known."""

    login: str | None = None
    declared: str | None = None  # why the caller says outright that this is an agent


def current_actor(actor: str | None = None, agent: bool = False) -> Actor:
    login = actor or _login_from_environment()
    if agent:
        return Actor(login, "--agent was given")
    if os.environ.get("CCO_AGENT", "").strip().lower() in ("1", "true", "yes", "on"):
        return Actor(login, "CCO_AGENT is set")
    return Actor(login)


def _login_from_environment() -> str | None:
    for variable in _ACTOR_VARIABLES:
        if os.environ.get(variable):
            return os.environ[variable]
    return None


def is_forges_own_merge() -> bool:
    return any(os.environ.get(variable) in values for variable, values in _FORGE_MERGES.items())


def is_mirror(repo: Repo, actor: Actor) -> bool:
    """Whether the server's git setting cco.mirrorActors lists this login. The setting may be repeated."""
    listed = " ".join(repo.setting_values("cco.mirroractors"))
    logins = {login.removeprefix("@") for login in listed.lower().replace(",", " ").split()}
    return (actor.login or "").lower() in logins


def current_branch(repo: Repo) -> str | None:
    """The checked-out branch, or the one being rebased."""
    if repo.branch:
        return repo.branch
    for folder in ("rebase-merge", "rebase-apply"):
        with (
            contextlib.suppress(OSError),
            open(os.path.join(repo.git_dir, folder, "head-name"), "rb") as file,
        ):
            name = decode(file.read().strip())
            return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
    return None


def ci_branch() -> str | None:
    if os.environ.get("CI_COMMIT_TAG") or os.environ.get("GITHUB_REF_TYPE") == "tag":
        return None
    for variable in _CI_BRANCHES:
        name = os.environ.get(variable, "").removeprefix("refs/heads/")
        if variable == "GIT_BRANCH":
            name = name.removeprefix("refs/remotes/").removeprefix("origin/")
        if name and not re.fullmatch(_NOT_A_BRANCH, name):
            return name
    return None
