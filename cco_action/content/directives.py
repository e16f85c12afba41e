"""Comments and attributes that silence a linter, a type checker or coverage, for one place or a whole file."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

# For one place: each marker's name, which is a finding's subject, and how it is written.
_MARKERS = {
    "python": {
        "noqa": r"#\s*(?i:noqa)\b",
        "ruff: ignore": r"#\s*ruff:\s*ignore\[",
        "ruff: disable": r"#\s*ruff:\s*disable\[",
        "type: ignore": r"#\s*type:\s*ignore\b",
        "pyright: ignore": r"#\s*pyright:\s*ignore\b",
        "ty: ignore": r"#\s*ty:\s*ignore\b",
        "pyrefly: ignore": r"#\s*pyrefly:\s*ignore\b(?!-)",
        "pyre-ignore": r"#\s*pyre-ignore\b(?!-)",
        "pyre-fixme": r"#\s*pyre-fixme\b(?!-)",
        "pylint: disable": r"#\s*pylint:\s*disable\b(?!-)",
        "pylint: disable-next": r"#\s*pylint:\s*disable-next\b",
        "nosec": r"#\s*nosec\b",
        "nosemgrep": r"#\s*nosemgrep\b",
        "pragma: no cover": r"#\s*pragma:?\s*no\s*cover\b",
        "pragma: no branch": r"#\s*pragma:?\s*no\s*branch\b",
    },
    "javascript": {
        "eslint-disable-next-line": r"/[/*]\s*eslint-disable-next-line\b",
        "eslint-disable-line": r"/[/*]\s*eslint-disable-line\b",
        "eslint-disable": r"/\*\s*eslint-disable\b(?!-)",
        "oxlint-disable": r"/[/*]\s*oxlint-disable-(?:next-)?line\b",
        "tslint:disable": r"/[/*]\s*tslint:disable-(?:next-)?line\b",
        "biome-ignore": r"/[/*]\s*biome-ignore(?:-start)?\b(?!-)",
        "deno-lint-ignore": r"//\s*deno-lint-ignore\b(?!-)",
        "@ts-ignore": r"/[/*][/*]?\s*@ts-ignore\b",
        "@ts-expect-error": r"/[/*][/*]?\s*@ts-expect-error\b",
        "coverage ignore": r"/[/*]\s*(?:istanbul|c8|v8|node:coverage) ignore (?!file|stop)",
        "nosemgrep": r"//\s*nosemgrep\b",
    },
    "go": {
        "nolint": r"//\s*nolint\b",
        "lint:ignore": r"//lint:ignore\b",
        "nosec": r"/[/*]\s*#nosec\b",
        "gosec:disable": r"/[/*]\s*gosec:disable\b",
        "revive:disable": r"//\s*revive:disable\b",
    },
    "rust": {
        "allow": r"#!?\[\s*(?:cfg_attr\((?!test,)[^\]]{0,200}?,\s*)?allow\s*\(",
        "expect": r"#!?\[\s*(?:cfg_attr\((?!test,)[^\]]{0,200}?,\s*)?expect\s*\(",
    },
    "java": {
        "@SuppressWarnings": r"@(?:java\.lang\.)?SuppressWarnings\b",
        "@SuppressFBWarnings": r"@SuppressFBWarnings\b",
        "@SuppressLint": r"@SuppressLint\b",
        "NOSONAR": r"//\s*NOSONAR\b",
        "NOPMD": r"//\s*NOPMD\b",
        "noinspection": r"//\s*noinspection\b",
        "CHECKSTYLE:OFF": r"/[/*]\s*CHECKSTYLE[:.]\s*OFF\b",
    },
    "ruby": {
        "rubocop:disable": r"#\s*rubocop\s*:\s*disable\b",
        "rubocop:todo": r"#\s*rubocop\s*:\s*todo\b",
        "standard:disable": r"#\s*standard:disable\b",
        ":nocov:": r"#\s*:nocov:",
    },
    "c_sharp": {
        "#pragma warning disable": r"#\s*pragma\s+warning\s+disable\b",
        "SuppressMessage": r"\[[^\]\n]{0,200}?SuppressMessage",
        "ExcludeFromCodeCoverage": r"\[[^\]\n]{0,200}?ExcludeFromCodeCoverage",
        "ReSharper disable": r"//\s*ReSharper disable\b",
    },
}
# For a whole file, if they stand outside any block. Each pattern gives the directive, and the rules that it names.
_EXEMPTIONS = {
    "python": (
        r"#\s*((?:ruff|flake8):\s*noqa):?((?:[ ,]*[A-Z]+\d+)*)",
        r"#\s*(ruff:\s*(?:file-ignore|disable))\[([^\]]*)",
        r"#\s*(mypy:\s*(?:ignore-errors|allow-untyped-defs|disable-error-code))(?!\s*=\s*[fF]alse)=?(.*)",
        r"#\s*(mypy:).{0,200}?((?<![\w-])(?:allow|no|ignore)[-_][\w-]+(?![\w-]|\s*=\s*[fF]alse)"
        r"|(?:disallow|check|warn|strict)[\w-]*\s*=\s*[fF]alse)",
        r"#\s*(pylint:\s*(?:skip-file|disable))(?!-)=?([\w ,-]*)",
        r"#\s*(pyright:)((?:[ ,]*report\w+\s*=\s*(?:false|none))+|\s*basic)",
        r"#\s*(type:\s*ignore)()\s*$",
    ),
    "javascript": (
        r"/[/*]\**\s*(@ts-nocheck)()",
        r"/\*\s*((?:es|ox)lint-disable)(?![\w-])([^*]*)",
        r"/\*\s*(eslint)\s([^*]*)",
        r"//\s*(biome-ignore-all)([^:]*)",
        r"/\*\s*((?:istanbul|c8|v8) ignore file)()",
    ),
    "go": (r"//(nolint):?([\w,]*)", r"//(lint:file-ignore) (\S+)"),
    "rust": (r"#!\[(allow)\(([^)]*)",),
    "java": (r"//\s*(CHECKSTYLE:\s?OFF)()",),
    "ruby": (r"#\s*(rubocop:\s*disable)\b([\w ,/]*)",),
    "c_sharp": (r"#(pragma warning disable)\b([\w ,]*)",),
}
_ONLY_BEFORE_CODE = ("type:ignore", "nolint")  # further down, these are about one statement
_UNTIL_TURNED_ON = r"disable$|OFF"
_TURNS_BACK_ON = r"#\s*(?:(?:pylint|ruff|rubocop):\s*enable|pragma warning restore)|/[/*]\s*(?:\w*lint-enable|CHECKSTYLE:\s?ON)"
_RULE_TURNED_OFF = r"""([\w@/-]+)["']?\s*:\s*\[?\s*["']?(?:off|0)\b"""  # in /* eslint rule: "off" */
_ATTRIBUTES = (
    "attribute_item",
    "inner_attribute_item",
    "annotation",
    "marker_annotation",
    "attribute_list",
    "global_attribute",
)
_PLACES = {"comment", "line_comment", "block_comment", "preproc_pragma", *_ATTRIBUTES}


class Directive(NamedTuple):
    """One comment or attribute that silences a tool."""

    name: str
    line: int
    code: str  # its whole line, with even spacing
    exempts: str = ""  # "whole file" or "rest of the file", unless it is for one place
    rule: str = ""  # that it exempts the file from; "" for all


def candidate_lines(language: str, text: str) -> Counter[str]:
    """The lines that look as if they held a directive. While they stay the same, a file needs no parser."""
    found = _any_directive(_family(language)).finditer(text)
    numbers, line, position = set(), 0, 0
    for match in found:
        line += text.count("\n", position, match.start())
        position = match.start()
        numbers.add(line)
    lines = text.split("\n") if numbers else []
    return Counter(_evenly_spaced(lines[number]) for number in numbers)


def up_to_the_last_exemption(language: str, text: str) -> str:
    """The text up to the last line that may exempt the file."""
    family = _family(language)
    indentation = r"[ \t]*" if family in ("javascript", "c_sharp") else ""  # elsewhere it makes one local
    found = re.finditer(rf"\n{indentation}(?:{'|'.join(_EXEMPTIONS[family])})", f"\n{text}", re.MULTILINE)
    return text[: max((match.end() for match in found), default=0)]


def read(language: str, text: str) -> Iterator[Directive]:
    """Every directive in a file. This parses it, so that text in a string is not taken for one."""
    from cco_action.content import syntax  # most changes never get here, and load no parser

    family, lines = _family(language), text.split("\n")
    root = syntax.parse(language, text)
    first_code = next(
        (node.start_byte for node in root.children if "comment" not in node.type), root.end_byte
    )
    turned_on = max((match.start() for match in re.finditer(_TURNS_BACK_ON, text)), default=0)
    last_turned_on = text.count("\n", 0, turned_on) + 1 if turned_on else 0
    outermost = {
        node.id for node in root.children if node.start_point[1] == 0 or node.type == "preproc_pragma"
    }
    for node in syntax.descendants(root, not_into=_PLACES):
        if node.type not in _PLACES:
            continue
        written, line = syntax.text_of(node)[:2000], syntax.line_of(node)
        if node.type == "preproc_pragma":  # the grammar leaves its # outside
            written = f"#{written.lstrip('# ')}"
        is_before_code = node.start_byte <= first_code
        name, rules = _exemption(family, written)
        lasts_until_turned_on = re.search(_UNTIL_TURNED_ON, name)
        is_for_one_statement = name in _ONLY_BEFORE_CODE and not is_before_code
        is_turned_on_again = lasts_until_turned_on and line < last_turned_on
        is_outermost = node.id in outermost or name == "eslint"
        if rules and is_outermost and not is_for_one_statement and not is_turned_on_again:
            extent = "rest of the file" if lasts_until_turned_on and not is_before_code else "whole file"
            for rule in rules:
                yield Directive(name, line, _evenly_spaced(lines[line - 1]), extent, rule)
        else:
            for marker in _markers(family, written):
                yield Directive(marker, line, _evenly_spaced(lines[line - 1]))


def _exemption(family: str, comment: str) -> tuple[str, list[str]]:
    for pattern in _EXEMPTIONS.get(family, ()):
        if match := re.match(pattern, comment):
            name = re.sub(r":\s+", ":", match[1])
            named = match[2].partition(" --")[0].replace(" = ", "=")
            if name == "eslint":
                return name, re.findall(_RULE_TURNED_OFF, named)
            return name, re.findall(r"[\w@/:=-]+", named) or [""]
    return "", []


def _markers(family: str, comment: str) -> Iterator[str]:
    """The names of the markers in a comment. A marker starts its comment. Only the tools of Python and Ruby
    also find one after other words."""
    before = r"(?<!\S)" if family in ("python", "ruby") else "^"
    return (
        name for name, pattern in _MARKERS.get(family, {}).items() if re.search(before + pattern, comment)
    )


@cache
def _any_directive(family: str) -> re.Pattern[str]:
    """One pattern for all of a language's directives. Each part starts with a plain character, which lets `re`
    skip ahead to comments."""
    patterns = (*_MARKERS.get(family, {}).values(), *_EXEMPTIONS.get(family, ()), _TURNS_BACK_ON)
    return re.compile("|".join(patterns))


def _family(language: str) -> str:
    return "javascript" if language in ("typescript", "tsx") else language


def _evenly_spaced(line: str) -> str:
    return " ".join(line[:1000].split())
