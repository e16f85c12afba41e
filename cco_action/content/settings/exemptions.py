"""Comments and attributes by which a source file takes all of itself out of lint or type checks."""

import re
from collections.abc import Iterator

from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.state import States
from cco_action.content.sources import Language
from cco_action.content.suppressions import last_turned_on
from cco_action.model.finding import Finding

_JAVASCRIPT = (
    r"(?://|/\*+)\s*(@ts-nocheck)()",
    r"/\*\s*((?:es|ox)lint-disable)(?![\w-])([^*]*)",
    r"//\s*(biome-ignore-all)([^:]*)",
    r"/\*\s*((?:istanbul|c8|v8) ignore file)()",
)
# Each pattern gives the directive, and the rules that it names.
_DIRECTIVES: dict[Language, tuple[str, ...]] = {
    "python": (
        r"#\s*((?:ruff|flake8):\s*noqa):?((?:[ ,]*[A-Z]+\d+)*)",
        r"#\s*(mypy:\s*(?:ignore-errors|allow-untyped-defs|disable-error-code))(?!\s*=\s*[fF]alse)=?(.*)",
        r"#\s*(pylint:\s*(?:skip-file|disable))=?([\w ,-]*)",
        r"#\s*(pyright:)((?:[ ,]*report\w+\s*=\s*(?:false|none))+|\s*basic)",
        r"#\s*(type:\s*ignore)()\s*$",
    ),
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "tsx": _JAVASCRIPT,
    "go": (r"//(nolint):?([\w,]*)", r"//(lint:file-ignore) (\S+)"),
    "rust": (r"(#!\[allow)\(([^)]*)",),
    "java": (r"//\s*(CHECKSTYLE:\s?OFF)()",),
}
_HINT = re.compile(
    r"@ts-nocheck|lint-disable(?!-)|ignore-all|ignore file|(ruff|flake8):\s*noqa|# ?(mypy|pyright):|file-ignore"
    r"|^# ?(pylint|type):|^//nolint|#!\[allow|CHECKSTYLE:",
    re.MULTILINE,
)
_ONLY_BEFORE_CODE = ("type:ignore", "nolint")  # further down, these are about one statement


def findings(path: str, language: Language, states: States) -> Iterator[Finding]:
    new_text = states.new.text(path)
    if not _HINT.search(new_text):
        return
    old_text = states.old.text(path)
    if path in states.old.problems:
        return
    old = _exemptions(old_text, language)
    for (directive, rule), line in _exemptions(new_text, language).items():
        if (directive, rule) not in old and (directive, "") not in old:
            subject = f"{directive} {rule}".strip()
            yield weakened(path, line, subject, f"The whole file is now exempt: {clipped(subject)}.")


def _exemptions(text: str, language: Language) -> dict[tuple[str, str], int]:
    from cco_action.content import syntax  # few files get this far, and the parser is slow to load

    found: dict[tuple[str, str], int] = {}
    is_before_code = True
    last_enabled = last_turned_on(text)
    for node in syntax.parse(language, text).children:
        if "comment" not in node.type and node.type != "inner_attribute_item":
            is_before_code = False
        elif node.start_point[1] == 0:
            for directive, rule in _directives(syntax.text_of(node), language):
                is_temporary = re.search("disable$|OFF", directive) and node.start_byte < last_enabled
                if not is_temporary and (is_before_code or directive not in _ONLY_BEFORE_CODE):
                    found.setdefault((directive, rule), syntax.line_of(node))
    return found


def _directives(comment: str, language: Language) -> Iterator[tuple[str, str]]:
    for pattern in _DIRECTIVES[language]:
        if match := re.match(pattern, comment[:2000]):
            rules = re.findall(r"[\w@/:=-]+", match[2].partition(" --")[0].replace(" = ", "="))
            for rule in rules or [""]:
                yield re.sub(r":\s+|#!\[", lambda part: part[0].strip("#![ \t"), match[1]), rule
