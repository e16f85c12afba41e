"""The runner for mocha."""

from cco_action.retest.runners.base import Checkout, Invocation, Selection
from cco_action.retest.runners.calls import RunnerCall, with_options, without_options
from cco_action.retest.runners.reported import JAVASCRIPT, ReportedRunner


class Mocha(ReportedRunner):
    """Gives mocha cco's reporter, which also selects the tests."""

    languages = JAVASCRIPT
    reporter_files = ("mocha.cjs", "report.cjs")

    @classmethod
    def runs_tests(cls, call: RunnerCall) -> bool:
        return not {"--watch", "-w"}.intersection(call.arguments)

    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        reporter = self.place_reporter(checkout, selection)
        arguments = without_options(
            self.call.arguments, ("-b", "--bail", "-p", "--parallel"), ("-R", "--reporter")
        )
        # In parallel mode a reporter cannot choose the tests, nor tell which of them a failed hook has stopped.
        added = ["--no-bail", "--no-parallel", "--reporter", str(reporter)]
        return self.call.invocation(with_options(arguments, added))
