"""Shell scripts, read only as far as their commands and whether a failure of each counts."""

import re
import shlex
from itertools import pairwise
from typing import NamedTuple

_MAX_LINE = 10_000
_MAX_CHAIN = 50
_OPERATORS = {"&&", "||", ";", "|", "&", "(", ")", "{", "}"}
_PREFIXES = r"\w+=.*|if|!|then|do|else|time|exec|sudo|env|cross-env"
_DOES_NOTHING = {
    "true",
    ":",
    "echo",
    "printf",
    "exit",
    "cd",
    "set",
    "export",
    "sleep",
    "fi",
    "done",
    "pwd",
    "ls",
}


class Command(NamedTuple):
    words: tuple[str, ...]
    muted: str  # why it cannot fail the script, or ""


def words(text: str) -> list[str]:
    lexer = shlex.shlex(text[:_MAX_LINE], posix=True, punctuation_chars="&|;()")
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # a quote that closes on another line
        return text[:_MAX_LINE].split()


def commands(script: str) -> list[Command]:
    """Those that do something."""
    script = re.sub(r"\$\{\{[^{}]*\}\}", "$EXPRESSION", script.replace("\\\n", " "))
    keeps_status = re.search(r"\$\?|PIPESTATUS|exit [1-9$]", script) is not None
    found: list[Command] = []
    lines = [parts for line in script.split("\n") if (parts := _split(words(re.sub(r"\d?>&\d", "", line))))]
    has_branches = re.search(r"\b(if|case)\b|[{(][ \t]*\n", script) is not None
    has_exited = ignores_errors = False
    for parts in lines:
        has_exited = has_exited or (parts[0][0] == ["exit", "0"] and not has_branches)
        for index, (command, _) in enumerate(parts):
            if command[:2] in (["set", "+e"], ["set", "-e"]):
                ignores_errors = command[1] == "+e" and not keeps_status and not has_branches
            if command[0] in _DOES_NOTHING:
                continue
            muted = _muted(parts[index : index + _MAX_CHAIN], keeps_status)
            if has_exited:
                muted = "an exit 0 before it"
            elif ignores_errors and parts is not lines[-1]:
                muted = "set +e"
            found.append(Command(tuple(command), muted))
    return found


def _split(tokens: list[str]) -> list[tuple[list[str], str]]:
    """Each command with the operator after it."""
    parts: list[tuple[list[str], str]] = []
    command: list[str] = []
    for token in [*tokens, ""]:
        if token in _OPERATORS or not token:
            if command:
                parts.append((command, token))
            elif parts and token in ("||", "&&"):  # after a closing bracket
                parts[-1] = (parts[-1][0], token)
            command = []
        elif command or not re.fullmatch(_PREFIXES, token):
            command.append(token)
    return parts


def _muted(parts: list[tuple[list[str], str]], keeps_status: bool) -> str:
    """By the rest of its line."""
    for position, ((_, operator), (following, after)) in enumerate(pairwise(parts), 2):
        is_success = following in (["true"], [":"], ["exit", "0"])
        only_reports = following[0] in ("echo", "printf") and not keeps_status and after in ("", ")", "}")
        if operator == "||":
            if is_success or only_reports:
                return f"|| {' '.join(following) if is_success else following[0]}"
        elif operator == ";":
            is_the_end = is_success and position == len(parts) and not keeps_status
            return f"; {' '.join(following)}" if is_the_end else ""
    return ""
