"""Event payloads, checked field by field: a payload that is not understood is never a pass."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cco_action.errors import CcoError

T = TypeVar("T")
_FIX = "Run the Action on pull_request_target, pull_request, issue_comment (of a pull request), merge_group or push."
# git check-ref-format's rules; a name from a payload goes into a refspec.
_NOT_IN_A_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{")


def bad_event(cause: str) -> CcoError:
    return CcoError("bad_event", cause, _FIX)


class Payload(NamedTuple):
    data: Any

    @classmethod
    def read(cls, path: str) -> "Payload":
        try:
            return cls(json.loads(Path(path).read_bytes()))
        except (OSError, ValueError, RecursionError) as error:
            raise bad_event(f"The event file {path} cannot be read: {error}.") from None

    def find(self, path: str) -> Any:
        value = self.data
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def get(self, path: str, kind: type[T]) -> T:
        value = self.find(path)
        if not isinstance(value, kind) or value == "":
            raise bad_event(f"GitHub's data has no usable {path}.")
        return value

    def commit(self, path: str) -> str:
        if not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", self.get(path, str)):
            raise bad_event(f"In GitHub's data, {path} is not a commit id.")
        return self.get(path, str)

    def ref(self, path: str) -> str:
        if _NOT_IN_A_REF.search(self.get(path, str)):
            raise bad_event(f"In GitHub's data, {path} is not the name of a ref.")
        return self.get(path, str)


class PullRequest(NamedTuple):
    number: int
    author: str
    branch: str
    head: str
    base_branch: str
    base_commit: str | None = None  # in a merge queue; else the base branch's tip counts

    @classmethod
    def of(cls, payload: Payload, at: str = "") -> "PullRequest":
        return cls(
            payload.get(f"{at}number", int),
            payload.get(f"{at}user.login", str),
            payload.get(f"{at}head.ref", str),
            payload.commit(f"{at}head.sha"),
            payload.ref(f"{at}base.ref"),
        )
