"""Test results as a file. What is read is untrusted: it comes from a job that ran the change's code."""

import json
from importlib import resources
from typing import Any, get_args

import jsonschema

from cco_action.model.results import (
    MAX_MESSAGE_LENGTH,
    CaseResult,
    NoResults,
    Outcome,
    Report,
    Results,
    Suite,
    SuiteRun,
)

FORMAT_VERSION = 1
MAX_BYTES = 64 * 1024 * 1024

_AGAIN = "Run cco retest again, with --save."
_OUTCOMES = get_args(Outcome)
_FIELDS_BEFORE_THE_SCOPE = 5


def write_results(results: Results) -> bytes:
    suites = [{**suite._asdict(), "runs": list(map(_run_as_json, suite.runs))} for suite in results.suites]
    fields = {
        "merge_base": results.fork,
        "head": results.head,
        "has_setup": results.has_setup,
        "suites": suites,
    }
    return json.dumps({"version": FORMAT_VERSION, **fields}, separators=(",", ":")).encode() + b"\n"


def read_results(data: bytes) -> Results | NoResults:
    if len(data) > MAX_BYTES:
        return NoResults(f"The saved results are over {MAX_BYTES >> 20} MiB.", "Retest a smaller suite.")
    try:
        fields = json.loads(data)
        if (
            isinstance(fields, dict)
            and isinstance(fields.get("version"), int)
            and fields["version"] > FORMAT_VERSION
        ):
            return NoResults(
                "The saved results were written by a newer cco.", "Use the same cco in both places."
            )
        schema = json.loads(
            resources.files("cco_action.policy").joinpath("schemas/results.json").read_bytes()
        )
        jsonschema.Draft202012Validator(schema).validate(fields)
        suites = [
            Suite(each["command"], list(map(_run, each["runs"])), each["new_helpers_because"])
            for each in fields["suites"]
        ]
    except jsonschema.ValidationError as error:
        return NoResults(f"The saved results are damaged: {error.message[-200:]}.", _AGAIN)
    except (ValueError, RecursionError) as error:
        return NoResults(f"The saved results are damaged: {str(error)[:200]}.", _AGAIN)
    return Results(fields["merge_base"], fields["head"], suites, fields["has_setup"])


def read_results_file(path: str) -> Results | NoResults:
    try:
        with open(path, "rb") as file:
            return read_results(file.read(MAX_BYTES + 1))
    except OSError as error:
        return NoResults(f"The saved results {path} cannot be read: {error.strerror}.", _AGAIN)


def _run_as_json(run: SuiteRun) -> dict[str, Any]:
    fields = run._asdict()
    report = fields.pop("report")
    cases = [
        [each.path, each.name, each.row, each.outcome, each.message, *each.scope] for each in report.cases
    ]
    return {**fields, "unloaded": dict(report.unloaded), "cases": cases}


def _run(fields: dict[str, Any]) -> SuiteRun:
    unloaded = {path: message[:MAX_MESSAGE_LENGTH] for path, message in fields["unloaded"].items()}
    report = Report(list(map(_case, fields["cases"])), unloaded)
    return SuiteRun(report=report, **{key: fields[key] for key in SuiteRun._fields if key != "report"})


def _case(texts: Any) -> CaseResult:
    """jsonschema would take many seconds over 50,000 of these."""
    is_list = isinstance(texts, list) and len(texts) >= _FIELDS_BEFORE_THE_SCOPE
    if not is_list or not all(isinstance(text, str) for text in texts) or texts[3] not in _OUTCOMES:
        raise ValueError("a test's result is not a list of texts with an outcome")
    path, name, row, outcome, message, *scope = texts
    return CaseResult(path, tuple(scope), name, row, outcome, message[:MAX_MESSAGE_LENGTH])
