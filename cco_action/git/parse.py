"""Readers of git's plumbing output. Output that is cut short or malformed is an error, never a shorter list."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain
from operator import itemgetter

from cco_action.errors import CcoError
from cco_action.model.commit import Commit
from cco_action.model.diff import FOLDER, LINK, SUBMODULE, Diff, PathEdit, TreeEntry
from cco_action.text import decode

COMMIT_FORMAT = "--format=%H %P%x00%an%x00%ae%x00%B%x00"
_FIELDS_OF_A_COMMIT = 4

_ABSENT = "000000"
_ADDED = f":{_ABSENT}"
_both_modes = itemgetter(slice(len(":100644 100644")))


class Garbled(CcoError):
    """Git's output is cut short or malformed."""

    def __init__(self, what: str) -> None:
        cause = f"git's {what} is incomplete or malformed."
        super().__init__("git_failed", cause, "Try again; `git fsck` shows damage.")


class RawDiff(Diff):
    """Holds git's records, ":<old mode> <new mode> <old id> <new id> <status>", by path.

    A push can have 100,000 of them and rules look at a handful, so each is parsed only when asked for.
    """

    def __getitem__(self, path: str) -> PathEdit:
        old_mode, new_mode, old_id, new_id, _ = self._edits[path][1:].split(" ")
        return PathEdit(_entry(old_mode, old_id), _entry(new_mode, new_id))

    @cached_property
    def _pairs_of_modes(self) -> set[str]:
        """There are only a few, and they answer most questions about all the records."""
        return set(map(_both_modes, self._edits.values()))

    def links(self) -> Collection[str]:
        if not any(LINK in pair or SUBMODULE in pair for pair in self._pairs_of_modes):
            return ()
        return super().links()

    def existing(self) -> Iterable[str]:
        if all(pair.startswith(_ADDED) for pair in self._pairs_of_modes):
            return ()
        return [path for path, record in self._edits.items() if not record.startswith(_ADDED)]

    @property
    def has_conflicts(self) -> bool:
        return any(record.endswith("U") for record in self._edits.values())


def _entry(mode: str, oid: str) -> TreeEntry | None:
    return None if mode == _ABSENT else TreeEntry(mode, oid)


def diffs(chunks: Iterable[bytes], count: int) -> Iterator[RawDiff]:
    """`diff-tree --stdin --always -z --raw`: for each of `count` requests a header, then records and paths.

    A diff is given out once the next header shows that it is whole, and the last one once the output has ended.
    """
    fields = chain.from_iterable(_fields(chunks))
    records: dict[str, str] = {}
    headers = 0
    for field in fields:
        # A commit's header is a field of its own. That of two trees ends with a line break, not a NUL.
        while not field.startswith(":"):
            headers += 1
            if not field or headers > count:
                raise Garbled("list of changes")
            if headers > 1:
                yield RawDiff(records)
                records = {}
            field = field.partition("\n")[2]
            if not field:
                break
        else:
            path = next(fields, None)
            if not path or not headers:
                raise Garbled("list of changes")
            records[path] = _against_first_parent(field) if field.startswith("::") else field
    if headers != count:
        raise Garbled("list of changes")
    yield RawDiff(records)


def _fields(chunks: Iterable[bytes]) -> Iterator[list[str]]:
    """The NUL-ended fields of a stream, as many at a time as are whole."""
    rest = b""
    for chunk in chunks:
        whole, nul, rest = (rest + chunk).rpartition(b"\0")
        if nul:
            yield decode(whole).split("\0")
    if rest:  # only the headers of trees that do not differ may follow the last NUL
        if not rest.endswith(b"\n") or not _are_tree_headers(rest):
            raise Garbled("list of changes")
        yield [decode(rest)]


def _are_tree_headers(text: bytes) -> bool:
    return all(len(line) in (2 * 40 + 1, 2 * 64 + 1) for line in text.splitlines())


def one_diff(output: bytes) -> RawDiff:
    """The same records with no header, as `diff-index` gives them."""
    (diff,) = diffs([b"header\0", output], 1)
    return diff


def _against_first_parent(combined: str) -> str:
    """A merge's record has a colon, a mode and an id for each parent, and then the result's."""
    parents = len(combined) - len(combined.lstrip(":"))
    fields = combined[parents:].split(" ")
    modes, ids = fields[: parents + 1], fields[parents + 1 : -1]
    if len(ids) != len(modes):
        raise Garbled("list of changes")
    return f":{modes[0]} {modes[-1]} {ids[0]} {ids[-1]} M"


def commits(output: bytes) -> list[Commit]:
    """`rev-list --no-commit-header` with COMMIT_FORMAT. Git ends a message at its first NUL."""
    *fields, rest = decode(output).split("\0")
    if len(fields) % _FIELDS_OF_A_COMMIT or rest.strip():
        raise Garbled("list of commits")
    found = []
    for start in range(0, len(fields), _FIELDS_OF_A_COMMIT):
        id_line, name, email, message = fields[start : start + _FIELDS_OF_A_COMMIT]
        ids = id_line.split()
        if not ids:
            raise Garbled("list of commits")
        found.append(Commit(ids[0], tuple(ids[1:]), email, message, name))
    return found


def tree(data: bytes, id_bytes: int) -> dict[str, TreeEntry]:
    """A tree object: `<mode> <name>\\0<binary id>`, repeated."""
    entries = {}
    start = 0
    while start < len(data):
        nul = data.find(b"\0", start)
        mode, _, name = data[start:nul].partition(b" ")
        start = nul + 1 + id_bytes
        if nul < 0 or start > len(data) or not mode.isdigit():
            raise Garbled("tree object")
        entries[decode(name)] = TreeEntry(_canonical(decode(mode)), data[nul + 1 : start].hex())
    return entries


def _canonical(mode: str) -> str:
    """Old or crafted trees hold modes such as 100664 or 0120777; diffs show them as git reads them."""
    digits = mode[-6:].zfill(6)
    if digits.startswith("10"):
        is_executable = digits[3] in "1357"
        return "100755" if is_executable else "100644"
    return {"04": FOLDER, "12": LINK}.get(digits[:2], SUBMODULE)
