"""Records the assertions that the walker meets, and tells which of them can never fail."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cco_action.content.inventory import handlers
from cco_action.content.inventory.bodies import Assertion, WalkContext
from cco_action.content.inventory.claims import ALWAYS, NEVER, Claim, Matcher, folded
from cco_action.content.inventory.code import Code, is_literal, names, outer_calls
from cco_action.content.inventory.nodes import statement_of
from cco_action.content.syntax import Node, line_of, text_of

if TYPE_CHECKING:
    from cco_action.content.inventory.walker import Walker

_MOCK = re.compile(r"(mock\.)?((Magic|Async)?Mock|patch)\(|(vi|jest)\.fn\(")
_RECORDED_BY_A_MOCK = re.compile(r"call|await|^mock$|^wraps$|side_effect")


def note_claims(
    walker: "Walker", node: Node, context: WalkContext, claims: Iterable[Claim], text: str = ""
) -> None:
    """Records one assertion for each claim that the node makes."""
    where = text or walker.declaration.quote(node), line_of(node), node.start_byte
    for written in claims:
        claim = walker.resolved(written, node)
        is_vacuous = _is_vacuous(walker, claim, written)
        walker.body.assertions.append(
            Assertion(claim, written, *where, context.condition, context.is_swallowed, is_vacuous)
        )
        if not is_vacuous:
            walker.check_positions.append(node.start_byte)
    walker.body.checks.append((node.start_byte, node.end_byte))


def note_failure(walker: "Walker", node: Node, context: WalkContext) -> None:
    """Records a call that fails the test, as an assertion of the opposite of the condition around it."""
    if not context.is_swallowed:
        walker.last_failure = node.start_byte
    branch = context.branches[-1] if context.branches else None
    if context.tried and (not branch or branch.start < context.tried.start_byte):
        note_claims(walker, node, context, [_expected_error(walker, node, context.tried)])
    elif not branch:
        note_claims(walker, node, context, [Claim(Matcher.OTHER, (), ("unreachable",))])
        walker.check_positions.pop()  # a return before it is how the test passes
    elif not branch.is_handler:  # there it says no more than the exception would have
        text = f"{branch.text} {{ {text_of(node).partition('(')[0].strip()} }}"
        outside = context._replace(branches=context.branches[:-1])
        note_claims(walker, node, outside, branch.written.negated().conjuncts, text)
        walker.body.checks[-1] = branch.start, node.end_byte


def _expected_error(walker: "Walker", failure: Node, tried: Node) -> Claim:
    """The claim that `try { f(); fail() } catch (Full e) {}` makes: that `f()` raises."""
    syntax = walker.syntax
    handler = next(each for each in tried.named_children if syntax.role(each) == "catch")
    kinds = [name for name in names(handlers.caught(syntax, handler)) if name[0].isupper()]
    return Claim(Matcher.RAISES, syntax.code(statement_of(failure).prev_named_sibling), tuple(kinds[-1:]))


def _is_vacuous(walker: "Walker", claim: Claim, written: Claim) -> bool:
    """Whether the claim holds whatever the code under test does."""
    if folded(written) == ALWAYS:
        return True
    if written.matcher is Matcher.EQUALS and written.subject == written.expected:
        may_give_two_results = "(" in written.subject and bool(names(claim.subject))
        return written.holds and not may_give_two_results
    if claim.matcher is Matcher.RAISES and claim.subject[:1] in (("raise",), ("throw",)):
        return True
    if _was_just_set(walker, claim, written):
        return True
    if _calls_a_mock(claim.subject) and written.subject[-1:] == (")",):
        return True
    if claim.matcher in (Matcher.OTHER, Matcher.RAISES) or names(claim.code) or folded(claim) == NEVER:
        return False
    if any(name in walker.declaration.outline.helpers for _, name in outer_calls(written.subject)):
        return True  # a helper gives a fixed value
    return not any(_may_change(walker, variable) for variable in names(written.code))


def _was_just_set(walker: "Walker", claim: Claim, written: Claim) -> bool:
    """Whether the test checks a value that it has just assigned: `cart.items = [1]; assert cart.items == [1]`."""
    is_a_field = len(written.subject) > 1
    values = walker.body.variables.history.get("".join(written.subject)) if is_a_field else None
    if not values or claim.matcher is not Matcher.EQUALS:
        return False
    if walker.syntax.code(values[-1].node) != written.expected:
        return False
    return all(call.link.node.start_byte < values[-1].since for call in walker.body.calls[-1:])


def _calls_a_mock(subject: Code) -> bool:
    """Whether the subject is only what the test told a mock to return, and not something that the mock recorded."""
    return bool(_MOCK.match("".join(subject[:6]))) and not any(map(_RECORDED_BY_A_MOCK.search, subject))


def _may_change(walker: "Walker", variable: str) -> bool:
    """Whether other code may change the variable, by filling a list or writing through a pointer."""
    text, history = walker.declaration.text, walker.body.variables.history
    if variable not in history or re.search(rf"(&|mut |ref |out |self\.|this\.|@){variable}\b", text):
        return True
    value = history[variable][-1].code or ()
    is_scalar = len(value) == 1 and is_literal(value[0])
    return not is_scalar and len(re.findall(rf"\b{variable}\b", text)) > 2
