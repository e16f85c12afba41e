"""What an agent is asked to do, and within which limits."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cco_action.errors import CcoError, InvalidFile
from cco_action.policy import names
from cco_action.policy.patterns import Dialect, PatternList
from cco_action.policy.reader import read_document
from cco_action.rules.context import Scope


class Contract(NamedTuple):
    goal: str
    scope: Scope
    verify_commands: Sequence[str]
    lifted: frozenset[str] = frozenset()  # human-gated paths that the person who wrote it named exactly
    file: str | None = None
    missing_outputs: Callable[[], list[str]] = list


def read_contract(file: str) -> Contract:
    try:
        with open(file, "rb") as stream:
            document = read_document(file, stream.read(names.MAX_FILE_BYTES + 1), "contract")
    except OSError as error:
        fix = "Name a YAML file with a goal and allowed_files."
        raise CcoError(
            "contract_invalid", f"The contract {file} cannot be read: {error.strerror}.", fix
        ) from None
    except InvalidFile as error:
        raise CcoError("contract_invalid", error.cause, error.fix) from None
    allowed = PatternList(document.patterns("allowed_files"), Dialect.ALLOW)
    if not document.get("goal").strip():
        raise CcoError("contract_invalid", f"{file}: goal is blank.", "Say what the agent is to do.")
    if all(text.startswith("!") for text in allowed.texts):
        fix = "List at least one path that the agent may change."
        raise CcoError("contract_invalid", f"{file}: allowed_files allows nothing.", fix)
    return Contract(
        document.get("goal"),
        Scope(
            allowed_files=allowed,
            forbidden_files=PatternList(document.patterns("forbidden_files"), Dialect.DENY),
        ),
        document.get("verify_commands", default=()),
        frozenset(text.removeprefix("./").removeprefix("/") for text in allowed.texts),
        os.path.realpath(file),
    )
