"""Lines, and characters that a person cannot see, for error messages."""

import re
import unicodedata

_SPACES = r"\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
_NEVER_IN_A_NAME = r"[\xa0\xad\u2000-\u200b\u202f\u205f\u2060\ufeff]"
# Joiners, direction marks and wide spaces belong in Persian, Japanese or emoji names, but not amid ASCII.
_OF_OTHER_SCRIPTS = r"\u034f\u061c\u1680\u180e\u200c-\u200f\u202a-\u202e\u2061-\u2069\u3000\u3164\ufe0f"
_AMID_ASCII = rf"(?<![^\0-\x7f])[{_OF_OTHER_SCRIPTS}]+(?![^\0-\x7f])"

INVISIBLE = re.compile(f"{_NEVER_IN_A_NAME}|{_AMID_ASCII}")
_BEFORE_SYNTAX = re.compile(rf"""(?<=[ \[{{,])(?:{INVISIBLE.pattern}){{1,8}}(?=["'\[{{#])""")
_INDENTATION = re.compile(rf"^[ {_OF_OTHER_SCRIPTS}]+(?:- [ {_OF_OTHER_SCRIPTS}]*)?", re.MULTILINE)
CURLY_QUOTE = re.compile(r"[\u2018-\u201f\xab\xbb]")
LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028\u2029]")


def invisible_in(text: str) -> str | None:
    """Words for the first invisible character of the text, if it has one."""
    return _words_for(INVISIBLE.search(text))


def never_in_a_name(text: str) -> str | None:
    """The same, but only for a character that no script has a use for in a name."""
    return _words_for(re.search(_NEVER_IN_A_NAME, text))


def without_stray_marks(text: str) -> str:
    """Without the joiners and direction marks that pasting leaves amid ASCII. A wide space can be seen, so it stays."""
    if text.isascii():
        return text
    return re.sub(_AMID_ASCII, lambda found: "".join(filter(str.isspace, found[0])), text)


def with_syntax_uncovered(text: str, wide_space: str) -> str:
    """After an invisible character, YAML takes indentation, a quote or a bracket for part of the text."""
    text = _INDENTATION.sub(lambda found: without_stray_marks(found[0]).replace("\u3000", wide_space), text)
    return _BEFORE_SYNTAX.sub("", text)


def _words_for(found: re.Match[str] | None) -> str | None:
    if not found:
        return None
    return f"an invisible character ({name_of(found[0][0])})"


def name_of(character: str) -> str:
    name = unicodedata.name(character, "line break").lower()
    if character == "\ufeff":
        name = "byte order mark"
    return f"U+{ord(character):04X}, {name}"


def as_typed(text: str) -> str:
    """With plain spaces and straight quotes, and with no character that has no width."""
    text = re.sub(rf"[{_SPACES}\x85\u2028\u2029]", " ", text).replace("\t", "  ")
    text = re.sub(r"[\u2018-\u201b]", "'", text)
    return INVISIBLE.sub("", CURLY_QUOTE.sub('"', text))


def plain_word(text: str) -> str:
    """A name as it looks on the screen, without the curly quotes that a word processor put around it."""
    if text.isascii():
        return text
    return _without_curly_quotes(_visible(text).strip())


def plain_command(text: str) -> str:
    """The same for a command, whose quoted arguments stay as they are."""
    if text.isascii():
        return text
    parts = re.split(r"""('[^']*'|"[^"]*")""", text)
    parts[::2] = map(_visible, parts[::2])
    return _without_curly_quotes("".join(parts).strip())


def _visible(text: str) -> str:
    return INVISIBLE.sub(lambda found: " " if found[0].isspace() else "", text)


def _without_curly_quotes(word: str) -> str:
    if len(word) > 2 and CURLY_QUOTE.match(word[0]) and CURLY_QUOTE.match(word[-1]):
        return word[1:-1]
    return word


def line_at(text: str, index: int) -> int:
    before = text[:index]
    return 1 + before.count("\n") + before.count("\r") - before.count("\r\n")


def line_text(text: str, line: int) -> str:
    """The start of a line, or nothing past the end of the text."""
    return "".join(text.splitlines()[line - 1 : line])[:1000]
