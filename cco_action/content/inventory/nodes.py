"""One view of every grammar's calls, operators and lists. A language's `syntax.py` overrides what differs there."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from cco_action.content.inventory.bodies import Skip, described_skip
from cco_action.content.inventory.claims import ALWAYS, Claim, Matcher
from cco_action.content.inventory.code import Code, unquoted
from cco_action.content.inventory.languages import BY_EXTENSION
from cco_action.content.inventory.languages.record import DeclarationKind, Effect, Language, NodeRole
from cco_action.content.inventory.lexer import lexer
from cco_action.content.inventory.tables import Table, TableRow
from cco_action.content.syntax import COMMENTS, Node, descendants, parts_of, text_of
from cco_action.text import decode

if TYPE_CHECKING:
    from cco_action.content.inventory.declarations import Declaration
    from cco_action.content.inventory.outline import Import, Outline

_IMPORTS = (
    "import_statement",
    "import_from_statement",
    "import_declaration",
    "use_declaration",
    "using_directive",
)
_LONGEST_CHAIN = 64
_MOST_ALIASES = 4  # of a name for a name


class ChainLink(NamedTuple):
    """One name of a chain such as `expect(a).not.toBe(1)`. A decorator or an option is read as one too."""

    name: str  # empty for an expression that has none
    node: Node  # the chain up to here
    arguments: Sequence[Node] = ()
    named: Mapping[str, Node] = {}
    is_called: bool = False


def dotted(chain: Iterable[ChainLink]) -> str:
    return ".".join(link.name for link in chain)


def field(node: Node, *names: str) -> Node | None:
    """The child under the first of these names that the node has."""
    for name in names:
        if child := node.child_by_field_name(name):
            return child
    return None


def statement_of(node: Node) -> Node:
    """The statement that is only this expression, or else the node itself."""
    if node.parent and node.parent.type == "expression_statement":
        return node.parent
    return node


class Syntax:
    """Reads the nodes of one language's grammar. Each language subclasses it for what its record cannot say."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.roles: dict[str, NodeRole] = {
            kind: role for role, kinds in reversed(list(language.roles.items())) for kind in kinds.split()
        }
        self.mark_types = set(language.roles.get("mark", "").split())
        self.roles |= dict.fromkeys(self.mark_types.intersection(language.roles["call"].split()), "call")
        self.ignored_types = self.mark_types | {*language.roles["literal"].split(), *COMMENTS, *_IMPORTS}
        self.tokens = lexer(language)
        self._optional_delimiters = re.compile(language.optional_delimiters)
        self.effect_of_call = cache(lambda name: _first_match(language.calls, name))
        self.effect_of_mark = cache(lambda name: _first_match(language.marks, name))
        self.matches = cache(lambda pattern, name: re.fullmatch(pattern, name) is not None)
        self._kinds = [
            (re.compile(pattern, re.MULTILINE), kind) for pattern, kind in language.declarations.items()
        ]

    def code(self, node: Node | None) -> Code:
        """The node's tokens, which are the same however a formatter lays it out."""
        if not node:
            return ()
        node = self.unwrapped(node)
        text = text_of(node)
        if self._optional_delimiters.search(text):
            text = self._without_optional_delimiters(node)
        return self.tokens(text)

    def _without_optional_delimiters(self, node: Node) -> str:
        source = bytearray(node.text or b"")
        for each in filter(self.has_optional_delimiters, descendants(node)):
            source[each.start_byte - node.start_byte] = source[each.end_byte - node.start_byte - 1] = ord(" ")
        return decode(bytes(source))

    def role(self, node: Node) -> NodeRole | None:
        return self.roles.get(node.type)

    def unwrapped(self, node: Node) -> Node:
        """The node without the brackets, `await` and casts around it."""
        while self.roles.get(node.type) == "wrapper" and (parts := parts_of(node)):
            node = parts[-1] if node.child_by_field_name("name") else parts[0]
        return node

    def kind_by_head(self, head: str) -> DeclarationKind | None:
        return next((kind for pattern, kind in self._kinds if pattern.search(head)), None)

    def chain(self, node: Node) -> list[ChainLink]:
        """The links of `a.b(c).d`, from the first name to the last. A chain that is too long starts with a
        nameless link."""
        links: list[ChainLink] = []
        current: Node | None = node
        while current:
            current = self.unwrapped(current)
            role = self.roles.get(current.type) if len(links) < _LONGEST_CHAIN else None
            if role == "call":
                name, owner = self._callee(current)
                links.append(ChainLink(name, current, *self.arguments(current), is_called=True))
            elif role == "member":
                name, owner = self._name_and_owner(current)
                links.append(ChainLink(name, current))
            else:
                name, owner = "" if role or current.named_child_count else text_of(current), None
                links.append(ChainLink(name, current))
            current = owner
        return links[::-1]

    def _callee(self, call: Node) -> tuple[str, Node | None]:
        if name := field(call, "name", "method"):
            return self.last_name(name), field(call, "object", "receiver")
        callee = self.unwrapped(
            field(call, "function", "macro", "constructor", "type") or (parts_of(call) or [call])[0]
        )
        role = self.roles.get(callee.type)
        if role == "member":
            return self._name_and_owner(callee)
        if callee.named_child_count and not callee.type.startswith("generic"):
            return "", callee
        return self.last_name(callee), None

    def _name_and_owner(self, member: Node) -> tuple[str, Node | None]:
        parts = parts_of(member)
        if not parts:
            return "", None
        return self.last_name(parts[-1]), parts[0] if parts[1:] else None

    def last_name(self, node: Node) -> str:
        """`Test` for `org.junit.Test`, `Throws` for `Throws<Full>`, and `skip` for `"skip"`."""
        name = text_of(node)
        if name.isidentifier():
            return name
        without_type_arguments = unquoted(name).partition("<")[0]
        return without_type_arguments.rpartition(".")[2].lstrip("*")

    def arguments(self, call: Node) -> tuple[list[Node], dict[str, Node]]:
        """A call's positional and named arguments. A block that follows is the last positional one."""
        listed = call.child_by_field_name("arguments")
        if not listed:
            listed = next(
                (child for child in call.named_children if child.type.endswith("argument_list")), None
            )
        given = []
        if listed:
            given = parts_of(listed) if "argument" in listed.type else [listed]
        block = call.child_by_field_name("block")
        return self.split_items([*given, block] if block else given)

    def split_items(self, items: Iterable[Node]) -> tuple[list[Node], dict[str, Node]]:
        positional, named = [], {}
        for item in items:
            role = self.roles.get(item.type)
            if role == "pair" or (role == "wrapper" and item.child_by_field_name("name")):
                parts = parts_of(item)
                named[unquoted(text_of(parts[0]))] = self.unwrapped(parts[-1])
            else:
                positional.append(self.unwrapped(item))
        return positional, named

    def collection(self, node: Node) -> Node | None:
        """The list or map that a literal is, or that it has after its type: `[]int{1}`, `new[] {1}`."""
        node = self.unwrapped(node)
        if node.type.endswith("creation_expression") or node.type in (
            "composite_literal",
            "struct_expression",
        ):
            node = node.named_children[-1]
        return node if self.roles.get(node.type) in ("list", "map") else None

    def operation(self, node: Node) -> tuple[list[str], list[Node]]:
        """The operators and the operands of `a < b < c` or `not a`."""
        children = [child for child in node.children if child.type not in COMMENTS]
        operators = [each.type for each in children if not each.is_named]
        operands = [each for each in children if each.is_named]
        return operators, operands

    def names_in(self, target: Node | None) -> list[str]:
        """The variables that a pattern or a list of parameters declares, in order."""
        found = []
        todo = [target] if target else []
        while todo:
            node = todo.pop()
            if node.type in ("identifier", "shorthand_property_identifier_pattern", "constant"):
                found.append(text_of(node))
            elif node.type not in self.mark_types and node.type != "attribute_list":
                declared = node.children_by_field_name("name") or node.children_by_field_name("pattern")
                typed = node.child_by_field_name("type")
                todo += reversed(declared or [part for part in parts_of(node) if part != typed])
        return found

    def resolve_aliases(
        self, chain: list[ChainLink], outline: "Outline", with_calls: bool = False
    ) -> list[ChainLink]:
        """The chain with its first name replaced by what that stands for: an import, or a constant such as
        `later = it.skip`."""
        for _ in range(_MOST_ALIASES):
            first = chain[0]
            value = outline.value_of(first.name)
            role = self.role(value) if value else None
            if value and (role == "member" or (role == "call" and with_calls)):
                *start, last = self.chain(value)
                if not first.is_called:
                    replacement = [last]
                elif last.is_called:  # what the alias returns is called in turn
                    replacement = [last, first._replace(name="")]
                else:
                    replacement = [first._replace(name=last.name)]
                chain = [*start, *replacement, *chain[1:]]
            elif imported := outline.imported_names.get(first.name):
                *module, name = imported
                return [
                    *(ChainLink(each, first.node) for each in module),
                    first._replace(name=name),
                    *chain[1:],
                ]
            else:
                break
        return chain

    def mark(self, node: Node, declaration: "Declaration") -> ChainLink:
        chain = self.resolve_aliases(self.chain(node), declaration.outline, with_calls=True)
        called = next((link for link in chain if link.is_called), chain[-1])
        return called._replace(name=dotted(chain).rstrip("."), node=node)

    def skips_by_redefinition(self, declaration: "Declaration") -> Iterator[Skip]:
        """A skip if a later definition of the same name replaces this one, as it does in Python and Ruby."""
        parent = declaration.parent
        if parent and not declaration.chain:
            last = parent.last_of_each_name[declaration.name]
            if last is not declaration and last.node.id not in parent.body.conditions:
                yield described_skip(ALWAYS, f"a second `{last.name}` below it, which replaces it", last.line)

    def unless_inherited(self, modifier: str, suite: "Declaration") -> Skip:
        return described_skip(
            Claim(Matcher.OTHER, (), ("not_inherited",)), f"`{modifier}` on its class", suite.line
        )

    # A language may override what follows.

    def parsable(self, text: str) -> str:
        """The text as the grammar can best read it. Every byte keeps its position."""
        return text

    def has_optional_delimiters(self, node: Node) -> bool:
        """Whether the node means the same without the brackets or quotes that it starts and ends with."""
        return False

    def declaring_chain(self, call: Node, outline: "Outline") -> list[ChainLink]:
        """The chain of a call that may declare a test, a suite or a hook. Empty if it does not."""
        return self.chain(call)

    def kind_of(self, function: "Declaration") -> DeclarationKind:
        """A declaration's kind, where the record's `declarations` are not the whole answer."""
        return function.kind

    def marks(self, declaration: "Declaration") -> Iterator[ChainLink]:
        """Its decorators, or the names and options of the call that declares it."""
        yield from (self.mark(node, declaration) for node in declaration.mark_nodes)
        yield from declaration.chain

    def marks_in(self, value: Node | None, declaration: "Declaration") -> Iterable[ChainLink]:
        """The marks that an expression gives, in a language where marks are values."""
        return ()

    def implicit_skips(self, declaration: "Declaration") -> Iterable[Skip]:
        """What keeps the runner from it, and is no mark or call."""
        return ()

    def table(self, mark: ChainLink, declaration: "Declaration") -> Table | None:
        """The table of a mark such as `parametrize`. None if the text does not give its rows."""
        return None

    def claim(self, call: Node) -> Claim | None:
        """The claim of a call in a condition that needs a reading of its own, such as Rust's `matches!`."""
        return None

    def row(self, table: Table, mark: ChainLink) -> TableRow:
        """The row that a mark such as `[InlineData(1, 2)]` gives."""
        return TableRow(table, mark.node)

    def loop(self, node: Node) -> tuple[list[str], Node | None, Node | None]:
        """A loop's variables, what it goes through, and its condition."""
        variables = self.names_in(field(node, "left", "pattern", "name"))
        return variables, field(node, "right", "value"), field(node, "condition")

    def field_names(self, table: Node) -> list[str]:
        """The names of a table's fields, where a row may give them by position."""
        return []

    def packages(self, path: str) -> list[str]:
        """The folders that a file can use with no import."""
        return []

    def modules(self, imported: "Import", path: str) -> list[str]:
        """The paths that an import may mean, without their ending, the likeliest first. With a leading
        slash, a path starts at the top of the repository, and otherwise at any root of source."""
        parts = imported.module.split(".")
        return ["/".join(parts[:size]) for size in range(len(parts), max(len(parts) - 2, 0), -1)]


def without_first_folders(path: str) -> list[str]:
    """The path and each of its tails: `a/b/c`, `b/c` and `c`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _first_match(table: Mapping[str, Effect], name: str) -> Effect | None:
    return next((effect for pattern, effect in table.items() if re.fullmatch(pattern, name)), None)


def syntax_of(path: str) -> Syntax:
    return _syntax(path.rpartition(".")[2])


@cache
def _syntax(extension: str) -> Syntax:
    found: Syntax = import_module(f"{__package__}.languages.{BY_EXTENSION[extension].name}.syntax").SYNTAX
    return found
