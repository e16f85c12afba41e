"""New tests that cannot fail."""

from itertools import pairwise

from cco_action.content.inventory.cases import DeclaredCase
from cco_action.content.inventory.code import Code, clipped, is_name
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.helpers import Helpers
from cco_action.content.inventory.survivors import quote
from cco_action.model.finding import Finding

# A copy of the code under test may use these, and still has nothing to do with the project.
_BUILT_IN = {
    "if", "for", "while", "return", "min", "max", "Min", "Max", "abs", "len", "sum", "round", "floor", "int", "float",
    "str", "sorted", "range", "map", "filter", "reduce",
}  # fmt: skip


def checks_nothing(test: Declaration, helpers: Helpers) -> Finding | None:
    includes_shared_tests = bool(test.chain) and test.chain[-1].name in (
        "it_behaves_like",
        "include_examples",
    )
    if not test.is_function or test.children or includes_shared_tests:
        return None
    reason = _reason(test, helpers)
    if not reason or test.is_disabled:
        return None
    return DeclaredCase(test).finding("test_checks_nothing", reason, test.line)


def _reason(test: Declaration, helpers: Helpers) -> str:
    if test.is_empty:
        return "is new, and its body is empty"
    own = test.body.assertions
    if not own:
        return ""
    if not any(each.can_fail for each in own):
        is_idle = not any(each.can_fail for each in helpers.checks(test).assertions)
        return f"is new, and its only check cannot fail: {quote(own[0])}" if is_idle else ""
    called = {name for each in own for name in _called_in(each.claim.code)} - _BUILT_IN
    copies = [
        test.local_helpers.get(name) or next(iter(test.outline.helpers.get(name, ())), None)
        for name in called
    ]
    if copies and all(map(_is_self_contained, copies)) and not DeclaredCase(test).fixtures:
        steps = _called_in(DeclaredCase(test).set_up_code()) - _BUILT_IN
        if steps <= called and all(_called_in(each.claim.code) for each in own):
            return f"is new, and checks only `{clipped(min(called))}`, which its own file defines"
    return ""


def _called_in(code: Code) -> set[str]:
    return {name for name, after in pairwise(code) if after == "(" and is_name(name)}


def _is_self_contained(helper: Declaration | None) -> bool:
    """Whether the helper takes its inputs as arguments, and calls and imports nothing of the project's."""
    if not helper or not helper.parameters or helper.mark_nodes or helper.body.assertions:
        return False
    calls_only_built_ins = helper.calls <= _BUILT_IN | {helper.name}
    return calls_only_built_ins and helper.words.isdisjoint(helper.outline.imported_names)
