"""The runner for `node --test`, from Node 20."""

from cco_action.retest.runners.base import Checkout, Invocation, Selection
from cco_action.retest.runners.calls import RunnerCall, without_options
from cco_action.retest.runners.reported import JAVASCRIPT, ReportedRunner


class NodeRunner(ReportedRunner):
    """Gives `node --test` cco's reporter, and a script to load before each file."""

    languages = JAVASCRIPT
    reporter_files = ("node.cjs", "node_preload.cjs", "report.cjs")

    @classmethod
    def runs_tests(cls, call: RunnerCall) -> bool:
        return "--test" in call.arguments and "--watch" not in call.arguments

    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        reporter = self.place_reporter(checkout, selection)
        arguments = without_options(
            self.call.arguments,
            ("--test-update-snapshots", "--test-bail"),
            ("--test-reporter", "--test-reporter-destination"),
        )
        # These come first, since node takes every word after a file's name for another file.
        added = [f"--require={reporter.with_name('node_preload.cjs')}", f"--test-reporter={reporter}"]
        return self.call.invocation([*added, *arguments])
