"""A pytest plugin that reports to cco. It runs in the project's Python, which may be as old as 3.7."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

FOLDER = Path(__file__).parent
REQUEST = json.loads((FOLDER / "request.json").read_bytes())
ROOT = os.path.realpath(REQUEST["root"])
IGNORED_FILES = {os.path.join(ROOT, path) for path in REQUEST["ignored_files"]}
IGNORED_CASES = {(os.path.join(ROOT, path), *names) for path, *names in REQUEST["ignored_cases"]}
# A test has several reports: of its setup, its call, its subtests and its teardown. The last in this order counts.
OUTCOMES = ("", "passed", "skipped", "expected_failure", "failed")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    config.option.maxfail = 0
    config.option.stepwise = False
    config.option.continue_on_collection_errors = True
    if not hasattr(config, "workerinput"):  # xdist's workers send their reports to the first process
        config.pluginmanager.register(Reporter())


if hasattr(pytest, "version_tuple"):  # before pytest 7 this hook had other arguments, and all files run

    def pytest_ignore_collect(collection_path: Path) -> bool | None:
        return True if str(collection_path) in IGNORED_FILES else None


def pytest_collection_modifyitems(items: list[Any]) -> None:
    if IGNORED_CASES:
        items[:] = [item for item in items if tuple(identity_of(item)) not in IGNORED_CASES]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: Any) -> Generator[None, Any, None]:
    result = yield
    result.get_result().cco_identity = identity_of(item)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    result = yield
    result.get_result().cco_file = file_of(collector)


def file_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def identity_of(item: Any) -> list[str]:
    """Its file, its classes, its name and its row. Its id would be relative to a rootdir that could be anywhere."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return [file_of(item), *classes, *name_and_row(item.name)]


def name_and_row(title: str) -> tuple[str, str]:
    name, _, row = title.partition("[")
    return name, row[:-1]


def failure_of(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        lines = crash.message.splitlines()
    elif isinstance(report.longrepr, tuple):  # where and why it was skipped
        lines = report.longrepr[-1].splitlines()
    else:
        lines = str(report.longrepr or "").strip().splitlines()
        errors = [line[1:].strip() for line in lines if line.startswith("E ")]
        lines = errors[-1:] or lines[-1:]
    # An assertion with a message of its own gives the values on a later line.
    values = [line for line in lines[1:] if line.startswith("assert ")]
    return " ".join(lines[:1] + values[:1]).replace("AssertionError: assert ", "assert ")


def outcome_of(report: Any) -> str:
    """Empty if this report says nothing of how the test ends."""
    if report.failed:
        is_unexpected_pass = failure_of(report).startswith(
            ("[XPASS(strict)]", "Unexpected success", "Failed: Unexpected success")
        )
        return "passed" if is_unexpected_pass else "failed"
    if hasattr(report, "context"):  # a subtest
        return ""
    if report.skipped:
        return "expected_failure" if hasattr(report, "wasxfail") else "skipped"
    return "passed" if report.passed and report.when == "call" else ""


def is_in_the_project(file: Path) -> bool:
    """What is installed is not, even if the environment lies in the project's folder."""
    path = os.path.realpath(file)
    return path.startswith(ROOT + os.sep) and "site-packages" not in Path(path[len(ROOT) :]).parts


def other_copies() -> list[str]:
    """The loaded modules of the project's packages that come from elsewhere, and differ from the project's."""
    found = []
    for name, module in list(sys.modules.items()):
        for folder in (ROOT, os.path.join(ROOT, "src")):
            package = Path(folder, name.partition(".")[0])
            if not (package / "__init__.py").exists() or "version" in name:  # a build may write that one
                continue
            loaded = Path(str(vars(module).get("__file__"))) if isinstance(module, ModuleType) else Path()
            stem = Path(folder, *name.split("."))
            own = stem / "__init__.py" if loaded.name == "__init__.py" else stem.with_suffix(".py")
            is_elsewhere = loaded.suffix == ".py" and not is_in_the_project(loaded)
            if (
                is_elsewhere
                and own.is_file()
                and loaded.is_file()
                and own.read_bytes() != loaded.read_bytes()
            ):
                found.append(str(loaded))
    return found


class Reporter:
    """Writes a line to report.jsonl for each test that ends."""

    def __init__(self) -> None:
        # Opened now, since a test may replace `open` or the file system.
        self.file = (FOLDER / "report.jsonl").open("a", encoding="utf-8")
        self.encode = json.JSONEncoder().encode
        self.running: dict[str, dict[str, Any]] = {}

    def write(self, **entry: object) -> None:
        self.file.write(self.encode(entry) + "\n")
        self.file.flush()

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            file = getattr(report, "cco_file", ROOT)
            if os.path.isdir(file):
                self.write(outcome="stopped", message=f"a conftest.py cannot be loaded: {failure_of(report)}")
            else:
                self.write(file=file, outcome="unloaded", message=failure_of(report))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if hasattr(report, "cco_identity"):
            file, *scope, name, row = report.cco_identity
        else:  # xdist made this report, for a worker that crashed
            path, _, title = report.nodeid.partition("::")
            names, row = name_and_row(title)
            file, (*scope, name) = path, names.split("::")
        if report.when == "setup" or report.nodeid not in self.running:
            self.running[report.nodeid] = {
                "file": file,
                "scope": scope,
                "name": name,
                "row": row,
                "outcome": "",
            }
        case = self.running[report.nodeid]
        outcome = outcome_of(report)
        if OUTCOMES.index(outcome) > OUTCOMES.index(case["outcome"]):
            case.update(outcome=outcome, message="" if outcome == "passed" else failure_of(report))
        if report.when == "teardown" and self.running.pop(report.nodeid)["outcome"]:
            self.write(**case)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        for case in self.running.values():
            if exitstatus == pytest.ExitCode.INTERRUPTED:
                case.update(outcome="failed", message="it was interrupted")
            if case["outcome"] == "failed":  # else it has not ended, and so has not passed
                self.write(**case)
        if exitstatus in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
            self.write(
                outcome="stopped", message="pytest had an internal error, or could not use its arguments"
            )
        for file in other_copies()[:1]:
            self.write(outcome="stopped", message=f"the tests import another copy of the code, {file}")
        self.write(outcome="end")
        self.file.close()
