"""Shell scripts, read only as far as their commands and whether a failure of each counts."""

import re
import shlex
from typing import NamedTuple

_MAX_LINE = 10_000
_OPERATORS = {"&&", "||", ";", "|", "&", "(", ")", "{", "}"}
_PREFIXES = r"\w+=.*|then|do|else|time|exec|sudo|env|cross-env"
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
    standing = ""  # what mutes every command from here on
    for line in script.split("\n"):
        parts = _split(words(re.sub(r"\d?>&\d", "", line)))
        for index, (command, _) in enumerate(parts):
            if command == ["exit", "0"] and index == 0 and not re.search(r"\b(if|case)\b|[{(]\s*\n", script):
                standing = "an exit 0 before it"
            elif command[:2] == ["set", "+e"] and not keeps_status and re.search(r"exit 0\s*$", script):
                standing = "set +e"
            elif command[0] not in _DOES_NOTHING:
                found.append(Command(tuple(command), standing or _muted(parts[index:], keeps_status)))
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
    last = parts[-1][0]
    succeeds = last[0] in ("true", ":", "echo", "printf") or last == ["exit", "0"]
    if len(parts) < 2 or not succeeds:
        return ""
    operator = parts[-2][1]
    if operator == "||" and not (keeps_status and last[0] == "echo"):
        return f"|| {' '.join(last[:2] if last[0] == 'exit' else last[:1])}"
    if operator == ";" and last[0] in ("true", "exit") and not keeps_status:
        return f"; {' '.join(last)}"
    return ""
