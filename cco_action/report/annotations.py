"""The verdict as GitHub workflow commands."""

from cco_action.escape import printable
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.report.outline import one_for_each_cause

SHOWN_FOR_A_SEVERITY = 10  # the runner drops the rest
_MAX_LENGTH = 4000


def render(verdict: Verdict) -> str:
    if verdict.error:
        return command("error", str(verdict.error), title=f"cco {verdict.error.kind}")
    lines = []
    for severity in ("error", "warning"):
        findings = [
            finding for finding in one_for_each_cause(verdict.findings) if finding.severity == severity
        ]
        lines += [_annotation(finding) for finding in findings[:SHOWN_FOR_A_SEVERITY]]
    return "".join(lines)


def _annotation(finding: Finding) -> str:
    message = f"{finding.whole_message} {finding.advice}"
    properties = {}
    if finding.path:
        message = f"{finding.path}: {message}"
        properties["file"] = finding.path
        if finding.line:
            properties["line"] = str(finding.line)
    return command(finding.severity, message, **properties, title=f"cco {finding.kind}")


def command(severity: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={_escape_property(value)}" for key, value in properties.items())
    return f"::{severity} {listed}::{_escape_message(message)}\n"


def _escape_message(text: str) -> str:
    return printable(text)[:_MAX_LENGTH].replace("%", "%25")


def _escape_property(text: str) -> str:
    return _escape_message(text).replace(":", "%3A").replace(",", "%2C")
