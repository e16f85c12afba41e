"""Read the policy that a commit holds."""

import contextlib
import os
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from cco_action.engine.cache import Cache
from cco_action.errors import InvalidFile
from cco_action.git.repo import Repo
from cco_action.model.change import Change
from cco_action.model.tree import Entry, FileTree
from cco_action.policy import names
from cco_action.policy.document import Document
from cco_action.policy.model import Link, Policy
from cco_action.policy.tasks import Tasks


class Loaded(NamedTuple):
    policy: Policy  # of the files that could be read
    errors: list[InvalidFile]


def policy_entries(files: FileTree) -> dict[str, Entry]:
    """Each policy file that exists, with links followed. A link that leads nowhere stays a link."""
    found = {}
    for file in names.POLICY_FILES:
        target, links, _ = files.resolve(file)
        entry = files.entry(target) if target else None
        if not entry and links and (target is None or links[-1].endswith(".yaml")):
            entry = files.entry(links[0])
        if entry:
            found[file] = entry
    return found


def _content_key(data: bytes) -> str:
    from hashlib import sha256  # slow to import, and the hooks never need it

    return sha256(data).hexdigest()


class PolicyReader:
    def __init__(self, repo: Repo, use_cache: bool = True) -> None:
        self._repo = repo
        self.cache = Cache(repo.git_dir if use_cache else None)

    def load(self, commit: str | None) -> Loaded:
        files = self._repo.files(commit)
        entries = policy_entries(files)
        documents, errors = self._read(files, entries, entries)
        if names.CONFIG in entries and names.CONFIG not in documents:
            documents |= self._who_is_an_agent(files)
        return Loaded(Policy(documents, self.links(commit, Policy(documents), cached=not errors)), errors)

    def load_work_tree(self) -> Loaded:
        """The files as they are on disk, for the commands that help to write or try a policy."""
        documents, errors = {}, []
        for file in names.POLICY_FILES:
            try:
                with open(os.path.join(self._repo.work_tree, file), "rb") as stream:
                    data = stream.read(names.MAX_FILE_BYTES + 1)
                documents[file] = self._parsed(file, _content_key(data), partial(bytes, data))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                errors.append(
                    InvalidFile(file, 1, f"It cannot be read: {error.strerror}.", "Make it a readable file.")
                )
            except InvalidFile as error:
                errors.append(error)
        return Loaded(Policy(documents, self.links(self._repo.head, Policy(documents))), errors)

    def tasks(self, files: FileTree) -> Tasks | None:
        entries = policy_entries(files)
        document = self._read(files, entries, entries.keys() & {names.TASKS})[0].get(names.TASKS)
        return Tasks(document) if document else None

    def problems(self, before: FileTree, after: FileTree) -> list[InvalidFile]:
        """What is wrong with the policy files that differ between the two."""
        old, new = policy_entries(before), policy_entries(after)
        return self._read(after, new, [file for file in new if new[file] != old.get(file)])[1]

    def left_invalid(self, change: Change, policy: Policy) -> list[InvalidFile]:
        if not policy.links and change.paths.names.isdisjoint((names.CONFIG, ".agent-os")):
            return []
        found = self.problems(change.result.parents[0], change.head)
        if not found and not change.conflicted and change.merged is not change.head:
            return self.problems(change.base, change.merged)
        return found

    def _read(
        self, files: FileTree, entries: dict[str, Entry], wanted: Collection[str]
    ) -> tuple[dict[str, Document], list[InvalidFile]]:
        documents, errors = {}, []
        files.objects.expect(entries[file].oid for file in wanted if entries[file].is_file)
        for file in wanted:
            try:
                documents[file] = self._document(files, file, entries[file])
            except InvalidFile as error:
                errors.append(error)
        return documents, errors

    def _document(self, files: FileTree, file: str, entry: Entry) -> Document:
        if not entry.is_file:
            raise InvalidFile(
                file, 1, "This is not a file in the repository.", "Replace it with a regular file."
            )
        return self._parsed(file, entry.oid, lambda: files.objects.blob(entry.oid, names.MAX_FILE_BYTES + 1))

    def _parsed(self, file: str, key: str, content: Callable[[], bytes]) -> Document:
        def read() -> Document:
            from cco_action.policy.reader import read_document  # imports PyYAML and jsonschema

            return read_document(file, content())

        return Document(*self.cache.get(f"{names.schema_name(file)}-{key}", read))

    def _who_is_an_agent(self, files: FileTree) -> dict[str, Document]:
        """Only a person may repair a broken config, so read what can still be read about who is one."""
        from cco_action.policy.reader import read_document

        with contextlib.suppress(InvalidFile):
            data = files.read(names.CONFIG) or b""
            return {names.CONFIG: read_document(names.CONFIG, data, only=("agents", "trusted_branches"))}
        return {}

    def links(self, commit: str | None, policy: Policy, cached: bool = False) -> list[Link]:
        """The commit's symlinks that stand at a denied path, with where they lead."""
        if not commit:
            return []

        def find() -> list[Link]:
            files, blobs = self._repo.files(commit), self._repo.links(commit)
            denied = [
                path
                for path in blobs
                if policy.protected.match(path, True) or policy.human_gated.match(path, True)
            ]
            files.objects.expect(blobs[path] for path in denied)
            found = []
            for path in denied:
                target, hops, _ = files.resolve(path)
                found += [Link(path, hop, False) for hop in hops[1:]]
                found += [] if target is None else [Link(path, target, True)]
            return found

        return [Link(*each) for each in (self.cache.get(f"links-{commit}", find) if cached else find())]
