"""Which commands run a check."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content.settings.commands import shell
from cco_action.content.settings.commands.steps import Step

_LAUNCHERS = (
    r"((uv|poetry|pdm|hatch|pipenv|coverage) run|uvx|npx|bunx|(pnpm|yarn|npm) exec|pnpm|yarn|nyc|c8|xvfb-run"
    r"|timeout \w+|python[\d.]*)( --?(?!m )\S+)*( -m)? "
)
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
    (r"unittest|tox|nox|ava|(node|tsx) .*--test|(bun|deno|dotnet) test|ctest|rspec", "test", "script"),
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
_TASK_RUNNERS = r"(npm|pnpm|yarn|bun|make|just|task|turbo|nx|mise|poe|lerna|run-[sp]|npm-run-all)$"
_SCRIPT_FILE = r"((ba)?sh |python3? |node )?(\S*/)?(\S+)\.(sh|py|m?js)( |$)"
_NOT_A_RUN = r"(?i)\b(install|add|set ?up|upload|download|publish|report|results?|clean|build|watch|fix|update|cache)\b"
_CHORES = (
    r"(rm|mkdir|cp|mv|cat|head|tail|git|chmod|touch|curl|grep|find|p?kill|tee|\[+|test|npm ci|docker (build|login|pull|push)"
    r"|actions/\S+|\S+/\S*(setup|cache|toolchain|install)\S*)( |$)"
)
_FOR_PEOPLE = r"(?i)(?<![a-z])(watch|fix|update|dev|debug|ui)(?![a-z])"  # scripts that no gate runs
_KINDS_BY_NAME = {
    "types": r"(?i)\b(type.?check|check.types|mypy|tsc)\b",
    "lint": r"(?i)\b(lint(er|ing)?|clippy|vet)\b",
    "test": r"(?i)\b(tests?|testenv|e2e)\b",
}


class Run(NamedTuple):
    path: str
    step: Step
    words: tuple[str, ...]  # from the tool's name on
    kind: str  # test, coverage, lint or types; "" for a command that is not known as a check
    tool: str
    muted: str
    is_guessed: bool = False  # known as a check only by the name of its step

    @property
    def location(self) -> tuple[str, str]:
        return self.path, self.step.place

    @property
    def subject(self) -> str:
        return f"{self.step.place}: {self.program}"

    @property
    def is_in_ci(self) -> bool:
        return self.path.endswith((".yml", ".yaml", "prek.toml"))

    @property
    def is_in_release(self) -> bool:
        return re.search("release|deploy|publish", self.path.rpartition("/")[2]) is not None

    @property
    def is_chore(self) -> bool:
        """It surely runs no check."""
        return bool(re.match(_CHORES, self.text) or {"install", "sync"} & set(self.words[:4]))

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def program(self) -> str:
        """Without flags and paths."""
        if self.tool != "script":
            return self.tool
        return " ".join([word for word in self.words if not word.startswith("-")][:3])


def kind_by_name(name: str) -> str:
    name = name.replace("_", " ")
    if re.search(_NOT_A_RUN, name):
        return ""
    return next((kind for kind, pattern in _KINDS_BY_NAME.items() if re.search(pattern, name)), "")


def runs_in(path: str, steps: list[Step]) -> list[Run]:
    places: dict[str, list[Run]] = {}
    for step in steps:
        if path.endswith((".yml", ".yaml")) or not re.search(_FOR_PEOPLE, step.place):
            places.setdefault(step.place, []).extend(_with_guess(step.title, list(_runs_of(path, step))))
    return [run for place, runs in places.items() for run in _with_guess(place, runs)]


def _runs_of(path: str, step: Step) -> Iterator[Run]:
    for command in shell.commands(step.script):
        words, kind, tool = _recognised(command.words)
        yield Run(path, step, words, kind, tool, step.muted or command.muted)


def _with_guess(name: str, runs: list[Run]) -> list[Run]:
    """Under the name of a check, the last command is taken for one, if no other is known."""
    candidates = [index for index, run in enumerate(runs) if not run.is_chore]
    if candidates and not any(run.kind for run in runs):
        runs[candidates[-1]] = runs[candidates[-1]]._replace(kind=kind_by_name(name), is_guessed=True)
    return runs


def _recognised(words: tuple[str, ...]) -> tuple[tuple[str, ...], str, str]:
    for start in _starts(words):
        command = (words[start].rpartition("/")[2], *words[start + 1 :])
        text = " ".join(command)[:500]
        for pattern, kind, tool in _CHECKS:
            if re.match(f"({pattern})( |$)", text) and not {"--version", "--help"} & set(command):
                return command, kind, tool
    names = [word for word in words[1:] if not word.startswith("-")]
    if re.match(_TASK_RUNNERS, words[0]):
        return words, kind_by_name(" ".join(names)), "script"
    if script := re.match(_SCRIPT_FILE, " ".join(words[:2])[:200]):
        return words, kind_by_name(script[4]), "script"
    return words, "", "script"


def _starts(words: tuple[str, ...]) -> range:
    """Where the program's name can be: first, or anywhere after a launcher such as `uv run`."""
    is_launched = re.match(_LAUNCHERS, " ".join(words[:8]).rpartition("bin/")[2] + " ")
    installs = {"install", "add"} & set(words[:4])
    return range(min(len(words), 12) if is_launched and not installs else 1)
