"""Keeps findings short, and free of repeats."""

from collections.abc import Sequence

from cco_action.model.finding import Finding


def one_line(text: str, width: int) -> str:
    """With even spacing, and no wider than this, dots included."""
    line = " ".join(text.split())
    if len(line) <= width:
        return line
    return line[: width - 3] + "..."


def start_of(text: str, length: int) -> str:
    """As it is written, with dots after it if there was more."""
    if len(text) <= length:
        return text
    return text[:length] + "..."


def without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """Of those that share a key, the first."""
    by_key = {finding.key: finding for finding in reversed(findings)}
    return list(reversed(by_key.values()))
