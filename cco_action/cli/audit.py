"""cco audit"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from cco_action.adopt import audit_report
from cco_action.adopt.audit import Replayed, audit
from cco_action.cli.options import output_format, word
from cco_action.cli.output import print_json
from cco_action.git.repo import Repo
from cco_action.report.progress import Progress

_LARGEST_COUNT = 2**31 - 1  # git reads it as a C int


def _count(text: str) -> int:
    if not text.isascii() or not text.isdigit() or not int(text):
        raise ArgumentTypeError("it must be a whole number above 0")
    return min(int(text), _LARGEST_COUNT)


def audit_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--last", metavar="N", type=_count, help="look at the newest N changes (default: all)"
    )
    parser.add_argument("--agents-only", action="store_true", help="judge only the work of agents")
    parser.add_argument(
        "--head", metavar="REF", type=word, help="the history to replay (default: the default branch's)"
    )
    parser.add_argument(
        "--format", choices=("text", "json", "markdown"), help="the output's format (default: text)"
    )


def audit_command(options: Namespace) -> int:
    form = output_format(options)
    progress = Progress("audit")
    results = sys.stdout if form == "text" else sys.stderr  # the other formats are one document

    def show(change: Replayed, done: int, total: int) -> None:
        if change.findings:
            progress.clear()
            print(audit_report.line(change), end="", file=results, flush=True)
        progress.bar(done, total)

    with Repo.open(options.project_root) as repo:
        try:
            result = audit(repo, options.last, options.agents_only, options.head, show)
        finally:
            progress.clear()
    if form == "json":
        print_json(audit_report.as_json(result))
    elif form == "markdown":
        sys.stdout.write(audit_report.markdown(result))
    else:
        sys.stdout.write(audit_report.text(result))
    return 0
