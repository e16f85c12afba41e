"""Read a forge's JSON field by field, so that what is not understood is an error and never a pass."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cco_action.errors import CcoError

T = TypeVar("T")
_FIX = (
    "Run the Action on pull_request_target, pull_request, issue_comment (of a pull request), "
    "workflow_run (after a review or a retest), merge_group or push."
)
_COMMIT_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
# git check-ref-format's rules; a name from a payload goes into a refspec.
_NOT_IN_A_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{")


def bad_event(cause: str) -> CcoError:
    return CcoError("bad_event", cause, _FIX)


def is_commit_id(value: object) -> bool:
    return isinstance(value, str) and bool(_COMMIT_ID.fullmatch(value))


class Payload(NamedTuple):
    """JSON from the forge: an event, or an answer of the API."""

    data: Any

    @classmethod
    def read(cls, path: str) -> "Payload":
        try:
            return cls(json.loads(Path(path).read_bytes()))
        except (OSError, ValueError, RecursionError) as error:
            raise bad_event(f"The event file {path} cannot be read: {error}.") from None

    def find(self, path: str) -> Any:
        """The value at a path such as "user.login", or None."""
        value = self.data
        for key in path.split("."):
            if not isinstance(value, dict):
                return None
            value = value.get(key)
        return value

    def get(self, path: str, kind: type[T]) -> T:
        """A value that must be there, and of this type."""
        value = self.find(path)
        if not isinstance(value, kind) or value == "":
            raise bad_event(f"The forge's data has no usable {path}.")
        return value

    def commit(self, path: str) -> str:
        oid = self.get(path, str)
        if not is_commit_id(oid):
            raise bad_event(f"In the forge's data, {path} is not a commit id.")
        return oid

    def time(self, path: str) -> datetime:
        try:
            return datetime.strptime(self.get(path, str), "%Y-%m-%dT%H:%M:%S%z")
        except ValueError:
            raise bad_event(f"In the forge's data, {path} is not a time.") from None

    def ref(self, path: str) -> str:
        name = self.get(path, str)
        if _NOT_IN_A_REF.search(name):
            raise bad_event(f"In the forge's data, {path} is not the name of a ref.")
        return name
