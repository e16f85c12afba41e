"""Lines, and characters that a person cannot see, for error messages."""

import re
import unicodedata

INVISIBLE = re.compile(r"[\xa0\xad\u2000-\u200b\u202f\u205f\u2060\ufeff]")
LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028\u2029]")


def invisible_in(text: str) -> str | None:
    """Words for the first invisible character of the text, if it has one."""
    found = INVISIBLE.search(text)
    if not found:
        return None
    name = unicodedata.name(found[0]).lower()
    if found[0] == "\ufeff":
        name = "byte order mark"
    return f"an invisible character (U+{ord(found[0]):04X}, {name})"


def line_at(text: str, index: int) -> int:
    before = text[:index]
    return 1 + before.count("\n") + before.count("\r") - before.count("\r\n")


def line_text(text: str, line: int) -> str:
    """The start of a line, or nothing past the end of the text."""
    return "".join(text.splitlines()[line - 1 : line])[:1000]
