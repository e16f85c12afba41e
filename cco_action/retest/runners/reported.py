"""Runners that load one of cco's own reporters, from `reporters/`.

Their built-in reports lack the test's file, or mistake an expected failure or a file that does not load for
something else. A reporter is copied to the report folder. It reads `request.json` there, and writes `report.jsonl`,
with one of these on each line:

    {"file": ..., "scope": [...], "name": ..., "row": ..., "outcome": ..., "message": ...}
    {"file": ..., "outcome": "unloaded", "message": ...}
    {"outcome": "stopped", "message": ...}    the run gave no usable results
    {"outcome": "end"}
"""

import json
from pathlib import Path
from typing import cast, get_args

from cco_action.files import write_atomic
from cco_action.model.results import CaseResult, Outcome, Report
from cco_action.retest.runners.base import Checkout, NoReport, Selection
from cco_action.retest.runners.calls import CalledRunner
from cco_action.retest.runners.reports import (
    as_text,
    finished_report,
    from_root,
    gist,
    json_object,
    place_helper,
    report_lines,
    text_at,
)

JAVASCRIPT: tuple[str, ...] = ("javascript", "typescript", "tsx")
_OUTCOMES = get_args(Outcome)


class ReportedRunner(CalledRunner):
    """A runner whose report is written by one of cco's reporters."""

    reporter_files: tuple[str, ...]

    def place_reporter(self, checkout: Checkout, selection: Selection | None) -> Path:
        """Copy the reporter and its request to the report folder. Returns the path of its first file."""
        folder = checkout.report_folder
        (folder / "report.jsonl").unlink(missing_ok=True)
        for name in self.reporter_files:
            place_helper(name, folder)
        selection = selection or Selection((), ())
        request = {
            "root": str(checkout.root),
            "ignored_files": list(selection.others),
            "ignored_cases": [[case.path, *case.scope, case.name, case.row] for case in selection.without],
        }
        write_atomic(folder / "request.json", json.dumps(request).encode())
        return folder / self.reporter_files[0]

    def read(self, checkout: Checkout, stdout: Path) -> Report:
        cases: list[CaseResult] = []
        unloaded: dict[str, str] = {}
        paths = {"": ""}
        *lines, unfinished_line = report_lines(checkout.report_folder / "report.jsonl")
        for line in lines:
            entry = json_object(line)
            file, outcome = text_at(entry, "file"), text_at(entry, "outcome")
            message = gist(text_at(entry, "message"), checkout)
            if file not in paths:
                paths[file] = from_root(file, checkout)
            if outcome == "stopped":
                raise NoReport(f"The runner stopped: {message.rstrip('.')}.")
            if outcome == "unloaded":
                unloaded.setdefault(paths[file], message)
            elif outcome != "end":
                cases.append(_case(entry, paths[file], message))
        if unfinished_line or not lines or text_at(json_object(lines[-1]), "outcome") != "end":
            raise NoReport("The report is cut short, so the runner ended early.")
        return finished_report(cases, unloaded)


def _case(entry: dict[str, object], path: str, message: str) -> CaseResult:
    scope, outcome = entry.get("scope"), text_at(entry, "outcome")
    if outcome not in _OUTCOMES or not isinstance(scope, list):
        raise NoReport("The report is malformed.")
    name, row = text_at(entry, "name"), text_at(entry, "row")
    return CaseResult(path, tuple(map(as_text, scope)), name, row, cast(Outcome, outcome), message)
