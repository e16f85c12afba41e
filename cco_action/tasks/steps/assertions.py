"""The claims that artifact-assert can make about a file, and how each is checked.

A check returns None if the claim holds. Else it returns words that follow the file's name.
"""

import json
import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.errors import UsageError
from cco_action.tasks.project import Project
from cco_action.tasks.steps.html_resources import outside_resources
from cco_action.text import file_text

_NOT_CHANGED = "has not changed"
_MAX_ADDRESS_LENGTH = 80


class FileAssertion(NamedTuple):
    """A claim about one file. The field names are keys in the ledger of effects."""

    kind: str
    path: str
    expect: str = ""
    before_sha: str = ""
    json_key: str = ""

    @property
    def subject(self) -> tuple[str, ...]:
        """What it is about. A later assertion with the same subject takes the place of an earlier one."""
        if self.kind == "file_contains":  # a file can contain many texts, but has only one hash
            return self.kind, self.path, self.json_key, self.expect
        return self.kind, self.path, self.json_key


def _check_nothing_more(assertion: FileAssertion, content: bytes) -> str | None:
    return None


def _check_nonempty(assertion: FileAssertion, content: bytes) -> str | None:
    if not content:
        return "is empty"
    return None


def _check_contains(assertion: FileAssertion, content: bytes) -> str | None:
    text = file_text(content, "replace")
    if assertion.expect in text or assertion.expect in text.replace("\r\n", "\n"):
        return None
    return "does not hold the expected text"


def _check_sha256(assertion: FileAssertion, content: bytes) -> str | None:
    digest = sha256(content).hexdigest()
    if digest != assertion.expect.strip().lower():
        return f"has the SHA-256 {digest}"
    return None


def _check_changed(assertion: FileAssertion, content: bytes) -> str | None:
    if sha256(content).hexdigest() == assertion.before_sha.strip().lower():
        return _NOT_CHANGED
    return None


def _check_json_key(assertion: FileAssertion, content: bytes) -> str | None:
    try:
        value = _value_at(json.loads(file_text(content, "replace")), assertion.json_key)
    except (ValueError, LookupError, TypeError, RecursionError):
        return f"is not JSON with the key {assertion.json_key}"
    if assertion.expect in (str(value), json.dumps(value, ensure_ascii=False)):
        return None
    # The value found is not named: a failure is recorded too, and the file may hold secrets.
    return f"has another value at {assertion.json_key}"


def _value_at(value: Any, dotted_key: str) -> Any:
    for part in dotted_key.split("."):
        if isinstance(value, list):
            value = value[int(part)]
        else:
            value = value[part]
    return value


def _check_self_contained(assertion: FileAssertion, content: bytes) -> str | None:
    addresses = outside_resources(file_text(content, "replace"))
    if addresses:
        return f"loads {addresses[0][:_MAX_ADDRESS_LENGTH]}"
    return None


class AssertionKind(NamedTuple):
    """How one kind of claim is checked, and the options that it needs."""

    check_content: Callable[[FileAssertion, bytes], str | None]
    required_options: tuple[str, ...] = ()


KINDS = {
    "file_exists": AssertionKind(_check_nothing_more),
    "file_nonempty": AssertionKind(_check_nonempty),
    "file_contains": AssertionKind(_check_contains, ("expect",)),
    "file_sha256": AssertionKind(_check_sha256, ("expect",)),
    "file_changed": AssertionKind(_check_changed, ("before_sha",)),
    "json_key_equals": AssertionKind(_check_json_key, ("json_key", "expect")),
    "html_self_contained": AssertionKind(_check_self_contained),
}


def require_options(assertion: FileAssertion) -> None:
    for option in KINDS[assertion.kind].required_options:
        if not getattr(assertion, option):
            flag = "--" + option.replace("_", "-")
            raise UsageError(f"The kind {assertion.kind} needs {flag}.", "Add that option.")


def check_on_disk(assertion: FileAssertion, project: Project, start_commit: str | None) -> str | None:
    """Check a claim against the work tree. `start_commit` is the commit at which the run began."""
    file = Path(os.path.realpath(project.root / assertion.path))
    if not file.is_relative_to(project.root):
        return "is outside the work tree"
    if assertion.kind == "file_exists":  # a folder will do
        return None if file.exists() else "does not exist"
    if not file.is_file():
        return "is not a file"
    # --before-sha is only the caller's word; git knows what the file was.
    if assertion.kind == "file_changed" and _is_same_as_in(start_commit, project, file):
        return _NOT_CHANGED
    return KINDS[assertion.kind].check_content(assertion, file.read_bytes())


def _is_same_as_in(commit: str | None, project: Project, file: Path) -> bool:
    if not commit:
        return False
    repo = project.repo
    old = repo.files(repo.commit(commit)).entry(file.relative_to(project.root).as_posix())
    return old is not None and old.oid == repo.git.text("hash-object", "--", str(file))
