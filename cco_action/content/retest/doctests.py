"""Doctests: the examples in a document or a docstring that a runner may check."""

import re

from cco_action.content.comparison import Comparison, TooLarge
from cco_action.content.sources import language_of

# From a prompt to the next empty line.
_EXAMPLE = re.compile(r"^[ \t]*>>> .*(?:\n[ \t]*\S.*)*", re.MULTILINE)
_DOCUMENT = re.compile(r"\.(md|rst|txt|doctest)$")


def edits_examples_in_a_document(comparison: Comparison, path: str) -> bool:
    """Whether a document had examples, and now has others. An added one counts, since they all share their names."""
    if not _DOCUMENT.search(path):
        return False
    old, new = _examples(comparison, path)
    return bool(old) and old != new


def edits_examples_in_the_code(comparison: Comparison, path: str) -> bool:
    if language_of(path) != "python":
        return False
    old, new = _examples(comparison, path)
    return not set(old) <= set(new)


def _examples(comparison: Comparison, path: str) -> tuple[list[str], list[str]]:
    try:
        old, new = comparison.old_text(path), comparison.new_text(path)
    except TooLarge:
        return [], []
    return _EXAMPLE.findall(old or ""), _EXAMPLE.findall(new or "")
