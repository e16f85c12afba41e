"""What a shell script would run, and whether a failure of each command counts. Nothing is executed."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content import syntax
from cco_action.content.formats.document import Unreadable
from cco_action.content.syntax import Node, text_of

_MAX_DEPTH = 200  # each && or || is one more level
_MAX_LINE = 1000  # where lines are read one by one
_MAX_LAUNCHER_WORDS = 16
_IDLE = {"true", ":", "echo", "printf", "exit", "cd", "set", "sleep", "break", "pwd", "ls", "fi", "done"}
_ALWAYS_SUCCEEDS = r"(true|:|exit 0)$|(echo|printf|sleep)\b"
_PASSES_TEXT_ON = r"(tee|cat|head|tail|true)\b"
_READS_THE_STATUS = r"\$\?|PIPESTATUS|\bexit\b(?! 0)|(^|\s)(trap|source|wait)\b|^[ \t]{0,40}\. "
_LOOPS = ("for_statement", "c_style_for_statement", "while_statement")
# The keywords are for a line that is read without the others.
_PREFIXES = r"\w+=.*|time|exec|sudo|env|cross-env|then|do|else"
_LAUNCHERS = (
    r"(uv|poetry|pdm|hatch|pipenv|pipx|coverage|deno|go) run|(pnpm|yarn|npm|bundle) exec|uvx|npx|bunx|pnpm|yarn"
    r"|nyc|c8|xvfb-run|nohup|timeout|python[\d.]*|\d+[smh]?|" + _PREFIXES
)
_NAMES_A_PACKAGE = ("--with", "--package", "--group", "--only-group", "--extra")


class ShellCommand(NamedTuple):
    """One command of a script, with what becomes of its failure."""

    words: tuple[str, ...] = ()
    folder: str = ""  # where `cd` has led, from where the script starts
    muted: str = ""  # what throws its failure away on purpose, such as `|| true`
    masked: str = ""  # what hides its failure as a side effect, such as a pipe
    is_retried: bool = False

    def calls(self) -> Iterator[tuple[str, ...]]:
        """Its words, and then from each place where a launcher such as `uv run` may start another program."""
        start = 0
        while start < min(len(self.words), _MAX_LAUNCHER_WORDS):
            word, *rest = self.words[start : start + 2]
            previous = self.words[start - 1] if start else ""
            if not word.startswith("-") and previous not in _NAMES_A_PACKAGE:
                yield self.words[start:]
            name = posixpath.basename(word)
            may_be_a_value = (
                previous.startswith("-") and previous not in ("-m", "-u", "--") and "=" not in previous
            )
            if rest and re.fullmatch(_LAUNCHERS, f"{name} {rest[0]}") and "=" not in name:
                start += 2
            elif word.startswith("-") or may_be_a_value or "=" in word or re.fullmatch(_LAUNCHERS, name):
                start += 1  # a launcher, its option, or perhaps that option's value
            else:
                return


def commands(script: str, options: str = "") -> list[ShellCommand]:
    """The commands of a script that do something. The shell starts with the `options`, such as "-e". Raises
    Unreadable."""
    script = re.sub(r"(?s)\$\{\{.{0,500}?\}\}", "$EXPRESSION", script).replace("\\\n", " ")
    # tree-sitter-bash 0.25 can crash on a character outside ASCII, so those are spelt out while it parses.
    script = re.sub(r"[^\x01-\x7f]", lambda character: f"%U{ord(character[0]):06x}", script)
    reader = _ScriptReader(script, options)
    root = syntax.parse("bash", script)
    if root.has_error:  # it may be for another shell, and its simple lines still tell what it runs
        for line in script.split("\n"):
            reader.read(syntax.parse("bash", line[:_MAX_LINE]), ShellCommand(), depth=0)
    else:
        reader.read(root, ShellCommand(), depth=0)
    return reader.found


class _ScriptReader:
    """Collects a script's commands, and follows `cd`, `set -e` and `exit` on the way."""

    def __init__(self, script: str, options: str) -> None:
        if script.startswith("#!"):
            options += script.partition("\n")[0]
        self.found: list[ShellCommand] = []
        self._folder = ""
        self._has_exited = False
        self._goes_on_because = "" if re.search(r"(^| )-\w*e", options) else "no `set -e`"
        self._has_pipefail = "pipefail" in options + script
        self._reads_the_status = re.search(_READS_THE_STATUS, script, re.MULTILINE) is not None

    def read(self, node: Node, outer: ShellCommand, depth: int) -> None:
        """Collects the commands in a node. `outer` says how the statements around it treat its failure."""
        if depth > _MAX_DEPTH:
            raise Unreadable(f"a script in it nests more than {_MAX_DEPTH} deep")
        folder = self._folder
        children = [child for child in node.children if child.type != "comment"]
        for index, child in enumerate(children):
            if child.child_count:
                self.read(child, self._inside(node, child, children[index + 1 : index + 4], outer), depth + 1)
        if node.type == "command":
            for words in _words(node):
                self._note(outer._replace(words=words, folder=self._folder), is_outermost=depth == 1)
        elif node.type in ("subshell", "command_substitution"):
            self._folder = folder

    def _note(self, command: ShellCommand, is_outermost: bool) -> None:
        name, *arguments = command.words
        if name == "cd" and arguments:
            self._folder = posixpath.join(self._folder, arguments[0])[:1000]
        elif name == "set" and any(re.fullmatch(r"-\w*e\w*|errexit", word) for word in arguments):
            self._goes_on_because = ""
        elif name == "set" and "+e" in arguments and is_outermost:
            self._goes_on_because = "set +e"
        elif command.words == ("exit", "0") and is_outermost:
            self._has_exited = True
        elif name not in _IDLE:
            self.found.append(command._replace(muted="an exit 0 before it") if self._has_exited else command)

    def _inside(self, parent: Node, node: Node, after: list[Node], outer: ShellCommand) -> ShellCommand:
        """How the node's failure is treated, by the few nodes after it."""
        operator = after[0].type if after else ""
        following = next((each for each in after if each.is_named), None)
        text = " ".join(text_of(following)[:200].split()) if operator in ("||", "&&", "|", ";") else ""
        if node.type == "function_definition":
            return ShellCommand()
        if _tries_again(parent, node, operator, text):
            return outer._replace(is_retried=True)
        if operator == "||" and following and _cannot_fail(following):
            return outer._replace(muted=f"|| {text if text == 'exit 0' else text.lstrip('({ ').split()[0]}")
        if operator == "||":  # what follows deals with the failure
            return outer._replace(masked="")
        if self._reads_the_status:
            return outer
        if parent.type == "if_statement" and any(each.type == "then" for each in after[:2]):
            branches = [each for each in parent.named_children if each.start_byte > node.start_byte]
            return outer._replace(muted="an `if` around it") if all(map(_cannot_fail, branches)) else outer
        if operator == "|" and re.match(_PASSES_TEXT_ON, text) and not self._has_pipefail:
            return outer._replace(masked=f"a pipe into {text.split()[0]}, with no pipefail")
        if parent.type == "program" and operator == "&":
            return outer._replace(masked="it runs in the background")
        is_last_but_one = parent.type == "program" and operator == ";" and len(after) == 2
        if is_last_but_one and text in ("true", ":", "exit 0"):
            return outer._replace(muted=f"; {text}")
        if parent.type == "program" and following:
            return outer._replace(masked=self._goes_on_because)
        return outer


def _tries_again(parent: Node, node: Node, operator: str, following: str) -> bool:
    """Whether a failure is retried, as in `a || a`, `until a`, `while ! a`, and a loop that `a && break` or `if
    a; then break` leaves."""
    if operator == "||":
        return node.type == "command" and f"{following} ".startswith(f"{text_of(node)} ")
    if node.type == "do_group" and parent.type in _LOOPS:
        return re.search(r"(&&|then)\s+(break|exit 0)\b", text_of(node)) is not None
    if parent.type == "while_statement":
        return (parent.children[0].type == "until") != (node.type == "negated_command")
    return False


def _cannot_fail(node: Node) -> bool:
    """Whether the node only reports. An assignment or a write to a file may keep the failure for later."""
    for each in (node, *syntax.descendants(node, not_into=("command",))):
        if each.type == "command" and not re.match(_ALWAYS_SUCCEEDS, text_of(each)):
            return False
        if each.type in ("variable_assignment", "test_command"):
            return False
        if each.type == "file_redirect" and not re.search("&|/dev/", text_of(each)):
            return False
    return True


def _words(command: Node) -> Iterator[tuple[str, ...]]:
    """A command's words, without assignments and prefixes. After a long pipeline the grammar joins two lines,
    which this parts again."""
    lines: list[list[str]] = [[]]
    row = command.start_point[0]
    for part in command.named_children:
        if part.start_point[0] > row:
            lines.append([])
        row = part.end_point[0]
        word = re.sub(r"%U((?:0[0-9a-f]|10)[0-9a-f]{4})", lambda code: chr(int(code[1], 16)), _unquoted(part))
        if "redirect" not in part.type and (lines[-1] or not re.fullmatch(_PREFIXES, word, re.DOTALL)):
            lines[-1].append(word)
    return (tuple(line) for line in lines if line)


def _unquoted(node: Node) -> str:
    if node.type in ("command_name", "concatenation"):
        return "".join(map(_unquoted, node.children))
    if node.type in ("string", "raw_string"):
        return text_of(node)[1:-1]
    return re.sub(r"\\(.)", r"\1", text_of(node))
