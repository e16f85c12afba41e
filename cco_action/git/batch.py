"""Many names as the input of one git process."""

from collections.abc import Iterable

from cco_action.text import encode


def lines(items: Iterable[str]) -> bytes:
    return encode("".join(f"{item}\n" for item in items))


def paths(names: Iterable[str]) -> bytes:
    """For -z, since a path may hold a line break."""
    return encode("".join(f"{name}\0" for name in names))


def revisions(heads: Iterable[str], known: Iterable[str]) -> bytes:
    """The commits that `heads` reach and `known` do not."""
    return lines([*heads, *(f"^{tip}" for tip in known)])


def octal_path(path: str) -> str:
    """Between double quotes, git reads this as the path, whatever characters it has."""
    return "".join(f"\\{byte:03o}" for byte in encode(path))
