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
    if verdict.tests:
        gap = [""] if verdict.findings else []
        lines += [*gap, printable(outline.tests(verdict.tests))]
    if verdict.retest:
        lines += ["", printable(outline.retest(verdict.retest))]
    lines += _undo(verdict, paint)
    if verdict.how_to_approve:
        lines += ["", verdict.how_to_approve]
    lines += map(printable, verdict.notes)
    return "\n".join(lines) + "\n"


def _headline(verdict: Verdict, paint: Paint) -> list[str]:
    outcome = paint(f"cco: {outline.outcome(verdict)}", _COLOURS[verdict.outcome])
    name = verdict.branch or "this change"
    lines = [f"{outcome} {printable(name + outline.details(verdict))}"]
    if verdict.findings and not verdict.skipped:
        lines.append(paint(printable(outline.comparison(verdict)), "dim"))
    return lines


def _group(group: Sequence[Finding], paint: Paint) -> list[str]:
    first = group[0]
    lines = ["", printable(first.message)]
    for finding in group[:SHOWN_IN_A_GROUP]:
        lines.append(_row(finding, paint))
        if finding.detail:
            lines.append(f"    {printable(finding.detail)}")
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
    if origin := outline.origin(finding):
        columns.append(paint(f"({printable(origin)})", "dim"))
    return "  " + "  ".join(columns)


def _undo(verdict: Verdict, paint: Paint) -> list[str]:
    if not verdict.undo:
        return []
    prose, command = outline.undo(verdict)
    if not command:
        return ["", prose]
    return ["", prose, f"  {paint(command, 'bold')}"]
