"""What a test checks through its helpers, which count by what they do. Their names say nothing."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import pairwise

from cco_action.content.counting import grouped, unmatched, without, without_common
from cco_action.content.inventory.bodies import Assertion, CallSite, Mock, Skip
from cco_action.content.inventory.cases import DeclaredCase
from cco_action.content.inventory.claims import Matcher
from cco_action.content.inventory.code import Code, names, substituted
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.imports import Imports
from cco_action.content.inventory.nodes import ChainLink
from cco_action.content.inventory.outline import Outline
from cco_action.content.inventory.succession import pair_assertions
from cco_action.content.sources import is_test_code
from cco_action.content.syntax import line_of
from cco_action.text import decode

_DEEPEST = 12  # helpers that call each other
_MOST_ASSERTIONS = 100  # taken from one call of a helper, since many tests can share a large one
_ENOUGH_OF_A_KIND = 5
_MOST_NEW_ONES = 10  # of a helper that also lost many, since each caller compares all of them
# After a keyword, or after its type in Java and C#.
_DEFINED = re.compile(
    r"\n[ \t]*(?:(?:\w+ )*(?:def|func(?: \(.*?\))?|fn|function|const) (?:self\.)?"
    r"|(?:[\w<>\[\],?]+ )+(?=\w+\(.*[{),>]$))(\w+)",
    re.MULTILINE,
)
# So many types have these that the name does not say whose it is.
_COMMON_NAMES = {"new", "default", "from", "__init__", "constructor"}


class FunctionChecks:
    """The assertions, skips and mocks of a function, with those of the helpers that it calls."""

    def __init__(self, skips: Iterable[Skip] = (), mocks: Iterable[Mock] = ()) -> None:
        self.assertions: list[Assertion] = []
        self.skips = list(skips)
        self.mocks = list(mocks)


class Helpers:
    """Finds the helper that a call names, and what it checks, on one side of a change."""

    def __init__(self, files: OutlinedFiles, imports: Imports) -> None:
        self._files = files
        self._imports = imports
        self._checks: dict[Declaration, FunctionChecks] = {}
        self._depth = 0
        self.with_hooks_and_helpers = cache(self._find_hooks_and_helpers)
        self._named_by = cache(self._find_named)
        self._names_in = cache(_names_in)
        self._elsewhere = cache(self._index_elsewhere)
        self._defined_in = cache(lambda path: set(_DEFINED.findall("\n" + files.text(path))))

    def find(self, caller: Declaration, call: CallSite) -> Sequence[Declaration]:
        """The helper that a call names, in a list of one. Empty if there is none to read."""
        name = call.link.name
        for around in (caller, *caller.ancestors[::-1]):
            if name in around.local_helpers and not call.is_qualified:
                return [around.local_helpers[name]]
        if name in _COMMON_NAMES:
            return ()
        found = caller.outline.helpers.get(name)
        if not found and (path := self._elsewhere(caller.outline).get(name)):
            outline = self._files.outline(path)
            found = outline.helpers.get(name) if outline else None
        nearest = [each for each in found or () if each.parent in caller.ancestors[1:]]
        fitting = [
            each for each in nearest or found or () if len(each.parameters) == len(call.link.arguments)
        ]
        return (fitting or nearest or found or [])[:1]

    def _index_elsewhere(self, outline: Outline) -> dict[str, str]:
        """The file of test code that seems to define each name. This parses none."""
        imported = self._imports.of(outline)
        beside = (
            path
            for package in imported.packages
            if is_test_code(package)
            for path in self._imports.files_in(package)
        )
        paths = [*imported.files, *self._imports.shared_helpers(outline), *beside]
        test_code = [path for path in paths if is_test_code(path)]
        return {name: path for path in reversed(test_code) for name in self._defined_in(path)}

    def checks(self, function: Declaration) -> FunctionChecks:
        """The function's own checks, and those of all the helpers that it calls."""
        if function not in self._checks:
            self._checks[function] = FunctionChecks()  # for a helper that calls itself
            self._checks[function] = self.with_calls(function, function.body.calls)
        return self._checks[function]

    def with_calls(self, function: Declaration, calls: Iterable[CallSite]) -> FunctionChecks:
        """The function's own checks, and those of the helpers that these calls name."""
        checks = FunctionChecks(function.body.skips, function.body.mocks)
        read = set()
        self._depth += 1
        if self._depth >= _DEEPEST:
            calls = ()
        for call in calls:
            for helper in self.find(function, call):
                read.add(call.link.node.start_byte)
                add_call(checks, self.checks(helper), function, call, helper)
        self._depth -= 1
        # `assert_costs(a, 4)` passes for an assertion only while there is no helper of that name to read.
        own = [
            each
            for each in function.body.assertions
            if each.position not in read or each.claim.matcher is not Matcher.OTHER
        ]
        checks.assertions[:0] = own
        return checks

    def assertions(self, case: DeclaredCase) -> list[Assertion]:
        return [*case.bound_assertions(self.checks(case.test).assertions), *case.row_assertions]

    def _find_hooks_and_helpers(self, function: Declaration) -> list[Declaration]:
        """The function with its hooks, and the helpers that they name."""
        reached = dict.fromkeys([function, *function.hooks_before()])
        todo = list(reached)
        for caller in todo:
            todo += [each for each in self._named_by(caller) if each not in reached]
            reached |= dict.fromkeys(self._named_by(caller))
        return todo

    def _find_named(self, caller: Declaration) -> list[Declaration]:
        near = caller.outline.helpers
        return [
            each
            for name in sorted(caller.words)
            for each in near.get(name) or self.shared_helper(caller, name)
        ]

    def names_reached(self, function: Declaration) -> set[str]:
        """The names in its code, and in that of its hooks, helpers and constants."""
        found = set().union(*map(self._names_in, self.with_hooks_and_helpers(function)))
        values = (function.outline.value_of(name) for name in found - function.variables.history.keys())
        return found.union(*(names(function.syntax.code(value)) for value in values if value))

    def tokens_reached(self, case: DeclaredCase) -> set[str]:
        return set(case.code).union(
            case.inputs, *(each.code for each in self.with_hooks_and_helpers(case.test)[1:])
        )

    def is_helper(self, caller: Declaration, name: str) -> bool:
        return bool(self.find(caller, CallSite(ChainLink(name, caller.node))))

    def shared_helper(self, caller: Declaration, name: str) -> Sequence[Declaration]:
        is_used = name in caller.calls or name in caller.parameters
        return self.find(caller, CallSite(ChainLink(name, caller.node))) if is_used else ()


def _names_in(function: Declaration) -> set[str]:
    """The names that a function uses, also in its tables and subtests. The labels of arguments are left out."""
    has_more = function.children or function.mark_nodes or function.chain
    code = function.syntax.tokens(decode(function.source)) if has_more else function.code
    return {name for name, after in pairwise((*code, "")) if after != "=" and name.isidentifier()}


def add_call(
    checks: FunctionChecks, inner: FunctionChecks, caller: Declaration, call: CallSite, helper: Declaration
) -> None:
    """Adds a helper's checks to its caller's, with the call's arguments in place of the parameters."""
    if not (inner.assertions or inner.skips or inner.mocks):
        return
    positional, named = _arguments(caller, call)
    values = helper.defaults | dict(zip(helper.parameters, positional, strict=False)) | dict(named)
    node = call.link.node
    is_near = helper.outline is caller.outline

    def bound(code: Code) -> Code:
        return substituted(code, values)

    for each in inner.assertions[:_MOST_ASSERTIONS]:
        assertion = each.rewritten(bound, call.condition)
        checks.assertions.append(
            assertion._replace(
                is_swallowed=each.is_swallowed or call.is_swallowed,
                line=each.line if is_near else line_of(node),
                position=node.start_byte,
                helper=each.helper or helper.name,
            )
        )
    for skip in (each.rewritten(bound, call.condition) for each in inner.skips if not each.is_return):
        checks.skips.append(
            skip._replace(line=skip.line if is_near else line_of(node), position=0, helper=helper.name)
        )
    checks.mocks += inner.mocks


def _arguments(caller: Declaration, call: CallSite) -> tuple[tuple[Code, ...], tuple[tuple[str, Code], ...]]:
    link, resolved = call.link, caller.variables.resolved
    positional = tuple(resolved(caller.syntax.code(each), each.start_byte) for each in link.arguments)
    named = tuple(
        (name, resolved(caller.syntax.code(each), each.start_byte)) for name, each in link.named.items()
    )
    return positional, named


class CheckDifferences:
    """What a function checks in only one of its two versions."""

    def __init__(self, before: Helpers, after: Helpers) -> None:
        self.before = before
        self.after = after
        self._found: dict[tuple[Declaration, Declaration], tuple[FunctionChecks, FunctionChecks]] = {}
        self._depth = 0
        self._for_callers = cache(lambda old, new: _without_repeats(*self.between(old, new)))

    def between(self, old: Declaration, new: Declaration) -> tuple[FunctionChecks, FunctionChecks]:
        """The checks that the function loses, and those that it gains. Equal assertions cancel out; skips and
        mocks do not. A helper that both versions call alike is compared once, by itself."""
        if (old, new) not in self._found:
            self._found[old, new] = FunctionChecks(), FunctionChecks()  # for a helper that calls itself
            self._depth += 1
            if self._depth < _DEEPEST:
                self._found[old, new] = self._compare(old, new)
            self._depth -= 1
        return self._found[old, new]

    def _compare(self, old: Declaration, new: Declaration) -> tuple[FunctionChecks, FunctionChecks]:
        old_calls, new_calls = self._calls_that_matter(old, new)
        old_keys = {id(call): _key(old, call) for call in old_calls}
        new_keys = {id(call): _key(new, call) for call in new_calls}
        lost_calls = unmatched(old_calls, Counter(new_keys.values()), lambda call: old_keys[id(call)])
        new_only = unmatched(new_calls, Counter(old_keys.values()), lambda call: new_keys[id(call)])
        shared = []
        for call in without(new_calls, new_only, id):
            was, now = self.before.find(old, call), self.after.find(new, call)
            if not (was and now):  # ignore a helper if we have its source for only one version
                continue
            if was[0].defaults == now[0].defaults:
                shared.append((call, was[0], now[0]))
            else:  # the same call now gives it other values
                lost_calls += [each for each in old_calls if old_keys[id(each)] == new_keys[id(call)]][:1]
                new_only.append(call)
        lost, gained = self.before.with_calls(old, lost_calls), self.after.with_calls(new, new_only)
        for call, was_helper, helper in shared:
            inner_lost, inner_gained = self._for_callers(was_helper, helper)
            add_call(lost, inner_lost, new, call, was_helper)
            add_call(gained, inner_gained, new, call, helper)
        lost.assertions, gained.assertions = without_common(
            lost.assertions, gained.assertions, lambda each: each.comparison_key
        )
        return lost, gained

    def _calls_that_matter(self, old: Declaration, new: Declaration) -> tuple[list[CallSite], list[CallSite]]:
        """Each version's calls of helpers. A helper in another file is compared there, so it counts here only
        if the calls of it differ."""
        was, now = (Counter(map(_as_written, each.body.calls)) for each in (old, new))
        changed = {name for name, *_ in (was - now) + (now - was)}
        near = {*old.outline.helpers, *new.outline.helpers}
        near.update(
            name for each in (old, new, *old.ancestors, *new.ancestors) for name in each.local_helpers
        )

        def of(function: Declaration, helpers: Helpers) -> list[CallSite]:
            calls = (
                call for call in function.body.calls if call.link.name in near or call.link.name in changed
            )
            return [call for call in calls if call.link.name in near or helpers.find(function, call)]

        return of(old, self.before), of(new, self.after)


def _without_repeats(lost: FunctionChecks, gained: FunctionChecks) -> tuple[FunctionChecks, FunctionChecks]:
    """Of a helper's many assertions that changed in one way, a few tell each caller all that it needs."""
    if len(lost.assertions) <= _ENOUGH_OF_A_KIND:
        return lost, gained
    pairs = pair_assertions(lost.assertions, gained.assertions, kept=(), renamed=set())
    successors = [
        (old, new, how) for old, new, how in pairs if new and new.can_fail and new.condition == old.condition
    ]
    repeats = [
        pair
        for alike in grouped(successors, lambda pair: pair[2]).values()
        for pair in alike[_ENOUGH_OF_A_KIND:]
    ]
    left_out = {id(each) for old, new, _ in repeats for each in (old, new)}
    left_out -= {id(new) for old, new, _ in pairs if id(old) not in left_out}  # one may succeed several
    paired = {id(new) for _, new, _ in pairs}
    left_out.update([id(each) for each in gained.assertions if id(each) not in paired][_MOST_NEW_ONES:])

    def shortened(checks: FunctionChecks) -> FunctionChecks:
        short = FunctionChecks(checks.skips, checks.mocks)
        short.assertions = [each for each in checks.assertions if id(each) not in left_out]
        return short

    return shortened(lost), shortened(gained)


def _as_written(call: CallSite) -> tuple[Hashable, ...]:
    return call.link.name, call.link.is_called and call.link.node.text, call.condition, call.is_swallowed


def _key(caller: Declaration, call: CallSite) -> Hashable:
    return call.link.name, _arguments(caller, call), call.condition, call.is_swallowed
