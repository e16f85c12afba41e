"""The commands that run a repository's tests, as far as the files at its root tell."""

import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from cco_action.content.dependencies.files import is_foreign
from cco_action.policy import names
from cco_action.retest.runners.known import runner_for
from cco_action.text import file_text

Read = Callable[[str], bytes]  # a file's content; empty if there is none

_PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py")
_PYTEST_SECTIONS = {"pyproject.toml": "[tool.pytest", "setup.cfg": "[tool:pytest]", "tox.ini": "[pytest]"}
_PYTHON_TEST = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test)\.py")
_PYTHON_MANIFESTS = ("/pyproject.toml", "/setup.py")
_PYTEST_BY_LOCK_FILE = {"uv.lock": "uv run pytest -q", "poetry.lock": "poetry run pytest -q"}
_SCRIPT_BY_LOCK_FILE = {
    "package-lock.json": "npm test",
    "pnpm-lock.yaml": "pnpm test",
    "yarn.lock": "yarn test",
}
_NPM_INITS_SCRIPT = "no test specified"


class Suites(NamedTuple):
    """The test commands that a repository seems to have."""

    commands: list[str]  # each that may run some of the tests
    clear: str | None  # the only one, if cco can also get a report from it

    @property
    def advice(self) -> str:
        """How to set the command in the policy."""
        if self.clear:
            return f"add `tests: {{command: {self.clear}}}`"
        if len(self.commands) > 1:
            return f"set tests.command to one of these, or to a list: {', '.join(self.commands)}"
        return "set tests.command, and tests.report to its JUnit XML if cco does not know the runner"


def read_start(root: Path, path: str) -> bytes:
    """Empty for what is no regular file on disk, such as one outside a sparse checkout."""
    file = root / path
    if not file.is_file():
        return b""
    with file.open("rb") as stream:
        return stream.read(names.MAX_FILE_BYTES + 1)


def find_suites(paths: Collection[str], read: Read) -> Suites:
    commands = [*_pytest(paths, read), *_package_script(paths, read)]
    if "go.mod" in paths:
        commands.append("go test ./...")
    if "Cargo.toml" in paths:
        is_a_workspace = "[workspace]" in _text(read, "Cargo.toml")
        commands.append("cargo test --workspace" if is_a_workspace else "cargo test")
    is_clear = len(commands) == 1 and runner_for(commands[0], read) is not None
    return Suites(commands, commands[0] if is_clear else None)


def _pytest(paths: Collection[str], read: Read) -> list[str]:
    has_settings = any(file in paths for file in _PYTEST_FILES) or any(
        section in _text(read, file) for file, section in _PYTEST_SECTIONS.items()
    )
    if has_settings or ("manage.py" not in paths and _has_python_tests(paths)):
        return _by_lock_file(_PYTEST_BY_LOCK_FILE, paths) or ["python3 -m pytest -q"]
    if _has_python_tests(paths):
        return ["python3 manage.py test"]  # without settings, pytest cannot run Django's tests
    return []


def _has_python_tests(paths: Collection[str]) -> bool:
    """Those of a project in a subfolder do not count, since they are not run from the root."""
    subprojects = tuple(f"{path.rpartition('/')[0]}/" for path in paths if path.endswith(_PYTHON_MANIFESTS))
    tests = filter(_PYTHON_TEST.fullmatch, paths)
    return any(not path.startswith(subprojects) and not is_foreign(path) for path in tests)


def _package_script(paths: Collection[str], read: Read) -> list[str]:
    try:
        script = json.loads(_text(read, "package.json"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []
    if not isinstance(script, str) or _NPM_INITS_SCRIPT in script:
        return []
    return _by_lock_file(_SCRIPT_BY_LOCK_FILE, paths) or ["npm test"]


def _by_lock_file(commands: dict[str, str], paths: Collection[str]) -> list[str]:
    return [command for lock_file, command in commands.items() if lock_file in paths]


def _text(read: Read, path: str) -> str:
    return file_text(read(path), errors="replace")
