"""What an agent is asked to do, and within which limits."""

import json
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cco_action.engine.collect.ancestry import Position
from cco_action.errors import CcoError, InvalidFile
from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.policy.agents import UNNAMED
from cco_action.policy.document import Document
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.reader import read_document
from cco_action.rules.context import Scope
from cco_action.runner.retesting import RetestCommands
from cco_action.text import encode


class Contract(NamedTuple):
    """A run's goal, the files that it may change, and the commands that must pass afterwards."""

    goal: str
    scope: Scope
    verify_commands: Sequence[str]
    lifted: frozenset[str] = frozenset()  # paths that it names exactly; no human gate applies to them
    file: str | None = None  # None when it comes from a task
    missing_outputs: Callable[[], list[str]] = list  # a task's outputs that do not exist now
    accepted: frozenset[str] = frozenset()  # kinds of finding that only warn in this run
    warnings: Sequence[str] = ()  # about a task, from before the agent starts
    typed_commands: frozenset[str] = frozenset()  # the user typed these, so they need no allowlist entry
    timeout_seconds: float | None = None  # in place of the policy's
    commits_task: bool = False  # --commit
    further_goals: Sequence[str] = ()  # what retries have added to the goal, the oldest first
    earlier_failure: str = ""  # for a retry: why the work that it starts from was rejected

    def is_stopped_by(self, finding: Finding) -> bool:
        """Whether a finding rejects the work. Any other only warns in this run."""
        return finding.severity == "error" and finding.kind not in self.accepted

    def as_json(self) -> dict[str, Any]:
        """All that `cco runs retry` needs to ask for the same again."""
        return {
            "task_id": self.scope.task.id if self.scope.task else None,
            "file": self.file,
            "commits_task": self.commits_task,
            "allowed_files": _texts(self.scope.allowed_files),
            "forbidden_files": _texts(self.scope.forbidden_files),
            "verify_commands": list(self.verify_commands),
            "typed_commands": sorted(self.typed_commands),
            "accepted": sorted(self.accepted),
            "further_goals": list(self.further_goals),
            "timeout_seconds": self.timeout_seconds,
        }


class Limits(NamedTuple):
    """All that an agent's work is judged against."""

    policy: Policy
    contract: Contract
    position: Position  # where HEAD stands in relation to the default branch
    agent: str = UNNAMED  # whose entry in the policy's limits applies
    tests: RetestCommands = RetestCommands()

    @property
    def commands(self) -> list[str]:
        """The verify and test commands that cco runs on the work."""
        return [*self.contract.verify_commands, *(command.text for command in self.tests.commands)]


def read_contract(file: str) -> Contract:
    document = _read_document(file)
    if not document.get("goal").strip():
        raise _invalid(f"{file}: goal is blank.", "Say what the agent is to do.")
    if all(text.startswith("!") for text in document.get("allowed_files", default=())):
        fix = "List at least one path that the agent may change."
        raise _invalid(f"{file}: allowed_files allows nothing.", fix)
    contract = _contract(
        document.get("goal"), document.patterns("allowed_files"), document.patterns("forbidden_files")
    )
    commands = document.get("verify_commands", default=())
    return contract._replace(verify_commands=commands, file=os.path.realpath(file))


def typed_contract(goal: str, allow: Sequence[str], forbid: Sequence[str], verify: Sequence[str]) -> Contract:
    """The contract that --goal, --allow, --forbid and --verify stand in for."""
    if all(text.startswith("!") for text in allow):
        raise _invalid("The run may change nothing.", "Give --allow with a path that the agent may change.")
    contract = _contract(goal, _typed_patterns("--allow", allow), _typed_patterns("--forbid", forbid))
    return contract._replace(verify_commands=verify, typed_commands=frozenset(verify))


def _typed_patterns(option: str, texts: Sequence[str]) -> list[Pattern]:
    """Parse an option's patterns with the reader of contract files, so that both accept the same ones."""
    if not texts:
        return []
    data = encode(json.dumps({"goal": option, "allowed_files": list(texts)}, ensure_ascii=False))
    try:
        document = read_document(option, data, "contract")
    except InvalidFile as error:
        raise _invalid(f"{option}: {error.problem}", error.fix) from None
    return [Pattern(text, option) for text in document.get("allowed_files")]


def _contract(goal: str, allowed_files: list[Pattern], forbidden_files: list[Pattern]) -> Contract:
    allowed = PatternList(allowed_files, Dialect.ALLOW)
    forbidden = PatternList(forbidden_files, Dialect.DENY)
    return Contract(
        goal=goal,
        scope=Scope(allowed_files=allowed, forbidden_files=forbidden),
        verify_commands=(),
        lifted=frozenset(text.removeprefix("./").removeprefix("/") for text in allowed.texts),
    )


def _texts(patterns: PatternList | None) -> list[str]:
    if patterns is None:
        return []
    return list(patterns.texts)


def _read_document(file: str) -> Document:
    try:
        with open(file, "rb") as stream:
            return read_document(file, stream.read(names.MAX_FILE_BYTES + 1), "contract")
    except OSError as error:
        fix = "Name a YAML file with a goal and allowed_files."
        raise _invalid(f"The contract {file} cannot be read: {error.strerror}.", fix) from None
    except InvalidFile as error:
        raise _invalid(error.cause, error.fix) from None


def _invalid(cause: str, fix: str) -> CcoError:
    return CcoError("contract_invalid", cause, fix)
