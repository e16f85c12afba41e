"""The verdict for a terminal: what people and agents read most."""

from cco_action.errors import CcoError
from cco_action.escape import printable
from cco_action.model.verdict import Verdict
from cco_action.report import outline
from cco_action.report.style import Paint, plain

SHOWN_IN_A_GROUP = 20
_COLOURS = {"pass": "green", "fail": "red", "warn": "yellow", "skipped": "dim"}


def render_error(error: CcoError, paint: Paint = plain) -> str:
    word = paint("cco: refused" if error.exit_code == 1 else "cco: error", "red")
    return f"{word} ({error.kind}): {printable(error.cause)}\nFix: {printable(error.fix)}\n"


def render(verdict: Verdict, paint: Paint = plain) -> str:
    if verdict.error:
        return render_error(verdict.error, paint)
    word = paint(f"cco: {outline.WORDS[verdict.outcome]}", _COLOURS[verdict.outcome])
    lines = [f"{word} {printable((verdict.branch or 'this change') + outline.details(verdict))}"]
    if verdict.findings and not verdict.skipped:
        lines.append(paint(f"Judged because {printable(verdict.reason or '')}.", "dim"))
    for group in outline.groups(verdict):
        first = group[0]
        is_error = first.severity == "error"
        kind = paint(first.kind, "red") if is_error else paint(f"{first.kind} (warning)", "yellow")
        lines += ["", printable(first.message)]
        for finding in group[:SHOWN_IN_A_GROUP]:
            path = f"  {printable(finding.path)}" if finding.path else ""
            lines.append(f"  {kind}{path}  {paint(f'({printable(outline.origin(finding))})', 'dim')}")
        if len(group) > SHOWN_IN_A_GROUP:
            lines.append(f"  ... and {len(group) - SHOWN_IN_A_GROUP:,} more; cco check --json lists them all")
        lines.append(f"  Fix: {printable(first.advice)}")
    if verdict.undo:
        prose, command = outline.undo(verdict)
        lines += ["", prose, *([f"  {paint(command, 'bold')}"] if command else [])]
    if verdict.approval_id and (verdict.exit_code or verdict.stage != "commit"):
        stages = "stages it and " if verdict.stage == "commit" else ""
        # A commit that is not made yet has no pull request to comment on.
        comment = (
            ""
            if verdict.stage == "commit"
            else f", or comments '/cco approve {verdict.approval_id}' on the pull request"
        )
        lines += [
            "",
            f"To allow what can be approved, a person {stages}runs 'cco approve --key FILE'{comment}.",
        ]
    lines += map(printable, verdict.notes)
    return "\n".join(lines) + "\n"
