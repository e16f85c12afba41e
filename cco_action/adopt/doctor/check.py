"""One line of doctor's answer."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cco_action.text import file_text


class Check(NamedTuple):
    """One thing that doctor looked at, with the fix if it is amiss."""

    status: str  # ok, warn or fail
    label: str
    detail: str
    fix: str | None = None

    def fails(self, strict: bool) -> bool:
        return self.status == "fail" or (strict and self.status == "warn")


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
