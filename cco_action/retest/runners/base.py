"""What cco needs to know of a test runner: how to ask it for a report, and how to read that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from cco_action.content.inventory.declarations import Declaration
from cco_action.model.results import CaseResult, Report

INTERRUPTED = "it was interrupted"  # the message of a case that was running then

# What identifies a case in every report: its test, and its row of that test.
key_of_test = attrgetter("path", "scope", "name")
key_of_row = attrgetter("path", "scope", "name", "row")


class Checkout(NamedTuple):
    """The tree that a command is about to run on."""

    root: Path  # where the command sees it, and so what the paths in a report start with
    files: Path  # where cco finds the same files
    paths: Collection[str]  # every tracked file, from the root
    tests_in: Callable[[str], Sequence[Declaration]]  # what reading finds in a file
    variables: Mapping[str, str]  # the user's environment, for a runner that must add to a variable
    report_folder: Path  # empty, outside the tree, and writable at the same path in the sandbox
    build_folder: Path  # the same, but it lasts from run to run, for a compiler's cache


class Selection(NamedTuple):
    """A part of the suite. Running more than this does no harm, but never more than the plain command would."""

    wanted: Sequence[str]  # test files
    others: Sequence[str]  # all the tree's other test files in this runner's languages
    without: Sequence[CaseResult] = ()  # cases to leave out, for a runner with `can_leave_out_cases`


class Invocation(NamedTuple):
    """A command line, and the variables that it needs on top of the user's."""

    argv: Sequence[str]
    variables: Mapping[str, str] = {}


class NoReport(Exception):
    """The report is missing, cut short, malformed or too large. The message is a sentence that says which."""


class Runner(ABC):
    """Adapts one test command so that it writes a report, and reads that report."""

    languages: Collection[str] = ()  # of its test files
    can_select = True  # else every run is of the whole suite
    can_leave_out_cases = False  # and when it is interrupted, it still writes its report

    @abstractmethod
    def invocation(self, checkout: Checkout, selection: Selection | None) -> Invocation:
        """The command with a report asked for and fail-fast turned off. It removes any stale report."""

    @abstractmethod
    def read(self, checkout: Checkout, stdout: Path) -> Report:
        """Read the report. `stdout` holds all that the command printed, on both streams. Raises NoReport."""
