"""Which paths belong to the tests, which to the code, and which to neither."""

import re
from collections.abc import Sequence

from cco_action.content.comparison import Comparison
from cco_action.content.retest.doctests import edits_examples_in_a_document
from cco_action.content.sources import is_snapshot, is_test_code, is_test_settings, language_of
from cco_action.policy.model import Policy

# These hold a runner's settings beside other things.
SHARED_SETTINGS = ("pyproject.toml", "setup.cfg", "package.json", "Cargo.toml")

# A product may well have packages of these names, so they do not count for code that cco can read.
_FOLDERS_OF_DATA = r"(^|/)(specs?|snapshots)/"
# What Python or pytest would load by itself, in front of the real runner or as its plugin.
_PLUGINS = (
    r"(^|/)([^/]+\.(dist|egg)-info/|_?pytest/|(pytest|sitecustomize|usercustomize)\.py$)|(^|/)node_modules/"
)
# Anywhere else a document may be a template or a prompt, and other files under docs/ may be data that the code reads.
_FOR_PEOPLE_ONLY = (
    r"(?i)^(docs?/.*|[^/]*)\.(md|markdown|rst|adoc)$|^docs?/.*\.(png|jpe?g|gif|svg|webp)$"
    r"|(^|/)(licen[cs]e|copying|notice|authors|change(s|log)|readme|notes|todo)(\.(txt|md|rst))?$"
    r"|^(\.github|\.agent-os)/|^\.cco\.yaml$|(^|/)\.git(ignore|attributes)$"
)
_SCRIPTS_OF = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile",), "nox": ("noxfile.py",)}


def belongs_to_the_tests(path: str, policy: Policy) -> bool:
    """Whether the whole file belongs to the tests. A Rust file and the SHARED_SETTINGS may also belong to them
    in part."""
    if policy.tests.files.match(path) or is_test_code(path) or is_test_settings(path) or is_snapshot(path):
        return True
    return bool(re.search(_PLUGINS, path) or (not language_of(path) and re.search(_FOLDERS_OF_DATA, path)))


def is_shared(path: str) -> bool:
    """Whether it may hold both code and tests, or the settings of both."""
    return language_of(path) == "rust" or path.rpartition("/")[2] in SHARED_SETTINGS


def files_named_by(words: Sequence[str]) -> set[str]:
    """The words of a test command that may be its scripts or settings. None for doctests, which name the code
    itself."""
    if any("doctest" in word for word in words):
        return set()
    named = {word.rpartition("=")[2].removeprefix("./") for word in words}
    return named.union(*(_SCRIPTS_OF.get(word, ()) for word in words))


def could_matter(comparison: Comparison, policy: Policy) -> bool:
    """Whether the change could alter how any test ends."""
    return any(
        not is_inert(path, policy) or edits_examples_in_a_document(comparison, path)
        for path in comparison.diff
    )


def is_inert(path: str, policy: Policy) -> bool:
    """Whether the file is neither a part of the tests nor one that the code may read."""
    is_for_people_only = not language_of(path) and re.search(_FOR_PEOPLE_ONLY, path) is not None
    return is_for_people_only and not belongs_to_the_tests(path, policy)
