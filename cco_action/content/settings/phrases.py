"""Settings in files that are programs (Gradle, Nix, Ruby, shell, Make), found by how they are spelt."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cco_action.content.counting import without
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.sides import BothSides
from cco_action.model.finding import Finding

_Table = Mapping[tuple[str, ...], Sequence[tuple[str, str]]]

_IN_A_CHECK = r"(?i)test|check|jacoco|pmd|spotbugs|detekt|lint"
# By the file's ending: phrases that ask less, and the blocks in which they do ("" for anywhere).
_PHRASES: _Table = {
    (".gradle", ".gradle.kts"): (
        (r"\b(is)?[iI]gnoreFailures(\s*=\s*|\s+|\.set\()true|\btest\.enabled\s*=\s*false", ""),
        (r"\b(is)?[eE]nabled(\s*=\s*|\s+)false|\bonlyIf\s*\{\s*false", r"(?i)(test|check\w*)\W*$"),
        (r"\bexclude(Tags|TestsMatching|Categories)?[ (]+['\"][^'\"\n]+['\"]", _IN_A_CHECK),
        (r"\b(is)?([fF]ailOnViolation|abortOnError)(\s*=\s*|\s+)false", ""),
    ),
    (".nix",): ((r"\bdoCheck\s*=\s*false", ""),),
    ("Rakefile", "spec_helper.rb", "rails_helper.rb"): (
        (
            r"\b(filter_run_excluding|exclude_pattern\s*=|failure_exit_code\s*=\s*0).*|\bfail_on_error\s*=\s*false",
            "",
        ),
        (r"\.exclude\(.*_(test|spec)\.rb.*", ""),
    ),
}
_RETRIES: _Table = {
    (".gradle", ".gradle.kts"): ((r"\bmaxRetries(\s*=\s*|\s+|\.set\()[1-9]\d*", ""),),
    ("spec_helper.rb", "rails_helper.rb"): ((r"\bdefault_retry_count\s*=\s*[1-9]\d*", ""),),
    (".setup.js", ".setup.ts", "setupTests.js", "setupTests.ts"): ((r"\bjest\.retryTimes\([1-9]\d*", ""),),
}
_THRESHOLD = re.compile(r"""\b(\w{1,60})["']?[ \t]*[:?]?[=:][ \t]*(?:BigDecimal\()?["']?(\d+(?:\.\d+)?)""")
_THRESHOLD_NAME = (
    r"(?i)(min|required|threshold).*cov|cov.*(min|threshold|required|target)|^fail_under$|^minimum$"
)
_WITH_THRESHOLDS = r"(?i)^\.github/|-ci\.yml$|(make|just)file$|\.(mk|sh|gradle|kts)$"


def findings(path: str, sides: BothSides) -> Iterator[Finding]:
    for kind, table in (("check_weakened", _PHRASES), ("suppression_added", _RETRIES)):
        for endings, phrases in table.items():
            if path.endswith(endings) and (old := _code(sides.old.text(path))):
                new = _code(sides.new.text(path))
                for match in without(_found(phrases, new), _found(phrases, old), _spelling):
                    message = f"It now has `{clipped(match[0])}`."
                    yield weakened(path, _line(match), match[0], message)._replace(kind=kind)
    if re.search(_WITH_THRESHOLDS, path):
        yield from _lowered(path, _code(sides.old.text(path)), _code(sides.new.text(path)))


def _code(text: str) -> str:
    return re.sub(r"(?m)(^|[ \t])(#|//).*", "", text)


def _found(phrases: Sequence[tuple[str, str]], text: str) -> Iterator[re.Match[str]]:
    for phrase, block in phrases:
        for match in re.finditer(phrase, text):
            if not block or any(re.search(block, head) for head in _blocks_around(match)):
                yield match


def _blocks_around(match: re.Match[str]) -> list[str]:
    """What stands before each open brace. Reports and dependencies have such phrases too, but check nothing."""
    heads: list[str] = []
    for piece in re.findall(r"[^{}\n]*[{}\n]?", match.string[max(0, match.start() - 5000) : match.start()]):
        if piece.endswith("{"):
            heads.append(piece[:-1].strip()[-200:])
        elif piece.endswith("}") and heads:
            heads.pop()
    return [] if re.search("reports|dependencies|configurations", " ".join(heads)) else heads


def _lowered(path: str, old: str, new: str) -> Iterator[Finding]:
    before, after = _thresholds(old), _thresholds(new)
    for name, matches in after.items():
        if len(before.get(name, ())) != len(matches):
            continue
        for was, now in zip(before[name], matches, strict=True):
            if float(now[2]) < float(was[2]):
                yield weakened(path, _line(now), name, f"{name} was {was[2]}, is now {now[2]}.")


def _thresholds(text: str) -> dict[str, list[re.Match[str]]]:
    """The coverage thresholds in a text, by name. The lowest comes first, so that their order makes no difference."""
    found: dict[str, list[re.Match[str]]] = {}
    for match in sorted(_THRESHOLD.finditer(text), key=lambda match: float(match[2])):
        if re.search(_THRESHOLD_NAME, match[1]):
            found.setdefault(match[1], []).append(match)
    return found


def _spelling(match: re.Match[str]) -> str:
    return re.sub(r"[\s'\"(=]", "", match[0])


def _line(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1
