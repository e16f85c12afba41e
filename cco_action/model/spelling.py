"""One spelling for all the names that macOS or Windows would open as the same file."""

import re

# HFS+ ignores these code points; git's own is_hfs_dotgit() lists the same ones.
_IGNORED = dict.fromkeys([*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF])
_SUFFIX_HINTS = ("./", " /", ".\0", " \0", "::$")


def fold(text: str) -> str:
    """Fold a path, or many paths joined by NUL."""
    if text.isascii():
        text = text.lower()
    else:
        from unicodedata import normalize

        text = normalize("NFC", normalize("NFD", text.translate(_IGNORED)).casefold())
    text = text.replace("\\", "/")
    if text.endswith((".", " ")) or any(hint in text for hint in _SUFFIX_HINTS):
        text = re.sub(r"[^/\0]+", lambda name: _trimmed(name[0]), text)
    return text


def _trimmed(name: str) -> str:
    """Windows drops trailing dots and spaces, and `name::$DATA` is `name`."""
    return name.partition("::$")[0].rstrip(". ") or name
