"""Which files hold the settings of checks, by their paths alone. The hooks import this, so it imports no parser."""

import re

from cco_action.content.sources import language_of
from cco_action.model.paths import PathSet

_SCRIPT_ENDINGS = ("js", "mjs", "cjs", "ts", "mts", "cts")


def script_files(stem: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{ending}" for ending in _SCRIPT_ENDINGS)


def data_files(stem: str) -> tuple[str, ...]:
    return (f"{stem}.yaml", f"{stem}.yml", f"{stem}.json", f"{stem}.jsonc", stem)


# A new file of one of these names can override the settings that were there.
OVERRIDING = {
    "pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml",
    ".coveragerc", "conftest.py", "ruff.toml", ".ruff.toml", ".flake8", "mypy.ini", ".mypy.ini",
    "pyrightconfig.json", ".pylintrc", "pylintrc", "codecov.yml", ".codecov.yml", "codecov.yaml", ".codecov.yaml",
    "package.json", "tsconfig.json", "jest.config.json", ".eslintignore", "biome.json", "biome.jsonc",
    *script_files("jest.config"), *script_files("vitest.config"), *script_files("vite.config"), *script_files("eslint.config"),
    *script_files("playwright.config"), *script_files("nyc.config"), *script_files(".eslintrc"), *script_files(".mocharc"),
    *data_files(".eslintrc"), *data_files(".mocharc"), *data_files(".nycrc"), *data_files(".c8rc"),
    *data_files(".golangci"), ".golangci.toml", "nextest.toml", "maven.config",
    "eslint-suppressions.json", ".rspec", "go.mod", "entry_points.txt",
}  # fmt: skip
_NAMES = OVERRIDING | {
    "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts", "Makefile", "makefile", "GNUmakefile",
    "justfile", "Justfile", ".pre-commit-config.yaml", ".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml",
    "bitbucket-pipelines.yml", "prek.toml", "Rakefile",
}  # fmt: skip
_PATTERNS_BY_ENDING = {
    "json": r"(?:.*/)?tsconfig[\w.-]*\.json",
    "yml": r"\.github/(workflows|actions)/.*|\.circleci/config\.yml",
    "yaml": r"\.github/(workflows|actions)/.*",
    "toml": r"(?:.*/)?\.cargo/config\.toml",
    "sh": r"(?:.*/)?((run|ci)[-_])?(tests?|lint|checks?|ci|coverage|verify)\.sh",
    **dict.fromkeys(_SCRIPT_ENDINGS, r"(?:.*/)?(jest|vitest|playwright)\.[\w-]+\.config\.\w+"),
    "csproj": ".*",
    "runsettings": ".*",
    "mk": ".*",
    "nix": ".*",
}
_NOT_THE_PROJECTS_OWN = r"(^|/)(node_modules|vendor|third_party|testdata|_*fixtures_*|templates?)/"


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    """The path's folder with its closing slash. Empty at the top."""
    return path[: path.rfind("/") + 1]


def holds_settings(path: str) -> bool:
    pattern = _PATTERNS_BY_ENDING.get(path.rpartition(".")[2])
    is_known = name_of(path) in _NAMES or (pattern and re.fullmatch(pattern, path))
    return bool(is_known) and not re.search(_NOT_THE_PROJECTS_OWN, path)


def may_weaken_when_changed(path: str) -> bool:
    """Whether an edit of the file can weaken a check. Any source file can exempt itself from lint."""
    return language_of(path) is not None or holds_settings(path)


def may_weaken_when_added(paths: PathSet) -> list[str]:
    found = paths.holding(OVERRIDING)
    if "_test.go" in paths.text:  # it may bring a TestMain
        found += [path for path in paths.paths if path.endswith("_test.go")]
    return found
