"""Load the policy of a commit or of the work tree."""

import contextlib
import os
from typing import NamedTuple

from cco_action.engine.cache import Cache
from cco_action.engine.floors import fingerprint, floor_texts, parse_floor
from cco_action.errors import InvalidFile
from cco_action.git.repo import Repo
from cco_action.model.tree import FileTree
from cco_action.policy import names, stored
from cco_action.policy.document import Document
from cco_action.policy.floor import with_floors
from cco_action.policy.model import Link, Policy
from cco_action.policy.tasks import Tasks


class LoadedPolicy(NamedTuple):
    """A policy, and what is wrong with the files that it lacks."""

    policy: Policy  # of the files that could be read
    errors: list[InvalidFile]


class PolicyReader:
    """Loads one repository's policy, with the floors that hold for it."""

    def __init__(self, repo: Repo, use_cache: bool = True, given_floor: bytes | None = None) -> None:
        """Raises if a floor is missing or invalid. `given_floor` comes beside those that git's settings name."""
        self._repo = repo
        self.remember: stored.Remember = Cache(repo.git_dir).get if use_cache else stored.compute_each_time
        texts = floor_texts(repo, given_floor)
        self._floors = [parse_floor(name, text, self.remember) for name, text in texts.items()]
        self._floors_id = fingerprint(texts)

    def load(self, commit: str | None) -> LoadedPolicy:
        files = self._repo.files(commit)
        entries = stored.policy_entries(files)
        documents, errors = stored.read_all(files, entries, self.remember)
        if names.CONFIG in entries and names.CONFIG not in documents:
            documents |= _salvaged_config(files)

        def find_links() -> list[Link]:
            return self._denied_links(commit, Policy(documents, floors=self._floors))

        if errors or not commit:
            return LoadedPolicy(Policy(documents, find_links(), self._floors), errors)
        links = [Link(*fields) for fields in self.remember(f"links-{commit}-{self._floors_id}", find_links)]
        return LoadedPolicy(Policy(documents, links, self._floors), errors)

    def load_work_tree(self) -> LoadedPolicy:
        """The files as they are on disk, for the commands that help to write or try a policy."""
        documents, errors = {}, []
        for file in names.POLICY_FILES:
            try:
                documents[file] = self._read_from_disk(file)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                problem = f"It cannot be read: {error.strerror}."
                errors.append(InvalidFile(file, 1, problem, "Make it a readable file."))
            except InvalidFile as error:
                errors.append(error)
        links = self._denied_links(self._repo.head, Policy(documents, floors=self._floors))
        return LoadedPolicy(Policy(documents, links, self._floors), errors)

    def tasks(self, files: FileTree) -> Tasks | None:
        """None if there is no readable list of tasks."""
        entry = stored.policy_entries(files).get(names.TASKS)
        if not entry:
            return None
        documents, errors = stored.read_all(files, {names.TASKS: entry}, self.remember)
        return None if errors else Tasks(documents[names.TASKS])

    def _read_from_disk(self, file: str) -> Document:
        from hashlib import sha256  # slow to import, and the hooks never need it

        with open(os.path.join(self._repo.work_tree, file), "rb") as stream:
            data = stream.read(names.MAX_FILE_BYTES + 1)
        return stored.parse(file, sha256(data).hexdigest(), lambda: data, self.remember)

    def _denied_links(self, commit: str | None, policy: Policy) -> list[Link]:
        """The commit's symlinks that stand at a protected or gated path, with where they lead."""
        if not commit:
            return []
        files, blobs = self._repo.files(commit), self._repo.links(commit)
        denials = [denial for each in with_floors(policy) for denial in (each.protected, each.human_gated)]
        denied = [path for path in blobs if any(denial.match(path, link=True) for denial in denials)]
        files.objects.expect(blobs[path] for path in denied)
        found = []
        for path in denied:
            target, hops, _ = files.resolve(path)
            found += [Link(path, hop, is_end=False) for hop in hops[1:]]
            if target is not None:
                found.append(Link(path, target, is_end=True))
        return found


def _salvaged_config(files: FileTree) -> dict[str, Document]:
    """Only a person may repair a broken config, so read what can still be read about who is one."""
    from cco_action.policy.reader import read_document

    settings = {}
    with contextlib.suppress(InvalidFile):
        data = files.read(names.CONFIG) or b""
        settings = read_document(names.CONFIG, data, only=("agents", "trusted_branches")).data
    return {names.CONFIG: Document(names.CONFIG, settings, {})}
