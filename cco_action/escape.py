"""Keep paths, branch names and messages as text, wherever they are written."""

import re
import shlex

from cco_action.text import encode

# Each may start markup, HTML, a link or a mention.
_MARKDOWN_SIGNS = r"[\\`*_\[\]<>|&~#@!$]|:(?=//)"


def printable(text: str) -> str:
    """One line, with no control, direction-changing or undecodable character."""
    text = text.replace("##[", "##\\x5b")  # GitHub's runner obeys this anywhere in a line
    if text.isprintable():
        return text
    return "".join(map(_printable_character, text))


def _printable_character(char: str) -> str:
    if char.isprintable():
        return char
    if "\udc80" <= char <= "\udcff":  # how `decode` keeps a byte that is not UTF-8
        return f"\\x{encode(char).hex()}"
    return ascii(char)[1:-1]  # Python's own escape, without the quotes


def shell_word(text: str) -> str:
    """A POSIX shell word that survives `printable` and holds no backtick."""
    if printable(text) == text and "`" not in text:
        return shlex.quote(text)
    escaped = "".join(map(_for_printf, encode(text)))
    return f"\"$(printf '{escaped}')\""


def _for_printf(byte: int) -> str:
    char = chr(byte)
    if char.isascii() and char.isalnum():
        return char
    return f"\\{byte:03o}"


def markdown_text(text: str) -> str:
    """Prose that starts no markup, HTML, link or mention."""
    return re.sub(_MARKDOWN_SIGNS, lambda sign: f"&#{ord(sign[0])};", printable(text))


def markdown_code(text: str) -> str:
    """A code span that the text cannot close. Not for table cells, which a `|` would end."""
    text = printable(text)
    backtick_runs: list[str] = re.findall("`+", text)
    if not backtick_runs:
        return f"`{text}`"
    fence = max(backtick_runs, key=len) + "`"
    return f"{fence} {text} {fence}"
