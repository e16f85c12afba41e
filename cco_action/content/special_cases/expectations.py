"""Finds the old test that expects a new answer. Only a change that seems to add one loads this, and the parsers."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import dropwhile
from typing import NamedTuple

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.cases import DeclaredCase, cases_of
from cco_action.content.inventory.claims import Claim, Matcher
from cco_action.content.inventory.definitions import Definition, definitions_in
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.languages import BY_EXTENSION
from cco_action.content.reporting import one_line
from cco_action.content.sources import language_of, may_hold_tests
from cco_action.content.special_cases.answers import LiteralAnswer, answers_in, values_in
from cco_action.model.finding import Finding

_MAX_QUOTED = 80


class _AssertedCall(NamedTuple):
    """A call that a test asserts on, with the literals that it passes and expects."""

    test: DeclaredCase
    given: set[str]
    expected: set[str]


class Expectations:
    """Matches the literal answers that a change adds to the source with what the old tests expect."""

    def __init__(self, comparison: Comparison, changed_sources: Sequence[str]) -> None:
        self._comparison = comparison
        self._changed_sources = changed_sources
        self._before, self._after = OutlinedFiles(comparison.old_text), OutlinedFiles(comparison.new_text)
        self._old_tests = cache(self._read_old_tests)
        self._calls = cache(self._find_calls)

    def findings(self, path: str, lines: Mapping[str, int]) -> Iterator[Finding]:
        """The new answers in a file that an old test expects. `lines` says where the added lines compare with
        each literal."""
        definitions = [each for each in definitions_in(self._after.outline(path)) if each.name]
        for definition in definitions:
            name = definition.name
            answers = [each for each in _answers_of(definition) if not lines.keys().isdisjoint(each.inputs)]
            if not answers:
                continue
            users = frozenset(each.name for each in definitions if name in each.uses) | {name}
            for answer in answers:
                test = self._test_that_expects(answer, users, path.rpartition(".")[2])
                if test and self._old_answers.isdisjoint([answer, (name, answer.inputs)]):
                    inputs, results = (one_line(", ".join(each), _MAX_QUOTED) for each in answer)
                    message = f"`{name}` now compares with {inputs} and gives {results}, as {test} expects."
                    line = next(lines[value] for value in answer.inputs if value in lines)
                    subject = f"{name}({inputs})"
                    yield Finding("test_special_cased", path, message=message, line=line, subject=subject)

    @cached_property
    def _old_answers(self) -> set[object]:
        """The answers that the changed files already gave, and the comparisons that each function already made."""
        old = (each for path in self._changed_sources for each in definitions_in(self._before.outline(path)))
        return {
            mark
            for each in old
            for answer in _answers_of(each)
            for mark in (answer, (each.name, answer.inputs))
        }

    def _test_that_expects(
        self, answer: LiteralAnswer, functions: frozenset[str], extension: str
    ) -> str | None:
        for path, text in self._old_tests(extension).items():
            if all(_may_hold_any(text, values) for values in (functions, *answer)):
                calls = self._calls(path, functions)
                for test, given, expected in (call for value in answer.inputs for call in calls[value]):
                    if _agree(given, answer.inputs) and _agree(expected, answer.results):
                        return f"`{one_line(test.subject, _MAX_QUOTED)}` in {path}"
        return None

    def _find_calls(self, path: str, functions: frozenset[str]) -> defaultdict[str, list[_AssertedCall]]:
        """The asserted calls of these functions, by each value that they pass. A test counts once for each row
        of its table."""
        calls = defaultdict(list)
        tests = (each for each in self._before.tests(path) if each.words & functions)
        for case in (case for test in tests for case in cases_of(test)):
            for assertion in case.bound_assertions(case.test.body.assertions):
                for claim in assertion.claim.conjuncts:
                    given = values_in(tuple(dropwhile(lambda token: token not in functions, claim.subject)))
                    for value in given:
                        calls[value].append(_AssertedCall(case, given, _expected_by(claim)))
        return calls

    def _read_old_tests(self, extension: str) -> dict[str, str]:
        language = BY_EXTENSION[extension]
        before = self._comparison.before
        entries = {
            path: entry
            for path, entry in before.all_files().items()
            if path.rpartition(".")[2] in language.grammars
            and (may_hold_tests(path) or (language_of(path) and self._comparison.is_named_test(path)))
        }
        before.objects.expect(entry.oid for entry in entries.values() if entry.is_file)
        return {path: self._before.text(path) for path in entries}


def _answers_of(definition: Definition) -> Iterator[LiteralAnswer]:
    return answers_in(definition.code, definition.outline.syntax.language.name, definition.outline.text)


def _may_hold_any(text: str, values: Collection[str]) -> bool:
    """Whether the text may hold one of the values, by a plain search that spares most files the parser. A
    number or a boolean has too many spellings to rule out."""
    spelt = (
        re.split(r"""\\.?|[\n"']""", each)
        for each in values
        if each not in ("true", "false") and each[0] not in "-0123456789"
    )
    searched = [all(piece in text for piece in each) for each in spelt]
    return any(searched) or len(searched) < len(values)


def _expected_by(claim: Claim) -> set[str]:
    if claim.matcher is Matcher.IS_TRUE:
        return {"true" if claim.holds else "false"}
    return values_in(claim.expected) if claim.holds else set()


def _agree(in_test: set[str], in_source: Collection[str]) -> bool:
    """Whether one side's values are among the other's. The source may compare only one argument, and a test may
    check only one field."""
    return bool(in_test) and (in_test.issubset(in_source) or in_test.issuperset(in_source))
