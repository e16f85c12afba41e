"""What each variable of a function holds, so that naming a value, or renaming it, changes nothing."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from cco_action.content.inventory.bodies import END
from cco_action.content.inventory.claims import EMPTY_VALUES
from cco_action.content.inventory.code import Code, arguments_at, is_literal, substituted
from cco_action.content.syntax import Node, parts_of

if TYPE_CHECKING:
    from cco_action.content.inventory.declarations import Declaration

_DEEPEST = 16  # variables that are made from each other
_MOST_TOKENS = 400  # of a value with other values in it. Each could double it.
_GIVES = re.compile(r"\b(?:return|yield)\b")
_HOLDS_STATEMENTS = re.compile("block|body")

_FoundAssignment = tuple["Variables", "Assignment | None"]


class Assignment:
    """One value that a variable gets, and the stretch of code in which it has that value."""

    def __init__(self, node: Node | None, since: int, until: int, part: Code = ()) -> None:
        self.node = node  # None if the text does not give it
        self.since = since
        self.until = until  # the end of the branch, loop or function that it stands in
        self.part = part  # of the node's value, for `a, b = f()`
        self.code: Code | None = None


class Variables:
    """The assignments of one function or suite, by which a variable is replaced with its value."""

    def __init__(self, owner: "Declaration") -> None:
        self._owner = owner
        self._syntax = owner.syntax
        self._from_outside: dict[str, _FoundAssignment] = {}
        self.history: dict[str, list[Assignment]] = {}

    def assign(self, name: str, value: Assignment) -> None:
        self.history.setdefault(name, []).append(value)

    def declare(self, names: Iterable[str], since: int) -> None:
        for name in names:
            self.assign(name, Assignment(None, since, END))

    def node_of(self, name: str, position: int) -> Node | None:
        _, value = self._find(name, position)
        return value.node if value and not value.part else None

    def resolved(self, code: Code, position: int, depth: int = 0) -> Code:
        """The code with each variable's value at this position, and with what each simple helper returns."""
        values = {}
        for name in filter(str.isidentifier, set(code)):
            owner, value = self._find(name, position)
            if value and (known := owner._code_of(value, depth)):
                values[name] = known
        code = substituted(code, values)
        has_helpers = not self._owner.outline.helpers.keys().isdisjoint(code)
        return self._with_results(code, depth) if has_helpers and depth < _DEEPEST else code

    def _find(self, name: str, position: int) -> _FoundAssignment:
        history = self.history.get(name, [])
        index = bisect_right(history, position, key=lambda value: value.since)
        if index and history[index - 1].since:
            return self, history[index - 1] if position < history[index - 1].until else None
        if name not in self._from_outside:
            self._from_outside[name] = self, None  # for a fixture that names itself
            self._from_outside[name] = self._fixture(name) if index else self._outside(name)
        return self._from_outside[name]

    def _fixture(self, parameter: str) -> _FoundAssignment:
        for helper in self._owner.outline.helpers.get(parameter, [])[:1]:
            if "fixture" in helper.text[: helper.name_position - helper.start] and helper.variables.result:
                return helper.variables, helper.variables.result
        return self, None

    def _outside(self, name: str) -> _FoundAssignment:
        """The value of a name that the function does not assign: from a hook, or else a constant of a suite or
        the file."""
        owner = self._owner
        for around in reversed(owner.ancestors):
            hooks = around.hooks if owner.kind == "test" or owner.is_lazy_value else []
            for hook in reversed(hooks):
                if hook is owner:
                    continue
                if hook.is_lazy_value and name in (hook.name, hook.chain[0].name):
                    return hook.variables, hook.variables.result
                if name in hook.words and hook.walk_unless_under_way() and name in hook.variables.history:
                    return hook.variables._find(name, hook.end)
            around.walk_unless_under_way()
            if name in around.variables.history:
                if around.is_function:
                    return around.variables._find(name, owner.start)
                is_constant = around.assignment_counts[name] <= 1
                return around.variables, around.variables.history[name][-1] if is_constant else None
        return self, None

    @cached_property
    def result(self) -> Assignment | None:
        """What the function gives, if it always gives the same expression."""
        owner = self._owner
        body = owner.body_node
        if not body or len(_GIVES.findall(owner.text)) > 1 or not owner.walk_unless_under_way():
            return None
        statements = parts_of(body) if _HOLDS_STATEMENTS.search(body.type) else [body]
        if [each.type for each in statements] == ["statement_list"]:
            statements = parts_of(statements[0])
        for statement in statements:
            node = statement.named_children[0] if statement.type == "expression_statement" else statement
            if node.type == "yield" or self._syntax.role(node) == "return":
                return next((Assignment(each, 0, END) for each in parts_of(node)[-1:]), None)
        is_an_expression = statements and not statements[-1].type.endswith(
            ("statement", "declaration", "definition")
        )
        return (
            Assignment(statements[-1], 0, END) if is_an_expression and not _GIVES.search(owner.text) else None
        )

    def _with_results(self, code: Code, depth: int) -> Code:
        result: list[str] = []
        index = 0
        while index < len(code):
            helpers = self._owner.outline.helpers.get(code[index], [])
            is_called = len(helpers) == 1 and code[index + 1 : index + 2] == ("(",) and result[-1:] != ["."]
            value = helpers[0].variables.result if is_called and not helpers[0].mark_nodes else None
            given = helpers[0].variables._code_of(value, depth + 1) if value else ()
            arguments, end = arguments_at(code, index + 1) if given else ([], index + 1)
            if given and len(arguments) == len(helpers[0].parameters) and len(result) < _MOST_TOKENS:
                result += substituted(given, dict(zip(helpers[0].parameters, arguments, strict=True)))
                index = end
            else:
                result.append(code[index])
                index += 1
        return tuple(result)

    def _code_of(self, value: Assignment, depth: int) -> Code:
        """The tokens of an assigned value. Empty where the variable's name says more: for a function, for a
        list that is filled later, and for what `require` gives, which is an import like any other."""
        if value.code is None:
            node = value.node
            written = self._syntax.code(node) if node and self._syntax.role(node) != "function" else ()
            if depth >= _DEEPEST:
                return ()
            value.code = ()  # also for a value that is made from itself
            is_imported = written[:2] == ("require", "(")
            if (
                node
                and written
                and not is_imported
                and (written not in EMPTY_VALUES or is_literal(written[0]))
            ):
                resolved = self.resolved(written, node.start_byte, depth + 1)
                value.code = (resolved if len(resolved) <= _MOST_TOKENS else written) + value.part
        return value.code
