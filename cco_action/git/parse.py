"""Readers of git's plumbing output. Output that is cut short or malformed is an error, never a shorter list."""

from cco_action.errors import CcoError
from cco_action.model.change import Commit
from cco_action.model.tree import Diff, Entry
from cco_action.text import decode

COMMIT_FORMAT = "--format=%H %P%x00%ae%x00%B%x00"


class Garbled(CcoError):
    def __init__(self, what: str) -> None:
        super().__init__(
            "git_failed", f"git's {what} is incomplete or malformed.", "Try again; `git fsck` shows damage."
        )


def diffs(output: bytes, count: int) -> list[Diff]:
    """`diff-tree --stdin --always -z --raw`: for each request a header, then records and paths."""
    found: list[Diff] = []
    fields = decode(output).split("\0")
    ends_with_header = bool(fields[-1])
    if not ends_with_header:
        fields.pop()
    elif not fields[-1].endswith("\n"):
        raise Garbled("list of changes")
    rest = iter(fields)
    try:
        for field in rest:
            if field[0] != ":":
                # A commit's header is a field of its own; that of two trees ends with a line break.
                while field and field[0] != ":":
                    current: Diff = {}
                    found.append(current)
                    field = field.partition("\n")[2]
                if not field:
                    continue
            current[next(rest)] = field if field[1] != ":" else _against_first_parent(field)
    except (IndexError, StopIteration, UnboundLocalError):
        raise Garbled("list of changes") from None
    if len(found) != count or (ends_with_header and found[-1]):
        raise Garbled("list of changes")
    return found


def one_diff(output: bytes) -> Diff:
    """The same records with no header, as `diff-index` gives them."""
    return diffs(b"-\0" + output, 1)[0]


def _against_first_parent(combined: str) -> str:
    fields = combined.lstrip(":").split(" ")
    parents = len(combined) - len(combined.lstrip(":"))
    return f":{fields[0]} {fields[parents]} {fields[parents + 1]} {fields[2 * parents + 1]} M"


def commits(output: bytes) -> list[Commit]:
    """`rev-list --no-commit-header` with COMMIT_FORMAT. Git ends a message at its first NUL."""
    *fields, end = decode(output).split("\0")
    if len(fields) % 3 or end.strip():
        raise Garbled("list of commits")
    found = []
    for at in range(0, len(fields), 3):
        ids = fields[at].split()
        if not ids:
            raise Garbled("list of commits")
        found.append(Commit(ids[0], tuple(ids[1:]), fields[at + 1], fields[at + 2]))
    return found


def tree(data: bytes, id_bytes: int) -> dict[str, Entry]:
    """A tree object: `<mode> <name>\\0<binary id>`, repeated."""
    entries = {}
    at = 0
    while at < len(data):
        end = data.find(b"\0", at)
        mode, _, name = data[at:end].partition(b" ")
        at = end + 1 + id_bytes
        if end < 0 or at > len(data) or not mode.isdigit():
            raise Garbled("tree object")
        entries[decode(name)] = Entry(_canonical(mode), data[end + 1 : at].hex())
    return entries


def _canonical(mode: bytes) -> str:
    """Old or crafted trees hold modes such as 100664 or 0120777; diffs show them as git reads them."""
    digits = mode.decode()[-6:].zfill(6)
    if digits.startswith("10"):
        return "100755" if digits[3] in "1357" else "100644"
    return digits[:2] + "0000" if digits[:2] in ("04", "12") else "160000"
