"""What a change does to the code that a test is about."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import cache, cached_property
from itertools import pairwise
from posixpath import basename
from typing import NamedTuple

from cco_action.content.comparison import Comparison
from cco_action.content.counting import grouped
from cco_action.content.inventory.code import has_subsequence, words
from cco_action.content.inventory.definitions import (
    Definition,
    SourceEdit,
    definitions_in,
    edits_between,
    renamed,
)
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.imports import Imports
from cco_action.content.inventory.languages import record_of
from cco_action.content.inventory.outline import Outline
from cco_action.content.inventory.preambles import differs_only_in_its_licence
from cco_action.content.sources import is_source, is_test_code, language_of

MOST_UNCHANGED_FILES = 20  # that calls are followed through, from one test
_SETTINGS_OF_CHECKS = re.compile(
    r"(?m)^\[(tool[.:])?(pytest|coverage|ruff|mypy|flake8|pyright).*\n?(?:(?!\[).*\n?)*"
)
_STARTS_A_PROCESS = {
    "subprocess",
    "Command",
    "CommandBuilder",
    "spawnSync",
    "execSync",
    "execa",
    "ProcessBuilder",
    "Open3",
}


class ReachedCode(NamedTuple):
    """What a test's calls lead to in the source."""

    edits: list[SourceEdit]
    names: Set[str]  # all that stand in the code that was reached


class CodeUnderTest:
    """Tells which of a change's source edits a test reaches, by following imports and called names."""

    def __init__(
        self, comparison: Comparison, before: OutlinedFiles, after: OutlinedFiles, imports: Imports
    ) -> None:
        self._comparison = comparison
        self._before = before
        self._after = after
        self._imports = imports
        self._old_definitions = cache(lambda path: definitions_in(before.outline(path)))
        self._new_definitions = cache(lambda path: definitions_in(after.outline(path)))
        self._edits_in = cache(self._find_edits)
        self._words_of_lost_lines = cache(self._find_words_of_lost_lines)
        self._gone_from = cache(self._find_gone)
        self._index = cache(self._by_name)
        self._sources_of = cache(self._find_sources)

    @cached_property
    def sources(self) -> list[str]:
        """The changed files that are no tests, test settings or documentation."""
        paths = [
            path
            for path in self._comparison.diff
            if is_source(path) and not self._comparison.is_named_test(path)
        ]
        self._comparison.expect(filter(language_of, paths))
        return paths

    @cached_property
    def _code(self) -> dict[str, None]:
        return dict.fromkeys(filter(language_of, self.sources))

    @cached_property
    def is_edited(self) -> bool:
        """Whether the change edits any source. A new comment or layout is no edit, and neither is a Rust file's
        change to its own tests."""
        return any(map(self._has_edits, self.sources))

    def _has_edits(self, path: str) -> bool:
        if path.endswith(("pyproject.toml", "setup.cfg")):
            was, now = (
                _SETTINGS_OF_CHECKS.sub("", each.text(path)).strip() for each in (self._before, self._after)
            )
            return was != now
        if language_of(path) and differs_only_in_its_licence(path, self._before, self._after):
            return False
        old, new = self._before.outline(path), self._after.outline(path)
        if path.endswith(".rs") or not old or not new:
            return not (old or new) or bool(self._edits_in(path))
        return old.imports != new.imports or bool(self._edits_in(path))

    def gone_among(self, test_file: Outline, used: Set[str]) -> Iterator[Definition]:
        """The definitions with these names that are gone from the code that the file imports."""
        for path in self._changed_among(self._sources_of(test_file)):
            if not used.isdisjoint(self._words_of_lost_lines(path)):
                yield from (each for each in self._gone_from(path) if each.name in used)

    def _find_gone(self, path: str) -> list[Definition]:
        """The definitions that a file loses. One that it now imports is not lost, nor one with a new definition
        in its place, which may be its new name."""
        new = self._after.outline(path)
        old_names, new_names = (
            [each.name for each in side(path)] for side in (self._old_definitions, self._new_definitions)
        )
        was_next, is_next = dict(pairwise(old_names)), dict(pairwise(new_names))
        replaced = {was_next.get(name) for name, later in is_next.items() if later not in self._index(path)}
        kept = replaced | (new.imported_names.keys() if new else set())
        return [
            edit.old for edit in self._edits_in(path) if edit.old and not edit.new and edit.name not in kept
        ]

    def deleted_file_among(self, texts: Iterable[str]) -> str | None:
        """The name of a deleted script or template that one of these strings names. A test may run or open it."""
        return next(
            (name for text in texts if (name := basename(text.strip('"'))) in self._deleted_names), None
        )

    def data_edits_among(self, texts: Iterable[str]) -> list[tuple[str, bool]]:
        """The edited scripts, templates and the like that these texts name, and whether each is only cut."""
        named = {basename(text.strip('"')) for text in texts}
        paths = [path for path in self.sources if basename(path) in named and path not in self._code]
        return [(path, self._only_loses_words(path)) for path in paths]

    def _only_loses_words(self, path: str) -> bool:
        old, new = (re.findall(r"\w+", side.text(path)) for side in (self._before, self._after))
        return has_subsequence(old, new)

    @cached_property
    def _deleted_names(self) -> set[str]:
        diff = self._comparison.diff
        deleted = {basename(path) for path in self.sources if not diff[path].new and not language_of(path)}
        added = {basename(path) for path in diff if not diff[path].old}
        return {name for name in deleted if "." in name} - added

    def _find_words_of_lost_lines(self, path: str) -> set[str]:
        """The words in the lines that a file loses. A look at these spares most files the parser."""
        lost = set(self._before.text(path).split("\n")).difference(self._after.text(path).split("\n"))
        return words(" ".join(lost))

    def _found_elsewhere(self, gone: Definition) -> Definition | None:
        """Where a definition went: to any changed file under its own name, or to a new file under another."""
        mentioning = (path for path, text in self._new_texts.items() if gone.name in text)
        namesakes = [
            each for path in mentioning for each in self._new_definitions(path) if each.name == gone.name
        ]
        added = (each for path in self._new_files for each in self._new_definitions(path))
        return min(namesakes, key=lambda each: each.code != gone.code) if namesakes else renamed(gone, added)

    @cached_property
    def _new_texts(self) -> dict[str, str]:
        return {path: self._after.text(path) for path in self._code if self._comparison.diff[path].new}

    @cached_property
    def _new_files(self) -> list[str]:
        return [path for path in self._code if not self._comparison.diff[path].old]

    def edits_any_of(self, test_file: Outline, used: Set[str]) -> bool:
        """Whether the change edits code that these names lead to. The quick ways come first."""
        paths = self._changed_among(self._sources_of(test_file))
        mentioned = (path for path in paths if not used.isdisjoint(self._index(path)))
        if any(edit.old and edit.name in used for path in mentioned for edit in self._edits_in(path)):
            return True
        return bool(
            self.reach(test_file, used, through_unchanged=False).edits or self.reach(test_file, used).edits
        )

    def reach(self, test_file: Outline, used: Set[str], through_unchanged: bool = True) -> ReachedCode:
        """The edits in the functions that these names lead to."""
        walk = _CallWalk(used)
        unopened = list(self._sources_of(test_file))
        seen = set(unopened)
        if through_unchanged:
            for path in self._helper_files(test_file):
                walk.open(self._index(path))
        opened_unchanged = 0
        while unopened:
            unopened.sort(key=self._code.__contains__)
            path = unopened.pop()
            if path not in self._code:
                if not through_unchanged or opened_unchanged >= MOST_UNCHANGED_FILES:
                    unopened.append(path)
                    break
                opened_unchanged += 1
            for outline in walk.open(self._index(path)):
                unopened += [each for each in self._sources_of(outline) if each not in seen]
                seen.update(unopened)
        changed = self._changed_among(seen)
        is_followed = (
            not unopened and not walk.paths.isdisjoint(seen) and walk.names.isdisjoint(_STARTS_A_PROCESS)
        )
        if not through_unchanged or is_followed:
            edits = (edit for path in changed if path in walk.paths for edit in self._edits_in(path))
            reached = (edit for edit in edits if edit.old in walk.reached)
            return ReachedCode(
                [edit for edit in reached if edit.new or walk.uses_the_class_of(edit.old)], walk.names
            )
        if not seen:  # it drives the program from outside
            language = test_file.syntax.language
            changed = [path for path in self._code if record_of(path) is language]
        return ReachedCode([edit for path in changed for edit in self._edits_in(path)], walk.names)

    def _changed_among(self, paths: Iterable[str]) -> list[str]:
        return sorted(path for path in paths if path in self._code)

    def _find_sources(self, outline: Outline) -> list[str]:
        """The source files that it imports, also through the tests' own helpers."""
        found: dict[str, None] = {}
        if outline.path.endswith(".rs") and is_source(outline.path):  # its tests stand beside their code
            found[outline.path] = None
        helpers = filter(None, map(self._before.outline, self._helper_files(outline)))
        for importer in [outline, *helpers]:
            files, packages = self._imports.of(importer)
            below = [path for path in self._code if path.startswith(tuple(packages))]
            found |= dict.fromkeys(path for path in files if is_source(path) and language_of(path))
            found |= dict.fromkeys(below)
        return list(found)

    def _helper_files(self, outline: Outline) -> list[str]:
        if not is_test_code(outline.path) or outline.syntax.language.sees_its_folder:
            return []
        paths = [*self._imports.of(outline).files, *self._imports.shared_helpers(outline)]
        return list(filter(is_test_code, paths))[:MOST_UNCHANGED_FILES]

    def _by_name(self, path: str) -> dict[str, list[Definition]]:
        return grouped(self._old_definitions(path), lambda each: each.name)

    def _find_edits(self, path: str) -> list[SourceEdit]:
        edits = edits_between(path, self._old_definitions(path), self._new_definitions(path))
        for index, (_, old, new) in enumerate(edits):
            if old and old.name and not new:
                edits[index] = SourceEdit(path, old, self._found_elsewhere(old))
        return edits


class _CallWalk:
    """Follows names from one definition to the next, through the files that have been opened."""

    def __init__(self, names: Set[str]) -> None:
        self.names = set(names)
        self._opened: dict[str, list[Definition]] = {}
        self.reached: set[Definition] = set()
        self.paths: set[str] = set()

    def uses_the_class_of(self, method: Definition | None) -> bool:
        return method is not None and (not method.owner or method.owner in self.names)

    def open(self, definitions: dict[str, list[Definition]]) -> list[Outline]:
        """Adds a file's definitions, and follows the known names through them. Returns the files that are
        reached for the first time, or that hand on a name from another file."""
        for name, namesakes in definitions.items():
            self._opened.setdefault(name, []).extend(namesakes)
        files = [each.outline for each in definitions.get("", ()) if not self.names.isdisjoint(each.uses)]
        found = _named(self.names, definitions)
        while found:
            self.reached.update(found)
            for outline in (each.outline for each in found if each.outline.path not in self.paths):
                self.paths.add(outline.path)
                files.append(outline)
            new_names = set().union(*(each.uses for each in found)) - self.names
            self.names |= new_names
            found = _named(new_names, self._opened)
        return files


def _named(names: Set[str], definitions: dict[str, list[Definition]]) -> list[Definition]:
    return [each for name in sorted(definitions.keys() & names) for each in definitions[name]]
