"""Check each pattern, login and command. A schema cannot: it matters how the entry was typed."""

from cco_action.errors import InvalidFile
from cco_action.policy.patterns.syntax import BadPattern, alternatives
from cco_action.policy.reading import slips
from cco_action.policy.yaml_tree import Node

MAX_PATTERNS = 50_000
_CHARACTERS_PER_PATTERN = 64  # a longer pattern counts several times

_SLIP_FINDERS = {
    "cco-pattern": slips.in_name,
    "cco-login": slips.in_name,
    "cco-command": slips.in_command,
    "cco-mark": slips.in_mark,
}


class EntryChecker:
    """Checks one file's patterns, logins and commands, and counts its patterns."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._patterns_in_list = 0
        self._patterns_from_braces = 0

    def start_list(self) -> None:
        self._patterns_in_list = 0

    def check(self, node: Node, text_format: str, is_lone: bool) -> None:
        if text_format not in _SLIP_FINDERS:
            return
        text = str(node.value).strip()
        try:
            if text_format == "cco-pattern":
                self._count(alternatives(text), node.line)
            slip = _SLIP_FINDERS[text_format](node, is_lone)
        except BadPattern as error:
            slip = slips.Slip(str(error), error.fix)
        if slip:
            problem = f"The {text_format.removeprefix('cco-')} '{text[:80]}' {slip.problem}."
            raise InvalidFile(self._file, node.line, problem, slip.fix)

    def _count(self, expanded: list[str], line: int) -> None:
        text = "".join(expanded)
        count = len(expanded) + len(text) // _CHARACTERS_PER_PATTERN
        self._patterns_in_list += count
        if len(expanded) > 1:
            # Braces and commas that stay as text count too, since each was read again for every choice.
            self._patterns_from_braces += count + sum(map(text.count, "{,}"))
        if max(self._patterns_in_list, self._patterns_from_braces) > MAX_PATTERNS:
            problem = f"With braces expanded, there are more than {MAX_PATTERNS:,} patterns."
            raise InvalidFile(self._file, line, problem, "Name folders, or use *, in place of single files.")
