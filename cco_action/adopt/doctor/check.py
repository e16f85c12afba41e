"""One line of doctor's answer."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cco_action.text import file_text

AGENT_WORK = "agent_work"
TEST_LANGUAGES = "test_languages"


class Check(NamedTuple):
    status: str  # ok, warn or fail
    label: str
    detail: str
    fix: str | None = None

    def fails(self, strict: bool) -> bool:
        # These warnings are about what policy version 2 adds, and an upgrade of cco must not fail what passed.
        if strict and self.status == "warn":
            return self.label not in (AGENT_WORK, TEST_LANGUAGES)
        return self.status == "fail"


def ok(label: str, detail: str) -> Check:
    return Check("ok", label, detail)


def warning(label: str, detail: str, fix: str) -> Check:
    return Check("warn", label, detail, fix)


def failure(label: str, detail: str, fix: str) -> Check:
    return Check("fail", label, detail, fix)


def problems_or_ok(problems: Iterable[Check], label: str, detail: str) -> list[Check]:
    """The problems, or one passed check if there are none."""
    return list(problems) or [ok(label, detail)]


def text_of(file: Path) -> str:
    """For searching in. A file that is missing has no text."""
    if not file.is_file():
        return ""
    return file_text(file.read_bytes(), errors="replace")
