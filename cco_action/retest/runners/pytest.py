"""pytest, which also runs unittest's tests."""

import os

from cco_action.retest.runners.base import Checkout, Invocation, Selection
from cco_action.retest.runners.reported import ReportedRunner


class Pytest(ReportedRunner):
    """Loads cco's reporter as a pytest plugin."""

    languages = frozenset({"python"})
    can_leave_out_cases = True
    reporter_files = ("cco_pytest_reporter.py",)

    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        plugin = self.place_reporter(checkout, selection)
        import_path = filter(None, [self.call.variable("PYTHONPATH", checkout), str(plugin.parent)])
        arguments = ["-p", plugin.stem, *self.call.arguments]
        return self.call.invocation(arguments, {"PYTHONPATH": os.pathsep.join(import_path)})
