"""The verdict as GitHub workflow commands."""

from cco_action.escape import printable
from cco_action.model.verdict import Verdict

SHOWN_FOR_A_SEVERITY = 10  # the runner drops the rest
_MAX_LENGTH = 4000


def command(severity: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{key}={_data(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{severity} {listed}::{_data(message)}\n"


def _data(text: str) -> str:
    return printable(text)[:_MAX_LENGTH].replace("%", "%25")


def render(verdict: Verdict) -> str:
    if verdict.error:
        return command("error", str(verdict.error), title=f"cco {verdict.error.kind}")
    lines = []
    for severity in ("error", "warning"):
        for finding in [each for each in verdict.findings if each.severity == severity][
            :SHOWN_FOR_A_SEVERITY
        ]:
            place = {"file": finding.path} if finding.path else {}
            message = f"{finding.path + ': ' if finding.path else ''}{finding.message} {finding.advice}"
            lines.append(command(severity, message, **place, title=f"cco {finding.kind}"))
    return "".join(lines)
