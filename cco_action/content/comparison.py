"""Two states of the files, for readers of their content."""

from collections.abc import Iterable
from typing import NamedTuple

from cco_action.model.diff import Diff, Entry
from cco_action.model.tree import FileTree
from cco_action.text import file_text

MAX_FILE_BYTES = 2 * 1024 * 1024


class TooLarge(Exception):
    """The file is over MAX_FILE_BYTES, so it is not read."""


class Comparison(NamedTuple):
    before: FileTree
    after: FileTree
    diff: Diff  # all that differs between them

    def old_text(self, path: str) -> str | None:
        """None if there is no regular file at the path. Raises TooLarge."""
        return self._text(self.diff[path].old if path in self.diff else self.before.entry(path))

    def new_text(self, path: str) -> str | None:
        return self._text(self.diff[path].new if path in self.diff else self.after.entry(path))

    def expect(self, paths: Iterable[str]) -> None:
        """Announce that these changed files will be read, so that a partial clone fetches them together."""
        entries = (entry for path in paths for entry in self.diff[path])
        self.after.objects.expect(entry.oid for entry in entries if entry and entry.is_file)

    def _text(self, entry: Entry | None) -> str | None:
        if not entry or not entry.is_file:
            return None
        data = self.after.objects.blob(entry.oid, MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise TooLarge
        return file_text(data, errors="replace")
