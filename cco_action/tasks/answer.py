"""What a task command says."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Failure(NamedTuple):
    label: str
    detail: str
    fix: str


class Answer(NamedTuple):
    fields: dict[str, Any]
    next: str | None = None  # the command or step that follows
    ok: bool = True
    marker: str | None = None  # a line that scripts look for


def checked(failures: Sequence[Failure], next_step: str | None, **fields: Any) -> Answer:
    errors = [failure._asdict() for failure in failures]
    status = "failed" if failures else "passed"
    return Answer(
        {"status": status, **fields, "errors": errors},
        failures[0].fix if failures else next_step,
        not failures,
    )
