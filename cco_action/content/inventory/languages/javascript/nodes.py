"""The shapes of JavaScript's syntax that the rest of its reader needs."""

from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content.inventory.code import normalised, unquoted
from cco_action.content.inventory.model import Switch
from cco_action.content.syntax import Node, line_of, parts_of, text_of

FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
LOOPS = {"for_statement", "for_in_statement", "while_statement"}
_WRAPPERS = {
    "parenthesized_expression", "await_expression", "non_null_expression", "as_expression", "satisfies_expression",
}  # fmt: skip
_LONGEST_CHAIN = 24
_OPPOSITES = {"===": "!==", "!==": "===", "==": "!=", "!=": "=="}


class Link(NamedTuple):
    """One name of a chain such as `expect(a).not.toBe(1)`."""

    name: str  # empty if the chain starts with another kind of expression
    node: Node  # the chain up to this name
    calls: list[list[Node]]  # the arguments of each call that follows it

    @property
    def arguments(self) -> list[Node]:
        return self.calls[0] if self.calls else []


def chain_of(node: Node) -> list[Link]:
    """From the first name to the last. Empty for a chain that is too long to be a test or an assertion."""
    links: list[Link] = []
    calls: list[list[Node]] = []
    for _ in range(_LONGEST_CHAIN):
        node = bare(node)
        if callee := node.child_by_field_name("function"):
            calls.insert(0, arguments_of(node))
            node = callee
        elif node.type == "member_expression" and (owner := node.child_by_field_name("object")):
            links.insert(0, Link(text_of(node.child_by_field_name("property")), node, calls))
            node, calls = owner, []
        elif (index := node.child_by_field_name("index")) and index.type == "string":
            links.insert(0, Link(unquoted(index), node, calls))
            node, calls = node.children[0], []
        else:
            name = text_of(node) if node.type in ("identifier", "this") else ""
            return [Link(name, node, calls), *links]
    return []


def arguments_of(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    if not arguments:
        return []
    return [arguments] if arguments.type == "template_string" else parts_of(arguments)


def bare(node: Node) -> Node:
    """Without the brackets, `await` and casts around it."""
    while node.type in _WRAPPERS and (parts := parts_of(node)):
        node = parts[0]
    return node


def code_of(node: Node | None) -> str:
    """As normalised, and the same for `a?.b`, `a!.b` and `a.b`."""
    return normalised(bare(node)).replace("?.", ".").replace("!.", ".") if node else ""


def condition_of(node: Node | None, negated: bool = False) -> str:
    """One form for `!(a === b)` and `a !== b`, so that `runIf` and `skipIf` can be compared."""
    while node and operator_of(node := bare(node)) == "!":
        node, negated = node.child_by_field_name("argument"), not negated
    if not node or not negated:
        return code_of(node)
    if node.type in ("true", "false"):
        return "false" if node.type == "true" else "true"
    if opposite := _OPPOSITES.get(operator_of(node)):
        return (
            code_of(node.child_by_field_name("left")) + opposite + code_of(node.child_by_field_name("right"))
        )
    return f"!({code_of(node)})" if node.type == "binary_expression" else f"!{code_of(node)}"


def operator_of(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))


def branches(statement: Node) -> Iterator[tuple[Node, Switch]]:
    """Each branch of an `if`, with what keeps it from running."""
    condition = statement.child_by_field_name("condition")
    text, line = f"if {text_of(condition)}", line_of(statement)
    if consequence := statement.child_by_field_name("consequence"):
        yield consequence, Switch(text, line, condition_of(condition, negated=True))
    if alternative := statement.child_by_field_name("alternative"):
        yield alternative, Switch(f"{text} else", line, condition_of(condition))
