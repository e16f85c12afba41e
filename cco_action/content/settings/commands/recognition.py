"""Which commands run a check."""

import re
from functools import lru_cache
from typing import NamedTuple

from cco_action.content.formats import shell
from cco_action.content.settings.commands.steps import ScriptStep

# The start of a command, its kind, and the tool whose flags it takes.
_CHECKS = (
    (r"pytest|py\.test", "test", "pytest"),
    (r"jest|react-scripts test", "test", "jest"),
    (r"vitest", "test", "vitest"),
    (r"mocha", "test", "mocha"),
    (r"playwright test", "test", "playwright"),
    (r"go test(?!.* -c )|gotestsum", "test", "go test"),
    (r"cargo (\+\S+ )?(test|nextest run|llvm-cov|tarpaulin|insta test)", "test", "cargo test"),
    (r"mvnw? .*(?<!\S)(test|verify|install|package|deploy)", "test", "maven"),
    (r"gradlew? .*(?<!\S)(test|check|build)", "test", "gradle"),
    (r"(node|tsx) .*--test", "test", "node --test"),
    (r"(bundle exec )?rspec", "test", "rspec"),
    (r"(bundle exec )?((rake|rails) (\S+ )*?(test|spec)(:\w+)?|rake$)", "test", "rake"),
    (r"dotnet test", "test", "dotnet test"),
    (r"unittest|tox|nox|ava|(bun|deno) test|ctest", "test", "script"),
    (r"coverage report", "coverage", "coverage"),
    (r"ruff(?! format)(-check)?", "lint", "ruff"),
    (r"flake8", "lint", "flake8"),
    (r"pylint", "lint", "pylint"),
    (r"eslint", "lint", "eslint"),
    (r"golangci-lint(?! fmt)(-action\S*)?", "lint", "golangci-lint"),
    (r"cargo (\+\S+ )?clippy", "lint", "clippy"),
    (r"go vet|staticcheck|oxlint|biome (check|lint|ci)|(pre-commit|prek) run|shellcheck", "lint", "script"),
    (r"mypy", "types", "mypy"),
    (r"(vue-)?tsc|tsgo", "types", "tsc"),
    (r"(based)?pyright|ty check|pyrefly check", "types", "script"),
)
_NAMED_BY_THEIR_WORDS = ("script", "node --test", "rspec", "rake", "dotnet test")
_TASK_RUNNERS = r"(npm|pnpm|yarn|bun|make|just|task|turbo|nx|mise|poe|lerna|run-[sp]|npm-run-all)$"
_SCRIPT_FILE = r"((ba)?sh |python3? |node )?(\S*/)?(\S+)\.(sh|py|m?js)( |$)"
_NOT_A_RUN = r"(?i)\b(install|add|set ?up|upload|download|publish|report|results?|clean|build|watch|fix|update|cache)\b"
_CHORES = (
    r"(rm|mkdir|cp|mv|cat|head|tail|git|chmod|touch|curl|grep|find|p?kill|tee|\[+|test|npm ci|docker (build|login|pull|push)"
    r"|actions/\S+|\S+/\S*(setup|cache|toolchain|install)\S*)( |$)"
)
_FOR_PEOPLE = r"(?i)(?<![a-z])(watch|fix|update|dev|debug|ui)(?![a-z])"  # scripts that no gate runs
_MAIN_TASKS = r"test|tests|lint|type-?check|check|testenv"
_RUNS_ELSEWHERE = r"-[CfFrw]$|--(prefix|filter|workspace|cwd|dir|file|recursive)"
_KINDS_BY_NAME = {
    "types": r"(?i)\b(type.?check|check.types|mypy|tsc)\b",
    "lint": r"(?i)\b(lint(er|ing)?|clippy|vet)\b",
    "test": r"(?i)\b(tests?|testenv|e2e)\b",
}


class ProgramRun(NamedTuple):
    """A command in a step, with the kind of check that it runs, if any."""

    path: str
    step: ScriptStep
    words: tuple[str, ...]  # from the tool's name on
    kind: str  # test, coverage, lint or types; "" for a command that is not known as a check
    tool: str
    command: shell.ShellCommand
    is_guessed: bool = False  # known as a check only by the name of its step
    caller: "ProgramRun | None" = None  # the call of another task, such as `make unit`, that led to it

    @property
    def muted(self) -> str:
        return self.step.muted or self.command.muted

    @property
    def is_retried(self) -> bool:
        return self.step.is_retried or self.command.is_retried

    @property
    def location(self) -> tuple[str, str]:
        return self.path, self.step.place

    @property
    def subject(self) -> str:
        return f"{self.step.place}: {(self.caller or self).program}"

    @property
    def is_in_ci(self) -> bool:
        return self.path.endswith((".yml", ".yaml", "prek.toml"))

    @property
    def is_in_release(self) -> bool:
        return re.search("release|deploy|publish", self.path.rpartition("/")[2]) is not None

    @property
    def is_in_main_task(self) -> bool:
        """Whether it stands in a task such as `test` or `lint`. People and CI call these by name, so each must
        keep its own checks."""
        return not self.is_in_ci and re.fullmatch(_MAIN_TASKS, self.step.place) is not None

    @property
    def is_for_people(self) -> bool:
        return not self.is_in_ci and re.search(_FOR_PEOPLE, self.step.place) is not None

    @property
    def called_tasks(self) -> tuple[str, ...]:
        """The words that may name other tasks of its own file."""
        is_elsewhere = self.command.folder or any(re.match(_RUNS_ELSEWHERE, word) for word in self.words)
        if self.is_in_ci or is_elsewhere or not re.match(_TASK_RUNNERS, self.words[0]):
            return ()
        return tuple(word for word in self.words[1:] if not word.startswith("-"))

    @property
    def is_chore(self) -> bool:
        """Whether it surely runs no check."""
        return bool(re.match(_CHORES, self.text) or {"install", "sync"} & set(self.words[:4]))

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def program(self) -> str:
        """The command without flags and paths. It is part of a finding's subject, which approvals cover."""
        if self.tool not in _NAMED_BY_THEIR_WORDS:
            return self.tool
        return " ".join([word for word in self.words if not word.startswith("-")][:3]).partition("#")[0]


def kind_by_name(name: str) -> str:
    name = name.replace("_", " ")
    if re.search(_NOT_A_RUN, name):
        return ""
    return next((kind for kind, pattern in _KINDS_BY_NAME.items() if re.search(pattern, name)), "")


def runs_in(path: str, steps: list[ScriptStep]) -> list[ProgramRun]:
    places: dict[str, list[ProgramRun]] = {}
    for step in steps:
        runs = [ProgramRun(path, step, *each) for each in _commands(step.script, step.options)]
        places.setdefault(step.place, []).extend(_with_guess(step.title, runs))
    return [run for place, runs in places.items() for run in _with_guess(place, runs)]


@lru_cache(maxsize=256)  # most scripts are the same before and after
def _commands(script: str, options: str) -> list[tuple[tuple[str, ...], str, str, shell.ShellCommand]]:
    return [(*_recognised(each), each) for each in shell.commands(script, options)] if script else []


def _with_guess(name: str, runs: list[ProgramRun]) -> list[ProgramRun]:
    """Takes the last command for a check, if none is known as one and the step or job is named like a check."""
    candidates = [index for index, run in enumerate(runs) if not run.is_chore]
    if candidates and not any(run.kind for run in runs):
        runs[candidates[-1]] = runs[candidates[-1]]._replace(kind=kind_by_name(name), is_guessed=True)
    return runs


def _recognised(command: shell.ShellCommand) -> tuple[tuple[str, ...], str, str]:
    words = command.words
    is_a_run = {"--version", "--help"}.isdisjoint(words) and {"install", "add"}.isdisjoint(words[1:3])
    for program, *arguments in command.calls():
        call = (program.rpartition("/")[2], *arguments)
        text = " ".join(call)[:500]
        for pattern, kind, tool in _CHECKS:
            if (is_a_run or tool == "maven") and re.match(f"({pattern})( |$)", text):
                return call, kind, tool
    names = [word for word in words[1:] if not word.startswith("-")]
    if re.match(_TASK_RUNNERS, words[0]):
        return words, kind_by_name(" ".join(names)), "script"
    if script := re.match(_SCRIPT_FILE, " ".join(words[:2])[:200]):
        return words, kind_by_name(script[4]), "script"
    return words, "", "script"
