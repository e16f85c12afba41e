"""Characters that a person cannot see or tell apart, and the lines of a text."""

import re
import unicodedata

_NEVER_IN_A_NAME = r"\xa0\xad\u2000-\u200b\u202f\u205f\u2060\ufeff"
# Joiners, direction marks and wide spaces belong in Persian, Japanese or emoji names, but not amid ASCII.
_OF_OTHER_SCRIPTS = r"\u034f\u061c\u1680\u180e\u200c-\u200f\u202a-\u202e\u2061-\u2069\u3000\u3164\ufe0f"
_AMID_ASCII = rf"(?<![^\0-\x7f])[{_OF_OTHER_SCRIPTS}]+(?![^\0-\x7f])"

UNSEEN = _NEVER_IN_A_NAME + _OF_OTHER_SCRIPTS  # for a character class
INVISIBLE = re.compile(f"[{_NEVER_IN_A_NAME}]|{_AMID_ASCII}")
CURLY_QUOTE = re.compile(r"[\u2018-\u201f\xab\xbb]")
LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028\u2029]")


def invisible_in(text: str) -> str | None:
    """Words for the first invisible character of the text, if it has one."""
    return _words_for(INVISIBLE.search(text))


def never_in_a_name(text: str) -> str | None:
    """The same, but only for a character that no script has a use for in a name."""
    return _words_for(re.search(f"[{_NEVER_IN_A_NAME}]", text))


def without_stray_marks(text: str) -> str:
    """Without the joiners and direction marks that pasting leaves amid ASCII. A wide space can be seen, so it stays."""
    if text.isascii():
        return text
    return re.sub(_AMID_ASCII, lambda found: "".join(filter(str.isspace, found[0])), text)


def pasted_character_fix(line: str) -> str | None:
    """What to do about a character on a faulty line that looks like another, or like none."""
    if re.match(r" *\t", line):
        return "Indent with spaces, not tabs."
    if invisible := invisible_in(line):
        return f"The line has {invisible}; type it again."
    if CURLY_QUOTE.search(line):
        return 'The line has a curly quote, which YAML takes for text. Use straight quotes: "like this".'
    return None


def hidden_line_break_fix(text: str) -> str | None:
    """YAML ends a line at such a character, so the error that it causes shows on a later one."""
    found = re.search(r"[\x85\u2028\u2029]", text)
    if not found:
        return None
    return f"Line {line_at(text, found.start())} has {_words_for(found)}; type it again."


def _words_for(found: re.Match[str] | None) -> str | None:
    if not found:
        return None
    character = found[0][0]
    name = "byte order mark" if character == "\ufeff" else unicodedata.name(character, "line break").lower()
    return f"an invisible character (U+{ord(character):04X}, {name})"


def as_it_looks(text: str) -> str:
    """With a plain space for each kind of space, and without the characters that have no width."""
    return re.sub(f"[{UNSEEN}]", _space_or_nothing, text)


def _space_or_nothing(found: re.Match[str]) -> str:
    return " " if found[0].isspace() else ""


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
    return INVISIBLE.sub(_space_or_nothing, text)


def _without_curly_quotes(word: str) -> str:
    if len(word) > 2 and CURLY_QUOTE.match(word[0]) and CURLY_QUOTE.match(word[-1]):
        return word[1:-1]
    return word


def line_at(text: str, index: int) -> int:
    before = text[:index]
    return 1 + before.count("\n") + before.count("\r") - before.count("\r\n")


def line_text(text: str, line: int) -> str:
    """The start of a line, or nothing past the end of the text."""
    return "".join(re.split(r"\r\n|\r|\n", text, maxsplit=line)[line - 1 : line])[:1000]
