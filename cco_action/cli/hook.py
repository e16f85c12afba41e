"""cco hook"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from cco_action.errors import as_cco_error
from cco_action.model.verdict import Verdict, worst

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

_GITLAB = ("GL_ID", "GL_PROTOCOL", "GL_PROJECT_PATH", "GL_REPOSITORY")


def arguments(name: str, parser: "ArgumentParser") -> None:
    parser.add_argument("hook", choices=("pre-commit", "pre-receive", "pre-write"), help="the hook to answer")


def run(options: "Namespace") -> int:
    return run_hook(options.hook, options.project_root, options.json)


def run_hook(hook: str, root: str | None, as_json: bool) -> int:
    """Silent when there is nothing to say."""
    try:
        verdicts: list[Verdict] = import_module(f"cco_action.hooks.{hook.replace('-', '_')}").judge(root)
    except Exception as error:
        if os.environ.get("CCO_DEBUG"):
            raise
        verdicts = [Verdict(error=as_cco_error(error))]
    overall = worst(verdicts or [Verdict("there is nothing to judge", skipped=True)])
    if as_json:
        from cco_action.cli.output import print_json

        print_json(
            overall.as_json()
            | ({"refs": [each.as_json() for each in verdicts]} if hook == "pre-receive" else {})
        )
    if (overall.error or overall.findings) and (not as_json or hook == "pre-write"):
        _show([each for each in verdicts if each.error or each.findings], hook)
    # An agent lets a write through on any status but 2.
    return 2 if overall.exit_code and hook == "pre-write" else overall.exit_code


def _show(verdicts: list[Verdict], hook: str) -> None:
    from cco_action.report import style, text

    shown = "\n".join(text.render(verdict, style.painter(sys.stderr)) for verdict in verdicts)
    if hook == "pre-receive" and any(name in os.environ for name in _GITLAB):
        # GitLab's web interface shows only the lines that start like this.
        shown = "".join(f"GL-HOOK-ERR: {line}\n" for line in shown.split("\n") if line)
    sys.stderr.write(shown)
