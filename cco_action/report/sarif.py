"""The verdict as SARIF 2.1.0, for code scanning."""

import json
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from cco_action import __version__
from cco_action.engine.evaluate import rule_summaries
from cco_action.escape import printable
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.policy.names import CONFIG
from cco_action.policy.patterns import BUILT_IN
from cco_action.text import encode

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
MAX_RESULTS = 25_000  # GitHub refuses a run with more


def render(verdict: Verdict) -> str:
    findings = verdict.findings[:MAX_RESULTS]
    run = {
        "tool": {"driver": {"name": "cco", "version": __version__, "rules": _rules(findings)}},
        "invocations": [_invocation(verdict)],
        "results": [_result(finding) for finding in findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rules(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    summaries = rule_summaries()
    kinds = sorted({finding.kind for finding in findings})
    return [{"id": kind, "shortDescription": {"text": summaries[kind]}} for kind in kinds]


def _invocation(verdict: Verdict) -> dict[str, Any]:
    problems = []
    if verdict.error:
        problems.append(str(verdict.error))
    if len(verdict.findings) > MAX_RESULTS:
        problems.append(f"{len(verdict.findings) - MAX_RESULTS:,} more findings are in the JSON verdict.")
    return {
        "executionSuccessful": not verdict.error,
        "toolExecutionNotifications": [{"level": "error", "message": _message(text)} for text in problems],
    }


def _place(finding: Finding) -> tuple[str, int]:
    """Code scanning needs a file and a line, so a finding about the whole change stands at its rule."""
    if finding.path and finding.line:
        return finding.path, finding.line
    file, line = CONFIG, "1"
    if finding.source != BUILT_IN and not finding.is_from_a_floor:
        file, _, line = finding.source.rpartition(":")
    if finding.path and finding.path != file:
        return finding.path, 1
    return file, int(line)


def _message(text: str) -> dict[str, str]:
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))}  # brackets would make a link


def _result(finding: Finding) -> dict[str, Any]:
    file, line = _place(finding)
    place = {"artifactLocation": {"uri": quote(encode(file))}, "region": {"startLine": line}}
    return {
        "ruleId": finding.kind,
        "level": finding.severity,
        "message": _message(f"{finding.whole_message} {finding.advice}"),
        "locations": [{"physicalLocation": place}],
        "properties": {
            "commit": finding.commit,
            "rule": finding.rule,
            "source": finding.source,
            "approvable": finding.approvable,
        },
    }
