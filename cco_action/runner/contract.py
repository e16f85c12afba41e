"""What an agent is asked to do, and within which limits."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Position
from cco_action.errors import CcoError, InvalidFile
from cco_action.policy import names
from cco_action.policy.agents import UNNAMED
from cco_action.policy.document import Document
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, PatternList
from cco_action.policy.reader import read_document
from cco_action.rules.context import Scope

# The findings on what a change does to the checks. Only these can be accepted for a run.
ACCEPTABLE_KINDS = (
    "test_removed",
    "test_skipped",
    "assertion_weakened",
    "check_weakened",
    "suppression_added",
    "dependency_added",
)


class Contract(NamedTuple):
    goal: str
    scope: Scope
    verify_commands: Sequence[str]
    lifted: frozenset[str] = (
        frozenset()
    )  # a human gate does not apply to a path that the contract names exactly
    file: str | None = None  # None when it comes from a task
    missing_outputs: Callable[[], list[str]] = list  # a task's outputs that do not exist now
    accepted: frozenset[str] = frozenset()  # kinds of finding that only warn in this run
    warnings: Sequence[str] = ()  # about a task, from before the agent starts


class Limits(NamedTuple):
    """All that an agent's work is judged against."""

    policy: Policy
    contract: Contract
    position: Position  # where HEAD stands in relation to the default branch
    agent: str = UNNAMED  # whose entry in the policy's limits applies


def read_contract(file: str) -> Contract:
    document = _read_document(file)
    allowed = PatternList(document.patterns("allowed_files"), Dialect.ALLOW)
    forbidden = PatternList(document.patterns("forbidden_files"), Dialect.DENY)
    if not document.get("goal").strip():
        raise _invalid(f"{file}: goal is blank.", "Say what the agent is to do.")
    if all(text.startswith("!") for text in allowed.texts):
        fix = "List at least one path that the agent may change."
        raise _invalid(f"{file}: allowed_files allows nothing.", fix)
    return Contract(
        goal=document.get("goal"),
        scope=Scope(allowed_files=allowed, forbidden_files=forbidden),
        verify_commands=document.get("verify_commands", default=()),
        lifted=frozenset(text.removeprefix("./").removeprefix("/") for text in allowed.texts),
        file=os.path.realpath(file),
    )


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
