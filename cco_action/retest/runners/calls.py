"""Finds the program that a test command really starts, behind launchers and package.json's scripts."""

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from cco_action.execution.commands import RejectedCommand, split
from cco_action.retest.runners.base import Checkout, Invocation, Runner

ReadTreeFile = Callable[[str], bytes | None]

# Each of these starts the first word after it that names a runner.
_LAUNCHERS = {
    ("env",), ("cross-env",), ("npx",), ("pnpx",), ("pnpm",), ("yarn",), ("npm", "exec"), ("c8",), ("nyc",),
    ("uv", "run"), ("poetry", "run"), ("pdm", "run"), ("pipenv", "run"),
}  # fmt: skip
# In `uv run --with pytest pytest`, the first is a package.
_OPTIONS_THAT_NAME_A_PACKAGE = ("--with", "-w", "--package", "-p", "--group", "--only-group", "--extra")
_PYTHON = re.compile(r"(python|pypy)[\d.]*|coverage")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn")
_QUIET = ("-s", "--silent")
_WORD = re.compile(r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""")
_MOST_NESTED_SCRIPTS = 4
_MOST_WORDS_BEFORE_RUNNER = 64


class PackageScript(NamedTuple):
    """What is needed to start a script of package.json with other arguments than it has."""

    spellings: Mapping[str, str]  # its words with their quotes, which decide whether the shell expands a `*`
    before: Sequence[str]  # the commands that come first, as `pretest` does
    variables: Mapping[str, str]
    needs_yarn: bool  # Yarn 2 and later may have no node_modules

    def argv(self, words: Sequence[str]) -> list[str]:
        line = " ".join(self.spellings.get(word) or shlex.quote(word) for word in words)
        if self.needs_yarn:
            return ["yarn", "exec", line]
        steps = ['PATH="$PWD/node_modules/.bin:$PATH"', *self.before, f"exec {line}"]
        return ["sh", "-c", " && ".join(steps)]


class RunnerCall(NamedTuple):
    """A command, split after the word that names the runner."""

    start: list[str]
    arguments: list[str]
    script: PackageScript | None = None

    @property
    def program(self) -> str:
        return _program_in(self.start[-1])

    def invocation(self, arguments: Sequence[str], variables: Mapping[str, str] | None = None) -> Invocation:
        """The same call with these arguments. The variables also replace those that it sets itself."""
        variables = variables or {}
        start = []
        for word in self.start:
            name, sign, _ = word.partition("=")
            start.append(f"{name}={variables[name]}" if sign and name in variables else word)
        if self.script:
            return Invocation(self.script.argv([*start, *arguments]), {**self.script.variables, **variables})
        return Invocation([*start, *arguments], variables)

    def variable(self, name: str, checkout: Checkout) -> str:
        """The value that the runner would see."""
        given = [word.partition("=")[2] for word in self.start if word.startswith(f"{name}=")]
        return given[-1] if given else checkout.variables.get(name, "")


class CalledRunner(Runner):
    """A runner that cco knows by its program."""

    def __init__(self, call: RunnerCall) -> None:
        self.call = call

    @classmethod
    def runs_tests(cls, call: RunnerCall) -> bool:
        """False for a call of the program that does something else, or that watches and never ends."""
        return True


def calls_in(command: str, read: ReadTreeFile) -> Iterator[RunnerCall]:
    """Each way to take the command as one plain call of a program, from the outermost."""
    words = split(command)
    script = None
    for _ in range(_MOST_NESTED_SCRIPTS):
        expanded = _with_script_expanded(words, script, read)
        if not expanded:
            break
        words, script = expanded
    for position, word in enumerate(words[:_MOST_WORDS_BEFORE_RUNNER]):
        before = words[:position]
        # As in `node --inspect node_modules/jest/bin/jest.js`.
        if "node" in before and "node_modules/" in word:
            before = before[: before.index("node")]
        if _starts_the_next_word(before):
            yield RunnerCall(words[: position + 1], words[position + 1 :], script)


def without_options(
    arguments: Sequence[str],
    flags: Collection[str] = (),
    valued: Collection[str] = (),
    counted: Collection[str] = (),
) -> list[str]:
    """Removes the `flags`, the `valued` options with their values, and the `counted` with any number after them."""
    kept = []
    previous = ""
    for word in arguments:
        is_a_value = previous in valued or (previous in counted and word.isdigit())
        if not is_a_value and word.partition("=")[0] not in (*flags, *valued, *counted):
            kept.append(word)
        previous = word
    return kept


def with_options(arguments: Sequence[str], added: Sequence[str], end: str = "--") -> list[str]:
    """Adds options after the user's own, so that they win, but before the word that ends the options."""
    position = arguments.index(end) if end in arguments else len(arguments)
    return [*arguments[:position], *added, *arguments[position:]]


def _program_in(word: str) -> str:
    if "=" in word:
        return ""
    name = posixpath.basename(word).partition("@")[0]  # as in `npx vitest@4`
    return {"py.test": "pytest", "_mocha": "mocha"}.get(name) or re.sub(r"\.[cm]?js$", "", name)


def _starts_the_next_word(words: Sequence[str]) -> bool:
    if not words:
        return True
    names = [posixpath.basename(word) for word in words]
    if words[-1] == "-m":
        pythons = [position for position, name in enumerate(names) if _PYTHON.fullmatch(name)]
        ignores_variables = "-I" in words or "-E" in words
        return bool(pythons) and not ignores_variables and _starts_the_next_word(words[: pythons[0]])
    if words[-1] in _OPTIONS_THAT_NAME_A_PACKAGE:
        return False
    for launcher in _LAUNCHERS:
        if tuple(names[: len(launcher)]) == launcher:
            rest = words[len(launcher) :]
            return _starts_the_next_word(rest[_count_options(rest) :])
    return False


def _count_options(words: Sequence[str]) -> int:
    """How many words at the start are a launcher's own: options, their values and variables."""
    for position, word in enumerate(words):
        may_be_a_value = (
            position > 0 and words[position - 1].startswith("-") and "=" not in words[position - 1]
        )
        if not (word.startswith("-") or "=" in word or word in ("exec", "run") or may_be_a_value):
            return position
    return len(words)


def _with_script_expanded(
    words: list[str], outer: PackageScript | None, read: ReadTreeFile
) -> tuple[list[str], PackageScript] | None:
    """For `npm test` and its like, the words of that script."""
    position = _count_options(words[1:]) + 1 if words and words[0] in ("env", "cross-env") else 0
    launcher = words[:position]
    manager, *rest = [word for word in words[position:] if word not in _QUIET] or [""]
    if manager not in _PACKAGE_MANAGERS or not rest:
        return None
    if rest[0] in ("run", "run-script") and rest[1:]:
        rest = rest[1:]
    name, *arguments = rest
    name = "test" if name == "t" else name
    if arguments[:1] == ["--"]:
        arguments = arguments[1:]
    elif arguments and manager == "npm":  # they are npm's own, such as --workspaces
        return None
    manifest = _manifest(read)
    scripts = manifest.get("scripts")
    text = scripts.get(name) if isinstance(scripts, dict) else None
    if not isinstance(scripts, dict) or not isinstance(text, str):
        return None
    spellings = _WORD.findall(text)
    try:
        split("env " + text.replace("*", "_"))
        own = [shlex.split(spelling)[0] for spelling in spellings]
    except (RejectedCommand, ValueError):
        return [], PackageScript({}, (), {}, needs_yarn=False)
    before = list(outer.before) if outer else []
    if f"pre{name}" in scripts:
        before.append(shlex.join([*launcher, manager, "run", f"pre{name}"]))
    variables = {"npm_lifecycle_event": name}
    for key in ("name", "version"):
        value = manifest.get(key)
        if isinstance(value, str) and value.isprintable():
            variables[f"npm_package_{key}"] = value
    script = PackageScript(
        {**(outer.spellings if outer else {}), **dict(zip(own, spellings, strict=True))},
        before,
        variables,
        needs_yarn=manager == "yarn" and read(".yarnrc.yml") is not None,
    )
    return [*(launcher or ["env"]), *own, *arguments], script


def _manifest(read: ReadTreeFile) -> Mapping[str, object]:
    try:
        manifest = json.loads(read("package.json") or b"")
    except (ValueError, RecursionError):
        return {}
    return manifest if isinstance(manifest, dict) else {}
