"""Whether a test that goes had a true duplicate, which stays."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache, cached_property

from cco_action.content.counting import grouped
from cco_action.content.inventory.cases import DeclaredCase, cases_of
from cco_action.content.inventory.code import Code, quoted, words
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.helpers import CheckDifferences, Helpers

_MOST_CANDIDATES = 50  # tests that one test is compared with
_MOST_ASSERTIONS = 200  # of a test that is compared claim by claim. A longer one must be the same as a whole.


class Duplicates:
    """Searches the tests that remain for one that checks all that a removed test did."""

    def __init__(self, after: OutlinedFiles, differences: CheckDifferences) -> None:
        self._after = after
        self._differences = differences
        self._tests_by_word = cache(self._index_words)
        self._rows_by_values = cache(lambda test: grouped(cases_of(test), _values))
        self._checks = cache(lambda case: _checks(case, differences.after) | {_steps(case)})

    def has_one(self, gone: DeclaredCase) -> bool:
        """Whether other tests make each of its claims after the same steps, with the same fixtures and marks."""
        missing: set[Hashable] | None = None
        for other in self._candidates(gone):
            if {each.condition for each in other.skips} <= {each.condition for each in gone.skips}:
                missing = (missing or _required_checks(gone, self._differences.before)) - self._checks(other)
                if not missing:
                    return True
        return False

    def is_still_used(self, name: str, path: str) -> bool:
        """Whether a test that remains in this file uses the name."""
        holders = self._tests_by_word(path).get(name, [])
        return any(name in test.code and name not in test.variables.history for test in holders)

    def _candidates(self, gone: DeclaredCase) -> Iterator[DeclaredCase]:
        """The cases that could be its duplicate: those of its own suite, and its namesakes in changed files
        with the same imports."""
        test = gone.test
        for namesake in self._namesakes.get((test.scope, test.name), [])[:_MOST_CANDIDATES]:
            if namesake.outline.path == gone.path or namesake.outline.imports == test.outline.imports:
                yield from self._rows_by_values(namesake).get(_values(gone), [])
        if not gone.row:
            holders = self._tests_by_word(gone.path)
            shared = words(" ".join(gone.code)) - test.variables.history.keys() - words(gone.name)
            rarest = min((holders.get(word, []) for word in sorted(shared)), key=len, default=[])
            in_its_suite = (each for each in rarest[:_MOST_CANDIDATES] if each.scope == test.scope)
            yield from (case for each in in_its_suite for case in cases_of(each)[:_MOST_CANDIDATES])

    @cached_property
    def _namesakes(self) -> dict[Hashable, list[Declaration]]:
        return grouped(self._after.tests_in(self._after.changed), lambda test: (test.scope, test.name))

    def _index_words(self, path: str) -> dict[str, list[Declaration]]:
        found = defaultdict(list)
        for test in self._after.tests(path):
            for word in test.words:
                found[word].append(test)
        return dict(found)


def _values(case: DeclaredCase) -> Code:
    return tuple(token for token in case.row.code if token != quoted(case.row.title)) if case.row else ()


def _required_checks(gone: DeclaredCase, helpers: Helpers) -> set[Hashable]:
    """What a duplicate must check. That includes the steps as a whole if some come after the last assertion,
    since each must not raise."""
    checks = _checks(gone, helpers)
    last = max((each.position for each in helpers.assertions(gone)), default=0)
    has_later_steps = any(position > last for position in gone.inputs.values())
    return checks | {_steps(gone)} if has_later_steps or not checks else checks


def _checks(case: DeclaredCase, helpers: Helpers) -> set[Hashable]:
    """Each claim, with all that comes before it."""
    assertions = [each for each in helpers.assertions(case) if each.can_fail]
    if len(assertions) > _MOST_ASSERTIONS:
        return {(_steps(case), case.code)}
    return {
        (_steps(case, each.position), each.claim.rewritten(lambda code: _anonymous(case, code)))
        for each in assertions
    }


def _steps(case: DeclaredCase, before: int | None = None) -> Hashable:
    test = case.test
    marks = tuple(test.syntax.code(each) for each in test.mark_nodes if not test.rows)
    return case.fixtures, marks, _anonymous(case, case.set_up_code(before))


def _anonymous(case: DeclaredCase, code: Code) -> Code:
    """The code with a number in place of each variable's name."""
    variables = (name for name in case.test.variables.history if name not in case.test.parameters)
    numbers = {name: f"#{index}" for index, name in enumerate(variables)}
    return tuple(numbers.get(token, token) for token in code)
