"""Slips of typing and pasting that are valid YAML, but would make an entry match nothing."""

import re
from typing import NamedTuple

from cco_action.policy.yaml_tree import INVISIBLE, Node, name_of


class Slip(NamedTuple):
    problem: str
    fix: str


_SEVERAL = Slip(
    "looks like several entries in one",
    'Give each entry a line of its own that starts with "- ". If it is one name, write it as ["the name"].',
)
_UNUSUAL = re.compile(r"[^\w/.*-]|^-")
_ENCLOSED = re.compile(r"^!?[\u2018-\u201f\xab\xbb`]|[\u2018-\u201f\xab\xbb`]$")
_SEPARATED = re.compile(r"[,;](?:\s|$|\*)|/[,;\s]|\s[*/]|\s\.\w|^-\s")
_LONE_SEPARATED = re.compile(r"[,;]|^[-\u2013\u2014\u2022]")


def in_entry(node: Node, is_lone: bool) -> Slip | None:
    """For a pattern or a login. A lone entry stands where a list belongs; a quoted list item is taken at its word."""
    text = str(node.value).strip()
    if not _UNUSUAL.search(text):
        return None
    if odd := INVISIBLE.search(text):
        return Slip(f"has {name_of(odd[0])}", "Remove it, or type a plain space in its place.")
    if _ENCLOSED.search(text):
        return Slip("has quotes that YAML takes for part of the name", 'Use straight quotes: "like this".')
    if text.startswith("! "):
        return Slip("has a space after its !", "Remove the space.")
    if "{" in text:
        if any(", " in choice or " ," in choice for choice in re.findall(r"\{[^{}]*\}", text)):
            return Slip("has a space beside a comma in its braces", "Remove the space, as in *.{js,ts}.")
        text = re.sub(r"\{.*\}", "x", text[:2000])
    if "\n" in text or (node.is_folded and " " in text):
        return _SEVERAL
    if is_lone and (_LONE_SEPARATED.search(text) or (" " in text and not node.is_quoted)):
        return _SEVERAL
    return _SEVERAL if (is_lone or not node.is_quoted) and _SEPARATED.search(text) else None


def in_command(node: Node, is_lone: bool) -> Slip | None:
    """With no shell, the second line of a block would become arguments of the first."""
    return _SEVERAL if is_lone and "\n" in str(node.value).strip() else None
