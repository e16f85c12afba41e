"""Any other runner, through the JUnit XML that it writes to `tests.report`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from cco_action.content.sources import language_of, may_hold_tests
from cco_action.model.results import CaseResult, Outcome, Report
from cco_action.retest.runners.base import Checkout, Invocation, NoReport, Runner, Selection, key_of_row
from cco_action.retest.runners.reports import (
    MAX_REPORT_BYTES,
    MAX_REPORT_PARTS,
    finished_report,
    from_root,
    gist,
    report_bytes,
    too_large,
)

# As in `test_a[1]` and `adds(int, int)[2]`.
_NAME_WITH_ROW = re.compile(r"(\w+)(?:\([^()]*\))?(?:\[(.*)\])?", re.DOTALL)
_MOST_NAME_PARTS = 32
_OTHER_SOURCE_EXTENSIONS = (".kt", ".scala", ".groovy", ".cs", ".php", ".rb", ".swift")


class JUnit(Runner):
    """Runs the command as it is, and reads the XML files that it leaves."""

    can_select = False

    def __init__(self, argv: Sequence[str], patterns: Sequence[str]) -> None:
        self._argv = argv
        self._patterns = patterns

    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        for file in self._report_files(checkout):
            file.unlink()
        return Invocation(self._argv)

    def read(self, checkout: Checkout, stdout: Path) -> Report:
        files = self._report_files(checkout)
        if not files:
            raise NoReport(
                f"The command wrote no file that matches tests.report ({', '.join(self._patterns)})."
            )
        finder = _CaseFileFinder(checkout)
        cases: dict[tuple[object, ...], CaseResult] = {}
        unloaded: dict[str, str] = {}
        for root in _documents(files):
            for suite, element in _cases_in(root):
                case = _case(suite, element, finder, checkout)
                key: tuple[object, ...] = key_of_row(case)
                if case.path and _is_a_failure_to_load(element):
                    unloaded[case.path] = gist(_last_line(element), checkout)
                elif _is_a_teardown_error(element):  # the call may have an element of its own before it
                    cases[key] = cases.pop(key, case)._replace(outcome="failed", message=case.message)
                else:
                    if key in cases:  # two tests of one name each keep their result
                        key = (*key, len(cases))
                    cases[key] = case
        return finished_report(list(cases.values()), unloaded)

    def _report_files(self, checkout: Checkout) -> list[Path]:
        """The files that match tests.report and lie inside the tree, wherever a link to a folder may lead."""
        root = checkout.files.resolve()
        found: set[Path] = set()
        for pattern in self._patterns:
            if pattern.endswith(("/", "/**")):
                pattern = pattern.removesuffix("**") + "**/*.xml"
            try:
                found.update(root.glob(pattern.lstrip("/")))
            except (ValueError, IndexError):  # no file matches what is no pattern
                continue
        inside = (file for file in found if file.parent.resolve().is_relative_to(root))
        return sorted(file for file in inside if file.is_symlink() or not file.is_dir())


def _documents(files: Sequence[Path]) -> Iterator[Element]:
    size = elements = 0
    for file in files:
        data = report_bytes(file)
        size += len(data)
        elements += data.count(b"<")
        if size > MAX_REPORT_BYTES or elements > MAX_REPORT_PARTS:
            raise too_large()
        try:
            root = ElementTree.fromstring(data.lstrip(), forbid_dtd=True)
        except (ParseError, ValueError, LookupError):
            raise NoReport(
                f"The report {file.name} is cut short, is not XML, or declares a document type."
            ) from None
        if root.tag not in ("testsuites", "testsuite"):
            raise NoReport(f"The report {file.name} is not JUnit XML.")
        yield root


def _cases_in(root: Element) -> Iterator[tuple[Element, Element]]:
    for suite in root.iter():
        if suite.tag in ("testsuites", "testsuite"):
            for element in suite.findall("testcase"):
                if _is_a_test(element):
                    yield suite, element


def _is_a_test(case: Element) -> bool:
    """Whether an element is a real result.

    pytest, which tox and make often start, also lists a test that was interrupted and a module that skips itself.
    """
    is_skipped_module = any(skip.get("message") == "collection skipped" for skip in case.findall("skipped"))
    return bool(case.get("name")) and not is_skipped_module


def _case(suite: Element, element: Element, finder: "_CaseFileFinder", checkout: Checkout) -> CaseResult:
    name, row = element.get("name", ""), ""
    if parts := _NAME_WITH_ROW.fullmatch(name):
        name, row = parts[1], parts[2] or ""
    file = element.get("file") or suite.get("file") or ""
    path, scope = finder.find(element.get("classname", ""), [file, suite.get("name", "")], name)
    outcome, cause = _outcome(element)
    message = "" if cause is None else gist(cause.get("message") or cause.text or "", checkout)
    return CaseResult(path, scope, name, row, outcome, message)


def _outcome(case: Element) -> tuple[Outcome, Element | None]:
    for child in case:
        if child.tag in ("failure", "error"):
            if child.get("message", "").startswith(("[XPASS(strict)]", "Failed: Unexpected success")):
                return "passed", None
            return "failed", child
    if (skip := case.find("skipped")) is not None:
        return ("expected_failure" if skip.get("type") == "pytest.xfail" else "skipped"), skip
    if case.get("status") in ("notrun", "disabled", "skipped"):  # GoogleTest and CTest
        return "skipped", None
    return "passed", None


def _is_a_failure_to_load(case: Element) -> bool:
    return any(error.get("message") == "collection failure" for error in case.findall("error"))


def _is_a_teardown_error(case: Element) -> bool:
    return any(error.get("message", "").startswith("failed on teardown") for error in case.findall("error"))


def _last_line(case: Element) -> str:
    return case.findtext("error", "").strip().rpartition("\n")[2].removeprefix("E ")


class _CaseFileFinder:
    """Finds a case's file, and its scope in that file."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._paths = set(checkout.paths)
        self._classes: dict[str, tuple[str, tuple[str, ...]] | None] = {}

    def find(self, class_name: str, files: Sequence[str], name: str) -> tuple[str, tuple[str, ...]]:
        """A case's path and scope. Its class is tried first, since `file` names the mixin of an inherited test."""
        dotted = class_name or name  # pytest names a module that does not load as if it were a test
        if dotted not in self._classes:
            self._classes[dotted] = self._place_of_class(dotted)
        place = self._classes[dotted]
        if place and (class_name or "." in name):
            return place
        scope = (class_name,) if class_name else ()
        for file in filter(None, files):
            if path := self._tracked(file):
                return path, scope
        namesakes = self._tests_by_name.get(name.rpartition("::")[2], ())
        return namesakes[0] if len(namesakes) == 1 else ("", scope)

    def _tracked(self, file: str) -> str:
        path = file if file in self._paths else from_root(file, self._checkout)
        return path if path in self._paths else ""

    def _place_of_class(self, dotted: str) -> tuple[str, tuple[str, ...]] | None:
        if path := self._tracked(dotted):
            return path, ()
        parts = re.split(r"[.$+\\]", dotted, maxsplit=_MOST_NAME_PARTS)
        for length in range(len(parts), 0, -1):
            paths = self._paths_by_ending.get(tuple(parts[:length]), ())
            if len(paths) == 1:
                is_named_for_its_class = language_of(paths[0]) != "python"
                scope_start = length - 1 if is_named_for_its_class else length
                return paths[0], tuple(parts[scope_start:])
        return None

    @cached_property
    def _paths_by_ending(self) -> dict[tuple[str, ...], list[str]]:
        """Source files by the last parts of their paths, without the extension."""
        paths = defaultdict(list)
        for path in self._paths:
            stem, extension = posixpath.splitext(path)
            if may_hold_tests(path) or extension in _OTHER_SOURCE_EXTENSIONS:
                parts = tuple(stem.split("/"))
                for start in range(len(parts)):
                    paths[parts[start:]].append(path)
        return paths

    @cached_property
    def _tests_by_name(self) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
        finder = defaultdict(list)
        for path in filter(may_hold_tests, self._paths):
            for test in self._checkout.tests_in(path):
                finder[test.name].append((path, test.scope))
        return finder
