"""The files before and after a change, as the readers of settings see them. Each is parsed once."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib import import_module

from cco_action.content.comparison import Comparison, TooLarge
from cco_action.content.formats.document import ParsedFile, Unreadable
from cco_action.content.settings.files import folder_of
from cco_action.content.sources import language_of
from cco_action.model.tree import FileTree

_FORMATS = {
    r"\.toml$": "toml",
    r"\.(ini|cfg)$|(\.coveragerc|\.flake8|pylintrc)$": "ini",
    r"\.(xml|csproj|runsettings)$": "xml",
    r"\.ya?ml$": "yaml",
    r"\.jsonc?$|\.(eslint|nyc|c8|mocha)rc$": "json",
    r"(config|rc)\.[cm]?[jt]s$": "javascript",
}
_GENERATED = r"(^|/)(dist|build|out|target|_*generated_*|gen|\.?venv)/|[._](gen|generated|pb|pb2|min|d)\.\w+$"


def is_written_by_hand(path: str) -> bool:
    return language_of(path) is not None and not re.search(_GENERATED, path)


class ChangeSide:
    """The files on one side of a change: their text, their parsed data, and why any could not be read."""

    def __init__(self, tree: FileTree, read: Callable[[str], str | None]) -> None:
        self.tree = tree
        self.problems: dict[str, str] = {}  # why a file that was asked for could not be read
        self._read = read
        self._documents: dict[str, ParsedFile | None] = {}

    def text(self, path: str) -> str:
        """The file's text. Empty if it is absent or too large."""
        try:
            return self._read(path) or ""
        except TooLarge:
            self.problems[path] = "it is over 2 MiB"
            return ""

    def document(self, path: str) -> ParsedFile | None:
        """The parsed file, or None if it is absent or unreadable. A file of no known format is its list of lines."""
        if path not in self._documents:
            self._documents[path] = self._parse(path)
        return self._documents[path]

    def has_folder(self, folder: str) -> bool:
        return not folder or self.tree.entry(folder.rstrip("/")) is not None

    def names_in(self, folder: str) -> list[str]:
        """The names of the files that stand directly in the folder."""
        return list(self.tree.files(folder.rstrip("/")))

    def nearest(self, name: str, path: str) -> str | None:
        """The closest folder above the path that has a file of this name."""
        return next((folder for folder in folders_above(path) if self.tree.file(folder + name)), None)

    def _parse(self, path: str) -> ParsedFile | None:
        if not self.tree.file(path):
            return None
        text = self.text(path)
        for pattern, name in _FORMATS.items():
            if re.search(pattern, path):
                read: Callable[[str], ParsedFile] = import_module(f"cco_action.content.formats.{name}").read
                try:
                    return read(text)
                except Unreadable as error:
                    self.problems[path] = str(error)
                    return None
        lines = [line for line in text.split("\n") if not line.startswith("#")]
        return ParsedFile({"lines": lines}, {}, text)


class BothSides:
    """The files before and after a change, and what only the two together can tell."""

    def __init__(self, comparison: Comparison) -> None:
        self.diff = comparison.diff
        self.old = ChangeSide(comparison.before, comparison.old_text)
        self.new = ChangeSide(comparison.after, comparison.new_text)

    @cached_property
    def kept_sources(self) -> list[str]:
        """The base's source files that are still there. A setting that spares none of them weakens nothing."""
        every_file = sorted(self.old.tree.all_files())
        kept = (path for path in every_file if path not in self.diff or self.diff[path].new)
        return list(filter(is_written_by_hand, kept))

    @cached_property
    def new_marks(self) -> set[str]:
        """The pytest marks that the change puts only in the test files that it adds."""
        marks: dict[bool, set[str]] = {True: set(), False: set()}
        for path, edit in self.diff.items():
            if re.search(r"(^|/)test\w*\.py$", path):
                marks[not edit.old].update(re.findall(r"\bmark\.(\w+)", self.new.text(path)))
        return marks[True] - marks[False] - {"skip", "skipif", "xfail", "parametrize", "asyncio"}

    def is_gone(self, folder: str) -> bool:
        """Whether its package was removed or moved, so that its settings have nothing left to check."""
        return bool(folder) and folder not in self._kept_folders

    @cached_property
    def _kept_folders(self) -> set[str]:
        folders = set(map(folder_of, self.kept_sources))
        return folders.union(*map(folders_above, folders))

    def is_unreadable(self, path: str) -> bool:
        return path in self.old.problems or path in self.new.problems


def folders_above(folder: str) -> Iterator[str]:
    """The folders that hold a file or a folder, the nearest first."""
    while folder:
        folder = folder[: folder.rfind("/", 0, -1) + 1]
        yield folder
