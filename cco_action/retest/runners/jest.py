"""The runner for jest."""

from pathlib import Path

from cco_action.model.results import CaseResult, Report
from cco_action.retest.runners.base import Checkout, Invocation, Selection, key_of_test
from cco_action.retest.runners.calls import RunnerCall, with_options, without_options
from cco_action.retest.runners.reported import JAVASCRIPT, ReportedRunner


class Jest(ReportedRunner):
    """Adds cco's reporter to jest, and a filter that selects the files."""

    languages = JAVASCRIPT
    reporter_files = ("jest.cjs", "jest_filter.cjs", "report.cjs")

    @classmethod
    def runs_tests(cls, call: RunnerCall) -> bool:
        return not {"--watch", "--watchAll", "--listTests"}.intersection(call.arguments)

    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        reporter = self.place_reporter(checkout, selection)
        arguments = without_options(
            self.call.arguments, ("-u", "--updateSnapshot", "--ci"), counted=("-b", "--bail")
        )
        # With --ci, jest writes no snapshots.
        added = ["--ci", "--bail=0", "--reporters=default", f"--reporters={reporter}"]
        if selection and not any(word.startswith("--filter") for word in arguments):
            added.append(f"--filter={reporter.with_name('jest_filter.cjs')}")
        return self.call.invocation(with_options(arguments, added))

    def read(self, checkout: Checkout, stdout: Path) -> Report:
        """Read the report. Before version 30, jest reports a `test.failing` that fails as if it had passed."""
        report = super().read(checkout, stdout)
        expected_to_fail = {
            (path, test.scope, test.name)
            for path in {case.path for case in report.cases}.intersection(checkout.paths)
            for test in checkout.tests_in(path)
            if any(link.name == "failing" for link in test.chain)
        }

        def corrected(case: CaseResult) -> CaseResult:
            if case.outcome == "passed" and not case.message and key_of_test(case) in expected_to_fail:
                return case._replace(outcome="expected_failure")
            return case

        return report._replace(cases=[corrected(case) for case in report.cases])
