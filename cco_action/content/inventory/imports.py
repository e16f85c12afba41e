"""Which of the project's files a file imports, without a list of all the files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from cco_action.content.inventory.code import words
from cco_action.content.inventory.outline import Outline
from cco_action.model.tree import FOLDER, FileTree

_USUAL_ROOTS = ("", "src", "lib", "test", "spec", "app/models", "src/main/java")


class ImportedPaths(NamedTuple):
    """What a file's imports lead to in the repository."""

    files: list[str]
    packages: list[str]  # folders, with a closing slash. Such an import may mean any file below.


class Imports:
    """Resolves imports to paths, on one side of a change."""

    def __init__(self, tree: FileTree, changed: Iterable[str]) -> None:
        """A module's name starts at a root of the source. Roots are looked for around the importing file
        and around the changed files, since those are what the question is about."""
        self._tree = tree
        self._roots_by_first_name: dict[str, dict[str, None]] = defaultdict(dict)
        self._changed_folders = dict.fromkeys(map(dirname, changed))
        for path in changed:
            while path:
                self._roots_by_first_name[splitext(basename(path))[0]][dirname(path)] = None
                path = dirname(path)
        self._entry = cache(tree.entry)
        self._listing = cache(self._list)
        self._roots_around = cache(self._find_roots)
        self._places = cache(self._find_places)
        self._stems = cache(self._find_stems)
        self._by_path: dict[str, ImportedPaths] = {}

    def of(self, outline: Outline) -> ImportedPaths:
        if outline.path not in self._by_path:
            self._by_path[outline.path] = self._find(outline)
        return self._by_path[outline.path]

    def _find(self, outline: Outline) -> ImportedPaths:
        path, language = outline.path, outline.syntax.language
        roots = self._roots_around(dirname(path))
        implicit = [f"{dirname(path)}/"] if language.sees_its_folder else outline.syntax.packages(path)
        found = ImportedPaths([], implicit)
        for stems in dict.fromkeys(tuple(outline.syntax.modules(each, path)) for each in outline.imports):
            for stem in stems:
                files, packages = self._places(stem, roots, language.modules)
                found.files.extend(files)
                found.packages.extend(packages)
                if files or packages:
                    break
        if language.sees_its_folder:  # and a package is its folder alone
            beside = (each for folder in found.packages for each in self.files_in(folder))
            return ImportedPaths(
                [each for each in beside if each.endswith(splitext(path)[1]) and each != path], []
            )
        if language.sees_every_class:
            folders = [
                *(each.rstrip("/") for each in found.packages),
                dirname(path),
                *roots,
                *self._changed_folders,
            ]
            return ImportedPaths(
                [*found.files, *self._named_for_a_class(outline, dict.fromkeys(folders))], []
            )
        return found

    def _find_roots(self, folder: str) -> tuple[str, ...]:
        roots = (
            join(above, root).rstrip("/") for above in _folders_above(f"{folder}/") for root in _USUAL_ROOTS
        )
        return tuple(dict.fromkeys(root for root in roots if not root or self._is_folder(root)))

    def _find_places(self, stem: str, roots: tuple[str, ...], endings: tuple[str, ...]) -> ImportedPaths:
        """The nearest file of that name. A package may have folders under several roots."""
        if stem.startswith("/"):
            places = [stem[1:]]
        else:
            first = stem.partition("/")[0]
            near_the_change = sorted(self._roots_by_first_name.get(first, {}), key=len)
            starts = dict.fromkeys([*roots, *near_the_change])
            places = [join(root, stem) for root in starts if self._has(root, first)]
        found = ImportedPaths([], [])
        for place in places:
            if self._is_folder(place):
                found.packages.append(f"{place}/")
            found.files.extend([place + each for each in endings if self._is_file(place + each)][:1])
            if found.files:
                break
        return found

    def _has(self, folder: str, stem: str) -> bool:
        return stem in self._stems(folder) or self._is_folder(join(folder, stem))

    def _find_stems(self, folder: str) -> set[str]:
        return {splitext(basename(path))[0] for path in self._listing(folder)}

    def _named_for_a_class(self, outline: Outline, folders: Iterable[str]) -> Iterator[str]:
        classes = {word.lower() for word in words(outline.text) if word[0].isupper()}
        for folder in folders:
            for path in self._listing(folder):
                stem, extension = splitext(basename(path))
                is_named = re.sub(r"_|\..*", "", stem).lower() in classes
                if is_named and extension in outline.syntax.language.modules and path != outline.path:
                    yield path

    def files_in(self, package: str) -> list[str]:
        return self._listing(package.rstrip("/"))

    def _list(self, folder: str) -> list[str]:
        return [join(folder, name) for name in self._tree.files(folder)]

    def _is_file(self, path: str) -> bool:
        entry = self._entry(path)
        return entry is not None and entry.is_file

    def _is_folder(self, path: str) -> bool:
        entry = self._entry(path)
        return entry is not None and entry.mode == FOLDER

    def shared_helpers(self, outline: Outline) -> list[str]:
        names = outline.syntax.language.shared_helpers
        places = (join(folder, name) for folder in _folders_above(outline.path) for name in names)
        return list(filter(self._is_file, places))


def _folders_above(path: str) -> list[str]:
    """The folders that hold the path, the nearest first."""
    folders = path.split("/")[:-1]
    return ["/".join(folders[:depth]) for depth in range(len(folders), -1, -1)]
