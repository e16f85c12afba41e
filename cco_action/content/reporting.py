"""Keeps findings short, and free of repeats."""

from collections.abc import Sequence

from cco_action.model.finding import Finding


def one_line(text: str, width: int) -> str:
    """The text on one evenly spaced line, no wider than `width`, dots included."""
    line = " ".join(text.split())
    if len(line) <= width:
        return line
    return line[: width - 3] + "..."


def start_of(text: str, length: int) -> str:
    """The first characters of the text, with dots after them if there was more."""
    if len(text) <= length:
        return text
    return text[:length] + "..."


def without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """Keeps the first of the findings that share a key."""
    by_key = {finding.key: finding for finding in reversed(findings)}
    return list(reversed(by_key.values()))
