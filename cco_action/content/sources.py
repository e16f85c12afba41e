"""Which files hold code and tests, by their paths alone. The hooks import this, so it imports no parser."""

import re
from typing import Literal

Language = Literal["python", "javascript", "typescript", "tsx", "go", "rust", "java"]

LANGUAGES: dict[str, Language] = {
    "py": "python",
    "js": "javascript", "jsx": "javascript", "mjs": "javascript", "cjs": "javascript",
    "ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "tsx",
    "go": "go",
    "rs": "rust",
    "java": "java",
}  # fmt: skip

_JAVASCRIPT_TESTS = (
    r"[._-](test|spec|eval)s?\.\w+$|(^|/)(__tests__|tests?|specs?|e2e)/|(^|/)test(-[^/]*)?\.\w+$"
)
_TEST_PATHS: dict[Language, str] = {
    "python": r"(^|/)(test(?!ing\.)[^/]*|[^/]*_tests?)\.py$|(^|/)tests?/",
    "javascript": _JAVASCRIPT_TESTS,
    "typescript": _JAVASCRIPT_TESTS,
    "tsx": _JAVASCRIPT_TESTS,
    "go": r"_test\.go$",
    "rust": "",  # any file can hold a test module
    "java": r"(Tests?|TestCase|IT)\.java$|(^|/)(Test[^/]*\.java$|\w*[Tt]ests?/)",
}
_JAVASCRIPT_COLLECTED = r"[._-](test|spec|eval)s?\.\w+$|(^|/)__tests__/|(^|/)test(-[^/]*|/[^/]*)?\.\w+$"
_COLLECTED_PATHS: dict[Language, str] = {
    "python": r"(^|/)(test(?!ing\.)[^/]*|[^/]*_test)\.py$",
    "javascript": _JAVASCRIPT_COLLECTED,
    "typescript": _JAVASCRIPT_COLLECTED,
    "tsx": _JAVASCRIPT_COLLECTED,
    "go": r"(^|/)[^/_.][^/]*_test\.go$",
    "rust": r"^(?!(.*/)?tests/.*/)|/(main|mod)\.rs$",  # a folder in tests/ needs a `mod` line
    "java": r"^(?!(.*/)?src/main/).*((Tests?|TestCase|IT|ITCase|Spec)\.java$|\bTest[^/]*\.java$)",
}
_FOLDERS_NOT_SEARCHED: dict[Language, str] = {"python": r"(^|/)\.[^/]*/", "go": r"(^|/)[._][^/]*/"}
_GO_PLATFORM = (
    r"(_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows))?"
    r"(_(386|amd64|arm|arm64|loong64|mips(64)?(le)?|ppc64(le)?|riscv64|s390x|wasm))?(?=_test\.go$)"
)
# Code here is data for tests, or another project's.
_NOT_THE_PROJECTS_OWN = (
    r"(^|/)(node_modules|vendor|third_party|testdata|__fixtures__|fixtures|__snapshots__)/"
)


def language_of(path: str) -> Language | None:
    """None also for code that is not the project's own."""
    language = LANGUAGES.get(path.rpartition(".")[2])
    if language and re.search(_NOT_THE_PROJECTS_OWN, path):
        return None
    return language


def may_hold_tests(path: str) -> bool:
    language = language_of(path)
    return language is not None and re.search(_TEST_PATHS[language], path) is not None


def is_collected(path: str) -> bool:
    """Whether the usual runners, with their default settings, look for tests in this file."""
    language = language_of(path)
    if language is None:
        return False
    if language in _FOLDERS_NOT_SEARCHED and re.search(_FOLDERS_NOT_SEARCHED[language], path):
        return False
    return re.search(_COLLECTED_PATHS[language], path) is not None


def platforms_of(path: str) -> frozenset[str]:
    """The system and processor that a Go test file is limited to by its name."""
    found = re.search(_GO_PLATFORM, path)
    return frozenset(found[0].split("_")[1:] if found else ())
