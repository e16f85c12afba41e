"""Keep paths, branch names and messages as text, wherever they are written."""

import re
import shlex

from cco_action.text import encode


def printable(text: str) -> str:
    """One line, with no control, direction-changing or undecodable character."""
    text = text.replace("##[", "##\\x5b")  # GitHub's runner obeys this anywhere in a line
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _spelled(char) for char in text)


def _spelled(char: str) -> str:
    if "\udc80" <= char <= "\udcff":
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode()


def shell_word(text: str) -> str:
    """A POSIX shell word that survives `printable` and holds no backtick."""
    if printable(text) == text and "`" not in text:
        return shlex.quote(text)
    plain = "".join(
        chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:03o}" for byte in encode(text)
    )
    return f"\"$(printf '{plain}')\""


def markdown_text(text: str) -> str:
    """Prose that starts no markup, HTML, link or mention."""
    return re.sub(r"[\\`*_\[\]<>|&~#@!$]|:(?=//)", lambda found: f"&#{ord(found[0])};", printable(text))


def markdown_code(text: str) -> str:
    """A code span that the text cannot close. Not for table cells, which a `|` would end."""
    text = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
