"""Finds the files in which only the licence or the imports change.

Such a change can touch hundreds of files, and needs no parser.
"""

import re
from collections import Counter

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.languages import record_of
from cco_action.content.sources import may_hold_tests

STAND_INS = re.compile("test|fake|mock|stub|helper")  # in the name of a module
_BUILD_CONSTRAINT = re.compile(r"//go:build|\+build")
_NAMES = r"""[\w \t.,*:@/'"~-]*"""
_LIST = r"""[\w\s.,*:@/'"#-]*"""
_IMPORT = rf"(?:import|from|package|use|using|require) {_NAMES}(?:\({_LIST}\)|\{{{_LIST}\}}{_NAMES})?;?$"


def only_in_the_preamble(comparison: Comparison) -> set[str]:
    paths = [path for path, edit in comparison.diff.items() if edit.old and edit.new and may_hold_tests(path)]
    comparison.expect(paths)
    before, after = OutlinedFiles(comparison.old_text), OutlinedFiles(comparison.new_text)
    return {path for path in paths if _has_the_same_tests(path, before.text(path), after.text(path))}


def differs_only_in_its_licence(path: str, before: OutlinedFiles, after: OutlinedFiles) -> bool:
    """Whether the two versions are the same below the comments that they start with."""
    comments = re.compile(rf"(?:\s|{record_of(path).ignored})*")
    old, new = (comments.sub("", side.text(path), count=1) for side in (before, after))
    return bool(old) and old == new


def _has_the_same_tests(path: str, old: str, new: str) -> bool:
    comment = record_of(path).ignored
    old_top, old_rest = _split(old, comment)
    new_top, new_rest = _split(new, comment)
    if not old_rest or old_rest != new_rest or _BUILD_CONSTRAINT.search(old_top + new_top):
        return False
    was, now = (Counter(re.findall(r"\w+", re.sub(comment, "", top))) for top in (old_top, new_top))
    # A new alias, or a new import of test code, could give an old name another meaning.
    return not any(word in ("as", "skip") or STAND_INS.search(word) for word in now - was)


def _split(text: str, comment: str) -> tuple[str, str]:
    """The comments and imports that a file starts with, and the rest."""
    top = re.match(rf"(?:\s|{comment}|{_IMPORT})*", text, re.MULTILINE)
    end = top.end() if top else 0
    return text[:end], text[end:]
