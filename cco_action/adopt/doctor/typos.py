"""Patterns that are probably typos. One that merely matches nothing yet is not."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence

from cco_action.adopt.doctor.check import Check, warning
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList, is_wild
from cco_action.policy.tasks import OPEN_STATUSES

_MAX_NAMES_COMPARED = 2000
_REGEX_OR_SEVERAL_PATTERNS = re.compile(r"^\^|\$$|,\s|\s-\s|\(.*\|.*\)")


def probable_typos(policy: Policy, root: str, paths: Sequence[str]) -> Iterator[Check]:
    files = _Files(root, paths)
    for patterns in _path_lists(policy):
        for pattern in patterns.patterns:
            if fix := _fix(pattern.text, patterns.dialect, files):
                yield warning("pattern", f"{pattern.source}: '{pattern.text}' matches no file.", fix)


def _path_lists(policy: Policy) -> Iterator[PatternList]:
    """Every list of paths that the project wrote itself."""
    for key in ("protected", "human_gated", "write_once", "append_only"):
        yield PatternList(policy.config.patterns(key), Dialect.DENY)
    yield policy.controlled
    for limit in policy.limits.values():
        yield limit.allowed
    write_policy = policy.document(names.WRITE_POLICY)
    for key in ("immutable", "forbidden_without_human_gate"):
        yield PatternList(write_policy.patterns("write_policy", key), Dialect.DENY_ACROSS)
    for name in policy.route_names:
        if route := policy.route(name):
            yield route.allowed_outputs
    for task in policy.tasks.all():
        if task.status in OPEN_STATUSES:
            yield task.allowed_files
            yield task.forbidden_files


class _Files:
    """The files of the work tree that git does not ignore."""

    def __init__(self, root: str, paths: Sequence[str]) -> None:
        self._root = root
        self._paths = PathSet(paths)
        self.names = self._paths.names
        self.extensions = self._paths.extensions
        self.folders: dict[str, set[str]] = {}  # the names in each folder; the root is ""
        for path in paths:
            while path:
                path, _, name = path.rpartition("/")
                self.folders.setdefault(path, set()).add(name)

    def match(self, glob: str, dialect: Dialect) -> bool:
        return bool(PatternList([Pattern(glob)], dialect).select(self._paths))

    def exists_on_disk_only(self, glob: str) -> bool:
        """As an ignored file or folder does."""
        path = glob.removeprefix("./").strip("/")
        return path not in self.folders and os.path.lexists(os.path.join(self._root, path))


def _fix(text: str, dialect: Dialect, files: _Files) -> str | None:
    glob = text.removeprefix("!")
    if files.match(glob, dialect) or files.exists_on_disk_only(glob):
        return None
    negation = text.removesuffix(glob)
    denies = dialect in (Dialect.DENY, Dialect.DENY_ACROSS)
    for guess in _guesses(glob, denies, files):
        if files.match(guess, dialect):
            return f"Did you mean '{negation}{guess}'?"
    if _REGEX_OR_SEVERAL_PATTERNS.search(glob):
        return "Write globs, not regular expressions, and each in a list item of its own."
    return None


def _guesses(glob: str, denies: bool, files: _Files) -> Iterator[str]:
    """What the writer may have meant, the most likely first."""
    if "{" in glob:
        return
    path = glob.removeprefix("./").removeprefix("/")
    if path in files.folders:
        yield f"{glob}/"  # in a list that allows, a bare name covers only a file
    if denies and glob.endswith("/") and not is_wild(glob):
        yield f"**/{glob.lstrip('/')}"  # a folder's pattern starts at the root, and the folder may be deeper
    if denies and "/" not in glob:
        yield from _respelt_bare_name(glob, files)
    else:
        yield from _respelt_path(path, denies, files)
    yield from _respelt_extension(glob, files)


def _respelt_bare_name(name: str, files: _Files) -> list[str]:
    """A bare name is denied at any depth, so it is compared with every name."""
    if not name or is_wild(name) or name in files.folders.get("", ()):
        return []
    return _similar_names(name, files.names, loosely=True)


def _respelt_path(path: str, denies: bool, files: _Files) -> list[str]:
    """The path, with its first part that does not exist replaced by a similar one that does."""
    parts = path.split("/")
    folder = ""
    for index, part in enumerate(parts):
        if is_wild(part):
            break
        siblings = files.folders.get(folder, set())
        if part and part not in siblings:
            # A file that a list allows is often a new one, named like its neighbours.
            may_be_new = not denies and index == len(parts) - 1
            similar = _similar_names(part, siblings, loosely=not may_be_new)
            return ["/".join([*parts[:index], name, *parts[index + 1 :]]) for name in similar]
        folder = f"{folder}/{part}".lstrip("/")
    return []


def _respelt_extension(glob: str, files: _Files) -> Iterator[str]:
    stem, dot, extension = glob.rpartition(".")
    if not dot or not is_wild(stem) or not extension.isalnum():
        return
    for other in sorted(files.extensions):
        has_letters_swapped = sorted(other) == sorted(extension)
        if has_letters_swapped or {other, extension} == {"yml", "yaml"}:
            yield f"{stem}.{other}"


def _similar_names(name: str, others: set[str], loosely: bool) -> list[str]:
    """Those with the same letters in another order or case. Failing that, `loosely`, about one letter off."""
    about_as_long = sorted(other for other in others if abs(len(other) - len(name)) <= 1)
    same_letters = [other for other in about_as_long if sorted(other.lower()) == sorted(name.lower())]
    if same_letters or not loosely:
        return same_letters
    return difflib.get_close_matches(name, about_as_long[:_MAX_NAMES_COMPARED], n=2, cutoff=0.8)
