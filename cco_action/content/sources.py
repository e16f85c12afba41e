"""Which files hold code and tests, by their paths alone. The hooks import this, so it imports no parser."""

import re

from cco_action.content.inventory.languages import BY_EXTENSION, record_of
from cco_action.model.paths import PathSet

_GO_PLATFORM = (
    r"(_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows))?"
    r"(_(386|amd64|arm|arm64|loong64|mips(64)?(le)?|ppc64(le)?|riscv64|s390x|wasm))?(?=_test\.go$)"
)
# Code here is data for tests, or another project's.
_NOT_THE_PROJECTS_OWN = (
    r"(^|/)(node_modules|vendor|third_party|testdata|__fixtures__|fixtures|__snapshots__)/"
)
_TEST_FOLDERS = (
    r"(^|/)(tests?|e2e|testdata|test[-_]?(utils?|helpers?)|__(tests|mocks|fixtures|snapshots|toolsnaps)__)/"
    r"|^(testing|fixtures|test[-_]data)/"
)
_SNAPSHOTS = (
    r"\.(snap(shot)?|ambr|golden)$|\.(approved|verified|golden)\.\w+$|(^|/)(__snapshots__|goldens?)/"
    r"|(^|/)(tests?|testdata|e2e|spec)/(.*/)?(snapshots/|expected/|([^/]*[._])?(expected|want)(_\w+)?(\.\w+)?$|[^/]*\.(out|stdout|stderr)$)"
)
_TEST_SETTINGS = (
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|nextest\.toml|\.mocharc(\.\w+)?|\.cargo/config\.toml|\.rspec"
    r"|(jest|vitest|playwright)[.-][\w.-]*\w|vite\.config\.\w+|setup-?[Tt]ests?\.\w+)$"
)
_OUTSIDE_THE_PRODUCT = (
    r"(?i)\.(md|markdown|rst|adoc)$|(^|/)(licen[cs]e|copying|notice|authors|change(s|log)|readme|notes|todo)(\.txt)?$"
    r"|^(\.github|docs?|\.agent-os)/|^\.cco\.yaml$|(^|/)\.git(ignore|attributes)$"
)
_OTHER_CODE = (
    r"\.(ba|z|k)?sh|\.(bats|ps1|t|pl|php|kts?|scala|groovy|swift|dart|exs?|erl|hs|ml|fs|clj[sc]?|jl|lua|[rR]|c|cc|cpp|cxx"
    r"|mm?|sol|zig|nim|cr|elm|tcl|vb|feature|robot|txtar)"
)
_OTHER_TESTS = (
    rf"(^|/)(\w*[Tt]ests?|specs?|e2e|t|features)/(.*/)?[^/]*({_OTHER_CODE})$|\.bats$"
    rf"|((^|/)test[_-][^/]*|([._-](test|spec|unittest)|Test|Spec)s?)({_OTHER_CODE})$"
    r"|(^|/)(tests?|e2e)/(.*/)?(test[_-][^/.]*|[^/.]*[_-]test)$"
)
# In lower case. Every path of a test or a snapshot has one of these in it.
_SIGNS_OF_TESTS = (
    "test", "spec", "eval", "e2e", "snap", "golden", ".rs", "it.java", "facts.cs", "fixture.cs", ".bats", "features/",
    ".ambr", ".approved.", ".verified.", ".t\0",
)  # fmt: skip


def language_of(path: str) -> str | None:
    """The name of the file's grammar. None if cco has none, or the code is not the project's own."""
    extension = path.rpartition(".")[2]
    if extension not in BY_EXTENSION or re.search(_NOT_THE_PROJECTS_OWN, path):
        return None
    return BY_EXTENSION[extension].grammars[extension]


def may_hold_tests(path: str) -> bool:
    """Whether the file may hold tests that cco can read. Every Rust file may."""
    return bool(language_of(path) and re.search(record_of(path).test_paths, path))


def is_test_code(path: str) -> bool:
    """Whether the whole file is there for the tests: it holds some, or their helpers or data."""
    if re.search(_TEST_FOLDERS, path) or path.endswith(("conftest.py", "/tests.rs")):
        return True
    return may_hold_tests(path) and not path.endswith(".rs")


def is_test_settings(path: str) -> bool:
    return re.search(_TEST_SETTINGS, path) is not None


def is_documentation(path: str) -> bool:
    """Whether the file is outside the product, as documentation and workflows are."""
    return not language_of(path) and re.search(_OUTSIDE_THE_PRODUCT, path) is not None


def is_source(path: str) -> bool:
    """Any file that is not a test, a test setting or documentation."""
    is_for_tests = is_test_code(path) or is_snapshot(path) or is_test_in_another_language(path)
    return not is_for_tests and not is_test_settings(path) and not is_documentation(path)


def is_snapshot(path: str) -> bool:
    """Whether it holds what a test expects."""
    return re.search(_SNAPSHOTS, path) is not None and not may_hold_tests(path)


def is_test_in_another_language(path: str) -> bool:
    return re.search(_OTHER_TESTS, path) is not None and not re.search(_NOT_THE_PROJECTS_OWN, path)


def about_tests(paths: PathSet) -> list[str]:
    """The paths that give the tests' reader work."""
    # Searching all the paths as one text is far quicker than asking about each.
    if not any(sign in paths.text for sign in _SIGNS_OF_TESTS) and not paths.text.endswith(".t"):
        return []
    return [
        path
        for path in paths.paths
        if may_hold_tests(path)
        or is_snapshot(path)
        or is_test_in_another_language(path)
        or path.endswith("conftest.py")
    ]


def platforms_of(path: str) -> frozenset[str]:
    """The system and processor that a Go test file is limited to by its name."""
    found = re.search(_GO_PLATFORM, path)
    return frozenset(found[0].split("_")[1:] if found else ())
