"""The verdict for a terminal: what people and agents read most."""

from collections.abc import Sequence

from cco_action.errors import CcoError
from cco_action.escape import printable
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.report import outline
from cco_action.report.style import Paint, plain

SHOWN_IN_A_GROUP = 20
_COLOURS = {"pass": "green", "fail": "red", "warn": "yellow", "skipped": "dim"}


def render_error(error: CcoError, paint: Paint = plain) -> str:
    word = "cco: refused" if error.exit_code == 1 else "cco: error"
    return f"{paint(word, 'red')} ({error.kind}): {printable(error.cause)}\nFix: {printable(error.fix)}\n"


def render(verdict: Verdict, paint: Paint = plain) -> str:
    if verdict.error:
        return render_error(verdict.error, paint)
    lines = _headline(verdict, paint)
    for group in outline.groups(verdict):
        lines += _group(group, paint)
    lines += _undo(verdict, paint)
    lines += _how_to_approve(verdict)
    lines += map(printable, verdict.notes)
    return "\n".join(lines) + "\n"


def _headline(verdict: Verdict, paint: Paint) -> list[str]:
    outcome = paint(f"cco: {outline.WORDS[verdict.outcome]}", _COLOURS[verdict.outcome])
    name = verdict.branch or "this change"
    lines = [f"{outcome} {printable(name + outline.details(verdict))}"]
    if verdict.findings and not verdict.skipped:
        lines.append(paint(printable(outline.comparison(verdict)), "dim"))
    return lines


def _group(group: Sequence[Finding], paint: Paint) -> list[str]:
    first = group[0]
    lines = ["", printable(first.message)]
    lines += [_row(finding, paint) for finding in group[:SHOWN_IN_A_GROUP]]
    if len(group) > SHOWN_IN_A_GROUP:
        lines.append(f"  ... and {len(group) - SHOWN_IN_A_GROUP:,} more; cco check --json lists them all")
    lines.append(f"  Fix: {printable(first.advice)}")
    return lines


def _row(finding: Finding, paint: Paint) -> str:
    if finding.severity == "error":
        columns = [paint(finding.kind, "red")]
    else:
        columns = [paint(f"{finding.kind} (warning)", "yellow")]
    if finding.path:
        columns.append(printable(finding.path))
    columns.append(paint(f"({printable(outline.origin(finding))})", "dim"))
    return "  " + "  ".join(columns)


def _undo(verdict: Verdict, paint: Paint) -> list[str]:
    if not verdict.undo:
        return []
    prose, command = outline.undo(verdict)
    if not command:
        return ["", prose]
    return ["", prose, f"  {paint(command, 'bold')}"]


def _how_to_approve(verdict: Verdict) -> list[str]:
    if not verdict.approval_id:
        return []
    sign = "runs 'cco approve --key FILE'"
    if verdict.stage != "commit":
        how = f"{sign}, or comments '/cco approve {verdict.approval_id}' on the pull request"
    elif verdict.exit_code:
        how = f"stages it and {sign}"  # a commit that is not made yet has no pull request
    else:
        return []  # the commit goes through, so nothing will be left to stage
    return ["", f"To allow what can be approved, a person {how}."]
