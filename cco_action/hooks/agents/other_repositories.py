"""When the hook has a say in a repository other than the agent's own."""

import os

from cco_action.engine.policies import PolicyReader
from cco_action.engine.trust import find_trust
from cco_action.errors import CcoError
from cco_action.git.repo import Repo
from cco_action.hooks.agents.scratch import AGENT_FOLDERS, is_note
from cco_action.policy.names import POLICY_FILES


def uses_cco(work_tree: str) -> bool:
    if any(os.path.lexists(os.path.join(work_tree, file)) for file in POLICY_FILES):
        return True
    try:
        repo = Repo.open(work_tree)
    except CcoError:
        return False  # such as another user's, which git will not open
    with repo:
        return _has_policy(repo) or _has_hook(repo)


def steers_every_project(work_tree: str, path: str) -> bool:
    """Whether this is one of the user's own agent settings, in a repository of dotfiles."""
    settings_folders = (*AGENT_FOLDERS, ".config/opencode/")
    folder = os.path.relpath(work_tree, os.path.realpath(os.path.expanduser("~")))
    if folder != "." and f"{folder}/" not in settings_folders:
        return False
    from_home = os.path.normpath(os.path.join(folder, path))
    return from_home.startswith(settings_folders) and not is_note(from_home)


def _has_policy(repo: Repo) -> bool:
    reader = PolicyReader(repo, use_cache=False)  # the cache would be a file in a stranger's repository
    trust = find_trust(repo, reader=reader)
    return bool(trust.policy.documents or trust.broken or repo.setting("cco.policyref"))


def _has_hook(repo: Repo) -> bool:
    """Whether one of cco's hooks is installed. With no policy, it applies the built-in rules."""
    # Imported here, since a write in the agent's own repository needs neither.
    from cco_action.hooks import agent_settings, install

    has_agent_hook = any(agent_settings.is_installed(repo, agent) for agent in agent_settings.FILES)
    return has_agent_hook or bool(install.installed(repo, "pre-commit"))
