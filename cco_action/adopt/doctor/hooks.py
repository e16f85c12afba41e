"""Whether the git hooks and the agents' pre-write hooks would run."""

import os
from collections.abc import Iterator
from pathlib import Path

from cco_action.adopt.doctor.check import Check, ok, warning
from cco_action.git.repo import Repo
from cco_action.hooks import agent_settings, install, script
from cco_action.hooks.managers import framework
from cco_action.hooks.probe import Probe


def git_hook_check(repo: Repo, hook: str) -> Check:
    label = f"{hook.replace('-', '_')}_hook"
    reinstall = f"cco install {hook}"
    usual = Path(repo.path("hooks"), hook)
    places = install.installed(repo, hook)
    if problem := _problem_with_copies(usual, places):
        return warning(label, problem, reinstall)

    probe = _probe(repo, usual, places)
    if probe is None:
        return _check_by_reading(repo, label, usual, places)
    if problem := probe.problem():
        fix = f"Unset what switches hooks off (HUSKY=0, LEFTHOOK=0, a skip setting), or run: {reinstall}"
        return warning(label, problem, fix)
    return ok(label, f"it fires: a trial run of {usual} reached cco")


def _problem_with_copies(usual: Path, places: list[Path]) -> str | None:
    for place in places:
        if not os.access(place, os.X_OK):
            return f"{place} is not executable, so git passes it over."
        if not script.can_start(place):
            return f"{place} cannot start cco, so it refuses everything."
    if places == [framework.legacy_path(usual)] and not os.access(usual, os.X_OK):
        return f"{places[0]} is cco's, but no hook manager is left to run it."
    return None


def _probe(repo: Repo, usual: Path, places: list[Path]) -> Probe | None:
    """None where a trial would run the project's other hooks, or could not reach cco."""
    if usual.name != "pre-commit" or not os.access(usual, os.X_OK):
        return None
    if usual in places:
        return Probe(usual, repo.work_tree)
    for manager in install.MANAGERS:
        if probe := manager.probe(repo, usual):
            return probe
    return None


def _check_by_reading(repo: Repo, label: str, usual: Path, places: list[Path]) -> Check:
    if usual in places or (places and usual.name == "pre-receive"):
        return ok(label, "installed, and it starts")
    if os.access(usual, os.X_OK) and _calls_cco(repo, usual):
        return ok(label, f"started by {usual}; not tried, since that would run your other hooks")
    if places:
        return warning(label, f"{usual} does not lead to cco's {places[0]}.", f"cco install {usual.name}")
    return warning(label, "It is not installed.", f"cco install {usual.name}")


def _calls_cco(repo: Repo, usual: Path) -> bool:
    """Whether a line that the user wrote calls cco."""
    if usual.name == "pre-commit" and any(manager.calls_cco(repo, usual) for manager in install.MANAGERS):
        return True
    return script.calls_cco(usual, usual.name)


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
