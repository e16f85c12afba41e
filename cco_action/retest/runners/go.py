"""The runner for `go test`."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cco_action.content.sources import platforms_of
from cco_action.execution.sandbox.known_places import locate
from cco_action.model.results import CaseResult, Outcome, Report
from cco_action.retest.runners.base import Checkout, Invocation, NoReport, Selection
from cco_action.retest.runners.calls import CalledRunner, RunnerCall, with_options
from cco_action.retest.runners.reports import (
    finished_report,
    gist,
    json_object,
    place_helper,
    report_lines,
    text_at,
    tree_text,
)

_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_FRAME = ("=== ", "--- ", "# ", "FAIL", "PASS")  # what go prints around a test's own output
_POSITION = re.compile(r"^[\w./-]+\.go:\d+(:\d+)?: ?")
_CACHES = ("$GOCACHE", "$XDG_CACHE_HOME/go-build", "$HOME/Library/Caches/go-build")
_COLLECTED = re.compile(r"^(?!(.*/)?([._]|testdata/|vendor/)).*_test\.go$")
_NO_PACKAGES = ("matched no packages", "no packages to test")


@dataclass
class _GoResult:
    """The outcome and the output of a package, or of one of its tests."""

    outcome: Outcome | None = None  # until it ends
    output: list[str] = field(default_factory=list)

    def record(self, event: dict[str, object]) -> None:
        if self.outcome != "failed":  # -cpu runs a test several times
            self.outcome = _OUTCOMES.get(text_at(event, "Action"), self.outcome)
        line = text_at(event, "Output").strip()
        if line and not line.startswith(_FRAME):
            self.output.append(line)

    def failure(self) -> str:
        """Why it failed: from a panic or from testify's message if there is one, else all that it logged."""
        starts = (number for number, line in enumerate(self.output) if line.startswith(("panic:", "Error:")))
        return "\n".join(_POSITION.sub("", line) for line in self.output[next(starts, 0) :])


class GoTest(CalledRunner):
    """Reads the events of `go test -json`."""

    languages = frozenset({"go"})

    @classmethod
    def runs_tests(cls, call: RunnerCall) -> bool:
        arguments = call.arguments[2:] if call.arguments[:1] == ["-C"] else call.arguments
        options = {word.partition("=")[0] for word in arguments}
        return arguments[:1] == ["test"] and options.isdisjoint({"-c", "-list", "-fuzz"})

    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        arguments = list(self.call.arguments)
        changes_folder = any(word.startswith("-C") for word in [*self.call.start, *arguments])
        if selection and "./..." in arguments and "-coverpkg" not in arguments and not changes_folder:
            position = arguments.index("./...")
            arguments[position : position + 1] = _packages_of(selection.wanted, checkout)
        added = ["-json", "-count=1", "-failfast=false"]
        if not any(word.lstrip("-").startswith(("exec", "skip")) for word in arguments):
            added.append(f"-exec=sh '{place_helper('go_exec.sh', checkout.report_folder)}'")
        arguments = with_options(arguments, added, end="-args")
        # The sandbox forgets what a run adds to the user's cache. An empty one would build Go's library every time.
        has_cache = any(path.is_dir() for path in locate(_CACHES, checkout.variables))
        return self.call.invocation(
            arguments, {} if has_cache else {"GOCACHE": str(checkout.build_folder / "go")}
        )

    def read(self, checkout: Checkout, stdout: Path) -> Report:
        lines = report_lines(stdout)
        packages, builds = _results_in(lines)
        if not packages and not any(phrase in line for line in lines for phrase in _NO_PACKAGES):
            raise NoReport("go test reported no package.")
        finder = _GoFileFinder(checkout)
        cases: list[CaseResult] = []
        unloaded: dict[str, str] = {}
        for package, tests in packages.items():
            whole = tests.pop("", _GoResult())
            if whole.outcome == "failed" and not tests:
                cause = whole.failure() or builds[package].failure() or builds[""].failure()
                unloaded |= dict.fromkeys(finder.test_files(package), gist(cause, checkout))
            files = finder.files_by_test(package) if tests else {}
            for title, result in _leaves(tests):
                name, _, row = title.partition("/")
                failure = "The test never ended."
                if result.outcome:
                    failure = result.failure() or tests.get(name, result).failure()
                message = "" if result.outcome == "passed" else gist(failure, checkout)
                scope = () if name in files else (package,)
                cases.append(
                    CaseResult(files.get(name, ""), scope, name, row, result.outcome or "failed", message)
                )
        return finished_report(cases, unloaded)


def _packages_of(files: Sequence[str], checkout: Checkout) -> list[str]:
    """Patterns for the part of `./...` that holds these files. Unlike a package's name, a pattern may match nothing."""
    other_modules = tuple(path.removesuffix("go.mod") for path in checkout.paths if path.endswith("/go.mod"))
    folders = {
        posixpath.dirname(path)
        for path in files
        if _COLLECTED.search(path) and not path.startswith(other_modules)
    }
    if not folders or "" in folders:
        return ["./..."]
    return [f"./{folder}/..." for folder in sorted(folders)]


def _results_in(lines: Sequence[str]) -> tuple[dict[str, dict[str, _GoResult]], dict[str, _GoResult]]:
    """Each package's tests, with the package itself under "". Then what the compiler said for each package."""
    packages: dict[str, dict[str, _GoResult]] = defaultdict(lambda: defaultdict(_GoResult))
    builds: dict[str, _GoResult] = defaultdict(_GoResult)
    building = ""
    for line in lines:
        event = json_object(line)
        if package := text_at(event, "Package"):
            packages[package][text_at(event, "Test")].record(event)
            if failed_build := text_at(event, "FailedBuild"):
                builds[package] = builds[failed_build]
        elif event:
            builds[text_at(event, "ImportPath")].record(event)
        # Before Go 1.24 a build's failure is plain text.
        elif line.startswith("# "):
            building = line[2:].partition(" ")[0].removesuffix("_test")
        elif line.startswith("FAIL\t") and line.endswith(" failed]"):
            packages[line.split()[1]][""].outcome = "failed"
        else:
            for key in {building, ""}:
                builds[key].record({"Output": line})
    return packages, builds


def _leaves(tests: dict[str, _GoResult]) -> Iterator[tuple[str, _GoResult]]:
    """The tests that have no subtests, and those that fail although none of their subtests does."""
    parents, explained = set(), set()
    for title, result in tests.items():
        # A subtest's own name may hold a slash, so its test at the top is not always reached step by step.
        above = {title.rpartition("/")[0], title.partition("/")[0]} - {title}
        parents |= above
        if result.outcome in ("failed", None):
            explained |= above
    for title, result in tests.items():
        fails_alone = result.outcome in ("failed", None) and title not in explained
        if not title.startswith("Benchmark") and (title not in parents or fails_alone):
            yield title, result


class _GoFileFinder:
    """Finds the files of a package, which go names by its import path."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._files: dict[str, list[str]] = defaultdict(list)
        modules = {}
        for path in checkout.paths:
            if posixpath.basename(path) == "go.mod":
                name = re.search(r'^module\s+"?([^\s"]+)', tree_text(path, checkout), re.MULTILINE)
                modules[posixpath.dirname(path)] = name[1] if name else ""
        for path in sorted(checkout.paths):
            if path.endswith("_test.go"):
                top = folder = posixpath.dirname(path)
                while top and top not in modules:
                    top = posixpath.dirname(top)
                package = posixpath.join(modules.get(top, ""), folder.removeprefix(top).lstrip("/"))
                self._files[package.rstrip("/")].append(path)

    def test_files(self, package: str) -> list[str]:
        return self._files.get(package, [])

    def files_by_test(self, package: str) -> dict[str, str]:
        """The file of each test. Of files for different systems that each have it, this system's wins."""
        paths = self.test_files(package)
        if package == "command-line-arguments":  # the command names files
            paths = [path for files in self._files.values() for path in files]
        paths = sorted(paths, key=lambda path: (sys.platform in platforms_of(path), not platforms_of(path)))
        return {test.name: path for path in paths for test in self._checkout.tests_in(path) if not test.scope}
