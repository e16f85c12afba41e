"""Which runner a test command is."""

from collections.abc import Sequence

from cco_action.execution.commands import split
from cco_action.retest.runners.base import Runner
from cco_action.retest.runners.calls import CalledRunner, ReadTreeFile, calls_in
from cco_action.retest.runners.cargo import CargoTest
from cco_action.retest.runners.go import GoTest
from cco_action.retest.runners.jest import Jest
from cco_action.retest.runners.junit import JUnit
from cco_action.retest.runners.mocha import Mocha
from cco_action.retest.runners.node import NodeRunner
from cco_action.retest.runners.pytest import Pytest
from cco_action.retest.runners.vitest import Vitest

_BY_PROGRAM: dict[str, type[CalledRunner]] = {
    "pytest": Pytest,
    "jest": Jest,
    "vitest": Vitest,
    "mocha": Mocha,
    "node": NodeRunner,
    "tsx": NodeRunner,
    "go": GoTest,
    "cargo": CargoTest,
}


def runner_for(command: str, read: ReadTreeFile, report: Sequence[str] = ()) -> Runner | None:
    """The runner that a command starts, or None if cco does not know it.

    `read` gives a file of the tree that the command will run on, and `report` is the policy's `tests.report`.
    """
    if report:
        return JUnit(split(command), report)
    for call in calls_in(command, read):
        runner = _BY_PROGRAM.get(call.program)
        if runner and runner.runs_tests(call):
            return runner(call)
    return None
