"""cco install, cco uninstall"""

from argparse import ArgumentParser, Namespace

from cco_action.cli.output import answer
from cco_action.git.repo import Repo
from cco_action.hooks import agent_settings, install


def arguments(name: str, parser: ArgumentParser) -> None:
    choices = ("pre-commit", "pre-receive", *agent_settings.FILES)
    parser.add_argument("hook", choices=choices, help="a git hook, or the agent whose pre-write hook it is")


def run(options: Namespace) -> int:
    hook, adding = options.hook, options.command == "install"
    installer = agent_settings if hook in agent_settings.FILES else install
    with Repo.open(options.project_root) as repo:
        paths = [str(path) for path in (installer.install if adding else installer.uninstall)(repo, hook)]
        notes = _agent_notes(repo, hook) if adding and installer is agent_settings else []
    status = "installed" if adding else "removed" if paths else "not_installed"
    lines = [f"cco: {status} the {hook} hook: {path}" for path in paths] or [
        f"cco: no {hook} hook of cco's is installed."
    ]
    answer(options.json, {"status": status, "hook": hook, "paths": paths}, [*lines, *notes])
    return 0


def _agent_notes(repo: Repo, agent: str) -> list[str]:
    return [
        *(agent_settings.obstacle(repo, agent) or ()),
        agent_settings.NOTES[agent],
        "Commit that file on the default branch, since an agent may not.",
        "Writes from a shell command get past this hook; the commit, push and merge gates catch them.",
    ]
