"""cco doctor"""

from argparse import ArgumentParser, Namespace
from typing import Any

from cco_action.adopt.doctor import examine
from cco_action.adopt.doctor.check import Check
from cco_action.cli.output import print_answer
from cco_action.git.repo import Repo


def doctor_options(parser: ArgumentParser) -> None:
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


def doctor_command(options: Namespace) -> int:
    with Repo.open(options.project_root) as repo:
        checks = examine(repo, options.project_only, linked=not options.skip_linked_checks)
    totals = _totals(checks, options.strict)
    next_step = "cco check"
    if totals["passed"] < len(checks):
        next_step = "Apply the fixes above, then run cco doctor again."

    lines = []
    for check in checks:
        if check.fix or not options.summary:
            lines.append(f"[{check.status.upper()}] {check.label}: {check.detail}")
        if check.fix:
            lines.append(f"  Fix: {check.fix}")
    lines += _total_lines(totals)
    lines.append(f"next: {next_step}")
    results = [check._asdict() for check in checks]
    print_answer(options.json, {**totals, "results": results, "next": next_step}, lines)
    return int(totals["status"] == "fail")


def _total_lines(totals: dict[str, Any]) -> list[str]:
    """Programs rely on the JSON status being ok or fail. To a person, ok would say that all is well."""
    shown = dict(totals)
    if totals["status"] == "ok" and totals["warnings"]:
        shown["status"] = "warn"
    return [f"{key}: {value}" for key, value in shown.items()]


def _totals(checks: list[Check], strict: bool) -> dict[str, Any]:
    statuses = [check.status for check in checks]
    has_failed = any(check.fails(strict) for check in checks)
    return {
        "status": "fail" if has_failed else "ok",
        "checks": len(statuses),
        "passed": statuses.count("ok"),
        "warnings": statuses.count("warn"),
        "failed": statuses.count("fail"),
    }
