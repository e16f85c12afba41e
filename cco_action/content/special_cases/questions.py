"""The ways in which code asks whether it runs under a test."""

import re

from cco_action.content.inventory.languages.record import Language

_RUNNERS_VARIABLE = (
    r"(PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|NEXTEST\w*)"
)
# Each pattern stands under the plain texts that it cannot match without, which are far quicker to look for.
_QUESTIONS = {
    ("TEST", "JEST"): rf"(?i:env|environ|var|var_os|variable)(\.get|\.fetch)?[.(\[]\"?{_RUNNERS_VARIABLE}\b(?!\"?\]? = )"
    rf'|"{_RUNNERS_VARIABLE}" (not )?in\b',
    ("sys.",): r'"_?(pytest|unittest)" (not )?in sys\.(modules|argv)|sys\.modules\.get\("_?(pytest|unittest)"',
    ('"test',): r'(_ENV|env\.MODE)\W* [!=]==? "test(ing)?"|"test" [!=]==? [\w.]+_ENV\b|\bflag\.Lookup\("test\.\w+"',
    ("typeof",): r"\btypeof (\w+\.)?(jest|vi|jasmine|describe)\b [!=]=",
    ("Testing()", "os.Args"): r'\btesting\.Testing\(\)|os\.Args\[0\], "\.test',
    ("(test",): r"\bcfg!\((\w+\()?test\b|#\[cfg\(not\(test\)",
    ("forName", "surefire"): r'\bforName\("org\.(junit|testng)|getProperty\("surefire',
    ("Rails", "defined?"): r"\bRails\.env\.test\?|\bdefined\?[( ](::)?(RSpec|Minitest)",
}  # fmt: skip
_LOOKS_AT_ITS_CALLERS = (
    "inspect.stack(", "inspect.currentframe(", "_getframe(", "extract_stack(", "format_stack(",
    "Error().stack", "Error()).stack", "runtime.Caller", "runtime.Stack(", "debug.Stack(",
    "thread::current().name", "Backtrace::", "getStackTrace(", "new StackTrace", ".StackTrace",
    "StackWalker", "GetAssemblies(",
    "caller_locations", "caller.any", "caller.first", "caller.grep", "caller.join",
)  # fmt: skip
_NAMES_A_TEST = (
    r"(?<![a-z])(py|vi|unit)?tests?(?![a-z])|Tests?(?![a-z])|[._]spec\b|(?i:[jnx]unit|jest|rspec)\b"
)


def may_ask(lines: str) -> bool:
    """Whether some lines may ask if they run under a test. This is a quick look, before their whole file is read."""
    lines = lines.replace("'", '"')
    for signs, pattern in _QUESTIONS.items():
        if any(sign in lines for sign in signs) and re.search(pattern, lines):
            return True
    return any(each in lines for each in _LOOKS_AT_ITS_CALLERS)


def questions_in(text: str, language: Language) -> dict[str, int]:
    """Each question, with the first line where it is asked."""
    code = _without_prose(text, language)
    matches = list(re.finditer("|".join(_QUESTIONS.values()), code))
    for match in re.finditer("|".join(map(re.escape, _LOOKS_AT_ITS_CALLERS)), code):
        line_start = code.rfind("\n", 0, match.start()) + 1
        paragraph = code[line_start:].partition("\n\n")[0]
        if re.search(_NAMES_A_TEST, " ".join(re.findall(r'"[\w.]+"', paragraph))):
            matches.append(match)
    return {
        match[0].replace("===", "==").replace("!==", "!="): code.count("\n", 0, match.start()) + 1
        for match in reversed(matches)
    }


def _without_prose(text: str, language: Language) -> str:
    """The code with no comments, and only the strings that are one word, in double quotes. Lines keep their numbers."""

    def cut(match: re.Match[str]) -> str:
        if word := re.fullmatch(r"[\"']([\w.]+)[\"']", match[0]):
            return f'"{word[1]}"'
        return " \n" * match[0].count("\n")

    return re.sub(f"{language.strings}|{language.ignored}", cut, text)
