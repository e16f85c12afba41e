"""Commands as people write them in a policy. They run with no shell."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence

from cco_action.errors import CcoError

# An escaped character, or text in single or double quotes.
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
# An operator or an expansion. "#" and "~" count only at the start of a word.
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*\n\0]|(?<!\S)[#~]")
_ASSIGNMENT = re.compile(r"\w+=")


class RejectedCommand(CcoError):
    """A command that cco will not or cannot run."""

    def __init__(self, command: str, problem: str, fix: str) -> None:
        super().__init__("verify_command_rejected", f"The command '{command}' {problem}.", fix)


def split(command: str) -> list[str]:
    """A command's words. Raises CcoError if it would need a shell."""
    command = command.strip()  # a YAML block ends in a newline
    if _ASSIGNMENT.match(command):
        fix = "Start it with env. In a contract or a task, that needs its first words in command_allowlist."
        raise RejectedCommand(command, "sets a variable, and no shell runs it", fix)
    syntax = _SHELL_SYNTAX.search(_QUOTED.sub("_", command))
    if syntax:
        fix = (
            "Write one entry for each command, or quote the text. For more, use a script; "
            "in a contract or a task, add it to command_allowlist."
        )
        raise RejectedCommand(command, f"has the shell syntax {syntax[0]!r}, and no shell runs it", fix)
    try:
        return shlex.split(command)
    except ValueError:
        raise RejectedCommand(command, "has an unclosed quote", "Close it.") from None


def program_of(argv: Sequence[str]) -> str:
    """The program that a command starts, behind any `env NAME=VALUE`."""
    if argv[0] != "env":
        return argv[0]
    for word in argv[1:]:
        if not _ASSIGNMENT.match(word) and not word.startswith("-"):
            return word
    return "env"


def require_programs(commands: Sequence[str], root: str, search_path: str | None = None) -> None:
    """Refuse a program given as a bare name that is not on PATH, as seen from the folder `root`.

    One given by its path is left alone, since the agent may be about to write it.
    """
    folders = os.get_exec_path() if search_path is None else search_path.split(os.pathsep)
    from_root = os.pathsep.join(os.path.join(root, folder) for folder in folders)
    for command in commands:
        program = split(command)[0]
        if "/" not in program and not shutil.which(program, path=from_root):
            fix = (
                "Install it, activate its virtual environment, or give its path, "
                f"such as .venv/bin/{program} or ./{program}."
            )
            raise RejectedCommand(command, f"needs the program '{program}', which is not on PATH", fix)
