"""Which commands run the tests, and which runner each one is."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.content.retest.sides import files_named_by
from cco_action.errors import CcoError
from cco_action.execution.commands import split
from cco_action.model.tree import FileTree
from cco_action.retest.runners.base import Runner
from cco_action.retest.runners.calls import calls_in
from cco_action.retest.runners.known import runner_for


class SuiteCommand(NamedTuple):
    """A command that runs a test suite, as the policy or the user wrote it."""

    text: str
    report: Sequence[str] = ()  # for a runner that cco does not know

    def runner_on(self, files: FileTree) -> Runner | None:
        """The runner that it starts on this tree, if known. What `npm test` starts depends on the tree."""
        return runner_for(self.text, files.read) or runner_for(self.text, files.read, self.report)

    def named_files(self, files: FileTree) -> set[str]:
        """The scripts and settings that it may name, also through a script of package.json."""
        words = split(self.text)
        for call in calls_in(self.text, files.read):
            words += [*call.start, *call.arguments]
        return files_named_by(words)

    def require_runner(self, *trees: FileTree) -> None:
        if not any(map(self.runner_on, trees)):
            raise CcoError(
                "usage",
                f"cco does not know how to get a report from '{self.text}', and tests.report is not set.",
                "Call pytest, jest, vitest, mocha, node --test, go test or cargo test in tests.command or --command. "
                "For any other runner, name the JUnit XML that it writes in tests.report or --report.",
            )


def require_commands(texts: Sequence[str], report: Sequence[str]) -> list[SuiteCommand]:
    if not texts:
        raise CcoError(
            "usage",
            "cco does not know how to run the tests: tests.command is not set.",
            "Give --command, or set tests.command in .cco.yaml on the default branch.",
        )
    for text in texts:
        split(text)
    return [SuiteCommand(text.strip(), report) for text in dict.fromkeys(texts)]
