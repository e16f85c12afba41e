"""cco init"""

import os
import sys
from argparse import ArgumentParser, Namespace

from cco_action.adopt.init import has_config, init, logins
from cco_action.adopt.init_preview import preview
from cco_action.adopt.init_steps import next_steps
from cco_action.adopt.starter import Choices
from cco_action.cli.options import word
from cco_action.cli.output import print_answer
from cco_action.errors import UsageError
from cco_action.escape import printable
from cco_action.git.repo import Repo

_QUESTION = """\
Who may approve agents' changes? If you work alone, name yourself: GitHub lets nobody review their own
pull request. With no name, anyone with write access may approve, except the pull request's author.
GitHub logins: """


def init_options(parser: ArgumentParser) -> None:
    parser.add_argument("--github", action="store_true", help="add the GitHub workflows")
    parser.add_argument(
        "--action-ref",
        metavar="OWNER/REPO@REF",
        type=word,
        help="where the Action is hosted; implies --github",
    )
    parser.add_argument(
        "--approver",
        metavar="LOGIN",
        action="append",
        default=[],
        type=word,
        help="a GitHub login that may approve, also on its own pull requests; repeatable",
    )
    parser.add_argument(
        "--tasks",
        action="store_true",
        help="add a starter .agent-os/, with routes for the folders that exist",
    )


def init_command(options: Namespace) -> int:
    approvers = logins(options.approver)
    with_workflows = options.github or bool(options.action_ref)
    can_ask = not options.json and os.isatty(0) and os.isatty(1)
    with Repo.open(options.project_root) as repo:
        if can_ask and not approvers and not has_config(repo):
            approvers = _ask_for_approvers()
        choices = Choices(with_workflows, options.action_ref, options.tasks, approvers)
        written = init(repo, choices)
        history = preview(repo)
        steps = next_steps(repo, choices, written)
    lines = []
    for name in written.created:
        verb = "added to" if name in (".gitignore", ".gitattributes") else "wrote"
        lines.append(f"{verb} {name}")
    lines += [f"kept {name}, which was there" for name in written.kept]
    lines += ["", *history, "", "Next:"]
    lines += [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    fields = {
        "status": "done",
        "written": written.created,
        "kept": written.kept,
        "history": history,
        "next": steps,
    }
    print_answer(options.json, fields, lines)
    return 0


def _ask_for_approvers() -> list[str]:
    question = _QUESTION
    while True:
        sys.stdout.write(question)
        sys.stdout.flush()
        try:
            return logins(sys.stdin.readline().replace(",", " ").split())
        except UsageError as error:
            question = f"{printable(error.cause)} {error.fix}\nGitHub logins: "
