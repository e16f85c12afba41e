"""Go's build constraints, examples, loops and imports."""

import re
from collections.abc import Iterator

from cco_action.content.inventory.bodies import Skip, described_skip
from cco_action.content.inventory.claims import ALWAYS, Claim, Matcher, all_of, any_of
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.languages.go import LANGUAGE
from cco_action.content.inventory.languages.record import DeclarationKind
from cco_action.content.inventory.nodes import Syntax, field, without_first_folders
from cco_action.content.inventory.outline import Import
from cco_action.content.sources import platforms_of
from cco_action.content.syntax import Node, descendants, line_of, parts_of, text_of

_EXAMPLE_OUTPUT = re.compile(r"//\s*(unordered )?output:", re.IGNORECASE)


class Go(Syntax):
    """Reads Go, where a file's name or first comment can turn its tests off."""

    def kind_of(self, function: Declaration) -> DeclarationKind:
        """Makes a helper of an example with no output, which is compiled and never run."""
        is_example = function.name.startswith("Example") and not function.chain
        return "helper" if is_example and not _EXAMPLE_OUTPUT.search(function.text) else function.kind

    def implicit_skips(self, declaration: Declaration) -> Iterator[Skip]:
        if declaration.parent:
            return
        for platform in sorted(platforms_of(declaration.outline.path)):
            yield described_skip(_tag(platform).negated(), f"a file name that ends in {platform}", 1)
        for node in declaration.node.children:
            if node.type != "comment":
                return
            if constraint := re.fullmatch(r"//(go:build| ?\+build)\s(.*)", text_of(node).strip()):
                yield Skip(
                    _unmet(constraint[2], is_old_style="+" in constraint[1]), text_of(node), line_of(node)
                )

    def loop(self, node: Node) -> tuple[list[str], Node | None, Node | None]:
        clause = parts_of(node)[0]
        if clause.type == "range_clause":
            variables = self.names_in(field(clause, "left"))
            # A slice gives an index first. The key of a map is a row's title.
            return variables[1:] or variables, field(clause, "right"), None
        if clause.type == "for_clause":
            return [], None, field(clause, "condition")
        return [], None, None if clause.type == "block" else clause

    def field_names(self, table: Node) -> list[str]:
        kind = field(table, "type")
        fields = (each for each in descendants(kind) if each.type == "field_declaration") if kind else ()
        return [text_of(name) for each in fields for name in each.children_by_field_name("name")]

    def modules(self, imported: Import, path: str) -> list[str]:
        return without_first_folders(imported.module) if "/" in imported.module else []


def _tag(term: str) -> Claim:
    name = term.strip(" ()!")
    if platforms_of(f"a_{name}_test.go") and not re.search(r"\d|arm|wasm|mips", name):
        return Claim(Matcher.EQUALS, ("runtime", ".", "GOOS"), (f'"{name}"',), holds="!" not in term)
    return Claim(Matcher.IS_TRUE, (name or "?",), holds="!" not in term)


def _unmet(expression: str, is_old_style: bool) -> Claim:
    if "ignore" in expression.split():
        return ALWAYS
    either, both = (None, ",") if is_old_style else ("||", "&&")
    return any_of(all_of(map(_tag, each.split(both))) for each in expression.split(either)).negated()


SYNTAX = Go(LANGUAGE)
