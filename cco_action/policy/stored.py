"""The policy files that a commit, the index or a planned write holds."""

from collections.abc import Callable, Mapping
from typing import Any

from cco_action.errors import InvalidFile
from cco_action.model.tree import FileTree, TreeEntry
from cco_action.policy import names
from cco_action.policy.document import Document

# Returns what the function computes, or what it once computed for this key. The result must be JSON data.
Remember = Callable[[str, Callable[[], Any]], Any]


def compute_each_time(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


def policy_entries(files: FileTree) -> dict[str, TreeEntry]:
    """Each policy file that exists, with links followed."""
    found = {}
    for file in names.POLICY_FILES:
        target, links, _ = files.resolve(file)
        entry = files.entry(target) if target else None
        # A link that leaves the repository or names a missing file stays a link, which is an error to read.
        if not entry and links and (target is None or links[-1].endswith(".yaml")):
            entry = files.entry(links[0])
        if entry:
            found[file] = entry
    return found


def read_all(
    files: FileTree, entries: Mapping[str, TreeEntry], remember: Remember
) -> tuple[dict[str, Document], list[InvalidFile]]:
    """The files that can be read, and what is wrong with the others."""
    files.objects.expect(entry.oid for entry in entries.values() if entry.is_file)
    documents, errors = {}, []
    for file, entry in entries.items():
        try:
            documents[file] = _read(files, file, entry, remember)
        except InvalidFile as error:
            errors.append(error)
    return documents, errors


def errors_in_changed(before: FileTree, after: FileTree, remember: Remember) -> list[InvalidFile]:
    """What is wrong with the policy files that differ between the two, as far as their content is known."""
    old, new = policy_entries(before), policy_entries(after)
    changed = {file: entry for file, entry in new.items() if entry != old.get(file) and entry.is_known}
    return read_all(after, changed, remember)[1]


def parse(file: str, content_id: str, content: Callable[[], bytes], remember: Remember) -> Document:
    def read() -> Document:
        from cco_action.policy.reader import read_document  # imports PyYAML and jsonschema

        return read_document(file, content())

    return Document(*remember(f"{names.schema_name(file)}-{content_id}", read))


def _read(files: FileTree, file: str, entry: TreeEntry, remember: Remember) -> Document:
    if not entry.is_file:
        raise InvalidFile(file, 1, "This is not a file in the repository.", "Replace it with a regular file.")
    return parse(file, entry.oid, lambda: files.objects.blob(entry.oid, names.MAX_FILE_BYTES + 1), remember)
