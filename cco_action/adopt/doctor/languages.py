"""Tests in languages that the rules on weakened tests cannot read."""

import re
from collections import Counter
from collections.abc import Iterable

from cco_action.adopt.doctor.check import Check, warning
from cco_action.content.dependencies.files import is_foreign
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.text import counted

_UNREAD = {
    "c": "C", "cc": "C++", "cpp": "C++", "cxx": "C++", "fs": "F#", "clj": "Clojure", "dart": "Dart",
    "exs": "Elixir", "erl": "Erlang", "groovy": "Groovy", "hs": "Haskell", "jl": "Julia", "kt": "Kotlin",
    "lua": "Lua", "m": "Objective-C", "ml": "OCaml", "php": "PHP", "t": "Perl", "ps1": "PowerShell", "r": "R",
    "scala": "Scala", "bats": "Shell", "sol": "Solidity", "swift": "Swift", "zig": "Zig",
}  # fmt: skip
_TEST_PATH = re.compile(
    r"(^|[/.])([Tt]ests?|specs?|t)/|[a-z]Tests?/|(^|/)test[_-][^/]*$|([._-](test|spec|unittest)|Test|Spec)s?\.\w+$|\.bats$"
)


def is_a_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path)) and not is_foreign(path)


def unread_test_languages(policy: Policy, paths: Iterable[str]) -> list[Check]:
    """A file that only a person may change needs no reading."""
    counts: Counter[str] = Counter()
    for path in paths:
        language = _UNREAD.get(path.rpartition(".")[2].lower())
        if (
            language
            and is_a_test(path)
            and not policy.protected.match(path)
            and not policy.human_gated.match(path)
        ):
            counts[language] += 1
    if not counts:
        return []
    languages = ", ".join(f"{name} ({counted(count, 'file')})" for name, count in counts.most_common())
    detail = f"cco cannot read tests in {languages}, so it goes by their lines, and can miss one that is skipped or weakened."
    fix = f"Review changes to those tests yourself, or list them under human_gated in {names.CONFIG}."
    return [warning("test_languages", detail, fix)]
