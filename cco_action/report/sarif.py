"""The verdict as SARIF 2.1.0, for code scanning."""

import json
import re
from typing import Any
from urllib.parse import quote

from cco_action import __version__
from cco_action.escape import printable
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.policy.names import CONFIG
from cco_action.policy.patterns import BUILT_IN
from cco_action.text import encode

MAX_RESULTS = 25_000  # GitHub refuses a run with more


def render(verdict: Verdict) -> str:
    findings = verdict.findings[:MAX_RESULTS]
    problems = [str(verdict.error)] if verdict.error else []
    if len(verdict.findings) > MAX_RESULTS:
        problems.append(f"{len(verdict.findings) - MAX_RESULTS:,} more findings are in the JSON verdict.")
    rules = [
        {"id": kind, "shortDescription": {"text": kind.replace("_", " ")}}
        for kind in sorted({each.kind for each in findings})
    ]
    run = {
        "tool": {"driver": {"name": "cco", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not verdict.error,
                "toolExecutionNotifications": [
                    {"level": "error", "message": _message(text)} for text in problems
                ],
            }
        ],
        "results": [_result(finding) for finding in findings],
    }
    return (
        json.dumps(
            {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
        )
        + "\n"
    )


def _message(text: str) -> dict[str, str]:
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))}  # brackets would make a link


def _result(finding: Finding) -> dict[str, Any]:
    # Code scanning needs a place, so a finding about the whole change stands at its rule.
    file, _, line = (f"{CONFIG}:1" if finding.source == BUILT_IN else finding.source).rpartition(":")
    if finding.path and finding.path != file:
        file, line = finding.path, "1"
    place = {"artifactLocation": {"uri": quote(encode(file))}, "region": {"startLine": int(line)}}
    return {
        "ruleId": finding.kind,
        "level": finding.severity,
        "message": _message(f"{finding.message} {finding.advice}"),
        "locations": [{"physicalLocation": place}],
        "properties": {
            "commit": finding.commit,
            "rule": finding.rule,
            "source": finding.source,
            "approvable": finding.approvable,
        },
    }
