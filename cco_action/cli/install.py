"""cco install, cco uninstall"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from cco_action.cli.output import print_answer
from cco_action.git.repo import Repo
from cco_action.hooks import agent_settings, install


def install_options(parser: ArgumentParser) -> None:
    choices = ("pre-commit", "pre-receive", *agent_settings.FILES)
    parser.add_argument("hook", choices=choices, help="a git hook, or the agent whose pre-write hook it is")


def install_command(options: Namespace) -> int:
    with Repo.open(options.project_root) as repo:
        if options.hook in agent_settings.FILES:
            paths = agent_settings.install(repo, options.hook)
            notes = _agent_notes(repo, options.hook)
        else:
            paths, notes = install.install(repo, options.hook)
    _print_result(options, "installed", paths, notes)
    return 0


def uninstall_options(parser: ArgumentParser) -> None:
    install_options(parser)


def uninstall_command(options: Namespace) -> int:
    with Repo.open(options.project_root) as repo:
        if options.hook in agent_settings.FILES:
            paths = agent_settings.uninstall(repo, options.hook)
        else:
            paths = install.uninstall(repo, options.hook)
    if paths:
        _print_result(options, "removed", paths, [])
    else:
        _print_result(options, "not_installed", [], [f"cco: no {options.hook} hook of cco's is installed."])
    return 0


def _print_result(options: Namespace, status: str, paths: Sequence[Path], notes: list[str]) -> None:
    lines = [f"cco: {status} the {options.hook} hook: {path}" for path in paths]
    fields = {"status": status, "hook": options.hook, "paths": [str(path) for path in paths]}
    print_answer(options.json, fields, lines + notes)


def _agent_notes(repo: Repo, agent: str) -> list[str]:
    return [
        *(agent_settings.obstacle(repo, agent) or ()),
        agent_settings.NOTES[agent],
        "Commit that file on the default branch, since an agent may not.",
        "Writes from a shell command get past this hook; the commit, push and merge gates catch them.",
    ]
