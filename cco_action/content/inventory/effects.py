"""What a mark or a call does to a test, other than assert: it may skip it, retry it, or mock what it calls."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cco_action.content.inventory.assertions import note_claims, note_failure
from cco_action.content.inventory.bodies import OUTERMOST, CallSite, Mock, Retry, Skip, WalkContext
from cco_action.content.inventory.claims import ALWAYS, NEVER, Claim, Matcher, all_of
from cco_action.content.inventory.code import FALSE, TRUE, ZERO, Code, names, outer_calls, unquoted, words
from cco_action.content.inventory.languages.record import Effect
from cco_action.content.inventory.nodes import ChainLink
from cco_action.content.inventory.tables import Table
from cco_action.content.syntax import Node, line_of, text_of

if TYPE_CHECKING:
    from cco_action.content.inventory.walker import Walker


def note_mark(walker: "Walker", mark: ChainLink, context: WalkContext = OUTERMOST) -> None:
    """Records what a decorator or an attribute does. Its options are marks too: `[Fact(Skip = "later")]`."""
    effect = walker.syntax.effect_of_mark(mark.name)
    if effect:
        note_effect(walker, effect, [mark], context)
    elif "." not in mark.name and not walker.declaration.chain:
        # A decorator runs with the test, as a helper would.
        walker.body.calls.append(CallSite(mark._replace(arguments=(), named={})))
    if effect != "row":
        for name, value in mark.named.items():
            if effect := walker.syntax.effect_of_mark(f"{name}="):
                note_effect(walker, effect, [ChainLink(name, value.parent or value, [value])], context)


def note_effect(walker: "Walker", effect: Effect, chain: Sequence[ChainLink], context: WalkContext) -> None:
    """Records in the walker's body what the last call of the chain does."""
    link, body = chain[-1], walker.body
    text = text_of(link.node)[:400]
    line = link.node.end_point[0] + 1 if walker.declaration.chain else line_of(link.node)
    if effect == "exit":  # with any other status, the run fails
        exits_with_success = all(walker.syntax.code(each) in (ZERO, TRUE) for each in link.arguments)
        effect = "skip" if exits_with_success else "throw"
    if effect.startswith("skip"):
        condition = all_of([context.condition, _skip_condition(walker, effect, link)])
        if context.closure and not context.tables:
            condition = all_of([condition, Claim(Matcher.OTHER, (), ("called",))])
        if context.branches:
            text = f"{context.branches[-1].text}: {text}"
        if condition != NEVER:
            body.skips.append(Skip(condition, text, line, link.node.start_byte))
    elif effect == "fail" or (effect == "throw" and context.branches and not context.closure):
        note_failure(walker, link.node, context)
    elif effect == "retry" and all(
        walker.syntax.code(each) not in (ZERO, FALSE) for each in link.arguments[:1]
    ):
        body.retries.append(Retry(text, line))
    elif effect == "mock":
        body.mocks += [Mock(owner.lower(), name, text, line) for owner, name in _mocked(walker, chain)]
    elif effect == "raises":
        function = walker.declaration.body_node
        given = [*link.arguments, *link.named.values()]
        expected = walker.syntax.code(given[0]) if given else ()
        action = walker.normaliser.action(function) if function else ()
        note_claims(walker, link.node, context, [Claim(Matcher.RAISES, action, expected)])
        body.skips.append(Skip(Claim(Matcher.OTHER, (), ("raises",)), text, line, is_return=True))
    elif effect == "mark":
        for each in link.arguments:
            note_mark(walker, walker.syntax.mark(each, walker.declaration), context)
    elif effect == "fixture":
        body.calls += [CallSite(ChainLink(unquoted(text_of(each)), each)) for each in link.arguments]
    elif effect in ("table", "row"):
        _note_table(walker, effect, link, text)


def _skip_condition(walker: "Walker", effect: Effect, link: ChainLink) -> Claim:
    if effect == "skip sometimes":
        given = [
            *link.arguments,
            *(value for name, value in link.named.items() if "reason" not in name.lower()),
        ]
        subject = tuple(token for each in given for token in walker.syntax.code(each))
        return Claim(Matcher.OTHER, subject, (link.name.rpartition(".")[2],))
    conditions = [each for each in link.arguments if walker.syntax.role(each) != "literal"]
    asked = link.named.get("condition") or next(iter(conditions), None)
    if effect == "skip" or not asked:
        return ALWAYS
    condition = walker.condition(asked)
    return condition if effect == "skip if" else condition.negated()


def _note_table(walker: "Walker", effect: Effect, mark: ChainLink, text: str) -> None:
    body, declaration = walker.body, walker.declaration
    body.is_table = True
    if effect == "row":
        table = next((each for each in body.tables if each.node == declaration.node), None)
        if not table:
            table = Table(declaration, declaration.parameters, declaration.node)
            body.tables.append(table)
        table.rows.append(walker.syntax.row(table, mark))
    elif table := walker.syntax.table(mark, declaration):
        if table.rows:
            body.tables.append(table)
        else:
            body.skips.append(Skip(ALWAYS, text, line_of(mark.node)))


def _mocked(walker: "Walker", chain: Sequence[ChainLink]) -> list[tuple[str, str]]:
    """The owner and the name of each function that a chain replaces: `cart` and `total`, in the examples below."""
    first = next((link for link in chain if link.arguments), None)
    if not first:
        return []
    given, role = first.arguments[0], walker.syntax.role(first.arguments[0])
    if first.name in ("mock", "doMock"):  # vi.mock("./cart")
        imported = [
            each for each in walker.declaration.outline.imports if each.module == unquoted(text_of(given))
        ]
        factory = words(" ".join(map(text_of, first.arguments[1:])))
        return [("", each.alias or each.member) for each in imported if not factory or each.member in factory]
    if first.name == "doReturn":  # doReturn(4).when(cart).total()
        return _owner_and_name((*_first_argument(walker, chain[-2]), ".", chain[-1].name))
    if first.name in ("when", "given"):  # when(cart.total())
        return outer_calls(_resolved(walker, given))[-1:]
    if role == "function":  # cart.Setup(each => each.Total())
        called = outer_calls(_resolved(walker, given))[-1:]
        return [
            pair
            for _, name in called
            for pair in _owner_and_name((*_resolved(walker, chain[0].node), ".", name))
        ]
    if chain[-1].name.startswith("Returns"):  # cart.Total().Returns(4)
        return outer_calls(_resolved(walker, chain[-2].node))[-1:]
    # patch("shop.cart.total"), spyOn(cart, "total"), cart.stubs(:total), allow(cart).to receive(:total), mocked(total)
    naming = [*first.arguments[:2], *(chain[-1].arguments if chain[-1].name == "to" else ())]
    name = next(
        (token.strip('"') for each in naming for token in walker.syntax.code(each) if token[0] == '"'), ""
    )
    owner = _resolved(walker, chain[0].node if role == "literal" else given)
    owner = owner[:-2] if owner[-1:] == ("prototype",) else owner
    return _owner_and_name((*owner, *(token for part in name.split(".") if part for token in (".", part))))


def _first_argument(walker: "Walker", link: ChainLink) -> Code:
    return _resolved(walker, link.arguments[0]) if link.arguments else ()


def note_replacement(walker: "Walker", target: Node | None, value: Node, whole: Node) -> None:
    """Records a mock where a test defines or assigns a function, which replaces the one of that name."""
    if not target:
        return
    if walker.syntax.role(value) == "function" or re.search(r"Mock\(|\.fn\(", text_of(value)[:30]):
        code = walker.syntax.code(target)
        code = walker.body.variables.resolved(code[:-1], target.start_byte) + code[-1:]
        text = text_of(whole).partition("\n")[0]
        for owner, name in _owner_and_name(code):
            walker.body.mocks.append(Mock(owner.lower(), name, text, line_of(whole)))


def _resolved(walker: "Walker", node: Node) -> Code:
    return walker.body.variables.resolved(walker.normaliser.action(node), node.start_byte)


def _owner_and_name(code: Code) -> list[tuple[str, str]]:
    return outer_calls((*code, "(", ")"))[-1:] if names(code[-1:]) else []
