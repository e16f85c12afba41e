"""The runner for vitest."""

import re
from pathlib import PurePosixPath

from cco_action.retest.runners.base import Checkout, Invocation, Selection
from cco_action.retest.runners.calls import RunnerCall, with_options, without_options
from cco_action.retest.runners.reported import JAVASCRIPT, ReportedRunner

_OTHER_MODES = {"watch", "dev", "bench", "list", "init", "--watch", "-w", "--ui"}
_MOST_EXCLUDED = 300  # a command line has a limit, and running more files does no harm


class Vitest(ReportedRunner):
    """Adds cco's reporter to vitest, and excludes the files that are not wanted."""

    languages = JAVASCRIPT
    reporter_files = ("vitest.mjs", "report.cjs")

    @classmethod
    def runs_tests(cls, call: RunnerCall) -> bool:
        return not _OTHER_MODES.intersection(call.arguments)

    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        reporter = self.place_reporter(checkout, selection)
        arguments = without_options(self.call.arguments, ("--run", "-u", "--update"), counted=("--bail",))
        added = ["--run", "--bail=0", "--reporter=default", f"--reporter={reporter}"]
        if selection:
            added += [f"--exclude={pattern}" for pattern in _patterns_of_others(checkout, selection)]
        return self.call.invocation(with_options(arguments, added))


def _patterns_of_others(checkout: Checkout, selection: Selection) -> list[str]:
    """Patterns that exclude each other file, or the outermost folder around it with no wanted file.

    They are absolute, since vitest's root may be any folder.
    """
    needed = {folder for path in selection.wanted for folder in PurePosixPath(path).parents}
    patterns = set()
    for path in map(PurePosixPath, selection.others):
        unneeded = [folder for folder in path.parents[:-1] if folder not in needed]
        place = checkout.root / (unneeded[-1] if unneeded else path)
        escaped = re.sub(r"[][(){}*?!+@|\\]", r"\\\g<0>", str(place))
        patterns.add(f"{escaped}/**" if unneeded else escaped)
    return sorted(patterns)[:_MOST_EXCLUDED]
