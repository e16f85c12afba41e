"""What a pattern may look like, and the expansion of its braces."""

import re
from itertools import pairwise

MAX_LENGTH = 1024
MAX_EXPANSIONS = 1024
ANY_DEPTH = "**"


class BadPattern(ValueError):
    """A pattern that cannot be read. Its text completes the sentence "The pattern ..."."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem)
        self.fix = fix


def is_wild(text: str) -> bool:
    return "*" in text or "?" in text


def longest_fixed_text(pattern: str) -> str:
    """Text that every matching path holds. Empty for a pattern with braces or a character class."""
    if "{" in pattern or "[" in pattern:
        return ""
    pieces = pattern.replace("*", "/").replace("?", "/").split("/")
    return max(pieces, key=len).strip(".")  # a segment that is only a dot matches nothing of a path


def alternatives(pattern: str) -> list[str]:
    """Check a pattern, and return it without its `!`, once for each choice of its braces."""
    body = pattern.removeprefix("!")
    if not body:
        raise BadPattern("is empty", "Write a path such as docs/, or remove the entry.")
    if len(body) > MAX_LENGTH:
        raise BadPattern(f"is longer than {MAX_LENGTH} characters", "Shorten it, or split it into several.")
    if "\\" in body:
        raise BadPattern("has a backslash", "Separate folders with / on every system.")
    if "\0" in body or "\n" in body:
        raise BadPattern("has a line break or NUL", "Put each pattern in a list item of its own.")
    expanded = _expand_braces(body)
    if ".." in body and any(".." in each.split("/") for each in expanded):
        raise BadPattern("has a .. segment", "Write the path from the repository's root, without '..'.")
    return expanded


def _expand_braces(body: str) -> list[str]:
    if "{" not in body:
        return [body]
    expanded: list[str] = []
    pending = [body]
    while pending:
        text = pending.pop()
        marks = _first_group(text)
        if marks:
            before, after = text[: marks[0]], text[marks[-1] + 1 :]
            choices = [text[start + 1 : end] for start, end in pairwise(marks)]
            pending += [before + choice + after for choice in reversed(choices)]
        else:
            expanded.append(text)
        if len(expanded) + len(pending) > MAX_EXPANSIONS:
            raise BadPattern(f"expands to more than {MAX_EXPANSIONS} patterns", "Use * or fewer braces.")
    return expanded


def _first_group(text: str) -> list[int]:
    """The positions of the braces and commas of the first `{a,b}`. Braces with no comma are plain text."""
    open_groups: list[list[int]] = []
    closed_groups: list[list[int]] = []
    for mark in re.finditer("[{},]", text):
        if mark[0] == "{":
            open_groups.append([])
        if not open_groups:
            continue
        open_groups[-1].append(mark.start())
        if mark[0] != "}":
            continue
        group = open_groups.pop()
        has_comma = len(group) > 2
        if has_comma:
            closed_groups.append(group)
        if closed_groups and not open_groups:
            break
    return min(closed_groups, default=[])
