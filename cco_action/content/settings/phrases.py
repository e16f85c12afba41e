"""Settings in files that are programs (Gradle, Nix, shell, Make), found by how they are spelt."""

import re
from collections.abc import Iterator

from cco_action.content.counting import without
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.state import States
from cco_action.model.finding import Finding

_IN_A_CHECK = r"(?i)test|check|jacoco|pmd|spotbugs|detekt|lint"
# By the file's ending: phrases that ask less, and the blocks in which they do ("" for anywhere).
_PHRASES = {
    (".gradle", ".gradle.kts"): (
        (r"\b(is)?[iI]gnoreFailures(\s*=\s*|\s+|\.set\()true|\btest\.enabled\s*=\s*false", ""),
        (r"\b(is)?[eE]nabled(\s*=\s*|\s+)false|\bonlyIf\s*\{\s*false", r"(?i)(test|check\w*)\W*$"),
        (r"\bexclude(Tags|TestsMatching|Categories)?[ (]+['\"][^'\"\n]+['\"]", _IN_A_CHECK),
        (r"\b(is)?([fF]ailOnViolation|abortOnError)(\s*=\s*|\s+)false", ""),
    ),
    (".nix",): ((r"\bdoCheck\s*=\s*false", ""),),
}
_THRESHOLD = re.compile(r"""\b(\w{1,60})["']?[ \t]*[:?]?[=:][ \t]*(?:BigDecimal\()?["']?(\d+(?:\.\d+)?)""")
_THRESHOLD_NAME = (
    r"(?i)(min|required|threshold).*cov|cov.*(min|threshold|required|target)|^fail_under$|^minimum$"
)
_WITH_THRESHOLDS = r"(?i)^\.github/|-ci\.yml$|(make|just)file$|\.(mk|sh|gradle|kts)$"


def findings(path: str, states: States) -> Iterator[Finding]:
    old, new = _code(states.old.text(path)), _code(states.new.text(path))
    if not old or not new:
        return
    for match in without(_phrases(path, new), _phrases(path, old), _spelling):
        yield weakened(path, _line(match), match[0], f"It now has `{clipped(match[0])}`.")
    if re.search(_WITH_THRESHOLDS, path):
        yield from _lowered(path, old, new)


def _code(text: str) -> str:
    return re.sub(r"(?m)(^|[ \t])(#|//).*", "", text)


def _phrases(path: str, text: str) -> Iterator[re.Match[str]]:
    for endings, phrases in _PHRASES.items():
        for phrase, block in phrases if path.endswith(endings) else ():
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
    """The lowest first, so that their order makes no difference."""
    found: dict[str, list[re.Match[str]]] = {}
    for match in sorted(_THRESHOLD.finditer(text), key=lambda match: float(match[2])):
        if re.search(_THRESHOLD_NAME, match[1]):
            found.setdefault(match[1], []).append(match)
    return found


def _spelling(match: re.Match[str]) -> str:
    return re.sub(r"[\s'\"(=]", "", match[0])


def _line(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1
