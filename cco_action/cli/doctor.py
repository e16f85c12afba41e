"""cco doctor"""

from argparse import ArgumentParser, Namespace

from cco_action.adopt.doctor import examine
from cco_action.cli.output import answer
from cco_action.git.repo import Repo


def arguments(name: str, parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--summary", action="store_true", help="leave out the checks that passed")
    parser.add_argument("--project-only", action="store_true", help="check only the files in the work tree")
    parser.add_argument(
        "--skip-linked-checks",
        "--template",
        "--allow-placeholders",
        action="store_true",
        help="do not look for the postflight hook",
    )
    parser.add_argument("--root", dest="project_root", metavar="DIR", help="the same as --project-root")


def run(options: Namespace) -> int:
    with Repo.open(options.project_root) as repo:
        checks = examine(repo, options.project_only, linked=not options.skip_linked_checks)
    counts = {
        key: sum(check.status == status for check in checks)
        for key, status in (("passed", "ok"), ("warnings", "warn"), ("failed", "fail"))
    }
    fails = bool(counts["failed"] or (options.strict and counts["warnings"]))
    totals = {"status": "fail" if fails else "ok", "checks": len(checks), **counts}
    lines = []
    for check in checks:
        if check.fix or not options.summary:
            lines += [
                f"[{check.status.upper()}] {check.label}: {check.detail}",
                *([f"  Fix: {check.fix}"] if check.fix else []),
            ]
    next_step = (
        "Apply the fixes above, then run cco doctor again." if len(checks) > counts["passed"] else "cco check"
    )
    lines += [f"{key}: {value}" for key, value in {**totals, "next": next_step}.items()]
    answer(
        options.json, {**totals, "results": [check._asdict() for check in checks], "next": next_step}, lines
    )
    return int(fails)
