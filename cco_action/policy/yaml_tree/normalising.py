"""Make a pasted policy's layout what it looks like on the screen, before YAML reads it.

YAML takes a no-break, wide or zero-width space for text. In indentation, or beside a dash, colon, quote or
bracket, that would move or swallow a setting. Inside a value it is the user's text, and stays.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from cco_action.policy.yaml_tree.characters import UNSEEN, as_it_looks

_MAX_STRAY_SPACES = 8  # in one line

_BLANK = f"[ {UNSEEN}]"
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')"""
_LINE = re.compile(
    rf"(?P<lead>{_BLANK}*(?:-(?:{_BLANK}+|$))*)"
    rf"""(?:(?P<key>(?:{_QUOTED}|(?!{_BLANK}|- )[^"'\[{{#:][^#:]*):)(?P<gap>{_BLANK}+|$))?"""
    r"(?P<value>.*)"
)
_BLOCK_HEADER = re.compile(r"(?:[&!]\S* +){0,2}[|>][-+\d]*\s*(?:#|$)")
# A value that is not plain text. `[WIP] Fix it` only starts like a list.
_SYNTAX = re.compile(rf"""$|#|{_BLOCK_HEADER.pattern}|(?!(?:{_QUOTED}|\[[^\]]*\])\s*\w)["'\[{{]""")
_ODD_SPACE = re.compile(r"(?<!-)[^\S ]|[^\S ](?= )")  # but not the only space after a dash
_QUOTED_OR_BESIDE_SYNTAX = re.compile(
    rf"""(?P<quoted>(?<![\w\\])(?:{_QUOTED}|["'].*))"""  # a quote may close on a later line
    rf"""|(?<=[ \[{{,:])[{UNSEEN}]+(?= *["'\[{{#])"""
    rf"""|(?<=["'\]}}]){_BLANK}+(?=[#,:\]}}]|$)"""
)
_WORD_AND_COMMENT = re.compile(rf"^([^ ]+ +)[{UNSEEN}]+(?=#\D)")


class _Below(Enum):
    """What may stand on the lines below a line."""

    CHILDREN = auto()
    SYNTAX = auto()
    BLOCK = auto()
    QUOTED_TEXT = auto()
    PLAIN_TEXT = auto()


class _Line(NamedTuple):
    """The parts of one line of layout."""

    lead: str  # the indentation, with the dashes of a list
    key: str  # with its colon
    gap: str
    value: str

    @property
    def column(self) -> int:
        """Of the key or the value, as it looks."""
        return len(as_it_looks(self.lead))

    @property
    def typed_indent(self) -> int:
        return _spaces_before(self.lead)

    @property
    def seen_indent(self) -> int:
        return _spaces_before(as_it_looks(self.lead))

    @property
    def is_blank(self) -> bool:
        return not self.key and "-" not in self.lead and self.value[:1] in ("", "#")


def normalised(text: str) -> str:
    """Every line keeps its number."""
    if not re.search(f"[{UNSEEN}]", text):
        return text
    parts = re.split(r"([\r\n\x85\u2028\u2029]+)", text)
    layout = _Layout([_Line(*found.groups("")) for found in map(_LINE.match, parts[::2]) if found])
    parts[::2] = layout.plain_lines()
    return "".join(parts)


class _Layout:
    """Follows the lines from the top, to tell those of the layout from those that continue a text."""

    def __init__(self, lines: list[_Line]) -> None:
        self._lines = lines
        self._columns = {line.column for line in lines if not line.is_blank and line.lead.isascii()}
        self._owner_column = -1  # of the latest key or dash
        self._below = _Below.CHILDREN  # what the lines deeper than that are
        self._block_indent = 0  # of the text below a | or >, once its first line is seen

    def plain_lines(self) -> Iterator[str]:
        for number, line in enumerate(self._lines):
            if self._starts_block(line):
                yield self._first_line_of_block(line, number)
            elif 0 < self._block_indent <= line.seen_indent:
                # Beyond the block's own indentation a space is text, as before a Japanese paragraph.
                indentation = rf"^(?:[{UNSEEN}]*?\s){{0,{self._block_indent}}}"
                yield re.sub(indentation, lambda found: as_it_looks(found[0]), "".join(line))
            elif self._continues_text(line):
                yield "".join(line)
            else:
                yield self._layout_line(line, number)

    def _lines_after(self, number: int) -> Iterator[_Line]:
        later = (self._lines[each] for each in range(number + 1, len(self._lines)))
        return (line for line in later if not line.is_blank)

    def _starts_block(self, line: _Line) -> bool:
        if self._block_indent or self._below is not _Below.BLOCK:
            return False
        return line.seen_indent > self._owner_column and bool("".join(line).strip(" "))

    def _first_line_of_block(self, line: _Line, number: int) -> str:
        if line.typed_indent > self._owner_column:
            self._block_indent = line.typed_indent
            return "".join(line)
        others = takewhile(lambda other: other.seen_indent > self._owner_column, self._lines_after(number))
        self._block_indent = min(each.seen_indent for each in (line, *others))
        return re.sub(f"^{_BLANK}*", " " * self._block_indent, "".join(line))

    def _continues_text(self, line: _Line) -> bool:
        if line.typed_indent <= self._owner_column:
            return False
        return self._below is _Below.QUOTED_TEXT or (self._below is _Below.PLAIN_TEXT and not line.is_blank)

    def _layout_line(self, line: _Line, number: int) -> str:
        if line.key and _is_sentence(line, next(self._lines_after(number), None)):
            line = _Line(line.lead, "", "", line.key + line.gap + line.value)
        lead, value = self._plain_lead(line), _plain_value(line)
        if line.key or "-" in lead:
            self._owner_column = len(lead) if line.key else lead.rindex("-")
        if not line.is_blank:
            self._columns.add(len(lead))
            self._below, self._block_indent = _what_follows(value), 0
        return lead + line.key + as_it_looks(line.gap) + value

    def _plain_lead(self, line: _Line) -> str:
        """An odd space counts as a space, unless the line is aligned with others only without it."""
        lead = as_it_looks(line.lead)
        is_more_text = self._below is _Below.PLAIN_TEXT and not line.key and "-" not in lead
        if line.lead.isascii() or len(lead) in self._columns or is_more_text:
            return lead
        for dropped in range(1, _MAX_STRAY_SPACES + 1):
            narrow = as_it_looks(_ODD_SPACE.sub("", line.lead, count=dropped))
            leaves_its_owner = self._below is _Below.CHILDREN and len(narrow) <= self._owner_column
            if len(narrow) in self._columns and not leaves_its_owner:
                return narrow
        return lead


def _spaces_before(text: str) -> int:
    return len(text) - len(text.lstrip(" "))


def _what_follows(value: str) -> _Below:
    if value[:1] in ("", "#") or re.fullmatch(r"&\S+ *", value):
        return _Below.CHILDREN
    if _BLOCK_HEADER.match(value):
        return _Below.BLOCK
    if value[0] in "[{" or re.match(_QUOTED, value):
        return _Below.SYNTAX
    return _Below.QUOTED_TEXT if value[0] in "\"'" else _Below.PLAIN_TEXT


def _is_sentence(line: _Line, following: _Line | None) -> bool:
    """As in `- Note: keep it`, where no plain space follows the colon and no other key stands below."""
    if not line.value or line.gap.startswith(" "):
        return False
    if following and following.key and "-" not in following.lead and following.column == line.column:
        return False
    return "-" in line.lead or line.key[0].isupper()


def _plain_value(line: _Line) -> str:
    if _SYNTAX.match(line.value):
        return _QUOTED_OR_BESIDE_SYNTAX.sub(_unless_quoted, line.value)
    # Unseen characters between the last plain space and a text are part of the text.
    _, space, start = (line.gap or line.lead).rpartition(" ")
    if not space or "-" in start:
        start = ""
    return start + _WORD_AND_COMMENT.sub(r"\1", line.value)


def _unless_quoted(found: re.Match[str]) -> str:
    return found["quoted"] or as_it_looks(found[0])
