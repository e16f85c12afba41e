"""What a piece of shell would run, as far as its text shows. Nothing is executed."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

ROOT = "/"  # the repository's root; every folder here starts with it

_LONGEST_LINE = 4000  # a longer one is data, and slow to split
_WORKSPACE = re.compile(
    r"\$\{\{\s*github\.workspace\s*\}\}/?|\$\{?(?:env:)?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\b\}?/?"
)
_EXPRESSION = re.compile(r"\$\{\{[^{}]*\}\}")
_CONTINUATION = re.compile(r"[\\`]\r?\n")
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?\s*['"]?(?P<end>[A-Za-z_]\w*)""")
_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)")
_ASSIGNMENT = re.compile(r"\w+=")
_INTERPRETER = re.compile(
    r"\.|source|(?:ba|z|da)?sh|pwsh|powershell|python[\d.]*|py|node|tsx|ts-node|ruby|perl|php|Rscript"
)
_RUNNERS = frozenset(("uv", "poetry", "pdm", "pipenv", "pipx", "hatch", "bundle", "deno", "go", "coverage"))
_PACKAGE_MANAGERS = frozenset(("npm", "pnpm", "yarn", "bun"))
_PREFIXES = frozenset((
    "if", "then", "elif", "else", "do", "while", "until", "!", "{",
    "sudo", "env", "exec", "time", "timeout", "nohup", "xvfb-run", "npx", "bunx", "cross-env",
))  # fmt: skip
_OPTIONS_WITH_A_VALUE = frozenset((
    "--with", "--with-requirements", "--python", "--group", "--only-group", "--extra", "--package", "--project",
    "--import", "--require", "--loader", "-ExecutionPolicy", "-W", "-X", "-o", "-euo", "-eo",
))  # fmt: skip
_RECIPE_FILES = {"make": ("GNUmakefile", "Makefile", "makefile"), "just": ("justfile", "Justfile")}


class Command(NamedTuple):
    folder: str
    words: list[str]  # the program first, without wrappers such as sudo or `uv run`

    def files(self) -> list[str]:
        """The paths that it would run, if the repository has them."""
        return [resolve(self.folder, name).removeprefix(ROOT) for name in self._file_names()]

    def package_script(self) -> str | None:
        """The entry of package.json that it would run."""
        if self.words[0] not in _PACKAGE_MANAGERS:
            return None
        return next((word for word in _operands(self.words[1:]) if word not in ("run", "run-script")), None)

    def _file_names(self) -> list[str]:
        program, *arguments = self.words
        if program in _RECIPE_FILES:
            return _recipe_files(program, arguments)
        if _INTERPRETER.fullmatch(posixpath.basename(program)):
            return _operands(arguments)[:1]
        if script := self.package_script():
            return [script]  # bun and yarn also run files
        return [program]


def resolve(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, _WORKSPACE.sub(ROOT, path)))


def commands(script: str, folder: str = ROOT) -> Iterator[Command]:
    for line in _lines(script):
        # The splitter would take a substitution between quotes for one word.
        for part in [*_SUBSTITUTION.findall(line), _SUBSTITUTION.sub("$VALUE", line)]:
            outer_folders = []
            for words, separator in _split(part):
                words = _unwrapped(words)
                if len(words) > 1 and words[0] == "cd":
                    folder = resolve(folder, words[1])
                elif words:
                    yield Command(folder, words)
                if "(" in separator:
                    outer_folders.append(folder)
                if ")" in separator and outer_folders:
                    folder = outer_folders.pop()


def _lines(script: str) -> Iterator[str]:
    """Joined where they continue, and without the text of here-documents."""
    script = _EXPRESSION.sub("$VALUE", _WORKSPACE.sub(ROOT, script))
    end_marker = None
    for line in _CONTINUATION.sub(" ", script).splitlines():
        line = line.strip()
        if end_marker:
            if line == end_marker:
                end_marker = None
        elif len(line) <= _LONGEST_LINE and not line.startswith("#"):
            if here_document := _HERE_DOCUMENT.search(line):
                end_marker = here_document["end"]
            yield line.replace("\\", "/")  # Windows paths matter here, and escapes do not


def _split(line: str) -> Iterator[tuple[list[str], str]]:
    """Each simple command's words, and the operator after it."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars="();|&")
    lexer.whitespace_split = True
    words: list[str] = []
    try:
        for token in lexer:
            if token and not token.strip(lexer.punctuation_chars):
                yield words, token
                words = []
            else:
                words.append(token)
    except ValueError:
        pass  # a quote closes on a later line; the words before it still name the program
    yield words, ""


def _unwrapped(words: list[str]) -> list[str]:
    position = 0
    while position < len(words):
        word, following = words[position], words[position + 1 : position + 2]
        is_runner = word in _RUNNERS or word in _PACKAGE_MANAGERS
        runs_a_command = (is_runner and following == ["exec"]) or (word in _RUNNERS and following == ["run"])
        if runs_a_command or word in _OPTIONS_WITH_A_VALUE:
            position += 2
        elif word in _PREFIXES or _ASSIGNMENT.match(word) or re.fullmatch(r"-.*|\d+[smh]?", word):
            position += 1
        else:
            break
    return words[position:]


def _operands(arguments: list[str]) -> list[str]:
    return [
        word
        for previous, word in pairwise(["", *arguments])
        if not word.startswith("-") and previous not in _OPTIONS_WITH_A_VALUE
    ]


def _recipe_files(program: str, arguments: list[str]) -> list[str]:
    following = dict(pairwise(arguments))
    names = [following["-f"]] if "-f" in following else _RECIPE_FILES[program]
    return [posixpath.join(following.get("-C", ""), name) for name in names]
