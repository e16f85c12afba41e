"""Slips of typing and pasting that are valid YAML, but would make an entry match nothing."""

import re
from typing import NamedTuple

from cco_action.policy.yaml_tree import Node
from cco_action.policy.yaml_tree.characters import never_in_a_name


class Slip(NamedTuple):
    """A slip of typing, and how to mend it."""

    problem: str
    fix: str


_SEVERAL = Slip(
    "looks like several entries in one",
    'Give each entry a line of its own that starts with "- ". If it is one name, write it as ["the name"].',
)
_UNUSUAL_CHARACTER = re.compile(r"[^\w/.*-]|^-")
_CURLY_QUOTE_OR_BACKTICK = re.compile(r"^!?[\u2018-\u201f\xab\xbb`]|[\u2018-\u201f\xab\xbb`]$")
_SEPARATOR_BETWEEN_PATHS = re.compile(r"[,;](?:\s|$|\*)|/[,;\s]|\s[*/]|\s\.\w|^-\s")
_SEPARATOR_OR_BULLET = re.compile(r"[,;]|^[-\u2013\u2014\u2022]")


def in_name(node: Node, is_lone: bool) -> Slip | None:
    """For a pattern or a login. A lone entry stands where a list belongs."""
    text = str(node.value).strip()
    if not _UNUSUAL_CHARACTER.search(text):
        return None
    if invisible := never_in_a_name(text):
        return Slip(f"has {invisible}", "Remove it, or type a plain space in its place.")
    if _CURLY_QUOTE_OR_BACKTICK.search(text):
        return Slip("has quotes that YAML takes for part of the name", 'Use straight quotes: "like this".')
    if text.startswith("! "):
        return Slip("has a space after its !", "Remove the space.")
    if "{" in text:
        if any(", " in group or " ," in group for group in re.findall(r"\{[^{}]*\}", text)):
            return Slip("has a space beside a comma in its braces", "Remove the space, as in *.{js,ts}.")
        text = re.sub(r"\{.*\}", "x", text[:2000])  # commas in braces separate no entries
    if _holds_several(text, node, is_lone):
        return _SEVERAL
    return None


def _holds_several(text: str, node: Node, is_lone: bool) -> bool:
    if "\n" in text or (node.is_folded and " " in text):
        return True
    if node.is_quoted and not is_lone:
        return False  # a quoted list item is taken at its word
    if _SEPARATOR_BETWEEN_PATHS.search(text):
        return True
    has_bare_space = " " in text and not node.is_quoted
    return is_lone and (has_bare_space or bool(_SEPARATOR_OR_BULLET.search(text)))


def in_command(node: Node, is_lone: bool) -> Slip | None:
    text = str(node.value).strip()
    if is_lone and "\n" in text:
        return _SEVERAL  # with no shell, the second line would become arguments of the first
    return None


def in_mark(node: Node, is_lone: bool) -> Slip | None:
    text = str(node.value).strip()
    if re.fullmatch(r"(?s)[\u2018-\u201f\xab].*[\u2018-\u201f\xbb]", text) and not node.is_quoted:
        return Slip("has quotes that YAML takes for part of the text", 'Use straight quotes: "like this".')
    return _SEVERAL if is_lone and "\n" in text else None
