"""Reads the lock files in requirements/."""

import re
from pathlib import Path

from packaging.requirements import Requirement

CHECKOUT = Path(__file__).resolve().parents[2]


def locked(name):
    """The requirements of a lock file that apply to this Python."""
    lines = re.findall(r"^(\w.*) \\$", (CHECKOUT / "requirements" / name).read_text(), re.MULTILINE)
    return [r for r in map(Requirement, lines) if not r.marker or r.marker.evaluate()]
