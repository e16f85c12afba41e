"""Run PyYAML's parser, and turn its errors into a line and a fix."""

import re

import yaml

from cco_action.errors import InvalidFile
from cco_action.policy import names
from cco_action.policy.yaml_tree.builder import QUOTE_IT, TreeBuilder
from cco_action.policy.yaml_tree.characters import line_at, line_text, pasted_character_fix
from cco_action.policy.yaml_tree.node import Node
from cco_action.policy.yaml_tree.normalising import normalised
from cco_action.policy.yaml_tree.strict import StrictBuilder
from cco_action.text import file_text

MAX_TAG_DIRECTIVES = 50

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONTROL_CHARACTER = r"[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]"

# What a line with a syntax error may show, and the fix for it.
_HINTS = (
    (r"[-:\[,]\s*@\w", "Leave out the @ before the name, or put both in quotes."),
    (r"(?:^\s*-|:|\[|,)\s*[*!]", QUOTE_IT),
    (r'"[^"]*\\', "Separate folders with /, not a backslash."),
    (r"^(?:<{7}|={7}|>{7})", "Resolve the merge conflict."),
    (r"^```", "Remove the Markdown fence."),
    (r"\[.*\w\[", 'Put a name that holds [ in quotes, as in "robot[bot]".'),
    (r": .*: ", "Put a value that holds ': ' in quotes."),
)


def policy_text(file: str, data: bytes) -> str:
    """The text of one of cco's own files, ready for `parse`."""
    if len(data) > names.MAX_FILE_BYTES:
        raise names.too_large(file)
    try:
        return normalised(file_text(data))
    except UnicodeDecodeError as error:
        readable = file_text(error.object[: error.start], "replace")
        line = line_at(readable, len(readable))
        raise InvalidFile(file, line, "The text is not UTF-8.", "Save the file as UTF-8.") from None


def parse(file: str, text: str) -> Node:
    """The one document of a file in which nothing may be lost or ambiguous. Raises InvalidFile."""
    documents = _documents(file, text, StrictBuilder(file))
    return documents[0] if documents else Node(None, 1)


def parse_leniently(text: str) -> list[Node]:
    """The documents of another tool's file, which may have tags and repeated keys. Raises InvalidFile."""
    return _documents("", text, TreeBuilder(""))


def _documents(file: str, text: str, builder: TreeBuilder) -> list[Node]:
    # The parser compares each directive with all before it.
    if text.count("%TAG") > MAX_TAG_DIRECTIVES:
        problem = f"The file has over {MAX_TAG_DIRECTIVES} %TAG directives."
        raise InvalidFile(file, line_at(text, text.index("%TAG")), problem, "Remove them.")
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(file, text, error) from None
    except (yaml.YAMLError, ValueError):
        raise _control_character_error(file, text) from None
    return builder.documents


def _syntax_error(file: str, text: str, error: yaml.MarkedYAMLError) -> InvalidFile:
    problem = f"This is not valid YAML: {error.problem}."
    last_line = line_at(text, len(text.rstrip("\r\n")))
    marks = (error.problem_mark, error.context_mark)
    lines = [min(line_at(text, mark.index), last_line) for mark in marks if mark]
    for line in lines:
        written = line_text(text, line)
        hint = next((fix for sign, fix in _HINTS if re.search(sign, written)), None)
        if fixes := [fix for fix in (pasted_character_fix(written), hint) if fix]:
            return InvalidFile(file, line, problem, " ".join(fixes))
    line = lines[0] if lines else 1
    return InvalidFile(file, line, problem, "Check the indentation, brackets and quotes there.")


def _control_character_error(file: str, text: str) -> InvalidFile:
    found = re.search(_CONTROL_CHARACTER, text)
    line = line_at(text, found.start()) if found else 1
    fix = "Remove it, and save the whole file as UTF-8."
    return InvalidFile(file, line, "The text has a control character.", fix)
