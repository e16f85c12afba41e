"""Finds `/cco approve <id>` in the Markdown of a comment."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"\s*(?P<fence>`{3,}|~{3,})(?P<rest>.*)")
_HTML_COMMENT_QUOTE_OR_CODE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(blockquote|pre|code)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE
)
# It must stand on a line of its own. Four spaces before it would make it code.
_COMMAND = re.compile(r" {0,3}/cco[ \t]+approve[ \t]+([0-9a-f]{40})\s*", re.IGNORECASE)


def approved_ids(body: str) -> set[str]:
    return {command[1].lower() for line in _own_words(body) if (command := _COMMAND.fullmatch(line))}


def _own_words(body: str) -> Iterator[str]:
    """The lines that are not quoted, fenced as code or hidden."""
    open_fence = ""
    in_quote = False
    for line in re.split(r"\r\n?|\n", _HTML_COMMENT_QUOTE_OR_CODE.sub("-", body)):
        # In Markdown, a quote goes on until a blank line.
        if not line.strip():
            in_quote = False
        elif line.lstrip().startswith(">"):
            in_quote = True

        if open_fence:
            if _closes(open_fence, line):
                open_fence = ""
        elif fence := _opening_fence(line):
            open_fence = fence
        elif not in_quote:
            yield line


def _opening_fence(line: str) -> str | None:
    found = _FENCE.match(line)
    if not found or "`" in found["rest"]:  # with more backticks, it is inline code
        return None
    return found["fence"]


def _closes(open_fence: str, line: str) -> bool:
    found = _FENCE.match(line)
    if not found:
        return False
    return found["fence"].startswith(open_fence) and not found["rest"].strip()
