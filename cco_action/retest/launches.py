"""One start of a test command in a fresh tree, within bounds of time and memory."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.sources import language_of, may_hold_tests
from cco_action.execution import logs
from cco_action.execution.folders import remove_tree
from cco_action.execution.memory import MemoryWatch
from cco_action.execution.prepared_clone import PreparedClone
from cco_action.execution.processes import Supervisor, status_text
from cco_action.execution.sandbox.access import Access
from cco_action.execution.setup import SetupFailed
from cco_action.git import trial
from cco_action.model.diff import NO_EDITS
from cco_action.model.results import CaseResult, Report
from cco_action.retest.commands import SuiteCommand
from cco_action.retest.runners.base import Checkout, NoReport, Runner, Selection
from cco_action.retest.runners.reports import gist

GIBIBYTE = 1024**3
_MOST_MEMORY = 8 * GIBIBYTE
_SHOWN_OUTPUT_BYTES = 400


class ResourceBounds(NamedTuple):
    """The time and memory past which cco stops the tests."""

    seconds: float
    memory_bytes: int


def widest_bounds(seconds: float) -> ResourceBounds:
    return ResourceBounds(seconds, min(psutil.virtual_memory().total // 2, _MOST_MEMORY))


class TreeToTest(NamedTuple):
    """The tree that the tests run on, and how it is set up and named."""

    tree: str
    setup_key: str  # setup runs anew whenever this changes, unless it builds the tests too
    label: str  # for the progress


class SuiteLaunch(NamedTuple):
    """What came of one start of the test command."""

    selection: Sequence[str] | None
    report: Report
    status: int | None  # None if cco stopped it
    problem: str = ""
    seconds: float = 0.0
    peak_bytes: int = 0


class SuiteLauncher:
    """Starts one test command on any tree of the private clone, and reads its report."""

    def __init__(
        self, command: SuiteCommand, clone: PreparedClone, supervisor: Supervisor, logs: Path
    ) -> None:
        """Each start's output goes to a file of its own in `logs`."""
        self.command = command
        self._clone = clone
        self._supervisor = supervisor
        self._logs = logs
        self._report_folder = clone.folder / "retest-report"
        self._build_folder = clone.folder / "retest-build"
        self.paths_in = cache(self._list_paths)
        self.declared_tests = cache(self._read_tests)

    def runner_on(self, tree: str) -> Runner | None:
        return self.command.runner_on(self._clone.repo.files(tree))

    def test_files(self, tree: str, runner: Runner) -> list[str]:
        paths = self.paths_in(tree)
        return [path for path in paths if language_of(path) in runner.languages and may_hold_tests(path)]

    def launch(
        self,
        target: TreeToTest,
        wanted: Sequence[str] | None,
        bounds: ResourceBounds,
        without: Sequence[CaseResult] = (),
    ) -> SuiteLaunch:
        runner = self.runner_on(target.tree)
        if not runner:
            return SuiteLaunch(
                None, Report(), 0, "There, the command is not one plain call of a runner that cco knows."
            )
        selection = None
        if not runner.can_select:
            wanted = None
        elif wanted is not None:
            others = set(self.test_files(target.tree, runner)).difference(wanted)
            selection = Selection(wanted, sorted(others), without)
        elif without:
            selection = Selection((), (), without)
        try:
            self._put_in_place(target)
        except SetupFailed as error:
            return SuiteLaunch(wanted, Report(), 0, error.cause)
        self._supervisor.progress.stage("retest", f"{target.label}{_count_of_files(wanted)}")
        return self._start(runner, self._checkout(target.tree), selection, bounds)._replace(selection=wanted)

    def _put_in_place(self, target: TreeToTest) -> None:
        self._clone.files.check_out(target.tree)
        key = target.tree if self._clone.setup_builds_files else target.setup_key
        self._clone.make_ready(self._supervisor, self._logs / "setup.log", key)
        remove_tree(self._report_folder)
        self._report_folder.mkdir()
        self._build_folder.mkdir(exist_ok=True)

    def _checkout(self, tree: str) -> Checkout:
        return Checkout(
            self._clone.root,
            self._clone.git.work_tree,
            self.paths_in(tree),
            lambda path: self.declared_tests(tree).tests(path),
            self._clone.users_variables,
            self._report_folder,
            self._build_folder,
        )

    def _start(
        self, runner: Runner, checkout: Checkout, selection: Selection | None, bounds: ResourceBounds
    ) -> SuiteLaunch:
        log = self._logs / f"retest-{len(list(self._logs.glob('retest-*.log'))) + 1}.log"
        argv, variables = runner.invocation(checkout, selection)
        memory = MemoryWatch(bounds.memory_bytes)
        ended = self._supervisor.run(
            argv,
            bounds.seconds,
            log,
            log,
            env=variables,
            access=Access(writable=[self._report_folder, self._build_folder]),
            should_stop=memory.is_exceeded,
            interrupts_first=runner.can_leave_out_cases,
        )
        report, problem = Report(), ""
        try:
            report = runner.read(checkout, log)
        except NoReport as error:
            problem = str(error)
        if ended.status is None:
            problem = _why_stopped(memory, bounds)
        elif not problem and ended.status < 0:
            problem = "The runner was killed."
        if problem and ended.status is not None:
            problem += (
                f" The command ended with {status_text(ended.status)}.{_end_of_the_output(log, checkout)}"
            )
        return SuiteLaunch(None, report, ended.status, problem, ended.seconds, memory.peak_bytes)

    def _list_paths(self, tree: str) -> frozenset[str]:
        return frozenset(trial.paths_in(self._clone.repo, tree))

    def _read_tests(self, tree: str) -> OutlinedFiles:
        files = self._clone.repo.files(tree)
        return OutlinedFiles(Comparison(files, files, NO_EDITS).new_text)


def _count_of_files(wanted: Sequence[str] | None) -> str:
    if wanted is None:
        return ""
    return f" ({wanted[0]})" if len(wanted) == 1 else f" (up to {len(wanted):,} files)"


def _why_stopped(memory: MemoryWatch, bounds: ResourceBounds) -> str:
    if memory.peak_bytes > bounds.memory_bytes:
        return f"cco stopped the tests when they took more than {bounds.memory_bytes / GIBIBYTE:.1f} GiB of memory."
    return f"cco stopped the tests after {bounds.seconds:.0f} s."


def _end_of_the_output(log: Path, checkout: Checkout) -> str:
    output = " ".join(logs.tail(log, _SHOWN_OUTPUT_BYTES).split())
    return f" It last printed: {gist(output, checkout)}" if output else ""
