"""cco hook"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from cco_action.errors import as_cco_error
from cco_action.gate.verdict import Verdict, worst
from cco_action.git.repo import Repo

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

_GITLAB = ("GL_ID", "GL_PROTOCOL", "GL_PROJECT_PATH", "GL_REPOSITORY")


def arguments(name: str, parser: "ArgumentParser") -> None:
    parser.add_argument("hook", choices=("pre-commit", "pre-receive"), help="the hook to answer")


def run(options: "Namespace") -> int:
    return run_git_hook(options.hook, options.project_root, options.json)


def run_git_hook(hook: str, root: str | None, as_json: bool) -> int:
    """Silent when there is nothing to say."""
    try:
        with Repo.open(root) as repo:
            verdicts: list[Verdict] = import_module(f"cco_action.hooks.{hook.replace('-', '_')}").judge(repo)
    except Exception as error:
        if os.environ.get("CCO_DEBUG"):
            raise
        verdicts = [Verdict(error=as_cco_error(error))]
    overall = worst(verdicts or [Verdict("the push brings no commits to a branch", skipped=True)])
    if as_json:
        from cco_action.cli.output import print_json

        print_json(
            overall.as_json()
            | ({"refs": [each.as_json() for each in verdicts]} if hook == "pre-receive" else {})
        )
    elif overall.error or overall.findings:
        _show([each for each in verdicts if each.error or each.findings], hook)
    return overall.exit_code


def _show(verdicts: list[Verdict], hook: str) -> None:
    from cco_action.report import style, text

    shown = "\n".join(text.render(verdict, style.painter(sys.stderr)) for verdict in verdicts)
    if hook == "pre-receive" and any(name in os.environ for name in _GITLAB):
        # GitLab's web interface shows only the lines that start like this.
        shown = "".join(f"GL-HOOK-ERR: {line}\n" for line in shown.split("\n") if line)
    sys.stderr.write(shown)
