"""The object that a JavaScript or TypeScript settings file exports. Nothing is run: variables and
wrappers such as `defineConfig(...)` are seen through, and any other expression stays a ComputedValue."""

import json
from contextlib import suppress
from typing import Any

from cco_action.content import syntax
from cco_action.content.formats.document import (
    ComputedValue,
    Key,
    LineCollector,
    ParsedFile,
    RegexLiteral,
    Unreadable,
)
from cco_action.content.syntax import Node, line_of, parts_of, text_of

_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression", "await_expression"}
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration"}
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_KEYED_CALLS = {"globalIgnores": "ignores"}  # short for an object with this one key


def read(text: str) -> ParsedFile:
    root = syntax.parse("typescript", text)
    exported = _exported(root)
    if exported is None:
        if root.has_error:
            raise Unreadable("it is not valid JavaScript")
        return ParsedFile(None, {}, text)
    evaluator = Evaluator(_variables(root))
    return ParsedFile(evaluator.value(exported, ()), evaluator.lines.by_key, text)


def _exported(root: Node) -> Node | None:
    for statement in reversed(root.named_children):
        if statement.type == "export_statement" and any(c.type == "default" for c in statement.children):
            return parts_of(statement)[-1]
        if statement.type == "expression_statement":
            assignment = statement.children[0]
            if text_of(assignment.child_by_field_name("left")) == "module.exports":
                return assignment.child_by_field_name("right")
    return None


def _variables(root: Node) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for node in syntax.descendants(root):
        if node.type == "variable_declarator" and (value := node.child_by_field_name("value")):
            found.setdefault(text_of(node.child_by_field_name("name")), value)
    return found


class Evaluator:
    """Turns the syntax of a JavaScript value into plain data, without running it."""

    def __init__(self, variables: dict[str, Node]) -> None:
        self.lines = LineCollector()
        self._variables = variables
        self._depth = 0

    def value(self, node: Node, key: Key) -> Any:
        self._depth += 1
        self.lines.count(self._depth)
        value = self._evaluate(node, key)
        self._depth -= 1
        return value

    def _evaluate(self, node: Node, key: Key) -> Any:
        if node.type == "object":
            return self._table(node, key)
        if node.type == "array":
            return self._list(parts_of(node), key)
        if node.type in _WRAPPERS and parts_of(node):
            return self.value(parts_of(node)[0], key)
        if node.type in _FUNCTIONS:
            return self._returned(node, key)
        if node.type == "call_expression":
            return self._call(node, key)
        if node.type in ("identifier", "shorthand_property_identifier"):
            return self._variable(text_of(node), key)
        return _literal(node)

    def _variable(self, name: str, key: Key) -> Any:
        definition = self._variables.pop(name, None)  # taken out, so that a cycle ends
        if definition is None:
            return ComputedValue(name)
        value = self.value(definition, key)
        self._variables[name] = definition
        return value

    def _table(self, node: Node, key: Key) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for member in parts_of(node):
            parts = parts_of(member) or [member]
            if member.type == "spread_element":
                spread = self.value(parts[0], key)
                table |= (
                    spread
                    if isinstance(spread, dict)
                    else {text_of(member): ComputedValue(text_of(parts[0]))}
                )
            elif member.type in ("pair", "shorthand_property_identifier"):
                name = str(_literal(parts[0]))
                self.lines.note((*key, name), line_of(member))
                table[name] = self.value(parts[-1], (*key, name))
        return table

    def _list(self, nodes: list[Node], key: Key) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            self.lines.note((*key, len(items)), line_of(node))
            if node.type == "spread_element" and parts_of(node):
                spread = self.value(parts_of(node)[0], (*key, len(items)))
                items += spread if isinstance(spread, list) else [spread]
            else:
                items.append(self.value(node, (*key, len(items))))
        return items

    def _returned(self, function: Node, key: Key) -> Any:
        body = function.child_by_field_name("body")
        if body and body.type != "statement_block":
            return self.value(body, key)
        for statement in parts_of(body):
            if statement.type == "return_statement" and parts_of(statement):
                return self.value(parts_of(statement)[0], key)
        return ComputedValue(text_of(function))

    def _call(self, call: Node, key: Key) -> Any:
        """The settings that a call such as `defineConfig(...)` wraps. With several arguments, it gives their list."""
        name = text_of(call.child_by_field_name("function"))
        arguments = parts_of(call.child_by_field_name("arguments"))
        if arguments and name in _KEYED_CALLS:
            return {_KEYED_CALLS[name]: self.value(arguments[0], (*key, _KEYED_CALLS[name]))}
        is_wrapper = not key or name.lower().endswith(("config", "project"))
        if not arguments or not is_wrapper or name == "require":
            return ComputedValue(text_of(call))
        if len(arguments) == 1 and arguments[0].type != "spread_element":
            return self.value(arguments[0], key)
        return self._list(arguments, key)


def _literal(node: Node) -> Any:
    text = text_of(node)
    if node.type in _WORDS:
        return _WORDS[node.type]
    if node.type == "regex":
        return RegexLiteral(text_of(node.child_by_field_name("pattern")))
    if node.type in ("string", "number", "unary_expression"):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    if node.type == "string" or (node.type == "template_string" and "${" not in text):
        return text[1:-1].replace("\\\\", "\\")
    return ComputedValue(text)
