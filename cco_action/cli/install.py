"""cco install, cco uninstall"""

from argparse import ArgumentParser, Namespace

from cco_action.cli.output import answer
from cco_action.git.repo import Repo
from cco_action.hooks import install


def arguments(name: str, parser: ArgumentParser) -> None:
    parser.add_argument("hook", choices=("pre-commit", "pre-receive"), help=f"the hook to {name}")


def run(options: Namespace) -> int:
    hook, adding = options.hook, options.command == "install"
    with Repo.open(options.project_root) as repo:
        paths = [str(path) for path in (install.install if adding else install.uninstall)(repo, hook)]
    status = "installed" if adding else "removed" if paths else "not_installed"
    lines = [f"cco: {status} the {hook} hook: {path}" for path in paths] or [
        f"cco: no {hook} hook of cco's is installed."
    ]
    answer(options.json, {"status": status, "hook": hook, "paths": paths}, lines)
    return 0
