"""The ways in which JavaScript declares a test, gives it options, and names a module."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from posixpath import dirname, join, normpath

from cco_action.content.inventory.bodies import Skip, described_skip
from cco_action.content.inventory.claims import ALWAYS
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.languages.javascript import LANGUAGE
from cco_action.content.inventory.nodes import ChainLink, Syntax, field, without_first_folders
from cco_action.content.inventory.outline import Import, Outline
from cco_action.content.inventory.tables import Table, TableRow, table_in
from cco_action.content.syntax import Node, parts_of, text_of

# The TypeScript grammar fails on `real<typeof import('./db')>()`, and can lose the tests that follow.
_IMPORTED_TYPE = re.compile(
    r"""import(?:(?<=typeof import)|(?<=<import)|(?<=: import))\((['"])[^'"\n]*\1\)(?!\.then)"""
)
_FIRST_NAME = re.compile(rb"\w+")
_DECLARES = re.compile(
    r"^[xf]?(it|test|specify|describe|context|suite|before|after|setup|Deno)|(It|Test|Describe)$"
)
_TAKES_ANY_EXPRESSION = ("arrow_function", "return_statement", "variable_declarator")


class JavaScript(Syntax):
    """Reads JavaScript and TypeScript, where a call declares a test."""

    def parsable(self, text: str) -> str:
        return _IMPORTED_TYPE.sub(lambda found: "T" * len(found[0].encode()), text)

    def has_optional_delimiters(self, node: Node) -> bool:
        """True of the `"a"` in `{ "a": 1 }`, and of both pairs of brackets in `(a) => (a ? 1 : 2)`."""
        is_delimited = node.type in ("string", "formal_parameters", "parenthesized_expression")
        if not is_delimited or node.has_error or not node.parent:
            return False
        if node.type == "string":
            return field(node.parent, "key") == node and text_of(node)[1:-1].isidentifier()
        if node.type == "formal_parameters":
            is_one_name = [text_of(each).isidentifier() for each in parts_of(node)] == [True]
            return is_one_name and node.parent.type == "arrow_function"
        needs_them = any(each.type in ("object", "sequence_expression") for each in parts_of(node))
        return not needs_them and node.parent.type in _TAKES_ANY_EXPRESSION

    def declaring_chain(self, call: Node, outline: Outline) -> list[ChainLink]:
        start = _FIRST_NAME.match(outline.source, call.start_byte)
        name = start[0].decode() if start else ""
        if name and not (_DECLARES.search(name) or outline.value_of(name) or name in outline.aliases):
            return []
        chain = self._resolve_ternary(self.chain(call), outline)
        spelled = self.resolve_aliases(chain, outline, with_calls=True)
        # The links of an import's module have no place in the text of their own.
        chain = [
            link for link, later in zip_longest(spelled, spelled[1:]) if not later or later.node != link.node
        ]
        last = chain[-1]
        if not last.arguments:
            return []
        first, *rest = last.arguments
        options = {name: value for each in last.arguments for name, value in self._options(each).items()}
        has_title = self.role(first) == "literal" or ("name" in options and last.name != "extend")
        has_function = any(self.role(each) == "function" for each in rest) or len(options) > 1
        is_plain = re.fullmatch(r"[xf]?(it|test|specify|describe)", chain[0].name)
        if self.role(first) == "function":
            is_declaration = not rest or rest[0].type == "number"
        elif is_plain:
            is_declaration = has_title or has_function or (bool(rest) and self.role(rest[0]) != "literal")
        else:
            is_declaration = has_function and (has_title or "escribe" in chain[0].name or len(chain) > 1)
        return [*chain[:-1], last._replace(named=options)] if is_declaration and last.name != "extend" else []

    def _options(self, argument: Node) -> dict[str, Node]:
        if argument.type != "object":
            return {}
        short, named = self.split_items(parts_of(argument))
        return named | {text_of(each): each for each in short if each.type.startswith("shorthand")}

    def _resolve_ternary(self, chain: list[ChainLink], outline: Outline) -> list[ChainLink]:
        """Rewrites `(ready ? it : it.skip)(...)` as `it.runIf(ready)(...)`, also through a name or a function."""
        first, *rest = chain
        value = outline.value_of(first.name) or first.node
        condition = None
        if value.type == "arrow_function":
            value, condition = (
                self.unwrapped(field(value, "body") or value),
                next(iter(first.arguments), None),
            )
        elif first.is_called:
            rest = [first._replace(name=""), *rest]
        if value.type != "ternary_expression" or len(parts := parts_of(value)) != 3 or not rest:
            return chain
        when_true, when_false = self.chain(parts[1]), self.chain(parts[2])
        skips_when_true = any(self.effect_of_mark(link.name) == "skip" for link in when_true)
        mark = ChainLink(
            "skipIf" if skips_when_true else "runIf", value, [condition or parts[0]], is_called=True
        )
        return [*(when_false if skips_when_true else when_true), mark, *rest]

    def implicit_skips(self, declaration: Declaration) -> Iterator[Skip]:
        if declaration.kind == "test" and not declaration.body_node:
            yield described_skip(ALWAYS, "no function to run", declaration.line)

    def table(self, mark: ChainLink, declaration: Declaration) -> Table | None:
        if not mark.arguments:
            return None
        source = mark.arguments[0]
        if source.type != "template_string":
            return table_in(source, declaration.parameters, declaration)
        head, *lines = text_of(source).strip("` \n").split("\n")
        table = Table(declaration, re.findall(r"\w+", head), source)
        table.rows = [
            TableRow(table, source, re.findall(r"\$\{(.*?)\}\s*(?:\||$)", line)) for line in lines if line
        ]
        return table

    def modules(self, imported: Import, path: str) -> list[str]:
        stem = re.sub(r"\.[mc]?[jt]sx?$", "", imported.module)
        if stem.startswith("."):
            return ["/" + normpath(join(dirname(path), stem)).removeprefix(".").lstrip("/")]
        return without_first_folders(stem)  # the first is often an alias or a scope


SYNTAX = JavaScript(LANGUAGE)
