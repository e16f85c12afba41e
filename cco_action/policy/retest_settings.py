"""The `tests` section of .cco.yaml."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.policy.document import Document
from cco_action.policy.patterns import Dialect, PatternList


class RetestSettings(NamedTuple):
    """Where the tests are, and how to run them."""

    commands: Sequence[str]
    report: Sequence[str]  # patterns of the JUnit XML files that an unknown runner writes
    files: PatternList  # more paths that belong to the tests

    @classmethod
    def of(cls, config: Document) -> "RetestSettings":
        commands = [command for command in config.get("tests", "command", default=()) if command.strip()]
        files = PatternList(config.patterns("tests", "files"), Dialect.DENY)
        return cls(commands, config.get("tests", "report", default=()), files)
