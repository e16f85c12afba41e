"""Whether a `catch` keeps a failed assertion from the runner."""

import re

from cco_action.content.inventory.code import Code, names
from cco_action.content.inventory.nodes import Syntax
from cco_action.content.syntax import Node, parts_of

# A handler with one of these can still fail the test. What it stores is checked later.
_HANDLES_A_FAILURE = re.compile(
    r"(?i)throw|raise|assert\w*|expect\w*|fail|flunk|reject|append|push|add|done|="
)


def swallows(syntax: Syntax, handler: Node) -> bool:
    kinds = caught(syntax, handler)
    catches = is_failure(syntax, kinds) if kinds else syntax.language.catches_all_by_default
    return catches and all(ignores_failures(syntax, each) for each in parts_of(handler) if _is_body(each))


def caught(syntax: Syntax, handler: Node) -> Code:
    head = (each for each in parts_of(handler) if not _is_body(each) and each.type != "exception_variable")
    return tuple(token for each in head for token in syntax.code(each))


def is_failure(syntax: Syntax, kinds: Code) -> bool:
    """Whether a failed assertion is one of these exceptions."""
    return any(syntax.matches(syntax.language.failures, kind) for kind in names(kinds))


def ignores_failures(syntax: Syntax, body: Node) -> bool:
    return not any(map(_HANDLES_A_FAILURE.fullmatch, syntax.code(body)))


def _is_body(part: Node) -> bool:
    return part.type.endswith(("block", "then"))
