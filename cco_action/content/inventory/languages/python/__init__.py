"""Python's tests, as pytest and unittest collect them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cco_action.content.inventory.code import unquoted, words_of
from cco_action.content.inventory.languages.python.assertions import assertions_at
from cco_action.content.inventory.languages.python.nodes import Spot, all_of, arguments, callee, walk
from cco_action.content.inventory.languages.python.switches import Names, marked_rows, marks, stops_at
from cco_action.content.inventory.model import Assertion, Helper, Inventory, Switch, Test, skips_among
from cco_action.content.sources import Language
from cco_action.content.syntax import Node, line_of, parse, parts_of, text_of

_DEFINITIONS = ("decorated_definition", "function_definition", "class_definition")
_SET_UP = re.compile(r"(async)?set_?up_?(class|module|method|function)?", re.IGNORECASE)
_SHARED_CLASS = re.compile(r"Mixin|Base|Abstract")
_TABLE = re.compile(r"parametrize|parameterized|expand$|^(ddt\.)?data$")
_MOST_SWITCHES = 16  # that a test takes from what is around it
_DEEPEST_CLASS = 16


class _Scope(NamedTuple):
    body: Node
    classes: tuple[str, ...] = ()
    switches: Sequence[Switch] = ()


class _Definition(NamedTuple):
    name: str
    line: int
    node: Node
    decorators: list[Node]
    switches: list[Switch]


def inventory(text: str, language: Language) -> Inventory:
    root = parse(language, text)
    reader = _Reader(root)
    reader.read()
    return Inventory(sorted(reader.tests, key=lambda test: test.line), reader.helpers, root.has_error)


class _Reader:
    def __init__(self, root: Node) -> None:
        self.tests: list[Test] = []
        self.helpers: dict[str, Helper] = {}
        self._names = Names(root)
        self._scopes = [_Scope(root)]
        classes = [spot.node for spot in walk(root, _DEFINITIONS[1:]) if spot.node.type == "class_definition"]
        self._inherited = {base for each in classes for base in _bases(each)}

    def read(self) -> None:
        for scope in self._scopes:  # which grows with each class
            definitions, switches = self._contents(scope)
            functions = [(each, self._function(each)) for each in definitions if _is_function(each)]
            for definition, code in functions:
                if _runs_before_each_test(definition):
                    switches += skips_among(code.switches)
            switches = switches[:_MOST_SWITCHES]
            for definition, code in functions:
                self._add(definition, code, scope.classes, switches)
            for each in definitions:
                body = each.node.child_by_field_name("body")
                if body and not _is_function(each) and len(scope.classes) < _DEEPEST_CLASS:
                    inner = [*switches, *each.switches, *self._not_collected(each)]
                    self._scopes.append(_Scope(body, (*scope.classes, each.name), inner))

    def _contents(self, scope: _Scope) -> tuple[list[_Definition], list[Switch]]:
        """The definitions in a module or class, and what turns all of them off."""
        definitions: list[_Definition] = []
        latest: dict[str, _Definition] = {}
        switches = list(scope.switches)
        is_base = bool(scope.classes) and scope.classes[-1] in self._inherited
        for spot in walk(scope.body, _DEFINITIONS):
            node = spot.node
            if node.type in _DEFINITIONS:
                definition = self._definition(spot)
                if definition.name in latest and not spot.conditions:
                    text = f"a second {definition.name} below it, which replaces it"
                    latest[definition.name].switches.append(Switch(text, definition.line))
                if definition.name == "__init__" and scope.classes and not is_base:
                    switches += _constructor(definition, scope)
                latest[definition.name] = definition
                definitions.append(definition)
            elif node.type in ("assignment", "augmented_assignment", "delete_statement"):
                switches += self._assigned(spot, latest, is_base)
            else:
                switches += stops_at(spot, self._names)
        return definitions, switches

    def _definition(self, spot: Spot) -> _Definition:
        node = spot.node.child_by_field_name("definition") or spot.node
        decorators = [
            part for each in spot.node.children if each.type == "decorator" for part in parts_of(each)
        ]
        switches = [switch for each in decorators for switch in marks(each, self._names)]
        name = node.child_by_field_name("name")
        if condition := all_of(spot.conditions):
            text = f"if {text_of(spot.guard) or condition}"
            switches.append(Switch(text, line_of(spot.guard or node), f"!({condition})"))
        return _Definition(text_of(name), line_of(name or node), node, decorators, switches)

    def _assigned(self, spot: Spot, latest: dict[str, _Definition], is_base: bool) -> Iterator[Switch]:
        node = spot.node
        target = text_of(next(iter(parts_of(node)), None))
        value = node.child_by_field_name("right")
        whole = Switch(text_of(node)[:400], line_of(node), all_of(spot.conditions))
        owner, _, attribute = target.rpartition(".")
        if target == "pytestmark" and value:
            for switch in marks(value, self._names):
                yield switch._replace(condition=all_of((*spot.conditions, switch.condition)))
        elif attribute == "__test__" and text_of(value) == "False":
            if owner in latest:
                latest[owner].switches.append(whole)
            elif not owner and not is_base:
                yield whole
        elif target in latest and target not in words_of(value):  # and not merely wrapped
            latest[target].switches.append(whole)

    def _not_collected(self, each: _Definition) -> Iterator[Switch]:
        is_shared = each.name in self._inherited or _SHARED_CLASS.search(each.name)
        if not each.name.startswith("Test") and not _bases(each.node) and not is_shared:
            # A condition, because the project's settings may collect it.
            yield Switch(f"class {each.name}, which is not collected", each.line, "not collected")

    def _function(self, definition: _Definition) -> Helper:
        body = definition.node.child_by_field_name("body")
        tables = self._tables(definition)
        switches = [switch for table in tables for switch in marked_rows(table, self._names)]
        calls = set(_fixtures(definition))
        assertions: list[Assertion] = []
        returns: list[Spot] = []
        last_assertion = last_call = 0  # where each ends
        for spot in walk(body) if body else ():
            node = spot.node
            if node.type == "call":
                calls.add(callee(node).rpartition(".")[2])
                last_call = node.end_byte
            elif node.type == "return_statement" and not spot.is_nested:
                returns.append(spot)
            if node.start_byte >= last_assertion:  # one inside another is part of its subject
                for assertion in assertions_at(spot):
                    assertions.append(assertion)
                    last_assertion = node.end_byte
            switches += stops_at(spot, self._names)
        last_check = last_assertion or last_call
        switches += [_early_return(spot) for spot in returns if spot.node.end_byte < last_check]
        return Helper(words_of(*tables, *_statements(body)), assertions, switches, frozenset(calls))

    def _tables(self, definition: _Definition) -> list[Node]:
        calls = (
            each for each in definition.decorators if each.type == "call" and _TABLE.search(callee(each))
        )
        return [
            self._names.value(given)
            for call in calls
            for given in parts_of(call.child_by_field_name("arguments"))
        ]

    def _add(self, each: _Definition, code: Helper, classes: tuple[str, ...], around: list[Switch]) -> None:
        if not each.name.startswith("test") or _fixture_decorator(each):
            self.helpers.setdefault(each.name, code)
            return
        switches = [*each.switches, *code.switches, *around]
        statements = _statements(each.node.child_by_field_name("body"))
        is_table = bool(self._tables(each)) or any(part.type == "for_statement" for part in statements)
        self.tests.append(
            Test(each.name, classes, each.line, code.words, code.assertions, switches, code.calls, is_table)
        )


def _is_function(definition: _Definition) -> bool:
    return definition.node.type == "function_definition"


def _early_return(spot: Spot) -> Switch:
    text = f"if {text_of(spot.guard)[:400]}: return" if spot.guard else "return"
    return Switch(text, line_of(spot.node), all_of(spot.conditions), is_return=True)


def _bases(node: Node) -> list[str]:
    given = parts_of(node.child_by_field_name("superclasses"))
    return [text_of(each).rpartition(".")[2] for each in given if text_of(each) != "object"]


def _constructor(definition: _Definition, scope: _Scope) -> list[Switch]:
    """pytest passes over a plain class that has one."""
    if scope.body.parent and _bases(scope.body.parent):
        return []
    return [Switch("__init__ in its class, which is then not collected", definition.line, "not collected")]


def _statements(body: Node | None) -> list[Node]:
    """Without docstrings, `pass` and `...`."""
    idle = (["string"], ["ellipsis"])
    return [
        each
        for each in parts_of(body)
        if each.type != "pass_statement"
        and not (each.type == "expression_statement" and [part.type for part in parts_of(each)] in idle)
    ]


def _fixture_decorator(definition: _Definition) -> str:
    texts = (text_of(each).replace(" ", "") for each in definition.decorators)
    return next((text for text in texts if text.partition("(")[0].endswith("fixture")), "")


def _runs_before_each_test(definition: _Definition) -> bool:
    return bool(_SET_UP.fullmatch(definition.name)) or "autouse=True" in _fixture_decorator(definition)


def _fixtures(definition: _Definition) -> Iterator[str]:
    """Its fixtures and decorators run with it, so they count as calls."""
    for parameter in parts_of(definition.node.child_by_field_name("parameters")):
        yield from words_of(parameter)[:1]
    for each in definition.decorators:
        name = callee(each) if each.type == "call" else text_of(each)
        if name.endswith("usefixtures"):
            yield from map(unquoted, arguments(each)[0])
        elif "." not in name and not name.startswith(("skip", "xfail")):
            yield name
