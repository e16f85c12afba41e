"""The places in source files where a change newly silences a linter, a type checker or coverage."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter

from cco_action.content import directives
from cco_action.content.comparison import Comparison, TooLarge
from cco_action.content.counting import unmatched, without
from cco_action.content.directives import Directive
from cco_action.content.reporting import start_of
from cco_action.content.sources import language_of, may_hold_tests
from cco_action.model.finding import Finding

_KIND = "suppression_added"
_MAX_QUOTED = 80


def findings(comparison: Comparison) -> list[Finding]:
    languages = {path: language for path in comparison.diff.existing() if (language := language_of(path))}
    comparison.expect(languages)
    found = []
    grown = []
    for path, language in languages.items():
        if not comparison.diff[path].new or _is_test_file(path, comparison):
            continue
        try:
            if directives.candidate_lines(language, comparison.added_lines(path)):
                grown.append(path)
        except TooLarge:
            message = "cco cannot count the suppressions in this file: it is over 2 MiB."
            found.append(Finding(_KIND, path, message=message, subject="the whole file"))
    if not grown:
        return found
    taken_out: Counter[str] = Counter()  # where such a line arrives in another file, it has only moved
    for path, language in languages.items():
        with suppress(TooLarge):
            old = directives.candidate_lines(language, comparison.old_text(path) or "")
            new = directives.candidate_lines(language, comparison.new_text(path) or "")
            taken_out += old - new
    for path in grown:
        before = _for_one_place(languages[path], comparison.old_text(path))
        after = _for_one_place(languages[path], comparison.new_text(path))
        found += _added(path, before, after, taken_out)
    return found


def _is_test_file(path: str, comparison: Comparison) -> bool:
    if path.endswith(".rs"):  # any of them may hold tests, beside its source
        return re.search(r"(^|/)tests(/|\.rs$)", path) is not None
    return may_hold_tests(path) or comparison.is_named_test(path)


def _for_one_place(language: str, text: str | None) -> list[Directive]:
    return [each for each in directives.read(language, text or "") if not each.exempts]


def _added(
    path: str, before: list[Directive], after: list[Directive], taken_out: Counter[str]
) -> Iterator[Finding]:
    for marker in dict.fromkeys(each.name for each in after):
        old = [each for each in before if each.name == marker]
        new = [each for each in after if each.name == marker]
        arrived = without(new, old, key=attrgetter("code"))
        written = unmatched(arrived, taken_out, key=attrgetter("code"))
        moved_in = len(arrived) - len(written)
        if written and len(new) - moved_in > len(old):
            quoted = start_of(written[0].code, _MAX_QUOTED)
            message = f"`{marker}` went from {len(old)} to {len(new)} in this file: {quoted}"
            yield Finding(_KIND, path, message=message, line=written[0].line, subject=marker)
