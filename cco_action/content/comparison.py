"""Two states of the files, for readers of their content."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from cco_action.model.diff import Diff, PathEdit, TreeEntry
from cco_action.model.finding import Finding
from cco_action.model.tree import FileTree, Objects
from cco_action.model.verdict import TestAccount
from cco_action.text import file_text

MAX_FILE_BYTES = 2 * 1024 * 1024


class TooLarge(Exception):
    """The file is over MAX_FILE_BYTES, so it is not read."""


class Reading(NamedTuple):
    """What a reader makes of a comparison."""

    # Each has its kind, path, line, subject and message. One that is a warning stays so under any policy.
    findings: list[Finding]
    account: TestAccount | None = None


def _never(path: str) -> bool:
    return False


class Comparison(NamedTuple):
    """The files before and after a change, with their diff. Every reader of content starts from one."""

    before: FileTree
    after: FileTree
    diff: Diff  # all that differs between them
    is_named_test: Callable[[str], bool] = _never  # the policy's `tests.files` has this path

    def old_text(self, path: str) -> str | None:
        """The file's text before the change, with LF for every line end. None if there is no regular file at
        the path. Raises TooLarge."""
        entry = self.diff[path].old if path in self.diff else self.before.entry(path)
        return _text(self.after.objects, entry)

    def new_text(self, path: str) -> str | None:
        entry = self.diff[path].new if path in self.diff else self.after.entry(path)
        return _text(self.after.objects, entry)

    def added_lines(self, path: str) -> str:
        """The lines that a changed file gains, in order. A look at these spares most files a parser. Raises
        TooLarge."""
        return _added_lines(self.after.objects, self.diff[path])

    def expect(self, paths: Iterable[str]) -> None:
        """Announce that these changed files will be read, so that a partial clone fetches them together."""
        entries = (entry for path in paths for entry in self.diff[path])
        self.after.objects.expect(entry.oid for entry in entries if entry and entry.is_file)


def _text(objects: Objects, entry: TreeEntry | None) -> str | None:
    if not entry or not entry.is_file:
        return None
    data = objects.blob(entry.oid, MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge
    text = file_text(data, errors="replace")
    # Looking for one character is many times as quick as looking for two.
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@lru_cache(maxsize=256)  # several readers ask
def _added_lines(objects: Objects, edit: PathEdit) -> str:
    # There are far fewer paragraphs than lines, and most of them are as they were.
    old, new = (Counter((_text(objects, entry) or "").split("\n\n")) for entry in edit)
    old_lines, new_lines = ("\n".join(rest.elements()).split("\n") for rest in (old - new, new - old))
    added = Counter(new_lines) - Counter(old_lines)
    return "\n".join(filter(added.__contains__, new_lines))
