"""unclassified_path: with a controlled list, the write policy has to know every path."""

from collections.abc import Iterator

from cco_action.rules.context import Case, Hit
from cco_action.rules.scope import outside


def check(case: Case) -> Iterator[Hit]:
    if case.policy.controlled:
        message = "This path is not in the write policy's controlled list."
        yield from outside(case, "unclassified_path", case.policy.controlled, message)
