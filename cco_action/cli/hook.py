"""cco hook"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from cco_action.errors import as_cco_error
from cco_action.hooks import PROBE_ANSWER, PROBE_VARIABLE
from cco_action.model.verdict import Verdict, worst

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

_GITLAB_VARIABLES = ("GL_ID", "GL_PROTOCOL", "GL_PROJECT_PATH", "GL_REPOSITORY")


def hook_options(parser: "ArgumentParser") -> None:
    parser.add_argument("hook", choices=("pre-commit", "pre-receive", "pre-write"), help="the hook to answer")


def hook_command(options: "Namespace") -> int:
    return run_hook(options.hook, options.project_root, options.json)


def run_hook(hook: str, root: str | None, as_json: bool) -> int:
    """Silent when there is nothing to say."""
    if hook == "pre-commit" and PROBE_VARIABLE in os.environ:
        sys.stderr.write(f"{PROBE_ANSWER}\n")
        return 2  # never a pass: it stops the commands after cco, and the variable lets no commit through
    verdicts = _judge(hook, root)
    overall = worst(verdicts or [Verdict("there is nothing to judge", skipped=True)])
    if as_json:
        _print_json(hook, overall, verdicts)
    # An agent reads the reason for a refusal from stderr, with or without --json.
    is_for_an_agent = hook == "pre-write"
    if is_for_an_agent or not as_json:
        _print_objections(hook, verdicts)
    if is_for_an_agent and overall.exit_code:
        return 2  # an agent lets a write through on any other status
    return overall.exit_code


def _judge(hook: str, root: str | None) -> list[Verdict]:
    try:
        module = import_module(f"cco_action.hooks.{hook.replace('-', '_')}")
        verdicts: list[Verdict] = module.judge(root)
    except Exception as error:
        if os.environ.get("CCO_DEBUG"):
            raise
        return [Verdict(error=as_cco_error(error))]
    return verdicts


def _print_json(hook: str, overall: Verdict, verdicts: list[Verdict]) -> None:
    from cco_action.cli.output import print_json

    fields = overall.as_json()
    if hook == "pre-receive":
        fields["refs"] = [verdict.as_json() for verdict in verdicts]
    print_json(fields)


def _print_objections(hook: str, verdicts: list[Verdict]) -> None:
    objections = [verdict for verdict in verdicts if verdict.has_something_to_say or verdict.notes]
    if not objections:
        return
    from cco_action.report import style, text  # a hook that passes does not pay for these

    stream = sys.stderr
    if hook == "pre-receive" and "GITHUB_USER_LOGIN" in os.environ:
        stream = sys.stdout  # the only stream that GitHub Enterprise Server promises to pass on
    shown = "\n".join(text.render(verdict, style.painter(stream)) for verdict in objections)
    if hook == "pre-receive" and any(name in os.environ for name in _GITLAB_VARIABLES):
        # GitLab's web interface shows only the lines that start like this.
        shown = "".join(f"GL-HOOK-ERR: {line}\n" for line in shown.split("\n") if line)
    stream.write(shown)
