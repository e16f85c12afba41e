"""The calls that declare a test, a suite or a hook, and the marks on them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from cco_action.content.inventory.code import unquoted
from cco_action.content.inventory.languages.javascript.nodes import (
    FUNCTIONS,
    Link,
    bare,
    chain_of,
    condition_of,
)
from cco_action.content.inventory.model import Switch
from cco_action.content.syntax import Node, descendants, line_of, parts_of, text_of

Kind = Literal["test", "suite", "hook"]
Names = dict[str, Node]  # the value of each variable and function that stands outside the tests

_TESTS = {"it", "test", "specify", "xit", "xtest", "xspecify", "fit"}
_SUITES = {"describe", "context", "suite", "xdescribe", "xcontext", "fdescribe"}
_HOOKS = {"before", "beforeAll", "beforeEach", "setup", "suiteSetup"}
# Projects wrap the runner's functions under such names as `itIf`, `evalTest` and `describeOnLinux`.
_WRAPPED_TEST = re.compile(r"(it|test)[A-Z_]\w*|\w+(It|Test)")
_WRAPPED_SUITE = re.compile(r"describe[A-Z_]\w*|\w+Describe")
_OFF = {"skip", "todo", "fails", "failing", "fail", "fixme", "ignore", "expectFailure"}
_TABLES = {"each", "for"}
_MARKS = (
    _OFF
    | _TABLES
    | {"only", "skipIf", "runIf", "if", "concurrent", "sequential", "serial", "shuffle", "parallel"}
)


class Declaration(NamedTuple):
    kind: Kind
    name: str
    line: int
    body: Node | None
    switches: list[Switch]
    focus: Switch | None  # what it does to the other tests of the file
    tables: list[Node]


def declaration_of(call: Node, names: Names) -> Declaration | None:
    chain = chain_of(call)
    if not chain or not chain[-1].calls or not chain[-1].calls[-1]:
        return None
    arguments = chain[-1].calls[-1]
    has_namespace = len(chain) > 1 and chain[0].name in ("test", "Deno")
    if has_namespace and chain[1].name in _SUITES | _HOOKS | {"test", "it"}:
        chain = chain[1:]  # test.describe(...)
    chain, switches = _unwrapped(chain, names)
    kind = _kind_of(chain, arguments)
    if not kind:
        return None
    options = dict(_options(arguments))
    switches += [*_marks(chain, names), *_option_marks(options, names)]
    body = _body_of(arguments)
    if kind == "test" and arguments[0].type not in ("string", "template_string") and switches and not body:
        kind = "hook"  # `test.skip(onWindows, "why")` applies to the suite that it stands in
    elif kind == "test" and not body and not switches:
        switches.append(Switch("no function to run", line_of(call)))
    title = options.get("name", arguments[0])
    tables = [link.arguments[0] for link in chain if link.name in _TABLES and link.arguments]
    return Declaration(kind, _name_of(title), line_of(title), body, switches, _focus(chain, options), tables)


def _unwrapped(chain: list[Link], names: Names) -> tuple[list[Link], list[Switch]]:
    """Sees through `(ready ? it : it.skip)(...)`, and through a name that was given to such a thing."""
    first = chain[0]
    value = bare(names.get(first.name, first.node))
    is_function = value.type == "arrow_function"
    if is_function:
        value = bare(value.child_by_field_name("body") or value)
    if value.type == "member_expression" and not is_function:
        return [*chain_of(value), *chain[1:]] or chain, []
    if value.type != "ternary_expression" or len(parts := parts_of(value)) != 3:
        return chain, []
    condition, when_true, when_false = parts[0], chain_of(parts[1]), chain_of(parts[2])
    if is_function and len(first.calls) > 1 and first.arguments:
        condition = first.arguments[0]
    runs_when_true = not any(_marks(when_true, names))
    running = when_true if runs_when_true else when_false
    text = f"{text_of(condition)} ? {text_of(parts[1])} : {text_of(parts[2])}"
    switches = _conditional(text, line_of(first.node), condition, runs_when_true, names)
    return [*running, *chain[1:]] or chain, list(switches)


def _kind_of(chain: list[Link], arguments: list[Node]) -> Kind | None:
    name = chain[0].name
    if any(link.name not in _MARKS for link in chain[1:]):
        return None
    if name in _HOOKS:
        return "hook" if arguments[0].type in FUNCTIONS else None
    if name in _TESTS:
        return "test"
    if name in _SUITES:
        return "suite"
    has_function = any(each.type in FUNCTIONS for each in arguments[1:])
    has_name = "name" in dict(_options(arguments))
    if _WRAPPED_TEST.fullmatch(name) and (has_function or has_name) and "string" in arguments[0].type:
        return "test"
    return "suite" if _WRAPPED_SUITE.fullmatch(name) and has_function else None


def _marks(chain: list[Link], names: Names) -> Iterator[Switch]:
    for link in chain:
        line = link.node.end_point[0] + 1
        has_condition = bool(link.arguments) and link.arguments[0].type != "string"
        if link.name in _OFF or (link.name.startswith("x") and link.name in _TESTS | _SUITES):
            yield Switch(f"{chain[0].name}.{link.name}" if link.name in _OFF else link.name, line)
        elif link.name.endswith(("If", "if", "Unless")) and has_condition:
            text = f"{link.name}({text_of(link.arguments[0])})"
            runs_when_true = link.name.startswith("skip") == link.name.endswith("Unless")
            yield from _conditional(text, line, link.arguments[0], runs_when_true, names)


def _option_marks(options: dict[str, Node], names: Names) -> Iterator[Switch]:
    for key, value in options.items():
        if key in _OFF:
            yield from _conditional(f"{key}: {text_of(value)}", line_of(value), value, False, names)


def _conditional(
    text: str, line: int, condition: Node, runs_when_true: bool, names: Names
) -> Iterator[Switch]:
    """A condition that is a variable counts by its value, so that a new name is no change and a new value is one."""
    if condition.type == "identifier":
        condition = names.get(text_of(condition), condition)
    off_when = condition_of(condition, negated=runs_when_true)
    if off_when == "true" or condition.type == "string":  # `skip: "why"`
        yield Switch(text, line)
    elif off_when not in ("false", "undefined"):
        yield Switch(text, line, off_when)


def _focus(chain: list[Link], options: dict[str, Node]) -> Switch | None:
    line = line_of(chain[0].node)
    has_mark = any(link.name in ("only", "fit", "fdescribe") for link in chain)
    if has_mark or text_of(options.get("only")) == "true":
        return Switch(f"`only` on line {line}", line)
    return None


def _options(arguments: list[Node]) -> Iterator[tuple[str, Node]]:
    for pair in (child for each in arguments if each.type == "object" for child in each.named_children):
        key, value = pair.child_by_field_name("key"), pair.child_by_field_name("value")
        if key and value:
            yield unquoted(key), value
        elif pair.type == "shorthand_property_identifier":
            yield text_of(pair), pair


def _body_of(arguments: list[Node]) -> Node | None:
    """The function, or else what stands for it: its name, a call that makes it, or an object that holds it."""
    for each in arguments:
        if each.type in FUNCTIONS:
            return each
    for each in arguments:
        if each.type == "object" and any(part.type in FUNCTIONS for part in descendants(each)):
            return each
    return next((each for each in arguments[1:] if each.type not in ("number", "string")), None)


def _name_of(title: Node) -> str:
    if title.type in FUNCTIONS:
        return text_of(title.child_by_field_name("name")) or "<anonymous>"
    name = text_of(title)[1:-1] if title.type == "template_string" else unquoted(title)
    return " ".join(name.split()) or "<anonymous>"
