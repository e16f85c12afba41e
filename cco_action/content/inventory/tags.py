"""Tests that gain a tag which the runner's settings leave out, such as pytest's `-m "not slow"`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.pairing import CasePair
from cco_action.content.syntax import text_of
from cco_action.model.finding import Finding

# `@pytest.mark.slow`, JUnit's `@Tag("slow")`, and RSpec's `:slow` or `slow: true`.
_TAG_IN_A_MARK = re.compile(r'@(?:pytest\.)?mark\.(\w+)|@Tag\("([\w-]+)"')


def newly_left_out(comparison: Comparison, pairs: Iterable[CasePair]) -> Iterator[Finding]:
    """Only the tags that both sides' settings leave out count. A new exclusion is a finding on the settings."""

    @cache
    def left_out(path: str) -> set[str]:
        from cco_action.content.settings.reach import tags_left_out  # few changes add a tag

        return tags_left_out(comparison, path)

    for old, new in pairs:
        had, has = _tags_of(old.test), _tags_of(new.test)
        if has - had and not old.is_disabled and had.isdisjoint(left_out(new.path)):
            for tag in sorted(has & left_out(new.path))[:1]:
                phrase = f"now has the tag `{clipped(tag)}`, which the runner's settings leave out"
                yield new.finding("test_skipped", phrase, new.line, cause=f"Each test {phrase}.")


def _tags_of(test: Declaration) -> set[str]:
    """Its own, and those of the classes and suites around it."""
    tags = set()
    for each in (*test.ancestors, test):
        marks = (_TAG_IN_A_MARK.match(text_of(mark)) for mark in each.mark_nodes)
        tags |= {found[1] or found[2] for found in marks if found}
        if each.chain and each.syntax.language.name == "ruby":
            tags.update(each.chain[-1].named)
    return tags
