"""Lines in commit messages that look like an agent's mark, and that no rule knows."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cco_action.engine.judge.replay import MergedChange
from cco_action.policy import names
from cco_action.policy.model import Policy

FREQUENT = 3  # changes
_MOST_SHOWN = 3

# Up to the end of the tool's name, since a link, a version or a model often follows.
_CREDIT = re.compile(
    r"^[^\w\n>]{0,16}_{0,2}((?:generated (?:with|by)|(?:made-with|generated-by|assisted-by):) +"
    r"(?:\[[^\]\n]{1,60}\]|`[^`\n]{1,60}`|[^\W_][\w.-]{0,60}(?<![._-])(?-i:(?: [A-Z][a-zA-Z]+){0,3}))"
    r"|co-authored-by: +[^\n<]{1,60}?\[bot\])"
    r"|^\W{0,16}co-authored-by:[^\n<]{1,60}<(?:\d+\+)?([\w-]{1,60}\[bot\]@)",
    re.IGNORECASE | re.MULTILINE,
)
# These bots only bump versions or run formatters.
_NO_AGENT = re.compile(r"(?i)dependabot|renovate|github-actions|pre-commit-ci|autofix-ci")


class UnknownMark(NamedTuple):
    """A text to suggest for agents.marks, and how many changes have it."""

    text: str
    changes: int

    @property
    def observation(self) -> str:
        return f"{self.changes:,} changes that count as people's say '{self.text}', which no rule knows."

    @property
    def fix(self) -> str:
        setting = f"agents: {{marks: [{json.dumps(self.text, ensure_ascii=False)}]}}"
        return f"If an agent writes that, add to {names.CONFIG}: {setting}"


def unknown_marks(changes: Sequence[MergedChange], policy: Policy) -> list[UnknownMark]:
    """The most frequent first. A change that the policy already takes for an agent's needs no further mark."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    built_in = Policy({})  # a mark that the policy takes away on purpose is not unknown
    for change in changes:
        credits = {credit.casefold(): credit for credit in _credits(change)}
        if credits and not any(change.attribute(each).has_agent_work for each in (policy, built_in)):
            counts.update(credits.keys())
            spellings |= credits
    commonest = counts.most_common(_MOST_SHOWN)
    return [UnknownMark(spellings[key], count) for key, count in commonest if count >= FREQUENT]


def _credits(change: MergedChange) -> Iterator[str]:
    for commit in (*change.brought, change.commit):
        credits = (line or address for line, address in _CREDIT.findall(commit.message))
        yield from (credit for credit in credits if not _NO_AGENT.search(credit))
