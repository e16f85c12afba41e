"""Whether the git hooks and the agents' pre-write hooks would run."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cco_action.adopt.doctor.check import Check, ok, text_of, warning
from cco_action.git.repo import Repo
from cco_action.hooks import agent_settings, install

_FRAMEWORK_SCRIPT = re.compile("pre-commit.com|prek")
_CCO_IN_FRAMEWORK_CONFIG = re.compile(r"""^[^#\n]*id:\s*["']?cco\b""", re.MULTILINE)


def git_hook_check(repo: Repo, hook: str) -> Check:
    label = f"{hook.replace('-', '_')}_hook"
    reinstall = f"cco install {hook}"
    places = install.installed(repo, hook)
    for place in places:
        if not os.access(place, os.X_OK):
            return warning(label, f"{place} is not executable, so git passes it over.", reinstall)
        if not install.can_start(place):
            return warning(label, f"{place} cannot start cco, so it refuses everything.", reinstall)

    script = Path(repo.path("hooks"), hook)
    git_runs_script = os.access(script, os.X_OK)
    if places == [install.legacy_path(script)] and not git_runs_script:
        detail = f"{places[0]} is cco's, but no hook manager is left to run it."
        return warning(label, detail, f"cco uninstall {hook} && {reinstall}")
    if places:
        return ok(label, "installed, and it starts")
    if git_runs_script and _starts_cco(repo, hook, text_of(script)):
        return ok(label, f"started by {script}")
    return warning(label, "It is not installed.", reinstall)


def _starts_cco(repo: Repo, hook: str, script: str) -> bool:
    """Whether someone else's hook calls cco, either itself or through the pre-commit framework."""
    if _FRAMEWORK_SCRIPT.search(script):
        config = text_of(Path(repo.work_tree, ".pre-commit-config.yaml"))
        if _CCO_IN_FRAMEWORK_CONFIG.search(config):
            return True
    return bool(re.search(rf"^[^#\n]*cco\S* hook {hook}", script, re.MULTILINE))


def agent_hook_checks(repo: Repo) -> Iterator[Check]:
    for agent, file in agent_settings.FILES.items():
        if not agent_settings.is_installed(repo, agent):
            continue
        label = f"{agent}_hook"
        if obstacle := agent_settings.obstacle(repo, agent):
            yield warning(label, *obstacle)
        elif agent == "codex":
            yield ok(label, f"it is in {file}; whether codex trusts it cannot be seen from here")
        else:
            yield ok(label, f"it is in {file}")
