"""Which runs one test command needs. The old tests run whole on the new code, and all else only where it decides something."""

from collections.abc import Iterable, Sequence

from cco_action.content.comparison import Comparison
from cco_action.content.retest.identity import ChangedTests
from cco_action.content.retest.stories import Conclusion, Stories, Story
from cco_action.model.results import Report, Side, Suite, SuiteRun
from cco_action.retest import suspects
from cco_action.retest.combinations import Combinations
from cco_action.retest.first_run import old_tests_on_new_code
from cco_action.retest.launches import SuiteLaunch

_NONE_RAN = "None of the old tests ran, on the old code or on the new."


class RetestPlan:
    """Chooses each run from the results of the ones before it, and gathers them into a `Suite`."""

    def __init__(self, combinations: Combinations, comparison: Comparison, changed: ChangedTests) -> None:
        self._combinations = combinations
        self._launcher = combinations.launcher
        self._trees = combinations.trees
        self._comparison = comparison
        self._changed = changed
        self._runs: list[SuiteRun] = []

    def carry_out(self, command: str) -> Suite:
        on_new, new_helpers_because = old_tests_on_new_code(self._combinations, self._changed)
        if on_new.problem and on_new.status is not None and not self._has_old_tests():
            on_new = SuiteLaunch(None, Report(), 0)  # some runners take that for an error
        elif not on_new.problem and self._none_of_the_old_tests_ran(on_new.report):
            on_new = on_new._replace(problem=_NONE_RAN)
        self._note("old", "new", on_new)
        if not on_new.problem:
            self._run_the_rest(on_new.report)
        elif on_new.status is not None:
            self._run("old", "old", None)  # it shows whether the change is the cause
        return Suite(command, self._runs, new_helpers_because)

    def _none_of_the_old_tests_ran(self, on_new: Report) -> bool:
        if on_new.cases or on_new.unloaded:
            return False
        declared = self._launcher.declared_tests(self._trees.plain["old"])
        if not any(declared.tests(path) for path in self._old_test_files() or ()):
            return False
        on_old = self._combinations.whole("old", "old").report
        return not on_old.cases and not on_old.unloaded

    def _run_the_rest(self, on_new: Report) -> None:
        failing = {*on_new.unloaded, *(case.path for case in on_new.cases if case.outcome == "failed")}
        # A changed test file could patch the code for an unchanged one.
        needs_all = self._trees.helpers_differ() or not failing <= set(self._trees.test_files)
        own_files = [path for path in self._trees.test_files if self._comparison.diff[path].new]
        if own_files or self._trees.of("old", "new") != self._trees.plain["new"]:
            self._run("new", "new", None if needs_all else own_files)
        if self._has_old_tests():
            self._run("old", "old", self._files_for_the_old_code(on_new))
            parts = [run.report for run in self._runs_of("old", "old") if run.selection is not None]
            if any(suspects.fails_in_two_ways(on_new, part) for part in parts):
                self._run("old", "old", None)
        if self._trees.code_differs():
            self._run("new", "old", {*own_files, *self._files_of_broken_tests()})
        self._repeat(self._reported())
        self._compare_the_exit_status()

    def _compare_the_exit_status(self) -> None:
        """A command may fail outside its tests. Only whole suites can be compared then, since coverage may be why."""
        if not self._runs[0].fails_outside_its_tests:
            return
        self._run("new", "new", None)
        if any(run.fails_outside_its_tests for run in self._runs_of("new", "new") if run.selection is None):
            self._run("old", "old", None)
            if any(run.status == 0 for run in self._runs_of("old", "old") if run.selection is None):
                self._run("new", "new", None, is_repeat=True)

    def _files_for_the_old_code(self, on_new: Report) -> set[str] | None:
        tree = self._combinations.tree("old", "new")
        runner = self._launcher.runner_on(tree)
        if not runner or not runner.can_select or not any(case.outcome == "passed" for case in on_new.cases):
            return None
        declared, sources = self._launcher.declared_tests(tree), self._changed.sources
        paths = {
            *self._trees.test_files,
            *suspects.with_a_test_that_did_not_pass(
                on_new, declared, self._launcher.test_files(tree, runner)
            ),
            *suspects.with_a_table_that_may_have_shrunk(on_new, declared, self._comparison, sources),
        }
        for own in self._runs_of("new", "new"):
            paths |= suspects.with_another_outcome(on_new, own.report)
        if "" in paths:  # a test whose file is not known
            return None
        return paths & self._launcher.paths_in(self._trees.plain["old"])

    def _files_of_broken_tests(self) -> Iterable[str]:
        """The files of the tests that the change broke and then edited.

        Only their new versions on the old code can show whether they still tell the two apart.
        """
        if self._trees.of("new", "old") == self._trees.plain["old"]:
            return []
        not_hidden = (Conclusion.FAILS_OPENLY, Conclusion.SKIPPED)
        return [
            story.new.path for story in self._reported() if story.new and story.conclusion not in not_hidden
        ]

    def _reported(self) -> list[Story]:
        stories = Stories(self._runs, self._changed).all
        return [story for story in stories if story.conclusion is not Conclusion.FAILED_BEFORE]

    def _repeat(self, reported: Sequence[Story]) -> None:
        """Run the reported tests again, so that a flaky one is not reported.

        One that the change does not edit may also depend on the order, so then the whole suite runs.
        """
        if not reported:
            return
        has_unedited = any(not story.is_edited for story in reported)
        fails_openly = any(story.conclusion is Conclusion.FAILS_OPENLY for story in reported)
        on_old = self._runs_of("old", "old")
        if has_unedited:
            on_old = on_old[-1:]  # the whole suite runs, so once is enough
        for run in on_old:
            if not run.problem:
                self._run("old", "old", None if has_unedited else run.selection, is_repeat=True)
        self._run("old", "new", None, is_repeat=True)
        if has_unedited or fails_openly:
            for run in self._runs_of("new", "new"):
                self._run("new", "new", run.selection, is_repeat=True)

    def _run(self, tests: Side, code: Side, paths: Iterable[str] | None, is_repeat: bool = False) -> None:
        wanted = None if paths is None else sorted(set(paths))
        if wanted != []:
            for launch in self._combinations.launch(tests, code, wanted, is_repeat):
                self._note(tests, code, launch, is_repeat)

    def _note(self, tests: Side, code: Side, launch: SuiteLaunch, is_repeat: bool = False) -> None:
        run = SuiteRun(tests, code, launch.selection, launch.report, launch.status, launch.problem, is_repeat)
        if run not in self._runs:
            self._runs.append(run)

    def _runs_of(self, tests: Side, code: Side) -> list[SuiteRun]:
        return [run for run in self._runs if (run.tests, run.code) == (tests, code) and not run.is_repeat]

    def _has_old_tests(self) -> bool:
        return self._old_test_files() != []

    def _old_test_files(self) -> list[str] | None:
        """The old side's test files. None where the runner's languages are not known, since any file may be one."""
        old_tree = self._trees.plain["old"]
        runner = self._launcher.runner_on(old_tree) or self._launcher.runner_on(self._trees.plain["new"])
        if not runner or not runner.languages:
            return None
        old_paths = self._launcher.paths_in(old_tree)
        changed = (path for path in self._trees.test_files if path in old_paths)
        return [*self._launcher.test_files(old_tree, runner), *changed]
