"""What the readers of reports share. The code under test could have written a report, so none is trusted."""

import json
import os
import posixpath
import re
import stat
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path

from cco_action.files import write_atomic
from cco_action.model.results import MAX_CASES, MAX_MESSAGE_LENGTH, CaseResult, Report
from cco_action.retest.runners.base import Checkout, NoReport

MAX_REPORT_BYTES = 128 * 2**20
MAX_REPORT_PARTS = 10 * MAX_CASES  # lines or elements, each of which takes time however short it is

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_STACK_FRAME = re.compile(r"at .*(:\d+\)?|<anonymous>\)?)$")
_LEGEND = re.compile(r"[-+] (expected|actual|received)\b( +[-+] +\w+)?$", re.IGNORECASE)
_VALUE_MARKS = ("Expected", "Received", "expected:", "actual :", "left:", "right:", "- ", "+ ")
_SEARCHED_LENGTH = 20_000


def place_helper(name: str, folder: Path) -> Path:
    """Copies a file of `reporters/` to where the sandbox shows it."""
    write_atomic(folder / name, (resources.files(__package__) / "reporters" / name).read_bytes(), 0o755)
    return folder / name


def report_bytes(path: Path) -> bytes:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise NoReport("The report is not a plain file.")
            if status.st_size > MAX_REPORT_BYTES:
                raise too_large()
            return file.read(status.st_size)
    except FileNotFoundError:
        raise NoReport("The command wrote no report.") from None
    except (OSError, ValueError):
        raise NoReport("The report is not a plain file that can be read.") from None


def report_lines(path: Path) -> list[str]:
    data = report_bytes(path)
    if data.count(b"\n") > MAX_REPORT_PARTS:
        raise too_large()
    return data.decode("utf-8", "replace").split("\n")


def tree_text(path: str, checkout: Checkout) -> str:
    """A file of the tree. Empty if the tests left anything else in its place."""
    try:
        return report_bytes(checkout.files / path).decode("utf-8", "replace")
    except NoReport:
        return ""


def too_large() -> NoReport:
    return NoReport(
        f"The report is too large: cco reads up to {MAX_REPORT_BYTES // 2**20} MB and {MAX_CASES:,} results."
    )


def finished_report(cases: Sequence[CaseResult], unloaded: Mapping[str, str]) -> Report:
    if len(cases) + len(unloaded) > MAX_CASES:
        raise too_large()
    return Report(cases, unloaded)


def json_object(line: str) -> dict[str, object]:
    """The JSON object on a line. Empty if the line is something else."""
    try:
        value = json.loads(line) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def text_at(value: object, *keys: str) -> str:
    """The text under these nested keys. Empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return as_text(value)


def as_text(value: object) -> str:
    """A JSON value as text, without half surrogate pairs, which could not be printed or saved."""
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else ""


def from_root(path: str, checkout: Checkout) -> str:
    """A reported path, from the root of the tree. Empty for one outside the tree."""
    whole = posixpath.normpath(posixpath.join(checkout.root, path))
    for root in (f"{checkout.root}/", f"{checkout.files}/"):
        if whole.startswith(root):
            return whole.removeprefix(root)
    real_root = f"{os.path.realpath(checkout.root)}/"
    return whole.removeprefix(real_root) if whole.startswith(real_root) else ""


def gist(failure: str, checkout: Checkout) -> str:
    """What a reviewer needs of a failure: its first line, and the first expected and actual value."""
    text = _COLOUR.sub("", failure[:_SEARCHED_LENGTH]).replace(f"{checkout.root}/", "")
    lines = [" ".join(line[:MAX_MESSAGE_LENGTH].split()) for line in text.splitlines()]
    lines = [line for line in lines if line and not _STACK_FRAME.match(line) and not _LEGEND.match(line)]
    if not lines:
        return ""
    first, *rest = lines
    values: dict[str, str] = {}
    for line in rest:
        for mark in _VALUE_MARKS:
            if line.startswith(mark):
                values.setdefault(mark, line)
    details = list(values.values())[:2]
    if not details and first.endswith(":"):
        details = rest[:1]
    return " ".join([first, *details])[:MAX_MESSAGE_LENGTH]
