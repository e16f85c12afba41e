"""The checks that artifact-assert can make of a file."""

import json
import os
import re
from hashlib import sha256
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.errors import UsageError
from cco_action.tasks.project import Project

# Each kind, with the options that it needs.
KINDS = {
    "file_exists": (),
    "file_nonempty": (),
    "file_contains": ("expect",),
    "file_sha256": ("expect",),
    "file_changed": ("before_sha",),
    "json_key_equals": ("json_key", "expect"),
    "html_self_contained": (),
}


class Assertion(NamedTuple):
    kind: str
    path: str
    expect: str = ""
    before_sha: str = ""
    json_key: str = ""

    def require_options(self) -> None:
        for option in KINDS[self.kind]:
            if not getattr(self, option):
                raise UsageError(
                    f"The kind {self.kind} needs --{option.replace('_', '-')}.", "Add that option."
                )

    @property
    def subject(self) -> tuple[str, ...]:
        """A later assertion with the same subject takes the place of an earlier one."""
        return self.kind, self.path, self.json_key, self.expect if self.kind == "file_contains" else ""

    def problem(self, project: Project, start: str | None) -> str | None:
        """Why it does not hold now. `start` is the commit at which the run began."""
        file = Path(os.path.realpath(project.root / self.path))
        if not file.is_relative_to(project.root):
            return "is outside the work tree"
        if self.kind == "file_exists":
            return None if file.exists() else "does not exist"
        if not file.is_file():
            return "is not a file"
        data = file.read_bytes()
        text, digest = data.decode(json.detect_encoding(data), "replace"), sha256(data).hexdigest()
        match self.kind:
            case "file_nonempty":
                return None if data else "is empty"
            case "file_contains":
                is_there = self.expect in text or self.expect in text.replace("\r\n", "\n")
                return None if is_there else "does not hold the expected text"
            case "file_sha256":
                return None if digest == self.expect.strip().lower() else f"has the SHA-256 {digest}"
            case "file_changed":
                is_same = digest == self.before_sha.strip().lower() or _is_as_at(project, start, file)
                return "has not changed" if is_same else None
            case "json_key_equals":
                return _json_problem(text, self.json_key, self.expect)
            case _:
                return _html_problem(text)


def _is_as_at(project: Project, commit: str | None, file: Path) -> bool:
    """--before-sha is only the caller's word; git knows what the file was."""
    repo = project.repo
    old = repo.files(commit and repo.commit(commit)).entry(file.relative_to(project.root).as_posix())
    return bool(old and old.oid == repo.git.text("hash-object", "--", str(file)))


def _json_problem(text: str, key: str, expect: str) -> str | None:
    try:
        value: Any = json.loads(text)
        for part in key.split("."):
            value = value[int(part)] if isinstance(value, list) else value[part]
    except (ValueError, LookupError, TypeError, RecursionError):
        return f"is not JSON with the key {key}"
    # The value found is not named: a failure is recorded too, and the file may hold secrets.
    is_equal = expect in (str(value), json.dumps(value, ensure_ascii=False))
    return None if is_equal else f"has another value at {key}"


class _Resources(HTMLParser):
    """What a page loads. A link that a reader may click is not one."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        loading = (
            "src",
            "srcset",
            "poster",
            "data",
            *(("href", "xlink:href") if tag in ("link", "image", "use") else ()),
        )
        self.found += [value for name, value in attrs if value and name in loading]
        self._read_css(dict(attrs).get("style") or "")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            self._read_css(data)

    def _read_css(self, css: str) -> None:
        self.found += re.findall(r"""(?:url\(\s*["']?|@import\s*["'])([^"')\s]+)""", css, re.IGNORECASE)


def _html_problem(text: str) -> str | None:
    page = _Resources()
    page.feed(text)
    outside = [name for name in page.found if not name.strip().lower().startswith(("data:", "#", "about:"))]
    return f"loads {outside[0][:80]}" if outside else None
