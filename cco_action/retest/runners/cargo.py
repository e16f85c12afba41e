"""`cargo test`. Stable Rust reports its tests only as text."""

import contextlib
import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from cco_action.files import write_atomic
from cco_action.model.results import CaseResult, Outcome, Report
from cco_action.retest.runners.base import Checkout, Invocation, NoReport, Selection
from cco_action.retest.runners.calls import CalledRunner, RunnerCall, with_options, without_options
from cco_action.retest.runners.reports import (
    finished_report,
    from_root,
    gist,
    json_object,
    place_helper,
    report_lines,
    text_at,
    tree_text,
)

_STAND_IN_TEST = "cco_this_crate_does_not_compile"
_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_TEST = re.compile(r"test (\S+)(?: - should panic)? (?:\.\.\. ?(.*)|has been running for .*)")
_OUTPUT = re.compile(r"---- (\S+) stdout ----")
_DEEPEST_MODULE = 32


class CargoTest(CalledRunner):
    """Reads the build from cargo's JSON messages, and the results from the tests' text."""

    languages = frozenset({"rust"})
    can_select = False

    @classmethod
    def runs_tests(cls, call: RunnerCall) -> bool:
        commands = [word for word in call.arguments if not word.startswith(("+", "-"))]
        return commands[:1] in (["test"], ["t"]) and not {"--no-run", "--doc"}.intersection(call.arguments)

    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        wrapper = place_helper("rustc_wrapper.sh", checkout.build_folder)
        write_atomic(
            wrapper.with_name("stand_in.rs"), f"#[test] fn {_STAND_IN_TEST}() {{ panic!() }}".encode()
        )
        # cargo takes a file that is older than its last build for unchanged.
        for path in checkout.paths:
            with contextlib.suppress(OSError):
                os.utime(checkout.files / path, follow_symlinks=False)
        arguments = without_options(
            self.call.arguments,
            ("-q", "--quiet", "-v", "-vv", "--verbose", "--no-fail-fast", "--nocapture", "--no-capture"),
            ("--color", "--format", "--message-format", "--target-dir"),
        )
        variables = {
            "CARGO_TARGET_DIR": str(checkout.build_folder / "target"),
            "CARGO_TERM_QUIET": "false",
            "CARGO_TERM_VERBOSE": "false",
            "RUSTC_WORKSPACE_WRAPPER": str(wrapper),
            "RUST_TEST_NOCAPTURE": "0",
            "INSTA_UPDATE": "no",
        }
        added = ["--no-fail-fast", "--color=never", "--message-format=json"]
        return self.call.invocation(with_options(arguments, added), variables)

    def read(self, checkout: Checkout, stdout: Path) -> Report:
        build, lines = _Build(checkout), iter(report_lines(stdout))
        for line in lines:
            build.record(json_object(line))
            if build.has_ended:
                break
        if not build.has_ended or not (build.succeeded or build.errors):
            raise NoReport("cargo did not build the tests.")
        finder = _RustFileFinder(checkout)
        if not build.succeeded:  # the code itself does not compile, so no test does
            error = next(iter(build.errors.values()))
            return finished_report([], dict.fromkeys(finder.test_files(), error))
        cases: list[CaseResult] = []
        unloaded: dict[str, str] = {}
        for program, output in _output_by_program(list(lines)).items():
            crate = build.crates.get(program, "")
            for title, (outcome, message) in _results_in(output).items():
                if title == _STAND_IN_TEST:
                    files = finder.files_of(crate)
                    unloaded |= dict.fromkeys(files, build.errors.get(crate, "It does not compile."))
                else:
                    cases.append(CaseResult(*finder.find(crate, title), outcome, gist(message, checkout)))
        return finished_report(cases, unloaded)


class _Build:
    """What cargo's JSON messages say. A crate is known by its first file."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self.crates: dict[str, str] = {}  # by the name of the program that holds their tests
        self.errors: dict[str, str] = {}  # the first of each crate
        self.has_ended = self.succeeded = False

    def record(self, event: dict[str, object]) -> None:
        if text_at(event, "reason") == "build-finished":
            self.has_ended, self.succeeded = True, event.get("success") is True
        elif program := text_at(event, "executable"):
            self.crates[posixpath.basename(program)] = self._crate(event)
        elif text_at(event, "message", "level") == "error":
            self.errors.setdefault(
                self._crate(event), gist(text_at(event, "message", "message"), self._checkout)
            )

    def _crate(self, event: dict[str, object]) -> str:
        return from_root(text_at(event, "target", "src_path"), self._checkout)


def _output_by_program(lines: Sequence[str]) -> dict[str, list[str]]:
    """The lines that each test program printed.

    The examples in documentation are left out: they change with the code, and so have no old version to run.
    """
    programs: dict[str, list[str]] = {}
    output: list[str] = []
    for line in lines:
        # The heading may follow the name of a test that never ended.
        before, is_running, rest = line.partition("     Running ")
        if is_running and rest.endswith(")") and ".rs (" in rest:
            output.append(before)
            output = programs.setdefault(posixpath.basename(rest[:-1]), [])
        elif "   Doc-tests " in line:
            output.append(line.partition("   Doc-tests ")[0])
            output = []
        else:
            output.append(line)
    return programs


def _results_in(lines: Sequence[str]) -> dict[str, tuple[Outcome, str]]:
    outcomes: dict[str, Outcome | None] = {}
    outputs: dict[str, list[str]] = {}
    latest = ""
    for line in lines:
        if header := _OUTPUT.fullmatch(line):
            latest = header[1]
            outputs[latest] = []
        elif outputs:  # what a test printed may look like a result
            outputs[latest].append(line)
        elif test := _TEST.fullmatch(line):
            latest = test[1]
            outcomes[latest] = _OUTCOMES.get((test[2] or "").partition(",")[0])
        elif line in _OUTCOMES and latest and not outcomes[latest]:  # other output came between
            outcomes[latest] = _OUTCOMES[line]
    return {title: _result(outcome, outputs.get(title, ())) for title, outcome in outcomes.items()}


def _result(outcome: Outcome | None, output: Sequence[str]) -> tuple[Outcome, str]:
    if not outcome:
        return "failed", "The test never ended."
    return outcome, _panic_in(output) if outcome == "failed" else ""


def _panic_in(output: Sequence[str]) -> str:
    starts = (
        number + 1 for number, line in enumerate(output) if " panicked at " in line and line.endswith(":")
    )
    return "\n".join(output[next(starts, 0) :])


class _RustFileFinder:
    """Finds a test's file from the modules in its name."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._paths = {path for path in checkout.paths if path.endswith(".rs")}
        self._tests: dict[str, set[tuple[str, ...]]] = {}

    def test_files(self) -> list[str]:
        return sorted(filter(self._checkout.tests_in, self._paths))

    def files_of(self, crate: str) -> list[str]:
        """The crate's first file, and the files with tests that its `mod` lines lead to."""
        found = {crate: posixpath.dirname(crate)}
        todo = [crate]
        for path in todo:
            for name in re.findall(r"\bmod (\w+);", tree_text(path, self._checkout)):
                module = self._module_file(posixpath.join(found[path], name))
                if module and module not in found:
                    found[module] = posixpath.join(found[path], name)
                    todo.append(module)
        return [path for path in found if self._checkout.tests_in(path)] or [crate]

    def find(self, crate: str, title: str) -> tuple[str, tuple[str, ...], str, str]:
        """The path, scope, name and row of the test with this title."""
        parts = title.split("::", _DEEPEST_MODULE)
        path, inside = crate, parts
        for depth in range(1, len(parts)):
            if module := self._module_file(posixpath.join(posixpath.dirname(crate), *parts[:depth])):
                is_inline = self._length_of_test(path, inside) > 0
                if not is_inline:
                    path, inside = module, parts[depth:]
        # rstest and test-case make a module of a test, with a function for each row.
        length = self._length_of_test(path, inside) or len(inside)
        return path, tuple(inside[: length - 1]), inside[length - 1], "::".join(inside[length:])

    def _module_file(self, stem: str) -> str:
        return next((path for path in (f"{stem}.rs", f"{stem}/mod.rs") if path in self._paths), "")

    def _length_of_test(self, path: str, parts: Sequence[str]) -> int:
        """How many of the first parts name a test that reading finds in the file; 0 if none do."""
        if path not in self._tests:
            tests = self._checkout.tests_in(path) if path in self._paths else ()
            self._tests[path] = {(*test.scope, test.name) for test in tests}
        return next(
            (length for length in range(len(parts), 0, -1) if tuple(parts[:length]) in self._tests[path]), 0
        )
