"""The changed test files in both versions, and which test became which."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator
from functools import cache
from itertools import chain

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.cases import DeclaredCase, cases_of
from cco_action.content.inventory.code import words
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.helpers import CheckDifferences
from cco_action.content.inventory.outline import Outline
from cco_action.content.inventory.pairing import CasePair, Pairing
from cco_action.content.inventory.preambles import STAND_INS
from cco_action.content.sources import is_test_code, language_of, may_hold_tests, platforms_of
from cco_action.content.syntax import text_of


class PairedTests:
    """Reads the changed test files before and after, and pairs their tests."""

    def __init__(self, comparison: Comparison, left_out: Container[str] = ()) -> None:
        self._comparison = comparison
        self._left_out = left_out
        self.moves: dict[str, str] = {}  # the files that only moved
        edited, added = self._files_to_read()
        comparison.expect([*edited, *added])
        self.before = OutlinedFiles(comparison.old_text, edited)
        self.after = OutlinedFiles(comparison.new_text, [*edited, *added])
        self._changed_names = cache(_changed_names)
        self._hooks_differ = cache(_hooks_differ)
        self.pairing = Pairing(self._tests_in(self.before), self._tests_in(self.after))
        self.pairing.by_place()
        self.pairing.by_name_and_body()
        self.pairing.by_likeness(lambda each: each.path)
        self.pairing.by_likeness(lambda each: None)

    def is_read(self, path: str) -> bool:
        is_named = path.endswith("conftest.py") or self._comparison.is_named_test(path)
        return may_hold_tests(path) or (is_named and language_of(path) is not None)

    def _files_to_read(self) -> tuple[list[str], list[str]]:
        """The test files that were there and those that are new. Any that only moved go into `moves`."""
        diff = self._comparison.diff
        paths = [path for path in diff if self.is_read(path) and path not in self._left_out]
        arrivals = defaultdict(list)
        for path in paths:
            old, new = diff[path]
            if new and new.is_file and not old:
                arrivals[new.oid, _how_it_runs(path)].append(path)
        edited = []
        for path in paths:
            old, new = diff[path]
            if not old or (new and new.is_file and new.oid == old.oid):
                continue
            if not new and (copies := arrivals.get((old.oid, _how_it_runs(path)))):
                self.moves[path] = copies.pop()
            else:
                edited.append(path)
        return edited, sorted(chain.from_iterable(arrivals.values()))

    def _tests_in(self, files: OutlinedFiles) -> Iterator[DeclaredCase]:
        for path in files.changed:
            tests = files.tests(path)
            outline = files.outline(path) if tests or not path.endswith(".rs") else None
            yield from map(DeclaredCase, [*tests, *(outline.inheriting_classes if outline else ())])

    def files_of_helpers(self) -> Iterator[tuple[Outline, Outline]]:
        for path in filter(is_test_code, self.before.changed):
            old, new = self.before.outline(path), self.after.outline(path)
            if old and new and not old.tests:
                yield old, new

    def shared_helpers(self) -> Iterator[CasePair]:
        """The changed functions that are judged by themselves, since no changed test need call them:
        hooks, fixtures with rows, and the helpers of a file with no tests."""
        for path in filter(is_test_code, self.before.changed):
            old, new = self.before.outline(path), self.after.outline(path)
            if old and new:
                was, now = (_functions_by_place(each, not old.tests) for each in (old, new))
                yield from (
                    CasePair(DeclaredCase(was[key]), DeclaredCase(now[key]))
                    for key in was
                    if key in now and was[key].text != now[key].text
                )

    def may_differ(self, pair: CasePair) -> bool:
        """Whether a test needs comparing. Most tests of a changed file are byte for byte what they were, and so
        is all that they depend on."""
        old, new = pair.old.test, pair.new.test
        changed_names = self._changed_names(old.outline, new.outline)
        is_the_same = old.text == new.text or old.text_without_name == new.text_without_name
        if not is_the_same or (changed_names and not changed_names.isdisjoint(new.words)):
            return True
        # Compare what stands around the outermost function that is as it was.
        while old.parent and new.parent and old.parent.is_function and old.parent.source == new.parent.source:
            old, new = old.parent, new.parent
        if new.parent and new.parent.is_function and old.parent and old.parent.text != new.parent.text:
            return True
        return self._hooks_differ(old.parent, new.parent) or _surroundings(old) != _surroundings(new)


def case_pairing(pairs: Iterable[CasePair], whole: Pairing, differences: CheckDifferences) -> Pairing:
    """Refines a pairing of tests to the rows of their tables. A test may become a row, and a row may move to
    another table."""
    pairing = Pairing(
        (case for each in whole.missing for case in cases_of(each.test)),
        (case for each in whole.fresh for case in cases_of(each.test)),
    )
    tables: dict[Declaration, int] = {}
    for number, (old, new) in enumerate(pairs):
        is_computed_now = new.test.is_table and not new.test.rows
        has_rows = old.test.rows or new.test.rows
        was_computed = old.test.is_table and not old.test.rows
        if not has_rows or was_computed or is_computed_now:
            pairing.pairs.append(CasePair(old, new))
        else:
            pairing.missing |= dict.fromkeys(cases_of(old.test))
            pairing.fresh |= dict.fromkeys(cases_of(new.test))
            tables[old.test] = tables[new.test] = number

    def within_a_table(key: Hashable, case: DeclaredCase) -> Hashable:
        return (tables[case.test], key) if case.test in tables and key else None

    def claims(case: DeclaredCase) -> Hashable:
        helpers = differences.before if case in pairing.missing else differences.after
        found = frozenset(each.claim for each in helpers.assertions(case) if each.can_fail)
        return (case.fixtures, found) if found else None

    pairing.by_key(lambda each: within_a_table(each.row and each.row.text, each))
    pairing.by_key(lambda each: within_a_table(each.row and each.row.title, each))
    pairing.by_key(lambda each: within_a_table(each.row and tuple(each.row.values.values()), each))
    if any(each.row for each in (*pairing.missing, *pairing.fresh)):
        pairing.by_key(
            lambda each: (each.path, each.name),
            lambda *both: any(each.row and each.row.title for each in both),
        )
        pairing.by_key(claims)
        pairing.by_likeness(lambda each: each.path)
        pairing.by_likeness(lambda each: None)
        pairing.by_key(
            lambda each: within_a_table(True, each), lambda old, new: not (old.row and old.row.title)
        )
    return pairing


def _functions_by_place(outline: Outline, with_helpers: bool) -> dict[Hashable, Declaration]:
    places = defaultdict(list)
    for each in outline.declarations:
        if each.kind == "hook" or (each.kind == "helper" and (with_helpers or "params=" in each.text[:200])):
            places[each.scope, each.name].append(each)
    return {place: functions[0] for place, functions in places.items() if len(functions) == 1}


def _how_it_runs(path: str) -> Hashable:
    return language_of(path), platforms_of(path)


def _surroundings(test: Declaration) -> Hashable:
    """All that the suites and other tests around it do to it."""
    skips = tuple(each.condition for each in (*test.outer_skips, *test.outline.skips_by_focus(test)))
    return skips, tuple(table and table.node.text for table in test.outer_tables)


def _hooks_differ(old: Declaration | None, new: Declaration | None) -> bool:
    """Whether the hooks or the mocks of two suites, with those around them, could do something else to a test."""

    def around(suite: Declaration | None) -> list[Declaration]:
        return [*suite.ancestors, suite] if suite else []

    def effects(functions: Iterable[Declaration]) -> list[object]:
        bodies = [each.body for each in functions]
        skips = [each.condition for body in bodies for each in body.skips if not each.is_return]
        return [
            skips,
            [each[:2] for body in bodies for each in body.mocks],
            sum(len(body.retries) for body in bodies),
        ]

    old_hooks, new_hooks = ([hook for each in around(side) for hook in each.hooks] for side in (old, new))
    has_the_same_hooks = [each.text for each in old_hooks] == [each.text for each in new_hooks]
    if effects(around(old)) != effects(around(new)):
        return True
    return not has_the_same_hooks and effects(old_hooks) != effects(new_hooks)


def _changed_names(old: Outline, new: Outline) -> set[str]:
    """The helpers and constants that differ between two versions of a file, or that use one that does."""
    old_hooks, new_hooks = (
        {each.text: each for each in side.declarations if each.kind == "hook"} for side in (old, new)
    )
    was = _shared_code(old, [hook for text, hook in old_hooks.items() if text not in new_hooks])
    now = _shared_code(new, [hook for text, hook in new_hooks.items() if text not in old_hooks])
    changed = {name for name in was.keys() | now.keys() if was.get(name, "") != now.get(name, "")}
    if not changed:
        return changed
    users = defaultdict(list)
    for name, text in now.items():
        for word in words(text):
            users[word].append(name)
    todo = list(changed)
    for name in todo:
        todo += [each for each in users[name] if each not in changed]
        changed.update(users[name])
    return changed


def _shared_code(outline: Outline, changed_hooks: Iterable[Declaration]) -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for name, helpers in outline.helpers.items():
        found[name] += "".join(each.text for each in helpers)
    for name, node in outline.definitions:
        found[name] += text_of(node)
    for name, parts in outline.imported_names.items():
        is_a_stand_in = any(map(STAND_INS.search, parts[:-1]))
        found[name] += "a stand-in" if is_a_stand_in else ""
    for hook in changed_hooks:
        if hook.is_lazy_value:
            found[hook.name] += hook.text
            is_the_subject = hook.chain[0].name.startswith("subject")
            found["is_expected"] += hook.text if is_the_subject else ""
        for name, values in hook.body.variables.history.items():
            found[name] += "".join(text_of(each.node) for each in values)
    return found
